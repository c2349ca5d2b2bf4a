/* Cost that gathers in one line or function, and that no more particular finding explains.
 *
 * What libraries spend is charged to the line of the user's code that called them.
 */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "analysis/graph/hl-arc-flow.h"
#include "analysis/graph/hl-lines.h"
#include "present/hl-present.h"

#define LEAST_SHARE 0.25
/* Library calls count with a function's own cost from this part of their sum. */
#define LEAST_LIBRARY_PART 0.25
/* By how much a library's function must outweigh every other finding. */
#define LEAST_LEAD 1.25

/* What is left to explain of one of the user's functions. */
typedef struct
{
  HlId function;
  double own;
  double in_libraries;
} Cost;

typedef struct
{
  const HlProfile *profile;
  double *by_site;
} Arrivals;

static void
on_arrival (HlId arc, HlId function, double amount, gpointer data)
{
  const Arrivals *arrivals = data;

  if (arc != HL_NONE)
    arrivals->by_site[arrivals->profile->arcs[arc].site] += amount;
}

static void
charge_arcs (const HlCallGraph *graph, Arrivals *arrivals)
{
  guint n = graph->profile->n_functions;
  g_autofree guint8 *is_library = g_new (guint8, n);
  g_autofree double *amounts = g_new (double, n);
  g_autoptr (HlArcFlow) flow = NULL;
  double sum = 0;

  for (HlId f = 0; f < n; f++)
    {
      is_library[f] = graph->origins[f] != HL_ORIGIN_USER;
      amounts[f] = is_library[f] ? graph->costs[f].self : 0;
      sum += amounts[f];
    }
  if (sum < LEAST_LIBRARY_PART * LEAST_SHARE * graph->total)
    return;
  flow = hl_arc_flow_new (graph, is_library);
  hl_arc_flow_run (flow, amounts, on_arrival, arrivals);
}

static void
charge_stacks (const HlDetecting *self, Arrivals *arrivals)
{
  const HlCallGraph *graph = self->graph;
  const HlProfile *profile = graph->profile;
  const gint64 *stack_self = hl_call_graph_get_private (graph)->stack_self;
  g_autofree HlId *sites = g_new (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks; s++)
    if (graph->origins[hl_profile_get_stack_function (profile, s)] == HL_ORIGIN_USER)
      sites[s] = profile->stack_location[s];
    else
      {
        sites[s] = profile->stack_parent[s] == HL_NONE ? HL_NONE : sites[profile->stack_parent[s]];
        if (sites[s] != HL_NONE && !self->is_worker_wait[s])
          arrivals->by_site[sites[s]] += stack_self[s];
      }
}

/* Returns, for each location, the cost of its library calls that no finding explains. */
static double *
charge_library_calls (const HlDetecting *self)
{
  Arrivals arrivals = { .profile = self->profile,
                        .by_site = g_new0 (double, self->profile->n_locations) };

  if (self->profile->shape == HL_SHAPE_STACKS)
    charge_stacks (self, &arrivals);
  else
    charge_arcs (self->graph, &arrivals);
  for (HlId i = 0; i < self->profile->n_locations; i++)
    if (2 * self->explained_calls[i] >= arrivals.by_site[i])
      arrivals.by_site[i] = 0;
  return arrivals.by_site;
}

/* Returns NULL if the function has no line with cost. */
static const HlLine *
find_costliest_line (const HlDetecting *self,
                     const Cost *cost,
                     const HlLines *lines,
                     const double *by_site,
                     double *most)
{
  const HlProfile *profile = self->profile;
  g_autofree double *sums = g_new0 (double, lines->n_lines);
  HlId own_file = profile->functions[cost->function].file;
  const HlLine *best = NULL;

  for (HlId i = 0; cost->in_libraries > 0 && i < profile->n_locations; i++)
    {
      const HlLocation *at = &profile->locations[i];
      const HlLine *line =
          at->function == cost->function ? hl_lines_find (lines, at->file, at->line) : NULL;

      if (line)
        sums[line - lines->lines] += by_site[i];
    }
  *most = 0;
  for (guint i = 0; i < lines->n_lines; i++)
    {
      const HlLine *line = &lines->lines[i];
      double sum = sums[i] + (cost->own > 0 ? line->self : 0);

      /* Callgrind gives inlined code the line of a system header, which the user cannot change. */
      if (sum > *most
          && (line->file == own_file || !g_str_has_prefix (profile->files[line->file], "/usr/")))
        {
          *most = sum;
          best = line;
        }
    }
  return best;
}

