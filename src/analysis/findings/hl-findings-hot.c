/* Cost that gathers in one line or function, and that no more particular finding explains.
 *
 * What libraries spend is charged to the site that called them: a location in the user's code.
 */

#include "analysis/findings/hl-entries.h"

#include "analysis/findings/python/hl-python-calls.h"
#include "analysis/graph/hl-arc-flow.h"
#include "analysis/graph/hl-lines.h"

#define LEAST_SHARE 0.25
#define LEAST_PYTHON_SHARE 0.08
/* A function that is hot by itself is reported without its library calls, unless they make up this
 * part of the two together. */
#define LEAST_LIBRARY_PART 0.25
/* The factor by which a library's function must outweigh every other finding. */
#define LEAST_LEAD 1.25

/* What is left to explain of one of the user's functions. */
typedef struct
{
  HlId function;
  double self;
  double in_expressions; /* the self cost of Python's lambdas and comprehensions on its lines */
  double in_libraries;
} Unexplained;

/* For each location. */
typedef struct
{
  const double *in_expressions;
  const double *in_libraries;
} SiteCosts;

typedef struct
{
  const HlProfile *profile;
  double *by_site;
} Arrivals;

static double
add_up (const Unexplained *cost)
{
  return cost->self + cost->in_expressions + cost->in_libraries;
}

/* That of any finding so far, or 0. */
static double
get_greatest_share (const HlDetection *self)
{
  double share = 0;

  for (guint i = 0; i < self->findings->len; i++)
    share = MAX (share, hl_detection_get_finding (self, i)->share);
  return share;
}

static void
on_arrival (HlId arc, HlId function, double amount, gpointer data)
{
  const Arrivals *arrivals = data;

  if (arc != HL_NONE)
    arrivals->by_site[arrivals->profile->arcs[arc].site] += amount;
}

static void
charge_arcs (const HlDetection *self, Arrivals *arrivals)
{
  const HlCallGraph *graph = self->graph;
  guint n_functions = self->profile->n_functions;
  g_autofree guint8 *is_library = g_new (guint8, n_functions);
  g_autofree double *amounts = g_new (double, n_functions);
  g_autoptr (HlArcFlow) flow = NULL;
  double sum = 0;

  for (HlId f = 0; f < n_functions; f++)
    {
      is_library[f] = !hl_detection_is_users (self, f);
      amounts[f] = is_library[f] ? graph->costs[f].self : 0;
      sum += amounts[f];
    }
  /* A flow is slow, and too little library cost could change no finding. */
  if (sum < LEAST_LIBRARY_PART * LEAST_SHARE * graph->total)
    return;
  flow = hl_arc_flow_new (graph, is_library, self->cancellable);
  if (flow)
    hl_arc_flow_run (flow, amounts, on_arrival, arrivals);
}

