/* Library cost by its purpose, such as parsing or sorting.
 *
 * Cost is counted by the call through which the user's code entered the library. The location of
 * that call is the "site", and the library's function is the "entry". What the library
 * does below an entry with a purpose is part of that purpose, whatever its names.
 */

#include "analysis/findings/hl-tally.h"

#include "analysis/findings/python/hl-python-calls.h"
#include "analysis/graph/hl-arc-flow.h"
#include "model/hl-profile-traits.h"

#define LEAST_SHARE 0.08
#define LEAST_OVERHEAD_SHARE 0.02
/* How much a site's named calls must cost, against its nameless ones, to show their purpose. */
#define LEAST_REVEALING_PART 0.03

static double
get_least_cost (const HlDetection *self, HlLibraryPurpose purpose)
{
  double share = purpose == HL_PURPOSE_PROFILER_OVERHEAD ? LEAST_OVERHEAD_SHARE : LEAST_SHARE;

  return share * self->graph->total;
}

static gboolean
applies_at_site (const HlProfile *profile, HlLibraryPurpose purpose, HlId site)
{
  const char *caller =
      site == HL_NONE ? NULL : profile->functions[profile->locations[site].function].name;

  return hl_library_rule_takes_caller (&hl_library_rules[purpose], caller);
}

/* Profiles of stacks */

/* The call into a library within which a stack lies. */
typedef struct
{
  HlId site;     /* the user's innermost frame that is no callback of the library; or HL_NONE */
  HlEntry entry; /* the function that gave the purpose or, without one, the first below the site */
} LibraryCall;

/* Whether a function of this purpose, deeper within the call, says what the call is for. */
static gboolean
gives_purpose (const HlProfile *profile, const LibraryCall *call, HlLibraryPurpose purpose)
{
  if (purpose == HL_PURPOSE_NONE)
    return FALSE;
  if (hl_library_rules[purpose].is_incidental && call->entry.is_nameless)
    return FALSE;
  return applies_at_site (profile, purpose, call->site);
}

static HlEntry
find_entry (const HlDetection *self, HlId stack)
{
  const HlProfile *profile = self->profile;
  HlId function = hl_profile_get_stack_function (profile, stack);
  HlId parent = profile->stack_parent[stack];
  HlEntry entry;

  if (parent != HL_NONE
      && self->graph->origins[hl_profile_get_stack_function (profile, parent)]
             != HL_ORIGIN_ARTIFICIAL)
    return hl_entries_find (self->entries, profile->stack_location[parent], function);

  entry = hl_entries_find (self->entries, HL_NONE, function);
  /* No caller says which system call it makes, but most are for files and sockets. */
  if (!hl_detection_is_users (self, function)
      && hl_is_system_call_stub (profile->functions[function].name))
    entry.purpose = HL_PURPOSE_SYSTEM_CALLS;
  return entry;
}

/* Python's user cannot change how the interpreter or a package allocates, copies or formats. So
 * what their line has called gives the purpose, and of the C functions below it only those that
 * wait or enter the kernel. */
static LibraryCall
enter_python_frame (const HlDetection *self, LibraryCall outer, HlId stack)
{
  HlId function = hl_profile_get_stack_function (self->profile, stack);
  LibraryCall call = { .site = self->python->stacks[stack].site,
                       .entry = hl_entries_find_python (self->entries, stack) };
  HlLibraryPurpose native = outer.entry.purpose;

  if (call.entry.purpose != HL_PURPOSE_NONE || hl_function_is_python (self->profile, function))
    return call;
  if (native == HL_PURPOSE_NONE)
    native = find_entry (self, stack).purpose;
  if (native == HL_PURPOSE_WAITING || native == HL_PURPOSE_SYSTEM_CALLS)
    call.entry.purpose = native;
  return call;
}

