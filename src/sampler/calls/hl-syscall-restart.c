/* A call is finished in steps. Each is an injection whose ending gives the program the right
 * result, so that all is well if the tracer dies. While the tracer lives, it follows each step to
 * its exit, where it puts back the program's registers, and prepares the next step if one is
 * needed. */

#include "sampler/calls/hl-syscall-restart.h"

#include <errno.h>
#include <signal.h>

#include "sampler/calls/hl-timeouts.h"
#include "sampler/calls/hl-transfers.h"

/* The range of the kernel's own codes for "make the call again", which only a tracer sees. */
#define FIRST_RESTART_CODE 512
#define LAST_RESTART_CODE 516

/* Before the wake-up */

/* Whether the kernel restarts the call just as it was, with the time that it had left. */
static gboolean
restarts_itself (gint64 number)
{
  switch (hl_arch_modernize_syscall (number))
    {
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_rt_sigsuspend:
    case SYS_clone:
    case SYS_clone3:
      return TRUE;
    default:
      return number < 0;
    }
}

void
hl_restart_note_look (HlTracee *thread)
{
  HlLook *look = &thread->look;
  const HlRestart *restart = &thread->restart;
  HlFragileWait *wait = &thread->fragile_wait;
  gboolean is_first = wait->cpu_ns == 0;
  HlStatus status;

  if (look->activity == HL_ACTIVITY_BLOCKED && restart->stage == HL_RESTART_ENTERED)
    {
      look->blockage = (HlBlockage){
        .number = restart->call.number,
        .sp = hl_arch_get_stack_pointer (&restart->original),
        .pc = hl_arch_get_pc (&restart->original),
      };
      memcpy (look->blockage.arguments, restart->call.arguments, sizeof restart->call.arguments);
      return;
    }
  if (look->schedule.cpu_ns == wait->cpu_ns && wait->since_ns > 0)
    return;
  if (is_first)
    wait->cpu_ns = look->schedule.cpu_ns;
  if (look->activity != HL_ACTIVITY_BLOCKED || restarts_itself (look->blockage.number))
    return;
  /* A thread that has been woken and has stopped looks blocked too. */
  if (!hl_procfs_read_status (thread->tid, &status) || status.waits_for_tracer)
    return;
  *wait = (HlFragileWait){
    .blockage = look->blockage,
    .since_ns = look->time_ns,
    .is_start_known = !is_first || !thread->was_attached,
    .cpu_ns = look->schedule.cpu_ns,
    .n_sleeps = status.n_sleeps,
  };
}

gboolean
hl_restart_is_in_fragile_wait (const HlTracee *thread)
{
  return thread->look.activity == HL_ACTIVITY_BLOCKED
         && !restarts_itself (thread->look.blockage.number);
}

static gboolean
is_possible (const HlTracee *thread)
{
  const HlBlockage *blockage = &thread->look.blockage;
  HlSyscall call = { .number = blockage->number };
  HlTimeout timeout;

  if (restarts_itself (call.number))
    return TRUE;
  /* close() gives up its descriptor even if it fails, and a driver may do anything. */
  if (call.number == SYS_close || call.number == SYS_ioctl || call.number == SYS_io_pgetevents)
    return FALSE;
  memcpy (call.arguments, blockage->arguments, sizeof call.arguments);
  return thread->fragile_wait.is_start_known || !hl_timeout_find (thread, &call, &timeout);
}

gboolean
hl_restart_wake (HlTracee *thread)
{
  HlSchedule schedule;
  HlBlockage blockage;

  /* Reading /proc takes a while, in which the thread may have moved on to another call. */
  if (!is_possible (thread) || !hl_tracee_read_schedule (thread, &schedule)
      || schedule.cpu_ns != thread->look.schedule.cpu_ns
      || hl_tracee_read_activity (thread, &blockage) != HL_ACTIVITY_BLOCKED)
    return FALSE;
  hl_tracee_interrupt (thread);
  return TRUE;
}

/* Steps */

/* Returns where the program goes on after the step, whose call is `restart->step`. */
static HlEnding
plan_ending (const HlRestart *restart)
{
  gboolean has_moved = restart->call.result > 0;
  HlLanding as_it_is = hl_landing_at (&restart->original);
  HlLanding added = { .pc = as_it_is.pc,
                      .value = MAX (restart->call.result, 0),
                      .adds_result = TRUE };
  HlRegisters rewound = restart->original;

  if (has_moved && restart->is_polling)
    return (HlEnding){ .failed = as_it_is, .zero = as_it_is, .positive = as_it_is };
  if (!restart->is_polling)
    return (HlEnding){ .failed = has_moved ? as_it_is : added, .zero = added, .positive = added };
  hl_arch_rewind_to_syscall (&rewound, &restart->call);
  return (HlEnding){
    .failed = as_it_is,
    .zero = { .pc = as_it_is.pc, .value = restart->timeout_result },
    .positive = hl_landing_at (&rewound),
  };
}

