/* Findings on the profile itself. */

#include "analysis/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/hl-present.h"
#include "model/hl-run.h"
#include "symbols/hl-module.h"

#define AMPLE_SAMPLES 100
#define LEAST_SHARE 0.1
#define LEAST_UNSEEN_SHARE 0.25
#define LEAST_UNSEEN_NS 5e7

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
  if (n < AMPLE_SAMPLES && self->profile->n_metrics > 1)
    add_caveat (
        self, "few-samples", doubt,
        g_strdup_printf (
            ngettext ("The profile has only %u sample.", "The profile has only %u samples.", n), n),
        g_strdup_printf (_ ("Any share may be off by %s of the whole."), share),
        _ ("Give the program more to do, or record with Callgrind, which counts exactly."));
}

static void
detect_gaps (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  double broken = 0, nameless = 0;
  g_autofree char *broken_share = NULL;
  g_autofree char *nameless_share = NULL;
  HlId worst = HL_NONE;

  for (HlId f = 0; f < profile->n_functions; f++)
    {
      const char *name = profile->functions[f].name;

      if (g_str_equal (name, HL_BROKEN_STACK))
        broken += (double) self->graph->costs[f].total / self->graph->total;
      if (!g_str_equal (name, HL_UNKNOWN_FUNCTION) && !g_str_has_prefix (name, "0x")
          && !g_str_equal (name, "???"))
        continue;
      nameless += (double) self->graph->costs[f].self / self->graph->total;
      worst = worst == HL_NONE || self->graph->costs[f].self > self->graph->costs[worst].self
                  ? f
                  : worst;
    }
  broken_share = hl_finding_present_share (broken);
  nameless_share = hl_finding_present_share (nameless);
  if (broken >= LEAST_SHARE)
    add_caveat (self, "broken-stacks", broken,
                g_strdup_printf (_ ("%s is in stacks that end early."), broken_share),
                g_strdup (_ ("Self costs are right, but the totals of outer callers are too low.")),
                _ ("Record with the sampler or with “perf record --call-graph dwarf,32768”, or "
                   "build everything with -fno-omit-frame-pointer."));
  if (nameless >= LEAST_SHARE)
    add_caveat (self, "missing-symbols", nameless,
                g_strdup_printf (_ ("%s is in code without names."), nameless_share),
                hl_profile_get_module_name (profile, worst) ? g_strdup_printf (
                    _ ("The largest part is in %s."), hl_profile_get_module_name (profile, worst))
                                                            : NULL,
                _ ("Build it with -g and do not strip it, or install its debug symbols."));
}

static void
detect_unseen_time (HlDetecting *self)
{
  g_autoptr (GArray) repeats = hl_run_list_repeats (self->profile->run_facts, "repeats");
  const HlRepeat *repeat =
      repeats->len ? &g_array_index (repeats, HlRepeat, hl_run_find_typical (repeats)) : NULL;
  const HlProfile *original = self->graph->original;
  g_autofree char *seen = NULL;
  g_autofree char *wall = NULL;
  g_autofree char *share = NULL;
  double unseen;

  /* The sampler, and a profiler inside the program, see waiting; a paused run misses time by
   * design. */
  if (!repeat || repeat->wall_ns <= 0 || repeat->cost < 0
      || original->metrics[original->default_metric].unit != HL_UNIT_NANOSECONDS
      || (!g_str_equal (original->format, "gmon") && !g_str_equal (original->format, "perf-data")))
    return;
  unseen = repeat->wall_ns - repeat->cost;
  if (unseen < MAX (LEAST_UNSEEN_NS, LEAST_UNSEEN_SHARE * repeat->wall_ns))
    return;
  seen = hl_present_cost (repeat->cost, HL_UNIT_NANOSECONDS, FALSE);
  wall = hl_present_mean (repeat->wall_ns, HL_UNIT_NANOSECONDS, FALSE);
  share = hl_finding_present_share (unseen / repeat->wall_ns);
  add_caveat (self, "unseen-time", unseen / repeat->wall_ns,
              g_strdup_printf (_ ("The recorder missed %s of the run."), share),
              /* Translators: two lengths of time */
              g_strdup_printf (_ ("It saw %s of %s."), seen, wall),
              _ ("Record with the sampler, which also sees waiting and shared libraries."));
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
  producer =
      binary && (profile->modules[profile->functions[hot].module].build_id || !profile->run_facts)
          ? hl_binary_find_producer (binary, address)
          : hl_run_get_text (profile->run_facts, "compiler-flags");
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
  detect_unseen_time (self);
  detect_few_samples (self);
  if (self->graph->total <= 0)
    return;
  detect_gaps (self);
  if (self->is_work)
    detect_unoptimised (self);
}
