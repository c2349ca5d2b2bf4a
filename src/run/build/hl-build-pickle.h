/* Meson keeps the commands of its tests and generators, with absolute paths, in Python's pickles.
 */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns a new string. */
typedef char *(*HlTextFunc) (gconstpointer data, const char *text);

/* Returns the pickle with each string changed, or NULL unless it is one of protocol 2 to 5. */
GString *
hl_pickle_change_strings (const char *pickle, gsize length, HlTextFunc change, gconstpointer data);

G_END_DECLS
