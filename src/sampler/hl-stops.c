/* Collects stops and exits, and tells the kinds of stop apart as ptrace(2) describes: a signal, a
 * system call, or an event such as a fork, exec, exit, an interrupt or job control. */

#include "sampler/hl-stops.h"

#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/hl-time.h"
#include "sampler/calls/hl-injection.h"
#include "sampler/calls/hl-syscall-restart.h"
#include "sampler/clock/hl-cpu-timer.h"
#include "sampler/clock/hl-pace.h"
#include "sampler/hl-child-signal.h"
#include "sampler/hl-daemon.h"
#include "sampler/hl-fuse.h"
#include "sampler/hl-program-check.h"
#include "sampler/hl-ptrace.h"
#include "sampler/jit/hl-jit-preload.h"
#include "sampler/waits/hl-locks.h"

/* With PTRACE_O_TRACESYSGOOD, a stop at a system call is reported as this signal. */
#define SYSCALL_STOP (SIGTRAP | 0x80)
#define EXIT_PATIENCE_NS 80000

typedef struct
{
  HlTraceeSet *set;
  HlTracee *thread;
  gint64 noticed_ns;
  gboolean is_interrupted; /* whatever the stop is for, it uses up an interrupt */
  gboolean is_counted;
  HlRegisters registers;
} Stop;

static gboolean answer (HlTraceeSet *set, int tid);

/* Returns the tid of a thread that has an event of one of these kinds, or 0. `tid` may be -1. */
static int
find_event (int tid, int kinds, siginfo_t *info)
{
  info->si_pid = 0;
  waitid (tid < 0 ? P_ALL : P_PID, MAX (tid, 0), info, kinds | WNOHANG | __WALL);
  return info->si_pid;
}

/* Brings the thread's account up to the stop, once. It is put off until the thread runs again if it
 * can be: a core falls asleep within microseconds, and takes far longer to wake. */
static void
count_time (Stop *stop)
{
  if (!stop->is_counted)
    hl_accounts_note_stop (stop->set->accounts, stop->thread, stop->noticed_ns,
                           stop->is_interrupted);
  stop->is_counted = TRUE;
}

/* Letting go */

/* Lets go of the thread that waits to start a leak check, once the others have been let go. */
static void
release_held_thread (HlTraceeSet *set, int pid)
{
  HlProcess *process = hl_tracee_set_find_process (set, pid);
  HlTracee *held = process ? hl_tracee_set_find_thread (set, process->held_tid) : NULL;
  g_autoptr (GPtrArray) threads = NULL;

  if (!held)
    return;
  threads = hl_tracee_set_list_threads (set, process);
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != held && !((HlTracee *) threads->pdata[i])->is_dormant)
      return;
  hl_ptrace (PTRACE_DETACH, held->tid, 0);
  hl_tracee_set_remove (set, held);
}

/* Holds `thread`, which is about to start the check, and stops the others so as to let them go. */
static void
detach_for_leak_check (HlTraceeSet *set, HlTracee *thread)
{
  g_autoptr (GPtrArray) threads = hl_tracee_set_list_threads (set, thread->process);

  hl_journal_add_note (set->accounts->journal, HL_NOTE_MISSING,
                       _ ("A sanitizer’s leak check needs to trace the program itself, so the "
                          "profile of that process ends where the check starts."));
  thread->process->is_detaching = TRUE;
  thread->process->held_tid = thread->tid;
  find_event (thread->tid, WSTOPPED, &(siginfo_t){ 0 });
  g_array_set_size (thread->process->stale_timers, 0);
  for (guint i = 0; i < threads->len; i++)
    if (threads->pdata[i] != thread)
      hl_tracee_interrupt (threads->pdata[i]);
}

static gboolean
is_parting (const Stop *stop)
{
  return stop->set->is_leaving || stop->thread->process->is_detaching;
}

