/* Follows threads and processes: their names, their mappings, when they were blocked, and the
 * processor time that a clock did not sample.
 *
 * For an ordinary user, perf's clock drops each tick that falls in the kernel. The records of
 * context switches still say when a thread ran, so its running time, less the periods of its
 * samples, is what was dropped. No stack is known for that time, and none is guessed.
 */

#include <fcntl.h>
#include <glib/gi18n.h>

#include "formats/perf/hl-perf-data-private.h"
#include "present/hl-present.h"

#define KERNEL_PREFIX "[kernel.kallsyms]"

#define TOO_BRIEF "(too brief to sample)"
/* A gap is spread over at most this many instants of the timeline. */
#define MAX_PIECES 32

/* The high bits of a record's `misc`, which mean something else for each type of record. */
enum
{
  MISC_MMAP_IS_DATA = 0x2000,
  MISC_MMAP_HAS_BUILD_ID = 0x4000,
  MISC_COMM_IS_EXEC = 0x2000,
  MISC_FORK_IS_MADE_UP = 0x2000,
  MISC_SWITCH_IS_OUT = 0x2000,
  MISC_SWITCH_IS_PREEMPTED = 0x4000,
};

static guint
hash_task (gconstpointer task)
{
  return ((const HlPerfTask *) task)->tid;
}

static gboolean
task_equal (gconstpointer left, gconstpointer right)
{
  const HlPerfTask *a = left, *b = right;

  return a->pid == b->pid && a->tid == b->tid;
}

static void
free_task (gpointer task)
{
  g_clear_pointer (&((HlPerfTask *) task)->deferred, g_array_unref);
  g_free (task);
}

static void
free_space (gpointer space)
{
  hl_address_space_free (space);
}

static void
unref_jit_dump (gpointer dump)
{
  hl_jit_dump_unref (dump);
}

void
hl_perf_init_tasks (HlPerfReader *self)
{
  self->tasks = g_hash_table_new_full (hash_task, task_equal, free_task, NULL);
  self->spaces = g_hash_table_new_full (NULL, NULL, NULL, free_space);
  self->jit_dumps = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, unref_jit_dump);
}

static HlAddressSpace *
intern_space (HlPerfReader *self, gint32 pid)
{
  HlAddressSpace *space = g_hash_table_lookup (self->spaces, GINT_TO_POINTER (pid));

  if (!space)
    {
      space = hl_address_space_new (self->images, pid);
      g_hash_table_insert (self->spaces, GINT_TO_POINTER (pid), space);
    }
  return space;
}

HlPerfTask *
hl_perf_intern_task (HlPerfReader *self, gint32 pid, gint32 tid)
{
  HlPerfTask *task = g_hash_table_lookup (self->tasks, &(HlPerfTask){ .pid = pid, .tid = tid });

  if (G_UNLIKELY (!task))
    {
      task = g_new (HlPerfTask, 1);
      *task = (HlPerfTask){
        .pid = pid,
        .tid = tid,
        .name = tid == 0 ? "swapper" : NULL,
        .space = intern_space (self, pid),
        .thread = HL_NONE,
      };
      g_hash_table_add (self->tasks, task);
    }
  return task;
}

static HlId
intern_thread (HlPerfReader *self, const HlPerfTask *task)
{
  HlThread thread = {
    .name = task->name,
    .pid = task->pid < 0 ? HL_UNKNOWN : task->pid,
    .tid = task->tid < 0 ? HL_UNKNOWN : task->tid,
  };

  return hl_builder_intern_thread (self->builder, &thread);
}

HlId
hl_perf_get_thread (HlPerfReader *self, HlPerfTask *task)
{
  if (G_UNLIKELY (task->thread == HL_NONE))
    task->thread = intern_thread (self, task);
  return task->thread;
}

/* Running time */

static gboolean
is_measurable (const HlPerfReader *self)
{
  return self->user_clock != HL_NONE && self->has_switches
         && (!self->may_have_pauses || self->is_known_unpaused);
}

