/* The leader is chosen by the very executions that judge it, so its comparisons with the others
 * share one error rate. */

#include "run/experiment/hl-rounds.h"

#include "run/prove/hl-turns.h"

HlStanding
hl_rounds_judge (const GPtrArray *runs)
{
  g_autoptr (GPtrArray) right = g_ptr_array_new ();
  const HlTrialRun *leader = NULL;
  HlStanding standing = { .is_clear = TRUE, .is_settled = TRUE };

  g_return_val_if_fail (runs != NULL, standing);

  for (guint i = 0; i < runs->len; i++)
    {
      HlTrialRun *run = runs->pdata[i];

      if (!hl_trial_is_right (run->trial))
        continue;
      g_ptr_array_add (right, run);
      if (!leader || run->trial->elapsed_ns < leader->trial->elapsed_ns)
        leader = run;
    }
  if (!leader || right->len < 2)
    return (HlStanding){ .is_settled = TRUE };
  standing.leader = leader->trial;
  for (guint i = 0; i < right->len; i++)
    {
      const HlTrialRun *other = right->pdata[i];
      HlChange change;

      if (other == leader)
        continue;
      change = hl_judge_candidates_among (other->candidate, leader->candidate, HL_LEAST_EFFECT,
                                          right->len - 1);
      standing.is_clear &= change.verdict == HL_VERDICT_FASTER;
      standing.is_settled &= change.verdict != HL_VERDICT_INCONCLUSIVE;
    }
  return standing;
}

static void
take_stock (const GPtrArray *runs, const HlRoundLimits *limits)
{
  for (guint i = 0; i < runs->len; i++)
    {
      hl_trial_run_take_stock (runs->pdata[i]);
      if (limits->is_a_race)
        hl_trial_run_check (runs->pdata[i], runs->pdata[0]);
    }
}

static gboolean
wants_round (const GPtrArray *runs, const HlRoundLimits *limits, guint n_rounds, gint64 spent_ns)
{
  if (n_rounds >= limits->most)
    return FALSE;
  /* Every second round undoes the order of the one before. */
  if (n_rounds < limits->least || n_rounds % 2 == 1)
    return TRUE;
  if (spent_ns >= limits->time_ns)
    return FALSE;
  return !limits->is_a_race || !hl_is_time_to_look (n_rounds) || !hl_rounds_judge (runs).is_settled;
}

/* Returns the candidates of the trials that have not failed, and sets an order for them. */
static GPtrArray *
line_up (const GPtrArray *runs, guint *order)
{
  GPtrArray *candidates = g_ptr_array_new ();

  for (guint i = 0; i < runs->len; i++)
    {
      const HlTrialRun *run = runs->pdata[i];

      if (!run->trial->has_figures)
        continue;
      order[candidates->len] = candidates->len;
      g_ptr_array_add (candidates, run->candidate);
    }
  return candidates;
}

gboolean
hl_rounds_take (const GPtrArray *runs, const HlRoundLimits *limits, guint *n_rounds, GError **error)
{
  g_autoptr (GPtrArray) candidates = NULL;
  gint64 start_us = g_get_monotonic_time ();
  guint order[HL_MAX_TRIALS];

  g_return_val_if_fail (runs != NULL && runs->len <= HL_MAX_TRIALS && limits != NULL, FALSE);

  candidates = line_up (runs, order);
  /* The first execution of each came right after its build, and not in turns. */
  for (guint i = 0; i < candidates->len; i++)
    hl_candidate_start_over (candidates->pdata[i]);
  while (candidates->len > 0
         && wants_round (runs, limits, *n_rounds, 1000 * (g_get_monotonic_time () - start_us)))
    {
      const HlTrialRun *first = runs->pdata[0];
      g_autoptr (GPtrArray) left = NULL;
      guint fresh_order[HL_MAX_TRIALS];

      if (!hl_candidates_take_round ((HlCandidate **) candidates->pdata, order, candidates->len,
                                     first->cancellable, error))
        return FALSE;
      (*n_rounds)++;
      take_stock (runs, limits);
      left = line_up (runs, fresh_order);
      if (left->len == candidates->len)
        continue;
      memcpy (order, fresh_order, left->len * sizeof *order);
      g_ptr_array_unref (candidates);
      candidates = g_steal_pointer (&left);
    }
  return TRUE;
}
