/* Copies only a window at the top of each stack, which grows for a thread whose stacks prove
 * deeper. It also keeps each process's mappings fresh enough to unwind with. */

#include "sampler/hl-stack-reader.h"

#define FIRST_WINDOW_BYTES (16 << 10)
#define MAX_STACK_BYTES (8 << 20)
/* Once a larger window has failed to mend a broken stack, this many are accepted as they are. */
#define PROBE_PERIOD 64

struct _HlStackWindow
{
  gsize bytes;         /* how much of the stack is copied */
  guint n_until_probe; /* broken stacks to accept before a larger window is tried again */
};

HlStackReader *
hl_stack_reader_new (void)
{
  HlStackReader *self = g_new0 (HlStackReader, 1);

  self->images = hl_image_set_new (&(HlImageSearch){ 0 });
  self->unwinder = hl_unwinder_new ();
  self->buffer = g_malloc (MAX_STACK_BYTES);
  return self;
}

void
hl_stack_reader_free (HlStackReader *self)
{
  hl_unwinder_free (self->unwinder);
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  hl_image_set_free (self->images);
  g_free (self->buffer);
  g_free (self);
}

static void
copy_stack (HlStackReader *self, HlTracee *thread)
{
  HlThreadState *state = &self->state;
  HlProcess *process = thread->process;

  if (!thread->window)
    thread->window =
        g_memdup2 (&(HlStackWindow){ .bytes = FIRST_WINDOW_BYTES }, sizeof (HlStackWindow));
  if (!process->code)
    process->code = hl_process_code_new (process->pid);
  state->stack = self->buffer;
  state->stack_size =
      hl_read_memory (thread->tid, state->stack_address, self->buffer, thread->window->bytes);
  /* A short-lived process may be gone soon after it is resumed. */
  hl_process_code_cover (process->code, thread->tid, self->images, state->pc);
}

void
hl_stack_reader_copy_stopped (HlStackReader *self, HlTracee *thread, const HlRegisters *registers)
{
  hl_arch_init_state (&self->state, registers);
  copy_stack (self, thread);
}

void
hl_stack_reader_copy_blocked (HlStackReader *self, HlTracee *thread)
{
  const HlBlockage *blockage = &thread->blockage;

  hl_arch_init_blocked_state (&self->state, blockage->number, blockage->pc, blockage->sp);
  copy_stack (self, thread);
}

/* Returns FALSE if the stack is broken. */
static gboolean
unwind (HlStackReader *self, HlTracee *thread)
{
  HlMappings *mappings = hl_process_code_get_mappings (thread->process->code);

  g_clear_pointer (&self->mappings, hl_mappings_unref);
  self->stack.depth = 0;
  self->stack.end = HL_STACK_BROKEN;
  if (!mappings)
    return FALSE;
  self->mappings = hl_mappings_ref (mappings);
  hl_unwinder_unwind (self->unwinder, hl_mappings_get_space (mappings, self->images), &self->state,
                      &self->stack);
  return self->stack.end != HL_STACK_BROKEN;
}

/* Doubles the copy until the stack is whole, and keeps the larger window if that helps. The thread
 * may be running again, but frames this far out seldom change in that moment; and if they were
 * needed, later samples copy them while it is stopped. */
static void
probe_beyond_window (HlStackReader *self, HlTracee *thread)
{
  HlThreadState *state = &self->state;
  gboolean is_whole = FALSE, has_helped = FALSE;

  for (gsize size = thread->window->bytes;
       !is_whole && state->stack_size == size && size < MAX_STACK_BYTES; size *= 2)
    {
      guint depth = self->stack.depth;

      state->stack_size +=
          hl_read_memory (thread->tid, state->stack_address + size, self->buffer + size, size);
      is_whole = unwind (self, thread);
      if (is_whole || self->stack.depth > depth)
        {
          thread->window->bytes = 2 * size;
          has_helped = TRUE;
        }
    }
  thread->window->n_until_probe = has_helped ? 0 : PROBE_PERIOD;
}

guint64
hl_stack_reader_unwind (HlStackReader *self, HlTracee *thread)
{
  HlProcessCode *code = thread->process->code;
  gboolean is_whole;
  guint64 hash = 0;

  hl_process_code_refresh (code, thread->tid, FALSE);
  is_whole = unwind (self, thread);
  /* A stack may break at a library that was loaded a moment ago, or at the end of the window. */
  if (!is_whole && hl_process_code_refresh (code, thread->tid, TRUE))
    is_whole = unwind (self, thread);
  if (!is_whole && thread->window->n_until_probe > 0)
    thread->window->n_until_probe--;
  else if (!is_whole)
    probe_beyond_window (self, thread);

  for (guint i = 0; i < self->stack.depth; i++)
    hash = (hash ^ self->stack.addresses[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + 1;
  return hash;
}
