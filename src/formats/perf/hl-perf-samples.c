/* Turns each sample into a stack: from the kernel's call chain, or by unwinding. */

#include <glib/gi18n.h>

#include "formats/perf/hl-perf-data-private.h"

/* Markers in a call chain, which say whose the addresses after them are. */
#define FIRST_MARKER ((guint64) -4095)
#define MARKER_KERNEL ((guint64) -128)
#define MARKER_USER ((guint64) -512)
#define MARKER_USER_DEFERRED ((guint64) -640)

#define OFF_CPU_EVENT "offcpu-time"
#define OFF_CPU_MAX_STACK 32

#define REGISTERS_ABI_64 2
#define BRANCH_HAS_INDEX (1 << 17)
#define BRANCH_HAS_COUNTERS (1 << 19)

enum
{
  READ_TIME_ENABLED = 1 << 0,
  READ_TIME_RUNNING = 1 << 1,
  READ_ID = 1 << 2,
  READ_GROUP = 1 << 3,
  READ_LOST = 1 << 4,
};

typedef struct
{
  guint64 ip, period;
  HlCursor readings, chain, raw, registers, user_stack;
  guint64 registers_abi;
} Fields;

/* A sample whose user stack comes in a later record. */
typedef struct
{
  guint64 cookie;
  guint first_sample, n_samples;
  guint depth;
  guint64 *addresses;
} Deferred;

static inline guint64
read_if (HlCursor *body, guint64 is_present)
{
  return is_present ? hl_cursor_read (body, 8) : 0;
}

static HlCursor
take_words (HlCursor *body, guint64 count)
{
  return hl_perf_take_part (body, count > G_MAXUINT16 ? G_MAXUINT64 : count * 8);
}

static HlCursor
take_readings (HlCursor *body, guint64 format)
{
  HlCursor copy = *body;
  guint64 n = format & READ_GROUP ? hl_cursor_read (&copy, 8) : 1;
  guint n_shared_words =
      __builtin_popcountll (format & (READ_GROUP | READ_TIME_ENABLED | READ_TIME_RUNNING));
  guint n_words_each = 1 + __builtin_popcountll (format & (READ_ID | READ_LOST));

  return take_words (body, n_shared_words + MIN (n, G_MAXUINT16) * n_words_each);
}

static void
skip_branches (HlCursor *body, guint64 format)
{
  guint64 n = hl_cursor_read (body, 8);

  read_if (body, format & BRANCH_HAS_INDEX);
  hl_cursor_take (body, n, format & BRANCH_HAS_COUNTERS ? 32 : 24);
}

/* The order is that of the kernel's comment on PERF_RECORD_SAMPLE, not that of the bits. */
static gboolean
read_fields (const HlPerfEvent *event, HlCursor body, Fields *fields)
{
  const guint64 passed = HL_PERF_HAS_TID | HL_PERF_HAS_TIME | HL_PERF_HAS_ADDR | HL_PERF_HAS_ID
                         | HL_PERF_HAS_STREAM_ID | HL_PERF_HAS_CPU;
  guint64 has = event->fields;

  read_if (&body, has & HL_PERF_HAS_IDENTIFIER);
  fields->ip = read_if (&body, has & HL_PERF_HAS_IP);
  hl_cursor_take (&body, __builtin_popcountll (has & passed), 8);
  fields->period = has & HL_PERF_HAS_PERIOD ? hl_cursor_read (&body, 8) : event->period;
  if (has & HL_PERF_HAS_READ)
    fields->readings = take_readings (&body, event->read_format);
  if (has & HL_PERF_HAS_CALLCHAIN)
    fields->chain = take_words (&body, hl_cursor_read (&body, 8));
  if (has & HL_PERF_HAS_RAW)
    fields->raw = hl_perf_take_part (&body, hl_cursor_read (&body, 4));
  if (!(has & HL_PERF_HAS_REGS_USER) || !(has & HL_PERF_HAS_STACK_USER))
    return !body.has_failed;

  if (has & HL_PERF_HAS_BRANCH_STACK)
    skip_branches (&body, event->branch_format);
  fields->registers_abi = hl_cursor_read (&body, 8);
  if (fields->registers_abi != 0)
    fields->registers = take_words (&body, __builtin_popcountll (event->user_registers));
  fields->user_stack = hl_perf_take_part (&body, hl_cursor_read (&body, 8));
  /* The copy of the stack is followed by how much of it is filled. */
  if (hl_cursor_get_left (&fields->user_stack) > 0)
    fields->user_stack = hl_perf_take_part (&fields->user_stack, hl_cursor_read (&body, 8));
  return !body.has_failed;
}

