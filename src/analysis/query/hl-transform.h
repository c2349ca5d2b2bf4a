/* Reshapes a profile. A transform is a word of a query:
 *
 *   mine          Libraries' costs go to the lines of the user's code that called them.
 *   focus:NAME    Only that function and what it calls.
 *   merge:NAME    Its own cost goes to its callers.
 *   drop:NAME     All that is spent in it is left out.
 *   fold          A recursive call goes back to the outer one.
 *   group:module, group:file, group:class
 *
 * Among arcs, all but grouping are estimates, and keep only the query's metric.
 */

#pragma once

#include "analysis/query/hl-context.h"
#include "analysis/query/hl-query.h"

G_BEGIN_DECLS

#define HL_TRANSFORM_MINE "mine"

typedef enum
{
  HL_TRANSFORM_KIND_MINE,
  HL_TRANSFORM_KIND_FOLD,
  HL_TRANSFORM_KIND_BY_MODULE,
  HL_TRANSFORM_KIND_BY_FILE,
  HL_TRANSFORM_KIND_BY_CLASS,
  HL_TRANSFORM_KIND_FOCUS,
  HL_TRANSFORM_KIND_MERGE,
  HL_TRANSFORM_KIND_DROP,
  HL_TRANSFORM_KIND_UNKNOWN,
} HlTransformKind;

/* Applies the query's transforms in order. A name that the profile lacks matches nothing. `query`
 * and `context` may be NULL. It stops within milliseconds of the context being cancelled. */
HlProfile *
hl_transform (HlProfile *profile, const HlQuery *query, const HlContext *context, GError **error);

/* Whether the query has a transform that takes cost away, rather than moving it. */
gboolean hl_transforms_leave_cost_out (const HlQuery *query);

HlTransformKind hl_transform_get_kind (const char *transform);
/* The function that a transform names, or NULL. */
const char *hl_transform_get_name (const char *transform);

G_END_DECLS
