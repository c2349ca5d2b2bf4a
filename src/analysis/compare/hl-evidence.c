/* Judges executions that took turns in pairs, since load falls on both alike. All others are judged
 * as two sets, with an allowance for load, for the recorder and for drift. */

#include "analysis/compare/hl-evidence.h"

#include <math.h>

/* Clock speed, and a virtual machine's neighbours, change a program's pace with no load in sight.
 * Only turns cancel that. */
#define DRIFT 0.1
/* A single execution may also be the one that found the disk's and the program's caches cold. */
#define SINGLE_RUN_DRIFT 0.3
/* Where a recorder weighs on both sides, it is taken to slow them tenfold at most. */
#define LEAST_OWN_SHARE_OF_BOTH 0.1
/* Two lengths are unlike if they differ by this factor, and also by the time that starting a
 * process may take. */
#define UNLIKE_FACTOR 1.3
#define UNLIKE_NS 20e6

void
hl_evidence_init (HlEvidence *self)
{
  g_return_if_fail (self != NULL);

  *self = (HlEvidence){ 0 };
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      self->recorded[side] = g_array_new (FALSE, FALSE, sizeof (HlRepeat));
      self->turns[side] = g_array_new (FALSE, FALSE, sizeof (HlRepeat));
    }
}

void
hl_evidence_clear (HlEvidence *self)
{
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&self->recorded[side], g_array_unref);
      g_clear_pointer (&self->turns[side], g_array_unref);
    }
}

static void
append_list (GArray *executions, const GArray *list)
{
  g_array_append_vals (executions, list->data, list->len);
}

static gboolean
is_longer (double length_ns, double other_ns)
{
  return length_ns > UNLIKE_FACTOR * other_ns + UNLIKE_NS;
}

static void
add_run (HlEvidence *self, HlSide side, const HlRunFacts *facts)
{
  GArray *recorded = self->recorded[side];
  guint first = recorded->len;
  double unlike_ns = facts->unlike_wall_ns;
  const HlRepeat *execution;

  append_list (recorded, facts->repeats);
  if (first == recorded->len)
    return;
  execution = &g_array_index (recorded, HlRepeat, first);
  self->has_unknown_overhead |= hl_run_facts_has_unbounded_overhead (facts);
  if (unlike_ns < 0)
    return;
  self->were_repeats_stopped = TRUE;
  self->had_unlike_length |=
      is_longer (unlike_ns, execution->wall_ns) || is_longer (execution->wall_ns, unlike_ns);
}

void
hl_evidence_add_profile (HlEvidence *self, HlSide side, const HlProfile *profile)
{
  guint n_before;
  HlRepeat execution = HL_UNKNOWN_REPEAT;

  g_return_if_fail (self != NULL && profile != NULL);

  n_before = self->recorded[side]->len;
  add_run (self, side, hl_profile_get_run_facts (profile));
  if (self->recorded[side]->len > n_before)
    return;
  if (profile->end_ns > profile->start_ns)
    execution.wall_ns = profile->end_ns - profile->start_ns;
  execution.overhead_ns = hl_bound_overhead_ns (profile);
  g_array_append_val (self->recorded[side], execution);
}

void
hl_evidence_add_turns (HlEvidence *self, const HlRunFacts *before, const HlRunFacts *after)
{
  guint n_pairs;

  g_return_if_fail (self != NULL && before != NULL && after != NULL);

  if (!hl_run_facts_is_baseline_of (before, after))
    return;
  self->has_proof = after->proof.isolation != HL_UNKNOWN;
  self->had_left_behind = after->proof.left_behind != NULL;
  self->is_real[HL_BEFORE] = !before->is_made_by_proof;
  self->is_real[HL_AFTER] = !after->is_made_by_proof;
  /* A proof that came to nothing leaves real runs as good as they were. */
  if (after->turns->len > 0 || after->is_made_by_proof)
    self->proof_doubt = hl_doubt_from_string (after->proof.doubt);
  append_list (self->turns[HL_BEFORE], after->baseline_turns);
  append_list (self->turns[HL_AFTER], after->turns);
  /* Some stored runs took their turns under the recorder. */
  if (self->turns[HL_BEFORE]->len == 0)
    {
      append_list (self->turns[HL_BEFORE], after->baseline_repeats);
      append_list (self->turns[HL_AFTER], after->repeats);
    }
  n_pairs = MIN (self->turns[HL_BEFORE]->len, self->turns[HL_AFTER]->len);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    g_array_set_size (self->turns[side], n_pairs > 1 ? n_pairs : 0);
}

