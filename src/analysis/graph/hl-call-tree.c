#include "analysis/graph/hl-call-tree-private.h"

/* Finer than a pixel of the widest screen. */
#define FIRST_RESOLUTION 4096
/* Some tens of milliseconds. Very deep trees reach it, and grow as they are scrolled. */
#define FIRST_WORK 4000000

static int
compare_children (gconstpointer left, gconstpointer right)
{
  const HlCallNode *a = left;
  const HlCallNode *b = right;
  int order = hl_compare_descending (a->total, b->total);

  return order ? order : hl_compare_descending (b->function, a->function);
}

static void
expand (HlCallTree *self, HlId id)
{
  g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (HlTreeNode));
  HlTreeNode *node = hl_call_tree_at (self, id);
  gint64 start = node->public.start;

  if (self->direction == HL_TREE_TIME_ORDER)
    hl_call_tree_split_time (self, id, children);
  else
    {
      (hl_call_tree_is_estimated (self) ? hl_call_tree_split_arcs
                                        : hl_call_tree_split_stacks) (self, id, children);
      g_array_sort (children, compare_children);
    }

  for (guint i = 0; i < children->len; i++)
    {
      HlTreeNode *child = &g_array_index (children, HlTreeNode, i);

      child->public.parent = id;
      child->public.depth = node->public.depth + 1;
      if (self->direction != HL_TREE_TIME_ORDER)
        child->public.start = start;
      child->first_child = HL_NONE;
      start += child->public.total;
      self->max_depth = MAX (self->max_depth, child->public.depth);
    }

  g_clear_pointer (&node->items, g_free);
  node->first_child = self->nodes->len;
  node->n_children = children->len;
  self->work += 20 + 10 * (guint64) children->len;
  g_array_append_vals (self->nodes, children->data, children->len);
}

/* Returns the root's total. */
static gint64
leave_out_negative_costs (HlCallTree *self)
{
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (self->graph);
  const HlProfile *profile = self->graph->profile;
  g_autofree gint64 *positive = g_new (gint64, profile->n_stacks);
  gint64 total = 0;

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      positive[s] = MAX (graph->stack_self[s], 0);
      total += positive[s];
    }
  self->stack_widths = hl_sum_subtrees (profile, positive);
  return total;
}

HlCallTree *
hl_call_tree_new (HlCallGraph *graph, HlTreeDirection direction, GCancellable *cancellable)
{
  HlCallTree *self = g_new0 (HlCallTree, 1);
  HlTreeNode root = { { HL_NONE, HL_NONE, .total = graph->total }, .first_child = HL_NONE };

  self->graph = hl_call_graph_ref (graph);
  self->direction = direction;
  self->nodes = g_array_new (FALSE, FALSE, sizeof (HlTreeNode));
  self->marks = g_new0 (HlId, graph->profile->n_functions);
  if (direction == HL_TREE_TIME_ORDER)
    root.public.total = hl_call_tree_order_samples (self);
  else if (hl_call_graph_get_private (graph)->has_negative_costs)
    root.public.total = leave_out_negative_costs (self);
  if (hl_call_tree_is_estimated (self))
    self->untangled = hl_arc_graph_untangle (hl_call_graph_get_private (graph)->arcs);
  g_array_append_val (self->nodes, root);

  for (HlId id = 0; id < self->nodes->len && self->work < FIRST_WORK; id++)
    if (hl_call_tree_at (self, id)->public.total >= root.public.total / FIRST_RESOLUTION)
      expand (self, id);
  return self;
}

void
hl_call_tree_free (HlCallTree *self)
{
  for (HlId id = 0; id < self->nodes->len; id++)
    g_free (hl_call_tree_at (self, id)->items);
  g_array_unref (self->nodes);
  g_free (self->ordered);
  g_free (self->ordered_start);
  g_free (self->stack_depths);
  hl_untangled_clear (&self->untangled);
  g_free (self->marks);
  g_free (self->stack_widths);
  hl_call_graph_unref (self->graph);
  g_free (self);
}

HlCallGraph *
hl_call_tree_get_graph (const HlCallTree *self)
{
  return self->graph;
}

HlTreeDirection
hl_call_tree_get_direction (const HlCallTree *self)
{
  return self->direction;
}

gboolean
hl_call_tree_is_estimated (const HlCallTree *self)
{
  return hl_call_graph_get_private (self->graph)->arcs != NULL;
}

guint
hl_call_tree_get_n_nodes (const HlCallTree *self)
{
  return self->nodes->len;
}

guint
hl_call_tree_get_max_depth (const HlCallTree *self)
{
  return self->max_depth;
}

const HlCallNode *
hl_call_tree_get_node (const HlCallTree *self, HlId node)
{
  return &hl_call_tree_at (self, node)->public;
}

guint
hl_call_tree_get_children (HlCallTree *self, HlId node, HlId *first)
{
  if (hl_call_tree_at (self, node)->first_child == HL_NONE)
    expand (self, node);
  *first = hl_call_tree_at (self, node)->first_child;
  return hl_call_tree_at (self, node)->n_children;
}

gint64
hl_call_tree_get_self (HlCallTree *self, HlId node)
{
  HlId first;
  guint n = hl_call_tree_get_children (self, node, &first);
  gint64 rest = hl_call_tree_get_node (self, node)->total;

  for (HlId child = first; child < first + n; child++)
    rest -= hl_call_tree_get_node (self, child)->total;
  return rest;
}
