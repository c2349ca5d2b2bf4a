/* The host's side of a connection, as hl-channel.h sets it out. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Serves one job over standard input and output, and returns the status to exit with. Call it
 * before there are any threads. */
int hl_serve (void);

G_END_DECLS
