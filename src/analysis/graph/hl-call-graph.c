/* Sums the samples that the query takes in by stack, and then the stacks by function. For a profile
 * of arcs, hl-arc-graph.c works out the totals from those self costs. */

#include "analysis/graph/hl-call-graph-private.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-transform.h"
#include "base/hl-cancel.h"
#include "base/hl-error.h"
#include "base/hl-large-array.h"

static HlId
find_metric (const HlProfile *profile, const char *name, GError **error)
{
  HlId metric = name ? hl_profile_find_metric (profile, name) : profile->default_metric;
  g_autoptr (GString) names = NULL;

  if (metric != HL_NONE)
    return metric;

  names = g_string_new (NULL);
  for (guint i = 0; i < profile->n_metrics; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", profile->metrics[i].name);
  g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND,
               /* Translators: the name that was asked for, and a list of names */
               _ ("The profile has no metric “%s”. It has: %s"), name, names->str);
  return HL_NONE;
}

gint64 *
hl_sum_subtrees (const HlProfile *profile, const gint64 *self, GCancellable *cancellable)
{
  gint64 *total = g_memdup2 (self, profile->n_stacks * sizeof (gint64));

  for (HlId s = profile->n_stacks; s-- > 0 && !hl_is_cancelled_at (cancellable, s);)
    if (profile->stack_parent[s] != HL_NONE)
      total[profile->stack_parent[s]] += total[s];
  return total;
}

static gboolean
set_filters (HlCallGraphPrivate *self, GError **error)
{
  const HlProfile *profile = self->public.profile;
  const HlQuery *query = self->public.query;
  gint64 span_ns = profile->end_ns - profile->start_ns;

  if (hl_query_has_range (query) && !profile->sample_time_ns)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND,
                   _ ("The profile does not say when its costs arose, so it has no time ranges"));
      return FALSE;
    }
  self->from_ns = profile->start_ns + MIN (query->from_ns, span_ns);
  self->to_ns = profile->start_ns + (query->to_ns != 0 ? MIN (query->to_ns, span_ns) : span_ns);

  if (query->threads)
    self->is_thread_chosen = g_new0 (guint8, profile->n_threads + 1);
  for (GStrv selector = query->threads; selector && *selector; selector++)
    if (!profile->sample_thread || !hl_select_threads (profile, *selector, self->is_thread_chosen))
      {
        if (g_str_has_prefix (*selector, HL_SELECT_LABEL))
          g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("No sample has the label “%s”"),
                       *selector + strlen (HL_SELECT_LABEL));
        else
          g_set_error (error, HL_ERROR, HL_ERROR_NOT_FOUND, _ ("The profile has no thread “%s”"),
                       *selector);
        return FALSE;
      }
  return TRUE;
}

static void
sum_samples (HlCallGraphPrivate *self, GCancellable *cancellable)
{
  const HlProfile *profile = self->public.profile;

  self->stack_self = g_new0 (gint64, profile->n_stacks);
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      gint64 value = hl_call_graph_weigh_sample (&self->public, self->public.metric, i);

      self->stack_self[profile->sample_stack[i]] += value;
      self->public.magnitude += ABS (value);
      self->has_negative_costs |= value < 0;
    }
}

static void
sum_functions (HlCallGraphPrivate *self, HlFunctionCost *costs, GCancellable *cancellable)
{
  const HlProfile *profile = self->public.profile;
  g_autofree HlId *covered_end = g_new0 (HlId, profile->n_functions);

  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    costs[f].calls = profile->function_calls ? profile->function_calls[f] : HL_UNKNOWN;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    {
      gint64 own = self->stack_self[s];
      gint64 total = hl_call_graph_get_stack_total (self, s);
      HlId f;

      /* Among arcs, a row of zeros is still a row that the file listed. */
      if (own == 0 && total == 0 && self->stack_total)
        continue;

      f = hl_profile_get_stack_function (profile, s);
      costs[f].is_listed = TRUE;
      costs[f].self += own;
      if (self->stack_total && hl_claim_subtree (profile, s, &covered_end[f]))
        costs[f].total += total;
      self->public.total += own;
    }
}

