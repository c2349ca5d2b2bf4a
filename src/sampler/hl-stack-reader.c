/* Copies only a window at the top of each stack, which grows for a thread whose stacks prove
 * deeper. It also keeps each process's mappings fresh enough to unwind with. */

#include "sampler/hl-stack-reader.h"

#define FIRST_WINDOW_BYTES (16 << 10)
#define MAX_STACK_BYTES (8 << 20)
/* Once a larger window has failed to mend a broken stack, this many are accepted as they are. */
#define PROBE_PERIOD 64
/* A library may take the place of another unnoticed, so the mappings are read again this often. */
#define MAPS_LIFE_NS (20 * HL_NS_PER_MS)
/* Reading mappings takes at most one part in this many of the time. */
#define MAPS_SHARE 20
/* A reading may be slow only because the sampler lost its core, so the estimate of its cost may
 * only double, plus this much. */
#define MAPS_COST_STEP_NS 20000

HlStackReader *
hl_stack_reader_new (void)
{
  HlStackReader *self = g_new0 (HlStackReader, 1);

  self->unwinder = hl_unwinder_new ();
  self->buffer = g_malloc (MAX_STACK_BYTES);
  return self;
}

void
hl_stack_reader_free (HlStackReader *self)
{
  hl_unwinder_free (self->unwinder);
  g_free (self->buffer);
  g_free (self);
}

/* Returns the lines of "maps" that are executable, as a GRefString; or NULL. */
static char *
read_executable_maps (int tid)
{
  g_autofree char *text = hl_procfs_read (tid, "maps", NULL);
  g_autoptr (GString) kept = g_string_new (NULL);
  const char *line = text, *end;

  while (line && (end = strchr (line, '\n')))
    {
      /* The second field reads " r-xp". */
      const char *rights = memchr (line, ' ', end - line);

      if (rights && end - rights > 3 && rights[3] == 'x')
        g_string_append_len (kept, line, end + 1 - line);
      line = end + 1;
    }
  return kept->len > 0 ? g_ref_string_new (kept->str) : NULL;
}

/* Reads the mappings again, unless they are younger than `least_age_ns`. Returns whether they have
 * changed. */
static gboolean
refresh_maps (HlTracee *thread, gint64 least_age_ns)
{
  HlProcess *process = thread->process;
  gint64 start_ns = hl_get_time_ns ();
  g_autoptr (GRefString) maps = NULL;

  if (start_ns - process->maps_read_ns < least_age_ns)
    return FALSE;
  maps = read_executable_maps (thread->tid);
  process->maps_read_ns = hl_get_time_ns ();
  process->maps_cost_ns =
      MIN (process->maps_read_ns - start_ns, 2 * process->maps_cost_ns + MAPS_COST_STEP_NS);
  if (!maps || g_strcmp0 (maps, process->maps) == 0)
    return FALSE;
  g_clear_pointer (&process->maps, g_ref_string_release);
  process->maps = g_steal_pointer (&maps);
  hl_address_space_read_maps (process->space, process->maps);
  return TRUE;
}

static void
copy_stack (HlStackReader *self, HlTracee *thread)
{
  HlThreadState *state = &self->state;
  guint64 place;

  thread->window_bytes = MAX (thread->window_bytes, FIRST_WINDOW_BYTES);
  state->stack = self->buffer;
  state->stack_size =
      hl_read_memory (thread->tid, state->stack_address, self->buffer, thread->window_bytes);
  /* A short-lived process may be gone soon after it is resumed. */
  if (!hl_address_space_find (thread->process->space, state->pc, &place))
    refresh_maps (thread, 0);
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
  self->stack.depth = 0;
  hl_unwinder_unwind (self->unwinder, thread->process->space, &self->state, &self->stack);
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

  for (gsize size = thread->window_bytes;
       !is_whole && state->stack_size == size && size < MAX_STACK_BYTES; size *= 2)
    {
      guint depth = self->stack.depth;

      state->stack_size +=
          hl_read_memory (thread->tid, state->stack_address + size, self->buffer + size, size);
      is_whole = unwind (self, thread);
      if (is_whole || self->stack.depth > depth)
        {
          thread->window_bytes = 2 * size;
          has_helped = TRUE;
        }
    }
  thread->n_until_probe = has_helped ? 0 : PROBE_PERIOD;
}

guint64
hl_stack_reader_unwind (HlStackReader *self, HlTracee *thread)
{
  gint64 least_age_ns = thread->process->maps_cost_ns * MAPS_SHARE;
  gboolean is_whole;
  guint64 hash = 0;

  refresh_maps (thread, MAX (least_age_ns, MAPS_LIFE_NS));
  is_whole = unwind (self, thread);
  /* A stack may break at a library that was loaded a moment ago, or at the end of the window. */
  if (!is_whole && refresh_maps (thread, least_age_ns))
    is_whole = unwind (self, thread);
  if (!is_whole && thread->n_until_probe > 0)
    thread->n_until_probe--;
  else if (!is_whole)
    probe_beyond_window (self, thread);

  for (guint i = 0; i < self->stack.depth; i++)
    hash = (hash ^ self->stack.addresses[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + 1;
  return hash;
}
