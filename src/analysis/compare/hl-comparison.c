/* Gives each function of either side a row, sums its self and total cost over every repeat, and
 * judges the rows and the whole run. The verdict on the whole comes from hl-evidence.c. */

#include "analysis/compare/hl-comparison.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/compare/hl-counterparts.h"
#include "analysis/compare/hl-credit.h"
#include "analysis/compare/hl-row-totals.h"
#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-sort.h"
#include "analysis/query/hl-transform.h"
#include "base/hl-cancel.h"
#include "base/hl-error.h"
#include "model/hl-metric.h"
#include "model/record/hl-record.h"

/* A function's change counts from this share of the whole, and is notable from ten times that. */
#define LEAST_SHARE 0.001
#define LEAST_NOTABLE_SHARE 0.01
/* After turns, a function has changed if it holds this share of the whole difference. */
#define LEAST_SHARE_OF_CHANGE 0.25

typedef enum
{
  COST_SELF,
  COST_TOTAL,
  N_COSTS,
} Cost;

/* The repeats of one side. */
typedef struct
{
  GPtrArray *profiles;         /* one for each repeat */
  GArray *totals;              /* double, one for each repeat */
  HlMoments *moments[N_COSTS]; /* for each row */
  gboolean is_partial;
  gboolean is_open_ended;
} Repeats;

static void
repeats_clear (Repeats *self)
{
  g_clear_pointer (&self->profiles, g_ptr_array_unref);
  g_clear_pointer (&self->totals, g_array_unref);
  g_clear_pointer (&self->moments[COST_SELF], g_free);
  g_clear_pointer (&self->moments[COST_TOTAL], g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Repeats, repeats_clear)

/* Lists the profile of each repeat of the runs. */
static gboolean
gather_repeats (Repeats *self, const GPtrArray *runs, GCancellable *cancellable, GError **error)
{
  self->profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  self->totals = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; i < runs->len; i++)
    {
      HlProfile *profile = runs->pdata[i];
      GPtrArray *stored;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (hl_profile_get_run_facts (profile)->repeats->len <= 1)
        {
          g_ptr_array_add (self->profiles, hl_profile_ref (profile));
          continue;
        }
      stored = hl_record_unpack_profiles (profile->record, error);
      if (!stored)
        return FALSE;
      g_ptr_array_extend_and_steal (self->profiles, stored);
    }
  return TRUE;
}

static void
gather_evidence (HlEvidence *evidence, const GPtrArray *before, const GPtrArray *after)
{
  hl_evidence_init (evidence);
  for (guint i = 0; i < before->len; i++)
    hl_evidence_add_profile (evidence, HL_BEFORE, before->pdata[i]);
  for (guint i = 0; i < after->len; i++)
    hl_evidence_add_profile (evidence, HL_AFTER, after->pdata[i]);
  if (before->len == 1 && after->len == 1)
    hl_evidence_add_turns (evidence, hl_profile_get_run_facts (before->pdata[0]),
                           hl_profile_get_run_facts (after->pdata[0]));
}

/* Returns the name of the earlier profile's metric that answers to the later one's, or NULL. */
static const char *
pair_metric (const HlProfile *before, const HlMetric *wanted, GError **error)
{
  HlId found = hl_profile_find_metric (before, wanted->name);
  const HlMetric *metric = &before->metrics[found != HL_NONE ? found : before->default_metric];

  /* Recorders name time differently, but counts of different things are never alike. */
  if (metric->unit == wanted->unit && (found != HL_NONE || metric->unit == HL_UNIT_NANOSECONDS))
    return metric->name;
  g_set_error (
      error, HL_ERROR, HL_ERROR_INVALID,
      /* Translators: for each profile, a metric and its unit */
      _ ("The profiles cannot be compared: the first measures “%s” (%s), and the second “%s” (%s)"),
      metric->name, hl_unit_to_string (metric->unit), wanted->name,
      hl_unit_to_string (wanted->unit));
  return NULL;
}