static void
finish (HlTracee *thread, gint64 result)
{
  HlRestart *restart = &thread->restart;

  hl_arch_set_result (&restart->original, result);
  hl_arch_write_registers (thread->tid, &restart->original);
  restart->stage = HL_RESTART_NONE;
}

static void
time_out (HlTracee *thread)
{
  const HlRestart *restart = &thread->restart;

  finish (thread, restart->call.result > 0 ? restart->call.result : restart->timeout_result);
}

/* Has the thread make its own call once more, from its own code. */
static void
repeat_in_place (HlTracee *thread)
{
  HlRestart *restart = &thread->restart;
  HlRegisters rewound = restart->original;

  restart->step = restart->call;
  restart->is_polling = FALSE;
  hl_arch_rewind_to_syscall (&rewound, &restart->call);
  hl_arch_write_registers (thread->tid, &rewound);
}

static gboolean
has_own_filter (const HlTracee *thread)
{
  HlStatus status;

  return !hl_procfs_read_status (thread->tid, &status) || hl_status_has_own_filter (&status);
}

/* Prepares the next step, or finishes if there is none. `is_ready` says that the call's socket has
 * just been found ready. */
static void
prepare_step (HlTracee *thread, gboolean is_ready)
{
  HlRestart *restart = &thread->restart;
  gboolean has_moved = restart->call.result > 0;
  gboolean is_changed = has_moved;
  HlInjection injection;
  HlTimeout timeout;
  HlEnding ending;

  restart->stage = HL_RESTART_PREPARED;
  restart->step = restart->call;
  restart->is_polling = FALSE;
  hl_arch_set_result (&restart->original, restart->call.result);
  hl_injection_init (&injection, &restart->original);
  if (has_moved && !hl_transfer_plan_rest (thread->tid, &restart->call, &restart->step, &injection))
    {
      finish (thread, restart->call.result);
      return;
    }

  if (!is_ready && hl_timeout_find (thread, &restart->step, &timeout))
    {
      gint64 left_ns = MAX (restart->start_ns + timeout.length_ns - hl_get_time_ns (), 0);

      restart->timeout_result = timeout.result;
      if (!timeout.socket_events || !has_own_filter (thread))
        {
          hl_timeout_shorten (thread, &timeout, left_ns, &restart->step, &injection);
          restart->is_polling = timeout.socket_events != 0;
          is_changed = TRUE;
        }
      else if (left_ns == 0)
        {
          time_out (thread);
          return;
        }
    }

  ending = plan_ending (restart);
  hl_injection_push_ending (&injection, &ending);
  hl_injection_push_call (&injection, &restart->step);
  if (is_changed && hl_injection_start (&injection, thread))
    return;
  if (has_moved)
    finish (thread, restart->call.result);
  else
    repeat_in_place (thread);
}

/* Whether a call that has ended looks as if a wake-up had ended it. */
static gboolean
looks_cut (const HlTracee *thread, const HlSyscall *call)
{
  HlSyscall rest;

  if (call->number < 0 || call->number == SYS_close || call->number == SYS_rt_sigreturn)
    return FALSE;
  return call->result == -EINTR || hl_transfer_plan_rest (thread->tid, call, &rest, NULL);
}

static void
begin (HlTracee *thread, const HlRegisters *registers, const HlSyscall *call, gint64 start_ns)
{
  thread->restart = (HlRestart){ .original = *registers, .call = *call, .start_ns = start_ns };
  prepare_step (thread, FALSE);
}

/* Stops */

/* Whether a signal would have passed by a thread that is not traced. It may be 0, for none. */
static gboolean
is_ignored (const HlStatus *status, int signal_number)
{
  guint64 harmless = hl_signal_bit (SIGCHLD) | hl_signal_bit (SIGCONT) | hl_signal_bit (SIGURG)
                     | hl_signal_bit (SIGWINCH);

  return signal_number == 0
         || (hl_signal_bit (signal_number) & (status->ignored | (harmless & ~status->caught)));
}

/* It is, if the thread has given up its core only for the present stop since then. */
static gboolean
is_wait_that_was_seen (const HlTracee *thread, const HlSyscall *call, const HlStatus *status)
{
  const HlFragileWait *wait = &thread->fragile_wait;

  return wait->since_ns > 0 && status->n_sleeps == wait->n_sleeps + 1
         && wait->blockage.number == call->number
         && memcmp (wait->blockage.arguments, call->arguments, sizeof call->arguments) == 0;
}

