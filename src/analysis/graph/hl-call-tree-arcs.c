/* The children of a node, estimated from arcs.
 *
 * Arcs say what a function cost through each callee over the whole run, not for each path that led
 * to it. We assume that every path divides as the whole does. That fails when a function's work
 * depends on its caller: a sort called with ten items and with a million looks the same under both.
 */

#include "analysis/graph/hl-call-tree-private.h"

#include "analysis/graph/hl-sort.h"

typedef struct
{
  HlCallTree *tree;
  const HlArcGraph *arcs;
  const HlUntangled *costs;
  GArray *children;
  gint64 sum; /* of the weights given */
} Split;

static const HlComponent *
component_of (const HlArcGraph *arcs, HlId function)
{
  return &arcs->components[arcs->component_of[function]];
}

static void
add_weight (Split *split, HlId function, gint64 weight)
{
  split->tree->work++;
  if (weight <= 0)
    return;
  split->sum = hl_add_known (split->sum, weight);
  g_array_append_vals (split->children,
                       &(HlTreeNode){ .public = { .function = function, .total = weight } }, 1);
}

/* Adds a weight for each callee of a node, and returns the whole of which they are parts. */
static gint64
add_callees (Split *split, const HlCallNode *node)
{
  const HlArcGraph *arcs = split->arcs;
  HlId f = node->function;
  HlId caller = hl_call_tree_get_node (split->tree, node->parent)->function;
  const HlComponent *cycle = component_of (arcs, f);

  for (HlId i = arcs->outgoing_start[f]; i < arcs->outgoing_start[f + 1]; i++)
    add_weight (split, arcs->edges[i].callee, split->costs->edge_costs[i]);

  /* Where calls inside a cycle have no cost, its other members stand on the one that was entered.
   */
  if (!arcs->cycles_carry_cost && (caller == HL_NONE || component_of (arcs, caller) != cycle))
    for (guint m = 0; m < cycle->n_members; m++)
      {
        HlId member = arcs->members[cycle->first_member + m];

        if (member != f)
          add_weight (split, member, arcs->outflow[member]);
      }
  return hl_add_known (split->sum, MAX (arcs->costs[f].self, 0));
}

/* Adds a weight for each caller of a function, and returns the whole of which they are parts. */
static gint64
add_callers (Split *split, HlId f)
{
  const HlArcGraph *arcs = split->arcs;
  const HlComponent *cycle = component_of (arcs, f);
  /* Where calls inside a cycle have no cost, the callers of any member are the callers of all. */
  const HlId *callees = arcs->cycles_carry_cost ? &f : &arcs->members[cycle->first_member];
  guint n_callees = arcs->cycles_carry_cost ? 1 : cycle->n_members;

  for (guint m = 0; m < n_callees; m++)
    for (HlId i = arcs->incoming_start[callees[m]]; i < arcs->incoming_start[callees[m] + 1]; i++)
      add_weight (split, arcs->edges[arcs->incoming[i]].caller,
                  split->costs->edge_costs[arcs->incoming[i]]);
  return MAX (split->sum, arcs->cycles_carry_cost ? split->costs->totals[f] : cycle->total);
}

static int
compare_functions (gconstpointer a, gconstpointer b, gpointer unused)
{
  return hl_compare_descending (((const HlCallNode *) a)->function,
                                ((const HlCallNode *) b)->function);
}

/* Turns weights, which are sorted by function, into costs, with one child for each function. It is
 * the running sum that is rounded, so that the children add up. */
static void
scale (GArray *children, gint64 total, gint64 whole)
{
  HlTreeNode *rows = (HlTreeNode *) children->data;
  gint64 weight = 0, given = 0;
  guint n = 0;

  for (guint i = 0; i < children->len; i++)
    {
      gint64 end;

      weight = hl_add_known (weight, rows[i].public.total);
      if (i + 1 < children->len && rows[i].public.function == rows[i + 1].public.function)
        continue;
      end = hl_share_of (total, weight, whole);
      if (end > given)
        rows[n++] =
            (HlTreeNode){ .public = { .function = rows[i].public.function, .total = end - given } };
      given = MAX (given, end);
    }
  g_array_set_size (children, n);
}

void
hl_call_tree_split_arcs (HlCallTree *self, HlId id, GArray *children)
{
  const HlCallNode *node = hl_call_tree_get_node (self, id);
  Split split = {
    .tree = self,
    .arcs = hl_call_graph_get_private (self->graph)->arcs,
    .costs = &self->untangled,
    .children = children,
  };
  gint64 whole;

  if (id == HL_CALL_TREE_ROOT)
    {
      if (self->direction == HL_TREE_TOP_DOWN)
        for (HlId f = 0; f < self->graph->profile->n_functions; f++)
          add_weight (&split, f, self->untangled.root_costs[f]);
      /* Calls that cost less than nothing, as when they free memory, can cancel every root. */
      if (split.sum == 0)
        for (HlId f = 0; f < self->graph->profile->n_functions; f++)
          add_weight (&split, f, self->graph->costs[f].self);
      whole = split.sum;
    }
  else if (self->direction == HL_TREE_TOP_DOWN)
    whole = add_callees (&split, node);
  else
    whole = add_callers (&split, node->function);
  hl_sort (children, compare_functions, NULL, self->cancellable);
  scale (children, node->total, whole);
}