/* `line` may be NULL, for the whole function. */
static char *
describe_library_calls (const HlDetecting *self, const Cost *cost, const HlLine *line)
{
  const HlCallGraph *graph = self->graph;
  g_autoptr (GArray) calls = line ? g_array_new (FALSE, FALSE, sizeof (HlCall))
                                  : hl_call_graph_list_callees (graph, cost->function);

  for (guint i = 0; line && i < line->n_calls; i++)
    g_array_append_val (calls, line->calls[i].call);
  for (guint i = 0; i < calls->len; i++)
    {
      HlId callee = g_array_index (calls, HlCall, i).function;
      g_autofree char *name = NULL;

      if (graph->origins[callee] == HL_ORIGIN_USER)
        continue;
      name = hl_present_function (self->profile, callee);
      return g_strdup_printf (
          /* Translators: a function */
          line ? _ ("That includes its library calls, of which %s costs most.")
               /* Translators: a function */
               : _ ("Of those calls, %s costs most."),
          name);
    }
  return g_strdup (_ ("That includes its library calls."));
}

static const char *
choose_advice (const HlDetecting *self, const Cost *cost)
{
  if (self->graph->unit == HL_UNIT_BYTES)
    return _ ("Keep less data at once, in smaller types, or let go of it sooner.");
  if (cost->in_libraries > cost->own)
    return _ ("If a call is repeated, move it out of the loop, keep its result, or do more in each "
              "call. If not, see what the library spends it on.");
  return _ ("Look first for a way to get there less often, such as a better algorithm or an "
            "earlier exit. Only then make the code itself cheaper.");
}

static gboolean
lacks_debug_information (const HlProfile *profile, HlId function)
{
  HlId module = profile->functions[function].module;

  return profile->functions[function].file == HL_NONE && module != HL_NONE
         && profile->modules[module].state == HL_MODULE_FOUND;
}

/* A sentence on the lines of a function that has no single hot one, or NULL. */
static char *
describe_lines (const HlDetecting *self, HlId function, const HlLine *line, double line_cost)
{
  g_autofree char *file = NULL;
  g_autofree char *share = NULL;

  if (lacks_debug_information (self->profile, function))
    return g_strdup (_ ("Its lines would show if it were built with -g."));
  if (!line)
    return NULL;
  file = g_path_get_basename (self->profile->files[line->file]);
  share = hl_finding_present_share (line_cost / self->graph->total);
  /* Translators: a file, a line's number, and a share */
  return g_strdup_printf (_ ("Its costliest line is %s:%u, with %s."), file, line->line, share);
}

static char *
make_title (const HlDetecting *self, const HlFinding *finding, gboolean is_line, gboolean has_calls)
{
  g_autofree char *share = hl_finding_present_share (finding->share);
  g_autofree char *place = is_line ? hl_finding_dup_place (finding, self->profile)
                                   : hl_present_function (self->profile, finding->function);

  if (is_line)
    /* Translators: a share, and a place in the source */
    return g_strdup_printf (_ ("%s goes to one line: %s."), share, place);
  if (has_calls)
    /* Translators: a share, and a function */
    return g_strdup_printf (_ ("%s goes to %s and the library calls that it makes."), share, place);
  for (GStrv word = self->graph->query->transforms; word && *word; word++)
    if (g_str_has_prefix (*word, "group:"))
      return g_strdup_printf (_ ("%s goes to %s."), share, place);
  /* Translators: a share, and a function */
  return g_strdup_printf (_ ("%s goes to one function: %s."), share, place);
}

