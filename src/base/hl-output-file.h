/* Writes to a path that the user has named, without harm to what is there. These calls block. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns the file that writing to `path` is to replace, which a link leads to. Fails for what is
 * no plain file, since replacing a device or a pipe would destroy it. */
char *hl_output_file_resolve (const char *path, GError **error);
/* On any failure, an earlier file stays as it was. */
gboolean hl_output_file_save (GBytes *bytes, const char *path, GError **error);

G_END_DECLS
