/* A stack's innermost frame tells the kind of its time, and transforms may fold that frame away. So
 * the kinds are told in the original profile, and become the metrics of a copy of its stacks. That
 * copy is then reshaped as the graph's profile was, and summed by line. */

#include "analysis/graph/hl-line-split.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/query/hl-transform.h"
#include "base/hl-cancel.h"
#include "model/hl-copier.h"
#include "model/hl-metric.h"

#define GIL HL_N_TIME_KINDS
/* With less in MPI, at barriers and at locks, every bar would say the same. */
#define LEAST_PARALLEL_SHARE 0.01

static const HlMetric kind_metrics[] = {
  [HL_TIME_PYTHON] = { .name = "python", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_NATIVE] = { .name = "native", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_COMPUTING] = { .name = "computing", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_MPI] = { .name = "mpi", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_BARRIER] = { .name = "barrier", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_LOCK] = { .name = "lock", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_IO] = { .name = "io", .unit = HL_UNIT_NANOSECONDS },
  [HL_TIME_WAITING] = { .name = "waiting", .unit = HL_UNIT_NANOSECONDS },
  [GIL] = { .name = "gil", .unit = HL_UNIT_NANOSECONDS },
};

struct _HlLineSplits
{
  const HlProfile *profile;
  const HlLines *lines;
  HlLineSplit *splits; /* for each line */
  gboolean is_python;
  gboolean has_kind[HL_N_TIME_KINDS];
};

static gboolean
has_python (const HlProfile *profile, const HlLines *lines)
{
  for (guint i = 0; i < lines->n_lines; i++)
    if (hl_function_is_python (profile, lines->lines[i].function))
      return TRUE;
  return FALSE;
}

/* Returns FALSE if the lines are not to be split. */
static gboolean
choose_kinds (HlLineSplits *self, const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  const HlMetric *metric = &profile->metrics[graph->metric];
  gboolean *has_kind = self->has_kind;
  double by_kind[HL_N_TIME_KINDS] = { 0 };

  if (profile->shape != HL_SHAPE_STACKS
      || hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME) == HL_NONE
      || (!hl_metric_is_elapsed_time (metric)
          && hl_metric_get_role (metric) != HL_ROLE_PROCESSOR_TIME))
    return FALSE;
  for (HlId i = 0; profile->sample_state && i < profile->n_samples; i++)
    by_kind[hl_state_get_time_kind (profile->sample_state[i])] +=
        (double) hl_call_graph_weigh_sample (graph, graph->metric, i);
  for (HlTimeKind kind = HL_TIME_COMPUTING; kind < HL_N_TIME_KINDS; kind++)
    has_kind[kind] = by_kind[kind] > 0 && (!self->is_python || kind == HL_TIME_MPI);
  if (!self->is_python)
    return by_kind[HL_TIME_MPI] + by_kind[HL_TIME_BARRIER] + by_kind[HL_TIME_LOCK]
           > LEAST_PARALLEL_SHARE * (double) graph->magnitude;
  has_kind[HL_TIME_PYTHON] = has_kind[HL_TIME_NATIVE] = TRUE;
  has_kind[HL_TIME_WAITING] = hl_metric_is_elapsed_time (metric);
  return TRUE;
}

static HlTimeKind
classify_running (const HlProfile *profile, HlId function)
{
  const char *name = profile->functions[function].name;

  return hl_function_is_python (profile, function) || g_str_equal (name, HL_GARBAGE_COLLECTOR)
                 || g_str_equal (name, HL_IMPORT)
             ? HL_TIME_PYTHON
             : HL_TIME_NATIVE;
}

/* `graph` has no transforms. Returns its stacks, with the samples that its query takes in summed by
 * kind; or NULL if cancelled. */
static HlProfile *
classify_samples (const HlCallGraph *graph, gboolean is_python, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlId cpu = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  HlId gil = hl_profile_find_role (profile, HL_ROLE_GIL_TIME);
  gboolean is_on_path = graph->metric == hl_profile_find_role (profile, HL_ROLE_CRITICAL_TIME);
  g_autofree guint8 *running_kinds = g_new0 (guint8, profile->n_functions);
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlCopier) copier = NULL;
  g_autofree HlId *stacks = NULL;
  HlProfile source = *profile;

  source.metrics = kind_metrics;
  source.n_metrics = G_N_ELEMENTS (kind_metrics);
  source.default_metric = 0;
  hl_builder_set_cancellable (builder, cancellable);
  copier = hl_copier_new (builder, &source, HL_NONE, 0);
  /* Whose code a function is depends on the others too, even on those that are in no stack. */
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      hl_copier_copy_function (copier, f);
      running_kinds[f] = classify_running (profile, f);
    }
  stacks = hl_copier_copy_stacks (copier);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId stack = profile->sample_stack[i];
      gint64 total = hl_call_graph_weigh_sample (graph, graph->metric, i);
      gint64 running = MIN (hl_call_graph_weigh_sample (graph, cpu, i), total);
      HlTimeKind kind = hl_state_get_time_kind (hl_profile_get_sample_state (profile, i));
      gint64 values[G_N_ELEMENTS (kind_metrics)] = { 0 };

      /* On the critical path, a running sample also stands for the wait for a core around it. */
      if (running > 0 && is_on_path)
        running = total;
      if (!is_python || kind == HL_TIME_MPI)
        values[kind] = total;
      else
        {
          values[running_kinds[hl_profile_get_stack_function (profile, stack)]] = running;
          values[HL_TIME_WAITING] = total - running;
        }
      values[GIL] = gil == HL_NONE ? 0 : hl_call_graph_weigh_sample (graph, gil, i);
      hl_builder_add_sample_values (builder, hl_builder_intern_sample (builder, stacks[stack]),
                                    values, G_N_ELEMENTS (values));
    }
  return hl_builder_finish (builder, NULL);
}

