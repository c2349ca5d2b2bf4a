/* A sum over threads can exceed the run, and counts work that nothing waits for. So a program whose
 * threads really run or wait side by side is judged by its critical path. */

#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "analysis/query/hl-transform.h"
#include "model/hl-metric.h"
#include "model/record/hl-record.h"

/* Wall time and the path differ by this part of the path in a parallel program. */
#define LEAST_OFF_PATH_PART 0.05
#define PARALLEL_WEIGHT 3
#define LEAST_GUESSED_SHARE 0.33
#define GUESS_WEIGHT 0.2
/* Threads that lack a core for this part of the time keep each other waiting for that reason. */
#define CROWDED_PART 0.1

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

double
hl_measure_queued_part (const HlDetection *self, const guint8 *is_member)
{
  const HlProfile *profile = self->profile;
  HlId running = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  HlId blocked = hl_profile_find_role (profile, HL_ROLE_BLOCKED_TIME);
  HlId critical = hl_profile_find_role (profile, HL_ROLE_CRITICAL_TIME);
  g_autofree gint64 *first_ns = g_new0 (gint64, profile->n_threads);
  g_autofree gint64 *last_ns = g_new0 (gint64, profile->n_threads);
  double seen_ns = 0, lives_ns = 0, path_ns = 0;

  /* Reshaping may have dropped samples. */
  if (running == HL_NONE || blocked == HL_NONE || critical == HL_NONE || !profile->sample_time_ns
      || hl_transforms_leave_cost_out (self->graph->query))
    return 0;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId thread = profile->sample_thread[i];

      path_ns += (double) profile->sample_values[critical][i];
      if (thread == HL_NONE || !is_member[thread] || profile->sample_time_ns[i] == HL_UNKNOWN)
        continue;
      seen_ns +=
          (double) profile->sample_values[running][i] + (double) profile->sample_values[blocked][i];
      first_ns[thread] = MAX (first_ns[thread], profile->end_ns - profile->sample_time_ns[i]);
      last_ns[thread] =
          MAX (last_ns[thread], hl_profile_get_sample_end_ns (profile, i) - profile->start_ns);
    }
  /* No life is longer than the path, which leaves out the time for which recording was paused. */
  for (HlId t = 0; t < profile->n_threads; t++)
    lives_ns += CLAMP ((double) (first_ns[t] + last_ns[t] - (profile->end_ns - profile->start_ns)),
                       0, path_ns);
  return lives_ns > seen_ns && seen_ns > 0 ? 1 - seen_ns / lives_ns : 0;
}

gboolean
hl_detect_crowding (HlDetection *self, const guint8 *is_member, double share, gboolean is_mpi)
{
  double queued_part = hl_measure_queued_part (self, is_member);

  /* While one thread lacks a core, the others wait for it. */
  if (queued_part < MAX (CROWDED_PART, share / 4))
    return FALSE;
  hl_detection_add_parallel (
      self, (HlFinding){ .type = HL_FINDING_CROWDING,
                         .share = share,
                         .place = HL_NOWHERE,
                         .is_caveat = TRUE,
                         .crowding = { .queued_part = queued_part, .is_mpi = is_mpi } });
  return TRUE;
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

/* Findings on locks and on MPI speak for their own guesses. */
static double
sum_guesses_between_threads (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  HlId guessed = hl_profile_find_role (profile, HL_ROLE_GUESSED_TIME);
  double sum_ns = 0;

  if (guessed == HL_NONE)
    return 0;
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_profile_get_sample_state (profile, i) != HL_STATE_MPI)
      sum_ns += (double) hl_call_graph_weigh_sample (self->graph, guessed, i);
  return sum_ns - (double) MAX (hl_call_graph_sum_role (self->graph, HL_ROLE_LOCKED_TIME), 0);
}

void
hl_detect_guessed_path (HlDetection *self)
{
  double total_ns = (double) self->graph->total, share;

  if (!hl_detection_is_on_path (self)
      || sum_guesses_between_threads (self) < LEAST_GUESSED_SHARE * total_ns)
    return;
  share = (double) hl_call_graph_sum_role (self->graph, HL_ROLE_GUESSED_TIME) / total_ns;
  hl_detection_add (self, (HlFinding){ .type = HL_FINDING_GUESSED_PATH,
                                       .share = share,
                                       .place = HL_NOWHERE,
                                       .is_caveat = TRUE });
  /* The guess is mostly between threads that both matter, so it follows what they do. */
  hl_detection_get_finding (self, self->findings->len - 1)->weight = GUESS_WEIGHT;
}
