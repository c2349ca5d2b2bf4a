/* The part of the host layer that reaches out of a Flatpak's sandbox. */

#pragma once

#include "run/host/hl-host.h"

G_BEGIN_DECLS

/* Adds the words that run a command on the host, with these descriptors (int) left open. */
void hl_flatpak_add_launcher (GStrvBuilder *words, const GArray *passed_fds);

/* The environment that commands get on the host. */
GStrv hl_flatpak_get_environment (void);
/* Returns the path by which the host can use a helper, or NULL. */
char *hl_flatpak_export_helper (const char *path);

G_END_DECLS
