/* Copies only a window at the top of each stack, which grows for a thread whose stacks prove
 * deeper. What the unwinder needs beyond that is read on demand. The thread may be running again by
 * then, but frames so far out seldom change in that moment, and later samples copy them in time. */

#include "sampler/hl-stack-reader.h"

#define FIRST_WINDOW_BYTES (16 << 10)
#define MAX_STACK_BYTES (8 << 20)
#define PIECE_BYTES (16 << 10)
/* No page is smaller, so a piece that starts at such a boundary starts in the wanted page. */
#define PIECE_ALIGNMENT 4096
/* Stack pointers that are this close are taken to be of one stack. */
#define SIDE_STACK_BYTES (64 << 10)

struct _HlStackWindow
{
  gsize bytes; /* how much of the stack is copied */
  /* A stack pointer of a stack that led on to another, as that of a signal handler does; or 0. */
  guint64 side_address;
};

/* A copy of memory outside the window. */
typedef struct
{
  guint64 address;
  gsize size;
  guint8 bytes[PIECE_BYTES];
} Piece;

HlStackReader *
hl_stack_reader_new (HlDeviceGuard guard, HlPython *python)
{
  HlStackReader *self = g_new0 (HlStackReader, 1);

  self->registry = hl_code_registry_new (guard);
  self->images = hl_image_set_new (&(HlImageSearch){ 0 });
  self->unwinder = hl_unwinder_new ();
  self->python = python;
  self->buffer = g_malloc (MAX_STACK_BYTES);
  self->pieces = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
hl_stack_reader_free (HlStackReader *self)
{
  hl_python_free (self->python);
  hl_unwinder_free (self->unwinder);
  g_clear_pointer (&self->mappings, hl_mappings_unref);
  hl_image_set_free (self->images);
  hl_code_registry_unref (self->registry);
  g_ptr_array_unref (self->pieces);
  g_free (self->buffer);
  g_free (self);
}

static gboolean
read_from_piece (const Piece *piece, guint64 address, guint64 *value)
{
  return hl_read_stack_word (piece->bytes, piece->size, address - piece->address, value);
}

static gboolean
read_beyond_window (gpointer data, guint64 address, guint64 *value)
{
  HlStackReader *self = data;
  Piece *piece;

  for (guint i = self->pieces->len; i > 0; i--)
    if (read_from_piece (self->pieces->pdata[i - 1], address, value))
      return TRUE;
  if (self->state.stack_size + (gsize) self->pieces->len * PIECE_BYTES > MAX_STACK_BYTES)
    return FALSE;

  piece = g_new (Piece, 1);
  piece->address = address - address % PIECE_ALIGNMENT;
  piece->size = hl_read_memory (self->tid, piece->address, piece->bytes, PIECE_BYTES);
  g_ptr_array_add (self->pieces, piece);
  return read_from_piece (piece, address, value);
}

static void
copy_stack (HlStackReader *self, HlTracee *thread, gboolean is_blocked)
{
  HlThreadState *state = &self->state;
  HlProcess *process = thread->process;

  if (!thread->window)
    {
      thread->window = g_new0 (HlStackWindow, 1);
      thread->window->bytes = FIRST_WINDOW_BYTES;
    }
  self->tid = thread->tid;
  g_ptr_array_set_size (self->pieces, 0);
  state->stack = self->buffer;
  state->stack_size =
      hl_read_memory (thread->tid, state->stack_address, self->buffer, thread->window->bytes);
  state->read_beyond = read_beyond_window;
  state->read_data = self;
  state->frame_addresses = self->stack_pointers;

  /* A short-lived process may be gone soon after it is resumed, and its files with it. */
  if (!process->code)
    process->code =
        hl_process_code_new (self->registry, process->pid, thread->tid, process->parent_pid);
  hl_process_code_check (process->code, thread->tid, state->pc, is_blocked);
}

static void
fit_window (HlStackWindow *window, const HlThreadState *state, HlStackExtent extent)
{
  /* A copy that is shorter than the window has reached the end of the stack. */
  if (state->stack_size == window->bytes)
    while (window->bytes < extent.first_stack_bytes && window->bytes < MAX_STACK_BYTES)
      window->bytes *= 2;
  if (extent.n_switches > 0)
    window->side_address = state->stack_address;
}

/* Returns FALSE if the stack is broken. */
static gboolean
unwind (HlStackReader *self, HlTracee *thread)
{
  HlMappings *mappings = hl_process_code_get_mappings (thread->process->code);
  HlStackExtent extent;

  g_clear_pointer (&self->mappings, hl_mappings_unref);
  self->stack.depth = 0;
  self->stack.end = HL_STACK_BROKEN;
  if (!mappings)
    return FALSE;
  self->mappings = hl_mappings_ref (mappings);
  extent = hl_unwinder_unwind (self->unwinder, hl_mappings_get_space (mappings, self->images),
                               &self->state, &self->stack);
  fit_window (thread->window, &self->state, extent);
  return self->stack.end != HL_STACK_BROKEN;
}

void
hl_stack_reader_copy_stopped (HlStackReader *self,
                              HlTracee *thread,
                              const HlRegisters *registers,
                              const HlBlockage *wait)
{
  hl_arch_init_state (&self->state, registers);
  copy_stack (self, thread, FALSE);
  hl_python_copy (self->python, thread, hl_process_code_get_mappings (thread->process->code), wait);
  /* Only unwinding finds the other stack, which changes as soon as the thread returns to it. */
  if (self->state.stack_address - thread->window->side_address + SIDE_STACK_BYTES
      < 2 * SIDE_STACK_BYTES)
    unwind (self, thread);
}

void
hl_stack_reader_copy_blocked (HlStackReader *self, HlTracee *thread)
{
  const HlBlockage *blockage = &thread->blockage;

  hl_arch_init_blocked_state (&self->state, blockage->number, blockage->pc, blockage->sp);
  copy_stack (self, thread, TRUE);
  hl_python_copy (self->python, thread, hl_process_code_get_mappings (thread->process->code),
                  blockage);
}

void
hl_stack_reader_copy_parked (HlStackReader *self, HlTracee *thread, guint64 pc, guint64 sp)
{
  hl_arch_init_blocked_state (&self->state, -1, pc, sp);
  copy_stack (self, thread, FALSE);
  hl_python_copy (self->python, thread, NULL, NULL);
}

/* Another version of a library may be at the same addresses, so the files count too. */
static guint64
hash_stack (HlStackReader *self)
{
  HlAddressSpace *space =
      self->mappings ? hl_mappings_get_space (self->mappings, self->images) : NULL;
  guint64 hash = 0;

  for (guint i = 0; i < self->stack.depth; i++)
    {
      guint64 place, address = self->stack.addresses[i];
      const HlImage *image = hl_address_space_find (space, address, &place);

      hash = (hash ^ address) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      hash += image && image->kind == HL_IMAGE_FILE ? image->index : 1;
    }
  return hash;
}

guint64
hl_stack_reader_unwind (HlStackReader *self, HlTracee *thread)
{
  HlProcessCode *code = thread->process->code;

  hl_process_code_refresh (code, thread->tid, self->state.pc, FALSE);
  /* A stack may break at a library that was loaded a moment ago. */
  if (!unwind (self, thread) && hl_process_code_refresh (code, thread->tid, self->state.pc, TRUE))
    unwind (self, thread);
  /* Threads wait for the GIL too often to be woken for each wait. */
  self->needs_registers = self->stack.end == HL_STACK_NEEDS_REGISTERS
                          && hl_python_get_gil_state (self->python) != HL_GIL_AWAITED;
  self->has_python_frames = self->mappings
                            && hl_python_join (self->python, thread, self->mappings, self->images,
                                               self->stack_pointers, &self->stack);
  return hash_stack (self);
}
