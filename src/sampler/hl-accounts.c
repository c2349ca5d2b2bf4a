/* A thread's processor time becomes one span for each sample. A wait is one span that grows for as
 * long as the thread stays blocked with the same stack. */

#include "sampler/hl-accounts.h"

#include <linux/futex.h>
#include <sys/wait.h>

#include "sampler/hl-syscall-restart.h"

/* Time that is neither run nor queued may also be a hypervisor's. So no more than this many
 * intervals of it are kept for a wait that is yet to be seen. */
#define MAX_PENDING_INTERVALS 4
/* What the futex of a contended mutex holds, in glibc, libgomp and Rust. */
#define CONTENDED 2

/* Brings the pending time up to date. Time after `blocked_until_ns` was not spent blocked. Returns
 * whether the thread has run since the last look. */
static gboolean
update_account (HlAccounts *self, HlTracee *thread, gint64 blocked_until_ns)
{
  HlSchedule before = thread->schedule;
  gint64 cpu_ns, queued_ns;

  hl_procfs_read_schedule (thread->schedule_fd, &thread->schedule);
  cpu_ns = MAX (thread->schedule.cpu_ns - before.cpu_ns, 0);
  queued_ns = MAX (thread->schedule.queued_ns - before.queued_ns, 0);
  thread->pending_cpu_ns += cpu_ns;
  thread->pending_blocked_ns += MAX (blocked_until_ns - thread->seen_ns - cpu_ns - queued_ns, 0);
  thread->seen_ns = hl_get_time_ns ();
  self->cpu_ns += cpu_ns;
  self->queued_ns += queued_ns;
  return thread->schedule.n_slices != before.n_slices || cpu_ns > 0;
}

/* Adds the pending blocked time to the present wait. */
static void
charge_wait (HlTracee *thread)
{
  HlThreadSpan *wait = &thread->wait;

  wait->spent_ns += thread->pending_blocked_ns;
  wait->wall_ns += (gint64) (thread->pending_blocked_ns * thread->wait_weight);
  wait->length_ns = MAX (wait->length_ns, wait->spent_ns);
  thread->pending_blocked_ns = 0;
}

static void
report (HlAccounts *self, HlTracee *thread, const HlThreadSpan *span, const HlRawStack *stack)
{
  hl_journal_add_span (self->journal, thread->tid, span, stack, self->stacks->mappings);
}

static void
end_wait (HlAccounts *self, HlTracee *thread)
{
  if (thread->wait.is_blocked)
    report (self, thread, &thread->wait, NULL);
  thread->wait.is_blocked = FALSE;
  thread->wants_registers = FALSE;
}

/* Gives the pending processor time to a stack or, for NULL, to the last one that was seen. */
static void
charge_cpu (HlAccounts *self, HlTracee *thread, const HlRawStack *stack)
{
  HlThreadSpan span = {
    .start_ns = thread->seen_ns - thread->pending_cpu_ns,
    .length_ns = thread->pending_cpu_ns,
    .spent_ns = thread->pending_cpu_ns,
    .wall_ns = thread->pending_cpu_ns,
    .n_samples = stack ? 1 : 0,
  };

  if (thread->pending_cpu_ns > 0)
    report (self, thread, &span, stack);
  thread->pending_cpu_ns = 0;
}

/* The same functions with the same stack pointer have the same frame pointer. */
static guint64
make_fp_key (const HlTracee *thread, guint64 stack_hash)
{
  return stack_hash ^ thread->blockage.sp;
}

void
hl_accounts_open (HlAccounts *self, HlTracee *thread)
{
  hl_procfs_read_schedule (thread->schedule_fd, &thread->schedule);
  thread->seen_ns = hl_get_time_ns ();
  thread->pending_cpu_ns = 0;
  thread->pending_blocked_ns = 0;
}

void
hl_accounts_discount_stop (HlAccounts *self, HlTracee *thread)
{
  if (!thread->wait.is_blocked && !thread->is_dormant && !self->is_paused)
    update_account (self, thread, thread->seen_ns);
}

