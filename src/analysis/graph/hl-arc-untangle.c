/* Searches the graph depth first, and cuts each cycle that it comes upon at its cheapest edge. */

#include "analysis/graph/hl-arc-untangle.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"

/* Once the search has taken so many steps, a cycle is cut where it closes, and not where it is
 * weakest. */
#define MAX_STEPS_PER_EDGE 200

typedef struct
{
  HlId next_edge;
  guint n_entrances; /* the edges into it that are not cut, and 1 if it is a root */
  guint position;    /* on the path, from 1; or 0 */
  gboolean is_done;
} Node;

/* A depth-first search. Each function on the path leads to the next by its `next_edge`. */
typedef struct
{
  const HlArcGraph *arcs;
  GCancellable *cancellable;
  HlUntangled result;
  guint8 *is_cut; /* for each edge */
  Node *nodes;
  HlId *path;
  guint depth;
  gint64 steps_left;
} Search;

static gint64
sum_incoming (const HlArcGraph *arcs, HlId f)
{
  gint64 sum = 0;

  for (HlId i = arcs->incoming_start[f]; i < arcs->incoming_start[f + 1]; i++)
    sum = hl_add_known (sum, MAX (arcs->edges[arcs->incoming[i]].cost, 0));
  return sum;
}

/* In a cycle, the cost that no caller explains goes to the member that shows the most such cost. */
static void
find_root (Search *self, const HlComponent *component)
{
  const HlArcGraph *arcs = self->arcs;
  HlId root = arcs->members[component->first_member];
  gint64 most = HL_UNKNOWN;

  for (guint m = 0; component->n_members > 1 && m < component->n_members; m++)
    {
      HlId f = arcs->members[component->first_member + m];
      gint64 unexplained = MAX (arcs->outflow[f], 0) - sum_incoming (arcs, f);

      if (unexplained > most)
        {
          root = f;
          most = unexplained;
        }
    }
  self->result.root_costs[root] =
      MAX (MAX (component->total, 0) - MAX (component->entry_cost, 0), 0);
  if (self->result.root_costs[root] > 0)
    self->nodes[root].n_entrances++;
}

/* Whether an edge lies in a cycle, and has not been cut. */
static gboolean
is_open (const Search *self, HlId edge)
{
  return !self->is_cut[edge] && hl_arc_graph_is_inner (self->arcs, &self->arcs->edges[edge]);
}

static HlId
get_path_edge (const Search *self, guint position)
{
  return self->nodes[self->path[position]].next_edge;
}

/* Cuts the cheapest edge of the cycle that the path makes from `first` on, but never the only way
 * into a function. The search goes on from that edge's caller. */
static void
cut_cycle (Search *self, guint first)
{
  gint64 *costs = self->result.edge_costs;
  guint weakest = self->depth - 1;
  gint64 least = G_MAXINT64;
  HlId edge;

  self->steps_left -= self->depth - first;
  if (self->steps_left > 0)
    {
      for (guint i = first; i < self->depth; i++)
        {
          edge = get_path_edge (self, i);
          if (costs[edge] <= least && self->nodes[self->arcs->edges[edge].callee].n_entrances > 1)
            {
              weakest = i;
              least = costs[edge];
            }
        }
      least = costs[get_path_edge (self, weakest)];
      for (guint i = first; i < self->depth; i++)
        costs[get_path_edge (self, i)] -= MIN (least, costs[get_path_edge (self, i)]);
    }
  edge = get_path_edge (self, weakest);
  costs[edge] = 0;
  self->is_cut[edge] = TRUE;
  self->nodes[self->arcs->edges[edge].callee].n_entrances--;
  while (self->depth > weakest + 1)
    self->nodes[self->path[--self->depth]].position = 0;
}

/* Makes the edges into a function add up to its total. cProfile counts only the outermost of nested
 * calls along an edge, so they need not do so by themselves. */
