/* Between the call graph's view, its drawing and its input. */

#pragma once

#include "analysis/graph/hl-neighbourhood.h"
#include "state/hl-job.h"
#include "views/graph/hl-graph-layout.h"
#include "views/graph/hl-graph-view.h"

G_BEGIN_DECLS

#define HL_GRAPH_MARGIN_PX 8

struct _HlGraphView
{
  HlView parent_instance;

  GtkScrolledWindow *scroller;
  GtkWidget *area;
  GtkLabel *left_out;

  HlJob layout_job;
  /* Both are NULL, or the layout has a box for each function and an arrow for each link. */
  HlNeighbourhood *part;
  HlGraphLayout *layout;
  guint cursor; /* the box that the keyboard is on */
};

/* Returns a layout with sizes, yet to be placed. */
HlGraphLayout *hl_graph_view_measure (HlGraphView *self, const HlNeighbourhood *part);
void hl_graph_view_draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer view);
/* Makes the area as large as the graph at its smallest. */
void hl_graph_view_fit_area (HlGraphView *self);
/* Where a box is in the area. */
graphene_rect_t hl_graph_view_get_box (HlGraphView *self, guint position);

void hl_graph_view_class_init_input (GtkWidgetClass *klass);
void hl_graph_view_set_cursor (HlGraphView *self, guint position);

G_END_DECLS
