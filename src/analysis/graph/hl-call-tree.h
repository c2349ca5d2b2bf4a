/* The tree of calls by function: exact from stacks, estimated from arcs.
 *
 * A node gets its children when they are first asked for, so work and memory follow what is looked
 * at, and no cost is ever cut off. That makes a tree mutable: it belongs to one thread at a time.
 * Costs below zero have no width, and are left out.
 */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct _HlCallTree HlCallTree;

#define HL_CALL_TREE_ROOT 0

typedef enum
{
  HL_TREE_TOP_DOWN, /* a node's children are its callees */
  HL_TREE_INVERTED, /* the root's children are self costs, and a node's children are its callers */
  /* Top-down, for stacks only. The root's children are threads, and the same call made at two
   * times is two nodes. Children are in order of time, with gaps where their parent ran. */
  HL_TREE_TIME_ORDER,
} HlTreeDirection;

typedef struct
{
  HlId function; /* HL_NONE for the root, and for a thread */
  HlId parent;   /* HL_NONE for the root */
  guint32 depth;
  gboolean is_inlined;
  /* The node covers start up to start + total of the root's cost, inside its parent's stretch. */
  gint64 start;
  gint64 total;
} HlCallNode;

/* Expands, within a budget of work, what a screen can show of the whole: call it on a worker.
 * Returns NULL if cancelled. */
HlCallTree *
hl_call_tree_new (HlCallGraph *graph, HlTreeDirection direction, GCancellable *cancellable);
void hl_call_tree_free (HlCallTree *self);

HlCallGraph *hl_call_tree_get_graph (const HlCallTree *self);
HlTreeDirection hl_call_tree_get_direction (const HlCallTree *self);
gboolean hl_call_tree_is_estimated (const HlCallTree *self);
/* The size and the depth count only the nodes made so far. */
guint hl_call_tree_get_n_nodes (const HlCallTree *self);
guint hl_call_tree_get_max_depth (const HlCallTree *self);

/* The pointer is valid until the next call that may expand a node. Node numbers never change. */
const HlCallNode *hl_call_tree_get_node (const HlCallTree *self, HlId node);

/* Returns how many children a node has: `first` and the nodes after it, costliest first. This and
 * the next call may expand the node. */
guint hl_call_tree_get_children (HlCallTree *self, HlId node, HlId *first);
/* What its children leave of its total. */
gint64 hl_call_tree_get_self (HlCallTree *self, HlId node);

/* For a node other than the root, in order of time: its thread, or HL_NONE if samples have none. */
HlId hl_call_tree_get_thread (const HlCallTree *self, HlId node);
/* When a node begins, counted from the profile's start. HL_UNKNOWN unless in order of time. */
gint64 hl_call_tree_get_time (const HlCallTree *self, HlId node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCallTree, hl_call_tree_free)

G_END_DECLS
