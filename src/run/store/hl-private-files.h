/* Tells which source files their owner keeps to themselves. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether the file, or a folder on the way to it from `folder`, has a name that starts with a dot.
 * A link counts as what it leads to as well. Both paths are absolute. */
gboolean hl_path_is_hidden (const char *path, const char *folder);

/* Returns the set of those absolute paths that git ignores, or that lead to a file that it ignores.
 * The strings are borrowed. The files need not exist. */
GHashTable *hl_find_ignored_paths (const GPtrArray *paths);

G_END_DECLS
