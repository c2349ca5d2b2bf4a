/* Where files are when Hotline is a Flatpak. The sandbox has a /usr and an /app of its own, and
 * sees the host's system folders under /run/host. Outside one, paths come back as they are.
 *
 * For tests, $HOTLINE_SANDBOX_ROOT names a folder that holds ".flatpak-info" and "run/host".
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

gboolean hl_sandbox_is_active (void);

/* Returns the path at which this process can open a file of the host. */
char *hl_sandbox_locate (const char *host_path);
/* As realpath() on the host, but returns a path even if nothing is there. */
char *hl_sandbox_resolve (const char *host_path);
/* As g_file_test() on the host. */
gboolean hl_sandbox_test_file (const char *host_path, GFileTest test);

/* Returns the path at which the host can open a file of Hotline or of its runtime. */
char *hl_sandbox_export (const char *path);

G_END_DECLS
