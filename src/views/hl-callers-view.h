/* Who calls the selected function, and whom it calls. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_CALLERS_VIEW (hl_callers_view_get_type ())
G_DECLARE_FINAL_TYPE (HlCallersView, hl_callers_view, HL, CALLERS_VIEW, HlView)

G_END_DECLS