static gboolean
has_turns (const HlEvidence *self)
{
  return self->turns[HL_BEFORE]->len > 0;
}

static gint64
get_time_ns (const HlRepeat *execution, HlMeasure measure)
{
  if (measure == HL_MEASURE_ELAPSED)
    return execution->wall_ns;
  if (execution->user_ns < 0 || execution->system_ns < 0)
    return HL_UNKNOWN;
  return MIN (execution->user_ns, G_MAXINT64 / 2) + MIN (execution->system_ns, G_MAXINT64 / 2);
}

/* Returns doubles, and leaves out the executions that lack the figure. */
static GArray *
list_times (const GArray *executions, HlMeasure measure)
{
  GArray *times = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < executions->len; i++)
    {
      double time_ns = get_time_ns (&g_array_index (executions, HlRepeat, i), measure);

      if (time_ns >= 0)
        g_array_append_val (times, time_ns);
    }
  return times;
}

typedef struct
{
  double wall_ns;
  double overhead_ns;
} Averages;

/* Averages the executions' figures, where one that is unknown counts as 0. */
static Averages
average (const GArray *executions)
{
  Averages means = { 0 };

  for (guint i = 0; i < executions->len; i++)
    {
      const HlRepeat *execution = &g_array_index (executions, HlRepeat, i);

      means.wall_ns += (double) MAX (execution->wall_ns, 0) / executions->len;
      means.overhead_ns += (double) MAX (execution->overhead_ns, 0) / executions->len;
    }
  return means;
}

static double
bound_load (const GArray *executions, HlMeasure measure)
{
  return hl_bound_load ((const HlRepeat *) executions->data, executions->len, measure);
}

/* A recorder takes the same for a call or a signal on both sides, so it fakes a change only as far
 * as it fills more of one side's time than of the other's. */
static void
allow_for_recorder (HlAllowance *allowance,
                    const HlEvidence *self,
                    GArray *const executions[2],
                    const double whole[2])
{
  double filled[2], own[2], scale, least_own;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      Averages means = average (executions[side]);

      /* Where the executions have no length, the cost stands for it: only times have an overhead.
       */
      filled[side] = means.overhead_ns / MAX (means.wall_ns > 0 ? means.wall_ns : whole[side], 1);
    }
  /* The bounds are generous, and a recorder cannot have taken more than all the time. */
  scale = MAX (MAX (filled[HL_BEFORE], filled[HL_AFTER]), 1);
  least_own = LEAST_OWN_SHARE_OF_BOTH * MIN (filled[HL_BEFORE], filled[HL_AFTER]) / scale;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    own[side] = 1 - (1 - least_own) * filled[side] / scale;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    if (self->has_unknown_overhead)
      allowance->overhead[side] = whole[side];
    else if (own[side] < own[hl_side_get_other (side)])
      allowance->overhead[side] = whole[side] * (1 - own[side] / own[hl_side_get_other (side)]);
}

HlAllowance
hl_evidence_allow (const HlEvidence *self, HlMeasure measure, const double whole[2])
{
  HlAllowance allowance = { 0 };

  g_return_val_if_fail (self != NULL, allowance);

  if (measure == HL_MEASURE_EXACT)
    return allowance;
  allowance.drift = MIN (self->recorded[HL_BEFORE]->len, self->recorded[HL_AFTER]->len) > 1
                        ? DRIFT
                        : SINGLE_RUN_DRIFT;
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    allowance.load[side] = bound_load (self->recorded[side], measure);
  allow_for_recorder (&allowance, self, self->recorded, whole);
  return allowance;
}

