/* Reasons to doubt the profile itself, such as too few samples or missing symbols. */

#include "analysis/findings/hl-detection-private.h"

#include <string.h>

#include "model/hl-profile-traits.h"
#include "model/record/hl-record.h"
#include "symbols/elf/hl-module.h"

#define AMPLE_SAMPLES 100
#define LEAST_SHARE 0.1
#define LEAST_UNPLACED_SHARE 0.25

static void
add_caveat (HlDetection *self, HlFinding finding)
{
  finding.is_caveat = TRUE;
  finding.place = HL_NOWHERE;
  hl_detection_add (self, finding);
}

static double
get_self_share (const HlDetection *self, HlId function)
{
  return (double) self->graph->costs[function].self / self->graph->total;
}

void
hl_detect_few_samples (HlDetection *self)
{
  /* The count is NAN where costs are not sampled, and may be below zero in a difference. */
  gboolean has_few = self->n_samples >= 0 && self->n_samples < AMPLE_SAMPLES;
  /* The weights of a profile with one metric may be anything, and need not count samples. There the
   * caveat serves only to say why nothing else was found. */
  gboolean is_surely_sampled = self->profile->n_metrics > 1;
  gboolean has_dropped_all = self->has_dropped_finding && self->findings->len == 0;

  if (has_few && (is_surely_sampled || has_dropped_all))
    add_caveat (self, (HlFinding){ .type = HL_FINDING_FEW_SAMPLES,
                                   .share = 1 / sqrt (MAX (self->n_samples, 1)),
                                   .n_samples = self->n_samples });
}

static HlLackFacts
blame (const HlDetection *self, HlId function)
{
  return (HlLackFacts){ .function = function,
                        .needs_debug_build = hl_detection_needs_debug_build (self, function),
                        .is_generated = hl_is_generated_code (self->profile, function) };
}

/* The function at which most of the stacks under an artificial root end; or that root. */
static HlId
find_outermost_function (const HlDetection *self, HlId root)
{
  g_autoptr (GArray) calls = hl_call_graph_list_callees (self->graph, root);

  return calls->len > 0 ? g_array_index (calls, HlCall, 0).function : root;
}

void
hl_detect_broken_stacks (HlDetection *self)
{
  HlId root = HL_NONE;
  double share = 0;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (g_str_equal (self->profile->functions[f].name, HL_BROKEN_STACK))
      {
        root = f;
        share += (double) self->graph->costs[f].total / self->graph->total;
      }
  if (share >= LEAST_SHARE)
    add_caveat (self, (HlFinding){ .type = HL_FINDING_BROKEN_STACKS,
                                   .share = share,
                                   .lack = blame (self, find_outermost_function (self, root)) });
}

/* The self cost of a function without a name, less what names would add nothing to: the inside of
 * another's library, where it is known what the call was for. */
static double
get_obscure_cost (const HlDetection *self, HlId function)
{
  double cost = self->graph->costs[function].self;

  if (self->identified_self[function] > 0 && !hl_detection_is_in_users_module (self, function))
    return cost - self->identified_self[function];
  return cost;
}

void
hl_detect_missing_symbols (HlDetection *self)
{
  HlId costliest = HL_NONE;
  double sum = 0, most = 0;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    {
      double cost =
          hl_is_nameless (self->profile->functions[f].name) ? get_obscure_cost (self, f) : 0;

      sum += cost;
      if (cost > most)
        {
          most = cost;
          costliest = f;
        }
    }
  if (sum >= LEAST_SHARE * self->graph->total)
    add_caveat (self, (HlFinding){ .type = HL_FINDING_MISSING_SYMBOLS,
                                   .share = sum / self->graph->total,
                                   .lack = blame (self, costliest) });
}

