/* Copies and unwinds the stacks of threads. */

#include "sampler/hl-tracer-private.h"

#define FIRST_WINDOW_BYTES (16 << 10)
/* After a stack that was broken for another reason than its size, this many are taken as they are.
 */
#define PROBE_PERIOD 64
/* A library may take the place of another unnoticed, so the mappings are read again this often. */
#define MAPS_LIFE_NS (20 * HL_NS_PER_MS)
/* Reading mappings takes at most one part in this many of the time. */
#define MAPS_SHARE 20

static char *
read_executable_maps (int tid)
{
  g_autofree char *text = hl_procfs_read (tid, "maps", NULL);
  g_autoptr (GString) kept = g_string_new (NULL);

  for (const char *line = text, *end; line && (end = strchr (line, '\n')); line = end + 1)
    {
      const char *rights = memchr (line, ' ', end - line);

      if (rights && end - rights > 3 && rights[3] == 'x')
        g_string_append_len (kept, line, end + 1 - line);
    }
  return kept->len > 0 ? g_ref_string_new (kept->str) : NULL;
}

/* Returns whether the mappings have changed. */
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
  /* One reading may be slow only because the sampler lost its core. */
  process->maps_cost_ns = MIN (process->maps_read_ns - start_ns, 2 * process->maps_cost_ns + 20000);
  if (!maps || g_strcmp0 (maps, process->maps) == 0)
    return FALSE;
  g_clear_pointer (&process->maps, g_ref_string_release);
  process->maps = g_steal_pointer (&maps);
  hl_address_space_read_maps (process->space, process->maps);
  return TRUE;
}

static void
copy_stack (HlTracer *self, HlTracee *thread)
{
  HlThreadState *state = &self->state;
  guint64 place;

  thread->window_bytes = MAX (thread->window_bytes, FIRST_WINDOW_BYTES);
  state->machine = EM_X86_64;
  state->stack = self->stack_copy;
  state->stack_address = state->registers[HL_X86_64_SP];
  state->stack_size =
      hl_read_memory (thread->tid, state->stack_address, self->stack_copy, thread->window_bytes);
  /* A short-lived process may be gone soon after it is resumed. */
  if (!hl_address_space_find (thread->process->space, state->pc, &place))
    refresh_maps (thread, 0);
}

/* The C library's call frame information ends before the two-byte instruction that makes a thread.
 */
static guint64
find_unwindable_pc (gint64 call, guint64 pc)
{
  return hl_call_is_clone (call) ? pc - 3 : pc;
}

void
hl_tracer_capture (HlTracer *self, HlTracee *thread, const HlRegisters *registers)
{
  const HlRegisters *r = registers;
  const guint64 by_dwarf_number[] = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                      r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                      r->r12, r->r13, r->r14, r->r15 };

  self->is_in_call = (gint64) registers->orig_rax >= 0;
  self->state = (HlThreadState){ .pc = find_unwindable_pc (r->orig_rax, r->rip) };
  for (guint i = 0; i < G_N_ELEMENTS (by_dwarf_number); i++)
    hl_thread_state_set (&self->state, i, by_dwarf_number[i]);
  copy_stack (self, thread);
}

void
hl_tracer_capture_blocked (HlTracer *self, HlTracee *thread)
{
  self->state =
      (HlThreadState){ .pc = find_unwindable_pc (thread->blockage.number, thread->blockage.pc) };
  hl_thread_state_set (&self->state, HL_X86_64_SP, thread->blockage.sp);
  copy_stack (self, thread);
}

static gboolean
unwind (HlTracer *self, HlTracee *thread)
{
  self->stack.depth = 0;
  hl_unwinder_unwind (self->unwinder, thread->process->space, &self->state, &self->stack);
  return self->stack.end != HL_STACK_BROKEN;
}

/* The thread may be running again, but frames this far out seldom change in that moment; and if
 * they were needed, later samples copy them while it is stopped. */
static void
probe_beyond_window (HlTracer *self, HlTracee *thread)
{
  HlThreadState *state = &self->state;
  gboolean is_whole = FALSE, has_helped = FALSE;

  for (gsize size = thread->window_bytes;
       !is_whole && state->stack_size == size && size < HL_MAX_STACK_BYTES; size *= 2)
    {
      guint depth = self->stack.depth;

      state->stack_size +=
          hl_read_memory (thread->tid, state->stack_address + size, self->stack_copy + size, size);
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
hl_tracer_unwind (HlTracer *self, HlTracee *thread)
{
  gint64 least_age_ns = thread->process->maps_cost_ns * MAPS_SHARE;
  guint64 hash = 0;

  refresh_maps (thread, MAX (least_age_ns, MAPS_LIFE_NS));
  if (!unwind (self, thread) && !(refresh_maps (thread, least_age_ns) && unwind (self, thread))
      && thread->n_until_probe-- == 0)
    probe_beyond_window (self, thread);

  for (guint i = 0; i < self->stack.depth; i++)
    hash = (hash ^ self->stack.addresses[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) + 1;
  return hash;
}
