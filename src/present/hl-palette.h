/* The colour of a function, the same in every view and export: warm for the user's code, cool for
 * libraries, grey for the kernel. Dark text is readable on every one, in light and dark themes. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  float red, green, blue;
} HlColor;

/* The colour at `t`, from 0 to 1, of the way from one colour to another. */
HlColor hl_color_mix (const HlColor *from, const HlColor *to, float t);

/* `function` may be HL_NONE, for cells such as the root. */
HlColor hl_palette_get_color (const HlCallGraph *graph, HlId function);

G_END_DECLS
