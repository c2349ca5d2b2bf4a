/* Collects stops and exits with wait4(), and tells the kinds of stop apart as ptrace(2) describes:
 * a signal, a system call, or an event such as exec, exit, an interrupt or job control. */

#include "sampler/hl-tracee-set.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hl-time.h"
#include "sampler/hl-program-check.h"
#include "sampler/hl-ptrace.h"
#include "sampler/hl-syscall-restart.h"

/* Without PTRACE_O_EXITKILL, the program runs on if the sampler dies. */
#define OPTIONS                                                                                    \
  (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC             \
   | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
/* With PTRACE_O_TRACESYSGOOD, a stop at a system call is reported as this signal. */
#define SYSCALL_STOP (SIGTRAP | 0x80)

HlTraceeSet *
hl_tracee_set_new (GPid pid, gboolean is_child, HlAccounts *accounts, HlAffinity *affinity)
{
  HlTraceeSet *self;

  g_return_val_if_fail (accounts != NULL, NULL);
  g_return_val_if_fail (affinity != NULL, NULL);

  self = g_new0 (HlTraceeSet, 1);
  self->pid = pid;
  self->is_child = is_child;
  self->accounts = accounts;
  self->affinity = affinity;
  self->threads = g_hash_table_new (NULL, NULL);
  self->processes = g_hash_table_new (NULL, NULL);
  self->start_ns = hl_get_time_ns ();
  return self;
}

void
hl_tracee_set_free (HlTraceeSet *self)
{
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->processes);
  g_free (self);
}

/* Adding and removing */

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

static HlProcess *
intern_process (HlTraceeSet *self, int pid, int parent_pid)
{
  HlProcess *process = hl_tracee_set_find_process (self, pid);
  const HlProcess *parent = hl_tracee_set_find_process (self, parent_pid);

  if (!process)
    {
      process = hl_process_new (pid, parent_pid);
      process->checks_leaks = parent && parent->checks_leaks;
      g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), process);
    }
  return process;
}

static HlTracee *
add_thread (HlTraceeSet *self, int tid)
{
  g_autofree char *status = hl_procfs_read (tid, "status", NULL);
  int pid = (int) hl_procfs_find_field (status, "Tgid", 10);
  int parent_pid = (int) hl_procfs_find_field (status, "PPid", 10);
  HlTracee *thread = hl_tracee_new (tid, intern_process (self, pid, parent_pid));

  g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
  hl_journal_add_thread (self->accounts->journal, thread->process->pid, tid, NULL);
  hl_accounts_open (self->accounts, thread);
  return thread;
}

static void
make_dormant (HlTraceeSet *self, HlTracee *thread)
{
  hl_accounts_close (self->accounts, thread);
  if (!thread->is_dormant)
    hl_accounts_report_progress (self->accounts, thread);
  thread->is_dormant = TRUE;
}

static void
remove_thread (HlTraceeSet *self, HlTracee *thread)
{
  HlProcess *process = thread->process;

  make_dormant (self, thread);
  g_hash_table_remove (self->threads, GINT_TO_POINTER (thread->tid));
  hl_tracee_free (thread);
  if (process->n_threads > 0)
    return;
  g_hash_table_remove (self->processes, GINT_TO_POINTER (process->pid));
  hl_process_free (process);
}

/* Returns the threads of a process or, for NULL, of all. */
static GPtrArray *
list_threads (HlTraceeSet *self, const HlProcess *process)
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

static void
remove_threads (HlTraceeSet *self, const HlProcess *process)
{
  g_autoptr (GPtrArray) threads = list_threads (self, process);

  for (guint i = 0; i < threads->len; i++)
    remove_thread (self, threads->pdata[i]);
}

void
hl_tracee_set_remove_all (HlTraceeSet *self)
{
  g_return_if_fail (self != NULL);

  remove_threads (self, NULL);
}

/* Attaching */

/* Returns whether it found a thread that was not traced yet. */
static gboolean
seize_other_threads (HlTraceeSet *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", self->pid);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gboolean has_found = FALSE;
  const char *name;

  while (dir && (name = g_dir_read_name (dir)))
    {
      int tid = (int) g_ascii_strtoll (name, NULL, 10);

      if (hl_tracee_set_find_thread (self, tid))
        continue;
      if (hl_ptrace (PTRACE_SEIZE, tid, OPTIONS))
        {
          add_thread (self, tid);
          has_found = TRUE;
        }
    }
  return has_found;
}

