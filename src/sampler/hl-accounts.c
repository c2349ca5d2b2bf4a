/* Processor time is pending in a thread's account until its next sample, with which it goes to the
 * journal. Blocked time is pending until the thread is next seen blocked, and goes to that stack. A
 * wait is one span, which grows for as long as the thread stays blocked with the same stack. */

#include "sampler/hl-accounts.h"

#include <sys/wait.h>

#include "sampler/calls/hl-syscall-restart.h"
#include "sampler/waits/hl-wait-rules.h"

/* Time that is neither run nor queued may also be a hypervisor's. So no more than this many
 * intervals of it are kept for a wait that is yet to be seen, and it is taken for the delay of a
 * stop only after a short run. */
#define MAX_PENDING_INTERVALS 4
#define SHORT_RUN_NS HL_NS_PER_MS
#define LONGEST_DELAY_NS 100000
#define STOPS_IN_USUAL_DELAY 32
/* A thread is queued for less than this when it is resumed on a free core. */
#define WAKING_NS 50000
/* The processor time that the kernel charges to a thread for a stop. */
#define STOP_CPU_NS 3000
/* The longest instruction that makes a system call. A call that is to restart may be rewound. */
#define CALL_BYTES 4

/* What has happened to a thread since its time was last counted. */
typedef struct
{
  HlSchedule added;
  gint64 unexplained_ns; /* it neither ran nor was queued */
} Change;

static gboolean
is_counting (const HlAccounts *self, const HlTracee *thread)
{
  return self->has_started && !self->is_paused && !thread->is_dormant;
}

static gboolean
is_waiting (const HlTracee *thread)
{
  return thread->wait.kind == HL_SPAN_BLOCKED;
}

static Change
count_time (HlAccounts *self, HlTracee *thread, const HlSchedule *schedule, gint64 now_ns)
{
  HlSchedule added = {
    .cpu_ns = MAX (schedule->cpu_ns - thread->counted.cpu_ns, 0),
    .queued_ns = MAX (schedule->queued_ns - thread->counted.queued_ns, 0),
    .n_slices = schedule->n_slices - thread->counted.n_slices,
  };
  gint64 elapsed_ns = now_ns - thread->counted_ns;

  thread->counted = *schedule;
  thread->counted_ns = now_ns;
  thread->pending_cpu_ns += added.cpu_ns;
  self->cpu_ns += added.cpu_ns;
  self->queued_ns += added.queued_ns;
  return (Change){ .added = added,
                   .unexplained_ns = MAX (elapsed_ns - added.cpu_ns - added.queued_ns, 0) };
}

static Change
read_and_count_time (HlAccounts *self, HlTracee *thread, gint64 now_ns)
{
  HlSchedule schedule = thread->counted;

  hl_tracee_read_schedule (thread, &schedule);
  return count_time (self, thread, &schedule, now_ns);
}

static void
report (HlAccounts *self, HlTracee *thread, const HlThreadSpan *span, const HlRawStack *stack)
{
  hl_journal_add_span (self->journal, thread->tid, span, stack, self->stacks->mappings);
}

/* The GIL */

/* The part of its process's waiting, since that was last charged, that is the thread's own. */
static gint64
get_own_gil_wait_ns (const HlTracee *thread)
{
  return thread->n_gil_charges == thread->process->n_gil_charges ? thread->gil_wait_ns : 0;
}

static void
add_gil_wait (HlTracee *waiter, gint64 blocked_ns)
{
  waiter->gil_wait_ns = get_own_gil_wait_ns (waiter) + blocked_ns;
  waiter->n_gil_charges = waiter->process->n_gil_charges;
  waiter->process->gil_wait_ns += blocked_ns;
}

/* Returns the waiting that is charged to a holder. Its own is left for the next one. */
static gint64
take_gil_wait (HlTracee *holder)
{
  HlProcess *process = holder->process;
  gint64 own_ns = get_own_gil_wait_ns (holder);
  gint64 others_ns = process->gil_wait_ns - own_ns;

  process->n_gil_charges++;
  process->gil_wait_ns = 0;
  add_gil_wait (holder, own_ns);
  return others_ns;
}

/* Processor time */

