/* The state that detectors share, and the sums and lookups that several of them need. */

#include "analysis/findings/hl-detection-private.h"

#include "model/hl-metric.h"

/* A finding that rests on fewer samples may be chance. */
#define LEAST_SAMPLES 5

static void
finding_clear (gpointer data)
{
  HlFinding *finding = data;

  g_free (finding->quotation);
}

static double
count_samples (const HlCallGraph *graph)
{
  HlId metric = hl_profile_find_sample_counts (graph->profile, graph->metric);
  double n_samples = 0;

  if (metric == HL_NONE)
    return NAN;
  for (HlId i = 0; i < graph->profile->n_samples; i++)
    n_samples += hl_call_graph_weigh_sample (graph, metric, i);
  return n_samples;
}

static void
find_purposes (HlDetection *self)
{
  const HlCallGraph *graph = self->graph;

  for (HlId f = 0; f < self->profile->n_functions && !hl_is_cancelled_at (self->cancellable, f);
       f++)
    if (graph->costs[f].is_listed
        && (graph->origins[f] == HL_ORIGIN_LIBRARY || graph->origins[f] == HL_ORIGIN_ARTIFICIAL))
      self->purposes[f] = hl_find_library_purpose (self->profile->functions[f].name);
}

HlDetection *
hl_detection_new (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlDetection *self = g_new (HlDetection, 1);

  *self = (HlDetection){
    .graph = graph,
    .profile = profile,
    .cancellable = cancellable,
    .n_samples = count_samples (graph),
    .is_effort = hl_metric_is_effort (&profile->metrics[graph->metric]),
    .purposes = g_new0 (guint8, profile->n_functions),
    .findings = g_array_new (FALSE, FALSE, sizeof (HlFinding)),
    .explained_self = g_new0 (double, profile->n_functions),
    .explained_calls = g_new0 (double, profile->n_locations),
    .is_worker_wait = g_new0 (guint8, profile->n_stacks),
  };
  g_array_set_clear_func (self->findings, finding_clear);
  if (self->is_effort)
    find_purposes (self);
  return self;
}

void
hl_detection_free (HlDetection *self)
{
  g_free (self->purposes);
  g_array_unref (self->findings);
  g_free (self->explained_self);
  g_free (self->explained_calls);
  g_free (self->is_worker_wait);
  g_free (self);
}

gboolean
hl_detection_add (HlDetection *self, HlFinding finding)
{
  finding.share = CLAMP (finding.share, 0, 1);
  finding.covered_part = 1;
  /* Where costs are not sampled, the count is NAN and so nothing is dropped. */
  if (!finding.is_caveat && finding.share * self->n_samples < LEAST_SAMPLES)
    {
      finding_clear (&finding);
      self->has_dropped_finding = TRUE;
      return FALSE;
    }
  g_array_append_val (self->findings, finding);
  return TRUE;
}

void
hl_detection_add_explaining (HlDetection *self, HlId function, HlFinding finding)
{
  if (hl_detection_add (self, finding))
    self->explained_self[function] += finding.share * self->graph->total;
}

gboolean
hl_detection_has_explained (const HlDetection *self, HlId function)
{
  return 2 * self->explained_self[function] > self->graph->costs[function].self;
}

gint64 *
hl_detection_sum_blocked_ns (const HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  const HlProfile *profile = self->profile;
  HlId processor_time = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  gint64 *blocked_ns;

  if (hl_metric_get_role (&profile->metrics[graph->metric]) != HL_ROLE_WALL_TIME
      || processor_time == HL_NONE)
    return NULL;

  blocked_ns = g_new0 (gint64, profile->n_stacks);
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      gint64 wall_ns = hl_call_graph_weigh_sample (graph, graph->metric, i);
      gint64 running_ns = hl_call_graph_weigh_sample (graph, processor_time, i);

      blocked_ns[profile->sample_stack[i]] += MAX (0, wall_ns - running_ns);
    }
  return blocked_ns;
}

HlFindingPlace
hl_place_of_function (const HlProfile *profile, HlId function)
{
  return (HlFindingPlace){ .function = function,
                           .file = profile->functions[function].file,
                           .line = profile->functions[function].line };
}

HlFindingPlace
hl_place_of_location (const HlProfile *profile, HlId location)
{
  const HlLocation *at;
  const HlFunction *function;

  if (location == HL_NONE)
    return HL_NOWHERE;
  at = &profile->locations[location];
  function = &profile->functions[at->function];

  /* Callgrind gives inlined code the line of its header, and not that of the call. */
  if (at->file != HL_NONE && g_str_has_prefix (profile->files[at->file], "/usr/include/"))
    return (HlFindingPlace){ .function = at->function, .file = function->file };
  if (at->line == 0 && function->line != 0)
    return hl_place_of_function (profile, at->function);
  return (HlFindingPlace){ .function = at->function, .file = at->file, .line = at->line };
}

gboolean
hl_is_nameless (const char *name)
{
  return g_str_equal (name, HL_UNKNOWN_FUNCTION) || g_str_has_prefix (name, "0x")
         || g_str_equal (name, "???");
}
