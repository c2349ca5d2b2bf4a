/* Between the call tree and its three sources of children. */

#pragma once

#include "analysis/graph/hl-arc-untangle.h"
#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-call-tree.h"

G_BEGIN_DECLS

typedef struct
{
  HlId stack;
  gint64 weight;
} HlStackItem;

typedef struct
{
  HlCallNode public;
  HlId first_child; /* HL_NONE until it is expanded */
  guint n_children;
  /* The stacks that an unexpanded node of an exact tree stands for. */
  guint n_items;
  HlStackItem *items;
  /* In order of time, it stands for the samples at these positions in HlCallTree.ordered. */
  guint first_sample;
  guint end_sample;
} HlTreeNode;

struct _HlCallTree
{
  HlCallGraph *graph;
  HlTreeDirection direction;
  GArray *nodes;             /* HlTreeNode */
  GCancellable *cancellable; /* NULL once the tree has been made */
  guint max_depth;
  guint64 work; /* steps taken by all expansions */

  HlId *marks;           /* scratch, one for each function */
  gint64 *stack_widths;  /* replaces the graph's stack totals if some costs are negative */
  HlUntangled untangled; /* for a profile of arcs */

  /* For the order of time. */
  guint n_ordered;
  HlId *ordered;         /* the samples that have a width, by thread and time */
  gint64 *ordered_start; /* the sum of those before each, and of all */
  guint32 *stack_depths;
};

static inline HlTreeNode *
hl_call_tree_at (const HlCallTree *self, HlId node)
{
  return &g_array_index (self->nodes, HlTreeNode, node);
}

/* Each appends the node's children to `children` (HlTreeNode), in any order, with their function,
 * total and items. Their totals sum to no more than the node's own. */
void hl_call_tree_split_stacks (HlCallTree *self, HlId id, GArray *children);
void hl_call_tree_split_arcs (HlCallTree *self, HlId id, GArray *children);

/* Prepares a tree in order of time, and returns the root's total. */
gint64 hl_call_tree_order_samples (HlCallTree *self);
/* Appends the node's children in their order, and with their starts. */
void hl_call_tree_split_time (HlCallTree *self, HlId id, GArray *children);

G_END_DECLS
