/* Copies what a query takes in into a new profile. Where the wanted shape is not the profile's own,
 * stacks are estimated from arcs, or arcs are summed from stacks. */

#include "analysis/query/hl-excerpt.h"

#include <glib/gi18n.h>

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-call-tree.h"
#include "base/hl-cancel.h"
#include "base/hl-error.h"
#include "base/hl-id-table.h"
#include "model/hl-copier.h"

/* An estimated tree can grow exponentially. Past the first number of nodes only those that matter
 * are expanded, and past the second none is. */
#define FREE_NODES 20000
#define MAX_NODES 200000
#define LEAST_SHARE 1e-4
/* Files spell out each stack, so their size grows with the square of the depth. */
#define MAX_ESTIMATED_DEPTH 2000

static HlBuilder *
new_builder (GCancellable *cancellable)
{
  HlBuilder *builder = hl_builder_new ();

  hl_builder_set_cancellable (builder, cancellable);
  return builder;
}

static HlCopier *
start_copy (HlBuilder *builder, const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlCopier *copier = hl_copier_new (builder, profile, HL_NONE, 0);

  hl_builder_set_default_metric (builder, graph->metric);
  if (profile->is_estimated)
    hl_builder_set_estimated (builder);
  hl_copier_copy_notes (copier);
  return copier;
}

/* Sets what the query takes in of each of a sample's values, and returns whether that is anything.
 */
static gboolean
weigh (const HlCallGraph *graph, HlId sample, gint64 *values)
{
  gboolean has_cost = FALSE;

  for (guint m = 0; m < graph->profile->n_metrics; m++)
    {
      values[m] = hl_call_graph_weigh_sample (graph, m, sample);
      has_cost |= values[m] != 0;
    }
  return has_cost;
}

static HlId
copy_frame (HlBuilder *builder,
            HlCopier *copier,
            const HlProfile *profile,
            HlId stack,
            HlExcerptDetail detail)
{
  HlLocation bare = { .file = HL_NONE };

  if (detail != HL_EXCERPT_FUNCTIONS)
    return hl_copier_copy_location (copier, profile->stack_location[stack]);
  bare.function = hl_copier_copy_function (copier, hl_profile_get_stack_function (profile, stack));
  return hl_builder_intern_location (builder, &bare);
}

/* `stack` may be HL_NONE. */
static void
mark_with_ancestors (const HlProfile *profile, HlId stack, guint8 *is_marked)
{
  for (HlId s = stack; s != HL_NONE && !is_marked[s]; s = profile->stack_parent[s])
    is_marked[s] = TRUE;
}

/* Returns the builder's stack for each of the profile's that has cost, and for their ancestors. */
static HlId *
copy_used_stacks (HlBuilder *builder,
                  HlCopier *copier,
                  const HlCallGraph *graph,
                  HlExcerptDetail detail,
                  GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autofree gint64 *values = g_new (gint64, profile->n_metrics);
  g_autofree guint8 *is_used = g_new0 (guint8, profile->n_stacks);
  HlId *stacks = g_new0 (HlId, profile->n_stacks);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    if (weigh (graph, i, values))
      {
        mark_with_ancestors (profile, profile->sample_stack[i], is_used);
        if (detail == HL_EXCERPT_TIMES)
          mark_with_ancestors (profile, hl_profile_get_sample_holder (profile, i), is_used);
      }
  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    if (is_used[s])
      stacks[s] = hl_builder_intern_stack (
          builder, profile->stack_parent[s] == HL_NONE ? HL_NONE : stacks[profile->stack_parent[s]],
          copy_frame (builder, copier, profile, s, detail));
  return stacks;
}

/* Cuts a stretch of time to the query's range, and returns whether any is left. */
static gboolean
cut_to_range (const HlCallGraph *graph, gint64 *start_ns, gint64 *end_ns)
{
  if (hl_query_has_range (graph->query))
    {
      *start_ns = MAX (*start_ns, hl_call_graph_get_private (graph)->from_ns);
      *end_ns = MIN (*end_ns, hl_call_graph_get_private (graph)->to_ns);
    }
  return *end_ns > *start_ns;
}

