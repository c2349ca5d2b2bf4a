/* TRANSITIONAL: the struct goes into hl-flame-graph.c once no test reads it. */

#pragma once

#include "views/flame/hl-flame-graph.h"
#include "views/flame/hl-flame-painter.h"

G_BEGIN_DECLS

struct _HlFlameGraph
{
  GtkWidget parent_instance;

  HlCallTree *tree;   /* nullable */
  HlRival *changes;   /* nullable */
  HlMatches *matches; /* nullable */
  HlId selected_function;
  HlId cursor;  /* the node that was clicked or moved to, or HL_NONE */
  HlId hovered; /* or HL_NONE */
  gboolean is_icicle;

  HlId root;    /* the node that fills the width when nothing is zoomed */
  double start; /* the stretch on show, as fractions of the root node */
  double span;
  double offset_px; /* how far it is scrolled away from depth 0 */
  GtkAdjustment *vadjustment;
  GtkAdjustment *hadjustment; /* GtkScrollable demands one; it stays empty */

  HlFlamePainter *painter;
  GArray *cells;       /* HlFlameCell; NULL until they are needed */
  GdkTexture *picture; /* all but the outlines, so that hovering paints no cell; nullable */

  double pointer_x;
  double gesture_start; /* start, span and offset as they were when a drag or pinch began */
  double gesture_span;
  double gesture_offset_px;
};

#define hl_flame_graph_move(self, start, span, offset) hl_flame_graph_set_range (self, start, span)

G_END_DECLS
