/* The flame graphs before and after, coloured by change: what is gone shows in the first, and what
 * is new in the second. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_FLAME_PAIR_VIEW (hl_flame_pair_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFlamePairView, hl_flame_pair_view, HL, FLAME_PAIR_VIEW, HlView)

G_END_DECLS
