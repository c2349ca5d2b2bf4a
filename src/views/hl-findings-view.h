/* What stands out in the profile: as a list, or as a banner with the first finding. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_FINDINGS_VIEW (hl_findings_view_get_type ())
G_DECLARE_FINAL_TYPE (HlFindingsView, hl_findings_view, HL, FINDINGS_VIEW, HlView)

/* Turns the view into a banner; call this before it is first shown. A banner takes no room if there
 * is no finding, or if a comparison has a verdict to show. Its link activates "workspace.findings".
 */
void hl_findings_view_make_banner (HlFindingsView *self);

G_END_DECLS
