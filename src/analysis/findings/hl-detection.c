/* The state that detectors share, and the sums and lookups that several of them need. */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "analysis/findings/hl-entries.h"
#include "analysis/findings/python/hl-python-calls.h"
#include "model/hl-metric.h"
#include "model/hl-profile-traits.h"
#include "model/record/hl-record.h"
#include "symbols/elf/hl-module.h"
#include "symbols/hl-demangle.h"

/* A finding that rests on fewer samples may be chance. */
#define LEAST_SAMPLES 5

static gboolean
has_library_facts (const HlFinding *finding)
{
  return finding->type == HL_FINDING_LIBRARY_USE || finding->type == HL_FINDING_PYTHON_HABIT
         || finding->type == HL_FINDING_HOT_PYTHON_CALL
         || finding->type == HL_FINDING_LIBRARY_THREADS;
}

static void
finding_clear (gpointer data)
{
  HlFinding *finding = data;

  g_free (finding->quotation);
  if (finding->type == HL_FINDING_HOT_LINE || finding->type == HL_FINDING_HOT_FUNCTION)
    g_free (finding->hot.costliest_callee);
  for (guint i = 0; has_library_facts (finding) && i < finding->library.n_entries; i++)
    g_free (finding->library.entries[i].name);
}

static double
count_samples (const HlCallGraph *graph)
{
  HlSampling sampling = hl_profile_get_sampling (graph->profile, graph->metric);
  double n_samples = 0;

  if (sampling.counts == HL_NONE)
    return NAN;
  for (HlId i = 0; i < graph->profile->n_samples; i++)
    n_samples += hl_call_graph_weigh_sample (graph, sampling.counts, i)
                 * hl_sampling_get_part (&sampling, i);
  return round (n_samples);
}

/* `known` has the purposes that were found so far, by the addresses of their paths. */
static HlLibraryPurpose
find_purpose_of_path (GHashTable *known, const char *path)
{
  gpointer purpose = NULL;

  if (path && !g_hash_table_lookup_extended (known, path, NULL, &purpose))
    {
      purpose = GUINT_TO_POINTER (hl_find_library_purpose_of_path (path));
      g_hash_table_insert (known, (gpointer) path, purpose);
    }
  return GPOINTER_TO_UINT (purpose);
}

static void
find_purposes (HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  const HlProfile *profile = self->profile;
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);

  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (self->cancellable, f); f++)
    {
      const HlFunction *function = &profile->functions[f];
      HlLibraryPurpose purpose;

      if (!graph->costs[f].is_listed
          || (graph->origins[f] != HL_ORIGIN_LIBRARY && graph->origins[f] != HL_ORIGIN_ARTIFICIAL))
        continue;
      /* np.select() is not C's select(). hl_entries_find_python() has the purposes of these. */
      if (self->python && hl_function_is_python (profile, f))
        continue;
      purpose = hl_find_library_purpose (function->name);
      if (purpose == HL_PURPOSE_NONE)
        purpose = find_purpose_of_path (known, hl_profile_get_module_name (profile, f));
      if (purpose == HL_PURPOSE_NONE)
        purpose = find_purpose_of_path (known, hl_profile_get_file (profile, function->file));
      self->purposes[f] = purpose;
    }
}

/* Whether all that is known of a function is a name that C could have given it. */
static gboolean
is_bare_c_name (const HlFunction *function)
{
  const char *name = function->name;

  return function->module == HL_NONE && function->file == HL_NONE
         && strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")
                >= hl_measure_base_symbol (name);
}

/* Where a profile has only names, one that Hotline does not know passes for the user's. But if it
 * is only ever met below such a function as malloc, it is one of the library's inner names. */
static void
disown_inner_names (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree guint8 *is_inside = g_new (guint8, profile->n_stacks);
  g_autofree guint8 *is_met_outside = g_new0 (guint8, profile->n_functions);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      const HlFunction *function = &profile->functions[f];

      /* A signal's handler may run below any function. */
      is_inside[s] = parent != HL_NONE && is_inside[parent] && is_bare_c_name (function)
                     && !g_str_equal (function->name, "__restore_rt");
      if (!is_inside[s])
        {
          is_met_outside[f] = TRUE;
          is_inside[s] = hl_library_function_stays_inside (function->name, self->purposes[f]);
        }
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    self->is_users[f] = self->is_users[f] && is_met_outside[f];
}

