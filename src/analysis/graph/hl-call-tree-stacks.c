/* The children of a node, exactly, from the stacks that it stands for. */

#include "analysis/graph/hl-call-tree-private.h"

#include "base/hl-cancel.h"

typedef struct
{
  HlCallTree *tree;
  const HlProfile *profile;
  GArray *children;
} Split;

/* Adds a stack to the child for its function. Marks hold that child's position, from 1. */
static inline void
add_item (Split *split, HlId stack, gint64 weight)
{
  const HlLocation *at = &split->profile->locations[split->profile->stack_location[stack]];
  HlId *mark = &split->tree->marks[at->function];
  HlTreeNode *child;

  split->tree->work++;
  if (weight <= 0)
    return;
  if (*mark == 0)
    {
      g_array_append_vals (
          split->children,
          &(HlTreeNode){ .public = { .function = at->function, .is_inlined = TRUE } }, 1);
      *mark = split->children->len;
    }

  child = &g_array_index (split->children, HlTreeNode, *mark - 1);
  /* The items have room for the next power of two, so no capacity is stored. */
  if ((child->n_items & (child->n_items - 1)) == 0)
    child->items = g_renew (HlStackItem, child->items, MAX (1, 2 * (gsize) child->n_items));
  child->items[child->n_items++] = (HlStackItem){ .stack = stack, .weight = weight };
  child->public.total += weight;
  child->public.is_inlined &= at->is_inlined != 0;
}

static void
add_siblings (Split *split, HlId first, HlId end)
{
  const HlCallTree *tree = split->tree;
  const gint64 *widths = tree->stack_widths ? tree->stack_widths
                                            : hl_call_graph_get_private (tree->graph)->stack_total;

  for (HlId s = first; s < end && !hl_is_cancelled_at (tree->cancellable, tree->work);
       s = split->profile->stack_end[s])
    add_item (split, s, widths[s]);
}

void
hl_call_tree_split_stacks (HlCallTree *self, HlId id, GArray *children)
{
  const HlProfile *profile = self->graph->profile;
  const HlTreeNode *node = hl_call_tree_at (self, id);
  Split split = { .tree = self, .profile = profile, .children = children };

  if (id == HL_CALL_TREE_ROOT && self->direction == HL_TREE_TOP_DOWN)
    add_siblings (&split, 0, profile->n_stacks);
  else if (id == HL_CALL_TREE_ROOT)
    for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
      add_item (&split, s, hl_call_graph_get_private (self->graph)->stack_self[s]);

  for (guint i = 0; i < node->n_items && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId stack = node->items[i].stack;

      if (self->direction == HL_TREE_TOP_DOWN)
        add_siblings (&split, stack + 1, profile->stack_end[stack]);
      else if (profile->stack_parent[stack] != HL_NONE)
        add_item (&split, profile->stack_parent[stack], node->items[i].weight);
    }

  for (guint i = 0; i < children->len; i++)
    self->marks[g_array_index (children, HlTreeNode, i).public.function] = 0;
}
