/* The table of recorders, and the choice of one for a program. */

#include "run/record/hl-recorder.h"

/* In the order in which they are offered. The first is the default. */
#define FOR_EACH_RECORDER(ROW)                                                                     \
  ROW (hl_sampler_recorder)                                                                        \
  ROW (hl_perf_recorder)                                                                           \
  ROW (hl_gprof_recorder)                                                                          \
  ROW (hl_callgrind_recorder)                                                                      \
  ROW (hl_gcov_recorder)                                                                           \
  ROW (hl_heaptrack_recorder)                                                                      \
  ROW (hl_rprof_recorder)                                                                          \
  ROW (hl_jfr_recorder)                                                                            \
  ROW (hl_cprofile_recorder)

/* Each row both declares its recorder and puts it in the table. */
#define DECLARE(recorder) extern const HlRecorder recorder;
#define POINT_TO(recorder) &(recorder),

FOR_EACH_RECORDER (DECLARE)

const HlRecorder *const hl_recorders[] = { FOR_EACH_RECORDER (POINT_TO) NULL };

const HlRecorder *
hl_recorder_find (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  for (guint i = 0; hl_recorders[i]; i++)
    if (g_str_equal (hl_recorders[i]->name, name))
      return hl_recorders[i];
  return NULL;
}

/* Among the recorders from `first` on. */
static const HlRecorder *
find_for_language (const HlRecorder *const *first, HlLanguage language)
{
  while (*first && !((*first)->languages & language))
    first++;
  return *first;
}

const HlRecorder *
hl_recorder_find_for_language (HlLanguage language)
{
  return find_for_language (hl_recorders, language);
}

static gboolean
can_use_default (void)
{
  g_autoptr (HlRunConfig) config = hl_run_config_new ();
  g_autoptr (HlRunResult) unread = hl_run_result_new ();

  return hl_recorder_probe (hl_recorders[0], config, unread, NULL);
}

const HlRecorder *
hl_recorder_suggest (const char *program)
{
  const HlRecorder *own;
  HlProgramTraits traits;
  HlLanguage language;

  g_return_val_if_fail (program != NULL, hl_recorders[0]);

  language = hl_program_find_language (program);
  own = find_for_language (hl_recorders + 1, language);
  if (own && !(hl_recorders[0]->languages & language))
    return own;
  traits = hl_program_inspect (program);
  if (traits & HL_PROGRAM_INSTRUMENTED)
    return &hl_gprof_recorder;
  if (can_use_default ())
    return hl_recorders[0];
  if (own)
    return own;
  /* Callgrind takes a built program as it is, and a source file can be built for gprof. */
  return traits & HL_PROGRAM_NATIVE ? &hl_callgrind_recorder : &hl_gprof_recorder;
}

gboolean
hl_recorder_probe (const HlRecorder *self,
                   const HlRunConfig *config,
                   HlRunResult *result,
                   GCancellable *cancellable)
{
  g_autoptr (HlRunResult) answer = hl_run_result_new ();

  g_return_val_if_fail (self != NULL && config != NULL && result != NULL, FALSE);

  if (!self->probe || self->probe (config, answer, cancellable))
    return TRUE;
  /* A tool that was interrupted fails for no reason that the user should hear of. */
  if (g_cancellable_is_cancelled (cancellable))
    return FALSE;
  return hl_run_result_fail (result, answer->failure->remedy, "%s", answer->failure->text);
}
