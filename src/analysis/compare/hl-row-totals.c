/* Nearly every row has one function, whose total the graph knows. Only where some share a row are
 * the stacks or the arcs read again. */

#include "analysis/compare/hl-row-totals.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"

static void
sum_stacks (const HlCallGraph *graph,
            const HlId *row_of,
            guint n_rows,
            HlRowTotal *totals,
            GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  const gint64 *stack_total = hl_call_graph_get_private (graph)->stack_total;
  g_autofree HlId *covered_end = g_new0 (HlId, n_rows);

  for (guint row = 0; row < n_rows; row++)
    totals[row].cost = 0;
  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (cancellable, s); s++)
    {
      HlId row = row_of[hl_profile_get_stack_function (profile, s)];

      if (row != HL_NONE && hl_claim_subtree (profile, s, &covered_end[row]))
        totals[row].cost += stack_total[s];
    }
}

/* Arcs show where the functions of a row call each other directly, but not through a third. */
static void
discount_arcs (const HlArcGraph *arcs, const HlId *row_of, HlRowTotal *totals)
{
  for (const HlEdge *edge = arcs->edges; edge < arcs->edges + arcs->n_edges; edge++)
    {
      HlId row = row_of[edge->caller];

      if (row != HL_NONE && row == row_of[edge->callee] && edge->cost != HL_UNKNOWN
          && !hl_arc_graph_is_inner (arcs, edge))
        totals[row].cost -= hl_arc_graph_describe (arcs, edge).total;
    }
}

HlRowTotal *
hl_row_totals_new (const HlCallGraph *graph,
                   const HlId *row_of,
                   guint n_rows,
                   GCancellable *cancellable)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (graph)->arcs;
  HlRowTotal *totals = g_new0 (HlRowTotal, n_rows + 1);
  gboolean has_totals = !arcs;
  gboolean has_shared_rows = FALSE;

  for (HlId f = 0; f < graph->profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];
      HlRowTotal *total;

      has_totals |= cost->total != HL_UNKNOWN;
      if (row_of[f] == HL_NONE || cost->total == 0)
        continue;
      total = &totals[row_of[f]];
      has_shared_rows |= total->cost != 0;
      total->is_estimated |= cost->is_estimated || (arcs && total->cost != 0);
      total->cost += cost->total == HL_UNKNOWN ? NAN : (double) cost->total;
    }
  if (has_shared_rows && arcs)
    discount_arcs (arcs, row_of, totals);
  else if (has_shared_rows)
    sum_stacks (graph, row_of, n_rows, totals, cancellable);

  for (guint row = 0; arcs && row < n_rows; row++)
    /* A flat profile leaves out a function that only calls, so absence does not mean 0 there. */
    if (!has_totals)
      totals[row].cost = NAN;
    else if (totals[row].cost > (double) graph->magnitude)
      totals[row].cost = graph->magnitude;
  return totals;
}
