/* Splits the total of each line of Python into the time in the interpreter, in native code, and
 * waiting. Immutable; any thread may make one. */

#pragma once

#include "analysis/graph/hl-lines.h"

G_BEGIN_DECLS

typedef enum
{
  HL_TIME_PYTHON,  /* on a processor, with Python, its collector or its importer innermost */
  HL_TIME_NATIVE,  /* on a processor, with anything else innermost */
  HL_TIME_WAITING, /* always 0 if the metric is processor time */
  HL_N_TIME_KINDS,
} HlTimeKind;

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

/* Returns NULL if `self` is NULL, or the line is not of Python. */
const HlLineSplit *hl_line_splits_get (const HlLineSplits *self, const HlLine *line);
/* How many of the kinds the metric takes in: all, or all but waiting. */
guint hl_line_splits_count_kinds (const HlLineSplits *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLineSplits, hl_line_splits_free)

G_END_DECLS