/* Returns a profile in the shape of the graph's, with the kinds as metrics; or NULL if cancelled.
 */
static HlProfile *
classify (const HlCallGraph *graph, gboolean is_python, GCancellable *cancellable)
{
  g_autoptr (HlContext) context = hl_context_derive (graph->context, cancellable);
  g_autoptr (HlCallGraph) unshaped = NULL;
  g_autoptr (HlProfile) kinds = NULL;
  HlQuery query = *graph->query;

  if (!query.transforms)
    return classify_samples (graph, is_python, cancellable);
  query.transforms = NULL;
  unshaped = hl_call_graph_new (graph->original, &query, context, NULL);
  kinds = unshaped ? classify_samples (unshaped, is_python, cancellable) : NULL;
  return kinds ? hl_transform (kinds, graph->query, context, NULL) : NULL;
}

static gboolean
is_same_function (const HlProfile *a, HlId in_a, const HlProfile *b, HlId in_b)
{
  return a->functions[in_a].line == b->functions[in_b].line
         && g_str_equal (a->functions[in_a].name, b->functions[in_b].name)
         && g_strcmp0 (hl_profile_get_module_path (a, in_a), hl_profile_get_module_path (b, in_b))
                == 0;
}

/* Returns, for each location of `kinds`, the index of its line or HL_NONE. The two profiles number
 * their files and functions differently. */
static HlId *
find_lines (const HlLineSplits *self, const HlProfile *kinds, GCancellable *cancellable)
{
  const HlLines *lines = self->lines;
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  HlId *location_line = g_new0 (HlId, kinds->n_locations);

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    g_hash_table_insert (files, (gpointer) self->profile->files[line->file], (gpointer) line);
  for (HlId i = 0; i < kinds->n_locations && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlLocation *at = &kinds->locations[i];
      const HlLine *line =
          at->file == HL_NONE ? NULL : g_hash_table_lookup (files, kinds->files[at->file]);

      if (line)
        line = hl_lines_find (lines, line->file, at->line);
      if (line && lines->function != HL_NONE
          && !is_same_function (kinds, at->function, self->profile, lines->function))
        line = NULL;
      location_line[i] = line ? (HlId) (line - lines->lines) : HL_NONE;
    }
  return location_line;
}

static void
sum_lines (HlLineSplits *self, const HlProfile *kinds, GCancellable *cancellable)
{
  g_autofree HlId *location_line = find_lines (self, kinds, cancellable);

  for (guint kind = 0; kind < kinds->n_metrics && !g_cancellable_is_cancelled (cancellable); kind++)
    {
      g_autofree gint64 *own = g_new0 (gint64, kinds->n_stacks);
      g_autofree HlId *covered_end = g_new0 (HlId, self->lines->n_lines);
      g_autofree gint64 *totals = NULL;

      for (HlId i = 0; i < kinds->n_samples; i++)
        own[kinds->sample_stack[i]] += kinds->sample_values[kind][i];
      totals = hl_sum_subtrees (kinds, own, cancellable);
      for (HlId s = 0; s < kinds->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
        {
          HlId line = location_line[kinds->stack_location[s]];

          if (line == HL_NONE || !hl_claim_subtree (kinds, s, &covered_end[line]))
            continue;
          if (kind == GIL)
            self->splits[line].gil_ns += totals[s];
          else
            self->splits[line].time_ns[kind] += totals[s];
        }
    }
}

HlLineSplits *
hl_line_splits_new (const HlCallGraph *graph, const HlLines *lines, GCancellable *cancellable)
{
  g_autoptr (HlLineSplits) self = NULL;
  g_autoptr (HlProfile) kinds = NULL;

  g_return_val_if_fail (graph != NULL && lines != NULL, NULL);

  self = g_new (HlLineSplits, 1);
  *self = (HlLineSplits){
    .profile = graph->profile,
    .lines = lines,
    .splits = g_new0 (HlLineSplit, lines->n_lines),
    .is_python = has_python (graph->profile, lines),
  };
  kinds = choose_kinds (self, graph) ? classify (graph, self->is_python, cancellable) : NULL;
  if (!kinds)
    return NULL;
  sum_lines (self, kinds, cancellable);
  if (hl_profile_find_role (graph->profile, HL_ROLE_GIL_TIME) == HL_NONE)
    for (guint i = 0; i < lines->n_lines; i++)
      self->splits[i].gil_ns = HL_UNKNOWN;
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
hl_line_splits_free (HlLineSplits *self)
{
  g_free (self->splits);
  g_free (self);
}

const HlLineSplit *
hl_line_splits_get (const HlLineSplits *self, const HlLine *line)
{
  g_return_val_if_fail (line != NULL, NULL);

  if (!self || (self->is_python && !hl_function_is_python (self->profile, line->function)))
    return NULL;
  return &self->splits[line - self->lines->lines];
}

gboolean
hl_line_splits_has_kind (const HlLineSplits *self, HlTimeKind kind)
{
  g_return_val_if_fail (self != NULL && kind < HL_N_TIME_KINDS, FALSE);

  return self->has_kind[kind];
}