/* Returns the call of a stack, given that of its parent. */
static LibraryCall
enter_frame (const HlDetection *self, LibraryCall call, HlId stack)
{
  HlId function = hl_profile_get_stack_function (self->profile, stack);
  HlId parent = self->profile->stack_parent[stack];
  HlEntry entry;

  if (hl_detection_get_python_call (self, stack))
    return enter_python_frame (self, call, stack);
  if (parent != HL_NONE && hl_detection_get_python_call (self, parent))
    call.entry.purpose = HL_PURPOSE_NONE;

  if (hl_detection_is_users (self, function)
      && !hl_library_rules[call.entry.purpose].includes_callbacks)
    return (LibraryCall){ .site = self->profile->stack_location[stack], .entry.name = HL_NONE };
  if (call.entry.purpose != HL_PURPOSE_NONE)
    return call;

  entry = find_entry (self, stack);
  if (gives_purpose (self->profile, &call, entry.purpose))
    call.entry = entry;
  else if (call.entry.name == HL_NONE && call.site != HL_NONE)
    call.entry = (HlEntry){ .name = entry.name, .is_nameless = entry.is_nameless };
  return call;
}

/* Time that was measured as blocked is waiting, whatever the call is for. A server's is judged in
 * hl-findings-server.c. */
static void
tally_blocked (HlDetection *self,
               HlTally *waiting,
               const LibraryCall *call,
               HlId stack,
               gint64 cost)
{
  HlId function = hl_profile_get_stack_function (self->profile, stack);
  HlId entry = call->entry.name != HL_NONE ? call->entry.name : find_entry (self, stack).name;

  if (!self->is_server)
    hl_tally_add (waiting, call->site, entry, cost);
  else if (call->site != HL_NONE)
    self->explained_calls[call->site] += cost;
  /* A system call may be made by the user's own code, which is not hot for waiting there. */
  self->explained_self[function] += cost;
}

/* Whether it is clear what a function does for the program, even if it has no name. */
static gboolean
is_identified (const HlDetection *self, const LibraryCall *call, HlId stack)
{
  const HlProfile *profile = self->profile;
  HlId function = hl_profile_get_stack_function (profile, stack);

  if (call->entry.purpose != HL_PURPOSE_NONE || hl_detection_get_python_call (self, stack))
    return TRUE;
  return call->entry.name != HL_NONE && !call->entry.is_nameless
         && hl_is_c_library (hl_profile_get_module_name (profile, function));
}

/* Fortran's READ and WRITE enter their library at a function without a name. The cost of such a
 * call takes the purpose of the named functions that it goes on to call. `entries` maps each site
 * of `costs_by_site` to its entry. */
static void
tally_unknown_entries (HlTally *tallies, GHashTable *costs_by_site, GHashTable *entries)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, costs_by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    {
      double cost = *(double *) sum;
      double most = LEAST_REVEALING_PART * cost;
      HlTally *likeliest = NULL;

      for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
        {
          const double *named_cost = g_hash_table_lookup (tallies[purpose].by_site, site);

          if (hl_library_rules[purpose].claims_unknown_entries && named_cost && *named_cost > most)
            {
              most = *named_cost;
              likeliest = &tallies[purpose];
            }
        }
      if (likeliest)
        hl_tally_add (likeliest, GPOINTER_TO_UINT (site),
                      GPOINTER_TO_UINT (g_hash_table_lookup (entries, site)), cost);
    }
}

static void
tally_stacks (HlDetection *self, HlTally *tallies)
{
  const LibraryCall no_call = { .site = HL_NONE, .entry.name = HL_NONE };
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (self->graph);
  const HlProfile *profile = self->profile;
  g_autofree LibraryCall *calls = g_new (LibraryCall, profile->n_stacks);
  g_autofree gint64 *blocked_ns = hl_detection_sum_blocked_ns (self);
  g_autoptr (GHashTable) unknown_costs = hl_sums_new ();
  g_autoptr (GHashTable) unknown_entries = g_hash_table_new (NULL, NULL);
  guint n_visited = 0;

  /* The descendants of a stack without cost are passed over. */
  for (HlId s = 0; s < profile->n_stacks; s = graph->stack_total[s] ? s + 1 : profile->stack_end[s])
    {
      HlId parent = profile->stack_parent[s];
      HlId function = hl_profile_get_stack_function (profile, s);
      LibraryCall call = enter_frame (self, parent == HL_NONE ? no_call : calls[parent], s);
      gint64 blocked = blocked_ns ? blocked_ns[s] : 0;
      gint64 busy = graph->stack_self[s] - blocked;

      n_visited++;
      if (hl_is_cancelled_at (self->cancellable, n_visited))
        return;
      calls[s] = call;
      if (self->is_worker_wait[s] || graph->stack_self[s] == 0)
        continue;

      if (hl_is_nameless (profile->functions[function].name))
        self->identified_self[function] +=
            self->is_claimed[s] || is_identified (self, &call, s) ? graph->stack_self[s] : blocked;
      if (self->is_claimed[s])
        continue;
      if (blocked > 0)
        tally_blocked (self, &tallies[HL_PURPOSE_WAITING], &call, s, blocked);
      if (hl_detection_is_around_python (self, s))
        continue;
      /* What a server's thread runs in a call such as epoll_wait() is the cost of the call. */
      if (self->is_server && call.entry.purpose == HL_PURPOSE_WAITING)
        call.entry.purpose = HL_PURPOSE_SYSTEM_CALLS;
      if (call.entry.purpose != HL_PURPOSE_NONE)
        hl_tally_add (&tallies[call.entry.purpose], call.site, call.entry.name, busy);
      else if (call.entry.is_nameless)
        {
          hl_sums_add (unknown_costs, call.site, busy);
          g_hash_table_insert (unknown_entries, GUINT_TO_POINTER (call.site),
                               GUINT_TO_POINTER (call.entry.name));
        }
    }
  tally_unknown_entries (tallies, unknown_costs, unknown_entries);
}

