/* A sum over threads can exceed the run, and counts work that nothing waits for. So a program whose
 * threads really run or wait side by side is judged by its critical path. */

#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "model/hl-metric.h"
#include "model/record/hl-record.h"

/* Wall time and the path differ by this part of the path in a parallel program. */
#define LEAST_OFF_PATH_PART 0.05
#define PARALLEL_WEIGHT 3

HlCallGraph *
hl_choose_critical_graph (const HlCallGraph *shown, GCancellable *cancellable)
{
  const HlProfile *profile = shown->profile;
  HlId critical = hl_profile_find_role (profile, HL_ROLE_CRITICAL_TIME);
  double off_path_ns = 0, path_ns = 0;

  /* Someone who chooses a thread asks about that one, and a server's run has no natural end. */
  if (critical == HL_NONE || shown->query->threads || hl_profile_is_of_server (shown->original)
      || hl_metric_get_role (&profile->metrics[shown->metric]) != HL_ROLE_WALL_TIME)
    return NULL;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      gint64 critical_ns = hl_call_graph_weigh_sample (shown, critical, i);

      path_ns += (double) critical_ns;
      if (profile->sample_values[critical][i] == 0)
        off_path_ns += (double) hl_call_graph_weigh_sample (shown, shown->metric, i);
    }
  /* Reshaping may leave only work that is off the path. */
  if (off_path_ns < LEAST_OFF_PATH_PART * path_ns || path_ns <= 0)
    return NULL;
  return hl_call_graph_new_for_metric (shown, critical, cancellable);
}

const HlWaitList *
hl_detection_get_waits (HlDetection *self)
{
  if (!self->waits)
    self->waits = hl_wait_list_new (self->graph, self->cancellable);
  return self->waits;
}

gboolean
hl_detection_add_parallel (HlDetection *self, HlFinding finding)
{
  finding.is_share_of_time = TRUE;
  if (!hl_detection_add (self, finding))
    return FALSE;
  hl_detection_get_finding (self, self->findings->len - 1)->weight = PARALLEL_WEIGHT;
  return TRUE;
}

HlFindingPlace
hl_find_costliest_place (const HlProfile *profile, GHashTable *by_location, double *function_sum)
{
  g_autoptr (GHashTable) by_function = hl_sums_new ();
  HlId function;
  gpointer key, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, by_location);
  while (g_hash_table_iter_next (&iter, &key, &sum))
    hl_sums_add (by_function, profile->locations[GPOINTER_TO_UINT (key)].function, *(double *) sum);
  *function_sum = hl_sums_take_greatest (by_function, &function);
  return hl_find_place_in_function (profile, by_location, function);
}

HlFindingPlace
hl_find_place_in_function (const HlProfile *profile, GHashTable *by_location, HlId function)
{
  g_autoptr (GHashTable) by_line = hl_sums_new ();
  g_autoptr (GHashTable) locations = g_hash_table_new (NULL, NULL);
  gpointer key, sum;
  GHashTableIter iter;
  HlId line;

  g_hash_table_iter_init (&iter, by_location);
  while (g_hash_table_iter_next (&iter, &key, &sum))
    {
      const HlLocation *at = &profile->locations[GPOINTER_TO_UINT (key)];

      if (at->function != function)
        continue;
      hl_sums_add (by_line, at->line, *(double *) sum);
      g_hash_table_insert (locations, GUINT_TO_POINTER (at->line), key);
    }
  if (hl_sums_take_greatest (by_line, &line) == 0)
    return HL_NOWHERE;
  return hl_place_of_location (
      profile, GPOINTER_TO_UINT (g_hash_table_lookup (locations, GUINT_TO_POINTER (line))));
}

HlFindingPlace
hl_place_of_wait (HlWaitPlace place)
{
  return (HlFindingPlace){ .function = place.function, .file = place.file, .line = place.line };
}

void
hl_claim_runtime_waits (HlDetection *self)
{
  const HlProfile *profile = self->profile;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlState state = profile->sample_state[i];
      HlId stack = profile->sample_stack[i];
      HlId function = hl_profile_get_stack_function (profile, stack);

      /* With the libraries folded away, one stack holds both work and waiting. */
      if ((state == HL_STATE_MPI || state == HL_STATE_BARRIER || state == HL_STATE_IDLE)
          && !hl_detection_is_users (self, function))
        hl_detection_claim (self, stack);
    }
}