/* Returns FALSE if the thread was let go, and is freed. */
static gboolean
resume (Stop *stop, int signal_number)
{
  HlTracee *thread = stop->thread;
  gboolean stops_at_calls;

  if (is_parting (stop))
    thread->wants_timer = FALSE;
  if (thread->process->is_detaching && !hl_cpu_timer_has_work (thread)
      && hl_restart_can_abandon (thread))
    {
      hl_ptrace (PTRACE_DETACH, thread->tid, signal_number);
      hl_tracee_set_remove (stop->set, thread);
      return FALSE;
    }
  stops_at_calls = hl_pace_note_resumption (thread) || thread->process->checks_leaks
                   || (is_parting (stop) && hl_cpu_timer_has_work (thread)) || thread->wants_timer
                   || hl_restart_is_following (thread);
  thread->delivered_signal = signal_number;
  hl_ptrace (stops_at_calls ? PTRACE_SYSCALL : PTRACE_CONT, thread->tid, signal_number);
  count_time (stop);
  hl_accounts_note_resumption (stop->set->accounts, thread, stop->noticed_ns);
  return TRUE;
}

/* Timers */

static void
do_timer_work (Stop *stop, const HlStatus *status)
{
  HlTracee *thread = stop->thread;
  gboolean wanted_timer = thread->wants_timer;

  hl_cpu_timer_do_work (thread, &stop->registers, status, g_hash_table_size (stop->set->threads));
  if (wanted_timer && hl_status_has_own_filter (status))
    hl_journal_add_note (stop->set->accounts->journal, HL_NOTE_MISSING,
                         _ ("A process filters its system calls, so it was sampled by the time of "
                            "day. Short bursts of work may be missing, and system calls may show "
                            "more than their share."));
}

/* Handles the first stop of a thread, or that of a new program. */
static void
handle_start (Stop *stop)
{
  HlTracee *thread = stop->thread;

  thread->is_newborn = FALSE;
  if (is_parting (stop))
    return;
  /* Little is freed at the exit of a mere thread, so that is not worth a stop if it is short. */
  hl_tracee_set_watch_exit (thread, thread->tid == thread->process->pid);
  hl_cpu_timer_collect_orphans (thread->process, stop->set->threads);
  do_timer_work (stop, &thread->first_status);
}

/* Samples */

/* Resumes a thread, with a sample if one is due. `is_timed` says that its timer has stopped it. */
static void
sample_and_resume (Stop *stop, gboolean is_timed)
{
  HlAccounts *accounts = stop->set->accounts;
  HlTracee *thread = stop->thread;
  gboolean is_counting = !accounts->is_paused && !thread->is_dormant;
  guint64 pc = hl_arch_get_pc (&stop->registers);
  gint64 weight_ns = is_counting ? hl_pace_weigh_stop (thread, is_timed, pc, accounts->cpu_ns) : 0;
  guint64 held_locks = 0;
  gboolean is_own;

  if (is_timed)
    stop->set->next_sample_ns = stop->noticed_ns + thread->timer_interval_ns;
  if (weight_ns == 0)
    {
      resume (stop, 0);
      return;
    }
  /* Most of the time that it takes to deliver a signal is spent on the stop for it. */
  is_own = hl_injection_holds (thread->process, pc)
           || (thread->delivered_signal
               && hl_arch_is_entering_handler (&stop->registers, thread->delivered_signal));
  if (!thread->stops_at_exit && thread->counted.cpu_ns > thread->timer_interval_ns)
    hl_tracee_set_watch_exit (thread, TRUE);
  if (!is_own)
    {
      held_locks = hl_locks_find_held (thread);
      hl_stack_reader_copy_stopped (accounts->stacks, thread, &stop->registers, NULL);
    }
  if (!resume (stop, 0))
    return;
  if (is_own)
    hl_accounts_add_own_sample (accounts, thread, weight_ns);
  else
    hl_accounts_add_sample (accounts, thread, weight_ns, held_locks);
}