/* Since Linux 6.16, a sample of "--off-cpu" is written by whichever thread gave up the processor,
 * and its raw data describes the one that waited: pid and tid, the time, a user chain, a cgroup.
 * Returns whether the sample is such a one, and then puts these in place of its own. */
static gboolean
read_off_cpu (HlPerfReader *self, HlPerfRecord *record, Fields *fields)
{
  HlCursor raw = fields->raw;
  gint32 pid = (gint32) hl_cursor_read (&raw, 4);
  gint32 tid = (gint32) hl_cursor_read (&raw, 4);
  guint64 period = hl_cursor_read (&raw, 8);
  HlCursor chain = take_words (&raw, hl_cursor_read (&raw, 8));
  HlCursor start = chain;
  gboolean is_swapped;

  if (raw.has_failed || hl_cursor_read (&start, 8) != MARKER_USER)
    return FALSE;
  /* Some versions write the two numbers in the other order for single waits. */
  is_swapped = !g_hash_table_contains (self->spaces, GINT_TO_POINTER (pid))
               && g_hash_table_contains (self->spaces, GINT_TO_POINTER (tid));
  record->pid = is_swapped ? tid : pid;
  record->tid = is_swapped ? pid : tid;
  *fields = (Fields){ .period = period, .chain = chain };
  return TRUE;
}

/* Stacks */

static guint
get_marker_mode (guint64 marker)
{
  if (marker == MARKER_KERNEL)
    return HL_PERF_MODE_KERNEL;
  return marker == MARKER_USER ? HL_PERF_MODE_USER : HL_PERF_MODE_HYPERVISOR;
}

/* Appends a chain that starts in `mode`. Returns TRUE, with the cookie, if the rest comes later. */
static gboolean
read_chain (HlRawStack *stack, HlCursor chain, guint mode, guint64 *cookie)
{
  gboolean is_first = TRUE;

  while (hl_cursor_get_left (&chain) >= 8)
    {
      guint64 address = hl_cursor_read (&chain, 8);

      if (G_UNLIKELY (address >= FIRST_MARKER))
        {
          if (address == MARKER_USER_DEFERRED)
            {
              *cookie = hl_cursor_read (&chain, 8);
              return TRUE;
            }
          mode = get_marker_mode (address);
          is_first = TRUE;
          continue;
        }
      /* All but the first are return addresses, and the byte before one lies in its call. */
      if (!is_first)
        address--;
      /* A guest's addresses would get the host's names. */
      hl_raw_stack_push (stack, mode >= HL_PERF_MODE_HYPERVISOR ? 0 : address);
      if (mode == HL_PERF_MODE_KERNEL)
        stack->kernel_depth = stack->depth;
      is_first = FALSE;
    }
  return FALSE;
}

/* Says how a chain ended, and drops the addresses at its end that lie in no mapping: past the last
 * true frame pointer, the kernel follows whatever the register held. */
static void
end_chain (HlRawStack *stack, HlAddressSpace *space, const HlPerfEvent *event)
{
  guint64 place;

  if (stack->depth == event->max_stack)
    stack->end = HL_STACK_BROKEN;
  else if (stack->depth == stack->kernel_depth)
    stack->end = HL_STACK_COMPLETE;
  else
    stack->end = HL_STACK_CHAIN_ENDED;
  while (stack->depth > stack->kernel_depth + 1
         && !hl_address_space_find (space, stack->addresses[stack->depth - 1], &place))
    stack->depth--;
}

/* Beside DWARF's numbers of registers. */
enum
{
  NO = -1, /* a register that unwinding does not use */
  PC = HL_N_REGISTERS,
};

/* From perf's number of a register to DWARF's. They are the same for AArch64. */
static int
convert_register (guint machine, guint bit)
{
  static const gint8 x86_64[] = { 0,  3,  2,  1,  4, 5, 6,  7,  PC, NO, NO, NO,
                                  NO, NO, NO, NO, 8, 9, 10, 11, 12, 13, 14, 15 };

  if (machine == EM_AARCH64)
    return (int) bit;
  return bit < G_N_ELEMENTS (x86_64) ? x86_64[bit] : NO;
}

