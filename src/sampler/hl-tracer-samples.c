/* Turns looks at threads into time on stacks. The scheduler says how long a thread has run, and how
 * long it stood in line for a core; the rest of the time it was blocked. Each kind of time is owed
 * until the thread is next seen spending it. docs/sampler.md has the rule for wall time. */

#include "sampler/hl-tracer-private.h"

#include <glib/gi18n.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* A thread on another core stops within this time. Waiting for it awake shortens its stop. */
#define SPIN_NS 60000
/* Time that is neither run nor queued may also be a hypervisor's. So little is kept for a wait that
 * is yet to be seen. */
#define MAX_OWED_INTERVALS 4
/* A thread that has not stopped after this long may be blocked where nothing wakes it. */
#define OVERDUE_NS (20 * HL_NS_PER_MS)
/* What the futex of a contended mutex holds, in glibc, libgomp and Rust. */
#define CONTENDED 2

/* Brings what is owed up to date. Time after `blocked_until_ns` was not spent blocked. Returns
 * whether the thread has run since the last look. */
static gboolean
update_account (HlTracer *self, HlTracee *thread, gint64 blocked_until_ns)
{
  HlSchedule before = thread->schedule;
  gint64 cpu_ns, queued_ns;

  hl_procfs_read_schedule (thread->schedule_fd, &thread->schedule);
  cpu_ns = MAX (thread->schedule.cpu_ns - before.cpu_ns, 0);
  queued_ns = MAX (thread->schedule.queued_ns - before.queued_ns, 0);
  thread->owed_cpu_ns += cpu_ns;
  thread->owed_blocked_ns += MAX (blocked_until_ns - thread->seen_ns - cpu_ns - queued_ns, 0);
  thread->seen_ns = hl_get_time_ns ();
  self->cpu_ns += cpu_ns;
  self->queued_ns += queued_ns;
  return thread->schedule.n_slices != before.n_slices || cpu_ns > 0;
}

static void
pay_wait (HlTracee *thread)
{
  HlStretch *wait = &thread->wait;

  wait->spent_ns += thread->owed_blocked_ns;
  wait->wall_ns += (gint64) (thread->owed_blocked_ns * thread->wait_weight);
  wait->length_ns = MAX (wait->length_ns, wait->spent_ns);
  thread->owed_blocked_ns = 0;
}

static void
post (HlTracer *self, HlTracee *thread, const HlStretch *stretch, const HlRawStack *stack)
{
  hl_journal_post_stretch (self->job->journal, thread->tid, stretch, stack, thread->process->maps);
}

static void
end_wait (HlTracer *self, HlTracee *thread)
{
  if (thread->wait.is_blocked)
    post (self, thread, &thread->wait, NULL);
  thread->wait.is_blocked = thread->wants_registers = FALSE;
}

static void
pay_cpu (HlTracer *self, HlTracee *thread, const HlRawStack *stack)
{
  gint64 ns = thread->owed_cpu_ns;

  if (ns > 0)
    post (self, thread, &(HlStretch){ FALSE, thread->seen_ns - ns, ns, ns, ns, stack != NULL },
          stack);
  thread->owed_cpu_ns = 0;
}

void
hl_tracer_open_account (HlTracer *self, HlTracee *thread)
{
  hl_procfs_read_schedule (thread->schedule_fd, &thread->schedule);
  thread->seen_ns = hl_get_time_ns ();
  thread->owed_cpu_ns = thread->owed_blocked_ns = 0;
}

void
hl_tracer_discount_stop (HlTracer *self, HlTracee *thread)
{
  if (!thread->wait.is_blocked && !thread->is_dormant && !self->is_paused)
    update_account (self, thread, thread->seen_ns);
}

void
hl_tracer_post_progress (HlTracer *self, HlTracee *thread)
{
  g_autofree char *name = NULL;

  if (thread->wait.is_blocked)
    post (self, thread, &thread->wait, NULL);
  if ((name = hl_procfs_read (thread->tid, "comm", NULL)))
    hl_journal_post_thread (self->job->journal, thread->process->pid, thread->tid, name);
}

void
hl_tracer_close_account (HlTracer *self, HlTracee *thread)
{
  if (self->is_paused || thread->is_dormant || !self->has_started)
    return;
  update_account (self, thread, hl_get_time_ns ());
  if (thread->wait.is_blocked)
    pay_wait (thread);
  end_wait (self, thread);
  pay_cpu (self, thread, NULL);
}

