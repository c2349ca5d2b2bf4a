/* One tab: a document, and the file or the runs that its profiles come from.
 *
 * Its actions have the prefix "page", and its window makes those of the current tab available.
 */

#pragma once

#include "state/hl-opener.h"
#include "state/hl-session.h"
#include "views/source/hl-source-view.h"

G_BEGIN_DECLS

#define HL_TYPE_PAGE (hl_page_get_type ())
G_DECLARE_FINAL_TYPE (HlPage, hl_page, HL, PAGE, AdwBin)

HlPage *hl_page_new_for_opener (HlOpener *opener);
/* The new page shows the run panel, and starts nothing. For a project's empty configuration, it
 * lists the project's targets. */
HlPage *hl_page_new_for_config (const HlRunConfig *config);

HlDocument *hl_page_get_document (HlPage *self);
HlSession *hl_page_get_session (HlPage *self);
GActionGroup *hl_page_get_actions (HlPage *self);
HlSourceView *hl_page_get_source_view (HlPage *self);
/* NULL unless the page shows just one file. */
GFile *hl_page_get_file (HlPage *self);
/* Shows the run panel, with the cursor in the next field to fill in. */
void hl_page_focus_panel (HlPage *self);

G_END_DECLS
