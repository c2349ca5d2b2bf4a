/* Reads GVariant dictionaries ("a{sv}") that came from a file, and so cannot be trusted. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns NULL if the list is missing, or of another type, or unsound. */
GVariant *hl_dictionary_find_list (GVariant *dictionary, const char *key, const char *type);

/* Removes a key, and returns its value; or NULL if it is missing or of another type. */
GVariant *hl_dictionary_take (GVariantDict *dictionary, const char *key, const char *type);

/* Whether two values have the same type and bytes. `b` may be NULL. */
gboolean hl_variant_is_same (GVariant *a, GVariant *b);

G_END_DECLS