/* The costs are unfinished if it is cancelled. */
static void
sum_costs (HlCallGraphPrivate *self, GCancellable *cancellable)
{
  const HlProfile *profile = self->public.profile;
  HlFunctionCost *costs = hl_large_array_new (profile->n_functions, sizeof (HlFunctionCost));

  self->public.costs = costs;
  sum_samples (self, cancellable);
  if (profile->shape == HL_SHAPE_STACKS)
    self->stack_total = hl_sum_subtrees (profile, self->stack_self, cancellable);
  sum_functions (self, costs, cancellable);
  if (profile->shape != HL_SHAPE_STACKS)
    self->arcs =
        hl_arc_graph_new (profile, self->public.metric, costs, self->public.magnitude, cancellable);
  for (HlId f = 0;
       profile->is_estimated && f < profile->n_functions && !hl_is_cancelled_at (cancellable, f);
       f++)
    costs[f].is_estimated = TRUE;
}

/* `profile` is the original as the query reshapes it. */
static HlCallGraph *
new_graph (HlProfile *original,
           HlProfile *profile,
           const HlQuery *query,
           const HlContext *context,
           GError **error)
{
  GCancellable *cancellable = hl_context_get_cancellable (context);
  HlId metric = find_metric (profile, query ? query->metric : NULL, error);
  g_autoptr (HlCallGraph) graph = NULL;
  HlCallGraphPrivate *self;

  if (metric == HL_NONE)
    return NULL;
  self = g_atomic_rc_box_new0 (HlCallGraphPrivate);
  graph = &self->public;
  *graph = (HlCallGraph){
    .original = hl_profile_ref (original),
    .profile = hl_profile_ref (profile),
    .query = query ? hl_query_copy (query) : hl_query_new (),
    .context = hl_context_derive (context, NULL),
    .metric = metric,
    .unit = profile->metrics[metric].unit,
  };
  if (!set_filters (self, error))
    return NULL;
  graph->origins = hl_origins_new (profile, context);
  if (graph->origins)
    sum_costs (self, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return g_steal_pointer (&graph);
}

HlCallGraph *
hl_call_graph_new (HlProfile *original,
                   const HlQuery *query,
                   const HlContext *context,
                   GError **error)
{
  g_autoptr (HlProfile) profile = NULL;

  g_return_val_if_fail (original != NULL, NULL);

  profile = hl_transform (original, query, context, error);
  return profile ? new_graph (original, profile, query, context, error) : NULL;
}

HlCallGraph *
hl_call_graph_new_for_metric (const HlCallGraph *shown, guint metric, GCancellable *cancellable)
{
  g_autoptr (HlContext) context = NULL;
  HlQuery query;

  g_return_val_if_fail (shown != NULL && metric < shown->profile->n_metrics, NULL);

  context = hl_context_derive (shown->context, cancellable);
  query = *shown->query;
  query.metric = (char *) shown->profile->metrics[metric].name;
  return new_graph (shown->original, shown->profile, &query, context, NULL);
}

HlCallGraph *
hl_call_graph_new_like (const HlCallGraph *shown,
                        HlProfile *original,
                        const HlQuery *query,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (HlContext) context = NULL;

  g_return_val_if_fail (shown != NULL, NULL);

  context = hl_context_derive (shown->context, cancellable);
  return hl_call_graph_new (original, query, context, error);
}

HlCallGraph *
hl_call_graph_ref (HlCallGraph *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_graph (gpointer data)
{
  HlCallGraphPrivate *self = data;

  g_clear_pointer (&self->arcs, hl_arc_graph_free);
  hl_query_free ((HlQuery *) self->public.query);
  hl_context_free ((HlContext *) self->public.context);
  g_free (self->is_thread_chosen);
  g_free (self->stack_total);
  g_free (self->stack_self);
  g_free ((gpointer) self->public.origins);
  g_free ((gpointer) self->public.costs);
  hl_profile_unref (self->public.profile);
  hl_profile_unref (self->public.original);
}

void
hl_call_graph_unref (HlCallGraph *self)
{
  g_atomic_rc_box_release_full (self, clear_graph);
}

static void
list_from_stacks (const HlCallGraphPrivate *self,
                  HlId function,
                  gboolean wants_callers,
                  GArray *calls)
{
  const HlProfile *profile = self->public.profile;
  g_autofree HlId *covered_end = g_new0 (HlId, profile->n_functions);
  g_autofree gint64 *totals = g_new0 (gint64, profile->n_functions);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId parent = profile->stack_parent[s];
      HlId other;

      if (parent == HL_NONE || self->stack_total[s] == 0
          || hl_profile_get_stack_function (profile, wants_callers ? s : parent) != function)
        continue;
      other = hl_profile_get_stack_function (profile, wants_callers ? parent : s);
      if (hl_claim_subtree (profile, s, &covered_end[other]))
        totals[other] += self->stack_total[s];
    }

  for (HlId f = 0; f < profile->n_functions; f++)
    if (covered_end[f] != 0)
      g_array_append_vals (calls,
                           &(HlCall){ .function = f, .total = totals[f], .calls = HL_UNKNOWN }, 1);
}

static void
list_from_arcs (const HlArcGraph *arcs, HlId function, gboolean wants_callers, GArray *calls)
{
  const HlId *start = wants_callers ? arcs->incoming_start : arcs->outgoing_start;

  for (HlId i = start[function]; i < start[function + 1]; i++)
    {
      const HlEdge *edge = &arcs->edges[wants_callers ? arcs->incoming[i] : i];
      HlCall call = hl_arc_graph_describe (arcs, edge);

      call.function = wants_callers ? edge->caller : edge->callee;
      g_array_append_val (calls, call);
    }
}

static int
compare_calls (gconstpointer left, gconstpointer right)
{
  const HlCall *a = left;
  const HlCall *b = right;
  int order = hl_compare_sizes (a->total, b->total);

  return order ? order : hl_compare_descending (a->calls, b->calls);
}

static GArray *
list_calls (const HlCallGraph *graph, HlId function, gboolean wants_callers)
{
  const HlCallGraphPrivate *self = hl_call_graph_get_private (graph);
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (HlCall));

  if (self->arcs)
    list_from_arcs (self->arcs, function, wants_callers, calls);
  else
    list_from_stacks (self, function, wants_callers, calls);
  g_array_sort (calls, compare_calls);
  return calls;
}