void
hl_accounts_report_progress (HlAccounts *self, HlTracee *thread)
{
  g_autofree char *name = NULL;

  if (thread->wait.is_blocked)
    report (self, thread, &thread->wait, NULL);
  name = hl_procfs_read (thread->tid, "comm", NULL);
  if (name)
    hl_journal_add_thread (self->journal, thread->process->pid, thread->tid, name);
}

void
hl_accounts_close (HlAccounts *self, HlTracee *thread)
{
  if (self->is_paused || thread->is_dormant || !self->has_started)
    return;
  update_account (self, thread, hl_get_time_ns ());
  if (thread->wait.is_blocked)
    charge_wait (thread);
  end_wait (self, thread);
  charge_cpu (self, thread, NULL);
}

gboolean
hl_accounts_sample_stopped (HlAccounts *self, HlTracee *thread, gint64 interrupted_ns)
{
  gboolean is_where_it_waited = thread->wait.is_blocked
                                && self->stacks->state.pc == thread->blockage.pc
                                && self->stacks->state.stack_address == thread->blockage.sp;

  if (is_where_it_waited && thread->wants_registers)
    {
      thread->known_fp = self->stacks->state.registers[hl_arch_frame_pointer];
      thread->known_fp_key = make_fp_key (thread, thread->wait_hash);
      thread->wait_hash = hl_stack_reader_unwind (self->stacks, thread);
      thread->wants_registers = FALSE;
      report (self, thread, &thread->wait, &self->stacks->stack);
      return FALSE;
    }

  update_account (self, thread, interrupted_ns);
  if (thread->wait.is_blocked)
    charge_wait (thread);
  end_wait (self, thread);
  thread->pending_blocked_ns =
      MIN (thread->pending_blocked_ns, MAX_PENDING_INTERVALS * self->interval_ns);
  /* A thread that was woken, and then queued for a core, has not spent its processor time here. */
  if (is_where_it_waited)
    return FALSE;
  hl_stack_reader_unwind (self->stacks, thread);
  charge_cpu (self, thread, &self->stacks->stack);
  return TRUE;
}

static HlWaitKind
classify_wait (const HlBlockage *blockage)
{
  const guint64 *arguments = blockage->arguments;
  guint futex_operation = arguments[1] & FUTEX_CMD_MASK;

  /* A wait with a timeout is taken to be for something outside the program. */
  switch (hl_arch_modernize_syscall (blockage->number))
    {
    case SYS_futex: /* address, operation, value, timeout */
      if (futex_operation == FUTEX_LOCK_PI
          || (futex_operation == FUTEX_WAIT && (guint32) arguments[2] == CONTENDED))
        return HL_WAIT_FOR_LOCK;
      return arguments[3] ? HL_WAIT_FOR_OUTSIDE : HL_WAIT_FOR_PROGRAM;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return HL_WAIT_FOR_CLOCK;
    case SYS_rt_sigtimedwait: /* signals, information, timeout */
      return arguments[2] ? HL_WAIT_FOR_OUTSIDE : HL_WAIT_FOR_PROGRAM;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_rt_sigsuspend:
    case SYS_clone:
    case SYS_clone3:
      return HL_WAIT_FOR_PROGRAM;
    default:
      return HL_WAIT_FOR_OUTSIDE;
    }
}

/* Returns the hash of the stack. A blocked thread shows its stack pointer but no frame pointer,
 * which unoptimised code needs. It is stopped for that once, and the frame pointer is then
 * remembered. */
static guint64
unwind_blocked (HlAccounts *self, HlTracee *thread)
{
  guint64 hash;

  hl_stack_reader_copy_blocked (self->stacks, thread);
  hash = hl_stack_reader_unwind (self->stacks, thread);
  if (self->stacks->stack.end != HL_STACK_NEEDS_REGISTERS
      || thread->known_fp_key != make_fp_key (thread, hash))
    return hash;
  hl_thread_state_set (&self->stacks->state, hl_arch_frame_pointer, thread->known_fp);
  return hl_stack_reader_unwind (self->stacks, thread);
}

