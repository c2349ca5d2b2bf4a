/* How each node of one side's call tree fared on the other side of a comparison. It belongs to one
 * thread at a time, along with its tree. */

#pragma once

#include "analysis/compare/hl-comparison.h"
#include "analysis/graph/hl-call-tree.h"
#include "present/hl-palette.h"

G_BEGIN_DECLS

typedef struct _HlRival HlRival;

/* `tree` is top-down, is of the graph of `side`, and must outlive the result. Returns NULL if
 * cancelled. */
HlRival *
hl_rival_new (HlComparison *comparison, HlSide side, HlCallTree *tree, GCancellable *cancellable);
void hl_rival_free (HlRival *self);

/* Blue for cheaper and orange for costlier, which the colour-blind tell apart too; grey for alike.
 */
HlColor hl_rival_get_color (HlRival *self, HlId node);
/* As in "−1.4 s", "gone" or "new"; NULL for alike. */
char *hl_rival_dup_mark (HlRival *self, HlId node);
/* A line on both costs. */
char *hl_rival_describe (HlRival *self, HlId node);

G_END_DECLS
