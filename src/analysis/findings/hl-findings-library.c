/* Library cost, counted by the call through which the user's code entered the library. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "analysis/graph/hl-arc-flow.h"
#include "present/hl-present.h"

#define LEAST_SHARE 0.08
#define LEAST_OVERHEAD 0.02
#define LEAST_TELLING_SHARE 0.03
#define MAX_NAMED 5

typedef struct
{
  double total;
  GHashTable *by_site;  /* from a location of the user's code to its cost, a double */
  GHashTable *by_entry; /* the same for the library's functions */
} Tally;

typedef struct
{
  const HlCallGraph *graph;
  const guint8 *rules; /* for each function */
  const guint8 *is_worker_wait;
  Tally *tallies;
  guint rule; /* that is flowing among arcs */
} Use;

static void
add_to (GHashTable *sums, HlId key, double cost)
{
  double *sum = g_hash_table_lookup (sums, GUINT_TO_POINTER (key));

  if (!sum)
    g_hash_table_insert (sums, GUINT_TO_POINTER (key), sum = g_new0 (double, 1));
  *sum += cost;
}

static void
charge (Use *use, guint rule, HlId site, HlId entry, double cost)
{
  Tally *tally = &use->tallies[rule];

  if (cost <= 0 || rule == 0)
    return;
  tally->total += cost;
  if (site != HL_NONE)
    add_to (tally->by_site, site, cost);
  if (entry != HL_NONE)
    add_to (tally->by_entry, entry, cost);
}

static gboolean
takes_site (const Use *use, guint rule, HlId site)
{
  const HlProfile *profile = use->graph->profile;

  return hl_library_rule_takes_caller (
      rule, site == HL_NONE ? NULL : profile->functions[profile->locations[site].function].name);
}

gint64 *
hl_sum_blocked_stacks (const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlId cpu = g_str_equal (profile->metrics[graph->metric].name, "wall")
                 ? hl_profile_find_metric (profile, "cpu")
                 : HL_NONE;
  gint64 *blocked = cpu != HL_NONE ? g_new0 (gint64, profile->n_stacks) : NULL;

  for (HlId i = 0; blocked && i < profile->n_samples; i++)
    blocked[profile->sample_stack[i]] +=
        MAX (0, hl_call_graph_weigh_sample (graph, graph->metric, i)
                    - hl_call_graph_weigh_sample (graph, cpu, i));
  return blocked;
}

typedef struct
{
  HlId site;  /* the user's innermost frame that is no callback of a rule; or HL_NONE */
  HlId entry; /* the function that decided the rule or, without one, the first below the site */
  guint rule;
} Context;

static gboolean
is_unnamed (const Use *use, HlId function)
{
  return function != HL_NONE
         && g_str_equal (use->graph->profile->functions[function].name, HL_UNKNOWN_FUNCTION);
}

/* What a library without names allocates or copies serves some purpose of its own. */
static gboolean
is_errand (const Use *use, guint rule, HlId entry)
{
  const char *kind = hl_library_rules[rule].kind;

  return (g_str_equal (kind, "allocation") || g_str_equal (kind, "copying"))
         && is_unnamed (use, entry);
}

/* Fortran's READ and WRITE enter their library without a name. What they go on to call tells their
 * purpose. */
static void
charge_unnamed (Use *use, GHashTable *by_site, GHashTable *entries)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    {
      double most = LEAST_TELLING_SHARE * *(double *) sum;
      guint best = 0;

      for (guint rule = 1; rule < hl_n_library_rules; rule++)
        {
          const double *cost = g_hash_table_lookup (use->tallies[rule].by_site, site);
          const char *kind = hl_library_rules[rule].kind;

          if (cost && *cost > most
              && (g_str_equal (kind, "parsing") || g_str_equal (kind, "logging")))
            most = *cost, best = rule;
        }
      charge (use, best, GPOINTER_TO_UINT (site),
              GPOINTER_TO_UINT (g_hash_table_lookup (entries, site)), *(double *) sum);
    }
}

