/* Findings on the profile itself. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "model/hl-record.h"
#include "present/hl-present.h"
#include "symbols/elf/hl-module.h"

#define AMPLE_SAMPLES 100
#define LEAST_SHARE 0.1
#define LEAST_UNPLACED_SHARE 0.25

/* Takes `title` and `evidence`. */
static void
add_caveat (HlDetecting *self,
            const char *kind,
            double share,
            char *title,
            char *evidence,
            const char *advice)
{
  hl_detecting_add (self, (HlFinding){ kind, title, evidence, g_strdup (advice), share, TRUE,
                                       .function = HL_NONE, HL_NONE });
}

static void
detect_few_samples (HlDetecting *self)
{
  double doubt = 1 / sqrt (MAX (self->n_samples, 1));
  g_autofree char *share = hl_finding_present_share (doubt);
  /* The counts of a difference may be below zero. */
  guint n =
      self->n_samples >= 0 && self->n_samples < AMPLE_SAMPLES ? self->n_samples : AMPLE_SAMPLES;

  /* The weights of a profile that has no other metric may be anything. */
  if (n < AMPLE_SAMPLES
      && (self->profile->n_metrics > 1 || (self->has_dropped && self->findings->len == 0)))
    add_caveat (
        self, "few-samples", doubt,
        g_strdup_printf (
            ngettext ("The profile has only %u sample.", "The profile has only %u samples.", n), n),
        g_strdup_printf (_ ("Any share may be off by %s of the whole."), share),
        _ ("Give the program more to do, or record for longer."));
}

static void
detect_broken_stacks (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  g_autofree char *share = NULL;
  double broken = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (g_str_equal (profile->functions[f].name, HL_BROKEN_STACK))
      broken += (double) self->graph->costs[f].total / self->graph->total;
  if (broken < LEAST_SHARE)
    return;
  share = hl_finding_present_share (broken);
  add_caveat (self, "broken-stacks", broken,
              g_strdup_printf (_ ("%s is in stacks that end early."), share),
              g_strdup (_ ("Self costs are right, but the totals of outer callers are too low.")),
              g_str_equal (profile->format, "sampler")
                  ? _ ("Build the code in which they end with -g or -fno-omit-frame-pointer.")
                  : _ ("Record with the sampler or with “perf record --call-graph dwarf,32768”, or "
                       "build everything with -fno-omit-frame-pointer."));
}

static const char *
advise_on_names (const HlProfile *profile, HlId function)
{
  HlId id = profile->functions[function].module;
  const HlModule *module = id == HL_NONE ? NULL : &profile->modules[id];

  if (module && module->is_kernel)
    return _ ("The kernel’s names must be read on the machine that was recorded, by a user who may "
              "see the addresses in /proc/kallsyms.");
  if (module && (module->state == HL_MODULE_MISSING || module->state == HL_MODULE_MISMATCHED))
    return _ ("The file that ran is not here. Give a copy under Symbols in the main menu, or with "
              "--binaries.");
  if (!module || module->state == HL_MODULE_UNCHECKED)
    return _ ("Record it again where the symbols of that code are at hand.");
  if (g_str_has_prefix (module->path, "/usr/") || g_str_has_prefix (module->path, "/lib"))
    return _ ("Install the debug symbols of its package.");
  return _ ("Build it with -g and do not strip it, or install its debug symbols.");
}

static void
detect_missing_symbols (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  const HlFunctionCost *costs = self->graph->costs;
  g_autofree char *share = NULL;
  HlId worst = HL_NONE;
  double nameless = 0;
  const char *module;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (hl_is_nameless (profile->functions[f].name))
      {
        nameless += (double) costs[f].self / self->graph->total;
        if (worst == HL_NONE || costs[f].self > costs[worst].self)
          worst = f;
      }
  if (nameless < LEAST_SHARE)
    return;
  share = hl_finding_present_share (nameless);
  module = hl_profile_get_module_name (profile, worst);
  add_caveat (self, "missing-symbols", nameless,
              g_strdup_printf (_ ("%s is in code without names."), share),
              module ? g_strdup_printf (_ ("The largest part is in %s."), module) : NULL,
              advise_on_names (profile, worst));
}

