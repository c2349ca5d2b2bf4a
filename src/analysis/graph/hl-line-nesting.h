/* The total of a line that holds several functions, in a profile of arcs. Private to analysis.
 *
 * Where one of them is reached from the line itself, as a lambda or a comprehension is, its cost is
 * also in that of the call, and must count once.
 */

#pragma once

#include "analysis/graph/hl-arc-graph.h"

G_BEGIN_DECLS

/* What one function costs on the line, with the calls that it makes there. */
typedef struct
{
  HlId function;
  gint64 total;
} HlLineShare;

typedef struct _HlLineNesting HlLineNesting;

/* The arcs must outlive it. */
HlLineNesting *hl_line_nesting_new (const HlArcGraph *arcs);
void hl_line_nesting_free (HlLineNesting *self);

/* `shares` has an HlLineShare for each function of the line, and `calls` an HlEdge for each pair of
 * caller and callee on it. Sets `is_estimated` if the arcs leave the total open. */
gint64 hl_line_nesting_sum (HlLineNesting *self,
                            const GArray *shares,
                            const GArray *calls,
                            gboolean *is_estimated);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLineNesting, hl_line_nesting_free)

G_END_DECLS
