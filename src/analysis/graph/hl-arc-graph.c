/* Joins arcs into edges, finds the cycles among them, and then sums costs from callees up to
 * callers. Once cancelled, each step leaves its arrays unfinished, and the later steps do not
 * start. */

#include "analysis/graph/hl-arc-graph.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"
#include "base/hl-large-array.h"

/* A counting sort: returns the rows by key, and sets where each key's rows start. The counts are
 * kept two cells on, so that placing the rows moves each start to its own cell. */
static HlId *
group_by_key (const HlId *keys,
              guint n_rows,
              guint n_keys,
              HlId **start_out,
              GCancellable *cancellable)
{
  HlId *start = g_new0 (HlId, n_keys + 2);
  HlId *rows = g_new0 (HlId, n_rows);

  for (HlId i = 0; i < n_rows && !hl_is_cancelled_at (cancellable, i); i++)
    start[keys[i] + 2]++;
  for (HlId key = 0; key < n_keys; key++)
    start[key + 2] += start[key + 1];
  for (HlId i = 0; i < n_rows && !hl_is_cancelled_at (cancellable, i); i++)
    rows[start[keys[i] + 1]++] = i;
  *start_out = start;
  return rows;
}

static void
join_arcs (HlArcGraph *self, GCancellable *cancellable)
{
  const HlProfile *profile = self->profile;
  guint n_functions = profile->n_functions;
  g_autofree HlId *keys = g_new0 (HlId, profile->n_arcs);
  g_autofree HlId *edge_end = g_new0 (HlId, n_functions); /* one past the last edge to a callee */
  g_autofree HlId *arc_start = NULL;
  g_autofree HlId *by_caller = NULL;

  for (HlId i = 0; i < profile->n_arcs && !hl_is_cancelled_at (cancellable, i); i++)
    keys[i] = profile->locations[profile->arcs[i].site].function;
  by_caller = group_by_key (keys, profile->n_arcs, n_functions, &arc_start, cancellable);

  self->edges = hl_large_array_new (profile->n_arcs, sizeof (HlEdge));
  self->outgoing_start = g_new0 (HlId, n_functions + 1);
  for (HlId f = 0; f < n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      for (HlId i = arc_start[f]; i < arc_start[f + 1] && !hl_is_cancelled_at (cancellable, i); i++)
        {
          const HlArc *arc = &profile->arcs[by_caller[i]];
          HlEdge *edge;

          /* An edge that lies before those of this function belongs to an earlier caller. */
          if (edge_end[arc->callee] <= self->outgoing_start[f])
            {
              keys[self->n_edges] = arc->callee;
              self->edges[self->n_edges++] =
                  (HlEdge){ .caller = f, .callee = arc->callee, .count = HL_UNKNOWN };
              edge_end[arc->callee] = self->n_edges;
            }
          edge = &self->edges[edge_end[arc->callee] - 1];
          edge->count = hl_add_known (edge->count, arc->count);
          edge->cost += self->recorded ? self->recorded[by_caller[i]] : 0;
        }
      self->outgoing_start[f + 1] = self->n_edges;
    }
  self->edges = g_renew (HlEdge, self->edges, self->n_edges);
  self->incoming =
      group_by_key (keys, self->n_edges, n_functions, &self->incoming_start, cancellable);
}

typedef struct
{
  HlId number; /* in the order of the search, from 1 */
  HlId lowest; /* the lowest number that it reaches among open functions */
  HlId next_edge;
  HlId parent;
} Visit;

/* Tarjan's algorithm, as a loop. */
typedef struct
{
  HlArcGraph *graph;
  Visit *visits; /* for each function */
  HlId *open;    /* the functions that have been visited, and are in no component yet */
  guint n_open;
  guint n_visited;
  guint n_placed;
} Search;

static void
open_function (Search *search, HlId f, HlId parent)
{
  search->n_visited++;
  search->visits[f] = (Visit){
    .number = search->n_visited,
    .lowest = search->n_visited,
    .next_edge = search->graph->outgoing_start[f],
    .parent = parent,
  };
  search->graph->component_of[f] = HL_NONE;
  search->open[search->n_open++] = f;
}

/* Makes a component of `f` and of all that was opened after it. */
static void
close_component (Search *search, HlId f)
{
  HlArcGraph *graph = search->graph;
  HlComponent *component = &graph->components[graph->n_components];

  component->first_member = search->n_placed;
  while (graph->component_of[f] == HL_NONE)
    {
      HlId member = search->open[--search->n_open];

      graph->members[search->n_placed++] = member;
      graph->component_of[member] = graph->n_components;
      component->n_members++;
    }
  graph->n_components++;
}

