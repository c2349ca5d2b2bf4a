/* Decides after each pair of executions whether another is worth its time. */

#include "run/prove/hl-turns.h"

#include <math.h>

#define SHORT_TIME_NS 10e9
#define LONG_TIME_NS 30e9
#define USUAL_PAIRS 8
/* A proof with no time of its own ends early once any change is known to be smaller than this. */
#define NOTABLE_EFFECT 0.03

static GArray *
list_lengths (const HlCandidate *candidate, guint n_pairs)
{
  GArray *lengths = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < n_pairs; i++)
    g_array_append_vals (lengths,
                         &(double){ g_array_index (candidate->repeats, HlRepeat, i).wall_ns }, 1);
  return lengths;
}

HlChange
hl_judge_candidates (const HlCandidate *before, const HlCandidate *after, double least_effect)
{
  return hl_judge_candidates_among (before, after, least_effect, 1);
}

HlChange
hl_judge_candidates_among (const HlCandidate *before,
                           const HlCandidate *after,
                           double least_effect,
                           guint n_comparisons)
{
  guint n_pairs = MIN (before->repeats->len, after->repeats->len);
  g_autoptr (GArray) old = list_lengths (before, n_pairs);
  g_autoptr (GArray) new = list_lengths (after, n_pairs);

  return hl_judge_pairs_among (old, new, least_effect, n_comparisons);
}

static gboolean
is_sure (const HlChange *change, const HlTurnLimits *limits)
{
  double limit = limits->limit * change->before;

  if (!limits->has_limit)
    return change->verdict != HL_VERDICT_INCONCLUSIVE;
  return change->high <= limit || (change->low > limit && change->verdict == HL_VERDICT_SLOWER);
}

static gboolean
is_time_up (const HlChange *change, const HlTurnLimits *limits, guint n_pairs, double spent_ns)
{
  double widest = MAX (-change->low, change->high) / change->before;

  if (limits->time_ns > 0)
    return spent_ns >= (double) limits->time_ns;
  if (widest < NOTABLE_EFFECT && !limits->has_limit)
    return spent_ns >= SHORT_TIME_NS;
  return spent_ns >= LONG_TIME_NS && n_pairs >= USUAL_PAIRS;
}

static guint
get_max_pairs (const HlTurnLimits *limits)
{
  return limits->max_pairs > 0 ? limits->max_pairs : HL_MAX_PAIRS;
}

static gboolean
wants_pair (HlCandidate *const candidates[2], const HlTurnLimits *limits, double spent_ns)
{
  guint n_pairs = candidates[HL_AFTER]->repeats->len;
  HlChange change;

  if (candidates[HL_BEFORE]->odd_status != HL_UNKNOWN
      || candidates[HL_AFTER]->odd_status != HL_UNKNOWN || n_pairs >= get_max_pairs (limits))
    return FALSE;
  if (n_pairs < HL_LEAST_PAIRS || n_pairs % 2 == 1)
    return TRUE;
  change = hl_judge_candidates (candidates[HL_BEFORE], candidates[HL_AFTER], limits->least_effect);
  if (hl_is_time_to_look (n_pairs) && is_sure (&change, limits))
    return FALSE;
  return !is_time_up (&change, limits, n_pairs, spent_ns);
}

static void
show_progress (const HlRunControls *controls,
               const HlTurnLimits *limits,
               guint n_pairs,
               double spent_ns)
{
  double time_ns = limits->time_ns > 0 ? (double) limits->time_ns : LONG_TIME_NS;
  double n_affordable = n_pairs > 0 ? 2 * ceil (time_ns * n_pairs / MAX (spent_ns, 1) / 2) : 0;
  guint n_least = limits->time_ns > 0 ? HL_LEAST_PAIRS : USUAL_PAIRS;

  hl_run_controls_show_repeat (controls, n_pairs);
  hl_run_controls_show_n_repeats (
      controls,
      (guint) MIN (MAX (n_affordable, MAX (n_least, n_pairs + 1)), get_max_pairs (limits)));
}

static double
sum_lengths (const HlCandidate *candidate)
{
  double sum = 0;

  for (guint i = 0; i < candidate->repeats->len; i++)
    sum += (double) g_array_index (candidate->repeats, HlRepeat, i).wall_ns;
  return sum;
}

gboolean
hl_take_turns (HlCandidate *const candidates[2],
               const HlTurnLimits *limits,
               guint n_pairs,
               const HlRunControls *controls,
               GError **error)
{
  const GArray *pairs = candidates[HL_AFTER]->repeats;
  double earlier_ns = sum_lengths (candidates[HL_BEFORE]) + sum_lengths (candidates[HL_AFTER]);
  gint64 start_us = g_get_monotonic_time ();
  gboolean is_reversed = pairs->len % 2 == 1 || (pairs->len > 0 && g_random_boolean ());
  guint order[] = { is_reversed ? HL_AFTER : HL_BEFORE, is_reversed ? HL_BEFORE : HL_AFTER };

  while (n_pairs == 0 || pairs->len < n_pairs)
    {
      double spent_ns = earlier_ns + 1e3 * (double) (g_get_monotonic_time () - start_us);

      if (!wants_pair (candidates, limits, spent_ns))
        break;
      show_progress (controls, limits, pairs->len, spent_ns);
      if (!hl_candidates_take_round (candidates, order, 2, controls->cancellable, error))
        return FALSE;
    }
  return TRUE;
}