static void
add_to_balance (HlPerfReader *self, HlPerfTask *task, gint64 amount_ns)
{
  /* Only a damaged file comes near these bounds. */
  const gint64 most = G_MAXINT64 / 4;

  amount_ns = CLAMP (amount_ns, -most, most);
  task->unsampled_ns = CLAMP (task->unsampled_ns + amount_ns, -most, most);
  self->unsampled_ns = CLAMP (self->unsampled_ns + amount_ns, -most, most);
}

/* The kernel hands a running clock from one thread to the next, so a thread's deficit may be
 * another's surplus. Only what the whole recording lacks is missing. */
static gint64
get_missing_ns (const HlPerfReader *self, const HlPerfTask *task)
{
  return MIN (task->unsampled_ns, self->unsampled_ns);
}

static void
add_gap (HlPerfReader *self, HlPerfTask *task, HlPerfGap gap)
{
  gap.thread = hl_perf_get_thread (self, task);
  g_array_append_val (self->gaps, gap);
  add_to_balance (self, task, -gap.length_ns);
}

void
hl_perf_count_running (HlPerfReader *self, HlPerfTask *task, guint64 time_ns, gint64 sampled_ns)
{
  guint64 start_ns = task->running_ns;
  gint64 period_ns, n_ticks, n_pieces, stretch_ns;

  task->running_ns = time_ns;
  /* A stretch that began before a loss is not counted: a lost record may have been a switch. */
  if (!is_measurable (self) || start_ns <= self->last_loss_ns || time_ns < start_ns
      || self->gaps->len > HL_MAX_ROWS)
    return;
  stretch_ns = (gint64) (time_ns - start_ns);
  task->last_ran_ns = time_ns;
  task->has_ticked |= sampled_ns > 0;
  add_to_balance (self, task, stretch_ns - sampled_ns);

  period_ns = (gint64) CLAMP (hl_perf_get_event (self, self->user_clock)->period, 1, G_MAXINT64);
  n_ticks = get_missing_ns (self, task) / period_ns;
  n_pieces = MIN (n_ticks, MAX_PIECES);
  for (gint64 i = 0; i < n_pieces; i++)
    add_gap (self, task,
             (HlPerfGap){ .time_ns = (gint64) start_ns + stretch_ns / (n_pieces + 1) * (i + 1),
                          .length_ns = (n_ticks + i) / n_pieces * period_ns });
  task->has_ticked |= n_pieces > 0;
}

static void
stop_running (HlPerfReader *self, HlPerfTask *task, guint64 time_ns)
{
  hl_perf_count_running (self, task, time_ns, 0);
  task->running_ns = 0;
}

/* A thread that ends before its first tick has no sample, wherever it ran. */
static void
count_brief_task (HlPerfReader *self, HlPerfTask *task)
{
  if (!task->has_ticked && get_missing_ns (self, task) > 0)
    add_gap (self, task,
             (HlPerfGap){ .time_ns = (gint64) task->last_ran_ns,
                          .length_ns = get_missing_ns (self, task),
                          .is_brief = TRUE });
}

/* Records */

/* A compiler maps the start of its dump as code, so that the recording has its path. Returns NULL
 * if the file is not found. */
