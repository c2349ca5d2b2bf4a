/* Where threads wait, for whom, and how their time is split. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_WAITS_VIEW (hl_waits_view_get_type ())
G_DECLARE_FINAL_TYPE (HlWaitsView, hl_waits_view, HL, WAITS_VIEW, HlView)

/* Whether the document's profile has any wait to show. */
gboolean hl_waits_view_suits (HlDocument *document);

G_END_DECLS
