/* Between the flame graph's drawing and its handling of input. */

#pragma once

#include "views/flame/hl-flame-graph.h"
#include "views/flame/hl-flame-painter.h"

G_BEGIN_DECLS

struct _HlFlameGraph
{
  GtkWidget parent_instance;

  HlCallTree *tree; /* nullable */
  HlRival *rival;
  HlMatches *matches;
  HlId selected_function;
  HlId cursor;  /* the node that was clicked or moved to, or HL_NONE */
  HlId hovered; /* or HL_NONE */
  gboolean is_icicle;

  HlId root;
  double start; /* the stretch on show, as fractions of the root node */
  double span;
  double offset_px; /* how far it is scrolled away from depth 0 */
  GtkAdjustment *vadjustment;
  GtkAdjustment *hadjustment; /* GtkScrollable demands one; it stays empty */

  HlFlamePainter *painter;
  GArray *cells;       /* nullable, like the next: both are made when drawn */
  GdkTexture *picture; /* everything but outlines, so that hovering redraws no cell */

  double pointer_x;
  double gesture_start;
  double gesture_span;
  double gesture_offset_px;
};

/* Returns NULL if there is no cell there. */
const HlFlameCell *hl_flame_graph_pick (HlFlameGraph *self, double x, double y);
char *hl_flame_graph_describe (HlFlameGraph *self, HlId node);
/* Moves the cursor there, scrolls it into view, and tells of it. */
void hl_flame_graph_choose (HlFlameGraph *self, HlId node);
void hl_flame_graph_set_root (HlFlameGraph *self, HlId node);
/* Each value is brought within its bounds. */
void hl_flame_graph_move (HlFlameGraph *self, double start, double span, double offset_px);

void hl_flame_graph_class_init_input (GtkWidgetClass *klass);
void hl_flame_graph_init_input (HlFlameGraph *self);

G_END_DECLS
