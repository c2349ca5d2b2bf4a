/* Sorts the threads into running and blocked ones, and sets the pace by the age of the run and the
 * cost of a round. */

#include "sampler/hl-rounds.h"

#include <glib/gi18n.h>

#include "base/hl-time.h"
#include "sampler/calls/hl-syscall-restart.h"
#include "sampler/clock/hl-cpu-timer.h"
#include "sampler/clock/hl-pace.h"
#include "sampler/waits/hl-goroutines.h"
#include "sampler/waits/hl-locks.h"
#include "sampler/waits/hl-wait-rules.h"

/* A run is looked at often while it is short, and then at an interval that grows with its age. */
#define LONGEST_INTERVAL_NS (5 * HL_NS_PER_MS)
#define AGE_PER_INTERVAL 40
/* With many threads or deep stacks, rounds keep to one part in this many of a core; or, when the
 * program needs every core, of them all. */
#define WORK_SHARE 8
#define CROWDED_WORK_SHARE 128
/* The first look into a library is slow, and says nothing of later rounds. So the cost of a round
 * is a running mean over about this many, to which one round adds at most twice the mean and a
 * step. */
#define ROUNDS_IN_MEAN_COST 8
#define COST_STEP_NS 50000
/* A thread that has not stopped after this long may be blocked where nothing wakes it. */
#define OVERDUE_NS (20 * HL_NS_PER_MS)

/* A round that is later than this has waited for a core, and so perhaps for the tick. */
#define PUNCTUAL_NS 200000

/* What one round has found. */
typedef struct
{
  const HlPhase *phase; /* NULL if it came late */
  GPtrArray *blocked;   /* of HlTracee */
  guint n_running;
  gboolean wants_haste; /* a thread is being sampled between the ticks of its timer */
  gboolean has_interrupted;
} Findings;

/* Handles a thread whose state /proc does not show: it is either ending, or not to be read. */
static void
skip_hidden (HlAccounts *accounts, HlTracee *thread)
{
  HlStatus status;

  hl_accounts_close (accounts, thread);
  if (hl_procfs_read_status (thread->tid, &status) && status.has_memory)
    hl_journal_add_note (accounts->journal, HL_NOTE_MISSING,
                         _ ("A process forbade reading its memory, so its stacks are missing."));
}

static void
visit (HlAccounts *accounts, HlTracee *thread, Findings *findings)
{
  gint64 cpu_before_ns = thread->look.schedule.cpu_ns;

  hl_tracee_look (thread);
  hl_restart_note_look (thread);
  if (accounts->is_paused)
    return;
  if (thread->look.activity == HL_ACTIVITY_HIDDEN)
    {
      skip_hidden (accounts, thread);
      return;
    }

  if (hl_pace_note_look (thread, findings->phase, accounts->interval_ns))
    {
      hl_tracee_interrupt (thread);
      findings->has_interrupted = TRUE;
    }
  if (thread->look.activity == HL_ACTIVITY_RUNNING)
    hl_accounts_note_running (thread);
  if (thread->look.activity == HL_ACTIVITY_RUNNING
      || !hl_accounts_sample_blocked (accounts, thread))
    {
      findings->n_running++;
      if (thread->pace.n_quiet_samples > 0)
        findings->wants_haste = TRUE;
      return;
    }

  g_ptr_array_add (findings->blocked, thread);
  /* A thread is left asleep until it shows that it has work, as many never do after attaching. */
  if (cpu_before_ns > 0 && thread->look.schedule.cpu_ns > cpu_before_ns
      && hl_pace_wants_stop (thread) && !hl_restart_is_following (thread))
    hl_restart_wake (thread);
}

static void
visit_all (HlRounds *self, HlTraceeSet *set, Findings *findings)
{
  gint64 now_ns = hl_get_time_ns ();
  GHashTableIter iter;
  HlTracee *thread;

  self->number++;
  g_hash_table_iter_init (&iter, set->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      HlProcess *parent = hl_tracee_set_find_process (set, thread->process->parent_pid);
      gboolean is_stopping = thread->interrupted_ns && now_ns - thread->interrupted_ns < OVERDUE_NS;
      HlBlockage blockage;

      /* The kernel may take long to free what a process had. */
      if (thread->is_exiting && hl_tracee_read_activity (thread, &blockage) == HL_ACTIVITY_RUNNING)
        findings->n_running++;
      if (thread->is_dormant || thread->process->is_detaching)
        continue;
      if (parent)
        parent->last_round_with_children = self->number;
      if (thread->is_newborn || is_stopping)
        findings->n_running++;
      else
        visit (set->accounts, thread, findings);
    }

  hl_locks_note_holders (set, findings->blocked);
  hl_waits_weigh (findings->blocked, self->number, set->pid, findings->n_running > 0);
  for (guint i = 0; i < findings->blocked->len; i++)
    {
      hl_accounts_charge_wait (findings->blocked->pdata[i]);
      hl_goroutines_look (set->accounts, findings->blocked->pdata[i], self->number);
    }
}

static gint64
get_own_cpu_ns (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return hl_timespec_to_ns (time);
}

static gint64
choose_interval_ns (const HlRounds *self, const Findings *findings)
{
  gint64 share = WORK_SHARE, interval_ns = HL_QUICKEST_PACE_NS;

  if (findings->n_running >= hl_count_cores ())
    share = MAX (share, CROWDED_WORK_SHARE / hl_count_cores ());
  if (!findings->wants_haste)
    interval_ns = CLAMP (self->age_ns / AGE_PER_INTERVAL, interval_ns, LONGEST_INTERVAL_NS);
  return MAX (interval_ns, self->cost_ns * share);
}

gboolean
hl_rounds_take (HlRounds *self, HlTraceeSet *set)
{
  g_autoptr (GPtrArray) blocked = g_ptr_array_new ();
  gint64 now_ns = hl_get_time_ns ();
  HlPhase phase = hl_phase_at (now_ns, hl_cpu_timer_get_tick_ns ());
  Findings findings = { .phase = now_ns - self->next_ns < PUNCTUAL_NS ? &phase : NULL,
                        .blocked = blocked };
  HlAccounts *accounts = set->accounts;
  gint64 cpu_before_ns = get_own_cpu_ns (), cost_ns;

  visit_all (self, set, &findings);
  /* The other ranks of a job take the cores that seem free. */
  self->has_free_core = findings.n_running < hl_count_cores () && !hl_tracee_set_is_rank (set);
  if (!self->has_free_core)
    hl_journal_note_crowding (accounts->journal);

  cost_ns = MIN (get_own_cpu_ns () - cpu_before_ns, 2 * self->cost_ns + COST_STEP_NS);
  self->cost_ns += (cost_ns - self->cost_ns) / ROUNDS_IN_MEAN_COST;
  if (!accounts->is_paused)
    self->age_ns += accounts->interval_ns;
  accounts->interval_ns = accounts->is_paused
                              ? MAX (LONGEST_INTERVAL_NS, self->cost_ns * CROWDED_WORK_SHARE)
                              : choose_interval_ns (self, &findings);
  /* An even beat could fall in step with the program's own. */
  self->next_ns =
      hl_get_time_ns () + (gint64) (accounts->interval_ns * g_random_double_range (0.5, 1.5));
  return findings.has_interrupted;
}
