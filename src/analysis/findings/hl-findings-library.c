/* Library cost by its purpose, such as parsing or sorting.
 *
 * Cost is counted by the call through which the user's code entered the library. The location of
 * that call is the "site", and the library's function is the "entry".
 */

#include "analysis/findings/hl-detection-private.h"

#include "analysis/graph/hl-arc-flow.h"

#define LEAST_SHARE 0.08
#define LEAST_OVERHEAD_SHARE 0.02
/* Of the entries after the costliest, only those with more than this share are listed. */
#define LEAST_ENTRY_SHARE 0.005
/* To point to a line with a smaller part of the cost would send the user to the wrong place. */
#define LEAST_LINE_PART 0.1
/* How much a site's named calls must cost, against its nameless ones, to show their purpose. */
#define LEAST_REVEALING_PART 0.03

/* Sums of cost by id, in a hash table: most locations and functions have none. */

static GHashTable *
sums_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static void
sums_add (GHashTable *sums, HlId id, double cost)
{
  double *sum = g_hash_table_lookup (sums, GUINT_TO_POINTER (id));

  if (!sum)
    {
      sum = g_new0 (double, 1);
      g_hash_table_insert (sums, GUINT_TO_POINTER (id), sum);
    }
  *sum += cost;
}

/* Removes the greatest sum, and returns it and its id; 0 and HL_NONE if there is none. */
static double
sums_take_greatest (GHashTable *sums, HlId *id)
{
  gpointer key, sum;
  GHashTableIter iter;
  double greatest = 0;

  *id = HL_NONE;
  g_hash_table_iter_init (&iter, sums);
  while (g_hash_table_iter_next (&iter, &key, &sum))
    if (*(double *) sum > greatest)
      {
        greatest = *(double *) sum;
        *id = GPOINTER_TO_UINT (key);
      }
  g_hash_table_remove (sums, GUINT_TO_POINTER (*id));
  return greatest;
}

/* The cost of one purpose. */
typedef struct
{
  double total;
  GHashTable *by_site;
  GHashTable *by_entry;
} Tally;

/* `site` and `entry` may be HL_NONE. */
static void
tally_add (Tally *tally, HlId site, HlId entry, double cost)
{
  if (cost <= 0)
    return;
  tally->total += cost;
  if (site != HL_NONE)
    sums_add (tally->by_site, site, cost);
  if (entry != HL_NONE)
    sums_add (tally->by_entry, entry, cost);
}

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
  HlId site;  /* the user's innermost frame that is no callback of the library; or HL_NONE */
  HlId entry; /* the function that gave the purpose or, without one, the first below the site */
  HlLibraryPurpose purpose;
} LibraryCall;

static gboolean
has_unknown_entry (const HlProfile *profile, const LibraryCall *call)
{
  return call->entry != HL_NONE
         && g_str_equal (profile->functions[call->entry].name, HL_UNKNOWN_FUNCTION);
}

/* Whether a function of this purpose, deeper within the call, says what the call is for. */
static gboolean
gives_purpose (const HlProfile *profile, const LibraryCall *call, HlLibraryPurpose purpose)
{
  if (call->purpose != HL_PURPOSE_NONE || purpose == HL_PURPOSE_NONE)
    return FALSE;
  if (hl_library_rules[purpose].is_incidental && has_unknown_entry (profile, call))
    return FALSE;
  return applies_at_site (profile, purpose, call->site);
}

/* Returns the call of a stack, given that of its parent. */
static LibraryCall
enter_frame (const HlDetection *self, LibraryCall call, HlId stack)
{
  HlId function = hl_profile_get_stack_function (self->profile, stack);

  if (hl_detection_is_users (self, function) && !hl_library_rules[call.purpose].includes_callbacks)
    return (LibraryCall){ .site = self->profile->stack_location[stack], .entry = HL_NONE };

  if (gives_purpose (self->profile, &call, self->purposes[function]))
    {
      call.entry = function;
      call.purpose = self->purposes[function];
    }
  else if (call.entry == HL_NONE && call.site != HL_NONE)
    call.entry = function;
  return call;
}

/* Fortran's READ and WRITE enter their library at a function without a name. The cost of such a
 * call takes the purpose of the named functions that it goes on to call. `entries` maps each site
 * of `costs_by_site` to its entry. */
static void
tally_unknown_entries (Tally *tallies, GHashTable *costs_by_site, GHashTable *entries)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, costs_by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    {
      double cost = *(double *) sum;
      double most = LEAST_REVEALING_PART * cost;
      Tally *likeliest = NULL;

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
        tally_add (likeliest, GPOINTER_TO_UINT (site),
                   GPOINTER_TO_UINT (g_hash_table_lookup (entries, site)), cost);
    }
}

