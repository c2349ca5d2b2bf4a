/* What the window remembers from one start to the next. It is read once, at its first use, and
 * then kept in memory. It belongs to the main thread. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns `fallback` if nothing is remembered. */
int hl_preferences_get (const char *key, int fallback);
void hl_preferences_set (const char *key, int value);

/* The user's command for an editor, or NULL for the desktop's. */
char *hl_preferences_dup_editor (void);
void hl_preferences_set_editor (const char *command);

/* Has the preferences written as they are now, without waiting for that. */
void hl_preferences_save (void);

G_END_DECLS
