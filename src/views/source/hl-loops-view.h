/* The loops of the selected function, and what is known of the chosen one. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_LOOPS_VIEW (hl_loops_view_get_type ())
G_DECLARE_FINAL_TYPE (HlLoopsView, hl_loops_view, HL, LOOPS_VIEW, HlView)

G_END_DECLS
