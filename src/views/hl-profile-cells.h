/* Fills the table cells that several views have: a function, a share, a change. */

#pragma once

#include "analysis/compare/hl-comparison.h"
#include "present/hl-palette.h"
#include "widgets/hl-table.h"

G_BEGIN_DECLS

static inline GdkRGBA
hl_color_to_rgba (HlColor color)
{
  return (GdkRGBA){ .red = color.red, .green = color.green, .blue = color.blue, .alpha = 1 };
}

/* The function's short name, beside its colour. */
void hl_fill_function_cell (HlTableCell *cell, const HlCallGraph *graph, HlId function);
/* A percentage of the whole, over a bar. HL_UNKNOWN leaves the cell blank. */
void hl_fill_share_cell (HlTableCell *cell,
                         const HlCallGraph *graph,
                         gint64 cost,
                         gboolean is_estimated);
/* The difference from the baseline, coloured by its verdict. */
void
hl_fill_change_cell (HlTableCell *cell, const HlComparison *comparison, const HlChange *change);

G_END_DECLS
