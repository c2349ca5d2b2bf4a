/* Recognises a file's format by its first bytes. hl-registry.c has the table of formats. */

#pragma once

#include "formats/hl-format.h"

G_BEGIN_DECLS

/* Returns the format that scores these first bytes highest, or NULL. A NUL must follow them. */
const HlFormat *hl_registry_find_format (const char *prefix, gsize length);

G_END_DECLS
