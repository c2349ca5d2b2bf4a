/* Keeps the threads and processes in two tables. Those that exist when the sampler attaches are
 * found in /proc; the kernel traces all later ones from their start. */

#include "sampler/hl-tracee-set.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/clock/hl-cpu-timer.h"
#include "sampler/hl-program-check.h"
#include "sampler/hl-ptrace.h"

/* Without PTRACE_O_EXITKILL, the program runs on if the sampler dies. */
#define OPTIONS                                                                                    \
  (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC             \
   | PTRACE_O_TRACESYSGOOD)

HlTraceeSet *
hl_tracee_set_new (GPid pid, gboolean is_child, HlAccounts *accounts)
{
  HlTraceeSet *self;

  g_return_val_if_fail (accounts != NULL, NULL);

  self = g_new0 (HlTraceeSet, 1);
  self->pid = pid;
  self->is_child = is_child;
  self->accounts = accounts;
  self->threads = g_hash_table_new (NULL, NULL);
  self->processes = g_hash_table_new (NULL, NULL);
  self->fuse_servers = g_array_new (FALSE, FALSE, sizeof (int));
  self->start_ns = hl_get_time_ns ();
  return self;
}

void
hl_tracee_set_free (HlTraceeSet *self)
{
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->processes);
  g_array_unref (self->fuse_servers);
  g_free (self);
}

HlTracee *
hl_tracee_set_find_thread (HlTraceeSet *self, int tid)
{
  return g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));
}

HlProcess *
hl_tracee_set_find_process (HlTraceeSet *self, int pid)
{
  return g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid));
}

gboolean
hl_tracee_set_is_rank (HlTraceeSet *self)
{
  const HlProcess *leader = hl_tracee_set_find_process (self, self->pid);

  return leader && leader->rank >= 0;
}

GPtrArray *
hl_tracee_set_list_threads (HlTraceeSet *self, const HlProcess *process)
{
  GPtrArray *threads = g_ptr_array_new ();
  GHashTableIter iter;
  HlTracee *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    if (!process || thread->process == process)
      g_ptr_array_add (threads, thread);
  return threads;
}

/* Adding */

/* A new process is taken for a copy of its parent, as after a fork. */
static HlProcess *
intern_process (HlTraceeSet *self, const HlStatus *status)
{
  HlProcess *process = hl_tracee_set_find_process (self, status->pid);
  const HlProcess *parent = hl_tracee_set_find_process (self, status->parent_pid);

  if (process)
    return process;
  process = hl_process_new (status->pid, status->parent_pid);
  process->born_ns = hl_get_time_ns ();
  process->leader_cpu_ns = self->has_ended ? self->final_cpu_ns : hl_get_process_cpu_ns (self->pid);
  if (parent)
    {
      process->program = parent->program;
      process->rank = parent->rank;
      process->checks_leaks = parent->checks_leaks;
      process->is_detaching = parent->is_detaching;
      process->stub_address = parent->stub_address;
      process->was_daemon_once = parent->was_daemon_once;
    }
  g_hash_table_insert (self->processes, GINT_TO_POINTER (status->pid), process);
  return process;
}

static HlTracee *
add_thread (HlTraceeSet *self, int tid, const HlStatus *status)
{
  HlTracee *thread = hl_tracee_new (tid, intern_process (self, status), status);

  thread->wants_timer = TRUE;
  g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
  return thread;
}

/* `creator` may be NULL. The first thread of the parent process then stands for it. */
static void
announce (HlTraceeSet *self, const HlTracee *thread, const HlTracee *creator)
{
  const HlProcess *process = thread->process;
  HlThread facts = { .name = thread->first_status.name,
                     .pid = process->pid,
                     .tid = thread->tid,
                     .has_rank = process->rank >= 0,
                     .rank = MAX (process->rank, 0) };
  int first_tid = thread->tid == process->pid ? process->parent_pid : process->pid;

  if (process->pid == self->pid)
    self->program = process->program;
  hl_journal_add_thread (self->accounts->journal, &facts, creator ? creator->tid : first_tid,
                         process->program);
}