/* Such as "(no stack)". Transforms make rows of that kind too, but at the user's wish. */
static void
detect_unplaced (HlDetecting *self)
{
  for (HlId f = 0; self->profile == self->graph->original && f < self->profile->n_functions; f++)
    {
      double part = (double) self->graph->costs[f].self / self->graph->total;
      const char *name = self->profile->functions[f].name;
      g_autofree char *share = NULL;

      if (self->graph->origins[f] != HL_ORIGIN_ARTIFICIAL || part < LEAST_UNPLACED_SHARE
          || hl_is_nameless (name) || self->rules[f] != 0)
        continue;
      share = hl_finding_present_share (part);
      add_caveat (self, "unplaced", part,
                  g_strdup_printf (_ ("%s belongs to no function that the profile names."), share),
                  /* Translators: the name of a row, such as "(no stack)" */
                  g_strdup_printf (_ ("It is listed as %s."), name),
                  _ ("Any function may cost more than it seems to."));
    }
}

/* line_profiler times a function with all that it calls. Any that has no known caller may lie
 * within another, so only the longest of them is sure to count. */
static void
detect_overlap (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  const HlCallGraph *graph = self->graph;
  g_autofree char *share = NULL;
  g_autofree char *least = NULL;
  g_autofree char *most = NULL;
  gint64 longest = 0;
  double doubt;

  if (g_strcmp0 (profile->format, "lprof") != 0)
    return;
  for (HlId f = 0; f < profile->n_functions; f++)
    longest = MAX (longest, MAX (graph->costs[f].self, graph->costs[f].total));
  doubt = 1 - (double) longest / graph->total;
  if (doubt < LEAST_SHARE)
    return;
  share = hl_finding_present_share (doubt);
  least = hl_present_brief (longest, graph->unit, FALSE);
  most = hl_present_brief (graph->total, graph->unit, FALSE);
  add_caveat (
      self, "overlap", doubt,
      g_strdup_printf (_ ("Up to %s of the sum may be counted twice."), share),
      /* Translators: two lengths of time */
      g_strdup_printf (_ ("The file does not say which timed function calls which. Together "
                          "they took between %s and %s."),
                       least, most),
      _ ("Keep the source beside the file, and mark the function that calls the others too."));
}

/* GCC records its flags, and the last -O counts. Other compilers do not, and are not judged. */
static gboolean
is_unoptimised (const char *producer)
{
  const char *level = producer ? g_strrstr (producer, " -O") : NULL;

  return producer && g_str_has_prefix (producer, "GNU ") && !g_str_has_prefix (producer, "GNU AS")
         && strstr (producer, " -") && (!level || level[3] == '0');
}

static void
detect_unoptimised (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  g_autoptr (HlBinary) binary = NULL;
  g_autofree char *share = NULL;
  HlId hot = HL_NONE;
  guint64 address = 0;
  const char *producer;
  double own = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (self->graph->origins[f] == HL_ORIGIN_USER && profile->functions[f].module != HL_NONE
        && (hot == HL_NONE || self->graph->costs[f].self > self->graph->costs[hot].self))
      hot = f;
  /* Templates and inline functions of libraries are compiled along with the user's code. */
  for (HlId f = 0; hot != HL_NONE && f < profile->n_functions; f++)
    if (profile->functions[f].module == profile->functions[hot].module
        && profile->functions[f].file != HL_NONE)
      own += (double) self->graph->costs[f].self / self->graph->total;
  if (own < LEAST_SHARE)
    return;
  for (HlId i = 0; i < profile->n_locations; i++)
    address = profile->locations[i].function == hot ? MAX (address, profile->locations[i].address)
                                                    : address;
  binary = hl_binary_open_module (&profile->modules[profile->functions[hot].module]);
  producer = binary
                     && (profile->modules[profile->functions[hot].module].build_id
                         || !hl_profile_is_stored_run (profile))
                 ? hl_binary_find_producer (binary, address)
                 : hl_profile_get_run_facts (profile)->compiler_flags;
  share = hl_finding_present_share (own);
  if (is_unoptimised (producer))
    add_caveat (
        self, "unoptimised", own, g_strdup (_ ("The program was built without optimisation.")),
        g_strdup_printf (
            _ ("%s is spent in its own code, where the compiler would remove much of the cost."),
            share),
        _ ("Build it with -O2 before you change any code."));
}

void
hl_detect_caveats (HlDetecting *self)
{
  detect_few_samples (self);
  if (self->graph->total <= 0 || hl_call_graph_get_private (self->graph)->has_negative_costs)
    return;
  detect_broken_stacks (self);
  detect_missing_symbols (self);
  detect_unplaced (self);
  if (!self->is_work)
    return;
  detect_overlap (self);
  detect_unoptimised (self);
}
