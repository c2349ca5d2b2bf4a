/* A track for each process and thread, on which the user chooses threads and a range of time.
 * It takes no room if the profile has neither. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_TIMELINE_VIEW (hl_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (HlTimelineView, hl_timeline_view, HL, TIMELINE_VIEW, HlView)

G_END_DECLS
