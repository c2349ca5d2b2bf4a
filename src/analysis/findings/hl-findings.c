#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "analysis/graph/hl-lines.h"
#include "present/hl-present.h"

#define MAX_FINDINGS 8
#define LEAST_SAMPLES 5

/* The more particular come first, as later ones pass over the cost that those have explained. */
static void (*const detectors[]) (HlDetecting *) = {
  hl_detect_worker_waits, hl_detect_library_use,    hl_detect_cache_misses,
  hl_detect_imbalance,    hl_detect_frequent_calls, hl_detect_scalar_loops,
  hl_detect_hot_code,     hl_detect_hot_library,    hl_detect_waiting_for_workers,
};

static void
finding_clear (gpointer data)
{
  HlFinding *self = data;

  g_free (self->title);
  g_free (self->evidence);
  g_free (self->advice);
}

void
hl_detecting_add (HlDetecting *self, HlFinding finding)
{
  finding.share = CLAMP (finding.share, 0, 1);
  if (!finding.is_caveat && finding.share * self->n_samples < LEAST_SAMPLES)
    {
      finding_clear (&finding);
      self->has_dropped = TRUE;
    }
  else
    g_array_append_val (self->findings, finding);
}

void
hl_detecting_explain (HlDetecting *self, HlId function, HlFinding finding)
{
  guint n_before = self->findings->len;

  hl_detecting_add (self, finding);
  if (self->findings->len > n_before)
    self->explained_self[function] += finding.share * self->graph->total;
}

gboolean
hl_detecting_has_explained (const HlDetecting *self, HlId function)
{
  return 2 * self->explained_self[function] > self->graph->costs[function].self;
}

gboolean
hl_is_nameless (const char *name)
{
  return g_str_equal (name, HL_UNKNOWN_FUNCTION) || g_str_has_prefix (name, "0x")
         || g_str_equal (name, "???");
}

HlFinding
hl_finding_at (const HlProfile *profile, const char *kind, double share, HlId location)
{
  const HlLocation *at =
      location == HL_NONE ? &(HlLocation){ HL_NONE, HL_NONE } : &profile->locations[location];

  /* Callgrind gives inlined code the line of its header, and not that of the call. */
  if (at->file != HL_NONE && g_str_has_prefix (profile->files[at->file], "/usr/include/"))
    return (HlFinding){ kind, .share = share, .function = at->function,
                        profile->functions[at->function].file };
  /* Without a line of its own, it points to where its function starts. */
  if (at->line == 0 && at->function != HL_NONE && profile->functions[at->function].line != 0)
    return (HlFinding){ kind, .share = share, .function = at->function,
                        profile->functions[at->function].file,
                        profile->functions[at->function].line };
  return (HlFinding){ kind, .share = share, .function = at->function, at->file, at->line };
}

char *
hl_finding_dup_place (const HlFinding *self, const HlProfile *profile)
{
  g_autofree char *name = hl_present_function (profile, self->function);
  g_autofree char *file =
      self->file != HL_NONE && self->line ? g_path_get_basename (profile->files[self->file]) : NULL;

  if (file && self->line == profile->functions[self->function].line && !hl_has_line_costs (profile))
    return g_strdup_printf ("%s, %s", name, file);
  return file ? g_strdup_printf ("%s, %s:%u", name, file, self->line) : g_steal_pointer (&name);
}

char *
hl_finding_present_share (double share)
{
  return g_strdup_printf (_ ("%s%.*f%%"), "", share < 0.095 ? 1 : 0, 100 * MIN (share, 1));
}

static double
count_samples (const HlCallGraph *graph)
{
  HlId metric = hl_profile_find_sample_counts (graph->profile, graph->metric);
  double n = 0;

  for (HlId i = 0; metric != HL_NONE && i < graph->profile->n_samples; i++)
    n += hl_call_graph_weigh_sample (graph, metric, i);
  return metric == HL_NONE ? NAN : n;
}

