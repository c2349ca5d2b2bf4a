/* Tells what builds have put into their folder from what the user has. All of a folder in Hotline's
 * cache is the build's. Any other holds a ledger of the files that are. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether a folder is one for Hotline's builds. */
gboolean hl_build_folder_is_private (const char *folder);

/* Returns the set of the paths under the folder that are the user's. */
GHashTable *hl_build_folder_list_foreign (const char *folder);
/* Notes all else in it as the build's. */
void hl_build_folder_write_ledger (const char *folder, GHashTable *foreign);

/* These touch only what is the build's. They remove a folder that is left empty. */
void hl_build_folder_empty (const char *folder);
void hl_build_folder_remove_absolute_links (const char *folder);
/* It takes the place of the build in `to`. On failure it sets errno. */
gboolean hl_build_folder_move (const char *from, const char *to);

G_END_DECLS
