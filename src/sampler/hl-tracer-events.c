/* Keeps the list of threads, and answers each of their stops. */

#include "sampler/hl-tracer-private.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without PTRACE_O_EXITKILL, the program runs on if the sampler dies. */
#define OPTIONS                                                                                    \
  (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC             \
   | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
#define SYSCALL_STOP (SIGTRAP | 0x80)

static HlTracee *
find_thread (HlTracer *self, int tid)
{
  return g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));
}

static HlProcess *
intern_process (HlTracer *self, int pid, int parent_pid)
{
  HlProcess *process = g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid));
  const HlProcess *parent = g_hash_table_lookup (self->processes, GINT_TO_POINTER (parent_pid));

  if (!process)
    {
      process = g_new (HlProcess, 1);
      *process = (HlProcess){ pid, parent_pid, .space = hl_address_space_new (self->images, pid),
                              .checks_leaks = parent && parent->checks_leaks };
      g_hash_table_insert (self->processes, GINT_TO_POINTER (pid), process);
    }
  return process;
}

static HlTracee *
add_thread (HlTracer *self, int tid)
{
  g_autofree char *status = hl_procfs_read (tid, "status", NULL);
  HlTracee *thread = g_new0 (HlTracee, 1);

  thread->tid = tid;
  thread->process = intern_process (self, (int) hl_procfs_find_field (status, "Tgid", 10),
                                    (int) hl_procfs_find_field (status, "PPid", 10));
  thread->process->n_threads++;
  thread->syscall_fd = hl_procfs_open (tid, "syscall");
  thread->schedule_fd = hl_procfs_open (tid, "schedstat");
  g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
  hl_journal_post_thread (self->job->journal, thread->process->pid, tid, NULL);
  hl_tracer_open_account (self, thread);
  return thread;
}

static void
put_to_rest (HlTracer *self, HlTracee *thread)
{
  hl_tracer_close_account (self, thread);
  if (!thread->is_dormant)
    hl_tracer_post_progress (self, thread);
  thread->is_dormant = TRUE;
}

static void
remove_thread (HlTracer *self, HlTracee *thread)
{
  HlProcess *process = thread->process;

  put_to_rest (self, thread);
  g_hash_table_remove (self->threads, GINT_TO_POINTER (thread->tid));
  if (thread->syscall_fd >= 0)
    close (thread->syscall_fd);
  if (thread->schedule_fd >= 0)
    close (thread->schedule_fd);
  g_free (thread);
  if (--process->n_threads > 0)
    return;
  g_hash_table_remove (self->processes, GINT_TO_POINTER (process->pid));
  hl_address_space_free (process->space);
  g_clear_pointer (&process->maps, g_ref_string_release);
  g_free (process);
}

/* Those of all processes, for NULL. */
static GPtrArray *
list_threads (HlTracer *self, const HlProcess *process)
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
remove_threads (HlTracer *self, const HlProcess *process)
{
  g_autoptr (GPtrArray) threads = list_threads (self, process);

  for (guint i = 0; i < threads->len; i++)
    remove_thread (self, threads->pdata[i]);
}

void
hl_tracer_forget_all (HlTracer *self)
{
  remove_threads (self, NULL);
}

void
hl_tracee_interrupt (HlTracee *thread)
{
  if (!thread->interrupted_ns && hl_ptrace (PTRACE_INTERRUPT, thread->tid, 0))
    thread->interrupted_ns = hl_get_time_ns ();
}

/* Returns whether it found a thread that was not traced yet. */
static gboolean
seize_other_threads (HlTracer *self)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/task", self->job->pid);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  gboolean has_found = FALSE;

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      int tid = (int) g_ascii_strtoll (name, NULL, 10);

      if (!find_thread (self, tid) && hl_ptrace (PTRACE_SEIZE, tid, OPTIONS))
        has_found = add_thread (self, tid) != NULL;
    }
  return has_found;
}

/* The threads are traced by now, so their later children are. */
static void
note_earlier_children (HlTracer *self)
{
  g_autoptr (GPtrArray) threads = list_threads (self, NULL);
  guint n = 0;

  for (guint i = 0; i < threads->len; i++)
    {
      /* Each number is followed by a space. */
      g_autofree char *children =
          hl_procfs_read (((HlTracee *) threads->pdata[i])->tid, "children", NULL);

      for (const char *at = children; at && *at; at++)
        n += *at == ' ';
    }
  if (n > 0)
    hl_journal_post_note (self->job->journal,
                          ngettext ("The process already had %u child, which is not recorded.",
                                    "The process already had %u children, which are not recorded.",
                                    n),
                          n);
}

int
hl_tracer_seize (HlTracer *self)
{
  HlTracee *first;

  if (!hl_ptrace (PTRACE_SEIZE, self->job->pid, OPTIONS))
    return errno;
  first = add_thread (self, self->job->pid);
  if (self->job->relay)
    return 0;
  self->has_started = TRUE;
  hl_tracer_inspect_program (self, first, FALSE);
  while (seize_other_threads (self))
    ;
  note_earlier_children (self);
  return 0;
}

/* The thread that is about to start a leak check waits until the others have been let go. */
static void
release_held_thread (HlTracer *self, int pid)
{
  HlProcess *process = g_hash_table_lookup (self->processes, GINT_TO_POINTER (pid));
  g_autoptr (GPtrArray) threads = NULL;
  HlTracee *held;

  if (!process || !(held = find_thread (self, process->held_tid)))
    return;
  threads = list_threads (self, process);
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != held && !((HlTracee *) threads->pdata[i])->is_dormant)
      return;
  hl_ptrace (PTRACE_DETACH, held->tid, 0);
  remove_thread (self, held);
}