/* Whether a row is no function, such as "(no stack)", and no other finding is about it. */
static gboolean
is_unplaced (const HlDetection *self, HlId function)
{
  const char *name = self->profile->functions[function].name;

  if (self->graph->origins[function] != HL_ORIGIN_ARTIFICIAL || hl_is_nameless (name)
      || self->purposes[function] != HL_PURPOSE_NONE || g_str_equal (name, HL_BROKEN_STACK)
      || g_str_equal (name, HL_IMPORT) || g_str_equal (name, HL_GIL_WAIT))
    return FALSE;
  /* Transforms make such rows too, but at the user's wish. */
  return self->profile == self->graph->original || hl_is_placeholder_name (name);
}

void
hl_detect_unplaced_cost (HlDetection *self)
{
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (g_str_equal (self->profile->functions[f].name, HL_PROCESS_EXIT))
      {
        /* This cost has a known cause, and casts no doubt on any function's. */
        if (get_self_share (self, f) >= LEAST_SHARE)
          add_caveat (self, (HlFinding){ .type = HL_FINDING_PROCESS_EXIT,
                                         .share = get_self_share (self, f) });
      }
    else if (get_self_share (self, f) >= LEAST_UNPLACED_SHARE && is_unplaced (self, f))
      add_caveat (self, (HlFinding){ .type = HL_FINDING_UNPLACED_COST,
                                     .share = get_self_share (self, f),
                                     .artificial_function = f });
}

/* Where functions are timed with all that they call, any that has no known caller may lie within
 * another. Only the longest of them is then sure to count. */
void
hl_detect_overlap (HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  gint64 longest = 0;
  double share;

  if (!hl_profile_has_trait (self->profile, HL_TRAIT_LINES_INCLUDE_CALLS))
    return;
  for (HlId f = 0; f < self->profile->n_functions; f++)
    longest = MAX (longest, MAX (graph->costs[f].self, graph->costs[f].total));
  share = 1 - (double) longest / graph->total;
  if (share >= LEAST_SHARE)
    add_caveat (self,
                (HlFinding){ .type = HL_FINDING_OVERLAP, .share = share, .least_total = longest });
}

/* GCC names its flags in DWARF's "producer", and the last -O counts. Other compilers do not name
 * them, and are not judged. */
static gboolean
is_unoptimised_producer (const char *producer)
{
  const char *level;

  if (!producer || !g_str_has_prefix (producer, "GNU ") || g_str_has_prefix (producer, "GNU AS")
      || !strstr (producer, " -"))
    return FALSE;
  level = g_strrstr (producer, " -O");
  return !level || g_str_has_prefix (level, " -O0");
}

/* `function` must have a module. */
static gboolean
is_unoptimised (const HlProfile *profile, HlId function)
{
  const HlModule *module = &profile->modules[profile->functions[function].module];
  g_autoptr (HlBinary) binary = hl_binary_open_module (module);
  guint64 address = 0;

  /* Without a build id, the file may have been built again since the run was stored. */
  if (!binary || (!module->build_id && hl_profile_is_stored_run (profile)))
    return is_unoptimised_producer (hl_profile_get_run_facts (profile)->compiler_flags);

  for (HlId i = 0; i < profile->n_locations; i++)
    if (profile->locations[i].function == function)
      address = MAX (address, profile->locations[i].address);
  return is_unoptimised_producer (hl_binary_find_producer (binary, address));
}

/* The program is judged by its function with most self cost. */
void
hl_detect_unoptimised (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const HlFunctionCost *costs = self->graph->costs;
  HlId hottest = HL_NONE;
  double share = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (hl_detection_is_users (self, f) && profile->functions[f].module != HL_NONE
        && (hottest == HL_NONE || costs[f].self > costs[hottest].self))
      hottest = f;
  if (hottest == HL_NONE)
    return;

  /* Templates and inline functions of libraries are compiled along with the user's code. */
  for (HlId f = 0; f < profile->n_functions; f++)
    if (profile->functions[f].module == profile->functions[hottest].module
        && profile->functions[f].file != HL_NONE)
      share += get_self_share (self, f);
  if (share >= LEAST_SHARE && is_unoptimised (profile, hottest))
    add_caveat (self, (HlFinding){ .type = HL_FINDING_UNOPTIMISED, .share = share });
}