void
hl_tracer_sample_captured (HlTracer *self, HlTracee *thread, gint64 interrupted_ns)
{
  gboolean is_where_it_waited = thread->wait.is_blocked && self->state.pc == thread->blockage.pc
                                && self->state.stack_address == thread->blockage.sp;

  if (is_where_it_waited && thread->wants_registers)
    {
      thread->known_fp = self->state.registers[HL_X86_64_FP];
      thread->known_fp_key = thread->wait_hash ^ thread->blockage.sp;
      thread->wait_hash = hl_tracer_unwind (self, thread);
      thread->wants_registers = FALSE;
      post (self, thread, &thread->wait, &self->stack);
      return;
    }

  update_account (self, thread, interrupted_ns);
  if (thread->wait.is_blocked)
    pay_wait (thread);
  end_wait (self, thread);
  thread->owed_blocked_ns = MIN (thread->owed_blocked_ns, MAX_OWED_INTERVALS * self->interval_ns);
  /* One that was woken, and then stood in line, has not spent its processor time here. */
  if (!is_where_it_waited)
    {
      hl_tracer_note_sample (self, thread, self->is_in_call);
      hl_tracer_unwind (self, thread);
      pay_cpu (self, thread, &self->stack);
    }
}

static HlWaitKind
classify (const HlBlockage *blockage)
{
  guint command = blockage->arguments[1] & FUTEX_CMD_MASK;

  switch (blockage->number)
    {
    case SYS_futex:
      if (command == FUTEX_LOCK_PI
          || (command == FUTEX_WAIT && (guint32) blockage->arguments[2] == CONTENDED))
        return HL_WAIT_FOR_LOCK;
      return blockage->arguments[3] ? HL_WAIT_FOR_OUTSIDE : HL_WAIT_FOR_PROGRAM;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return HL_WAIT_FOR_CLOCK;
    case SYS_rt_sigtimedwait:
      return blockage->arguments[2] ? HL_WAIT_FOR_OUTSIDE : HL_WAIT_FOR_PROGRAM;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
      return HL_WAIT_FOR_PROGRAM;
    default:
      return HL_WAIT_FOR_OUTSIDE;
    }
}

/* A blocked thread shows its stack pointer but no frame pointer, which unoptimised code needs. It
 * is stopped for that once; the same function with the same stack pointer has the same frame. */
static guint64
unwind_blocked (HlTracer *self, HlTracee *thread)
{
  guint64 hash;

  hl_tracer_capture_blocked (self, thread);
  hash = hl_tracer_unwind (self, thread);
  if (self->stack.end != HL_STACK_NEEDS_REGISTERS
      || thread->known_fp_key != (hash ^ thread->blockage.sp))
    return hash;
  hl_thread_state_set (&self->state, HL_X86_64_FP, thread->known_fp);
  return hl_tracer_unwind (self, thread);
}

static void
begin_wait (HlTracer *self, HlTracee *thread, guint64 hash)
{
  gint64 last_end_ns = thread->wait.start_ns + thread->wait.length_ns;

  end_wait (self, thread);
  thread->wait =
      (HlStretch){ TRUE, MAX (thread->seen_ns - thread->owed_blocked_ns, last_end_ns + 1) };
  thread->wait_hash = hash;
  thread->wait_kind = classify (&thread->blockage);
  post (self, thread, &thread->wait, &self->stack);
  thread->wants_registers = self->stack.end == HL_STACK_NEEDS_REGISTERS
                            && thread->known_fp_key != (hash ^ thread->blockage.sp)
                            && hl_blockage_can_be_interrupted (&thread->blockage);
  if (thread->wants_registers)
    hl_tracee_interrupt (thread);
}

