/* Reshapes a profile. A transform is a word of a query:
 *
 *   mine          Libraries' costs go to the lines of the user's code that called them.
 *   focus:NAME    Only that function and what it calls.
 *   merge:NAME    Its own cost goes to its callers.
 *   drop:NAME     All that is spent in it is left out.
 *   fold          A recursive call goes back to the outer one.
 *   group:module, group:file, group:class
 *
 * Among arcs, all but grouping are estimates, and leave the query's metric alone.
 */

#pragma once

#include "analysis/query/hl-context.h"
#include "analysis/query/hl-query.h"

G_BEGIN_DECLS

#define HL_TRANSFORM_MINE "mine"

/* Applies the query's transforms in order. A name that the profile lacks matches nothing. */
HlProfile *
hl_transform (HlProfile *profile, const HlQuery *query, const HlContext *context, GError **error);

/* Whether the query has a transform that takes cost away, rather than moving it. */
gboolean hl_transforms_leave_cost_out (const HlQuery *query);

/* The function that a transform names, or NULL. */
const char *hl_transform_get_name (const char *transform);
/* For a chip, as in "Focus on parse". */
char *hl_transform_describe (const char *transform);

G_END_DECLS
