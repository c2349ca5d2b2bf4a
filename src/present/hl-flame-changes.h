/* How each node of one side's call tree fared on the other side of a comparison. It belongs to one
 * thread at a time, along with its tree. */

#pragma once

#include "analysis/compare/hl-comparison.h"
#include "analysis/graph/hl-call-tree.h"
#include "present/hl-palette.h"

G_BEGIN_DECLS

typedef struct _HlFlameChanges HlFlameChanges;

/* `tree` is top-down, is of the graph of `side`, and must outlive the result. Returns NULL if
 * cancelled. */
HlFlameChanges *hl_flame_changes_new (HlComparison *comparison,
                                      HlSide side,
                                      HlCallTree *tree,
                                      GCancellable *cancellable);
void hl_flame_changes_free (HlFlameChanges *self);

/* Blue for cheaper and orange for costlier, which the colour-blind tell apart too; grey for alike.
 */
HlColor hl_flame_changes_get_color (HlFlameChanges *self, HlId node);
/* As in "−1.4 s", "gone" or "new"; NULL for alike. */
char *hl_flame_changes_dup_mark (HlFlameChanges *self, HlId node);
/* A line on both costs. */
char *hl_flame_changes_describe (HlFlameChanges *self, HlId node);

G_END_DECLS
