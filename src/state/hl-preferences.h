/* What the window remembers from one start to the next, and the dialog in which the user sets some
 * of it. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Returns `fallback` if nothing is remembered. */
int hl_preferences_get (const char *key, int fallback);
void hl_preferences_set (const char *key, int value);
/* The user's command for an editor, or NULL for the desktop's. */
char *hl_preferences_dup_editor (void);

/* Applies them at the start, and writes them at the end. */
void hl_preferences_start (void);
void hl_preferences_save (void);
void hl_preferences_show (GtkWindow *parent);

G_END_DECLS