GArray *
hl_call_graph_list_callers (const HlCallGraph *self, HlId function)
{
  g_return_val_if_fail (self != NULL && function < self->profile->n_functions, NULL);

  return list_calls (self, function, TRUE);
}

GArray *
hl_call_graph_list_callees (const HlCallGraph *self, HlId function)
{
  g_return_val_if_fail (self != NULL && function < self->profile->n_functions, NULL);

  return list_calls (self, function, FALSE);
}

/* Charges each stack to the innermost of the user's functions in it. */
static void
charge_stacks (const HlCallGraphPrivate *self, gint64 *charged)
{
  const HlProfile *profile = self->public.profile;
  g_autofree HlId *owner = g_new (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];

      if (self->public.origins[f] == HL_ORIGIN_USER)
        owner[s] = f;
      else
        owner[s] = parent == HL_NONE ? HL_NONE : owner[parent];
      if (owner[s] != HL_NONE)
        charged[owner[s]] += self->stack_self[s];
    }
}

static void
charge_library_calls (const HlCallGraphPrivate *self, gint64 *charged)
{
  const guint8 *origins = self->public.origins;

  for (HlId i = 0; i < self->arcs->n_edges; i++)
    {
      const HlEdge *edge = &self->arcs->edges[i];

      if (origins[edge->caller] == HL_ORIGIN_USER && origins[edge->callee] != HL_ORIGIN_USER)
        charged[edge->caller] =
            hl_add_known (charged[edge->caller], hl_arc_graph_describe (self->arcs, edge).total);
    }
}

HlId
hl_call_graph_find_hot_function (const HlCallGraph *graph)
{
  const HlCallGraphPrivate *self;
  const HlFunctionCost *costs;
  g_autofree gint64 *charged = NULL;
  HlId best = HL_NONE;

  g_return_val_if_fail (graph != NULL, HL_NONE);

  self = hl_call_graph_get_private (graph);
  costs = graph->costs;
  charged = g_new0 (gint64, graph->profile->n_functions);
  charge_stacks (self, charged);
  if (self->arcs)
    charge_library_calls (self, charged);

  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (costs[f].is_listed
        && (best == HL_NONE || ABS (charged[f]) > ABS (charged[best])
            || (charged[f] == charged[best] && ABS (costs[f].self) > ABS (costs[best].self))))
      best = f;
  return best;
}

gint64
hl_call_graph_sum_role (const HlCallGraph *self, HlMetricRole role)
{
  HlId metric;
  gint64 sum = 0;

  g_return_val_if_fail (self != NULL, HL_UNKNOWN);

  metric = hl_profile_find_role (self->profile, role);
  if (metric == HL_NONE)
    return HL_UNKNOWN;
  for (HlId i = 0; i < self->profile->n_samples; i++)
    sum += hl_call_graph_weigh_sample (self, metric, i);
  return sum;
}

double
hl_call_graph_get_cost_per_call (const HlCallGraph *self, HlId function)
{
  const HlFunctionCost *cost;

  g_return_val_if_fail (self != NULL && function < self->profile->n_functions, NAN);

  cost = &self->costs[function];
  return cost->total == HL_UNKNOWN || cost->calls <= 0 ? NAN : (double) cost->total / cost->calls;
}