static void
begin_wait (HlAccounts *self, HlTracee *thread, guint64 hash)
{
  gint64 last_end_ns = thread->wait.start_ns + thread->wait.length_ns;

  end_wait (self, thread);
  /* The journal tells waits apart by their start, so that must be later than the last one's. */
  thread->wait = (HlThreadSpan){
    .is_blocked = TRUE,
    .start_ns = MAX (thread->seen_ns - thread->pending_blocked_ns, last_end_ns + 1),
  };
  thread->wait_hash = hash;
  thread->wait_kind = classify_wait (&thread->blockage);
  report (self, thread, &thread->wait, &self->stacks->stack);
  thread->wants_registers = self->stacks->stack.end == HL_STACK_NEEDS_REGISTERS
                            && thread->known_fp_key != make_fp_key (thread, hash)
                            && hl_restart_is_possible (&thread->blockage);
  if (thread->wants_registers)
    hl_tracee_interrupt (thread);
}

/* Whether the thread is in a stop that the tracer has not handled yet. /proc shows that as blocked.
 */
static gboolean
waits_for_tracer (const HlTracee *thread)
{
  siginfo_t info = { 0 };

  return waitid (P_PID, thread->tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0
         && info.si_pid != 0;
}

static gboolean
is_still_blocked (const HlTracee *thread)
{
  HlBlockage now = { 0 };

  return hl_procfs_read_activity (thread->syscall_fd, &now) == HL_ACTIVITY_BLOCKED
         && now.sp == thread->blockage.sp;
}

gboolean
hl_accounts_sample_blocked (HlAccounts *self, HlTracee *thread, const HlBlockage *blockage)
{
  gint64 pending_before_ns = thread->pending_blocked_ns;
  gboolean has_run = update_account (self, thread, hl_get_time_ns ());

  /* A thread that has not run since it was last seen waiting has the same stack. */
  if (has_run || !thread->wait.is_blocked)
    {
      guint64 hash;

      if (waits_for_tracer (thread))
        {
          thread->pending_blocked_ns = pending_before_ns;
          end_wait (self, thread);
          return FALSE;
        }
      thread->blockage = *blockage;
      thread->blocked_since_ns = thread->seen_ns;
      hash = unwind_blocked (self, thread);
      /* The thread may have run on while its stack was copied. */
      if (self->stacks->stack.end != HL_STACK_COMPLETE && !is_still_blocked (thread))
        {
          end_wait (self, thread);
          return FALSE;
        }
      if (!thread->wait.is_blocked || hash != thread->wait_hash)
        begin_wait (self, thread, hash);
    }
  thread->wait.length_ns = MAX (thread->wait.length_ns, thread->seen_ns - thread->wait.start_ns);
  thread->wait.n_samples++;
  return TRUE;
}

/* The input and output of a process with children is taken to be with them. */
static gboolean
waits_for_program (const HlTracee *thread, guint round)
{
  return thread->wait_kind == HL_WAIT_FOR_PROGRAM
         || (thread->wait_kind == HL_WAIT_FOR_OUTSIDE
             && thread->process->last_round_with_children == round);
}

void
hl_accounts_weigh_waits (const GPtrArray *blocked, guint round, gboolean is_any_running)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal); /* by stack */
  gboolean has_outer_cause = FALSE; /* some thread waits for something other than the program */

  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      guint n = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));

      g_hash_table_insert (counts, &thread->wait_hash, GUINT_TO_POINTER (n + 1));
      if (!waits_for_program (thread, round))
        has_outer_cause = TRUE;
    }
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      guint n_alike = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));
      gboolean is_idle = is_any_running || (has_outer_cause && waits_for_program (thread, round));
      gboolean is_wall_time = thread->wait_kind == HL_WAIT_FOR_LOCK || !is_idle;

      thread->wait_weight = is_wall_time ? 1.0 / n_alike : 0;
      charge_wait (thread);
    }
}
