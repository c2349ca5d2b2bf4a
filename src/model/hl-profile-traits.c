/* Traits go by the format's name, as that is all that a stored run keeps of its recorder's ways.
 * A format with no trait needs no row. */

#include "model/hl-profile-traits.h"

static const struct
{
  const char *format;
  HlProfileTrait traits;
} formats[] = {
  { .format = "callgrind", .traits = HL_TRAIT_LINES_MAY_BE_STARTS },
  { .format = "firefox", .traits = HL_TRAIT_LINES_MAY_BE_STARTS },
  { .format = "gmon", .traits = HL_TRAIT_SAMPLES_EXECUTABLE_ONLY },
  { .format = "jfr", .traits = HL_TRAIT_SAMPLES_JAVA },
  { .format = "lprof", .traits = HL_TRAIT_LINES_INCLUDE_CALLS },
  { .format = "mat", .traits = HL_TRAIT_CALL_SITES_ARE_ESTIMATED },
  { .format = "perf-data", .traits = HL_TRAIT_SAMPLES_RUNNING_THREADS },
  { .format = "pprof", .traits = HL_TRAIT_LINES_MAY_BE_STARTS },
  { .format = "pstats", .traits = HL_TRAIT_SLOWS_INTERPRETER | HL_TRAIT_LINES_ARE_MOSTLY_STARTS },
  { .format = "rprof", .traits = HL_TRAIT_RUNS_R },
  { .format = "sampler", .traits = HL_TRAIT_MEASURES_WAITING },
  { .format = "speedscope", .traits = HL_TRAIT_LINES_ARE_MOSTLY_STARTS },
  { .format = "trace-event", .traits = HL_TRAIT_LINES_ARE_MOSTLY_STARTS },
};

gboolean
hl_profile_has_trait (const HlProfile *self, HlProfileTrait trait)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (formats[i].format, self->format) == 0)
      return (formats[i].traits & trait) != 0;
  return FALSE;
}