static void
charge_stacks (const HlDetection *self, Arrivals *arrivals)
{
  const HlProfile *profile = self->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  g_autofree HlId *sites = g_new (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    if (hl_detection_is_users (self, hl_profile_get_stack_function (profile, s)))
      sites[s] = hl_detection_get_python_call (self, s) ? self->python->stacks[s].site
                                                        : profile->stack_location[s];
    else
      {
        sites[s] = profile->stack_parent[s] == HL_NONE ? HL_NONE : sites[profile->stack_parent[s]];
        if (sites[s] != HL_NONE && !self->is_claimed[s] && !hl_detection_is_around_python (self, s))
          arrivals->by_site[sites[s]] += stack_self[s];
      }
}

/* Returns, for each location, the cost of its library calls, or 0 if findings explain half of it.
 */
static double *
charge_library_calls (const HlDetection *self)
{
  Arrivals arrivals = { .profile = self->profile,
                        .by_site = g_new0 (double, self->profile->n_locations) };

  if (self->profile->shape == HL_SHAPE_STACKS)
    charge_stacks (self, &arrivals);
  else
    charge_arcs (self, &arrivals);
  for (HlId i = 0; i < self->profile->n_locations; i++)
    if (2 * self->explained_calls[i] >= arrivals.by_site[i])
      arrivals.by_site[i] = 0;
  return arrivals.by_site;
}

/* Returns, for each location, the self cost of the Python expressions that are part of its line
 * but have frames of their own. For those functions, it counts as explained. */
static double *
charge_expressions (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  double *by_site = g_new0 (double, profile->n_locations);

  for (HlId s = 0; self->python && s < profile->n_stacks; s++)
    {
      const HlPythonCall *call = &self->python->stacks[s];

      if (call->site == HL_NONE || call->site == profile->stack_location[s]
          || call->callee != HL_NONE || self->is_claimed[s])
        continue;
      by_site[call->site] += stack_self[s];
      hl_detection_claim (self, s);
    }
  return by_site;
}

/* Returns the line with most unexplained cost, and sets `line_cost` to that; or NULL and zeros.
 */
static const HlLine *
find_costliest_line (const HlProfile *profile,
                     const Unexplained *cost,
                     const HlLines *lines,
                     SiteCosts sites,
                     Unexplained *line_cost)
{
  g_autofree Unexplained *by_line = g_new0 (Unexplained, lines->n_lines);
  HlId own_file = profile->functions[cost->function].file;
  const HlLine *costliest = NULL;

  for (HlId i = 0; cost->in_libraries + cost->in_expressions > 0 && i < profile->n_locations; i++)
    {
      const HlLocation *at = &profile->locations[i];
      const HlLine *line =
          at->function == cost->function ? hl_lines_find (lines, at->file, at->line) : NULL;

      if (!line)
        continue;
      by_line[line - lines->lines].in_expressions += sites.in_expressions[i];
      if (cost->in_libraries > 0)
        by_line[line - lines->lines].in_libraries += sites.in_libraries[i];
    }

  *line_cost = (Unexplained){ 0 };
  for (guint i = 0; i < lines->n_lines; i++)
    {
      const HlLine *line = &lines->lines[i];

      by_line[i].self = cost->self > 0 ? line->self : 0;
      /* Callgrind gives inlined code the line of a system header, which the user cannot change. */
      if (add_up (&by_line[i]) > add_up (line_cost)
          && (line->file == own_file || !g_str_has_prefix (profile->files[line->file], "/usr/")))
        {
          *line_cost = by_line[i];
          costliest = line;
        }
    }
  return costliest;
}

static gboolean
lacks_debug_information (const HlDetection *self, HlId function)
{
  HlId module = self->profile->functions[function].module;

  return module != HL_NONE && self->profile->modules[module].state == HL_MODULE_FOUND
         && hl_detection_needs_debug_build (self, function);
}

/* Nearly any line of Python meets a built-in function or the garbage collector now and then. */
static gboolean
is_callee_worth_naming (const HlDetection *self, const Unexplained *cost)
{
  return !self->python || cost->in_libraries >= LEAST_LIBRARY_PART * add_up (cost);
}

/* Reports the function's costliest line if that has half of its cost, and otherwise all of it. */
static void
report_hot_code (HlDetection *self, const Unexplained *cost, SiteCosts sites)
{
  const HlCallGraph *graph = self->graph;
  HlId function = cost->function;
  g_autoptr (HlLines) lines = hl_lines_new (graph, function, HL_NONE, self->cancellable);
  double function_cost = add_up (cost);
  double least_line_cost =
      self->python ? LEAST_PYTHON_SHARE * self->python->total : LEAST_SHARE * graph->total;
  Unexplained of_line;
  double line_cost;
  const HlLine *line;
  gboolean knows_lines;
  HlFinding finding;

  if (!lines)
    return;
  line = find_costliest_line (self->profile, cost, lines, sites, &of_line);
  line_cost = add_up (&of_line);
  knows_lines = line && lines->has_self_costs;
  finding = (HlFinding){
    .place = { .function = function,
               .file = line ? line->file : self->profile->functions[function].file,
               .line = line ? line->line : 0 },
    .hot = { .is_mostly_library_calls = cost->in_libraries > function_cost / 2,
             .self_share = (graph->costs[function].self + cost->in_expressions) / graph->total,
             .line_share = knows_lines ? line_cost / graph->total : 0,
             .lacks_debug_information = lacks_debug_information (self, function) },
  };

  if (knows_lines && line_cost >= MAX (least_line_cost, function_cost / 2))
    {
      finding.type = HL_FINDING_HOT_LINE;
      finding.share = line_cost / graph->total;
      finding.hot.includes_library_calls = line_cost > line->self + of_line.in_expressions;
      if (finding.hot.includes_library_calls && is_callee_worth_naming (self, &of_line))
        finding.hot.costliest_callee = hl_entries_dup_costliest (self->entries, finding.place);
    }
  else
    {
      finding.type = HL_FINDING_HOT_FUNCTION;
      finding.share = function_cost / graph->total;
      finding.hot.includes_library_calls = cost->in_libraries > 0;
      if (finding.hot.includes_library_calls && is_callee_worth_naming (self, cost))
        finding.hot.costliest_callee =
            hl_entries_dup_costliest (self->entries, (HlFindingPlace){ .function = function });
    }
  hl_detection_add (self, finding);
}

/* Where other functions have files, one with neither file nor module is no code that the user
 * wrote, but something like the profiler's own entry. */
static gboolean
lacks_place (const HlProfile *profile, HlId function)
{
  return profile->n_files > 0 && profile->functions[function].file == HL_NONE
         && profile->functions[function].module == HL_NONE;
}

/* Returns what is left to explain of each function. That is nothing unless it is the user's. */
static Unexplained *
sum_unexplained (const HlDetection *self, SiteCosts sites)
{
  const HlProfile *profile = self->profile;
  Unexplained *costs = g_new0 (Unexplained, profile->n_functions);

  for (HlId i = 0; i < profile->n_locations; i++)
    {
      costs[profile->locations[i].function].in_libraries += sites.in_libraries[i];
      costs[profile->locations[i].function].in_expressions += sites.in_expressions[i];
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    {
      costs[f].function = f;
      if (!hl_detection_has_explained (self, f))
        costs[f].self = self->graph->costs[f].self;
      if (lacks_place (profile, f))
        costs[f].in_libraries = 0;
      if (!hl_detection_is_users (self, f) || hl_is_nameless (profile->functions[f].name))
        costs[f] = (Unexplained){ .function = f };
    }
  return costs;
}

/* Python's code is judged against its own total: imports and a runner such as pytest take the same
 * time however small the work is. And as nothing is inlined there, cost spreads over many small
 * functions, so the costliest is named even with less, if no finding so far is larger. */
static double
find_least_python_cost (const HlDetection *self, const Unexplained *costs)
{
  double least = LEAST_SHARE * self->python->work;
  double most = 0;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    most = MAX (most, add_up (&costs[f]));
  if (most > get_greatest_share (self) * self->graph->total)
    least = MIN (least, most);
  return MAX (least, LEAST_PYTHON_SHARE * self->python->total);
}

void
hl_detect_hot_code (HlDetection *self)
{
  g_autofree double *in_libraries = charge_library_calls (self);
  g_autofree double *in_expressions = charge_expressions (self);
  SiteCosts sites = { .in_expressions = in_expressions, .in_libraries = in_libraries };
  g_autofree Unexplained *costs = sum_unexplained (self, sites);
  double least_cost =
      self->python ? find_least_python_cost (self, costs) : LEAST_SHARE * self->graph->total;

  for (HlId f = 0; least_cost > 0 && f < self->profile->n_functions; f++)
    {
      Unexplained *cost = &costs[f];

      if (cost->self + cost->in_expressions >= least_cost
          && cost->in_libraries < LEAST_LIBRARY_PART * add_up (cost))
        cost->in_libraries = 0;
      if (add_up (cost) >= least_cost)
        report_hot_code (self, cost, sites);
    }
}

/* Returns the self cost of each function, less the time for which it is known to wait. Python's
 * libraries are left to hl_detect_hot_python_call(); but in a program that has no code of the
 * user's, each Python function gets the cost of the C functions that it calls. */
static double *
sum_busy_costs (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const gint64 *stack_self = hl_call_graph_get_private (self->graph)->stack_self;
  g_autofree gint64 *blocked_ns = hl_detection_sum_blocked_ns (self);
  double *busy = g_new (double, profile->n_functions);

  for (HlId f = 0; f < profile->n_functions; f++)
    busy[f] = self->graph->costs[f].self;
  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      const HlPythonCall *call = hl_detection_get_python_call (self, s);
      HlId function = hl_profile_get_stack_function (profile, s);
      gint64 blocked = blocked_ns ? blocked_ns[s] : 0;

      busy[function] -= self->is_claimed[s] || call ? stack_self[s] : blocked;
      if (call && !self->is_claimed[s] && !self->python->has_users_code)
        busy[call->interpreted != HL_NONE ? call->interpreted : function] +=
            stack_self[s] - blocked;
    }
  return busy;
}

/* Whether it is a named function of a library or the kernel, which does work for the program. */
static gboolean
is_working_library_function (const HlDetection *self, HlId function)
{
  HlOrigin origin = self->graph->origins[function];
  HlLibraryPurpose purpose = self->purposes[function];

  return !hl_detection_is_users (self, function) && origin != HL_ORIGIN_ARTIFICIAL
         && purpose != HL_PURPOSE_WAITING && purpose != HL_PURPOSE_PROFILER_OVERHEAD
         && !hl_is_nameless (self->profile->functions[function].name);
}

gboolean
hl_detection_would_lead (const HlDetection *self, double share)
{
  return share >= MAX (LEAST_SHARE, LEAST_LEAD * get_greatest_share (self));
}

/* A library's function can be hot while none of the user's is: many places may call it, or there
 * may be no code of the user's, as in an installed program. */
void
hl_detect_hot_library_function (HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  g_autofree double *busy = sum_busy_costs (self);
  HlId hottest = HL_NONE;
  double share = 0;

  for (HlId f = 0; f < self->profile->n_functions; f++)
    if (busy[f] > share * graph->total && is_working_library_function (self, f))
      {
        hottest = f;
        share = busy[f] / graph->total;
      }
  if (!hl_detection_would_lead (self, share))
    return;

  hl_detection_add (
      self, (HlFinding){
                .type = HL_FINDING_HOT_LIBRARY_FUNCTION,
                .share = share,
                .place = { .function = hottest, .file = self->profile->functions[hottest].file },
            });
}
