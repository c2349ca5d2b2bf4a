/* TRANSITIONAL: the struct goes into hl-graph-view.c once no test reads it. */

#pragma once

#include "analysis/graph/hl-neighbourhood.h"
#include "state/hl-job.h"
#include "views/graph/hl-graph-layout.h"
#include "views/graph/hl-graph-view.h"

G_BEGIN_DECLS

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

G_END_DECLS