static void
charge_stacks (Use *use)
{
  const HlCallGraphPrivate *graph = hl_call_graph_get_private (use->graph);
  const HlProfile *profile = use->graph->profile;
  g_autofree Context *contexts = g_new (Context, profile->n_stacks);
  g_autofree gint64 *blocked = hl_sum_blocked_stacks (use->graph);
  g_autoptr (GHashTable) unnamed = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) unnamed_entries = g_hash_table_new (NULL, NULL);

  for (HlId s = 0; s < profile->n_stacks; s = graph->stack_total[s] ? s + 1 : profile->stack_end[s])
    {
      HlId f = hl_profile_get_stack_function (profile, s), parent = profile->stack_parent[s];
      Context context = parent == HL_NONE ? (Context){ HL_NONE, HL_NONE } : contexts[parent];
      gint64 waited = blocked ? blocked[s] : 0;

      if (use->graph->origins[f] == HL_ORIGIN_USER
          && !hl_library_rules[context.rule].takes_callbacks)
        context = (Context){ profile->stack_location[s], HL_NONE };
      else if (context.rule == 0 && use->rules[f] != 0
               && takes_site (use, use->rules[f], context.site)
               && !is_errand (use, use->rules[f], context.entry))
        context.entry = f, context.rule = use->rules[f];
      else if (context.entry == HL_NONE && context.site != HL_NONE)
        context.entry = f;
      contexts[s] = context;
      if (use->is_worker_wait[s])
        continue;
      charge (use, HL_RULE_BLOCKED, context.site, context.entry == HL_NONE ? f : context.entry,
              waited);
      charge (use, context.rule, context.site, context.entry, graph->stack_self[s] - waited);
      if (context.rule == 0 && is_unnamed (use, context.entry))
        {
          add_to (unnamed, context.site, graph->stack_self[s] - waited);
          g_hash_table_insert (unnamed_entries, GUINT_TO_POINTER (context.site),
                               GUINT_TO_POINTER (context.entry));
        }
    }
  charge_unnamed (use, unnamed, unnamed_entries);
}

/* What reaches a function of another rule is part of that one's cost already. */
static void
on_arrival (HlId arc, HlId function, double amount, gpointer data)
{
  Use *use = data;
  const HlProfile *profile = use->graph->profile;
  HlId site = arc == HL_NONE ? HL_NONE : profile->arcs[arc].site;

  if ((site == HL_NONE || use->rules[profile->locations[site].function] == 0)
      && takes_site (use, use->rule, site))
    charge (use, use->rule, site, site != HL_NONE || use->rules[function] != 0 ? function : HL_NONE,
            amount);
}

/* For each function in a cycle, the measured cost of the calls to it from outside that. */
static gint64 *
sum_entering (const HlArcGraph *arcs)
{
  gint64 *sums = g_new0 (gint64, arcs->profile->n_functions);

  for (const HlEdge *edge = arcs->edges; edge < arcs->edges + arcs->n_edges; edge++)
    if (arcs->cycles_carry_cost && arcs->costs[edge->callee].is_in_cycle
        && !hl_arc_graph_is_inner (arcs, edge))
      sums[edge->callee] = hl_add_known (sums[edge->callee], MAX (edge->cost, 0));
  return sums;
}

/* A recursive function, such as deepcopy, is counted by those calls. */
static void
enter_cycles (Use *use, const gint64 *entering, const guint8 *is_through, double *amounts)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (use->graph)->arcs;

  for (HlId i = 0; i < arcs->profile->n_arcs; i++)
    {
      HlId f = arcs->profile->arcs[i].callee;
      HlEdge edge;

      if (use->rules[f] != use->rule || entering[f] <= MAX (arcs->costs[f].self, 0))
        continue;
      amounts[f] = 0;
      edge = hl_arc_graph_get_arc (arcs, i);
      if (hl_arc_graph_is_inner (arcs, &edge) || edge.cost <= 0)
        continue;
      if (is_through[edge.caller])
        amounts[edge.caller] += edge.cost;
      else
        on_arrival (i, f, edge.cost, use);
    }
}

static void
charge_arcs (Use *use)
{
  const HlCallGraph *graph = use->graph;
  guint n = graph->profile->n_functions;
  g_autofree guint8 *is_through = g_new (guint8, n);
  g_autofree double *amounts = g_new (double, n);
  g_autofree gint64 *entering = sum_entering (hl_call_graph_get_private (graph)->arcs);
  g_autoptr (HlArcFlow) flow = NULL;

  for (HlId f = 0; f < n; f++)
    is_through[f] = graph->origins[f] != HL_ORIGIN_USER && use->rules[f] == 0;
  for (use->rule = 1; use->rule < hl_n_library_rules; use->rule++)
    {
      double sum = 0;

      /* The total of a function in a cycle may be that of the whole cycle. */
      for (HlId f = 0; f < n; f++)
        sum += amounts[f] = use->rules[f] != use->rule ? 0
                            : graph->costs[f].is_in_cycle
                                ? MAX (graph->costs[f].self, entering[f])
                                : MAX (graph->costs[f].self, graph->costs[f].total);
      if (sum < LEAST_OVERHEAD * graph->total
          || (sum < LEAST_SHARE * graph->total && use->rule != HL_RULE_OVERHEAD))
        continue;
      flow = flow ? flow : hl_arc_flow_new (graph, is_through);
      enter_cycles (use, entering, is_through, amounts);
      hl_arc_flow_run (flow, amounts, on_arrival, use);
    }
}

/* Removes the costliest key, and returns its cost; 0 if there is none. */
static double
take_costliest (GHashTable *sums, HlId *key)
{
  gpointer candidate, sum;
  GHashTableIter iter;
  double most = 0;

  *key = HL_NONE;
  g_hash_table_iter_init (&iter, sums);
  while (g_hash_table_iter_next (&iter, &candidate, &sum))
    if (*(double *) sum > most)
      most = *(double *) sum, *key = GPOINTER_TO_UINT (candidate);
  g_hash_table_remove (sums, GUINT_TO_POINTER (*key));
  return most;
}

