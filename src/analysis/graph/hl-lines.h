/* Costs by source line, and the calls that each line makes. Immutable; any thread may make one.
 * A profile that knows only where functions start has no lines. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  HlCall call; /* its function is the callee */
  gboolean is_inlined;
} HlLineCall;

typedef struct
{
  HlId file;
  guint32 line;
  HlId function;         /* the one to which most of the line's cost belongs */
  gboolean is_estimated; /* of the total */
  gint64 self;
  gint64 total; /* with the calls that it makes, where those are known; recursion counts once */
  guint n_calls;
  const HlLineCall *calls; /* costliest first */
} HlLine;

typedef struct
{
  HlId function; /* the one that they were asked for, or HL_NONE */
  guint n_lines;
  const HlLine *lines;     /* by file, then by line; only those with cost or calls */
  gboolean has_self_costs; /* without them, totals hold only the calls */
  gboolean has_estimated_self_costs;
} HlLines;

/* Whether self costs have lines. Some tools know only where a function starts, and write that line
 * for all of its cost. */
gboolean hl_has_line_costs (const HlProfile *profile);

/* The lines of one function in every file, those inlined from elsewhere too, if `file` is HL_NONE;
 * the lines of every function in one file, if `function` is HL_NONE. Returns NULL if cancelled. */
HlLines *
hl_lines_new (const HlCallGraph *graph, HlId function, HlId file, GCancellable *cancellable);
void hl_lines_free (HlLines *self);

/* Each search returns NULL if there is no such line. */
const HlLine *hl_lines_find (const HlLines *self, HlId file, guint32 line);
/* The line with the greatest total in `file`, or in any file if that is HL_NONE. */
const HlLine *hl_lines_find_hottest (const HlLines *self, HlId file);
/* The line that costs most by itself and through its calls to libraries. Lines that were inlined
 * from other files are left out. */
const HlLine *hl_lines_find_costliest_own (const HlLines *self, const HlCallGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLines, hl_lines_free)

G_END_DECLS