static HlJitDump *
intern_jit_dump (HlPerfReader *self, const char *recorded_path)
{
  HlJitDump *dump = g_hash_table_lookup (self->jit_dumps, recorded_path);
  g_autofree char *path = NULL;
  int fd = -1;

  if (dump)
    return dump;
  path = hl_image_set_locate_jit_file (self->images, recorded_path);
  /* Opening a device or a pipe can have effects. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    {
      hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                           _ ("A jitdump file was not found, which has the names of generated "
                              "code. Put the files “jit-PID.dump” beside the recording."));
      return NULL;
    }
  dump = hl_jit_dump_new (fd);
  hl_jit_dump_finish (dump);
  g_hash_table_insert (self->jit_dumps, g_strdup (recorded_path), dump);
  return dump;
}

static void
read_mapping (HlPerfReader *self, HlPerfRecord *record)
{
  HlCursor *body = &record->body;
  gint32 pid = (gint32) hl_cursor_read (body, 4);
  g_autofree char *id = NULL;
  g_autofree char *path = NULL;
  guint64 start, length, offset;
  gboolean is_code = !(record->misc & MISC_MMAP_IS_DATA);

  hl_cursor_take (body, 1, 4);
  start = hl_cursor_read (body, 8);
  length = hl_cursor_read (body, 8);
  offset = hl_cursor_read (body, 8);
  if (record->type == HL_PERF_RECORD_MMAP2)
    {
      /* Either a device and an inode, or a length, padding and a build id. */
      const guint8 *identity = hl_cursor_take (body, 3, 8);

      if (identity && (record->misc & MISC_MMAP_HAS_BUILD_ID) && identity[0] > 0)
        id = hl_build_id_to_string (identity + 4, MIN (identity[0], HL_PERF_MAX_BUILD_ID_BYTES));
      hl_cursor_take (body, 2, 4);
    }
  path = hl_perf_read_text (body);

  if (body->has_failed || !is_code || HL_PERF_MODE (record->misc) >= HL_PERF_MODE_HYPERVISOR)
    return;
  if (hl_jit_dump_parse_path (path) != 0)
    hl_address_space_set_jit_dump (intern_space (self, pid), intern_jit_dump (self, path));
  else if (HL_PERF_MODE (record->misc) != HL_PERF_MODE_KERNEL)
    hl_address_space_map (intern_space (self, pid), start, length, offset, path, id);
  else if (g_str_has_prefix (path, KERNEL_PREFIX))
    {
      /* The name ends in a symbol, and the offset is that symbol's address. */
      hl_image_set_note_kernel_anchor (self->images, path + strlen (KERNEL_PREFIX), offset);
      if (id)
        hl_image_set_note_build_id (self->images, KERNEL_PREFIX, id);
    }
}

HlPerfTask *
hl_perf_read_task_name (HlPerfReader *self, HlPerfRecord *record)
{
  gint32 pid = (gint32) hl_cursor_read (&record->body, 4);
  HlPerfTask *task = hl_perf_intern_task (self, pid, (gint32) hl_cursor_read (&record->body, 4));
  g_autofree char *name = hl_perf_read_text (&record->body);

  task->name = hl_builder_intern_string (self->builder, name, -1);
  /* Interning a thread again renames it. */
  if (task->thread != HL_NONE)
    intern_thread (self, task);
  return record->misc & MISC_COMM_IS_EXEC ? task : NULL;
}

void
hl_perf_exec_task (HlPerfReader *self, HlPerfTask *task, guint64 time_ns)
{
  hl_address_space_clear (task->space);
  hl_perf_count_running (self, task, time_ns, 0);
}

static void
read_fork_or_exit (HlPerfReader *self, HlPerfRecord *record)
{
  gint32 pid = (gint32) hl_cursor_read (&record->body, 4);
  gint32 parent_pid = (gint32) hl_cursor_read (&record->body, 4);
  HlPerfTask *task = hl_perf_intern_task (self, pid, (gint32) hl_cursor_read (&record->body, 4));
  const HlPerfTask *parent =
      hl_perf_intern_task (self, parent_pid, (gint32) hl_cursor_read (&record->body, 4));

  task->blocked_ns = 0;
  task->has_exited = record->type == HL_PERF_RECORD_EXIT;
  if (task->has_exited)
    stop_running (self, task, record->time_ns);
  if (task->has_exited || (record->misc & MISC_FORK_IS_MADE_UP))
    return;
  task->name = parent->name;
  if (pid != parent_pid)
    hl_address_space_copy_from (task->space, parent->space);
}

static void
end_wait (HlPerfReader *self, HlPerfTask *task, guint64 time_ns)
{
  if (task->blocked_ns != 0 && time_ns > task->blocked_ns)
    hl_builder_add_wait (self->builder, &(HlWait){ .thread = hl_perf_get_thread (self, task),
                                                   .start_ns = (gint64) task->blocked_ns,
                                                   .end_ns = (gint64) time_ns });
  task->blocked_ns = 0;
}

