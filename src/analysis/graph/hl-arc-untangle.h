/* The costs of a graph's edges with its cycles taken out, so that a tree can be split from them.
 * Private to analysis.
 *
 * A call in a cycle counts the calls nested in it again. Taking that much off each edge around the
 * cycle leaves every function's own cost, and every edge outside the cycle, as they were measured.
 */

#pragma once

#include "analysis/graph/hl-arc-graph.h"

G_BEGIN_DECLS

/* No cost is below 0. */
typedef struct
{
  gint64 *edge_costs;
  gint64 *root_costs; /* for each function: what no caller explains */
  gint64 *totals;     /* for each function: its self cost, and its edges' costs */
} HlUntangled;

/* If it is cancelled, the result is fit only to be cleared. */
HlUntangled hl_arc_graph_untangle (const HlArcGraph *arcs, GCancellable *cancellable);
void hl_untangled_clear (HlUntangled *self);

G_END_DECLS
