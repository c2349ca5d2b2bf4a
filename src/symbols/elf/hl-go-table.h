/* The table by which Go's runtime prints stacks ("pclntab"). It has the names, lines, inlined
 * calls and frames of all Go code, and stays when a program is stripped. */

#pragma once

#include "symbols/elf/hl-debug-info.h"

G_BEGIN_DECLS

typedef struct _HlGoTable HlGoTable;

/* The state of a function's frame at one address. */
typedef struct
{
  const char *name;        /* of the function; nullable */
  guint32 size;            /* how far the stack pointer has moved since the call */
  gboolean is_outermost;   /* it starts a goroutine or a thread */
  gboolean switches_stack; /* so the size may be wrong */
} HlGoFrame;

/* Returns NULL unless the binary is of Go 1.18 or later. Free the table with g_free(), before the
 * binary. */
HlGoTable *hl_go_table_new (HlBinary *binary);

/* Appends an HlSymbol for each function. */
void hl_go_table_add_symbols (const HlGoTable *self, GArray *symbols);
/* As hl_binary_describe(). Returns FALSE, and appends nothing, if the address is not of Go code. */
gboolean hl_go_table_describe (const HlGoTable *self, guint64 address, GArray *frames);
/* Returns FALSE if the address is not of Go code. */
gboolean hl_go_table_find_frame (const HlGoTable *self, guint64 address, HlGoFrame *frame);

G_END_DECLS
