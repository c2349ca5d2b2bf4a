/* The document's call tree as a flame graph, top-down or inverted. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_FLAME_VIEW (hl_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFlameView, hl_flame_view, HL, FLAME_VIEW, HlView)

/* Makes the view a flame chart, with time running across. Call it before the view is first shown.
 */
void hl_flame_view_order_by_time (HlView *view);

G_END_DECLS
