/* The callers and callees around the selected function, as boxes and arrows. */

#pragma once

#include "analysis/graph/hl-neighbourhood.h"
#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_GRAPH_VIEW (hl_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (HlGraphView, hl_graph_view, HL, GRAPH_VIEW, HlView)

/* The functions and calls on show, or NULL. */
const HlNeighbourhood *hl_graph_view_get_neighbourhood (HlGraphView *self);
/* The widget that the graph is drawn on. */
GtkWidget *hl_graph_view_get_area (HlGraphView *self);
/* Where in that widget a function's box is, by its position in the neighbourhood. */
graphene_rect_t hl_graph_view_get_box (HlGraphView *self, guint position);

G_END_DECLS