/* Resumes a thread that was woken only to show its registers. */
static void
complete_wait_and_resume (Stop *stop)
{
  HlAccounts *accounts = stop->set->accounts;

  hl_stack_reader_copy_stopped (accounts->stacks, stop->thread, &stop->registers,
                                &stop->thread->blockage);
  if (resume (stop, 0))
    hl_accounts_complete_wait (accounts, stop->thread);
}

static void
handle_interrupt (Stop *stop)
{
  hl_restart_handle_wakeup (stop->thread, &stop->registers, 0);
  if (stop->thread->wait_registers == HL_REGISTERS_WANTED)
    complete_wait_and_resume (stop);
  else
    sample_and_resume (stop, FALSE);
}

static void
handle_signal (Stop *stop, int number)
{
  static int may_wake = -1;
  HlTracee *thread = stop->thread;
  HlTimerSignal origin =
      number == HL_TIMER_SIGNAL ? hl_cpu_timer_identify (thread) : HL_TIMER_SIGNAL_FOREIGN;

  if (may_wake < 0)
    may_wake = hl_cpu_timer_may_wake ();
  if (origin == HL_TIMER_SIGNAL_FOREIGN)
    hl_restart_handle_wakeup (thread, &stop->registers, number);
  else if (may_wake || stop->is_interrupted)
    hl_restart_handle_wakeup (thread, &stop->registers, 0);

  if (origin == HL_TIMER_SIGNAL_SAMPLE)
    sample_and_resume (stop, TRUE);
  else
    resume (stop, origin == HL_TIMER_SIGNAL_FOREIGN ? number : 0);
}

/* System calls */

/* Puts the work on timers before the call that the thread is about to make, if it can. */
static gboolean
insert_timer_work (Stop *stop, const HlSyscall *call)
{
  HlTracee *thread = stop->thread;
  gboolean is_free = thread->restart.stage == HL_RESTART_NONE
                     || (is_parting (stop) && hl_restart_can_abandon (thread));
  HlStatus status;

  if (!is_free || !hl_cpu_timer_has_work (thread) || thread->process->held_tid
      || hl_cpu_timer_owns_call (thread, call, hl_arch_get_pc (&stop->registers))
      || !hl_procfs_read_status (thread->tid, &status))
    return FALSE;
  hl_restart_abandon (thread);
  hl_arch_rewind_to_syscall (&stop->registers, call);
  do_timer_work (stop, &status);
  return hl_arch_read_registers (thread->tid, &stop->registers)
         && hl_arch_get_pc (&stop->registers) == thread->process->stub_address;
}

static void
handle_call (Stop *stop)
{
  HlTracee *thread = stop->thread;
  struct __ptrace_syscall_info info = { 0 };
  HlSyscall call;

  ptrace (PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof info, &info);
  hl_pace_note_call (thread, info.op == PTRACE_SYSCALL_INFO_ENTRY, info.instruction_pointer);
  if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
    {
      hl_restart_handle_exit (thread, &stop->registers, stop->is_interrupted);
      if (thread->wait_registers == HL_REGISTERS_WANTED)
        complete_wait_and_resume (stop);
      else
        sample_and_resume (stop, FALSE);
      return;
    }

  call = (HlSyscall){ .number = (gint64) info.entry.nr };
  memcpy (call.arguments, info.entry.args, sizeof call.arguments);
  if (hl_syscall_starts_leak_check (&call) && !thread->process->is_detaching)
    {
      detach_for_leak_check (stop->set, thread);
      return;
    }
  if (!insert_timer_work (stop, &call))
    hl_restart_handle_entry (thread, &call, stop->is_interrupted,
                             thread->process->checks_leaks || thread->pace.is_watched);
  sample_and_resume (stop, FALSE);
}

/* Events */

/* The newborn goes first if it has stopped already: its creator may only be about to wait for it,
 * and would let their core fall asleep meanwhile. */
