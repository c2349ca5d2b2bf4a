/* Findings in the user's own code: frequent calls, and cache misses. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"

#define LEAST_CALLS 10000
#define LEAST_CALLS_SHARE 0.15
#define CHEAP_CALL_NS 5000
#define CHEAP_CALL_EVENTS 100

/* The usual rough prices of misses, in cycles, against one for an instruction. */
#define NEAR_MISS_CYCLES 10
#define FAR_MISS_CYCLES 100
#define LEAST_MISS_SHARE 0.25

static gboolean
is_own (const HlDetecting *self, HlId function)
{
  return self->graph->origins[function] == HL_ORIGIN_USER;
}

/* The user's line that calls a function most often, or HL_NONE. */
static HlId
find_busiest_site (const HlDetecting *self, HlId function)
{
  const HlProfile *profile = self->profile;
  const HlArc *best = NULL;

  for (const HlArc *arc = profile->arcs; arc < profile->arcs + profile->n_arcs; arc++)
    if (arc->callee == function && is_own (self, profile->locations[arc->site].function)
        && (!best || arc->count > best->count))
      best = arc;
  return best ? best->site : HL_NONE;
}

static void
report_calls (HlDetecting *self, HlId function)
{
  const HlCallGraph *graph = self->graph;
  const HlFunctionCost *cost = &graph->costs[function];
  const HlFunction *callee = &self->profile->functions[function];
  HlFinding caller = hl_finding_at (self->profile, "calls", (double) cost->self / graph->total,
                                    find_busiest_site (self, function));
  HlFinding finding = caller.line ? caller
                                  : (HlFinding){ "calls", .share = caller.share,
                                                 .function = function, callee->file, callee->line };
  g_autofree char *name = hl_present_function (self->profile, function);
  g_autofree char *share = hl_finding_present_share (finding.share);
  g_autofree char *calls = hl_present_cost (cost->calls, HL_UNIT_COUNT, FALSE);
  g_autofree char *each = hl_present_mean ((double) cost->self / cost->calls, graph->unit, FALSE);
  g_autofree char *place =
      caller.function != HL_NONE ? hl_finding_dup_place (&caller, self->profile) : NULL;

  /* Translators: a share, a function, and a count */
  finding.title = g_strdup_printf (_ ("%s goes to %s, which is cheap but is called %s times."),
                                   share, name, calls);
  finding.evidence =
      /* Translators: a cost, and a function */
      place ? g_strdup_printf (_ ("Each call costs %s. Your busiest caller is %s."), each, place)
            : g_strdup_printf (_ ("Each call costs %s."), each);
  finding.advice = g_strdup (_ ("Call it less often: keep results that do not change, let one call "
                                "do the work of many, or inline it."));
  hl_detecting_explain (self, function, finding);
}

static gboolean
is_called_too_often (const HlDetecting *self, HlId f)
{
  const HlFunctionCost *cost = &self->graph->costs[f];

  return self->is_work && is_own (self, f) && cost->calls >= LEAST_CALLS
         && cost->self >= LEAST_CALLS_SHARE * self->graph->total
         && cost->self / cost->calls
                <= (self->graph->unit == HL_UNIT_NANOSECONDS ? CHEAP_CALL_NS : CHEAP_CALL_EVENTS);
}

void
hl_detect_frequent_calls (HlDetecting *self)
{
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (is_called_too_often (self, f) && !hl_detecting_has_explained (self, f))
      report_calls (self, f);
}

/* Adds a metric's costs, times `price`, to each location. Its name may have perf's modifiers. */
static gboolean
add_priced (const HlDetecting *self, const char *name, double price, double *by_location)
{
  const HlProfile *profile = self->profile;

  for (guint m = 0; m < profile->n_metrics; m++)
    if (g_str_has_prefix (profile->metrics[m].name, name)
        && strchr (":", profile->metrics[m].name[strlen (name)]))
      {
        for (HlId i = 0; i < profile->n_samples; i++)
          by_location[profile->stack_location[profile->sample_stack[i]]] +=
              price * hl_call_graph_weigh_sample (self->graph, m, i);
        return TRUE;
      }
  return FALSE;
}

/* Fills in the cycles of each location, and those of them that misses may explain. */
static gboolean
estimate_stalls (const HlDetecting *self, double *cycles, double *stalls)
{
  if (add_priced (self, "cache-misses", FAR_MISS_CYCLES, stalls))
    return add_priced (self, "cycles", 1, cycles);
  if (!add_priced (self, "D1mr", NEAR_MISS_CYCLES, stalls) || !add_priced (self, "Ir", 1, cycles))
    return FALSE;
  add_priced (self, "D1mw", NEAR_MISS_CYCLES, stalls);
  add_priced (self, "DLmr", FAR_MISS_CYCLES, stalls);
  add_priced (self, "DLmw", FAR_MISS_CYCLES, stalls);
  for (HlId i = 0; i < self->profile->n_locations; i++)
    cycles[i] += stalls[i];
  return TRUE;
}

void
hl_detect_cache_misses (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  g_autofree double *cycles = g_new0 (double, profile->n_locations);
  g_autofree double *stalls = g_new0 (double, profile->n_locations);
  g_autofree char *share = NULL;
  g_autofree char *place = NULL;
  double all = 0, own_cycles = 0, own_stalls = 0;
  HlId worst = HL_NONE;
  HlFinding finding;

  if (!self->is_work || !estimate_stalls (self, cycles, stalls))
    return;
  for (HlId i = 0; i < profile->n_locations; i++)
    {
      all += cycles[i];
      if (is_own (self, profile->locations[i].function)
          && (worst == HL_NONE || stalls[i] > stalls[worst]))
        worst = i;
    }
  for (HlId i = 0; worst != HL_NONE && i < profile->n_locations; i++)
    if (profile->locations[i].function == profile->locations[worst].function)
      own_cycles += cycles[i], own_stalls += stalls[i];
  if (all <= 0 || MIN (own_stalls, own_cycles) < LEAST_MISS_SHARE * all)
    return;

  finding = hl_finding_at (profile, "cache", MIN (own_stalls, own_cycles) / all, worst);
  share = hl_finding_present_share (finding.share);
  place = hl_finding_dup_place (&finding, profile);
  finding.title =
      /* Translators: a share, and a function */
      g_strdup_printf (_ ("An estimated %s of the time goes to cache misses in %s."), share, place);
  finding.evidence = g_strdup_printf (
      /* Translators: two numbers of processor cycles */
      _ ("The estimate takes %d cycles for a miss of the first cache, and %d for one of the last."),
      NEAR_MISS_CYCLES, FAR_MISS_CYCLES);
  finding.advice = g_strdup (_ ("Go through memory in the order in which it is laid out, work on "
                                "blocks that fit in the cache, or make the data smaller."));
  finding.has_other_scale = TRUE;
  hl_detecting_explain (self, finding.function, finding);
}
