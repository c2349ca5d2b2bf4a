/* Where Hotline's own files are. They are found from the running program, so an installation can be
 * moved, and a build folder needs only links. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The absolute form of a path that is relative to the folder of the running program. */
char *hl_installation_dup_path (const char *from_bin);

G_END_DECLS