/* Notes the children that the process had before it was traced. Later ones are traced with it. */
static void
note_earlier_children (HlTraceeSet *self)
{
  g_autoptr (GPtrArray) threads = list_threads (self, NULL);
  guint n = 0;

  for (guint i = 0; i < threads->len; i++)
    {
      /* The file holds pids, each followed by a space. */
      g_autofree char *children =
          hl_procfs_read (((HlTracee *) threads->pdata[i])->tid, "children", NULL);

      for (const char *at = children; at && *at; at++)
        if (*at == ' ')
          n++;
    }
  if (n > 0)
    hl_journal_add_note (self->accounts->journal,
                         ngettext ("The process already had %u child, which is not recorded.",
                                   "The process already had %u children, which are not recorded.",
                                   n),
                         n);
}

int
hl_tracee_set_seize (HlTraceeSet *self)
{
  HlTracee *first;

  g_return_val_if_fail (self != NULL, EINVAL);

  if (!hl_ptrace (PTRACE_SEIZE, self->pid, OPTIONS))
    return errno;
  first = add_thread (self, self->pid);
  if (self->is_child)
    return 0;
  self->accounts->has_started = TRUE;
  hl_check_attached_program (first);
  /* A thread that is not traced yet may start another at any moment. */
  while (seize_other_threads (self))
    ;
  note_earlier_children (self);
  return 0;
}

/* Answering stops */

/* Lets go of the thread that waits to start a leak check, once the others have been let go. */
static void
release_held_thread (HlTraceeSet *self, int pid)
{
  HlProcess *process = hl_tracee_set_find_process (self, pid);
  HlTracee *held = process ? hl_tracee_set_find_thread (self, process->held_tid) : NULL;
  g_autoptr (GPtrArray) threads = NULL;

  if (!held)
    return;
  threads = list_threads (self, process);
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != held && !((HlTracee *) threads->pdata[i])->is_dormant)
      return;
  hl_ptrace (PTRACE_DETACH, held->tid, 0);
  remove_thread (self, held);
}

/* Holds `thread`, which is about to start the check, and stops the others so as to let them go. */
static void
detach_for_leak_check (HlTraceeSet *self, HlTracee *thread)
{
  g_autoptr (GPtrArray) threads = list_threads (self, thread->process);

  hl_journal_add_note (self->accounts->journal,
                       _ ("A sanitizer’s leak check needs to trace the program itself, so the "
                          "profile of that process ends where the check starts."));
  thread->process->is_detaching = TRUE;
  thread->process->held_tid = thread->tid;
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != thread)
      hl_tracee_interrupt (threads->pdata[i]);
}

/* Returns FALSE if the thread was let go, and is freed. */
static gboolean
resume (HlTraceeSet *self, HlTracee *thread, int signal_number)
{
  gboolean watches_calls =
      thread->process->checks_leaks || thread->restart.stage != HL_RESTART_NONE;

  if (thread->process->is_detaching && thread->restart.stage != HL_RESTART_ENTERED)
    {
      hl_restart_cancel (thread);
      hl_ptrace (PTRACE_DETACH, thread->tid, signal_number);
      remove_thread (self, thread);
      return FALSE;
    }
  hl_ptrace (watches_calls ? PTRACE_SYSCALL : PTRACE_CONT, thread->tid, signal_number);
  return TRUE;
}

/* Any thread may call exec. It takes the place of the first, and the others are gone. */
static HlTracee *
handle_exec (HlTraceeSet *self, HlTracee *thread)
{
  int tid = thread->tid;

  remove_threads (self, thread->process);
  thread = add_thread (self, tid);
  hl_check_new_program (thread, self->accounts->journal);
  if (!self->accounts->has_started)
    self->start_ns = hl_get_time_ns ();
  self->accounts->has_started = TRUE;
  hl_accounts_open (self->accounts, thread);
  return thread;
}

static void
handle_job_control (HlTraceeSet *self, HlTracee *thread, gboolean is_stopped)
{
  if (thread->process->pid == self->pid)
    self->is_stopped = is_stopped;
  if (is_stopped)
    make_dormant (self, thread);
  else if (thread->is_dormant)
    {
      thread->is_dormant = FALSE;
      hl_accounts_open (self->accounts, thread);
    }
}