static gboolean
read_registers (HlPerfReader *self, const HlPerfEvent *event, Fields *fields, HlThreadState *state)
{
  guint64 mask = event->user_registers;
  gboolean has_pc = FALSE;
  guint sp;

  state->machine = self->machine;
  /* Where the file names no processor, AArch64 is known by its program counter as the top bit. */
  if (state->machine == EM_NONE)
    state->machine = mask >> PC == 1 ? EM_AARCH64 : EM_X86_64;
  if (state->machine == EM_NUM || self->is_big_endian || fields->registers_abi != REGISTERS_ABI_64)
    return FALSE;

  for (; mask != 0; mask &= mask - 1)
    {
      guint bit = __builtin_ctzll (mask);
      guint64 value = hl_cursor_read (&fields->registers, 8);
      int number = convert_register (state->machine, bit);

      has_pc |= number == PC;
      if (number == PC)
        state->pc = value;
      else if (number != NO && number < PC)
        hl_thread_state_set (state, number, value);
    }
  sp = state->machine == EM_AARCH64 ? HL_AARCH64_SP : HL_X86_64_SP;
  state->stack_address = state->registers[sp];
  state->stack = fields->user_stack.at;
  state->stack_size = hl_cursor_get_left (&fields->user_stack);
  return has_pc && (state->known >> sp & 1);
}

static void
unwind (HlPerfReader *self, const HlPerfEvent *event, HlPerfTask *task, Fields *fields)
{
  HlThreadState state = { 0 };

  self->stack->end = HL_STACK_BROKEN;
  if (read_registers (self, event, fields, &state))
    hl_unwinder_unwind (self->unwinder, task->space, &state, self->stack);
  else
    hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                         _ ("DWARF stacks are unwound only for x86-64 and AArch64 programs."));
}

static void
set_stacks (HlPerfReader *self, HlPerfTask *task, guint first, guint n_samples)
{
  for (guint i = first; i < first + n_samples; i++)
    {
      HlPerfSample *sample = &g_array_index (self->samples, HlPerfSample, i);
      gboolean has_time =
          hl_perf_get_event (self, sample->event)->is_monotonic && sample->time_ns > 0;

      self->stack->time_ns = has_time ? sample->time_ns : HL_JIT_NO_TIME;
      sample->stack = hl_stack_table_add (self->stacks, task->space, task->tid, self->stack);
    }
}

/* Deferred stacks */

static void
clear_deferred (gpointer deferred)
{
  g_free (((Deferred *) deferred)->addresses);
}

static void
defer (HlPerfReader *self, HlPerfTask *task, guint64 cookie, guint first)
{
  Deferred deferred = {
    .cookie = cookie,
    .first_sample = first,
    .n_samples = self->samples->len - first,
    .depth = self->stack->kernel_depth,
  };

  if (!task->deferred)
    {
      task->deferred = g_array_new (FALSE, FALSE, sizeof (Deferred));
      g_array_set_clear_func (task->deferred, clear_deferred);
    }
  deferred.addresses = g_memdup2 (self->stack->addresses, deferred.depth * sizeof (guint64));
  g_array_append_val (task->deferred, deferred);
}

/* Gives the task's waiting samples their stacks. `record` has the user part, and is NULL if none
 * will come. A thread has one cookie at a time, so samples with an older one stay incomplete. */
static void
resolve_deferred (HlPerfReader *self, HlPerfTask *task, HlPerfRecord *record)
{
  g_autoptr (GArray) waiting = g_steal_pointer (&task->deferred);
  guint64 cookie = record ? hl_cursor_read (&record->body, 8) : 0;
  HlCursor chain = { 0 };
  HlRawStack *stack = self->stack;

  if (record)
    chain = take_words (&record->body, hl_cursor_read (&record->body, 8));
  for (guint i = 0; waiting && i < waiting->len; i++)
    {
      const Deferred *deferred = &g_array_index (waiting, Deferred, i);
      guint64 unused;

      stack->depth = 0;
      stack->end = HL_STACK_BROKEN;
      for (guint j = 0; j < deferred->depth; j++)
        hl_raw_stack_push (stack, deferred->addresses[j]);
      stack->kernel_depth = stack->depth;
      if (record && deferred->cookie == cookie)
        {
          read_chain (stack, chain, HL_PERF_MODE_USER, &unused);
          end_chain (stack, task->space, hl_perf_get_event (self, record->event));
        }
      if (stack->depth == 0)
        hl_raw_stack_push (stack, 0);
      set_stacks (self, task, deferred->first_sample, deferred->n_samples);
    }
}

void
hl_perf_read_deferred (HlPerfReader *self, HlPerfRecord *record)
{
  resolve_deferred (self, hl_perf_intern_task (self, record->pid, record->tid), record);
}

void
hl_perf_abandon_deferred (HlPerfReader *self, HlPerfTask *task)
{
  resolve_deferred (self, task, NULL);
}

/* Samples */

static void
add_sample (HlPerfReader *self, HlPerfSample sample, guint event, guint64 period)
{
  sample.event = event;
  sample.period = (gint64) MIN (period, G_MAXINT64);
  hl_perf_get_event (self, event)->n_samples++;
  g_array_append_val (self->samples, sample);
}

