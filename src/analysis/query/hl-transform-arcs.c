/* Reshapes a profile of arcs. Arcs do not tell by which path a cost arose, so all but grouping
 * share costs out in proportion to those of the calls. */

#include "analysis/query/hl-transform-private.h"

#include "analysis/graph/hl-arc-flow.h"
#include "analysis/graph/hl-ranking.h"
#include "base/hl-cancel.h"

/* A callback is a function that eliminated ones call. Joining one to its new callers takes a pass
 * over the graph, so only the costliest are joined, and the others become roots. */
#define MAX_CALLBACKS 24

static void
group (const HlReshaping *self)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *stacks = g_new (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    stacks[s] = hl_builder_intern_stack (self->builder, HL_NONE,
                                         self->groups[hl_profile_get_stack_function (profile, s)]);
  hl_copier_copy_samples (self->copier, stacks);
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    {
      HlId site = self->groups[profile->locations[profile->arcs[a].site].function];
      HlId callee = self->groups[profile->arcs[a].callee];

      if (site != callee)
        hl_copier_copy_arc_values (
            self->copier, a,
            hl_builder_intern_arc (self->builder, site,
                                   hl_builder_peek (self->builder)->locations[callee].function,
                                   profile->arcs[a].count));
    }
}

static void
add_self_cost (const HlReshaping *self, HlId location, double cost)
{
  if (llround (cost) != 0)
    hl_builder_add_sample_value (
        self->builder,
        hl_builder_intern_self_sample (self->builder,
                                       hl_copier_copy_location (self->copier, location)),
        0, llround (cost));
}

static void
add_arc (const HlReshaping *self, HlId site, HlId callee, gint64 count, double cost)
{
  hl_builder_add_arc_value (
      self->builder,
      hl_builder_intern_arc (self->builder, hl_copier_copy_location (self->copier, site),
                             hl_copier_copy_function (self->copier, callee), count),
      0, llround (cost));
}

/* Copies the given share of each function's own cost and calls. */
static void
copy_shares (const HlReshaping *self, const HlCallGraph *graph, const double *shares)
{
  const HlCallGraphPrivate *inner = hl_call_graph_get_private (graph);
  const HlProfile *profile = self->profile;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (shares[hl_profile_get_stack_function (profile, s)] > 0)
      add_self_cost (self, profile->stack_location[s],
                     inner->stack_self[s] * shares[hl_profile_get_stack_function (profile, s)]);
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    {
      HlEdge edge = hl_arc_graph_get_arc (inner->arcs, a);
      double share = shares[edge.callee] > 0 ? shares[edge.caller] : 0;

      if (share <= 0)
        continue;
      if (edge.count != HL_UNKNOWN && share != 1)
        edge.count = llround (edge.count * share);
      add_arc (self, profile->arcs[a].site, edge.callee, edge.count,
               edge.cost == HL_UNKNOWN ? 0 : edge.cost * share);
    }
  /* Calls from callers that are gone were made all the same. */
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (self->cancellable, f); f++)
    if (shares[f] == 1 && graph->costs[f].calls != HL_UNKNOWN)
      hl_builder_add_function_calls (self->builder, hl_copier_copy_function (self->copier, f),
                                     graph->costs[f].calls);
}

/* The share of a component's cost that arises under the marked functions, given that of its
 * callers. */
static double
find_component_share (const HlReshaping *self,
                      const HlArcGraph *arcs,
                      const HlComponent *component,
                      const double *shares)
{
  HlId end = component->first_member + component->n_members;
  double inflow = 0;

  for (HlId m = component->first_member; m < end && !hl_is_cancelled_at (self->cancellable, m); m++)
    {
      HlId f = arcs->members[m];

      if (self->is_marked[f])
        return 1;
      for (HlId i = arcs->incoming_start[f]; i < arcs->incoming_start[f + 1]; i++)
        {
          const HlEdge *edge = &arcs->edges[arcs->incoming[i]];

          inflow += MAX (edge->cost, 0) * shares[edge->caller];
        }
    }
  return MIN (inflow / MAX (1, MAX (component->entry_cost, component->total)), 1);
}

/* The share of each function's cost that arises under the marked ones. A cycle goes as one. */
static double *
find_shares_below (const HlReshaping *self, const HlArcGraph *arcs)
{
  double *shares = g_new0 (double, self->profile->n_functions);

  for (guint i = arcs->n_components; i-- > 0 && !hl_is_cancelled_at (self->cancellable, i);)
    {
      const HlComponent *component = &arcs->components[i];
      double share = find_component_share (self, arcs, component, shares);

      for (guint m = 0; m < component->n_members; m++)
        shares[arcs->members[component->first_member + m]] = share;
    }
  return shares;
}

static void
note_arrival (HlId arc, HlId function, double amount, gpointer by_arc)
{
  if (arc != HL_NONE)
    ((double *) by_arc)[arc] += amount;
}