/* `event` is a PTRACE_EVENT_*, or 0 for a signal or a system call. `stop_signal` is WSTOPSIG(). */
static void
handle_stop (HlTraceeSet *self, HlTracee *thread, int event, int stop_signal)
{
  /* Whatever the stop is for, it uses up an interrupt. */
  gint64 interrupted_ns = thread->interrupted_ns;
  gboolean is_at_syscall = event == 0 && stop_signal == SYSCALL_STOP;
  gboolean is_job_control = event == PTRACE_EVENT_STOP && stop_signal != SIGTRAP;
  int signal_number = event == 0 && !is_at_syscall ? stop_signal : 0; /* to be delivered */
  gboolean is_newborn, is_sampled;
  HlRegisters registers;
  HlSyscall call;

  thread->interrupted_ns = 0;
  if (!interrupted_ns)
    self->n_event_stops++;
  if (event == PTRACE_EVENT_EXEC)
    {
      resume (self, handle_exec (self, thread), 0);
      return;
    }
  if (!hl_arch_read_registers (thread->tid, &registers))
    return; /* it was killed meanwhile */

  if (event == PTRACE_EVENT_EXIT)
    make_dormant (self, thread);
  else if (is_at_syscall)
    {
      call = hl_arch_get_syscall (&registers);
      if (hl_syscall_starts_leak_check (&call) && !thread->process->is_detaching)
        {
          detach_for_leak_check (self, thread);
          return;
        }
      hl_restart_handle_syscall_stop (thread, &registers);
    }
  else if (event == 0 || event == PTRACE_EVENT_STOP)
    hl_restart_handle_wakeup (thread, &registers, signal_number);

  if (event == PTRACE_EVENT_STOP)
    handle_job_control (self, thread, is_job_control);
  if (is_job_control && !thread->process->is_detaching)
    {
      hl_restart_cancel (thread);
      hl_ptrace (PTRACE_LISTEN, thread->tid, 0);
      return;
    }

  /* A thread that has only just been made has no stack yet. */
  call = hl_arch_get_syscall (&registers);
  is_newborn = hl_syscall_is_clone (call.number) && call.result == 0;
  is_sampled = interrupted_ns && !self->accounts->is_paused && !thread->is_dormant && !is_newborn;
  if (is_sampled)
    hl_stack_reader_copy_stopped (self->accounts->stacks, thread, &registers);
  if (!resume (self, thread, signal_number))
    return;
  if (!is_sampled)
    hl_accounts_discount_stop (self->accounts, thread);
  else if (hl_accounts_sample_stopped (self->accounts, thread, interrupted_ns))
    hl_affinity_note_sample (self->affinity, thread, call.number >= 0);
}

static void
handle_end (HlTraceeSet *self, int status, const struct rusage *usage)
{
  self->has_ended = TRUE;
  if (self->is_child)
    self->repeat = (HlRepeat){
      .wall_ns = hl_get_time_ns () - self->start_ns,
      .user_ns = hl_timeval_to_ns (usage->ru_utime),
      .system_ns = hl_timeval_to_ns (usage->ru_stime),
      .peak_bytes = usage->ru_maxrss * (gint64) 1024,
      .status = WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status),
    };
}

gboolean
hl_tracee_set_handle_event (HlTraceeSet *self, int tid)
{
  struct rusage usage = { 0 };
  HlTracee *thread;
  siginfo_t info = { 0 };
  int status, pid;

  /* The kernel walks all threads to sum up their usage. So the event is first only looked at, and
   * the usage is not asked for if it is a mere stop. */
  if (waitid (tid < 0 ? P_ALL : P_PID, MAX (tid, 0), &info, WEXITED | WNOHANG | WNOWAIT | __WALL)
          != 0
      || info.si_pid == 0)
    return FALSE;
  tid = info.si_pid;
  if (wait4 (tid, &status, WNOHANG | __WALL, info.si_code == CLD_TRAPPED ? NULL : &usage) != tid)
    return TRUE;
  if (!WIFSTOPPED (status) && tid == self->pid)
    handle_end (self, status, &usage);

  /* A new thread or child is first heard of through its own stop. */
  thread = hl_tracee_set_find_thread (self, tid);
  if (!thread && WIFSTOPPED (status))
    thread = add_thread (self, tid);
  if (!thread)
    return TRUE;
  pid = thread->process->pid;
  if (WIFSTOPPED (status))
    handle_stop (self, thread, status >> 16, WSTOPSIG (status));
  else
    remove_thread (self, thread);
  release_held_thread (self, pid);
  return TRUE;
}
