/* Tells what builds have put into their folder from what the user has. All of a folder in Hotline's
 * cache is the build's. Any other holds a ledger of the files that are. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The folder in the cache under which private builds are made. */
char *hl_build_dup_cache_folder (void);
/* Whether a folder is one for Hotline's builds. */
gboolean hl_build_folder_is_private (const char *folder);

/* Returns the set of the paths under the folder that are the user's. */
GHashTable *hl_build_folder_list_foreign (const char *folder);
/* Notes everything in the folder but those paths as the build's. */
void hl_build_folder_write_ledger (const char *folder, GHashTable *foreign);

/* The two calls below touch only what is the build's, and remove a folder that is left empty. */
void hl_build_folder_empty (const char *folder);
void hl_build_folder_remove_absolute_links (const char *folder);

G_END_DECLS
