/* The callers and callees around the selected function, as boxes and arrows. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_GRAPH_VIEW (hl_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (HlGraphView, hl_graph_view, HL, GRAPH_VIEW, HlView)

G_END_DECLS
