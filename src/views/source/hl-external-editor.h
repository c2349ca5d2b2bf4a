/* Opens a source file in the user's own editor. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Starts the editor that is set in the preferences, or else the desktop's. `line` counts from 1,
 * and is passed on to editors whose way of taking it is known. */
gboolean hl_open_in_editor (const char *path, int line, GError **error);

G_END_DECLS
