/* The window in which the user chooses a style and an editor. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* `parent` may be NULL. */
void hl_preferences_window_show (GtkWindow *parent);

/* Makes the application light or dark, as the user last chose. */
void hl_apply_preferred_style (void);

G_END_DECLS
