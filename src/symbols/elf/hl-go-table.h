/* The table by which Go's runtime prints stacks ("pclntab"). It has the names, lines and inlined
 * calls of all Go code, and stays when a program is stripped. */

#pragma once

#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

typedef struct _HlGoTable HlGoTable;

/* Returns NULL unless the binary is of Go 1.18 or later. Free the table with g_free(), before the
 * binary. */
HlGoTable *hl_go_table_new (HlBinary *binary);

/* Appends an HlSymbol for each function. */
void hl_go_table_add_symbols (const HlGoTable *self, GArray *symbols);
/* As hl_binary_describe(). Returns FALSE, and appends nothing, if the address is not of Go code. */
gboolean hl_go_table_describe (const HlGoTable *self, guint64 address, GArray *frames);

G_END_DECLS
