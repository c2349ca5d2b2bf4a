/* Symbols that come as text: the kernel's kallsyms, and the maps that JIT compilers write. */

#pragma once

#include "symbols/elf/hl-symbol-table.h"

G_BEGIN_DECLS

typedef struct _HlSymbolList HlSymbolList;

/* A new list is empty until it is updated. The kernel lies elsewhere after each boot: its symbols
 * are moved so that the one named `anchor`, which may be NULL, is at `anchor_address`. */
HlSymbolList *
hl_symbol_list_new_for_kernel (const char *path, const char *anchor, guint64 anchor_address);
HlSymbolList *hl_symbol_list_new_for_jit (const char *path);
void hl_symbol_list_free (HlSymbolList *self);

/* Reads the file, or what a running program has added to it. */
void hl_symbol_list_update (HlSymbolList *self);
gboolean hl_symbol_list_is_empty (const HlSymbolList *self);
/* The name lives as long as the list. Returns NULL outside any symbol. */
const char *hl_symbol_list_find (const HlSymbolList *self, guint64 address);

G_END_DECLS
