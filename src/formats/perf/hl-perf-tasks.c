/* Follows threads and processes: their names, their mappings, and when they were blocked. */

#include "formats/perf/hl-perf-data-private.h"

#define KERNEL_PREFIX "[kernel.kallsyms]"
#define MAX_BUILD_ID_BYTES 20

/* These bits mean something else for each type of record. */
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
task_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, offsetof (HlPerfTask, name)) == 0;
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

void
hl_perf_init_tasks (HlPerfReader *self)
{
  self->tasks = g_hash_table_new_full (hash_task, task_equal, free_task, NULL);
  self->spaces = g_hash_table_new_full (NULL, NULL, NULL, free_space);
}

static HlAddressSpace *
intern_space (HlPerfReader *self, gint32 pid)
{
  HlAddressSpace *space = g_hash_table_lookup (self->spaces, GINT_TO_POINTER (pid));

  if (!space)
    g_hash_table_insert (self->spaces, GINT_TO_POINTER (pid),
                         space = hl_address_space_new (self->images, pid));
  return space;
}

HlPerfTask *
hl_perf_intern_task (HlPerfReader *self, gint32 pid, gint32 tid)
{
  HlPerfTask *task = g_hash_table_lookup (self->tasks, &(HlPerfTask){ pid, tid });

  if (G_UNLIKELY (!task))
    {
      task = g_new (HlPerfTask, 1);
      *task =
          (HlPerfTask){ pid, tid, tid == 0 ? "swapper" : NULL, intern_space (self, pid), HL_NONE };
      g_hash_table_add (self->tasks, task);
    }
  return task;
}

static HlId
intern_thread (HlPerfReader *self, const HlPerfTask *task)
{
  HlThread thread = { task->name, task->pid < 0 ? HL_UNKNOWN : task->pid,
                      task->tid < 0 ? HL_UNKNOWN : task->tid };

  return hl_builder_intern_thread (self->builder, &thread);
}

HlId
hl_perf_get_thread (HlPerfReader *self, HlPerfTask *task)
{
  if (G_UNLIKELY (task->thread == HL_NONE))
    task->thread = intern_thread (self, task);
  return task->thread;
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
        id = hl_build_id_to_string (identity + 4, MIN (identity[0], MAX_BUILD_ID_BYTES));
      hl_cursor_take (body, 2, 4);
    }
  path = hl_perf_read_text (body);

  if (body->has_failed || !is_code || HL_PERF_MODE (record->misc) >= HL_PERF_MODE_HYPERVISOR)
    return;
  if (HL_PERF_MODE (record->misc) != HL_PERF_MODE_KERNEL)
    hl_address_space_map (intern_space (self, pid), start, length, offset, path, id);
  else if (g_str_has_prefix (path, KERNEL_PREFIX))
    {
      /* The name ends in a symbol, and the offset is that symbol's address. */
      hl_image_set_note_kernel_anchor (self->images, path + strlen (KERNEL_PREFIX), offset);
      if (id)
        hl_image_set_note_build_id (self->images, KERNEL_PREFIX, id);
    }
}

static void
read_name (HlPerfReader *self, HlPerfRecord *record)
{
  gint32 pid = (gint32) hl_cursor_read (&record->body, 4);
  HlPerfTask *task = hl_perf_intern_task (self, pid, (gint32) hl_cursor_read (&record->body, 4));
  g_autofree char *name = hl_perf_read_text (&record->body);

  task->name = hl_builder_intern_string (self->builder, name, -1);
  if (task->thread != HL_NONE)
    intern_thread (self, task);
  if (record->misc & MISC_COMM_IS_EXEC)
    {
      hl_perf_abandon_deferred (self, task);
      hl_address_space_clear (task->space);
      hl_perf_count_running (self, task, record->time_ns, 0);
    }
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
    hl_perf_stop_running (self, task, record->time_ns);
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
    hl_builder_add_wait (self->builder, &(HlWait){ hl_perf_get_thread (self, task),
                                                   (gint64) task->blocked_ns, (gint64) time_ns });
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
      hl_perf_stop_running (self, task, record->time_ns);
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
  else if (record->type == HL_PERF_RECORD_COMM)
    read_name (self, record);
  else if (record->type == HL_PERF_RECORD_FORK || record->type == HL_PERF_RECORD_EXIT)
    read_fork_or_exit (self, record);
  else if (record->type == HL_PERF_RECORD_SWITCH || record->type == HL_PERF_RECORD_SWITCH_CPU_WIDE)
    read_switch (self, record);
}

void
hl_perf_end_tasks (HlPerfReader *self)
{
  GHashTableIter iter;
  gpointer task;

  g_hash_table_iter_init (&iter, self->tasks);
  while (g_hash_table_iter_next (&iter, &task, NULL))
    {
      hl_perf_abandon_deferred (self, task);
      end_wait (self, task, self->last_time_ns);
      hl_perf_count_brief_task (self, task);
    }
}