static HlId
add_timed_sample (HlBuilder *builder,
                  const HlCallGraph *graph,
                  HlId sample,
                  HlId stack,
                  HlId thread)
{
  const HlProfile *profile = graph->profile;
  gint64 start_ns = profile->sample_time_ns[sample], end_ns;
  HlId copy;

  if (start_ns == HL_UNKNOWN || !profile->sample_length_ns)
    return hl_builder_add_sample (builder, stack, thread, start_ns);
  end_ns = start_ns + profile->sample_length_ns[sample];
  cut_to_range (graph, &start_ns, &end_ns);
  copy = hl_builder_add_sample (builder, stack, thread, start_ns);
  hl_builder_set_sample_length (builder, copy, end_ns - start_ns);
  return copy;
}

static HlId
intern_thread_sample (HlBuilder *builder, GHashTable *samples, HlId stack, HlId thread)
{
  guint64 key = (guint64) thread << 32 | stack;
  gpointer sample;

  if (!g_hash_table_lookup_extended (samples, &key, NULL, &sample))
    {
      sample = GUINT_TO_POINTER (hl_builder_add_sample (builder, stack, thread, HL_UNKNOWN));
      g_hash_table_insert (samples, g_memdup2 (&key, sizeof key), sample);
    }
  return GPOINTER_TO_UINT (sample);
}

/* The copier interns threads and metrics in their order, so they keep their numbers. */
static void
copy_samples (HlBuilder *builder,
              HlCopier *copier,
              const HlCallGraph *graph,
              HlExcerptDetail detail,
              GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autofree HlId *stacks = copy_used_stacks (builder, copier, graph, detail, cancellable);
  g_autofree gint64 *values = g_new (gint64, profile->n_metrics);
  g_autoptr (GHashTable) samples =
      g_hash_table_new_full (hl_hash_int64, g_int64_equal, g_free, NULL);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId thread = hl_profile_get_sample_thread (profile, i);
      HlId stack = stacks[profile->sample_stack[i]], copy;

      if (!weigh (graph, i, values))
        continue;
      if (detail == HL_EXCERPT_TIMES && profile->sample_time_ns)
        {
          copy = add_timed_sample (builder, graph, i, stack, thread);
          hl_copier_copy_state (copier, i, copy, stacks);
        }
      else if (detail != HL_EXCERPT_FUNCTIONS && thread != HL_NONE)
        copy = intern_thread_sample (builder, samples, stack, thread);
      else
        copy = hl_builder_intern_sample (builder, stack);
      hl_builder_add_sample_values (builder, copy, values, profile->n_metrics);
    }
}

static HlId
copy_arc (HlBuilder *builder, HlCopier *copier, const HlArc *arc)
{
  HlId site = hl_copier_copy_location (copier, arc->site);

  return hl_builder_intern_arc (builder, site, hl_copier_copy_function (copier, arc->callee),
                                arc->count);
}

HlProfile *
hl_excerpt_new (HlCallGraph *graph, GCancellable *cancellable, GError **error)
{
  const HlProfile *profile;
  const guint8 *is_thread_chosen;
  g_autoptr (HlBuilder) builder = new_builder (cancellable);
  g_autoptr (HlCopier) copier = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  profile = graph->profile;
  is_thread_chosen = hl_call_graph_get_private (graph)->is_thread_chosen;
  copier = start_copy (builder, graph);
  copy_samples (builder, copier, graph, HL_EXCERPT_TIMES, cancellable);
  for (HlId i = 0; i < profile->n_arcs && !hl_is_cancelled_at (cancellable, i); i++)
    hl_copier_copy_arc_values (copier, i, copy_arc (builder, copier, &profile->arcs[i]));
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (graph->costs[f].is_listed)
      hl_copier_copy_stated (copier, f, hl_copier_copy_function (copier, f));
  for (guint i = 0; i < profile->n_waits && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlWait wait = profile->waits[i];

      if ((!is_thread_chosen || is_thread_chosen[wait.thread])
          && cut_to_range (graph, &wait.start_ns, &wait.end_ns))
        hl_builder_add_wait (builder, &wait);
    }
  return hl_builder_finish (builder, error);
}

