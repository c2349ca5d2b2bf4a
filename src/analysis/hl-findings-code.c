/* Findings in the user's own code: frequent calls, cache misses, and a hot line. */

#include "analysis/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/hl-lines.h"
#include "analysis/hl-present.h"

#define LEAST_CALLS 10000
#define LEAST_CALLS_SHARE 0.15
#define CHEAP_CALL_NS 5000
#define CHEAP_CALL_EVENTS 100

#define LEAST_LINE_SHARE 0.25
#define LEAST_LIBRARY_LINE_SHARE 0.5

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
      place ? g_strdup_printf (_ ("Each call costs %s, and most come from %s."), each, place)
            : g_strdup_printf (_ ("Each call costs %s."), each);
  finding.advice = g_strdup (_ ("Call it less often: keep results that do not change, let one call "
                                "do the work of many, or let the compiler inline it."));
  hl_detecting_add (self, finding);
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
    if (is_called_too_often (self, f) && !hl_detecting_has_blamed (self, f))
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
  hl_detecting_add (self, finding);
}

static HlId
find_costliest_own (const HlDetecting *self)
{
  HlId best = HL_NONE;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (is_own (self, f)
        && (best == HL_NONE || self->graph->costs[f].self > self->graph->costs[best].self))
      best = f;
  return best;
}

void
hl_detect_hot_line (HlDetecting *self)
{
  HlId function = find_costliest_own (self);
  g_autoptr (HlLines) lines = NULL;
  g_autofree char *share = NULL;
  g_autofree char *place = NULL;
  g_autofree char *whole = NULL;
  const HlLine *best = NULL;
  HlFinding finding;

  if (function == HL_NONE
      || self->graph->costs[function].self < LEAST_LINE_SHARE * self->graph->total
      || hl_detecting_has_blamed (self, function) || is_called_too_often (self, function))
    return;
  lines = hl_lines_new (self->graph, function, HL_NONE);
  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    if (!g_str_has_prefix (self->profile->files[line->file], "/usr/")
        && (!best || line->self > best->self))
      best = line;
  if (!best || best->self < LEAST_LINE_SHARE * self->graph->total)
    return;

  finding = (HlFinding){ "hot-line", .share = (double) best->self / self->graph->total,
                         .function = function, best->file, best->line };
  share = hl_finding_present_share (finding.share);
  place = hl_finding_dup_place (&finding, self->profile);
  whole =
      hl_finding_present_share ((double) self->graph->costs[function].self / self->graph->total);
  /* Some formats know only the line on which a function begins. */
  finding.title =
      g_strdup_printf (lines->n_lines == 1 && best->line == self->profile->functions[function].line
                           /* Translators: a share, and a function */
                           ? _ ("%s goes to one function: %s.")
                           /* Translators: a share, and a place in the source */
                           : _ ("%s goes to one line: %s."),
                       share, place);
  finding.evidence = g_strdup_printf (_ ("The function’s own code takes %s in all."), whole);
  finding.advice =
      g_strdup (_ ("Look first for a way to get there less often, such as a better algorithm or an "
                   "earlier exit. Only then make the code itself cheaper."));
  hl_detecting_add (self, finding);
}

/* A line whose cost lies in library calls that the other findings explain less than half of. */
void
hl_detect_library_line (HlDetecting *self)
{
  const HlCallGraph *graph = self->graph;
  HlId function = self->is_work ? hl_call_graph_find_hot_function (graph) : HL_NONE;
  g_autoptr (HlLines) lines = function != HL_NONE && is_own (self, function)
                                  ? hl_lines_new (graph, function, HL_NONE)
                                  : NULL;
  const HlLine *line = lines ? hl_lines_find_culprit (lines, graph) : NULL;
  g_autofree char *share = NULL;
  g_autofree char *place = NULL;
  g_autofree char *callee = NULL;
  double in_libraries = 0, explained = 0;
  HlFinding finding;

  if (!line || line->n_calls == 0 || is_own (self, line->calls[0].call.function))
    return;
  /* A library may call back into the user's code, which is no cost of this line. */
  for (HlId f = 0; f < self->profile->n_functions; f++)
    in_libraries += is_own (self, f) ? 0 : graph->costs[f].self;
  for (guint i = 0; i < self->findings->len; i++)
    explained += g_array_index (self->findings, HlFinding, i).share;
  finding = (HlFinding){ "hot-line",
                         .share = MIN (hl_line_sum_with_libraries (line, graph),
                                       line->self + in_libraries)
                                  / graph->total,
                         .function = function, line->file, line->line };
  if (finding.share < LEAST_LIBRARY_LINE_SHARE || 2 * explained >= finding.share)
    return;

  share = hl_finding_present_share (finding.share);
  place = hl_finding_dup_place (&finding, self->profile);
  callee = hl_present_function (self->profile, line->calls[0].call.function);
  finding.title = g_strdup_printf (_ ("%s goes to one line: %s."), share, place);
  finding.evidence = g_strdup_printf (_ ("It is spent in %s."), callee);
  finding.advice = g_strdup (
      _ ("Make the call less often: move it out of the loop, keep its result, or do more in each "
         "call."));
  hl_detecting_add (self, finding);
}
