/* Each function's cost before and after, the greatest change first. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_CHANGES_VIEW (hl_changes_view_get_type ())
G_DECLARE_FINAL_TYPE (HlChangesView, hl_changes_view, HL, CHANGES_VIEW, HlView)

G_END_DECLS