/* Profiles of arcs */

/* The cost of one purpose, on its way up from the library's functions to their sites. */
typedef struct
{
  const HlDetection *detection;
  const guint8 *is_through; /* for each function, whether cost passes on to its callers */
  const gint64 *entering;   /* from sum_calls_into_cycles() */
  HlLibraryPurpose purpose;
  HlTally *tally;
} PurposeFlow;

static void
on_arrival (HlId arc, HlId function, double amount, gpointer data)
{
  const PurposeFlow *flow = data;
  const HlProfile *profile = flow->detection->profile;
  const guint8 *purposes = flow->detection->purposes;
  HlId site = arc == HL_NONE ? HL_NONE : profile->arcs[arc].site;
  gboolean is_entry = site != HL_NONE || purposes[function] != HL_PURPOSE_NONE;

  /* What reaches a caller that has a purpose is part of that caller's cost already. */
  if (site != HL_NONE && purposes[profile->locations[site].function] != HL_PURPOSE_NONE)
    return;
  if (applies_at_site (profile, flow->purpose, site))
    hl_tally_add (flow->tally, site,
                  is_entry ? hl_entries_find (flow->detection->entries, site, function).name
                           : HL_NONE,
                  amount);
}

/* Returns, for each function in a cycle, the measured cost of the calls to it from outside. */
static gint64 *
sum_calls_into_cycles (const HlArcGraph *arcs)
{
  gint64 *sums = g_new0 (gint64, arcs->profile->n_functions);

  for (const HlEdge *edge = arcs->edges; edge < arcs->edges + arcs->n_edges; edge++)
    if (arcs->cycles_carry_cost && arcs->costs[edge->callee].is_in_cycle
        && !hl_arc_graph_is_inner (arcs, edge))
      sums[edge->callee] = hl_add_known (sums[edge->callee], MAX (edge->cost, 0));
  return sums;
}

/* Sets the amount of each function: its whole cost if it has the flow's purpose, and otherwise 0.
 * Returns their sum. */
static double
fill_amounts (const PurposeFlow *flow, double *amounts)
{
  const HlDetection *detection = flow->detection;
  double sum = 0;

  for (HlId f = 0; f < detection->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &detection->graph->costs[f];

      if (detection->purposes[f] != flow->purpose)
        amounts[f] = 0;
      else if (cost->is_in_cycle) /* its total may be that of the whole cycle */
        amounts[f] = MAX (cost->self, flow->entering[f]);
      else
        amounts[f] = MAX (cost->self, cost->total);
      sum += amounts[f];
    }
  return sum;
}

/* A recursive function, such as deepcopy, is counted by the calls that enter its cycle. This moves
 * its amount to the functions that make those calls. */
