/* Splits the total of each line by what its threads did: a line of Python into the interpreter,
 * native code and waiting, and any line of a parallel program into computing and the ways to wait.
 * Immutable; any thread may make one. */

#pragma once

#include "analysis/graph/hl-lines.h"
#include "analysis/parallel/hl-time-split.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 time_ns[HL_N_TIME_KINDS]; /* they add up to the line's total */
  /* For how long other threads waited while the line or its calls held the GIL; or HL_UNKNOWN. */
  gint64 gil_ns;
} HlLineSplit;

typedef struct _HlLineSplits HlLineSplits;

/* `lines` must be of `graph`; both are borrowed. Returns NULL if no line is split, as when the
 * metric is neither elapsed nor processor time, and if cancelled. */
HlLineSplits *
hl_line_splits_new (const HlCallGraph *graph, const HlLines *lines, GCancellable *cancellable);
void hl_line_splits_free (HlLineSplits *self);

/* Returns NULL if `self` is NULL, or if other lines are of Python and this one is not. */
const HlLineSplit *hl_line_splits_get (const HlLineSplits *self, const HlLine *line);
/* Whether the lines are split into a kind. The others are 0. */
gboolean hl_line_splits_has_kind (const HlLineSplits *self, HlTimeKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLineSplits, hl_line_splits_free)

G_END_DECLS
