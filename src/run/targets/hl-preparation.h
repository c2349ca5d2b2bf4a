/* Runs the command by which more of a project's targets can be found. These calls block. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Runs `command`, which the user may have edited, in the project's folder. `terminal_fd` is as in
 * hl-host.h. If it is a call of make that succeeds, its variables are kept for the project. */
gboolean hl_preparation_run (const char *folder,
                             const char *command,
                             int terminal_fd,
                             GCancellable *cancellable,
                             GError **error);

/* Returns those NAME=VALUE words, or NULL if make has not been run in this way. */
GStrv hl_preparation_dup_make_variables (const char *folder);

G_END_DECLS
