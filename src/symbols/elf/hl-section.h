/* The contents of a binary's sections, unpacked. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

/* Returns NULL if the section is missing or damaged. The bytes must not outlive the binary. */
GBytes *hl_binary_read_section (HlBinary *self, const char *name);

/* Returns the ELF file of symbols that .gnu_debugdata holds ("MiniDebugInfo"), or NULL. */
HlBinary *hl_binary_open_mini_debug_info (HlBinary *self);

G_END_DECLS