/* One line has a location for each of its calls. Returns the cost of the costliest line. */
static double
find_costliest_line (const HlProfile *profile, GHashTable *by_site, HlId *site)
{
  g_autoptr (GHashTable) by_line = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gpointer location, sum, first;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, by_site);
  while (g_hash_table_iter_next (&iter, &location, &sum))
    {
      const HlLocation *at = &profile->locations[GPOINTER_TO_UINT (location)];
      g_autofree char *line = g_strdup_printf ("%u %u %u", at->function, at->file, at->line);

      if (!g_hash_table_lookup_extended (firsts, line, NULL, &first))
        g_hash_table_insert (firsts, g_steal_pointer (&line), first = location);
      add_to (by_line, GPOINTER_TO_UINT (first), *(double *) sum);
    }
  return take_costliest (by_line, site);
}

static char *
list_entries (const HlCallGraph *graph, GHashTable *by_entry)
{
  g_autoptr (GString) names = g_string_new (NULL);
  double cost;
  HlId entry;

  for (guint i = 0;
       i < MAX_NAMED && (cost = take_costliest (by_entry, &entry)) > (i ? 0.005 * graph->total : 0);
       i++)
    {
      g_autofree char *name = hl_present_function (graph->profile, entry);
      g_autofree char *share = hl_finding_present_share (cost / graph->total);

      g_string_append_printf (names, "%s%s (%s)", i ? ", " : "", name, share);
    }
  return names->len ? g_strdup_printf (_ ("It is spent in %s."), names->str) : NULL;
}

static void
mark_explained (HlDetecting *self, const Tally *tally)
{
  gpointer site, sum;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, tally->by_site);
  while (g_hash_table_iter_next (&iter, &site, &sum))
    self->explained_calls[GPOINTER_TO_UINT (site)] += *(double *) sum;
}

static void
report (HlDetecting *self, const HlLibraryRule *rule, Tally *tally)
{
  HlId site;
  double most = find_costliest_line (self->profile, tally->by_site, &site) / tally->total;
  gboolean is_overhead = rule == &hl_library_rules[HL_RULE_OVERHEAD];
  /* A line that accounts for little of it would send the user to the wrong place. */
  HlFinding finding = hl_finding_at (self->profile, rule->kind, tally->total / self->graph->total,
                                     is_overhead || most < 0.1 ? HL_NONE : site);
  g_autofree char *share = hl_finding_present_share (finding.share);
  g_autofree char *place =
      finding.function != HL_NONE ? hl_finding_dup_place (&finding, self->profile) : NULL;

  if (!place)
    /* Translators: a share, and a purpose such as "copying memory" */
    finding.title = g_strdup_printf (_ ("%s goes to %s."), share, _ (rule->purpose));
  else
    finding.title = g_strdup_printf (
        /* Translators: a share, a purpose such as "copying memory", and a caller */
        most >= 0.85 ? _ ("%s goes to %s, nearly all from %s.")
        /* Translators: a share, a purpose, and a caller */
        : most > 0.5 ? _ ("%s goes to %s, mostly from %s.")
                     /* Translators: a share, a purpose, and a caller */
                     : _ ("%s goes to %s, the largest part from %s."),
        share, _ (rule->purpose), place);
  finding.evidence = list_entries (self->graph, tally->by_entry);
  finding.advice = g_strdup (_ (rule->advice));
  finding.is_caveat = is_overhead;
  mark_explained (self, tally);
  hl_detecting_add (self, finding);
}

void
hl_detect_library_use (HlDetecting *self)
{
  const HlCallGraph *graph = self->graph;
  g_autofree Tally *tallies = g_new0 (Tally, hl_n_library_rules);
  Use use = {
    .graph = graph, .rules = self->rules, .is_worker_wait = self->is_worker_wait, .tallies = tallies
  };

  if (!self->is_work)
    return;
  for (Tally *tally = tallies; tally < tallies + hl_n_library_rules; tally++)
    *tally = (Tally){ 0, g_hash_table_new_full (NULL, NULL, NULL, g_free),
                      g_hash_table_new_full (NULL, NULL, NULL, g_free) };

  (self->profile->shape == HL_SHAPE_STACKS ? charge_stacks : charge_arcs) (&use);
  for (guint rule = 0; rule < hl_n_library_rules; rule++)
    {
      if (tallies[rule].total
          >= (rule == HL_RULE_OVERHEAD ? LEAST_OVERHEAD : LEAST_SHARE) * graph->total)
        report (self, &hl_library_rules[rule], &tallies[rule]);
      g_hash_table_unref (tallies[rule].by_site);
      g_hash_table_unref (tallies[rule].by_entry);
    }
}