gboolean
hl_evidence_has_time (const HlEvidence *self, HlMeasure measure)
{
  g_return_val_if_fail (self != NULL, FALSE);

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      const GArray *executions = has_turns (self) ? self->turns[side] : self->recorded[side];
      g_autoptr (GArray) times = list_times (executions, measure);

      if (times->len == 0 || times->len < executions->len)
        return FALSE;
    }
  return TRUE;
}

static void
conclude (HlJudgement *self, GArray *const costs[2], double least_effect)
{
  self->n_executions[HL_BEFORE] = costs[HL_BEFORE]->len;
  self->n_executions[HL_AFTER] = costs[HL_AFTER]->len;
  self->change = hl_change_widen (&self->measured, &self->allowance,
                                  &(HlCriteria){ .least_effect = least_effect });
}

HlJudgement
hl_evidence_judge_costs (const HlEvidence *self,
                         GArray *const costs[2],
                         HlMeasure measure,
                         double least_effect)
{
  HlJudgement judgement = {
    .measured = hl_judge_runs (costs[HL_BEFORE], costs[HL_AFTER], measure == HL_MEASURE_EXACT,
                               least_effect),
  };

  g_return_val_if_fail (self != NULL && costs != NULL, (HlJudgement){ 0 });

  judgement.allowance = hl_evidence_allow (
      self, measure, (double[]){ judgement.measured.before, judgement.measured.after });
  conclude (&judgement, costs, least_effect);
  judgement.were_repeats_stopped = self->were_repeats_stopped;
  if (self->had_unlike_length)
    hl_change_withhold (&judgement.change, HL_DOUBT_UNLIKE_REPEATS);
  if (self->proof_doubt != HL_DOUBT_NONE && !has_turns (self))
    hl_change_withhold (&judgement.change, self->proof_doubt);
  return judgement;
}

/* Whether the first executions took clearly longer than the others, even without the machine's load
 * and `overhead_ns`. */
static gboolean
outlasts (const GArray *executions, double overhead_ns, const GArray *others)
{
  double least_ns = (average (executions).wall_ns - overhead_ns)
                    * (1 - bound_load (executions, HL_MEASURE_ELAPSED));

  return is_longer (least_ns, average (others).wall_ns);
}

/* In its turns, the old version reads whatever lies outside it as that is today. So turns are blind
 * to a change there, which only the baseline's own run can reveal. */
static void
check_outside_changes (HlJudgement *judgement, const HlEvidence *self)
{
  const GArray *then = self->recorded[HL_BEFORE], *now = self->turns[HL_BEFORE];
  const GArray *new = self->recorded[HL_AFTER];
  HlVerdict verdict = judgement->change.verdict;
  double then_ns = average (then).wall_ns, new_ns = average (self->turns[HL_AFTER]).wall_ns;
  gboolean has_direction = hl_change_has_direction (&judgement->change);

  if (!self->is_real[HL_BEFORE])
    return;
  if (outlasts (now, 0, then) || outlasts (then, average (then).overhead_ns, now))
    judgement->former_ns = then_ns;
  /* A heavy recorder can hide such a change from the test above. But versions that take the same
   * time in turns should be alike under the recorder too. */
  else if (has_direction || self->had_left_behind || !self->is_real[HL_AFTER]
           || !(outlasts (new, 0, then) || outlasts (then, 0, new)))
    return;
  /* A proof compares whole versions, so a difference that it finds is one between them. Turns of
   * the program alone may have missed a greater one in its settings. */
  if (has_direction && (self->has_proof || (verdict == HL_VERDICT_FASTER) == (new_ns < then_ns)))
    return;
  hl_change_withhold (&judgement->change, HL_DOUBT_OUTSIDE);
}

