/* The part of a tab that shows files: it hands what an opener loads to the document, and says why
 * a load failed.
 *
 * Actions: reload, cancel-loading, choose-executable, locate-binary, locate-sysroot and
 * download-symbols. They are enabled while there is an opener.
 *
 * Signal: progressed (gboolean is_slow, double fraction). A load is slow, and worth a progress bar,
 * from the time that it has lasted noticeably until it ends.
 */

#pragma once

#include "app/hl-placeholder.h"
#include "state/hl-document.h"
#include "state/hl-opener.h"

G_BEGIN_DECLS

#define HL_TYPE_OPENING (hl_opening_get_type ())
G_DECLARE_FINAL_TYPE (HlOpening, hl_opening, HL, OPENING, GObject)

/* It borrows its arguments, so dispose of it before them. */
HlOpening *hl_opening_new (HlDocument *document, HlPlaceholder *placeholder, GActionMap *actions);

/* `opener` is NULL for a tab that shows runs. */
void hl_opening_set_opener (HlOpening *self, HlOpener *opener);
gboolean hl_opening_has_opener (HlOpening *self);
/* NULL unless the opener has just one file. */
GFile *hl_opening_get_file (HlOpening *self);

G_END_DECLS