static void
report_own (HlDetecting *self, const Cost *cost, const double *by_site)
{
  const HlCallGraph *graph = self->graph;
  g_autoptr (HlLines) lines = hl_lines_new (graph, cost->function, HL_NONE);
  double whole = cost->own + cost->in_libraries, most;
  const HlLine *line = find_costliest_line (self, cost, lines, by_site, &most);
  gboolean knows_lines = line && lines->has_self_costs;
  gboolean is_line = knows_lines && most >= MAX (LEAST_SHARE * graph->total, whole / 2);
  g_autofree char *own =
      hl_finding_present_share ((double) graph->costs[cost->function].self / graph->total);
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;
  HlFinding finding = {
    .kind = is_line ? "hot-line" : "hot-function",
    .share = (is_line ? most : whole) / graph->total,
    .function = cost->function,
    .file = line ? line->file : self->profile->functions[cost->function].file,
    .line = line ? line->line : 0,
  };

  if (is_line ? most > line->self : cost->in_libraries > 0)
    first = describe_library_calls (self, cost, is_line ? line : NULL);
  else if (is_line)
    first = g_strdup_printf (_ ("The function’s own code takes %s in all."), own);
  else
    first = g_strdup (_ ("That is its self cost."));
  if (!is_line)
    second = describe_lines (self, cost->function, knows_lines ? line : NULL, most);
  finding.title = make_title (self, &finding, is_line, cost->in_libraries > 0);
  finding.evidence = g_strjoin (" ", first, second, NULL);
  finding.advice = g_strdup (choose_advice (self, cost));
  hl_detecting_add (self, finding);
}

/* Where other functions have files, one with neither file nor module is no code that the user
 * wrote, but something like the profiler's own entry. */
static gboolean
lacks_place (const HlProfile *profile, HlId function)
{
  return profile->n_files > 0 && profile->functions[function].file == HL_NONE
         && profile->functions[function].module == HL_NONE;
}

void
hl_detect_hot_code (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  g_autofree double *by_site = charge_library_calls (self);
  g_autofree double *in_libraries = g_new0 (double, profile->n_functions);

  for (HlId i = 0; i < profile->n_locations; i++)
    in_libraries[profile->locations[i].function] += by_site[i];
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      Cost cost = { .function = f,
                    .own = self->graph->costs[f].self,
                    .in_libraries = in_libraries[f] };
      double least = LEAST_SHARE * self->graph->total;

      if (cost.own + cost.in_libraries < least || self->graph->origins[f] != HL_ORIGIN_USER
          || hl_is_nameless (profile->functions[f].name))
        continue;
      if (hl_detecting_has_explained (self, f))
        cost.own = 0;
      if (lacks_place (profile, f))
        cost.in_libraries = 0;
      if (cost.own >= least
          && cost.in_libraries < LEAST_LIBRARY_PART * (cost.own + cost.in_libraries))
        cost.in_libraries = 0;
      if (cost.own + cost.in_libraries >= least)
        report_own (self, &cost, by_site);
    }
}

/* One that many places call, or that is all there is to see, as in an installed program. */
void
hl_detect_hot_library (HlDetecting *self)
{
  const HlCallGraph *graph = self->graph;
  g_autofree gint64 *blocked = hl_sum_blocked_stacks (graph);
  g_autofree double *busy = g_new (double, self->profile->n_functions);
  HlFinding finding = hl_finding_at (self->profile, "hot-function", 0, HL_NONE);

  for (HlId f = 0; f < self->profile->n_functions; f++)
    busy[f] = graph->costs[f].self;
  for (HlId s = 0; s < self->profile->n_stacks; s++)
    if (self->is_worker_wait[s])
      busy[hl_profile_get_stack_function (self->profile, s)] -=
          hl_call_graph_get_private (graph)->stack_self[s];
    else if (blocked)
      busy[hl_profile_get_stack_function (self->profile, s)] -= blocked[s];
  for (HlId f = 0; f < self->profile->n_functions; f++)
    if ((graph->origins[f] == HL_ORIGIN_LIBRARY || graph->origins[f] == HL_ORIGIN_KERNEL)
        && busy[f] > finding.share * graph->total && self->rules[f] != HL_RULE_BLOCKED
        && self->rules[f] != HL_RULE_OVERHEAD && !hl_is_nameless (self->profile->functions[f].name))
      {
        finding.function = f;
        finding.share = busy[f] / graph->total;
      }
  if (finding.share < LEAST_SHARE)
    return;
  for (guint i = 0; i < self->findings->len; i++)
    if (finding.share < LEAST_LEAD * g_array_index (self->findings, HlFinding, i).share)
      return;

  finding.file = self->profile->functions[finding.function].file;
  finding.title = make_title (self, &finding, FALSE, FALSE);
  finding.evidence =
      g_strdup (graph->origins[finding.function] == HL_ORIGIN_KERNEL
                    ? _ ("It is part of the kernel.")
                    : _ ("It seems to be part of a library, or of an installed program."));
  finding.advice = g_strdup (_ ("Look among its callers for the work that leads there."));
  hl_detecting_add (self, finding);
}
