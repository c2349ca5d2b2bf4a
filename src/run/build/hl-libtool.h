/* Libtool puts a shell script where a program would be, if that needs libraries which are not
 * installed yet. Recorders need the program itself. This blocks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns the program that such a script starts, or else `path` itself. For the former it adds the
 * script's library path to `environment`, which is on top of the host's and may be NULL. */
char *hl_libtool_unwrap (const char *path, GStrv *environment);

G_END_DECLS
