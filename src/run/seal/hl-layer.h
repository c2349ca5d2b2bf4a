/* A layer is a folder that holds files at their absolute paths. These calls follow no link in it,
 * as one may lead to the user's own files. They block. */

#pragma once

#include "run/version/hl-version.h"

G_BEGIN_DECLS

/* Makes a folder and those on the way to it, with the modes of the real ones. */
gboolean hl_layer_make_folder (const char *layer, const char *path, GError **error);
/* Puts a file in place of whatever is there. A regular one is copied from `source`, and must have
 * its hash if that is known. */
gboolean
hl_layer_put (const char *layer, const HlVersionFile *file, const char *source, GError **error);
/* Removes a file or a folder. With `hides`, it leaves the mark that hides the real one in an
 * overlay.
 */
gboolean hl_layer_remove (const char *layer, const char *path, gboolean hides, GError **error);

G_END_DECLS
