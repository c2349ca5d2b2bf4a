/* The call tree as an outline, top-down or bottom-up. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_TREE_VIEW (hl_tree_view_get_type ())
G_DECLARE_FINAL_TYPE (HlTreeView, hl_tree_view, HL, TREE_VIEW, HlView)

G_END_DECLS