static void
leave_cycles (PurposeFlow *flow, double *amounts)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (flow->detection->graph)->arcs;

  for (HlId i = 0; i < arcs->profile->n_arcs; i++)
    {
      HlId callee = arcs->profile->arcs[i].callee;
      HlEdge edge;

      if (flow->detection->purposes[callee] != flow->purpose
          || flow->entering[callee] <= MAX (arcs->costs[callee].self, 0))
        continue;
      amounts[callee] = 0;
      edge = hl_arc_graph_get_arc (arcs, i);
      if (hl_arc_graph_is_inner (arcs, &edge) || edge.cost <= 0)
        continue;
      if (flow->is_through[edge.caller])
        amounts[edge.caller] += edge.cost;
      else
        on_arrival (i, callee, edge.cost, flow);
    }
}

/* A function without a name needs none if it has a purpose, or is called within the C library. */
static void
identify_among_arcs (HlDetection *self)
{
  const HlProfile *profile = self->profile;

  for (const HlArc *arc = profile->arcs; arc < profile->arcs + profile->n_arcs; arc++)
    {
      HlId caller = profile->locations[arc->site].function;
      HlId callee = arc->callee;

      if (!hl_is_nameless (profile->functions[callee].name)
          || !hl_is_c_library (hl_profile_get_module_name (profile, callee)))
        continue;
      if (profile->functions[caller].module == profile->functions[callee].module
          || !hl_entries_find (self->entries, arc->site, callee).is_nameless)
        self->identified_self[callee] = self->graph->costs[callee].self;
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    if (self->purposes[f] != HL_PURPOSE_NONE)
      self->identified_self[f] = self->graph->costs[f].self;
}

static void
tally_arcs (HlDetection *self, HlTally *tallies)
{
  guint n_functions = self->profile->n_functions;
  g_autofree guint8 *is_through = g_new (guint8, n_functions);
  g_autofree double *amounts = g_new (double, n_functions);
  g_autofree gint64 *entering =
      sum_calls_into_cycles (hl_call_graph_get_private (self->graph)->arcs);
  g_autoptr (HlArcFlow) arc_flow = NULL;

  identify_among_arcs (self);
  for (HlId f = 0; f < n_functions; f++)
    is_through[f] = !hl_detection_is_users (self, f) && self->purposes[f] == HL_PURPOSE_NONE;
  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    {
      PurposeFlow flow = { .detection = self,
                           .is_through = is_through,
                           .entering = entering,
                           .purpose = purpose,
                           .tally = &tallies[purpose] };

      if (fill_amounts (&flow, amounts) < get_least_cost (self, purpose))
        continue;
      if (!arc_flow)
        arc_flow = hl_arc_flow_new (self->graph, is_through, self->cancellable);
      if (g_cancellable_is_cancelled (self->cancellable))
        return;
      leave_cycles (&flow, amounts);
      hl_arc_flow_run (arc_flow, amounts, on_arrival, &flow);
    }
}

/* From tallies to findings */

static void
mark_explained (HlDetection *self, const HlTally *tally)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, tally->by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    self->explained_calls[GPOINTER_TO_UINT (site)] += *(double *) sum;
}

static gboolean
is_in_python (const HlDetection *self, HlFindingPlace place)
{
  if (self->python)
    return place.function == HL_NONE || hl_function_is_python (self->profile, place.function);
  return hl_profile_has_trait (self->profile, HL_TRAIT_SLOWS_INTERPRETER);
}

static void
report (HlDetection *self, HlLibraryPurpose purpose, HlTally *tally)
{
  HlFinding finding = hl_tally_to_finding (tally, self, HL_FINDING_LIBRARY_USE);

  finding.library.purpose = purpose;
  finding.library.is_in_python = is_in_python (self, finding.place);
  if (purpose == HL_PURPOSE_PROFILER_OVERHEAD)
    {
      finding.is_caveat = TRUE;
      finding.place = HL_NOWHERE;
    }
  mark_explained (self, tally);
  hl_detection_add (self, finding);
}

void
hl_detect_library_use (HlDetection *self)
{
  HlTally tallies[HL_N_PURPOSES] = { 0 };

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    tallies[purpose] = hl_tally_new ();

  if (self->profile->shape == HL_SHAPE_STACKS)
    tally_stacks (self, tallies);
  else
    tally_arcs (self, tallies);

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    {
      if (tallies[purpose].total >= get_least_cost (self, purpose)
          && !g_cancellable_is_cancelled (self->cancellable))
        report (self, purpose, &tallies[purpose]);
      hl_tally_clear (&tallies[purpose]);
    }
}