void
hl_restart_handle_wakeup (HlTracee *thread, const HlRegisters *registers, int signal_number)
{
  const HlFragileWait *wait = &thread->fragile_wait;
  HlSyscall call = hl_arch_get_ended_syscall (registers, wait->since_ns ? &wait->blockage : NULL);
  gboolean is_restarting = thread->restart.stage != HL_RESTART_NONE;
  HlStatus status;

  if ((!is_restarting && !looks_cut (thread, &call))
      || !hl_procfs_read_status (thread->tid, &status))
    return;
  if (!is_ignored (&status, signal_number))
    hl_restart_cancel (thread);
  else if (is_restarting)
    return;
  else if (is_wait_that_was_seen (thread, &call, &status))
    begin (thread, registers, &call, wait->since_ns);
  else if (hl_arch_keeps_arguments)
    begin (thread, registers, &call, hl_get_time_ns ());
}

void
hl_restart_handle_entry (HlTracee *thread,
                         const HlSyscall *call,
                         gboolean is_interrupted,
                         gboolean is_watched)
{
  /* The interrupt has been used up, but has left a mark that ends the call as a signal would. */
  thread->was_interrupted_at_entry = is_interrupted;
  thread->entered_call.number = -1;
  if (thread->restart.stage == HL_RESTART_PREPARED)
    thread->restart.stage = HL_RESTART_ENTERED;
  else if (is_interrupted || is_watched)
    {
      thread->entered_call = *call;
      thread->entered_ns = hl_get_time_ns ();
    }
}

static gboolean
has_pending_signal (const HlTracee *thread)
{
  HlStatus status;

  return hl_procfs_read_status (thread->tid, &status) && status.pending != 0;
}

static void
handle_end_of_step (HlTracee *thread, gint64 result, gboolean is_interrupted)
{
  HlRestart *restart = &thread->restart;
  gboolean was_woken =
      result == -EINTR || (result <= -FIRST_RESTART_CODE && result >= -LAST_RESTART_CODE);
  HlTimeout timeout;

  if (was_woken || (restart->is_polling && result > 0))
    prepare_step (thread, !was_woken);
  else if (restart->is_polling)
    time_out (thread);
  else if (result <= 0)
    finish (thread, restart->call.result > 0 ? restart->call.result : result);
  else
    {
      restart->call.result = MAX (restart->call.result, 0) + result;
      /* A socket's timeout is for each wait, so progress starts it anew. */
      if (hl_timeout_find (thread, &restart->step, &timeout) && timeout.socket_events)
        restart->start_ns = hl_get_time_ns ();
      if (result == restart->step.result || is_interrupted || has_pending_signal (thread))
        prepare_step (thread, FALSE);
      else
        finish (thread, restart->call.result);
    }
}

/* If a signal has woken the thread, its stop comes next, and cancels the step unless the signal is
 * one that is ignored. */
void
hl_restart_handle_exit (HlTracee *thread, HlRegisters *registers, gboolean is_interrupted)
{
  HlSyscall call = thread->entered_call;

  is_interrupted = is_interrupted || thread->was_interrupted_at_entry;
  thread->was_interrupted_at_entry = FALSE;
  thread->entered_call.number = -1;
  call.result = (gint64) hl_arch_get_result (registers);

  if (thread->restart.stage == HL_RESTART_ENTERED)
    {
      handle_end_of_step (thread, call.result, is_interrupted);
      *registers = thread->restart.original;
    }
  else if (looks_cut (thread, &call) && (is_interrupted || has_pending_signal (thread)))
    begin (thread, registers, &call, thread->entered_ns);
}

gboolean
hl_restart_is_following (const HlTracee *thread)
{
  return thread->restart.stage != HL_RESTART_NONE || thread->entered_call.number >= 0;
}

void
hl_restart_cancel (HlTracee *thread)
{
  if (thread->restart.stage == HL_RESTART_PREPARED)
    finish (thread, thread->restart.call.result);
}

gboolean
hl_restart_can_abandon (const HlTracee *thread)
{
  const HlRestart *restart = &thread->restart;

  if (thread->was_interrupted_at_entry)
    return FALSE;
  return restart->stage == HL_RESTART_NONE || restart->call.result <= 0 || !restart->is_polling;
}

void
hl_restart_abandon (HlTracee *thread)
{
  thread->restart.stage = HL_RESTART_NONE;
  thread->entered_call.number = -1;
}
