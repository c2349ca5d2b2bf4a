/* What a binary says of an address: its line, its function, and the functions inlined there. */

#pragma once

#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef struct _HlDebugInfo HlDebugInfo;

/* A function, and a line in it. Strings are NULL if unknown. They last as long as the binary, so a
 * pointer can stand for its text. */
typedef struct
{
  const char *symbol;
  const char *name;          /* NULL if it is the symbol, demangled */
  const char *function_file; /* where the function is declared */
  const char *file;
  guint32 function_line;
  guint32 line;
  guint64 distinction; /* tells a closure from namesakes in its file; else 0 */
} HlFrame;

/* Appends HlFrame: the function that holds the address, then those inlined into it, innermost
 * last. There is always one, though nothing may be known of it. */
void hl_binary_describe (HlBinary *binary, guint64 address, GArray *frames);

/* Only for hl_binary_free(): a binary owns the index that hl_binary_describe() makes. */
void hl_debug_info_free (HlDebugInfo *self);

G_END_DECLS
