/* Finds the function to which a line of V8's optimised code belongs.
 *
 * For code that was inlined, V8 writes the right line and column, but no function, and the file of
 * the outer one. However, only a function that has run often is inlined, and such a one has
 * baseline code, for which V8 lists every line and column of that function alone. So the pair is
 * looked up among those. */

#pragma once

#include "symbols/jit/hl-jit-dump.h"

G_BEGIN_DECLS

typedef struct _HlV8Positions HlV8Positions;

HlV8Positions *hl_v8_positions_new (void);
void hl_v8_positions_free (HlV8Positions *self);

/* Notes that a function, which the caller numbers, has code at a line and column. */
void hl_v8_positions_add (HlV8Positions *self, HlId function, guint32 line, guint32 column);

/* `lines` are those of optimised code of the function `outer`. Returns the function of the one at
 * `index`, or HL_NONE if that cannot be told. */
HlId hl_v8_positions_find_owner (HlV8Positions *self,
                                 HlId outer,
                                 const HlJitLine *lines,
                                 guint n_lines,
                                 guint index);

G_END_DECLS