/* Finds a newborn's status from that of its creator, which takes a third of the time, and the
 * newborn waits. Returns FALSE if that is not possible. */
static gboolean
derive_status (HlTracee *creator, int tid, HlStatus *status)
{
  int pid = creator->process->pid;

  /* Only the tracer can wait for a thread, and only until it has collected that thread's exit. */
  if (waitid (P_PID, tid, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0
      || !hl_tracee_read_status (creator, status))
    return FALSE;
  if (tgkill (pid, tid, 0) == 0)
    return TRUE;
  status->parent_pid = pid;
  status->pid = tid;
  /* A new process keeps the signals that are ignored, but may have lost its handlers. */
  return (status->ignored & hl_signal_bit (HL_TIMER_SIGNAL)) != 0;
}

HlTracee *
hl_tracee_set_add_newborn (HlTraceeSet *self, int tid, HlTracee *creator)
{
  HlTracee *thread;
  HlStatus status;

  if (!(creator && derive_status (creator, tid, &status))
      && !(hl_procfs_read_status (tid, &status) && status.is_traced))
    return NULL;
  thread = add_thread (self, tid, &status);
  thread->is_newborn = TRUE;
  thread->counted_ns = hl_get_time_ns ();
  if (!thread->process->program) /* its parent has gone */
    hl_check_attached_program (thread);
  announce (self, thread, creator);
  return thread;
}

void
hl_tracee_set_watch_exit (HlTracee *thread, gboolean stops_at_exit)
{
  hl_ptrace (PTRACE_SETOPTIONS, thread->tid, OPTIONS | (stops_at_exit ? PTRACE_O_TRACEEXIT : 0));
  thread->stops_at_exit = stops_at_exit;
}

/* Removing */

void
hl_tracee_set_make_dormant (HlTraceeSet *self, HlTracee *thread)
{
  /* A thread that was never looked at has hardly had the time to change its name. */
  gboolean is_fleeting = thread->look.time_ns == 0 && thread->counted.cpu_ns == 0;

  hl_accounts_close (self->accounts, thread);
  if (!thread->is_dormant && !is_fleeting)
    hl_accounts_report_progress (self->accounts, thread);
  thread->is_dormant = TRUE;
}

void
hl_tracee_set_remove (HlTraceeSet *self, HlTracee *thread)
{
  HlProcess *process = thread->process;

  hl_tracee_set_make_dormant (self, thread);
  hl_journal_end_thread (self->accounts->journal, thread->tid);
  g_hash_table_remove (self->threads, GINT_TO_POINTER (thread->tid));
  if (thread->timer_interval_ns > 0)
    process->n_orphan_timers++;
  hl_tracee_free (thread);
  if (process->n_threads > 0)
    return;
  g_hash_table_remove (self->processes, GINT_TO_POINTER (process->pid));
  hl_process_free (process);
}

static void
remove_threads (HlTraceeSet *self, const HlProcess *process)
{
  g_autoptr (GPtrArray) threads = hl_tracee_set_list_threads (self, process);

  for (guint i = 0; i < threads->len; i++)
    hl_tracee_set_remove (self, threads->pdata[i]);
}

void
hl_tracee_set_remove_all (HlTraceeSet *self)
{
  g_return_if_fail (self != NULL);

  remove_threads (self, NULL);
}

/* Any thread may call exec. It takes the place of the first, and the others are gone. */
HlTracee *
hl_tracee_set_renew (HlTraceeSet *self, HlProcess *process)
{
  HlProcess before = *process;
  HlTracee *thread;
  HlStatus status;

  remove_threads (self, process);
  hl_procfs_read_status (before.pid, &status);
  status.pid = before.pid;
  thread = add_thread (self, before.pid, &status);
  process = thread->process;
  process->born_ns = before.born_ns;
  process->leader_cpu_ns = before.leader_cpu_ns;
  process->was_daemon_once = before.was_daemon_once;
  process->is_detaching = before.is_detaching;
  process->stub_address = 0;
  hl_check_new_program (thread, self->accounts->journal);

  if (!self->accounts->has_started)
    self->start_ns = hl_get_time_ns ();
  self->accounts->has_started = TRUE;
  hl_accounts_open (self->accounts, thread);
  announce (self, thread, NULL);
  return thread;
}

/* Attaching */

/* Leaves errno set on failure. */
static gboolean
seize_thread (HlTraceeSet *self, int tid)
{
  HlTracee *thread;
  HlStatus status;

  if (!hl_ptrace (PTRACE_SEIZE, tid, OPTIONS | PTRACE_O_TRACEEXIT)
      || !hl_procfs_read_status (tid, &status))
    return FALSE;
  thread = add_thread (self, tid, &status);
  thread->stops_at_exit = TRUE;
  thread->was_attached = !self->is_child;
  thread->wants_timer = thread->was_attached;
  if (thread->was_attached && thread->process->n_threads == 1)
    {
      hl_check_attached_program (thread);
      hl_cpu_timer_collect (thread->process, NULL);
    }
  hl_accounts_open (self->accounts, thread);
  announce (self, thread, NULL);
  return TRUE;
}

/* Returns whether it found a thread that was not traced yet. */
static gboolean
seize_other_threads (HlTraceeSet *self, int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", pid);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gboolean has_found = FALSE;
  const char *name;

  while (dir && (name = g_dir_read_name (dir)))
    {
      int tid = (int) g_ascii_strtoll (name, NULL, 10);

      if (!hl_tracee_set_find_thread (self, tid) && seize_thread (self, tid))
        has_found = TRUE;
    }
  return has_found;
}

static void
list_children (HlTraceeSet *self, int pid, GArray *pids)
{
  g_autoptr (GPtrArray) threads =
      hl_tracee_set_list_threads (self, hl_tracee_set_find_process (self, pid));

  for (guint i = 0; i < threads->len; i++)
    {
      /* The file holds pids, each followed by a space. */
      g_autofree char *children =
          hl_procfs_read (((HlTracee *) threads->pdata[i])->tid, "children", NULL);

      for (char *at = children; at && *at; at++)
        g_array_append_vals (pids, &(int){ (int) strtol (at, &at, 10) }, 1);
    }
}

/* Whether a process must be left alone. The sampler's own ancestors, and their terminal, would stop
 * in the middle of starting and serving it. */
static gboolean
leads_to_sampler (int pid)
{
  HlStatus status = { .parent_pid = getpid () };

  while (status.parent_pid != pid && hl_procfs_read_status (status.parent_pid, &status))
    ;
  return status.parent_pid == pid;
}

/* A server's work is often done by children that it made when it started. */
static void
seize_family (HlTraceeSet *self)
{
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  guint n_refused = 0;

  g_array_append_val (pids, self->pid);
  for (guint i = 0; i < pids->len; i++)
    {
      int pid = g_array_index (pids, int, i);
      HlStatus status;

      if (i > 0 && leads_to_sampler (pid))
        continue;
      if (i > 0 && !seize_thread (self, pid))
        {
          /* A zombie has no memory, and a child that has just been made is traced already. */
          if (hl_procfs_read_status (pid, &status) && status.has_memory && !status.is_traced)
            n_refused++;
          continue;
        }
      /* A thread that is not traced yet may start another at any moment. */
      while (seize_other_threads (self, pid))
        ;
      list_children (self, pid, pids);
    }
  if (n_refused > 0)
    hl_journal_add_note (
        self->accounts->journal, HL_NOTE_MISSING,
        ngettext ("%u child of the process may not be traced, and is not recorded.",
                  "%u children of the process may not be traced, and are not "
                  "recorded.",
                  n_refused),
        n_refused);
}

int
hl_tracee_set_seize (HlTraceeSet *self)
{
  g_return_val_if_fail (self != NULL, EINVAL);

  if (!seize_thread (self, self->pid))
    return errno;
  if (self->is_child)
    return 0;
  self->accounts->has_started = TRUE;
  seize_family (self);
  return 0;
}