static gboolean
waits_for_tracer (const HlTracee *thread)
{
  siginfo_t info = { 0 };

  return waitid (P_PID, thread->tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0
         && info.si_pid != 0;
}

/* Returns FALSE if the thread is not blocked after all. */
static gboolean
sample_blocked (HlTracer *self, HlTracee *thread, const HlBlockage *blockage)
{
  gint64 owed_before_ns = thread->owed_blocked_ns;

  if (update_account (self, thread, hl_get_time_ns ()) || !thread->wait.is_blocked)
    {
      HlBlockage again = { 0 };
      guint64 hash;

      if (waits_for_tracer (thread))
        {
          thread->owed_blocked_ns = owed_before_ns;
          end_wait (self, thread);
          return FALSE;
        }
      thread->blockage = *blockage;
      thread->blocked_since_ns = thread->seen_ns;
      hash = unwind_blocked (self, thread);
      /* It may have run on while its stack was copied. */
      if (self->stack.end != HL_STACK_COMPLETE
          && (hl_procfs_read_activity (thread->syscall_fd, &again) != HL_ACTIVITY_BLOCKED
              || again.sp != blockage->sp))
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

static gboolean
waits_for_program (const HlTracer *self, const HlTracee *thread)
{
  return thread->wait_kind == HL_WAIT_FOR_PROGRAM
         || (thread->wait_kind == HL_WAIT_FOR_OUTSIDE
             && thread->process->parent_round == self->round);
}

static void
weigh_waits (HlTracer *self, const GPtrArray *blocked, gboolean is_any_running)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal);
  gboolean has_cause = FALSE;

  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      guint n = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));

      g_hash_table_insert (counts, &thread->wait_hash, GUINT_TO_POINTER (n + 1));
      has_cause |= !waits_for_program (self, thread);
    }
  for (guint i = 0; i < blocked->len; i++)
    {
      HlTracee *thread = blocked->pdata[i];
      guint n_alike = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &thread->wait_hash));
      gboolean weighs = thread->wait_kind == HL_WAIT_FOR_LOCK
                        || (!is_any_running && !(has_cause && waits_for_program (self, thread)));

      thread->wait_weight = weighs ? 1.0 / n_alike : 0;
      pay_wait (thread);
    }
}

static void
note_hidden (HlTracer *self, HlTracee *thread)
{
  g_autofree char *status = hl_procfs_read (thread->tid, "status", NULL);

  hl_tracer_close_account (self, thread);
  if (hl_procfs_find_field (status, "VmSize", 10) > 0)
    hl_journal_post_note (self->job->journal,
                          _ ("A process forbade reading its memory, so its stacks are missing."));
}

static void
stop_and_sample (HlTracer *self, int tid)
{
  HlTracee *thread = g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));
  gint64 until_ns = hl_get_time_ns () + (self->has_free_core && !self->host_tid ? SPIN_NS : 0);

  if (!thread || thread->interrupted_ns || !hl_tracer_is_placed_for (self, thread))
    return;
  hl_tracee_interrupt (thread);
  while (!hl_tracer_handle_event (self, tid) && hl_get_time_ns () < until_ns)
    ;
}

void
hl_tracer_sample_all (HlTracer *self)
{
  g_autoptr (GPtrArray) blocked = g_ptr_array_new ();
  g_autoptr (GPtrArray) running = g_ptr_array_new ();
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (int));
  gint64 now_ns = hl_get_time_ns ();
  gboolean is_any_busy = FALSE;
  GHashTableIter iter;
  HlTracee *thread;

  self->round++;
  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      HlProcess *parent =
          g_hash_table_lookup (self->processes, GINT_TO_POINTER (thread->process->parent_pid));
      HlActivity activity = HL_ACTIVITY_RUNNING;
      HlBlockage blockage = { 0 };

      if (thread->is_dormant || thread->process->is_leaving)
        continue;
      if (parent)
        parent->parent_round = self->round;
      if (!thread->interrupted_ns || now_ns - thread->interrupted_ns > OVERDUE_NS)
        activity = hl_procfs_read_activity (thread->syscall_fd, &blockage);

      if (activity == HL_ACTIVITY_HIDDEN)
        note_hidden (self, thread);
      else if (activity == HL_ACTIVITY_RUNNING)
        g_ptr_array_add (running, thread);
      else if (sample_blocked (self, thread, &blockage))
        g_ptr_array_add (blocked, thread);
      else
        is_any_busy = TRUE;
    }
  weigh_waits (self, blocked, is_any_busy || running->len > 0);

  hl_tracer_choose_core (self, running, blocked);
  /* Handling one thread's stop may remove others. */
  for (guint i = 0; i < running->len; i++)
    g_array_append_val (tids, ((HlTracee *) running->pdata[i])->tid);
  for (guint i = 0; i < tids->len; i++)
    stop_and_sample (self, g_array_index (tids, int, i));
}
