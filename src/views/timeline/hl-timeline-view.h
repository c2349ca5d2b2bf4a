/* A track for each process and thread, on which the user chooses threads and a range of time.
 * It takes no room if the profile has neither. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TRACK_HEIGHT_PX 20
#define HL_TRACK_LABEL_PX 150 /* the width of the names, to the left of the tracks */

#define HL_TYPE_TIMELINE_VIEW (hl_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (HlTimelineView, hl_timeline_view, HL, TIMELINE_VIEW, HlView)

/* The widget that the names and the tracks are drawn on. */
GtkWidget *hl_timeline_view_get_area (HlTimelineView *self);

G_END_DECLS
