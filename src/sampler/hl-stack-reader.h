/* Copies the stack of a thread, and unwinds the copy. Those are two steps, so that a thread that
 * was stopped can be resumed between them. A reader holds one stack at a time. */

#pragma once

#include "sampler/python/hl-python.h"

G_BEGIN_DECLS

typedef struct
{
  HlCodeRegistry *registry;
  HlImageSet *images;
  HlUnwinder *unwinder;
  HlPython *python;
  int tid; /* of the last copy */
  guint8 *buffer;
  GPtrArray *pieces;   /* what was read beyond the buffer */
  HlThreadState state; /* the last copy, to which a caller may add registers */
  HlRawStack stack;    /* the last that was unwound */
  guint64 stack_pointers[HL_MAX_STACK_DEPTH]; /* of its native frames */
  gboolean needs_registers;                   /* more of them would give more native frames */
  gboolean has_python_frames;
  HlMappings *mappings; /* those with which it was unwound; nullable */
} HlStackReader;

/* Takes `python`. */
HlStackReader *hl_stack_reader_new (HlDeviceGuard guard, HlPython *python);
void hl_stack_reader_free (HlStackReader *self);

/* Fills `state` from a stopped thread. It does as little as it can, since the program waits.
 * `wait` is that from which the thread was woken for this, or NULL. */
void hl_stack_reader_copy_stopped (HlStackReader *self,
                                   HlTracee *thread,
                                   const HlRegisters *registers,
                                   const HlBlockage *wait);
/* Fills `state` from a thread that is blocked as its `blockage` says, without waking it. */
void hl_stack_reader_copy_blocked (HlStackReader *self, HlTracee *thread);
/* Fills `state` from a goroutine that has left the thread's process at these registers. */
void hl_stack_reader_copy_parked (HlStackReader *self, HlTracee *thread, guint64 pc, guint64 sp);
/* Fills `stack` from `state`, and returns a hash of it. */
guint64 hl_stack_reader_unwind (HlStackReader *self, HlTracee *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlStackReader, hl_stack_reader_free)

G_END_DECLS
