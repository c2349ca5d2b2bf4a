/* Tells where a function ends by the index of the unwind tables, which stripping leaves in. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* Returns where the next function starts, or 0 if none is known to start at `start`. */
guint64 hl_binary_find_function_end (const HlBinary *self, guint64 start);

G_END_DECLS
