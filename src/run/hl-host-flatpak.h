/* The part of the host layer that reaches out of a Flatpak's sandbox. */

#pragma once

#include "run/hl-host.h"
#include "run/hl-proxy.h"

G_BEGIN_DECLS

/* Returns the words that run a command on the host, with `variables` on top of the host's own. They
 * need a socket as HL_PROXY_FD. */
GStrv hl_flatpak_wrap (const HlHostCommand *command, GStrv variables, GError **error);
/* Once those words have ended, replaces their figures with the command's. Fails if it never ran. */
gboolean hl_flatpak_read_report (int fd,
                                 const HlHostCommand *command,
                                 HlProxyReport *report,
                                 GError **error);

/* The environment that commands get on the host. */
GStrv hl_flatpak_get_environment (void);
/* Returns the path by which the host can use a companion, or NULL. */
char *hl_flatpak_export_companion (const char *path);

G_END_DECLS