static void
add_cost (HlBuilder *builder, HlId stack, gint64 cost)
{
  if (cost != 0)
    hl_builder_add_sample_value (builder, hl_builder_intern_sample (builder, stack), 0, cost);
}

static HlId
add_placeholder (HlBuilder *builder, HlId parent, const char *name)
{
  return hl_builder_intern_stack (builder, parent, hl_builder_intern_placeholder (builder, name));
}

static HlId
add_function_frame (HlBuilder *builder, const HlProfile *profile, HlId parent, HlId function)
{
  HlFunction copy = profile->functions[function];
  HlLocation location = { 0 };

  if (copy.module != HL_NONE)
    copy.module = hl_builder_intern_module (builder, &profile->modules[copy.module]);
  if (copy.file != HL_NONE)
    copy.file = hl_builder_intern_file (builder, profile->files[copy.file], -1);
  location.function = hl_builder_intern_function (builder, &copy, function);
  location.file = copy.file;
  return hl_builder_intern_stack (builder, parent, hl_builder_intern_location (builder, &location));
}

static HlProfile *
estimate_stacks (HlCallGraph *graph, GCancellable *cancellable, GError **error)
{
  typedef struct
  {
    HlId node;
    HlId stack;
  } Visit;
  const HlMetric *metric = &graph->profile->metrics[graph->metric];
  g_autoptr (HlBuilder) builder = new_builder (cancellable);
  g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, HL_TREE_TOP_DOWN, cancellable);
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  Visit root = { .node = HL_CALL_TREE_ROOT,
                 .stack = add_placeholder (builder, HL_NONE, HL_ESTIMATED_STACK) };

  hl_builder_intern_metric (builder, metric->name, metric->description, metric->unit);
  hl_builder_set_command (builder, graph->profile->command);
  hl_builder_set_recorded (builder, graph->profile->recorded_us);
  g_array_append_val (visits, root);
  for (guint i = 0; tree && i < visits->len && !hl_is_cancelled_at (cancellable, i); i++)
    {
      Visit visit = g_array_index (visits, Visit, i);
      gint64 total = hl_call_tree_get_node (tree, visit.node)->total;
      gint64 own = hl_call_tree_get_self (tree, visit.node);
      guint max_nodes = total < LEAST_SHARE * graph->total ? FREE_NODES : MAX_NODES;
      HlId child;
      guint n = hl_call_tree_get_children (tree, visit.node, &child);

      add_cost (builder, visit.stack, own);
      if (n > 0
          && (visits->len > max_nodes
              || hl_call_tree_get_node (tree, visit.node)->depth >= MAX_ESTIMATED_DEPTH))
        {
          add_cost (builder, add_placeholder (builder, visit.stack, "(smaller calls)"),
                    total - own);
          continue;
        }
      for (; n > 0; n--, child++)
        {
          HlId function = hl_call_tree_get_node (tree, child)->function;
          Visit next = { .node = child,
                         .stack =
                             add_function_frame (builder, graph->profile, visit.stack, function) };

          g_array_append_val (visits, next);
        }
    }
  return hl_builder_finish (builder, error);
}

/* Takes the profile, which may be NULL, and returns it unless its samples have too many frames in
 * all. Files spell out each sample's stack, so their size can be the square of the profile's. */
static HlProfile *
check_frames (HlProfile *profile, GError **error)
{
  g_autofree guint32 *depths = profile ? g_new (guint32, profile->n_stacks) : NULL;
  guint64 n_frames = 0;

  if (!profile)
    return NULL;
  for (HlId s = 0; s < profile->n_stacks; s++)
    depths[s] = profile->stack_parent[s] == HL_NONE ? 1 : depths[profile->stack_parent[s]] + 1;
  for (HlId i = 0; i < profile->n_samples; i++)
    n_frames += depths[profile->sample_stack[i]];
  if (n_frames <= HL_MAX_ROWS)
    return profile;
  g_set_error (error, HL_ERROR, HL_ERROR_LIMIT,
               _ ("The file would hold more than %d frames. Fold recursion, or choose a part of "
                  "the profile"),
               HL_MAX_ROWS);
  hl_profile_unref (profile);
  return NULL;
}

