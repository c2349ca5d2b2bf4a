/* Whether the program got faster, and still gives the same result. It takes no room without a
 * baseline. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_VERDICT_VIEW (hl_verdict_view_get_type ())
G_DECLARE_FINAL_TYPE (HlVerdictView, hl_verdict_view, HL, VERDICT_VIEW, HlView)

G_END_DECLS
