/* The part of a tab that writes the graph on show to a file.
 *
 * Action: export.
 */

#pragma once

#include <gtk/gtk.h>

#include "state/hl-document.h"

G_BEGIN_DECLS

#define HL_TYPE_EXPORTING (hl_exporting_get_type ())
G_DECLARE_FINAL_TYPE (HlExporting, hl_exporting, HL, EXPORTING, GObject)

/* It borrows its arguments, so dispose of it before them. Its dialogs open over `parent`. */
HlExporting *hl_exporting_new (HlDocument *document, GtkWidget *parent, GActionMap *actions);

G_END_DECLS
