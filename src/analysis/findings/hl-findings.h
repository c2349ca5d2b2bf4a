/* Finds what stands out in a profile. A wrong finding is worse than none. */

#pragma once

#include "analysis/findings/hl-finding.h"
#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* Returns an array of HlFinding, the largest part of the run first; or NULL if it was cancelled.
 * It reads the program's debug information, and blocks. `cancellable` may be NULL. */
GArray *hl_detect_findings (const HlCallGraph *graph, GCancellable *cancellable);

/* Whether the costs of a graph are shares of a whole, on which nearly all findings rest. */
typedef enum
{
  HL_SHARES_DEFINED,
  HL_SHARES_NO_COST,
  HL_SHARES_NEGATIVE_COSTS,
} HlSharesState;

HlSharesState hl_check_shares (const HlCallGraph *graph);

G_END_DECLS
