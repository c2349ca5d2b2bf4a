/* The margin of the source, with each line's cost, counters and number. It belongs in a view whose
 * buffer is an HlSourceBuffer. A click emits the "activate" signal of every gutter renderer. */

#pragma once

#include <gtksourceview/gtksource.h>

#include "views/source/hl-source-place.h"

G_BEGIN_DECLS

/* The width of the cost, and of each counter. */
#define HL_GUTTER_COLUMN_CHARS 8

#define HL_TYPE_COST_GUTTER (hl_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (HlCostGutter, hl_cost_gutter, HL, COST_GUTTER, GtkSourceGutterRenderer)

/* `place` is borrowed until the next one is set. With NULL, only the numbers of lines are shown. */
void hl_cost_gutter_set_place (HlCostGutter *self, const HlSourcePlace *place);

G_END_DECLS
