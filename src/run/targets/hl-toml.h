/* Reads TOML, as far as Cargo.toml and pyproject.toml need it. A value goes by its dotted path, in
 * which the items of an array are numbered, as in "bin.0.name". Every value is text. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _HlToml HlToml;

/* Returns NULL unless the text, which may be NULL, is TOML. */
HlToml *hl_toml_parse (const char *text);
void hl_toml_free (HlToml *self);

/* Returns NULL if there is no such value. */
const char *hl_toml_get (const HlToml *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* The values of an array. */
GStrv hl_toml_dup_array (const HlToml *self, const char *path);
/* The paths of the values in a table, each without the table's own; sorted. */
GStrv hl_toml_dup_keys (const HlToml *self, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlToml, hl_toml_free)

G_END_DECLS