static void
balance (Search *self, HlId f)
{
  const HlArcGraph *arcs = self->arcs;
  gint64 *costs = self->result.edge_costs;
  gint64 total = MAX (arcs->costs[f].self, 0), outer = self->result.root_costs[f];
  gint64 whole = 0, weight = 0, given = 0;

  for (HlId edge = arcs->outgoing_start[f]; edge < arcs->outgoing_start[f + 1]; edge++)
    total = hl_add_known (total, costs[edge]);
  self->result.totals[f] = total;

  for (HlId i = arcs->incoming_start[f]; i < arcs->incoming_start[f + 1]; i++)
    if (is_open (self, arcs->incoming[i]))
      whole = hl_add_known (whole, costs[arcs->incoming[i]]);
    else
      outer = hl_add_known (outer, costs[arcs->incoming[i]]);
  for (HlId i = arcs->incoming_start[f]; i < arcs->incoming_start[f + 1]; i++)
    if (is_open (self, arcs->incoming[i]))
      {
        gint64 *cost = &costs[arcs->incoming[i]];

        /* If none has any cost left, the first takes all. */
        weight = hl_add_known (weight, whole == 0 ? 1 : *cost);
        *cost = hl_share_of (MAX (total - outer, 0), weight, MAX (whole, 1)) - given;
        given += *cost;
      }
}

static void
enter (Search *self, HlId f)
{
  self->path[self->depth++] = f;
  self->nodes[f].position = self->depth;
}

static void
search_from (Search *self, HlId start)
{
  enter (self, start);
  for (guint step = 0; self->depth > 0 && !hl_is_cancelled_at (self->cancellable, step); step++)
    {
      HlId f = self->path[self->depth - 1];
      Node *node = &self->nodes[f];
      HlId callee;

      if (node->next_edge == self->arcs->outgoing_start[f + 1])
        {
          balance (self, f);
          node->is_done = TRUE;
          self->depth--;
          continue;
        }
      callee = self->arcs->edges[node->next_edge].callee;
      if (!is_open (self, node->next_edge) || self->nodes[callee].is_done)
        node->next_edge++;
      else if (self->nodes[callee].position > 0)
        cut_cycle (self, self->nodes[callee].position - 1);
      else
        enter (self, callee);
    }
}

HlUntangled
hl_arc_graph_untangle (const HlArcGraph *arcs, GCancellable *cancellable)
{
  guint n = arcs->profile->n_functions;
  g_autofree guint8 *is_cut = g_new0 (guint8, arcs->n_edges);
  g_autofree Node *nodes = g_new0 (Node, n);
  g_autofree HlId *path = g_new0 (HlId, n);
  Search self = {
    .arcs = arcs,
    .cancellable = cancellable,
    .is_cut = is_cut,
    .nodes = nodes,
    .path = path,
    .steps_left = (gint64) MAX_STEPS_PER_EDGE * arcs->n_edges,
    .result = {
      .edge_costs = g_new0 (gint64, arcs->n_edges),
      .root_costs = g_new0 (gint64, n),
      .totals = g_new0 (gint64, n),
    },
  };

  for (HlId i = 0; i < arcs->n_edges && !hl_is_cancelled_at (cancellable, i); i++)
    {
      self.result.edge_costs[i] = MAX (arcs->edges[i].cost, 0);
      is_cut[i] = arcs->edges[i].cost <= 0;
      if (!is_cut[i])
        nodes[arcs->edges[i].callee].n_entrances++;
    }
  for (guint i = 0; i < arcs->n_components && !hl_is_cancelled_at (cancellable, i); i++)
    find_root (&self, &arcs->components[i]);
  for (HlId f = 0; f < n && !hl_is_cancelled_at (cancellable, f); f++)
    nodes[f].next_edge = arcs->outgoing_start[f];
  for (HlId f = 0; f < n && !hl_is_cancelled_at (cancellable, f); f++)
    if (!nodes[f].is_done && !g_cancellable_is_cancelled (cancellable))
      search_from (&self, f);
  return self.result;
}

void
hl_untangled_clear (HlUntangled *self)
{
  g_free (self->edge_costs);
  g_free (self->root_costs);
  g_free (self->totals);
}