static void
handle_birth (Stop *stop)
{
  HlTraceeSet *set = stop->set;
  HlTracee *creator = stop->thread;
  unsigned long tid = 0;
  HlTracee *newborn;

  hl_ptrace (PTRACE_GETEVENTMSG, creator->tid, GPOINTER_TO_SIZE (&tid));
  set->creator_tid = creator->tid;
  newborn = hl_tracee_set_find_thread (set, (int) tid)
                ?: hl_tracee_set_add_newborn (set, (int) tid, creator);
  if (newborn && newborn->process != creator->process)
    hl_pace_note_fork (creator);
  if (newborn && newborn->is_newborn)
    answer (set, (int) tid);
  resume (stop, 0);
}

static void
handle_exec (Stop *stop)
{
  HlProcess *process = stop->thread->process;

  hl_fuse_prepare_exec (stop->set, stop->thread);
  hl_daemon_note_exec (stop->set, process);
  stop->thread = hl_tracee_set_renew (stop->set, process);
  hl_jit_preload_offer (stop->thread, &stop->registers, stop->set->accounts->journal);
  handle_start (stop);
  resume (stop, 0);
}

/* Handles PTRACE_EVENT_STOP, which is for a start, an interrupt, or either end of job control. */
static void
handle_trap (Stop *stop, gboolean is_job_control)
{
  HlTraceeSet *set = stop->set;
  HlTracee *thread = stop->thread;

  if (thread->process->pid == set->pid)
    set->is_stopped = is_job_control;
  if (thread->is_newborn)
    handle_start (stop);
  if (is_job_control)
    {
      hl_tracee_set_make_dormant (set, thread);
      hl_restart_cancel (thread);
      if (thread->process->is_detaching)
        resume (stop, 0);
      else
        hl_ptrace (PTRACE_LISTEN, thread->tid, 0);
      return;
    }
  if (thread->is_dormant)
    {
      thread->is_dormant = FALSE;
      hl_accounts_open (set->accounts, thread);
    }
  if (stop->is_interrupted)
    handle_interrupt (stop);
  else
    resume (stop, 0);
}

/* `event` is a PTRACE_EVENT_*, or 0 for a signal or a system call. `stop_signal` is WSTOPSIG(). */
static void
handle_stop (Stop *stop, int event, int stop_signal)
{
  HlTracee *thread = stop->thread;

  /* Exec may change the tid, so the kernel takes no request until that stop has been collected. */
  if (event == PTRACE_EVENT_EXEC)
    find_event (thread->tid, WSTOPPED, &(siginfo_t){ 0 });
  if (!hl_arch_read_registers (thread->tid, &stop->registers))
    return; /* it was killed meanwhile */
  stop->is_interrupted = thread->interrupted_ns != 0;
  if (!stop->is_interrupted && stop_signal != HL_TIMER_SIGNAL)
    stop->set->n_event_stops++;
  thread->interrupted_ns = 0;
  if (event == PTRACE_EVENT_STOP || event == PTRACE_EVENT_EXEC || stop_signal == SYSCALL_STOP
      || stop_signal == HL_TIMER_SIGNAL)
    count_time (stop);

  switch (event)
    {
    case 0:
      if (stop_signal == SYSCALL_STOP)
        handle_call (stop);
      else
        handle_signal (stop, stop_signal);
      break;
    case PTRACE_EVENT_STOP:
      handle_trap (stop, stop_signal != SIGTRAP);
      break;
    case PTRACE_EVENT_EXEC:
      handle_exec (stop);
      break;
    case PTRACE_EVENT_EXIT:
      thread->is_exiting = TRUE;
      if (resume (stop, 0))
        hl_tracee_set_make_dormant (stop->set, thread);
      break;
    default:
      handle_birth (stop);
    }
}

/* Exits */

static void
note_end_of_leader (HlTraceeSet *set, int status, const struct rusage *usage)
{
  HlRepeat *repeat = &set->repeat;

  set->has_ended = TRUE;
  repeat->wall_ns = hl_get_time_ns () - set->start_ns;
  repeat->user_ns += hl_timeval_to_ns (usage->ru_utime);
  repeat->system_ns += hl_timeval_to_ns (usage->ru_stime);
  repeat->peak_bytes = MAX (repeat->peak_bytes, usage->ru_maxrss * (gint64) 1024);
  repeat->status = WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status);
}

