/* What a query takes in, as a profile of its own, in the shape that a file format needs.
 *
 * The query's metric is the excerpt's default. These fail only past a limit, or if cancelled.
 */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* The name of the root of stacks that were not measured. */
#define HL_ESTIMATED_STACK "(estimated stacks)"

typedef enum
{
  HL_EXCERPT_FUNCTIONS, /* one sample for each stack of functions, without lines */
  HL_EXCERPT_THREADS,   /* one for each stack and thread */
  HL_EXCERPT_TIMES,     /* every sample */
} HlExcerptDetail;

/* Keeps the profile's shape, and all else that it can. */
HlProfile *hl_excerpt_new (HlCallGraph *graph, GCancellable *cancellable, GError **error);
/* Stacks that are estimated have only the query's metric. */
HlProfile *hl_excerpt_new_stacks (HlCallGraph *graph,
                                  HlExcerptDetail detail,
                                  GCancellable *cancellable,
                                  GError **error);
/* Every arc has a cost for every metric, which is 0 where there is none to tell. */
HlProfile *hl_excerpt_new_arcs (HlCallGraph *graph, GCancellable *cancellable, GError **error);

G_END_DECLS