static void
tally_stacks (const HlDetection *self, Tally *tallies)
{
  const LibraryCall no_call = { .site = HL_NONE, .entry = HL_NONE };
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (self->graph);
  const HlProfile *profile = self->profile;
  g_autofree LibraryCall *calls = g_new (LibraryCall, profile->n_stacks);
  g_autofree gint64 *blocked_ns = hl_detection_sum_blocked_ns (self);
  g_autoptr (GHashTable) unknown_costs = sums_new ();
  g_autoptr (GHashTable) unknown_entries = g_hash_table_new (NULL, NULL);
  guint n_visited = 0;

  /* The descendants of a stack without cost are passed over. */
  for (HlId s = 0; s < profile->n_stacks; s = graph->stack_total[s] ? s + 1 : profile->stack_end[s])
    {
      HlId parent = profile->stack_parent[s];
      LibraryCall call = enter_frame (self, parent == HL_NONE ? no_call : calls[parent], s);
      gint64 blocked = blocked_ns ? blocked_ns[s] : 0;
      gint64 busy = graph->stack_self[s] - blocked;

      n_visited++;
      if (hl_is_cancelled_at (self->cancellable, n_visited))
        return;
      calls[s] = call;
      if (self->is_worker_wait[s])
        continue;

      /* Time that was measured as blocked is waiting, whatever the call is for. */
      tally_add (&tallies[HL_PURPOSE_WAITING], call.site,
                 call.entry != HL_NONE ? call.entry : hl_profile_get_stack_function (profile, s),
                 blocked);
      if (call.purpose != HL_PURPOSE_NONE)
        tally_add (&tallies[call.purpose], call.site, call.entry, busy);
      else if (has_unknown_entry (profile, &call))
        {
          sums_add (unknown_costs, call.site, busy);
          g_hash_table_insert (unknown_entries, GUINT_TO_POINTER (call.site),
                               GUINT_TO_POINTER (call.entry));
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
  Tally *tally;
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
    tally_add (flow->tally, site, is_entry ? function : HL_NONE, amount);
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

static void
tally_arcs (const HlDetection *self, Tally *tallies)
{
  guint n_functions = self->profile->n_functions;
  g_autofree guint8 *is_through = g_new (guint8, n_functions);
  g_autofree double *amounts = g_new (double, n_functions);
  g_autofree gint64 *entering =
      sum_calls_into_cycles (hl_call_graph_get_private (self->graph)->arcs);
  g_autoptr (HlArcFlow) arc_flow = NULL;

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

/* A line has a site for each of its calls. Returns the cost of the costliest line, and sets `site`
 * to one of that line's. */
static double
find_costliest_line (const HlProfile *profile, GHashTable *by_site, HlId *site)
{
  g_autoptr (GHashTable) by_first_site = sums_new ();
  g_autoptr (GHashTable) first_sites =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gpointer location, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &location, &sum))
    {
      const HlLocation *at = &profile->locations[GPOINTER_TO_UINT (location)];
      g_autofree char *line = g_strdup_printf ("%u %u %u", at->function, at->file, at->line);
      gpointer first;

      if (!g_hash_table_lookup_extended (first_sites, line, NULL, &first))
        {
          first = location;
          g_hash_table_insert (first_sites, g_steal_pointer (&line), first);
        }
      sums_add (by_first_site, GPOINTER_TO_UINT (first), *(double *) sum);
    }
  return sums_take_greatest (by_first_site, site);
}

static void
take_costliest_entries (GHashTable *by_entry, gint64 total, HlLibraryFacts *facts)
{
  while (facts->n_entries < HL_MAX_LIBRARY_ENTRIES)
    {
      double least_cost = facts->n_entries == 0 ? 0 : LEAST_ENTRY_SHARE * total;
      HlId entry;
      double cost = sums_take_greatest (by_entry, &entry);

      if (cost <= least_cost)
        return;
      facts->entries[facts->n_entries].function = entry;
      facts->entries[facts->n_entries].share = cost / total;
      facts->n_entries++;
    }
}

static void
mark_explained (HlDetection *self, const Tally *tally)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, tally->by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    self->explained_calls[GPOINTER_TO_UINT (site)] += *(double *) sum;
}

static void
report (HlDetection *self, HlLibraryPurpose purpose, const Tally *tally)
{
  HlFinding finding = {
    .type = HL_FINDING_LIBRARY_USE,
    .share = tally->total / self->graph->total,
    .place = HL_NOWHERE,
    .is_caveat = purpose == HL_PURPOSE_PROFILER_OVERHEAD,
    .library = { .purpose = purpose },
  };
  HlId site;
  double line_part = find_costliest_line (self->profile, tally->by_site, &site) / tally->total;

  if (!finding.is_caveat && line_part >= LEAST_LINE_PART)
    {
      finding.place = hl_place_of_location (self->profile, site);
      finding.library.part_from_place = line_part;
    }
  take_costliest_entries (tally->by_entry, self->graph->total, &finding.library);
  mark_explained (self, tally);
  hl_detection_add (self, finding);
}

void
hl_detect_library_use (HlDetection *self)
{
  Tally tallies[HL_N_PURPOSES] = { 0 };

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    tallies[purpose] = (Tally){ .by_site = sums_new (), .by_entry = sums_new () };

  if (self->profile->shape == HL_SHAPE_STACKS)
    tally_stacks (self, tallies);
  else
    tally_arcs (self, tallies);

  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    {
      if (tallies[purpose].total >= get_least_cost (self, purpose)
          && !g_cancellable_is_cancelled (self->cancellable))
        report (self, purpose, &tallies[purpose]);
      g_hash_table_unref (tallies[purpose].by_site);
      g_hash_table_unref (tallies[purpose].by_entry);
    }
}
