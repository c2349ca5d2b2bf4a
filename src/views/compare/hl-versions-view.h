/* The selected function's source before and after, side by side, with the cost of each line. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_VERSIONS_VIEW (hl_versions_view_get_type ())
G_DECLARE_FINAL_TYPE (HlVersionsView, hl_versions_view, HL, VERSIONS_VIEW, HlView)

G_END_DECLS
