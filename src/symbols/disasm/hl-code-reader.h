/* Decodes a binary's instructions as its control flow is followed, where nothing says how far a
 * function reaches. */

#pragma once

#include "symbols/disasm/hl-disassembler.h"
#include "symbols/elf/hl-binary.h"

G_BEGIN_DECLS

typedef struct _HlCodeReader HlCodeReader;

/* The binary must outlive the reader. */
HlCodeReader *hl_code_reader_new (const HlBinary *binary);
void hl_code_reader_free (HlCodeReader *self);

/* Returns the instruction that starts at an address, or NULL. It lasts as long as the reader. */
const HlInstruction *hl_code_reader_get (HlCodeReader *self, guint64 address);

/* Returns the end of the code that surely belongs to the function at `start`: up to the first
 * return or jump that no branch before it leads past. That is `limit` at most. */
guint64 hl_code_reader_find_end (HlCodeReader *self, guint64 start, guint64 limit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCodeReader, hl_code_reader_free)

G_END_DECLS