HlJudgement
hl_evidence_judge_time (const HlEvidence *self, HlMeasure measure, double least_effect)
{
  GArray *const *executions;
  g_autoptr (GArray) before = NULL;
  g_autoptr (GArray) after = NULL;
  HlJudgement judgement = { .took_turns = TRUE };

  g_return_val_if_fail (self != NULL, judgement);

  executions = has_turns (self) ? self->turns : self->recorded;
  before = list_times (executions[HL_BEFORE], measure);
  after = list_times (executions[HL_AFTER], measure);
  if (!has_turns (self) || before->len != after->len)
    return hl_evidence_judge_costs (self, (GArray *[]){ before, after }, measure, least_effect);

  /* Load falls on both sides alike, and shows as noise. */
  judgement.is_proven = self->has_proof;
  judgement.measured = self->has_proof ? hl_judge_pairs_so_far (before, after, least_effect)
                                       : hl_judge_pairs (before, after, least_effect);
  allow_for_recorder (&judgement.allowance, self, self->turns,
                      (double[]){ judgement.measured.before, judgement.measured.after });
  conclude (&judgement, (GArray *[]){ before, after }, least_effect);
  check_outside_changes (&judgement, self);
  if (self->proof_doubt != HL_DOUBT_NONE)
    hl_change_withhold (&judgement.change, self->proof_doubt);
  return judgement;
}

HlChange
hl_judge_turns_by_processor (const HlRunFacts *after)
{
  g_autoptr (GArray) old = list_times (after->baseline_turns, HL_MEASURE_PROCESSOR);
  g_autoptr (GArray) new = list_times (after->turns, HL_MEASURE_PROCESSOR);

  if (old->len != new->len || old->len == 0)
    return (HlChange){ .before = NAN, .after = NAN };
  return hl_judge_pairs_so_far (old, new, HL_LEAST_EFFECT);
}

static GArray *
list_peaks (const GArray *executions)
{
  GArray *peaks = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < executions->len; i++)
    if (g_array_index (executions, HlRepeat, i).peak_bytes > 0)
      g_array_append_vals (peaks, &(double){ g_array_index (executions, HlRepeat, i).peak_bytes },
                           1);
  return peaks;
}

HlChange
hl_judge_turns_by_memory (const HlRunFacts *after)
{
  g_autoptr (GArray) old = list_peaks (after->baseline_turns);
  g_autoptr (GArray) new = list_peaks (after->turns);

  if (old->len != new->len || old->len == 0)
    return (HlChange){ .before = NAN, .after = NAN };
  return hl_judge_pairs_so_far (old, new, HL_LEAST_EFFECT);
}

static GArray *
list_costs (const GArray *executions)
{
  GArray *costs = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < executions->len; i++)
    if (g_array_index (executions, HlRepeat, i).cost != HL_UNKNOWN)
      g_array_append_vals (costs, &(double){ g_array_index (executions, HlRepeat, i).cost }, 1);
  return costs;
}

HlJudgement
hl_judge_stored_runs (const HlRunFacts *before,
                      const HlRunFacts *after,
                      HlUnit unit,
                      gboolean is_exact,
                      double least_effect)
{
  g_auto (HlEvidence) evidence = { 0 };
  g_autoptr (GArray) costs_before = NULL;
  g_autoptr (GArray) costs_after = NULL;

  g_return_val_if_fail (before != NULL && after != NULL, (HlJudgement){ 0 });

  hl_evidence_init (&evidence);
  add_run (&evidence, HL_BEFORE, before);
  add_run (&evidence, HL_AFTER, after);
  hl_evidence_add_turns (&evidence, before, after);
  if (unit == HL_UNIT_NANOSECONDS)
    return hl_evidence_judge_time (&evidence, HL_MEASURE_ELAPSED, least_effect);
  costs_before = list_costs (evidence.recorded[HL_BEFORE]);
  costs_after = list_costs (evidence.recorded[HL_AFTER]);
  return hl_evidence_judge_costs (&evidence, (GArray *[]){ costs_before, costs_after },
                                  is_exact ? HL_MEASURE_EXACT : HL_MEASURE_PROCESSOR, least_effect);
}
