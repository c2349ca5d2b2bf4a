/* TRANSITIONAL: the struct goes into hl-timeline-view.c once no test reads it. */

#pragma once

#include "analysis/graph/hl-timeline.h"
#include "views/timeline/hl-timeline-view.h"

G_BEGIN_DECLS

struct _HlTimelineView
{
  HlView parent_instance;

  GtkWidget *box;
  GtkWidget *area;
  GtkWidget *scrollbar;
  GtkAdjustment *scroll; /* in tracks */

  HlTimeline *timeline; /* nullable */
  double from;          /* the range on show, as fractions of the span */
  double to;
  gboolean is_dragging;
  guint cursor; /* the track that the keys act on */
};

G_END_DECLS