/* Takes one step from `f`, and returns where the search goes on, or HL_NONE at its end. */
static HlId
advance (Search *search, HlId f)
{
  const HlArcGraph *graph = search->graph;
  Visit *visit = &search->visits[f];
  HlId callee;

  if (visit->next_edge == graph->outgoing_start[f + 1])
    {
      if (visit->lowest == visit->number)
        close_component (search, f);
      return visit->parent;
    }
  callee = graph->edges[visit->next_edge].callee;
  if (search->visits[callee].number == 0)
    {
      /* The same edge is looked at again on the way back. */
      open_function (search, callee, f);
      return callee;
    }
  if (graph->component_of[callee] == HL_NONE)
    visit->lowest = MIN (visit->lowest, search->visits[callee].lowest);
  visit->next_edge++;
  return f;
}

static void
find_components (HlArcGraph *self, GCancellable *cancellable)
{
  guint n = self->profile->n_functions;
  g_autofree Visit *visits = g_new0 (Visit, n);
  g_autofree HlId *open = g_new0 (HlId, n);
  Search search = { .graph = self, .visits = visits, .open = open };
  guint n_steps = 0;

  self->components = hl_large_array_new (n, sizeof (HlComponent));
  self->members = g_new0 (HlId, n);
  self->component_of = g_new0 (HlId, n);
  for (HlId root = 0; root < n; root++)
    {
      if (visits[root].number != 0)
        continue;
      open_function (&search, root, HL_NONE);
      for (HlId f = root; f != HL_NONE; f = advance (&search, f), n_steps++)
        if (hl_is_cancelled_at (cancellable, n_steps))
          return;
    }
}

/* Returns the inclusive cost of an edge, which comes with its recorded cost if there is one. The
 * callee's component must have its total already. */
static gint64
find_cost (const HlArcGraph *self, const HlEdge *edge)
{
  const HlComponent *callee = &self->components[self->component_of[edge->callee]];

  if (hl_arc_graph_is_inner (self, edge)
      && (edge->caller == edge->callee || !self->cycles_carry_cost))
    return HL_UNKNOWN;
  if (self->recorded)
    return edge->cost;
  return edge->count < 0 ? HL_UNKNOWN
                         : hl_share_of (callee->total, edge->count, callee->entry_calls);
}

static void
count_calls (HlArcGraph *self, HlFunctionCost *costs, GCancellable *cancellable)
{
  const HlProfile *profile = self->profile;

  for (HlId i = 0; i < self->n_edges && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlEdge *edge = &self->edges[i];
      gboolean is_stated =
          profile->function_calls && profile->function_calls[edge->callee] != HL_UNKNOWN;

      costs[edge->caller].is_listed = costs[edge->callee].is_listed = TRUE;
      if (!is_stated && (profile->shape == HL_SHAPE_ARCS || edge->caller != edge->callee))
        costs[edge->callee].calls = hl_add_known (costs[edge->callee].calls, edge->count);
      if (!hl_arc_graph_is_inner (self, edge) && edge->count > 0)
        self->components[self->component_of[edge->callee]].entry_calls += edge->count;
    }
}

static void
sum_component (HlArcGraph *self,
               HlComponent *component,
               const gint64 *stated,
               GCancellable *cancellable)
{
  HlId members_end = component->first_member + component->n_members;
  gint64 most_stated = HL_UNKNOWN;

  for (HlId m = component->first_member; m < members_end && !hl_is_cancelled_at (cancellable, m);
       m++)
    {
      HlId f = self->members[m];

      self->outflow[f] = self->costs[f].self;
      component->total = hl_add_known (component->total, self->costs[f].self);
      if (stated)
        most_stated = MAX (most_stated, stated[f]);

      for (HlId i = self->outgoing_start[f];
           i < self->outgoing_start[f + 1] && !hl_is_cancelled_at (cancellable, i); i++)
        {
          HlEdge *edge = &self->edges[i];
          HlComponent *callee = &self->components[self->component_of[edge->callee]];

          edge->cost = find_cost (self, edge);
          self->outflow[f] = hl_add_known (self->outflow[f], edge->cost);
          if (callee != component)
            {
              component->total = hl_add_known (component->total, edge->cost);
              callee->entry_cost = hl_add_known (callee->entry_cost, edge->cost);
            }
        }
    }
  if (!self->recorded && component->n_members == 1 && most_stated != HL_UNKNOWN)
    component->total = most_stated;
}