static void
read_switch (HlPerfReader *self, HlPerfRecord *record)
{
  HlPerfTask *task = hl_perf_intern_task (self, record->pid, record->tid);

  if (record->tid <= 0 || task->has_exited)
    return;
  if (record->misc & MISC_SWITCH_IS_OUT)
    {
      stop_running (self, task, record->time_ns);
      task->blocked_ns = record->misc & MISC_SWITCH_IS_PREEMPTED ? 0 : record->time_ns;
    }
  else
    {
      end_wait (self, task, record->time_ns);
      task->running_ns = record->time_ns;
    }
}

void
hl_perf_read_task_record (HlPerfReader *self, HlPerfRecord *record)
{
  if (record->type == HL_PERF_RECORD_MMAP || record->type == HL_PERF_RECORD_MMAP2)
    read_mapping (self, record);
  else if (record->type == HL_PERF_RECORD_FORK || record->type == HL_PERF_RECORD_EXIT)
    read_fork_or_exit (self, record);
  else if (record->type == HL_PERF_RECORD_SWITCH || record->type == HL_PERF_RECORD_SWITCH_CPU_WIDE)
    read_switch (self, record);
}

void
hl_perf_end_task (HlPerfReader *self, HlPerfTask *task)
{
  end_wait (self, task, self->last_time_ns);
  count_brief_task (self, task);
}

/* The metric of all processor time */

static void
note_size (HlBuilder *builder, guint metric, guint64 kernel_ns)
{
  const HlProfile *profile = hl_builder_peek (builder);
  g_autofree char *missing = NULL;
  g_autofree char *whole = NULL;
  guint64 whole_ns = 0;

  if (kernel_ns == 0)
    return;
  for (HlId i = 0; i < profile->n_samples; i++)
    whole_ns += profile->sample_values[metric][i];
  missing = hl_present_brief ((gint64) MIN (kernel_ns, G_MAXINT64), HL_UNIT_NANOSECONDS, FALSE);
  whole = hl_present_brief ((gint64) MIN (whole_ns, G_MAXINT64), HL_UNIT_NANOSECONDS, FALSE);
  hl_builder_add_note (
      builder, HL_NOTE_MISSING,
      /* Translators: two lengths of time, and the name of a row */
      _ ("perf did not sample the kernel, where the program spent about %s of %s. That time is "
         "shown as “%s”, without its callers. An ordinary user needs kernel.perf_event_paranoid at "
         "1 or less to see them."),
      missing, whole, HL_UNSAMPLED_KERNEL);
}

gboolean
hl_perf_add_unsampled (HlPerfReader *self)
{
  HlBuilder *builder = self->builder;
  const HlProfile *profile = hl_builder_peek (builder);
  const HlPerfEvent *clock =
      is_measurable (self) ? hl_perf_get_event (self, self->user_clock) : NULL;
  g_autofree char *name = clock ? g_strndup (clock->name, strcspn (clock->name, ":/")) : NULL;
  guint64 kernel_ns = 0;
  guint metric;

  if (!clock || !hl_builder_check (builder, NULL) || clock->metrics.own.cost == HL_NONE
      || hl_profile_find_metric (profile, name) != HL_NONE)
    return FALSE;

  /* The event's own metric stays as perf reports it. */
  metric = hl_builder_intern_metric (
      builder, name, _ ("Processor time, with that which was not sampled"), HL_UNIT_NANOSECONDS);
  for (HlId i = 0; i < profile->n_samples; i++)
    hl_builder_add_sample_value (builder, i, metric,
                                 profile->sample_values[clock->metrics.own.cost][i]);
  for (guint i = 0; i < self->gaps->len; i++)
    {
      const HlPerfGap *gap = &g_array_index (self->gaps, HlPerfGap, i);
      HlId place =
          hl_builder_intern_placeholder (builder, gap->is_brief ? TOO_BRIEF : HL_UNSAMPLED_KERNEL);
      HlId stack = hl_builder_intern_stack (builder, HL_NONE, place);

      hl_builder_add_sample_value (
          builder, hl_builder_add_sample (builder, stack, gap->thread, gap->time_ns), metric,
          gap->length_ns);
      if (!gap->is_brief)
        kernel_ns += gap->length_ns;
    }
  note_size (builder, metric, kernel_ns);
  if (profile->default_metric != clock->metrics.own.cost)
    return FALSE;
  hl_builder_set_default_metric (builder, metric);
  return TRUE;
}
