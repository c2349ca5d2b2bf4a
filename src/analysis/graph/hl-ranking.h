/* The listed functions of a call graph in order, and ways to find one. Any thread may call these,
 * and each returns NULL if it is cancelled.
 */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RANK_BY_SELF,
  HL_RANK_BY_TOTAL,
  HL_RANK_BY_CALLS,
  HL_RANK_BY_COST_PER_CALL,
  HL_RANK_BY_NAME,
  HL_RANK_BY_MODULE,
} HlRankKey;

/* Returns an array of HlId. Numbers rank by size, whatever their signs. Blank values come last
 * either way; ties go to the costlier function. `is_wanted` has an entry for each function, or is
 * NULL for all. */
GArray *hl_rank_functions (const HlCallGraph *graph,
                           HlRankKey key,
                           gboolean is_ascending,
                           const guint8 *is_wanted,
                           GCancellable *cancellable);
/* The first `n` by self cost. `n_listed` is set to how many there are in all. */
GArray *
hl_rank_costliest (const HlCallGraph *graph, guint n, guint *n_listed, GCancellable *cancellable);

/* Ranks by a figure for each function, which is NAN where blank. */
GArray *hl_rank_by_values (const HlCallGraph *graph,
                           const double *values,
                           gboolean is_ascending,
                           const guint8 *is_wanted,
                           GCancellable *cancellable);

/* Returns an array of HlId, costliest first: the listed functions with this name or symbol or, if
 * there are none, with this name once parameters and template arguments are left out. */
GArray *hl_find_functions (const HlCallGraph *graph, const char *name, GCancellable *cancellable);
/* Returns, for each function, whether hl_find_functions() would find it. Without `costs`, those
 * that are not listed count too. */
guint8 *hl_mark_named_functions (const HlProfile *profile,
                                 const char *name,
                                 const HlFunctionCost *costs,
                                 GCancellable *cancellable);

G_END_DECLS