double
hl_get_sample_weight (const HlCallGraph *graph)
{
  const HlProfile *profile;
  HlSampling sampling;
  double cost = 0, n = 0;

  g_return_val_if_fail (graph != NULL, 0);

  profile = graph->profile;
  sampling = hl_profile_get_sampling (profile, graph->metric);
  for (HlId i = 0; sampling.counts != HL_NONE && i < profile->n_samples; i++)
    {
      cost += sampling.costs[i];
      n += profile->sample_values[sampling.counts][i] * hl_sampling_get_part (&sampling, i);
    }
  return n > 0 ? cost / n : 0;
}

/* Returns the new row, which has no function on either side yet. */
static HlId
add_row (HlComparison *self)
{
  self->rows[self->n_rows] = (HlFunctionChange){ .function = { HL_NONE, HL_NONE } };
  return self->n_rows++;
}

/* Each later function has the row with its own number. An earlier one joins that of its
 * counterpart, or gets a row after those. */
static gboolean
make_rows (HlComparison *self, GCancellable *cancellable, GError **error)
{
  const HlProfile *before = self->graphs[HL_BEFORE]->profile;
  const HlProfile *after = self->graphs[HL_AFTER]->profile;
  HlId *row_before = hl_match_functions (before, after, cancellable);
  HlId *row_after = g_new0 (HlId, after->n_functions);

  self->rows = g_new0 (HlFunctionChange, (gsize) before->n_functions + after->n_functions);
  self->row_of[HL_BEFORE] = row_before;
  self->row_of[HL_AFTER] = row_after;
  for (HlId f = 0; f < after->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      row_after[f] = add_row (self);
      self->rows[row_after[f]].function[HL_AFTER] = f;
    }
  for (HlId f = 0; f < before->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      if (row_before[f] == HL_NONE)
        row_before[f] = add_row (self);
      if (self->rows[row_before[f]].function[HL_BEFORE] == HL_NONE)
        self->rows[row_before[f]].function[HL_BEFORE] = f;
    }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* Returns the row, or HL_NONE, of each function of one repeat; NULL if cancelled. */
static HlId *
find_rows (const HlComparison *self,
           HlSide side,
           const HlProfile *profile,
           GCancellable *cancellable)
{
  HlSide other_side = hl_side_get_other (side);
  g_autofree HlId *rows = hl_match_functions (profile, self->graphs[side]->profile, cancellable);
  g_autofree HlId *others = NULL;

  for (HlId f = 0; rows && f < profile->n_functions; f++)
    {
      if (rows[f] != HL_NONE)
        {
          rows[f] = self->row_of[side][rows[f]];
          continue;
        }
      /* What the repeat on show lacks by chance may be known on the other side. */
      if (!others)
        others = hl_match_functions (profile, self->graphs[other_side]->profile, cancellable);
      if (!others)
        return NULL;
      if (others[f] != HL_NONE)
        rows[f] = self->row_of[other_side][others[f]];
    }
  return g_steal_pointer (&rows);
}

/* Adds the costs in the graph of one repeat to their rows' moments. Stops early if cancelled. */
static void
add_repeat (HlComparison *self,
            HlSide side,
            const HlCallGraph *graph,
            Repeats *repeats,
            GCancellable *cancellable)
{
  g_autofree HlId *row_of = find_rows (self, side, graph->profile, cancellable);
  g_autofree double *costs = g_new0 (double, self->n_rows + 1);
  g_autofree HlRowTotal *totals = NULL;

  if (!row_of && graph->profile->n_functions > 0)
    return;
  totals = hl_row_totals_new (graph, row_of, self->n_rows, cancellable);
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (row_of[f] != HL_NONE)
      costs[row_of[f]] += graph->costs[f].self;
  for (guint row = 0; row < self->n_rows && !hl_is_cancelled_at (cancellable, row); row++)
    {
      hl_moments_add (&repeats->moments[COST_SELF][row], costs[row]);
      hl_moments_add (&repeats->moments[COST_TOTAL][row], totals[row].cost);
      if (totals[row].is_estimated)
        self->rows[row].is_total_estimated = TRUE;
    }
}

/* Sets the moments and the totals of one side's repeats. */
static gboolean
measure_repeats (HlComparison *self,
                 HlSide side,
                 Repeats *repeats,
                 GCancellable *cancellable,
                 GError **error)
{
  HlCallGraph *shown = self->graphs[side];

  for (Cost cost = 0; cost < N_COSTS; cost++)
    repeats->moments[cost] = g_new0 (HlMoments, self->n_rows + 1);
  for (guint i = 0; i < repeats->profiles->len; i++)
    {
      HlProfile *profile = repeats->profiles->pdata[i];
      g_autoptr (HlCallGraph) graph = NULL;

      if (profile == shown->original)
        graph = hl_call_graph_ref (shown);
      else
        graph = hl_call_graph_new_like (shown, profile, shown->query, cancellable, error);
      if (!graph)
        return FALSE;
      add_repeat (self, side, graph, repeats, cancellable);
      g_array_append_vals (repeats->totals, &(double){ graph->total }, 1);
      repeats->is_partial |=
          hl_profile_is_partial (profile) || hl_profile_is_partial (shown->original);
      repeats->is_open_ended |=
          hl_run_facts_is_open_ended (hl_profile_get_run_facts (shown->original));
    }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static HlMeasure
get_measure (const HlComparison *self)
{
  return hl_get_measure (self->graphs[HL_AFTER]->profile, self->graphs[HL_AFTER]->metric);
}

static double
get_whole (const HlComparison *self)
{
  return MAX (1, MAX (self->graphs[HL_BEFORE]->total, self->graphs[HL_AFTER]->total));
}

static void
judge_rows (HlComparison *self,
            Cost cost,
            const HlMoments *before,
            const HlMoments *after,
            const HlEvidence *evidence,
            double least_effect,
            GCancellable *cancellable)
{
  double whole = get_whole (self);
  double weight = MAX (hl_get_sample_weight (self->graphs[HL_BEFORE]),
                       hl_get_sample_weight (self->graphs[HL_AFTER]));
  HlCriteria criteria = { .least_effect = least_effect,
                          .least_amount = LEAST_SHARE * whole,
                          .is_counted = self->counted && weight == 0 };
  HlAllowance allowance = hl_evidence_allow (
      evidence, get_measure (self),
      (double[]){ self->graphs[HL_BEFORE]->total, self->graphs[HL_AFTER]->total });
  guint n_tested = 0;

  if (self->n_rows == 0)
    return;
  /* Bonferroni's correction, over the functions that are large enough to have changed. */
  for (guint row = 0; row < self->n_rows && !hl_is_cancelled_at (cancellable, row); row++)
    if (MAX (fabs (before[row].mean), fabs (after[row].mean)) >= criteria.least_amount)
      n_tested++;
  criteria.critical =
      hl_student_critical (HL_SIGNIFICANCE / MAX (n_tested, 1), before->n + after->n - 2);
  for (guint row = 0; row < self->n_rows && !hl_is_cancelled_at (cancellable, row); row++)
    {
      double mean = (before[row].mean + after[row].mean) / 2;
      HlChange *change = cost == COST_SELF ? &self->rows[row].change : &self->rows[row].total;
      HlChange measured;

      *change = (HlChange){
        .before = before[row].mean, .after = after[row].mean, .low = NAN, .high = NAN
      };
      if (cost == COST_TOTAL && !hl_function_change_has_total_verdict (&self->rows[row]))
        continue;
      criteria.least_variance = mean * weight * MAX (1 - mean / whole, 0);
      measured = hl_judge (&before[row], &after[row], &criteria);
      *change = hl_change_widen (&measured, &allowance, &criteria);
      if (evidence->had_unlike_length)
        hl_change_withhold (change, HL_DOUBT_UNLIKE_REPEATS);
    }
}

static void
credit_row (HlComparison *self, HlVerdict direction)
{
  HlId row = hl_comparison_find_credited (self, direction, LEAST_NOTABLE_SHARE * get_whole (self));

  if (row != HL_NONE)
    self->rows[row].is_credited = TRUE;
}

/* Ranking every row by its total would fill the top with the callers of one function. */
static double
get_size (const HlFunctionChange *row)
{
  return hl_change_get_difference (row->is_credited ? &row->total : &row->change);
}

static int
compare_rows (gconstpointer left, gconstpointer right, gpointer data)
{
  const HlFunctionChange *rows = data;
  const HlFunctionChange *a = &rows[*(const HlId *) left], *b = &rows[*(const HlId *) right];
  int order = hl_compare_absolute (get_size (b), get_size (a));

  /* fmax() takes an unknown change for none. */
  return order != 0 ? order
                    : hl_compare_absolute (fmax (fabs (hl_change_get_difference (&b->total)), 0),
                                           fmax (fabs (hl_change_get_difference (&a->total)), 0));
}

static gboolean
has_cost (const HlChange *change)
{
  return fabs (change->before) > 0 || fabs (change->after) > 0;
}

/* Orders the rows by the size of their change, and drops those that cost nothing on both sides. */
static void
sort_rows (HlComparison *self, GCancellable *cancellable)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autofree HlFunctionChange *old = self->rows;
  g_autofree HlId *position = g_new0 (HlId, self->n_rows);

  for (HlId row = 0; row < self->n_rows && !hl_is_cancelled_at (cancellable, row); row++)
    {
      position[row] = HL_NONE;
      if (has_cost (&old[row].change) || has_cost (&old[row].total))
        g_array_append_val (order, row);
    }
  hl_sort (order, compare_rows, old, cancellable);
  self->n_rows = order->len;
  self->rows = g_new (HlFunctionChange, order->len);
  for (guint i = 0; i < order->len && !hl_is_cancelled_at (cancellable, i); i++)
    {
      self->rows[i] = old[g_array_index (order, HlId, i)];
      position[g_array_index (order, HlId, i)] = i;
    }
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    for (HlId f = 0; f < self->graphs[side]->profile->n_functions; f++)
      self->row_of[side][f] = position[self->row_of[side][f]];
}

static void
judge_run (HlComparison *self,
           const Repeats *before,
           const Repeats *after,
           const HlEvidence *evidence,
           double least_effect)
{
  const HlCallGraph *graph = self->graphs[HL_AFTER];
  HlMeasure measure = get_measure (self);
  gboolean is_whole_time = !self->counted && !hl_query_has_range (graph->query)
                           && !graph->query->threads
                           && !hl_transforms_leave_cost_out (graph->query);
  gboolean took_turns = evidence->turns[HL_AFTER]->len > 0;

  self->is_elapsed =
      is_whole_time && !self->judged && hl_evidence_has_time (evidence, HL_MEASURE_ELAPSED);
  self->can_use_turns = self->is_elapsed || (is_whole_time && measure == HL_MEASURE_PROCESSOR);
  if (self->is_elapsed)
    self->run = hl_evidence_judge_time (evidence, HL_MEASURE_ELAPSED, least_effect);
  else if (self->can_use_turns && took_turns && hl_evidence_has_time (evidence, measure))
    self->run = hl_evidence_judge_time (evidence, measure, least_effect);
  else
    self->run = hl_evidence_judge_costs (evidence, (GArray *[]){ before->totals, after->totals },
                                         measure, least_effect);
  if (before->is_open_ended || after->is_open_ended)
    hl_change_withhold (&self->run.change, HL_DOUBT_OPEN_ENDED);
  if (before->is_partial || after->is_partial)
    hl_change_withhold (&self->run.change, HL_DOUBT_PARTIAL);
}

/* If the defaults differ, a metric that both have is fairer than two that are only alike. */
static const char *
choose_metric (const HlProfile *before, const HlProfile *after, const char *named)
{
  const char *own = after->metrics[after->default_metric].name;
  const char *other = before->metrics[before->default_metric].name;

  if (named || hl_profile_find_metric (before, own) != HL_NONE)
    return named;
  return hl_profile_find_metric (after, other) != HL_NONE ? other : NULL;
}

static gboolean
make_graphs (HlComparison *self,
             HlProfile *before,
             HlProfile *after,
             HlQuery query,
             const HlContext *context,
             GError **error)
{
  gboolean is_named = query.metric != NULL;
  const HlMetric *metric;

  query.metric = (char *) choose_metric (before, after, query.metric);
  self->graphs[HL_AFTER] = hl_call_graph_new (after, &query, context, error);
  if (!self->graphs[HL_AFTER])
    return FALSE;
  metric = &self->graphs[HL_AFTER]->profile->metrics[self->graphs[HL_AFTER]->metric];
  self->counted = metric->unit == HL_UNIT_NANOSECONDS ? NULL : metric->name;
  self->judged = self->counted || is_named ? metric->name : NULL;

  query.metric = (char *) pair_metric (before, metric, error);
  if (!query.metric)
    return FALSE;
  self->graphs[HL_BEFORE] = hl_call_graph_new (before, &query, context, error);
  return self->graphs[HL_BEFORE] != NULL;
}

HlComparison *
hl_comparison_new (const GPtrArray *before,
                   const GPtrArray *after,
                   const HlQuery *query,
                   double least_effect,
                   const HlContext *context,
                   GError **error)
{
  GCancellable *cancellable = hl_context_get_cancellable (context);
  g_autoptr (HlComparison) self = g_atomic_rc_box_new0 (HlComparison);
  g_auto (Repeats) old = { 0 };
  g_auto (Repeats) new = { 0 };
  g_auto (HlEvidence) evidence = { 0 };

  g_return_val_if_fail (before != NULL && before->len > 0, NULL);
  g_return_val_if_fail (after != NULL && after->len > 0, NULL);

  if (!make_graphs (self, before->pdata[0], after->pdata[0], query ? *query : (HlQuery){ 0 },
                    context, error)
      || !gather_repeats (&old, before, cancellable, error)
      || !gather_repeats (&new, after, cancellable, error) || !make_rows (self, cancellable, error)
      || !measure_repeats (self, HL_BEFORE, &old, cancellable, error)
      || !measure_repeats (self, HL_AFTER, &new, cancellable, error))
    return NULL;
  gather_evidence (&evidence, before, after);
  for (Cost cost = 0; cost < N_COSTS; cost++)
    judge_rows (self, cost, old.moments[cost], new.moments[cost], &evidence, least_effect,
                cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  credit_row (self, HL_VERDICT_FASTER);
  credit_row (self, HL_VERDICT_SLOWER);
  sort_rows (self, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  judge_run (self, &old, &new, &evidence, least_effect);
  return g_steal_pointer (&self);
}

HlComparison *
hl_comparison_ref (HlComparison *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_comparison (gpointer data)
{
  HlComparison *self = data;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_clear_pointer (&self->graphs[side], hl_call_graph_unref);
      g_free (self->row_of[side]);
    }
  g_free (self->rows);
}

void
hl_comparison_unref (HlComparison *self)
{
  g_atomic_rc_box_release_full (self, clear_comparison);
}

const HlFunction *
hl_comparison_get_function (const HlComparison *self, const HlFunctionChange *row)
{
  HlSide side;

  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  side = hl_function_change_get_side (row);
  return &self->graphs[side]->profile->functions[row->function[side]];
}

/* Turns settle the whole run, but leave only one profile on each side. Those profiles still say
 * where the difference lies, if a function holds a good part of it. */
static gboolean
has_changed (const HlComparison *self, const HlChange *change, HlVerdict verdict)
{
  double difference = hl_change_get_difference (change);
  double whole = (double) self->graphs[HL_AFTER]->total - (double) self->graphs[HL_BEFORE]->total;

  if (change->verdict == verdict)
    return TRUE;
  return self->run.took_turns && self->run.change.verdict == verdict
         && (verdict == HL_VERDICT_FASTER) == (whole < 0)
         && difference / whole >= LEAST_SHARE_OF_CHANGE;
}

gboolean
hl_comparison_is_notable (const HlComparison *self, const HlChange *change, HlVerdict verdict)
{
  g_return_val_if_fail (self != NULL && change != NULL, FALSE);

  return has_changed (self, change, verdict)
         && fabs (hl_change_get_difference (change)) >= LEAST_NOTABLE_SHARE * get_whole (self);
}
