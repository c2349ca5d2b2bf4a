/* Reads and rewrites a file of the user's. Both calls block, and may be made on any thread. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define HL_MAX_SOURCE_BYTES (64 << 20)

/* Refuses what is no regular file, or is longer than HL_MAX_SOURCE_BYTES. A file whose size is 0 is
 * not opened. */
GBytes *hl_source_file_read (const char *path, GError **error);

/* Gives the file all of the new contents, or fails and leaves it as it was. It keeps its links,
 * owner, mode and extended attributes. Unless `expected` is NULL, the file must still hold that. */
gboolean
hl_source_file_write (const char *path, GBytes *contents, GBytes *expected, GError **error);

G_END_DECLS