static void
report_cpu (HlAccounts *self,
            HlTracee *thread,
            HlSpanKind kind,
            gint64 weight_ns,
            const HlRawStack *stack,
            guint64 held_locks)
{
  HlThreadSpan span = {
    .kind = kind,
    .start_ns = thread->counted_ns - MIN (weight_ns, thread->pending_cpu_ns),
    .length_ns = MIN (weight_ns, thread->pending_cpu_ns),
    .spent_ns = weight_ns,
    .wall_ns = weight_ns,
    .ran_ns = thread->pending_cpu_ns,
    .n_samples = stack ? 1 : 0,
    .held_locks = held_locks,
  };

  if (stack && hl_python_get_gil_state (self->stacks->python) == HL_GIL_HELD)
    span.gil_ns = take_gil_wait (thread);
  if (weight_ns > 0 || thread->pending_cpu_ns > 0)
    report (self, thread, &span, stack);
  thread->pending_cpu_ns = 0;
}

void
hl_accounts_add_sample (HlAccounts *self, HlTracee *thread, gint64 weight_ns, guint64 held_locks)
{
  hl_stack_reader_unwind (self->stacks, thread);
  report_cpu (self, thread, HL_SPAN_SAMPLED, weight_ns, &self->stacks->stack, held_locks);
}

void
hl_accounts_add_own_sample (HlAccounts *self, HlTracee *thread, gint64 weight_ns)
{
  report_cpu (self, thread, HL_SPAN_TRACING, weight_ns, NULL, 0);
}

void
hl_accounts_add_exit (HlAccounts *self, HlTracee *thread)
{
  if (!self->has_started || self->is_paused)
    return;
  read_and_count_time (self, thread, hl_get_time_ns ());
  report_cpu (self, thread, HL_SPAN_EXITING, thread->pending_cpu_ns, NULL, 0);
}

/* Waits */

static void
add_to_wait (HlTracee *thread, gint64 blocked_ns)
{
  HlThreadSpan *wait = &thread->wait;

  wait->spent_ns += blocked_ns;
  wait->wall_ns += (gint64) (blocked_ns * thread->wait_weight);
  wait->shared_ns += blocked_ns / MAX (thread->n_alike, 1);
  wait->length_ns = MAX (wait->length_ns, wait->spent_ns);
  thread->pending_blocked_ns -= blocked_ns;
  if (thread->wait_target == HL_WAIT_FOR_GIL)
    add_gil_wait (thread, blocked_ns);
  else if (thread->waits_holding_gil)
    wait->gil_ns += take_gil_wait (thread);
}

void
hl_accounts_charge_wait (HlTracee *thread)
{
  add_to_wait (thread, thread->pending_blocked_ns);
}

static void
end_wait (HlAccounts *self, HlTracee *thread)
{
  if (is_waiting (thread))
    report (self, thread, &thread->wait, NULL);
  thread->wait.kind = HL_SPAN_SAMPLED;
  thread->wait_registers = HL_REGISTERS_NOT_WANTED;
  thread->left_wait_ns = 0;
  thread->doubt_ns = 0;
}

/* The same functions with the same stack pointer have the same frame pointer. */
static guint64
make_fp_key (const HlTracee *thread, guint64 stack_hash)
{
  return stack_hash ^ thread->blockage.sp;
}

/* Returns the hash of the stack. A blocked thread shows its stack pointer but no frame pointer,
 * which unoptimised code needs. It is stopped for that once, and the frame pointer is then
 * remembered. `key` is set to that under which it is. */
static guint64
unwind_blocked (HlAccounts *self, HlTracee *thread, guint64 *key)
{
  guint64 hash;

  hl_stack_reader_copy_blocked (self->stacks, thread);
  hash = hl_stack_reader_unwind (self->stacks, thread);
  *key = make_fp_key (thread, hash);
  if (!self->stacks->needs_registers || thread->known_fp_key != *key)
    return hash;
  hl_thread_state_set (&self->stacks->state, hl_arch_frame_pointer, thread->known_fp);
  return hl_stack_reader_unwind (self->stacks, thread);
}

/* A stack may break at a library that was loaded a moment ago, and the mappings are read only so
 * often. A wait can last for the rest of the run, so it is in doubt until they have been. */
static void
update_doubt (HlAccounts *self, HlTracee *thread)
{
  if (thread->doubt_ns == 0)
    thread->doubt_ns = thread->look.time_ns;
  if (self->stacks->stack.end != HL_STACK_BROKEN
      || hl_process_code_get_read_ns (thread->process->code) > thread->doubt_ns)
    thread->doubt_ns = 0;
}

/* Gives the whole of the present wait the stack that was just unwound. */
static void
set_wait_stack (HlAccounts *self, HlTracee *thread, guint64 hash, guint64 key)
{
  thread->wait_hash = hash;
  thread->wait_fp_key = key;
  report (self, thread, &thread->wait, &self->stacks->stack);
  if (self->stacks->needs_registers && hl_restart_wake (thread))
    thread->wait_registers = HL_REGISTERS_WANTED;
}