/* Joins a callback to the lines that called the eliminated functions which call it. */
static void
reconnect (const HlReshaping *self, const HlArcGraph *arcs, HlArcFlow *flow, HlId callback)
{
  const HlProfile *profile = self->profile;
  g_autofree double *amounts = g_new0 (double, profile->n_functions);
  g_autofree double *by_arc = g_new0 (double, profile->n_arcs);

  for (HlId i = arcs->incoming_start[callback]; i < arcs->incoming_start[callback + 1]; i++)
    {
      const HlEdge *edge = &arcs->edges[arcs->incoming[i]];

      if (self->is_marked[edge->caller] && edge->cost > 0)
        amounts[edge->caller] += edge->cost;
    }
  hl_arc_flow_run (flow, amounts, note_arrival, by_arc);
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    if (by_arc[a] >= 1)
      add_arc (self, profile->arcs[a].site, callback, HL_UNKNOWN, by_arc[a]);
}

/* Makes the self cost of the eliminated functions that of the lines which called them. */
static void
pass_self_costs_up (const HlReshaping *self, const HlCallGraph *graph, HlArcFlow *flow)
{
  const HlProfile *profile = self->profile;
  g_autofree double *amounts = g_new0 (double, profile->n_functions);
  g_autofree double *by_arc = g_new0 (double, profile->n_arcs);
  gint64 rest = 0;

  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (self->cancellable, f); f++)
    if (self->is_marked[f])
      {
        amounts[f] = graph->costs[f].self;
        rest += graph->costs[f].self;
      }
  hl_arc_flow_run (flow, amounts, note_arrival, by_arc);
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    {
      gint64 cost = MIN (llround (by_arc[a]), MAX (rest, 0));

      add_self_cost (self, profile->arcs[a].site, cost);
      rest -= cost;
    }
  if (rest != 0)
    {
      HlId location = hl_builder_intern_placeholder (self->builder, self->callerless_name);

      hl_builder_add_sample_value (
          self->builder, hl_builder_intern_self_sample (self->builder, location), 0, rest);
    }
}

/* Returns an array of HlId, costliest first: the functions that stay, and for which eliminated ones
 * have a cost. Returns NULL if cancelled. */
static GArray *
list_callbacks (const HlReshaping *self, const HlCallGraph *graph)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (graph)->arcs;
  g_autofree guint8 *is_callback = g_new0 (guint8, self->profile->n_functions + 1);

  for (HlId i = 0; i < arcs->n_edges && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      const HlEdge *edge = &arcs->edges[i];

      if (self->is_marked[edge->caller] && !self->is_marked[edge->callee] && edge->cost > 0)
        is_callback[edge->callee] = TRUE;
    }
  return hl_rank_functions (graph, HL_RANK_BY_TOTAL, FALSE, is_callback, self->cancellable);
}

static void
copy_unmarked (const HlReshaping *self, const HlCallGraph *graph)
{
  g_autofree double *shares = g_new0 (double, self->profile->n_functions);

  for (HlId f = 0; f < self->profile->n_functions && !hl_is_cancelled_at (self->cancellable, f);
       f++)
    shares[f] = self->is_marked[f] ? 0 : 1;
  copy_shares (self, graph, shares);
}

/* Stopping takes as long as freeing what is held, so the steps hold little at the same time. */
static void
eliminate (const HlReshaping *self, const HlCallGraph *graph)
{
  g_autoptr (GArray) callbacks = list_callbacks (self, graph);
  g_autoptr (HlArcFlow) flow = NULL;

  copy_unmarked (self, graph);
  flow = hl_arc_flow_new (graph, self->is_marked, self->cancellable);
  if (!callbacks || !flow)
    return;
  pass_self_costs_up (self, graph, flow);
  for (guint i = 0; i < MIN (callbacks->len, MAX_CALLBACKS); i++)
    if (!g_cancellable_is_cancelled (self->cancellable))
      reconnect (self, hl_call_graph_get_private (graph)->arcs, flow,
                 g_array_index (callbacks, HlId, i));
}

void
hl_reshape_arcs (const HlReshaping *self, const HlCallGraph *graph)
{
  g_autofree double *shares = NULL;

  g_return_if_fail (self != NULL);
  g_return_if_fail (graph != NULL || self->kind == HL_RESHAPE_GROUP);

  if (self->kind == HL_RESHAPE_GROUP)
    group (self);
  else if (self->kind == HL_RESHAPE_ELIMINATE)
    eliminate (self, graph);
  else
    {
      shares = find_shares_below (self, hl_call_graph_get_private (graph)->arcs);
      for (HlId f = 0; self->kind == HL_RESHAPE_DROP && f < self->profile->n_functions
                       && !hl_is_cancelled_at (self->cancellable, f);
           f++)
        shares[f] = 1 - shares[f];
      copy_shares (self, graph, shares);
    }
}
