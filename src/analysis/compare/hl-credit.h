/* Finds the function whose total cost explains a change better than any self cost does, such as one
 * that now calls less. Private to analysis. */

#pragma once

#include "analysis/compare/hl-comparison.h"

G_BEGIN_DECLS

/* Returns its row, or HL_NONE. `direction` is faster or slower, and no change under `least` counts.
 * It goes by the figures alone; whether they are beyond noise is for the row's verdict.
 * Every function must still have a row. */
HlId hl_comparison_find_credited (const HlComparison *self, HlVerdict direction, double least);

G_END_DECLS
