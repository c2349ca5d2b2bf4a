/* The children of a node in order of time. A node stands for a run of samples of one thread. */

#include "analysis/graph/hl-call-tree-private.h"

#include "analysis/graph/hl-sort.h"
#include "base/hl-cancel.h"

gint64
hl_call_tree_order_samples (HlCallTree *self)
{
  const HlCallGraph *graph = self->graph;
  const HlProfile *profile = graph->profile;
  GArray *order = g_array_new (FALSE, FALSE, sizeof (HlId));

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_call_graph_weigh_sample (graph, graph->metric, i) > 0)
      g_array_append_val (order, i);
  hl_sort (order, hl_profile_compare_samples, (gpointer) profile, self->cancellable);

  self->n_ordered = order->len;
  self->ordered = (HlId *) g_array_free (order, FALSE);
  self->ordered_start = g_new0 (gint64, self->n_ordered + 1);
  for (guint i = 0; i < self->n_ordered && !hl_is_cancelled_at (self->cancellable, i); i++)
    self->ordered_start[i + 1] =
        self->ordered_start[i]
        + hl_call_graph_weigh_sample (graph, graph->metric, self->ordered[i]);

  self->stack_depths = g_new (guint32, profile->n_stacks);
  for (HlId s = 0; s < profile->n_stacks; s++)
    self->stack_depths[s] =
        profile->stack_parent[s] == HL_NONE ? 0 : self->stack_depths[profile->stack_parent[s]] + 1;

  return self->ordered_start[self->n_ordered];
}

/* Lengthens the last child by a sample if `is_same`, or else starts one. */
static void
add_sample (HlCallTree *self, GArray *children, HlCallNode like, guint position, gboolean is_same)
{
  HlTreeNode *last;

  if (!is_same)
    {
      like.start = self->ordered_start[position];
      g_array_append_vals (children, &(HlTreeNode){ .public = like, .first_sample = position }, 1);
    }
  last = &g_array_index (children, HlTreeNode, children->len - 1);
  last->end_sample = position + 1;
  last->public.total = self->ordered_start[position + 1] - last->public.start;
}

static void
split_threads (HlCallTree *self, GArray *children)
{
  const HlProfile *profile = self->graph->profile;

  for (guint i = 0; i < self->n_ordered; i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, self->ordered[i]);
      gboolean is_same =
          i > 0 && thread == hl_profile_get_sample_thread (profile, self->ordered[i - 1]);

      add_sample (self, children, (HlCallNode){ .function = HL_NONE }, i, is_same);
    }
}

void
hl_call_tree_split_time (HlCallTree *self, HlId id, GArray *children)
{
  const HlProfile *profile = self->graph->profile;
  const HlTreeNode *node = hl_call_tree_at (self, id);
  guint32 depth = node->public.depth - 1; /* of the children, among stacks */
  HlId frame = HL_NONE, previous = HL_NONE;

  if (id == HL_CALL_TREE_ROOT)
    split_threads (self, children);
  for (guint i = node->first_sample; i < node->end_sample; i++, self->work++)
    {
      HlId stack = profile->sample_stack[self->ordered[i]];
      const HlLocation *at;

      if (self->stack_depths[stack] < depth)
        {
          previous = HL_NONE;
          continue;
        }
      if (frame == HL_NONE || stack < frame || stack >= profile->stack_end[frame])
        for (frame = stack; self->stack_depths[frame] > depth; self->work++)
          frame = profile->stack_parent[frame];
      at = &profile->locations[profile->stack_location[frame]];
      add_sample (self, children,
                  (HlCallNode){ .function = at->function, .is_inlined = at->is_inlined }, i,
                  at->function == previous);
      previous = at->function;
    }
}

HlId
hl_call_tree_get_thread (const HlCallTree *self, HlId node)
{
  g_return_val_if_fail (self != NULL && self->direction == HL_TREE_TIME_ORDER, HL_NONE);
  g_return_val_if_fail (node != HL_CALL_TREE_ROOT && node < self->nodes->len, HL_NONE);

  return hl_profile_get_sample_thread (self->graph->profile,
                                       self->ordered[hl_call_tree_at (self, node)->first_sample]);
}

gint64
hl_call_tree_get_time (const HlCallTree *self, HlId node)
{
  const HlProfile *profile;
  gint64 time_ns = HL_UNKNOWN;

  g_return_val_if_fail (self != NULL && node < self->nodes->len, HL_UNKNOWN);

  profile = self->graph->profile;
  if (self->direction == HL_TREE_TIME_ORDER && node != HL_CALL_TREE_ROOT && profile->sample_time_ns)
    time_ns = profile->sample_time_ns[self->ordered[hl_call_tree_at (self, node)->first_sample]];
  return time_ns == HL_UNKNOWN ? HL_UNKNOWN : time_ns - profile->start_ns;
}
