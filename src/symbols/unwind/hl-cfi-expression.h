/* Evaluates the DWARF expressions of call frame information: those of PLT entries, signal frames
 * and functions that align their stack. */

#pragma once

#include <elfutils/libdw.h>
#include <string.h>

#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

static inline gboolean
hl_thread_state_knows (const HlThreadState *self, guint64 number)
{
  return number < HL_N_REGISTERS && (self->known >> number & 1);
}

/* Reads a word of the stack. Returns FALSE outside the copy of it. */
static inline gboolean
hl_thread_state_read (const HlThreadState *self, guint64 address, guint64 *value)
{
  guint64 offset = address - self->stack_address;

  if (self->stack_size < sizeof *value || offset > self->stack_size - sizeof *value)
    return FALSE;
  memcpy (value, self->stack + offset, sizeof *value);
  *value = GUINT64_FROM_LE (*value);
  return TRUE;
}

/* `cfa` is the frame's canonical frame address. Returns FALSE if the expression needs what the
 * state lacks, or an operation that compilers do not use. */
gboolean hl_cfi_evaluate (const Dwarf_Op *ops,
                          gsize n_ops,
                          const HlThreadState *state,
                          guint64 cfa,
                          guint64 *result);

G_END_DECLS
