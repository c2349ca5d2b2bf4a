/* The total costs of a comparison's rows in one graph. Private to analysis. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  double cost; /* NAN if the format does not tell */
  gboolean is_estimated;
} HlRowTotal;

/* Returns the total of each row. `row_of` has a row, or HL_NONE, for each function. Several may
 * share one, as a function and its clones do; what one spends in another counts once. The totals
 * are unfinished if it is cancelled. */
HlRowTotal *hl_row_totals_new (const HlCallGraph *graph,
                               const HlId *row_of,
                               guint n_rows,
                               GCancellable *cancellable);

G_END_DECLS