/* With ":S", a sample reads a group of running counters. Each one's growth is a sample of it. */
static void
add_readings (HlPerfReader *self, const HlPerfEvent *leader, HlPerfSample sample, HlCursor readings)
{
  guint64 format = leader->read_format;
  guint n_times = __builtin_popcountll (format & (READ_TIME_ENABLED | READ_TIME_RUNNING));

  hl_cursor_take (&readings, format & READ_GROUP ? 1 + n_times : 0, 8);
  while (hl_cursor_get_left (&readings) > 0)
    {
      guint64 value = hl_cursor_read (&readings, 8);
      guint64 id, key, *last;
      guint event;

      hl_cursor_take (&readings, format & READ_GROUP ? 0 : n_times, 8);
      id = hl_cursor_read (&readings, 8);
      read_if (&readings, format & READ_LOST);
      event = hl_perf_find_event (self, id);
      if (event == HL_NONE)
        continue;

      /* An inherited counter runs for each thread apart. */
      key = id ^ (leader->is_inherited ? (guint64) sample.thread << 40 : 0);
      last = g_hash_table_lookup (self->readings, &key);
      if (!last)
        {
          last = g_new0 (guint64, 1);
          g_hash_table_insert (self->readings, g_memdup2 (&key, sizeof key), last);
        }
      if (value > *last)
        add_sample (self, sample, event, value - *last);
      *last = value;
    }
}

static void
push_ip (HlRawStack *stack, guint64 ip, guint mode)
{
  hl_raw_stack_push (stack, mode >= HL_PERF_MODE_HYPERVISOR ? 0 : ip);
  stack->kernel_depth = mode == HL_PERF_MODE_KERNEL ? 1 : 0;
}

/* With --user-callchains, a chain lacks the place in the kernel where the sample was taken. */
static gboolean
starts_in_kernel (HlCursor chain)
{
  guint64 first = hl_cursor_read (&chain, 8);

  return hl_cursor_read (&chain, 8) < FIRST_MARKER && !chain.has_failed
         && (first == MARKER_KERNEL || first < FIRST_MARKER);
}

void
hl_perf_read_sample (HlPerfReader *self, HlPerfRecord *record)
{
  HlPerfEvent *event = hl_perf_get_event (self, record->event);
  guint mode = HL_PERF_MODE (record->misc), first = self->samples->len;
  HlRawStack *stack = self->stack;
  HlPerfSample sample = { 0 };
  Fields fields = { 0 };
  HlPerfTask *task;
  guint64 cookie;

  if (!read_fields (event, record->body, &fields))
    {
      self->n_unreadable++;
      return;
    }

  if (event->is_bpf_output && read_off_cpu (self, record, &fields))
    {
      mode = HL_PERF_MODE_USER;
      event->max_stack = OFF_CPU_MAX_STACK;
      /* The file of a perf that was killed has no names. */
      if (g_str_has_prefix (event->name, "bpf-output"))
        hl_perf_name_event (self, record->event,
                            hl_cursor_new (OFF_CPU_EVENT, sizeof OFF_CPU_EVENT, FALSE));
    }

  task = hl_perf_intern_task (self, record->pid, record->tid);
  sample.thread = event->fields & HL_PERF_HAS_TID ? hl_perf_get_thread (self, task) : HL_NONE;
  sample.time_ns = event->fields & HL_PERF_HAS_TIME && !record->is_summary
                       ? (gint64) record->time_ns
                       : HL_UNKNOWN;
  if ((event->fields & HL_PERF_HAS_READ) && (event->read_format & READ_ID))
    add_readings (self, event, sample, fields.readings);
  else
    add_sample (self, sample, record->event, fields.period);
  for (guint i = first; i < self->samples->len; i++)
    if (g_array_index (self->samples, HlPerfSample, i).event == self->user_clock)
      hl_perf_count_running (self, task, record->time_ns,
                             g_array_index (self->samples, HlPerfSample, i).period);

  stack->depth = 0;
  stack->kernel_depth = 0;
  if (mode == HL_PERF_MODE_KERNEL && !starts_in_kernel (fields.chain))
    push_ip (stack, fields.ip, mode);
  if (read_chain (stack, fields.chain, mode, &cookie))
    {
      defer (self, task, cookie, first);
      return;
    }

  if (fields.registers_abi != 0 && stack->depth == stack->kernel_depth)
    unwind (self, event, task, &fields);
  else
    end_chain (stack, task->space, event);
  if (stack->depth == 0)
    push_ip (stack, fields.ip, mode);
  set_stacks (self, task, first, self->samples->len - first);
}
