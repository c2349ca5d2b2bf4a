/* A linker's --icf, and compilers too, keep one copy of functions whose code is identical. Nothing
 * then says which of them ran. */

#pragma once

#include "symbols/elf/hl-symbol-table.h"

G_BEGIN_DECLS

/* Stands between the names of folded functions. */
#define HL_FOLDED_SEPARATOR " | "
#define HL_MAX_FOLDED_NAMES 8
/* Ends a name that may be that of other functions too, which are not listed. */
#define HL_FOLDED_OTHERS HL_FOLDED_SEPARATOR "…"

/* `aliases` are as hl_symbols_sort() leaves them. Returns the demangled names of the functions that
 * share a symbol's code, as in "f | g"; or NULL if its aliases are all names of one function. */
char *hl_name_folded_functions (const HlSymbol *symbol, const GArray *aliases);
/* Whether the first name is of folded functions, and the second is of one of them. */
gboolean hl_folded_name_lists (const char *folded_name, const char *name);

G_END_DECLS