static void
make_way_for_leak_check (HlTracer *self, HlTracee *thread)
{
  g_autoptr (GPtrArray) threads = list_threads (self, thread->process);

  hl_journal_post_note (self->job->journal,
                        _ ("A sanitizer’s leak check needs to trace the program itself, so the "
                           "profile of that process ends where the check starts."));
  thread->process->is_leaving = TRUE;
  thread->process->held_tid = thread->tid;
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != thread)
      hl_tracee_interrupt (threads->pdata[i]);
}

/* Returns FALSE if the thread was let go, and is freed. */
static gboolean
resume (HlTracer *self, HlTracee *thread, int signal_number)
{
  gboolean watches_calls = thread->process->checks_leaks || thread->redo.stage != HL_REDO_NONE;

  if (thread->process->is_leaving && thread->redo.stage != HL_REDO_ENTERED)
    {
      hl_tracee_cancel_redo (thread);
      hl_ptrace (PTRACE_DETACH, thread->tid, signal_number);
      remove_thread (self, thread);
      return FALSE;
    }
  hl_ptrace (watches_calls ? PTRACE_SYSCALL : PTRACE_CONT, thread->tid, signal_number);
  return TRUE;
}

/* Any thread may call exec. It takes the place of the first, and the others are gone. */
static HlTracee *
handle_exec (HlTracer *self, HlTracee *thread)
{
  int tid = thread->tid;

  remove_threads (self, thread->process);
  thread = add_thread (self, tid);
  hl_tracer_inspect_program (self, thread, TRUE);
  if (!self->has_started)
    self->start_ns = hl_get_time_ns ();
  self->has_started = TRUE;
  hl_tracer_open_account (self, thread);
  return thread;
}

static void
handle_job_control (HlTracer *self, HlTracee *thread, gboolean is_stopped)
{
  if (thread->process->pid == self->job->pid)
    self->is_stopped = is_stopped;
  if (is_stopped)
    put_to_rest (self, thread);
  else if (thread->is_dormant)
    {
      thread->is_dormant = FALSE;
      hl_tracer_open_account (self, thread);
    }
}

static void
handle_stop (HlTracer *self, HlTracee *thread, int event, int number)
{
  /* Whatever the stop is for, it uses up an interrupt. */
  gint64 interrupted_ns = thread->interrupted_ns;
  gboolean is_sampled = interrupted_ns && !self->is_paused;
  int signal_number = event == 0 && number != SYSCALL_STOP ? number : 0;
  HlRegisters registers;

  thread->interrupted_ns = 0;
  self->n_event_stops += !interrupted_ns;
  if (event == PTRACE_EVENT_EXEC)
    {
      resume (self, handle_exec (self, thread), 0);
      return;
    }
  if (!hl_ptrace (PTRACE_GETREGS, thread->tid, GPOINTER_TO_SIZE (&registers)))
    return; /* it was killed meanwhile */

  if (event == PTRACE_EVENT_EXIT)
    put_to_rest (self, thread);
  else if (event == 0 && number == SYSCALL_STOP)
    {
      if (hl_call_starts_leak_check (&registers) && !thread->process->is_leaving)
        {
          make_way_for_leak_check (self, thread);
          return;
        }
      hl_tracee_follow_call (thread, &registers);
    }
  else if (event == 0 || event == PTRACE_EVENT_STOP)
    hl_tracee_mend_call (thread, &registers, signal_number);

  if (event == PTRACE_EVENT_STOP)
    handle_job_control (self, thread, number != SIGTRAP);
  if (event == PTRACE_EVENT_STOP && number != SIGTRAP && !thread->process->is_leaving)
    {
      hl_tracee_cancel_redo (thread);
      hl_ptrace (PTRACE_LISTEN, thread->tid, 0);
      return;
    }

  /* A thread that has only just been made has no stack yet. */
  is_sampled = is_sampled && !thread->is_dormant
               && !(hl_call_is_clone (registers.orig_rax) && registers.rax == 0);
  if (is_sampled)
    hl_tracer_capture (self, thread, &registers);
  if (!resume (self, thread, signal_number))
    return;
  if (is_sampled)
    hl_tracer_sample_captured (self, thread, interrupted_ns);
  else
    hl_tracer_discount_stop (self, thread);
}

static gint64
timeval_to_ns (struct timeval time)
{
  return ((gint64) time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

static void
handle_end (HlTracer *self, int status, const struct rusage *usage)
{
  self->has_ended = TRUE;
  if (self->job->relay)
    self->repeat = (HlRepeat){ hl_get_time_ns () - self->start_ns, timeval_to_ns (usage->ru_utime),
                               timeval_to_ns (usage->ru_stime), usage->ru_maxrss * (gint64) 1024,
                               WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status) };
}

gboolean
hl_tracer_handle_event (HlTracer *self, int tid)
{
  struct rusage usage;
  HlTracee *thread;
  siginfo_t info = { 0 };
  int status, pid;

  /* Gathering the figures takes a walk over all threads, so a plain look comes first. */
  if (waitid (tid < 0 ? P_ALL : P_PID, MAX (tid, 0), &info, WEXITED | WNOHANG | WNOWAIT | __WALL)
          != 0
      || (tid = info.si_pid) == 0)
    return FALSE;
  if (wait4 (tid, &status, WNOHANG | __WALL, info.si_code == CLD_TRAPPED ? NULL : &usage) != tid)
    return TRUE;
  if (!WIFSTOPPED (status) && tid == self->job->pid)
    handle_end (self, status, info.si_code == CLD_TRAPPED ? &(struct rusage){ 0 } : &usage);

  thread = find_thread (self, tid);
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