HlDetection *
hl_detection_new (const HlCallGraph *graph, const HlCallGraph *shown, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlDetection *self = g_new (HlDetection, 1);

  *self = (HlDetection){
    .graph = graph,
    .shown = shown,
    .profile = profile,
    .cancellable = cancellable,
    .n_samples = count_samples (graph),
    .is_effort = hl_metric_is_effort (&profile->metrics[graph->metric]),
    .is_users = g_new (guint8, profile->n_functions),
    .purposes = g_new0 (guint8, profile->n_functions),
    .findings = g_array_new (FALSE, FALSE, sizeof (HlFinding)),
    .explained_self = g_new0 (double, profile->n_functions),
    .identified_self = g_new0 (double, profile->n_functions),
    .explained_calls = g_new0 (double, profile->n_locations),
    .is_claimed = g_new0 (guint8, profile->n_stacks),
    .is_worker_wait = g_new0 (guint8, profile->n_stacks),
  };
  g_array_set_clear_func (self->findings, finding_clear);
  for (HlId f = 0; f < profile->n_functions; f++)
    self->is_users[f] = graph->origins[f] == HL_ORIGIN_USER;
  self->is_server = hl_profile_is_of_server (graph->original);
  hl_detection_find_python_calls (self);
  /* R has functions such as sprintf() too, which the advice for their namesakes does not fit. */
  if (self->is_effort && !hl_profile_has_trait (profile, HL_TRAIT_RUNS_R))
    find_purposes (self);
  if (self->is_effort && profile->shape == HL_SHAPE_STACKS && profile->n_modules == 0)
    disown_inner_names (self);
  self->entries = hl_entries_new (self);
  return self;
}

void
hl_detection_free (HlDetection *self)
{
  hl_entries_free (self->entries);
  g_clear_pointer (&self->python, hl_python_calls_free);
  g_clear_pointer (&self->waits, hl_wait_list_free);
  g_free (self->is_users);
  g_free (self->purposes);
  g_array_unref (self->findings);
  g_free (self->explained_self);
  g_free (self->identified_self);
  g_free (self->explained_calls);
  g_free (self->is_claimed);
  g_free (self->is_worker_wait);
  g_free (self);
}

gboolean
hl_detection_add (HlDetection *self, HlFinding finding)
{
  finding.share = CLAMP (finding.share, 0, 1);
  finding.whole = (double) self->graph->total;
  finding.is_of_path = hl_detection_is_on_path (self);
  finding.covered_part = 1;
  finding.weight = 1;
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

void
hl_detection_claim (HlDetection *self, HlId stack)
{
  if (!self->is_claimed[stack])
    self->explained_self[hl_profile_get_stack_function (self->profile, stack)] +=
        hl_call_graph_get_private (self->graph)->stack_self[stack];
  self->is_claimed[stack] = TRUE;
}

gboolean
hl_detection_has_explained (const HlDetection *self, HlId function)
{
  return 2 * self->explained_self[function] > self->graph->costs[function].self;
}

gboolean
hl_detection_is_in_users_module (const HlDetection *self, HlId function)
{
  HlId module = self->profile->functions[function].module;

  return module != HL_NONE
         && hl_module_is_users (&self->profile->modules[module], self->graph->context);
}

gboolean
hl_detection_needs_debug_build (const HlDetection *self, HlId function)
{
  const HlFunction *code = &self->profile->functions[function];
  g_autoptr (HlBinary) binary = NULL;

  if (code->file != HL_NONE || !hl_detection_is_in_users_module (self, function)
      || !(hl_detection_is_users (self, function) || hl_is_nameless (code->name)))
    return FALSE;
  /* What has no source in a program built with -g was linked in from a static library. */
  binary = hl_binary_open_module (&self->profile->modules[code->module]);
  return !binary || !hl_binary_has_debug_info (binary);
}

gint64 *
hl_detection_sum_blocked_ns (const HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  const HlProfile *profile = self->profile;
  HlId processor_time = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  gboolean is_on_path = hl_detection_is_on_path (self);
  gint64 *blocked_ns;

  if (!hl_metric_is_elapsed_time (&profile->metrics[graph->metric]) || processor_time == HL_NONE)
    return NULL;

  blocked_ns = g_new0 (gint64, profile->n_stacks);
  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      gint64 wall_ns = hl_call_graph_weigh_sample (graph, graph->metric, i);
      gint64 running_ns = hl_call_graph_weigh_sample (graph, processor_time, i);

      /* On the critical path, a running sample also stands for the wait for a core around it. */
      if (running_ns == 0 || !is_on_path)
        blocked_ns[profile->sample_stack[i]] += MAX (0, wall_ns - running_ns);
    }
  return blocked_ns;
}

gboolean
hl_is_generated_code (const HlProfile *profile, HlId function)
{
  const char *module = hl_profile_get_module_name (profile, function);

  return module && g_pattern_match_simple ("perf-*.map", module);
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
