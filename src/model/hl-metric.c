/* The names that perf, Callgrind, pprof and Hotline's sampler give their metrics. */

#include "model/hl-metric.h"

#include <string.h>

typedef struct
{
  const char *name;
  HlMetricRole role;
  const char *separators; /* after which the name may go on, as in "cycles:u" */
} KnownMetric;

static const KnownMetric known_metrics[] = {
  { .name = "samples", .role = HL_ROLE_SAMPLES, .separators = ":" },
  { .name = "wall", .role = HL_ROLE_WALL_TIME, .separators = "" },
  { .name = "cpu", .role = HL_ROLE_PROCESSOR_TIME, .separators = "" },
  { .name = "blocked", .role = HL_ROLE_BLOCKED_TIME, .separators = "" },
  { .name = "gil", .role = HL_ROLE_GIL_TIME, .separators = "" },
  { .name = "critical", .role = HL_ROLE_CRITICAL_TIME, .separators = "" },
  { .name = "critical-guessed", .role = HL_ROLE_GUESSED_TIME, .separators = "" },
  { .name = "critical-locked", .role = HL_ROLE_LOCKED_TIME, .separators = "" },
  { .name = "cpu-clock", .role = HL_ROLE_PROCESSOR_CLOCK, .separators = ":/" },
  { .name = "task-clock", .role = HL_ROLE_PROCESSOR_CLOCK, .separators = ":/" },
  { .name = "cycles", .role = HL_ROLE_CYCLES, .separators = ":" },
  { .name = "cpu-cycles", .role = HL_ROLE_CYCLES, .separators = ":" },
  { .name = "instructions", .role = HL_ROLE_INSTRUCTIONS, .separators = ":" },
  { .name = "cache-misses", .role = HL_ROLE_CACHE_MISSES, .separators = ":" },
  { .name = "Ir", .role = HL_ROLE_SIMULATED_INSTRUCTIONS, .separators = ":" },
  { .name = "CEst", .role = HL_ROLE_SIMULATED_CYCLES, .separators = ":" },
  { .name = "D1mr", .role = HL_ROLE_FIRST_LEVEL_READ_MISSES, .separators = ":" },
  { .name = "D1mw", .role = HL_ROLE_FIRST_LEVEL_WRITE_MISSES, .separators = ":" },
  { .name = "DLmr", .role = HL_ROLE_LAST_LEVEL_READ_MISSES, .separators = ":" },
  { .name = "DLmw", .role = HL_ROLE_LAST_LEVEL_WRITE_MISSES, .separators = ":" },
};

static gboolean
has_name (const HlMetric *metric, const KnownMetric *known)
{
  char next;

  if (!g_str_has_prefix (metric->name, known->name))
    return FALSE;
  next = metric->name[strlen (known->name)];
  return next == '\0' || strchr (known->separators, next) != NULL;
}

HlMetricRole
hl_metric_get_role (const HlMetric *self)
{
  g_return_val_if_fail (self != NULL, HL_ROLE_OTHER);

  for (guint i = 0; i < G_N_ELEMENTS (known_metrics); i++)
    if (has_name (self, &known_metrics[i]))
      return known_metrics[i].role;
  return HL_ROLE_OTHER;
}

gboolean
hl_metric_is_effort (const HlMetric *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  switch (hl_metric_get_role (self))
    {
    case HL_ROLE_SAMPLES:
    case HL_ROLE_CYCLES:
    case HL_ROLE_INSTRUCTIONS:
    case HL_ROLE_SIMULATED_INSTRUCTIONS:
    case HL_ROLE_SIMULATED_CYCLES:
      return TRUE;
    default:
      return self->unit == HL_UNIT_NANOSECONDS;
    }
}

gboolean
hl_metric_is_elapsed_time (const HlMetric *self)
{
  HlMetricRole role = hl_metric_get_role (self);

  return role == HL_ROLE_WALL_TIME || role == HL_ROLE_CRITICAL_TIME;
}

gboolean
hl_metric_is_processor_time (const HlMetric *self)
{
  HlMetricRole role;

  g_return_val_if_fail (self != NULL, FALSE);

  role = hl_metric_get_role (self);
  return self->unit == HL_UNIT_NANOSECONDS
         && (role == HL_ROLE_PROCESSOR_TIME || role == HL_ROLE_PROCESSOR_CLOCK);
}

gboolean
hl_metric_excludes_waiting (const HlMetric *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  switch (hl_metric_get_role (self))
    {
    case HL_ROLE_PROCESSOR_CLOCK:
    case HL_ROLE_CYCLES:
    case HL_ROLE_INSTRUCTIONS:
      return TRUE;
    default:
      /* Other tools name their own, as in "cpu-time". */
      return g_str_has_prefix (self->name, "cpu");
    }
}

HlId
hl_profile_find_role (const HlProfile *self, HlMetricRole role)
{
  g_return_val_if_fail (self != NULL, HL_NONE);

  for (guint m = 0; m < self->n_metrics; m++)
    if (hl_metric_get_role (&self->metrics[m]) == role)
      return m;
  return HL_NONE;
}

HlSampling
hl_profile_get_sampling (const HlProfile *self, guint metric)
{
  HlSampling sampling = { .counts = HL_NONE };
  HlId running, blocked;

  g_return_val_if_fail (self != NULL && metric < self->n_metrics, sampling);

  sampling.counts = hl_profile_find_sample_counts (self, metric);
  sampling.costs = self->sample_values[metric];
  running = hl_profile_find_role (self, HL_ROLE_PROCESSOR_TIME);
  blocked = hl_profile_find_role (self, HL_ROLE_BLOCKED_TIME);
  if (running != HL_NONE && blocked != HL_NONE && self->metrics[metric].unit == HL_UNIT_NANOSECONDS)
    {
      sampling.running_ns = self->sample_values[running];
      sampling.blocked_ns = self->sample_values[blocked];
    }
  return sampling;
}

double
hl_sampling_get_part (const HlSampling *self, HlId sample)
{
  double seen_ns;

  g_return_val_if_fail (self != NULL, 1);

  if (!self->blocked_ns)
    return 1;
  seen_ns = (double) self->running_ns[sample] + (double) self->blocked_ns[sample];
  return seen_ns > 0 ? CLAMP (self->costs[sample] / seen_ns, 0, 1) : self->costs[sample] != 0;
}
