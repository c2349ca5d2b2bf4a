/* Evaluates the DWARF expressions of call frame information: those of PLT entries, signal frames
 * and functions that align their stack. */

#pragma once

#include <elfutils/libdw.h>

#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

static inline gboolean
hl_thread_state_knows (const HlThreadState *self, guint64 number)
{
  return number < HL_N_REGISTERS && (self->known >> number & 1);
}

/* Reads a word of the stack. Returns FALSE if that is not at hand. */
static inline gboolean
hl_thread_state_read (const HlThreadState *self, guint64 address, guint64 *value)
{
  if (G_LIKELY (
          hl_read_stack_word (self->stack, self->stack_size, address - self->stack_address, value)))
    return TRUE;
  return self->read_beyond && self->read_beyond (self->read_data, address, value);
}

/* `cfa` is the frame's canonical frame address. Returns FALSE if the expression needs what the
 * state lacks, or an operation that compilers do not use. */
gboolean hl_cfi_evaluate (const Dwarf_Op *ops,
                          gsize n_ops,
                          const HlThreadState *state,
                          guint64 cfa,
                          guint64 *result);

G_END_DECLS