gboolean
hl_metric_is_work (const HlMetric *metric)
{
  return metric->unit == HL_UNIT_NANOSECONDS
         || g_regex_match_simple ("^(Ir|CEst|samples|(cpu-)?cycles|instructions)(:|$)",
                                  metric->name, 0, 0);
}

static int
compare_findings (gconstpointer left, gconstpointer right)
{
  const HlFinding *a = left, *b = right;
  double a_part = a->share * (1 - a->uncovered), b_part = b->share * (1 - b->uncovered);

  /* A doubt about the same cost comes before the advice that rests on it. */
  if (fabs (a_part - b_part) < 1e-9)
    return b->is_caveat - a->is_caveat;
  return a_part < b_part ? 1 : -1;
}

GArray *
hl_findings_new (const HlCallGraph *graph)
{
  g_autofree guint8 *rules = g_new0 (guint8, graph->profile->n_functions);
  g_autofree double *explained_self = g_new0 (double, graph->profile->n_functions);
  g_autofree double *explained_calls = g_new0 (double, graph->profile->n_locations);
  g_autofree guint8 *is_worker_wait = g_new0 (guint8, graph->profile->n_stacks);
  HlDetecting self = {
    .graph = graph,
    .profile = graph->profile,
    .n_samples = count_samples (graph),
    .is_work = hl_metric_is_work (&graph->profile->metrics[graph->metric]),
    .findings = g_array_new (FALSE, FALSE, sizeof (HlFinding)),
    .rules = rules,
    .explained_self = explained_self,
    .explained_calls = explained_calls,
    .is_worker_wait = is_worker_wait,
  };
  gboolean has_shares = graph->total > 0 && !hl_call_graph_get_private (graph)->has_negative_costs;

  for (HlId f = 0; self.is_work && f < graph->profile->n_functions; f++)
    if (graph->costs[f].is_listed
        && (graph->origins[f] == HL_ORIGIN_LIBRARY || graph->origins[f] == HL_ORIGIN_ARTIFICIAL))
      rules[f] = hl_find_library_rule (graph->profile->functions[f].name);
  g_array_set_clear_func (self.findings, finding_clear);
  for (guint i = 0; has_shares && i < G_N_ELEMENTS (detectors); i++)
    detectors[i](&self);
  hl_detect_caveats (&self);
  hl_detect_unseen_time (&self);
  g_array_sort (self.findings, compare_findings);
  g_array_set_size (self.findings, MIN (self.findings->len, MAX_FINDINGS));
  return self.findings;
}

char *
hl_finding_describe_saving (const HlFinding *self, const HlCallGraph *graph)
{
  g_autofree char *amount =
      hl_present_mean (round (self->share * graph->total), graph->unit, FALSE);
  g_autofree char *share = hl_finding_present_share (self->share);
  g_autofree char *whole = hl_present_brief (graph->total, graph->unit, FALSE);

  if (self->is_caveat)
    return NULL;
  /* What the profile lacks may have the same cause, so it sets no bound. */
  if (self->uncovered > 0)
    /* Translators: two costs */
    return self->has_other_scale
               ? NULL
               : g_strdup_printf (_ ("That is %s of the recorded %s."), amount, whole);
  if (self->has_other_scale)
    return g_strdup_printf (_ ("A fix would save at most about %s of the time."), share);
  /* Translators: two costs */
  return g_strdup_printf (_ ("A fix would save at most %s of %s."), amount, whole);
}

char *
hl_finding_describe (const HlFinding *self, const HlCallGraph *graph)
{
  g_autofree char *saving = hl_finding_describe_saving (self, graph);
  const char *parts[] = { self->evidence, saving, self->advice };
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i])
      g_string_append_printf (text, "%s%s", text->len ? " " : "", parts[i]);
  return g_string_free (text, FALSE);
}

const char *
hl_findings_get_none_text (const HlCallGraph *graph)
{
  if (hl_call_graph_get_private (graph)->has_negative_costs)
    return _ ("Some costs are below zero, so there are no shares to judge.");
  if (graph->total == 0)
    return _ ("There is no cost to judge.");
  return _ ("Nothing stands out. The cost is spread out, or of no kind that Hotline knows.");
}
