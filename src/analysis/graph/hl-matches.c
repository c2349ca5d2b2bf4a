/* Among stacks, the cost of the matches is that of the outermost ones. Among arcs it is known only
 * within bounds, and is estimated between those. */

#include "analysis/graph/hl-matches.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"

/* In the cycles of real programs, shares settle to well under a percent within so many sweeps. */
#define CYCLE_SWEEPS 16

static gint64
sum_stacks (const HlCallGraphPrivate *graph, const guint8 *is_match)
{
  const HlProfile *profile = graph->public.profile;
  gint64 total = 0;

  for (HlId s = 0; s < profile->n_stacks;)
    if (is_match[hl_profile_get_stack_function (profile, s)])
      {
        total += graph->stack_total[s];
        s = profile->stack_end[s];
      }
    else
      s++;
  return total;
}

/* Which part of a function's cost is spent in or under a match, given that part of its callees. */
static double
find_part_inside (const HlArcGraph *arcs, HlId f, const double *inside)
{
  double cost = 0;

  for (HlId i = arcs->outgoing_start[f]; i < arcs->outgoing_start[f + 1]; i++)
    if (arcs->edges[i].cost > 0)
      cost += arcs->edges[i].cost * inside[arcs->edges[i].callee];
  return arcs->outflow[f] > 0 ? MIN (cost / arcs->outflow[f], 1) : 0;
}

/* Arcs cannot tell how often one match runs inside another, so this assumes, as the call tree does,
 * that every path divides as the whole does. */
static double
estimate_from_arcs (const HlArcGraph *arcs, const guint8 *is_match, GCancellable *cancellable)
{
  g_autofree double *inside = g_new0 (double, arcs->profile->n_functions);
  double total = 0;

  for (guint i = 0; i < arcs->n_components && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlComponent *c = &arcs->components[i];
      const HlId *members = &arcs->members[c->first_member];
      guint n_sweeps = c->n_members > 1 ? CYCLE_SWEEPS : 1;
      double cost = 0, whole = 0;

      for (guint sweep = 0; sweep < n_sweeps; sweep++)
        for (guint m = 0;
             m < c->n_members && !hl_is_cancelled_at (cancellable, c->first_member + m); m++)
          inside[members[m]] =
              is_match[members[m]] ? 1 : find_part_inside (arcs, members[m], inside);

      for (guint m = 0; m < c->n_members; m++)
        {
          cost += inside[members[m]] * arcs->outflow[members[m]];
          whole += arcs->outflow[members[m]];
        }
      for (guint m = 0; whole > 0 && !arcs->cycles_carry_cost && m < c->n_members; m++)
        inside[members[m]] = cost / whole;
      if (whole > 0 && c->total > c->entry_cost)
        total += cost / whole * ((double) c->total - c->entry_cost);
    }
  return total;
}

static void
sum_arcs (HlMatches *self, const HlCallGraphPrivate *graph, GCancellable *cancellable)
{
  gint64 selves = 0, totals = 0, greatest = 0, least, most;

  for (HlId f = 0; f < graph->public.profile->n_functions; f++)
    if (self->is_match[f])
      {
        const HlFunctionCost *cost = &graph->public.costs[f];

        selves += cost->self;
        totals = hl_add_known (totals, MAX (cost->total, cost->self));
        greatest = MAX (greatest, cost->total);
        self->is_estimated |= cost->is_estimated;
      }

  most = MIN (totals, graph->arcs->limit);
  least = MIN (MAX (selves, greatest), most);
  self->total = least;
  if (least < most)
    {
      double estimate = estimate_from_arcs (graph->arcs, self->is_match, cancellable);

      self->total = estimate >= (double) most ? most : MAX (least, llround (MAX (estimate, 0)));
      self->is_estimated = TRUE;
    }
}

HlMatches *
hl_matches_new (const HlCallGraph *graph, const char *text, GCancellable *cancellable)
{
  const HlCallGraphPrivate *private;
  const HlProfile *profile;
  g_autoptr (HlMatches) self = g_atomic_rc_box_new0 (HlMatches);
  guint8 *is_match;
  g_autofree char *pattern = NULL;
  g_autoptr (GRegex) regex = NULL;

  g_return_val_if_fail (graph != NULL && text != NULL, NULL);

  private = hl_call_graph_get_private (graph);
  profile = graph->profile;
  is_match = g_new0 (guint8, profile->n_functions);
  pattern = g_regex_escape_string (text, -1);
  regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  for (HlId f = 0; regex && f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (graph->costs[f].is_listed && g_regex_match (regex, profile->functions[f].name, 0, NULL))
      {
        is_match[f] = TRUE;
        self->n_matches++;
      }

  self->is_match = is_match;
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;
  if (private->arcs)
    sum_arcs (self, private, cancellable);
  else
    self->total = sum_stacks (private, is_match);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

HlMatches *
hl_matches_ref (HlMatches *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_matches (gpointer data)
{
  g_free ((gpointer) ((HlMatches *) data)->is_match);
}

void
hl_matches_unref (HlMatches *self)
{
  g_atomic_rc_box_release_full (self, clear_matches);
}
