#include "analysis/compare/hl-comparison.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/compare/hl-counterparts.h"
#include "analysis/query/hl-transform.h"
#include "base/hl-error.h"
#include "model/hl-record.h"

/* A function's change counts from this share of the whole, and is notable from ten times that. */
#define LEAST_SHARE 0.001
#define LEAST_NOTABLE_SHARE 0.01
#define LEAST_SHARE_OF_CHANGE 0.25

typedef struct
{
  GPtrArray *profiles; /* one for each repeat */
  GArray *totals;      /* double */
  gboolean is_partial;
} Repeats;

static void
repeats_clear (Repeats *self)
{
  g_clear_pointer (&self->profiles, g_ptr_array_unref);
  g_clear_pointer (&self->totals, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Repeats, repeats_clear)

static gboolean
gather (Repeats *self, const GPtrArray *runs, GError **error)
{
  self->profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  self->totals = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; i < runs->len; i++)
    {
      HlProfile *profile = runs->pdata[i];
      const GArray *repeats = hl_profile_get_run_facts (profile)->repeats;
      GPtrArray *stored;

      if (repeats->len <= 1)
        g_ptr_array_add (self->profiles, hl_profile_ref (profile));
      else if ((stored = hl_record_unpack_profiles (profile->record, error)))
        g_ptr_array_extend_and_steal (self->profiles, stored);
      else
        return FALSE;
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
  const HlProfile *profile = graph->profile;
  HlId counts = hl_profile_find_sample_counts (profile, graph->metric);
  double cost = 0, n = 0;

  for (HlId i = 0; counts != HL_NONE && i < profile->n_samples; i++)
    {
      cost += profile->sample_values[graph->metric][i];
      n += profile->sample_values[counts][i];
    }
  return n > 0 ? cost / n : 0;
}

static void
make_rows (HlComparison *self)
{
  const HlProfile *before = self->graphs[HL_BEFORE]->profile,
                  *after = self->graphs[HL_AFTER]->profile;

  self->rows = g_new0 (HlFunctionChange, (gsize) before->n_functions + after->n_functions);
  self->row_of[HL_BEFORE] = hl_match_functions (before, after);
  self->row_of[HL_AFTER] = g_new (HlId, after->n_functions);
  for (HlId f = 0; f < after->n_functions; f++)
    {
      self->row_of[HL_AFTER][f] = self->n_rows;
      self->rows[self->n_rows++] = (HlFunctionChange){ { HL_NONE, f } };
    }
  for (HlId f = 0; f < before->n_functions; f++)
    {
      HlId *row = &self->row_of[HL_BEFORE][f];

      if (*row == HL_NONE)
        self->rows[ *row = self->n_rows++] = (HlFunctionChange){ { HL_NONE, HL_NONE } };
      if (self->rows[*row].function[HL_BEFORE] == HL_NONE)
        self->rows[*row].function[HL_BEFORE] = f;
    }
}

/* Returns HlMoments for each row, or NULL. */
static HlMoments *
measure (HlComparison *self, HlSide side, Repeats *repeats, GError **error)
{
  HlCallGraph *shown = self->graphs[side];
  g_autofree HlMoments *moments = g_new0 (HlMoments, self->n_rows + 1);

  for (guint i = 0; i < repeats->profiles->len; i++)
    {
      HlProfile *profile = repeats->profiles->pdata[i];
      g_autoptr (HlCallGraph) graph =
          profile == shown->original
              ? hl_call_graph_ref (shown)
              : hl_call_graph_new_like (shown, profile, shown->query, NULL, error);
      g_autofree HlId *matches = graph ? hl_match_functions (graph->profile, shown->profile) : NULL;
      g_autofree HlId *others = NULL;
      g_autofree double *costs = g_new0 (double, self->n_rows);

      if (!graph)
        return NULL;
      for (HlId f = 0; f < graph->profile->n_functions; f++)
        {
          /* What the repeat on show lacks by chance may be known on the other side. */
          if (matches[f] == HL_NONE && !others)
            others = hl_match_functions (graph->profile, self->graphs[!side]->profile);
          if (matches[f] != HL_NONE || others[f] != HL_NONE)
            costs[matches[f] != HL_NONE ? self->row_of[side][matches[f]]
                                        : self->row_of[!side][others[f]]] += graph->costs[f].self;
        }
      for (guint row = 0; row < self->n_rows; row++)
        hl_moments_add (&moments[row], costs[row]);
      g_array_append_vals (repeats->totals, &(double){ graph->total }, 1);
      repeats->is_partial |=
          hl_profile_is_partial (profile) || hl_profile_is_partial (shown->original);
    }
  return g_steal_pointer (&moments);
}

static HlMeasure
get_measure (const HlComparison *self)
{
  return hl_get_measure (self->graphs[HL_AFTER]->profile, self->graphs[HL_AFTER]->metric);
}

static void
judge_rows (HlComparison *self,
            const HlMoments *before,
            const HlMoments *after,
            const HlEvidence *evidence,
            double least_effect)
{
  double whole = MAX (1, MAX (self->graphs[HL_BEFORE]->total, self->graphs[HL_AFTER]->total));
  double weight = MAX (hl_get_sample_weight (self->graphs[HL_BEFORE]),
                       hl_get_sample_weight (self->graphs[HL_AFTER]));
  HlCriteria criteria = { .least_effect = least_effect,
                          LEAST_SHARE * whole,
                          .is_counted = self->counted && weight == 0 };
  HlAllowance allowance = hl_evidence_allow (
      evidence, get_measure (self),
      (double[]){ self->graphs[HL_BEFORE]->total, self->graphs[HL_AFTER]->total });
  guint n_tested = 0;

  if (self->n_rows == 0)
    return;
  /* Bonferroni's correction, over the functions that are large enough to have changed. */
  for (guint row = 0; row < self->n_rows; row++)
    n_tested += MAX (fabs (before[row].mean), fabs (after[row].mean)) >= criteria.least_amount;
  criteria.critical =
      hl_student_critical (HL_SIGNIFICANCE / MAX (n_tested, 1), before->n + after->n - 2);
  for (guint row = 0; row < self->n_rows; row++)
    {
      double mean = (before[row].mean + after[row].mean) / 2;
      HlChange measured;

      criteria.least_variance = mean * weight * MAX (1 - mean / whole, 0);
      measured = hl_judge (&before[row], &after[row], &criteria);
      self->rows[row].change = hl_change_widen (&measured, &allowance, &criteria);
      if (evidence->had_unlike_length)
        hl_change_withhold (&self->rows[row].change, HL_DOUBT_UNLIKE_REPEATS);
    }
}

static double
get_size (const HlFunctionChange *row)
{
  return fabs (row->change.after - row->change.before);
}

static int
compare_rows (gconstpointer left, gconstpointer right, gpointer rows)
{
  double a = get_size ((HlFunctionChange *) rows + *(const HlId *) left);
  double b = get_size ((HlFunctionChange *) rows + *(const HlId *) right);

  return (a < b) - (a > b);
}

static gboolean
is_listed (const HlComparison *self, const HlFunctionChange *row, HlSide side)
{
  return row->function[side] != HL_NONE && self->graphs[side]->costs[row->function[side]].is_listed;
}

static void
sort_rows (HlComparison *self)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (HlId));
  g_autofree HlFunctionChange *old = self->rows;
  g_autofree HlId *position = g_new (HlId, self->n_rows);

  for (HlId row = 0; row < self->n_rows; row++)
    {
      position[row] = HL_NONE;
      if (is_listed (self, &old[row], HL_BEFORE) || is_listed (self, &old[row], HL_AFTER))
        g_array_append_val (order, row);
    }
  g_array_sort_with_data (order, compare_rows, old);
  self->n_rows = order->len;
  self->rows = g_new (HlFunctionChange, order->len);
  for (guint i = 0; i < order->len; i++)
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
  HlCallGraph *later;
  const HlMetric *metric;
  gboolean is_named = query.metric != NULL;

  query.metric = (char *) choose_metric (before, after, query.metric);
  later = self->graphs[HL_AFTER] = hl_call_graph_new (after, &query, context, error);
  if (!later)
    return FALSE;
  metric = &later->profile->metrics[later->metric];
  self->counted = metric->unit == HL_UNIT_NANOSECONDS ? NULL : metric->name;
  self->judged = self->counted || is_named ? metric->name : NULL;
  query.metric = (char *) pair_metric (before, metric, error);
  return query.metric
         && (self->graphs[HL_BEFORE] = hl_call_graph_new (before, &query, context, error));
}

