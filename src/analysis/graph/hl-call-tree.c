/* Keeps the nodes of a tree, and expands them. The children themselves come from the stacks, from
 * the arcs or from the samples in order of time, each of which has a file of its own. */

#include "analysis/graph/hl-call-tree-private.h"

#include "analysis/graph/hl-sort.h"

/* A new tree is expanded down to one part in so many, finer than a pixel of the widest screen. */
#define FIRST_RESOLUTION 4096
/* The steps that expanding a new tree may take, which last some tens of milliseconds. Very deep
 * trees use them up, and grow as they are scrolled. */
#define FIRST_WORK 4000000
#define WORK_PER_EXPANSION 20
#define WORK_PER_CHILD 10

static int
compare_children (gconstpointer left, gconstpointer right, gpointer unused)
{
  const HlCallNode *a = left;
  const HlCallNode *b = right;
  int order = hl_compare_descending (a->total, b->total);

  return order ? order : hl_compare_ascending (a->function, b->function);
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
      if (hl_call_tree_is_estimated (self))
        hl_call_tree_split_arcs (self, id, children);
      else
        hl_call_tree_split_stacks (self, id, children);
      hl_sort (children, compare_children, NULL, self->cancellable);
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
  self->work += WORK_PER_EXPANSION + WORK_PER_CHILD * (guint64) children->len;
  g_array_append_vals (self->nodes, children->data, children->len);
}

/* Gives the stacks widths that hold only the costs above zero, and returns the root's total. */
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
  self->stack_widths = hl_sum_subtrees (profile, positive, self->cancellable);
  return total;
}

HlCallTree *
hl_call_tree_new (HlCallGraph *graph, HlTreeDirection direction, GCancellable *cancellable)
{
  HlTreeNode root = { .public = { .function = HL_NONE, .parent = HL_NONE },
                      .first_child = HL_NONE };
  HlCallTree *self;

  g_return_val_if_fail (graph != NULL, NULL);

  root.public.total = graph->total;
  self = g_new0 (HlCallTree, 1);
  self->cancellable = cancellable;
  self->graph = hl_call_graph_ref (graph);
  self->direction = direction;
  self->nodes = g_array_new (FALSE, FALSE, sizeof (HlTreeNode));
  self->marks = g_new0 (HlId, graph->profile->n_functions);
  if (direction == HL_TREE_TIME_ORDER)
    root.public.total = hl_call_tree_order_samples (self);
  else if (hl_call_graph_get_private (graph)->has_negative_costs)
    root.public.total = leave_out_negative_costs (self);
  if (hl_call_tree_is_estimated (self))
    self->untangled = hl_arc_graph_untangle (hl_call_graph_get_private (graph)->arcs, cancellable);
  g_array_append_val (self->nodes, root);

  for (HlId id = 0; id < self->nodes->len && self->work < FIRST_WORK
                    && !g_cancellable_is_cancelled (cancellable);
       id++)
    if (hl_call_tree_at (self, id)->public.total >= root.public.total / FIRST_RESOLUTION)
      expand (self, id);
  self->cancellable = NULL;
  if (g_cancellable_is_cancelled (cancellable))
    g_clear_pointer (&self, hl_call_tree_free);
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
  g_return_val_if_fail (self != NULL, NULL);

  return self->graph;
}

HlTreeDirection
hl_call_tree_get_direction (const HlCallTree *self)
{
  g_return_val_if_fail (self != NULL, HL_TREE_TOP_DOWN);

  return self->direction;
}

gboolean
hl_call_tree_is_estimated (const HlCallTree *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return hl_call_graph_get_private (self->graph)->arcs != NULL;
}

guint
hl_call_tree_get_n_nodes (const HlCallTree *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->nodes->len;
}

guint
hl_call_tree_get_max_depth (const HlCallTree *self)
{
  g_return_val_if_fail (self != NULL, 0);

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
  g_return_val_if_fail (self != NULL && node < self->nodes->len && first != NULL, 0);

  if (hl_call_tree_at (self, node)->first_child == HL_NONE)
    expand (self, node);
  *first = hl_call_tree_at (self, node)->first_child;
  return hl_call_tree_at (self, node)->n_children;
}

gint64
hl_call_tree_get_self (HlCallTree *self, HlId node)
{
  HlId first = 0;
  guint n;
  gint64 rest;

  g_return_val_if_fail (self != NULL && node < self->nodes->len, 0);

  n = hl_call_tree_get_children (self, node, &first);
  rest = hl_call_tree_get_node (self, node)->total;
  for (HlId child = first; child < first + n; child++)
    rest -= hl_call_tree_get_node (self, child)->total;
  return rest;
}
