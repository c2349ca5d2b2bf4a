/* The small files in which the user's choices are kept, which both programs read. These calls
 * block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* A file that is missing or damaged is empty. */
GKeyFile *hl_settings_file_load (const char *name);
gboolean hl_settings_file_save (GKeyFile *file, const char *name, GError **error);

/* Returns the name of a group for an entry, which comes last, in place of any for the same `key`.
 */
char *hl_settings_file_add_group (GKeyFile *file, const char *key);

G_END_DECLS