static void
begin_wait (HlAccounts *self, HlTracee *thread, guint64 hash, guint64 key)
{
  gint64 last_end_ns = thread->wait.start_ns + thread->wait.length_ns;
  HlGilState gil = hl_python_get_gil_state (self->stacks->python);

  end_wait (self, thread);
  /* The journal tells waits apart by their start, so that must be later than the last one's. */
  thread->wait = (HlThreadSpan){
    .kind = HL_SPAN_BLOCKED,
    .start_ns = MAX (thread->counted_ns - thread->pending_blocked_ns, last_end_ns + 1),
  };
  thread->wait_target =
      gil == HL_GIL_AWAITED ? HL_WAIT_FOR_GIL : hl_wait_classify (&thread->blockage);
  thread->wait.call = hl_wait_describe (thread);
  thread->slices_before_wait = thread->look.schedule.n_slices - 1;
  thread->waits_holding_gil = gil == HL_GIL_HELD;
  set_wait_stack (self, thread, hash, key);
}

void
hl_accounts_complete_wait (HlAccounts *self, HlTracee *thread)
{
  const HlThreadState *state = &self->stacks->state;

  if (state->stack_address != thread->blockage.sp || thread->blockage.pc - state->pc > CALL_BYTES)
    {
      end_wait (self, thread);
      return;
    }
  thread->known_fp = state->registers[hl_arch_frame_pointer];
  thread->known_fp_key = thread->wait_fp_key;
  thread->wait_hash = hl_stack_reader_unwind (self->stacks, thread);
  thread->wait_registers = HL_REGISTERS_TAKEN;
  report (self, thread, &thread->wait, &self->stacks->stack);
  update_doubt (self, thread);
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

/* A thread that has run meanwhile, even back to the same wait, has written over its stack. */
static gboolean
is_still_blocked (HlTracee *thread)
{
  HlSchedule schedule;
  HlBlockage now;

  return hl_tracee_read_activity (thread, &now) == HL_ACTIVITY_BLOCKED
         && hl_tracee_read_schedule (thread, &schedule)
         && schedule.n_slices == thread->look.schedule.n_slices;
}

gboolean
hl_accounts_is_still_waiting (HlTracee *thread)
{
  return is_waiting (thread) && thread->look.activity == HL_ACTIVITY_BLOCKED
         && is_still_blocked (thread);
}

void
hl_accounts_note_running (HlTracee *thread)
{
  if (is_waiting (thread) && thread->left_wait_ns == 0
      && thread->wait_registers == HL_REGISTERS_NOT_WANTED)
    thread->left_wait_ns = thread->look.time_ns;
}

/* One line may join several threads in turn, or wait for several locks. */
static gboolean
is_for_other_futex (const HlTracee *thread)
{
  return thread->wait.call.address != 0
         && thread->wait.call.address != thread->blockage.arguments[0];
}

/* Finds the stack of a thread that has run since it was last seen waiting. Returns FALSE if it ran
 * on meanwhile. */
static gboolean
place_wait (HlAccounts *self, HlTracee *thread)
{
  gboolean has_given_registers = thread->wait_registers == HL_REGISTERS_TAKEN;
  guint64 hash, key;

  thread->wait_registers = HL_REGISTERS_NOT_WANTED;
  thread->blockage = thread->look.blockage;
  hash = unwind_blocked (self, thread, &key);
  /* It is back in its wait, whose stack needs more than the frame pointer. The call and the stack
   * pointer alone would not show that: two callers of sleep() often share both. */
  if (has_given_registers && self->stacks->needs_registers && key == thread->wait_fp_key)
    return TRUE;
  if ((self->stacks->stack.end != HL_STACK_COMPLETE || self->stacks->has_python_frames)
      && !is_still_blocked (thread))
    {
      end_wait (self, thread);
      return FALSE;
    }
  if (!is_waiting (thread) || hash != thread->wait_hash || is_for_other_futex (thread))
    begin_wait (self, thread, hash, key);
  thread->doubt_ns = 0;
  update_doubt (self, thread);
  return TRUE;
}

/* Unwinds a thread again that has not run since its stack was found broken. */
static void
retry_wait_stack (HlAccounts *self, HlTracee *thread)
{
  guint64 key, hash = unwind_blocked (self, thread, &key);

  if (!is_still_blocked (thread))
    return;
  if (hash != thread->wait_hash)
    set_wait_stack (self, thread, hash, key);
  update_doubt (self, thread);
}

gboolean
hl_accounts_sample_blocked (HlAccounts *self, HlTracee *thread)
{
  const HlLook *look = &thread->look;
  gboolean is_unchanged = is_waiting (thread) && look->schedule.n_slices == thread->counted.n_slices
                          && look->schedule.cpu_ns == thread->counted.cpu_ns;
  /* A wait that was seen to be over is taken to have ended halfway between the two looks. */
  gint64 tail_ns = (thread->left_wait_ns - thread->counted_ns) / 2;

  if (!is_unchanged && waits_for_tracer (thread))
    return FALSE;
  thread->pending_blocked_ns +=
      count_time (self, thread, &look->schedule, look->time_ns).unexplained_ns;
  if (thread->left_wait_ns)
    {
      add_to_wait (thread, CLAMP (tail_ns, 0, thread->pending_blocked_ns));
      end_wait (self, thread);
      is_unchanged = FALSE;
    }
  if (!is_unchanged && !place_wait (self, thread))
    return FALSE;
  if (is_unchanged && thread->doubt_ns && thread->wait_registers == HL_REGISTERS_NOT_WANTED)
    retry_wait_stack (self, thread);
  thread->wait.length_ns = MAX (thread->wait.length_ns, look->time_ns - thread->wait.start_ns);
  thread->wait.n_samples++;
  thread->wait.n_sleeps = look->schedule.n_slices - thread->slices_before_wait;
  return TRUE;
}

/* Stops */

/* Returns how long a stop has delayed the thread, beyond the tracer's own work. That can be
 * measured if the thread has kept its core, and not slept, since the last stop. */
static gint64
find_delay_ns (HlAccounts *self, const HlTracee *thread, const Change *change)
{
  gint64 delay_ns = change->unexplained_ns + MIN (change->added.queued_ns, WAKING_NS);

  if (is_waiting (thread) || change->added.n_slices != 1 || change->added.cpu_ns > SHORT_RUN_NS
      || delay_ns > LONGEST_DELAY_NS)
    return self->usual_delay_ns;
  self->usual_delay_ns += (delay_ns - self->usual_delay_ns) / STOPS_IN_USUAL_DELAY;
  return delay_ns;
}

void
hl_accounts_note_stop (HlAccounts *self,
                       HlTracee *thread,
                       gint64 noticed_ns,
                       gboolean is_interrupted)
{
  gint64 delay_ns = self->usual_delay_ns;

  if (is_counting (self, thread) && !thread->is_newborn)
    {
      Change change = read_and_count_time (self, thread, noticed_ns);

      delay_ns = find_delay_ns (self, thread, &change);
      if (is_waiting (thread) || change.added.n_slices > 1)
        thread->pending_blocked_ns += MAX (change.unexplained_ns - delay_ns, 0);
      if (is_waiting (thread))
        hl_accounts_charge_wait (thread);
      if (thread->wait_registers != HL_REGISTERS_WANTED || !is_interrupted)
        end_wait (self, thread);
      thread->pending_blocked_ns =
          MIN (thread->pending_blocked_ns, MAX_PENDING_INTERVALS * self->interval_ns);
    }
  /* A newborn stops side by side with its creator. */
  self->stopped_ns += (thread->is_newborn ? 0 : delay_ns) + STOP_CPU_NS;
}

void
hl_accounts_note_resumption (HlAccounts *self, HlTracee *thread, gint64 noticed_ns)
{
  thread->counted_ns = hl_get_time_ns ();
  self->stopped_ns += thread->counted_ns - MAX (noticed_ns, self->last_resumed_ns);
  self->last_resumed_ns = thread->counted_ns;
}

/* The start and the end */

void
hl_accounts_open (HlAccounts *self, HlTracee *thread)
{
  hl_tracee_read_schedule (thread, &thread->counted);
  thread->counted_ns = hl_get_time_ns ();
  thread->pending_cpu_ns = 0;
  thread->pending_blocked_ns = 0;
}

void
hl_accounts_report_progress (HlAccounts *self, HlTracee *thread)
{
  g_autofree char *name = NULL;

  if (is_waiting (thread))
    report (self, thread, &thread->wait, NULL);
  name = hl_procfs_read (thread->tid, "comm", NULL);
  if (name)
    hl_journal_name_thread (self->journal, thread->tid, name);
}

void
hl_accounts_close (HlAccounts *self, HlTracee *thread)
{
  Change change;

  if (!is_counting (self, thread))
    return;
  change = read_and_count_time (self, thread, hl_get_time_ns ());
  thread->pending_blocked_ns += change.unexplained_ns;
  if (is_waiting (thread))
    hl_accounts_charge_wait (thread);
  end_wait (self, thread);
  report_cpu (self, thread, HL_SPAN_SAMPLED, 0, NULL, 0);
}
