/* Finds the callers of a thread from its registers and a copy of its stack, for x86-64 and
 * little-endian AArch64. It follows call frame information or Go's own table, and where there is
 * neither, the instructions of x86-64 or else frame pointers. An unwinder serves the images of one
 * set, on that set's thread.
 */

#pragma once

#include <elf.h>
#include <string.h>

#include "symbols/unwind/hl-address-space.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlUnwinder HlUnwinder;

/* Registers go by their DWARF numbers. */
enum
{
  HL_X86_64_FP = 6,
  HL_X86_64_SP = 7,
  HL_X86_64_RA = 16,
  HL_AARCH64_FP = 29,
  HL_AARCH64_RA = 30,
  HL_AARCH64_SP = 31,
  HL_N_REGISTERS = 32,
};

/* A thread at one moment, as far as it is known. */
typedef struct
{
  guint machine; /* EM_X86_64 or EM_AARCH64 */
  guint32 known; /* a bit for each register; the stack pointer must be among them */
  guint64 pc;
  guint64 registers[HL_N_REGISTERS];

  guint64 stack_address; /* where the copy starts: usually at the stack pointer */
  const guint8 *stack;
  gsize stack_size;
  /* Reads a word outside the copy, or returns FALSE; nullable. */
  gboolean (*read_beyond) (gpointer data, guint64 address, guint64 *value);
  gpointer read_data;
  /* Gets the stack pointer of each frame, at that frame's index in the stack; nullable. */
  guint64 *frame_addresses;
} HlThreadState;

/* Where the frames of a thread were found. */
typedef struct
{
  guint64 first_stack_bytes; /* from `stack_address` on */
  guint n_switches;          /* to another stack */
} HlStackExtent;

/* Returns FALSE if the word is not within the copy. */
static inline gboolean
hl_read_stack_word (const guint8 *copy, gsize size, guint64 offset, guint64 *value)
{
  if (size < sizeof *value || offset > size - sizeof *value)
    return FALSE;
  memcpy (value, copy + offset, sizeof *value);
  *value = GUINT64_FROM_LE (*value);
  return TRUE;
}

static inline void
hl_thread_state_set (HlThreadState *self, guint number, guint64 value)
{
  self->registers[number] = value;
  self->known |= 1U << number;
}

HlUnwinder *hl_unwinder_new (void);
/* An unwinder must be freed before the set of images that it has served. */
void hl_unwinder_free (HlUnwinder *self);

/* Appends the thread's frames to `stack`, and sets its end. */
HlStackExtent hl_unwinder_unwind (HlUnwinder *self,
                                  HlAddressSpace *space,
                                  const HlThreadState *state,
                                  HlRawStack *stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlUnwinder, hl_unwinder_free)

G_END_DECLS
