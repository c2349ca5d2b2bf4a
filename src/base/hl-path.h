/* Paths as text. Nothing here looks at the disk. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether `path` is `folder`, or lies under it. Both are absolute, and "" is the root. */
gboolean hl_path_is_within (const char *path, const char *folder);
/* `folders` ends with NULL. */
gboolean hl_path_is_within_any (const char *path, const char *const *folders);
/* Returns the part of `path` after `folder` and its slash, or all of it if it lies elsewhere. */
const char *hl_path_get_relative (const char *path, const char *folder);
/* Orders the strings of a GPtrArray by their bytes. */
int hl_path_compare (gconstpointer left, gconstpointer right);

G_END_DECLS