HlProfile *
hl_excerpt_new_stacks (HlCallGraph *graph,
                       HlExcerptDetail detail,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (HlBuilder) builder = NULL;
  g_autoptr (HlCopier) copier = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  if (graph->profile->shape != HL_SHAPE_STACKS)
    return estimate_stacks (graph, cancellable, error);
  builder = new_builder (cancellable);
  copier = start_copy (builder, graph);
  copy_samples (builder, copier, graph, detail, cancellable);
  return check_frames (hl_builder_finish (builder, error), error);
}

/* Adds an arc for each frame and its caller. As in Callgrind's own files, an arc in a cycle counts
 * nested calls again. */
static void
add_stack_arcs (HlBuilder *builder,
                HlCopier *copier,
                const HlCallGraph *graph,
                GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  const gint64 *totals = hl_call_graph_get_private (graph)->stack_total;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    if (profile->stack_parent[s] != HL_NONE && totals[s] != 0)
      {
        HlArc arc = {
          .site = profile->stack_location[profile->stack_parent[s]],
          .callee = hl_profile_get_stack_function (profile, s),
          .count = HL_UNKNOWN,
        };

        hl_builder_add_arc_value (builder, copy_arc (builder, copier, &arc), graph->metric,
                                  totals[s]);
      }
}

/* Adds the self costs and the arcs' costs for the graph's metric. */
static void
add_arc_costs (HlBuilder *builder,
               HlCopier *copier,
               const HlCallGraph *graph,
               const HlId *arcs,
               GCancellable *cancellable)
{
  const HlCallGraphPrivate *self = hl_call_graph_get_private (graph);
  const HlProfile *profile = graph->profile;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    if (self->stack_self[s] != 0)
      hl_builder_add_sample_value (
          builder,
          hl_builder_intern_self_sample (
              builder, hl_copier_copy_location (copier, profile->stack_location[s])),
          graph->metric, self->stack_self[s]);
  if (!self->arcs)
    add_stack_arcs (builder, copier, graph, cancellable);
  for (HlId i = 0; i < profile->n_arcs && !hl_is_cancelled_at (cancellable, i); i++)
    {
      gint64 cost = profile->arc_values[graph->metric] ? profile->arc_values[graph->metric][i]
                                                       : hl_arc_graph_get_arc (self->arcs, i).cost;

      hl_builder_add_arc_value (builder, arcs[i], graph->metric, cost == HL_UNKNOWN ? 0 : cost);
    }
  /* A metric for which no stack has cost must still count as recorded. */
  if (hl_builder_peek (builder)->n_arcs > 0)
    for (guint m = 0; m < profile->n_metrics; m++)
      hl_builder_add_arc_value (builder, 0, m, 0);
}

HlProfile *
hl_excerpt_new_arcs (HlCallGraph *graph, GCancellable *cancellable, GError **error)
{
  HlProfile *profile;
  g_autoptr (HlBuilder) builder = new_builder (cancellable);
  g_autoptr (HlCopier) copier = NULL;
  g_autofree HlId *arcs = NULL;
  HlQuery query;

  g_return_val_if_fail (graph != NULL, NULL);

  profile = graph->profile;
  copier = start_copy (builder, graph);
  arcs = g_new0 (HlId, profile->n_arcs);
  query = *graph->query;
  hl_builder_set_shape (builder, HL_SHAPE_ARCS);
  for (HlId i = 0; i < profile->n_arcs && !hl_is_cancelled_at (cancellable, i); i++)
    arcs[i] = copy_arc (builder, copier, &profile->arcs[i]);

  /* The profile is reshaped already. */
  query.transforms = NULL;
  for (guint m = 0; m < profile->n_metrics; m++)
    {
      g_autoptr (HlCallGraph) other = NULL;

      query.metric = (char *) profile->metrics[m].name;
      other = hl_call_graph_new_like (graph, profile, &query, cancellable, error);
      if (!other)
        return NULL;
      add_arc_costs (builder, copier, other, arcs, cancellable);
    }
  return hl_builder_finish (builder, error);
}