HlComparison *
hl_comparison_new (const GPtrArray *before,
                   const GPtrArray *after,
                   const HlQuery *query,
                   double least_effect,
                   const HlContext *context,
                   GError **error)
{
  g_autoptr (HlComparison) self = g_atomic_rc_box_new0 (HlComparison);
  g_auto (Repeats) old = { 0 };
  g_auto (Repeats) new = { 0 };
  g_auto (HlEvidence) evidence = { 0 };
  g_autofree HlMoments *was = NULL;
  g_autofree HlMoments *is = NULL;

  if (!make_graphs (self, before->pdata[0], after->pdata[0], query ? *query : (HlQuery){ 0 },
                    context, error)
      || !gather (&old, before, error) || !gather (&new, after, error))
    return NULL;
  make_rows (self);
  if (!(was = measure (self, HL_BEFORE, &old, error))
      || !(is = measure (self, HL_AFTER, &new, error)))
    return NULL;
  gather_evidence (&evidence, before, after);
  judge_rows (self, was, is, &evidence, least_effect);
  sort_rows (self);
  judge_run (self, &old, &new, &evidence, least_effect);
  return g_steal_pointer (&self);
}

HlComparison *
hl_comparison_ref (HlComparison *self)
{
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
  HlSide side = hl_function_change_get_side (row);

  return &self->graphs[side]->profile->functions[row->function[side]];
}

/* Turns settle the whole run, but leave only one profile on each side. Those still say where the
 * difference lies, if a function holds a good part of it. */
static gboolean
has_changed (const HlComparison *self, const HlFunctionChange *row, HlVerdict verdict)
{
  double difference = row->change.after - row->change.before;
  double whole = (double) self->graphs[HL_AFTER]->total - (double) self->graphs[HL_BEFORE]->total;

  if (row->change.verdict == verdict)
    return TRUE;
  return self->run.took_turns && self->run.change.verdict == verdict
         && (verdict == HL_VERDICT_FASTER) == (whole < 0)
         && difference / whole >= LEAST_SHARE_OF_CHANGE;
}

gboolean
hl_comparison_is_notable (const HlComparison *self, const HlFunctionChange *row, HlVerdict verdict)
{
  double whole;

  g_return_val_if_fail (self != NULL && row != NULL, FALSE);

  whole = MAX (self->graphs[HL_BEFORE]->total, self->graphs[HL_AFTER]->total);
  return has_changed (self, row, verdict) && get_size (row) >= LEAST_NOTABLE_SHARE * whole;
}