static void
set_total (const HlArcGraph *self, HlId f, const gint64 *stated, HlFunctionCost *cost)
{
  const HlComponent *component = &self->components[self->component_of[f]];
  gboolean calls_others = FALSE;

  for (HlId i = self->outgoing_start[f]; !calls_others && i < self->outgoing_start[f + 1]; i++)
    calls_others = self->edges[i].callee != f;

  cost->is_in_cycle = component->n_members > 1;
  if (stated || self->n_edges == 0)
    {
      cost->total = stated ? stated[f] : HL_UNKNOWN;
      cost->is_estimated = self->profile->shape == HL_SHAPE_COUNTED_ARCS
                           && cost->total != HL_UNKNOWN
                           && (calls_others || cost->total != cost->self);
    }
  else
    {
      /* In a cycle, the outflow may count nested calls again; the cycle's total never does. */
      cost->total = MIN (self->outflow[f], component->total);
      cost->is_estimated = cost->is_in_cycle || (calls_others && !self->cycles_carry_cost);
    }

  if (cost->total != HL_UNKNOWN && ABS (cost->total) > self->limit)
    {
      cost->total = CLAMP (cost->total, -self->limit, self->limit);
      cost->is_estimated = TRUE;
    }
  if (!cost->is_listed && g_str_equal (self->profile->functions[f].name, HL_UNRECORDED_PROGRAMS))
    cost->total = HL_UNKNOWN;
  else
    cost->is_listed |= cost->calls != HL_UNKNOWN || (stated && stated[f] != HL_UNKNOWN);
}

HlArcGraph *
hl_arc_graph_new (const HlProfile *profile,
                  guint metric,
                  HlFunctionCost *costs,
                  gint64 limit,
                  GCancellable *cancellable)
{
  HlArcGraph *self;
  const gint64 *stated;

  g_return_val_if_fail (profile != NULL && metric < profile->n_metrics, NULL);

  stated = profile->function_totals[metric];
  self = g_new0 (HlArcGraph, 1);
  self->profile = profile;
  self->costs = costs;
  self->limit = limit;
  self->recorded = profile->arc_values[metric];
  self->cycles_carry_cost = self->recorded && profile->shape == HL_SHAPE_ARCS;
  self->outflow = g_new (gint64, profile->n_functions);

  join_arcs (self, cancellable);
  find_components (self, cancellable);
  count_calls (self, costs, cancellable);
  for (guint i = 0; i < self->n_components && !hl_is_cancelled_at (cancellable, i); i++)
    sum_component (self, &self->components[i], stated, cancellable);
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    set_total (self, f, stated, &costs[f]);
  if (g_cancellable_is_cancelled (cancellable))
    g_clear_pointer (&self, hl_arc_graph_free);
  return self;
}

void
hl_arc_graph_free (HlArcGraph *self)
{
  g_free (self->edges);
  g_free (self->outgoing_start);
  g_free (self->incoming);
  g_free (self->incoming_start);
  g_free (self->components);
  g_free (self->members);
  g_free (self->component_of);
  g_free (self->outflow);
  g_free (self);
}

HlEdge
hl_arc_graph_get_arc (const HlArcGraph *self, HlId arc)
{
  const HlArc *row = &self->profile->arcs[arc];
  HlEdge edge = {
    .caller = self->profile->locations[row->site].function,
    .callee = row->callee,
    .count = row->count,
    .cost = self->recorded ? self->recorded[arc] : 0,
  };

  edge.cost = find_cost (self, &edge);
  return edge;
}

HlCall
hl_arc_graph_describe (const HlArcGraph *self, const HlEdge *edge)
{
  HlCall call = { .function = edge->callee, .total = edge->cost, .calls = edge->count };
  gboolean is_inner = hl_arc_graph_is_inner (self, edge);
  gint64 limit = self->limit;

  if (call.total == HL_UNKNOWN)
    return call;
  if (is_inner)
    limit = MIN (limit, self->components[self->component_of[edge->callee]].total);
  call.is_estimated =
      is_inner || !self->cycles_carry_cost || call.total > limit || call.total < -self->limit;
  call.total = MAX (MIN (call.total, limit), -self->limit);
  return call;
}