static void
handle_exit (HlTraceeSet *set, int tid)
{
  HlTracee *thread = hl_tracee_set_find_thread (set, tid);
  gboolean is_process = thread && thread->process->pid == tid;
  const HlProcess *parent =
      is_process ? hl_tracee_set_find_process (set, thread->process->parent_pid) : NULL;
  struct rusage usage = { 0 };
  int status = 0;

  /* /proc shows the thread until it is collected. */
  if (thread && thread->is_exiting)
    hl_accounts_add_exit (set->accounts, thread);
  if (thread)
    hl_tracee_set_remove (set, thread);
  if (tid == set->pid)
    set->final_cpu_ns = hl_get_process_cpu_ns (tid);
  if (parent)
    hl_child_signal_guard (set, parent);

  /* The kernel walks all threads to sum up their usage. */
  wait4 (tid, &status, WNOHANG | __WALL, tid == set->pid ? &usage : NULL);
  if (tid == set->pid)
    note_end_of_leader (set, status, &usage);
}

/* Answers the next stop of a thread, or of any for -1. Returns FALSE if there is none. */
static gboolean
answer (HlTraceeSet *set, int tid)
{
  Stop stop = { .set = set };
  siginfo_t info;
  int pid;

  /* The stop is only looked at, and ends when the thread is resumed. Collecting it would clear its
   * signal, which would then be lost if the sampler died. */
  tid = find_event (tid, WSTOPPED | WNOWAIT, &info);
  if (tid == 0)
    return FALSE;
  /* If it is new, its creator has most likely stopped too, and is the one that was last time. */
  if (!hl_tracee_set_find_thread (set, tid) && hl_tracee_set_find_thread (set, set->creator_tid)
      && answer (set, set->creator_tid))
    return TRUE;
  stop.noticed_ns = hl_get_time_ns ();
  stop.thread = hl_tracee_set_find_thread (set, tid) ?: hl_tracee_set_add_newborn (set, tid, NULL);
  if (!stop.thread)
    {
      /* It may also be a child that is not traced, which job control has stopped. */
      if (!hl_ptrace (PTRACE_DETACH, tid, 0))
        find_event (tid, WSTOPPED, &info);
      return TRUE;
    }
  pid = stop.thread->process->pid;
  handle_stop (&stop, info.si_status >> 8, info.si_status & 0xff);
  release_held_thread (set, pid);
  return TRUE;
}

/* Nobody waits for a mere thread to be collected. But doing so holds a lock of the kernel's that is
 * needed to make the next one, which often follows at once. */
static gboolean
is_put_off (HlTraceeSet *set, int tid)
{
  HlTracee *thread = hl_tracee_set_find_thread (set, tid);

  if (!thread || thread->process->pid == tid)
    return FALSE;
  if (set->exits_since_ns == 0)
    set->exits_since_ns = hl_get_time_ns ();
  return hl_get_time_ns () < set->exits_since_ns + EXIT_PATIENCE_NS;
}

gboolean
hl_stops_handle_next (HlTraceeSet *set, int tid, gboolean will_ask_again)
{
  const HlTracee *thread;
  siginfo_t info;
  int pid;

  if (answer (set, tid))
    return TRUE;
  tid = find_event (tid, WEXITED | WNOWAIT, &info);
  if (tid == 0)
    set->exits_since_ns = 0;
  if (tid == 0 || info.si_code == CLD_TRAPPED)
    return tid != 0;
  if (will_ask_again && is_put_off (set, tid))
    return FALSE;
  thread = hl_tracee_set_find_thread (set, tid);
  pid = thread ? thread->process->pid : 0;
  handle_exit (set, tid);
  release_held_thread (set, pid);
  return TRUE;
}
