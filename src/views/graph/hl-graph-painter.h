/* Measures and draws the boxes and arrows of a call graph, in the font and colours of a widget. */

#pragma once

#include <gtk/gtk.h>

#include "analysis/graph/hl-neighbourhood.h"
#include "views/graph/hl-graph-layout.h"

G_BEGIN_DECLS

typedef struct
{
  GtkWidget *widget;
  const HlNeighbourhood *part;
  const HlGraphLayout *layout; /* with a box for each function and an arrow for each link */
  HlId focused_box;            /* it gets a dotted ring; or HL_NONE */
} HlGraphScene;

/* Returns a layout with the sizes of boxes and labels, yet to be placed. */
HlGraphLayout *hl_graph_measure (GtkWidget *widget, const HlNeighbourhood *part);
/* Draws in the layout's own coordinates. The first box, at the centre of the part, gets a ring. */
void hl_graph_paint (const HlGraphScene *scene, cairo_t *cr);

G_END_DECLS
