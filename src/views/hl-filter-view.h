/* What the query leaves out, as chips that a click removes. It takes no room without any. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_FILTER_VIEW (hl_filter_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFilterView, hl_filter_view, HL, FILTER_VIEW, HlView)

G_END_DECLS
