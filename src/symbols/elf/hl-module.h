/* What can be learnt of a profile's module from its binary, after the profile has been read. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* Returns NULL if the binary is not here, or has another build id. */
HlBinary *hl_binary_open_module (const HlModule *module);

/* One run of the compiler. Strings belong to the binary, and are NULL if unknown. */
typedef struct
{
  const char *name;     /* of its source file */
  const char *folder;   /* where it was compiled */
  const char *producer; /* the compiler and its flags */
} HlCompileUnit;

/* The unit that holds an address or, for 0, the first. */
HlCompileUnit hl_binary_find_unit (HlBinary *binary, guint64 address);
/* The compiler and flags of the unit that holds an address or, for 0, of the first; or NULL. */
const char *hl_binary_find_producer (HlBinary *binary, guint64 address);
/* The absolute paths of the sources and headers of all units. */
GStrv hl_binary_list_sources (HlBinary *binary);

G_END_DECLS
