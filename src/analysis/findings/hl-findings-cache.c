/* Time that a function of the user's loses to cache misses, estimated from their number. */

#include "analysis/findings/hl-detection-private.h"

#include "model/hl-metric.h"

/* The usual rough costs of a miss in cycles, where an instruction takes one. */
#define FIRST_LEVEL_MISS_CYCLES 10
#define LAST_LEVEL_MISS_CYCLES 100
#define LEAST_SHARE 0.25

/* Adds the events of the metric with this role to `cycles`, which has one sum for each location.
 * Returns whether the profile has such a metric. */
static gboolean
add_cycles (const HlDetection *self, HlMetricRole role, double cycles_per_event, double *cycles)
{
  const HlProfile *profile = self->profile;
  HlId metric = hl_profile_find_role (profile, role);

  if (metric == HL_NONE)
    return FALSE;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    cycles[profile->stack_location[profile->sample_stack[i]]] +=
        cycles_per_event * hl_call_graph_weigh_sample (self->graph, metric, i);
  return TRUE;
}

/* Fills in all the cycles of each location, and the stalls: those cycles that misses may explain.
 * Returns FALSE if the profile lacks the metrics for that. */
static gboolean
estimate_stalls (const HlDetection *self, double *cycles, double *stalls)
{
  /* The hardware's count of cycles includes the stalls. */
  if (add_cycles (self, HL_ROLE_CACHE_MISSES, LAST_LEVEL_MISS_CYCLES, stalls))
    return add_cycles (self, HL_ROLE_CYCLES, 1, cycles);

  /* A simulator counts instructions, to which the stalls must be added. */
  if (!add_cycles (self, HL_ROLE_FIRST_LEVEL_READ_MISSES, FIRST_LEVEL_MISS_CYCLES, stalls))
    return FALSE;
  if (!add_cycles (self, HL_ROLE_SIMULATED_INSTRUCTIONS, 1, cycles))
    return FALSE;
  add_cycles (self, HL_ROLE_FIRST_LEVEL_WRITE_MISSES, FIRST_LEVEL_MISS_CYCLES, stalls);
  add_cycles (self, HL_ROLE_LAST_LEVEL_READ_MISSES, LAST_LEVEL_MISS_CYCLES, stalls);
  add_cycles (self, HL_ROLE_LAST_LEVEL_WRITE_MISSES, LAST_LEVEL_MISS_CYCLES, stalls);
  for (HlId i = 0; i < self->profile->n_locations; i++)
    cycles[i] += stalls[i];
  return TRUE;
}

/* The location in the user's code with most stalls, or HL_NONE. */
static HlId
find_worst_location (const HlDetection *self, const double *stalls)
{
  HlId worst = HL_NONE;

  for (HlId i = 0; i < self->profile->n_locations; i++)
    if (hl_detection_is_users (self, self->profile->locations[i].function)
        && (worst == HL_NONE || stalls[i] > stalls[worst]))
      worst = i;
  return worst;
}

void
hl_detect_cache_misses (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree double *cycles = g_new0 (double, profile->n_locations);
  g_autofree double *stalls = g_new0 (double, profile->n_locations);
  double all_cycles = 0, function_cycles = 0, function_stalls = 0;
  HlId worst, function;
  HlFinding finding;

  if (!estimate_stalls (self, cycles, stalls))
    return;
  worst = find_worst_location (self, stalls);
  if (worst == HL_NONE)
    return;

  function = profile->locations[worst].function;
  for (HlId i = 0; i < profile->n_locations; i++)
    {
      all_cycles += cycles[i];
      if (profile->locations[i].function == function)
        {
          function_cycles += cycles[i];
          function_stalls += stalls[i];
        }
    }
  /* Misses can overlap, so their estimate may exceed the cycles that were measured. */
  function_stalls = MIN (function_stalls, function_cycles);
  if (all_cycles <= 0 || function_stalls < LEAST_SHARE * all_cycles)
    return;

  finding = (HlFinding){
    .type = HL_FINDING_CACHE_MISSES,
    .share = function_stalls / all_cycles,
    .place = hl_place_of_location (profile, worst),
    .is_share_of_time = TRUE,
    .cache = { .first_level_cycles = FIRST_LEVEL_MISS_CYCLES,
               .last_level_cycles = LAST_LEVEL_MISS_CYCLES },
  };
  hl_detection_add_explaining (self, function, finding);
}
