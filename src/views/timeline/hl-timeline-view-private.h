/* Between the timeline's drawing and its handling of input. */

#pragma once

#include "analysis/graph/hl-timeline.h"
#include "views/timeline/hl-timeline-view.h"

G_BEGIN_DECLS

#define HL_TRACK_HEIGHT_PX 20
#define HL_TRACK_LABEL_PX 150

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

void hl_timeline_view_init_input (HlTimelineView *self);

G_END_DECLS
