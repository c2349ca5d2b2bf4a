/* The tracer's loop. It looks at every thread once in each round, sets the pace of the rounds, and
 * between them obeys signals and orders to pause. */

#include "sampler/hl-tracer.h"

#include <glib/gi18n.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/hl-time.h"
#include "sampler/hl-tracee-set.h"

/* Each sample costs the program a stop. A run is sampled often while it is short, and then at an
 * interval that grows with its age. */
#define SHORTEST_INTERVAL_NS HL_NS_PER_MS
#define LONGEST_INTERVAL_NS (5 * HL_NS_PER_MS)
#define AGE_PER_INTERVAL 40
/* With many threads or deep stacks, the sampler keeps to one part in this many of a core; or,
 * when the program needs every core, of them all. */
#define WORK_SHARE 8
#define CROWDED_WORK_SHARE 64
/* The first look into a library is slow, and says nothing of later rounds. So the cost of a round
 * is a running mean over about this many, to which one round adds at most twice the mean and a
 * step. */
#define ROUNDS_IN_MEAN_COST 8
#define ROUND_COST_STEP_NS 50000
/* A thread on another core stops within this time. Waiting for it awake shortens its stop. */
#define SPIN_NS 60000
/* A thread that has not stopped after this long may be blocked where nothing wakes it. */
#define OVERDUE_NS (20 * HL_NS_PER_MS)
/* How often the live profile is asked for. */
#define PROGRESS_NS (500 * HL_NS_PER_MS)
/* A stop wakes the tracer and then the thread, each perhaps on a core that has gone to sleep. */
#define LONGEST_STOP_NS 150000
/* At the end, threads get this long to come to a state in which they can be let go. */
#define SETTLING_NS (1000 * HL_NS_PER_MS)
/* At most this many stops are answered in a row, before the clock and signals get their turn. */
#define MAX_EVENTS 256
/* Waiting for a free core gets a note if it is longer than this, and than a tenth of the run. */
#define NOTABLE_QUEUED_NS (50 * HL_NS_PER_MS)

typedef struct
{
  HlTraceJob *job;
  HlTraceeSet *tracees;
  HlAccounts accounts;
  HlAffinity affinity;

  int signal_fd;
  gboolean must_leave;     /* attaching has failed, or a signal has ended it */
  int pending_stop_signal; /* the sampler got it, and stops when the program has; or 0 */
  GString *orders;         /* the start of a line that has not come whole yet */

  guint round;
  gint64 sampled_ns; /* the sum of the intervals so far */
  gint64 round_cost_ns;
  gint64 next_round_ns, next_progress_ns;
} Tracer;

static gboolean
is_over (const Tracer *self)
{
  return self->must_leave || self->tracees->has_ended;
}

static void
for_each_account (Tracer *self, void (*function) (HlAccounts *accounts, HlTracee *thread))
{
  GHashTableIter iter;
  gpointer thread;

  g_hash_table_iter_init (&iter, self->tracees->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread))
    function (&self->accounts, thread);
}

/* Rounds */

/* Handles a thread whose state /proc does not show: it is either ending, or not to be read. */
static void
skip_hidden (Tracer *self, HlTracee *thread)
{
  g_autofree char *status = hl_procfs_read (thread->tid, "status", NULL);

  hl_accounts_close (&self->accounts, thread);
  if (hl_procfs_find_field (status, "VmSize", 10) > 0)
    hl_journal_add_note (self->job->journal,
                         _ ("A process forbade reading its memory, so its stacks are missing."));
}

/* Interrupts a running thread. It is sampled when its stop is handled, here or in the next wait. */
static void
stop_for_sample (Tracer *self, int tid)
{
  HlTracee *thread = hl_tracee_set_find_thread (self->tracees, tid);
  gboolean may_spin = self->affinity.has_free_core && !self->affinity.followed_tid;
  gint64 until_ns = hl_get_time_ns () + (may_spin ? SPIN_NS : 0);

  if (!thread || thread->interrupted_ns)
    return;
  if (!hl_affinity_admit (&self->affinity, thread))
    return;
  hl_tracee_interrupt (thread);
  while (!hl_tracee_set_handle_event (self->tracees, tid) && hl_get_time_ns () < until_ns)
    ;
}

static void
sample_all (Tracer *self)
{
  g_autoptr (GPtrArray) blocked = g_ptr_array_new ();
  g_autoptr (GPtrArray) running = g_ptr_array_new ();
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (int));
  gint64 now_ns = hl_get_time_ns ();
  gboolean has_any_woken = FALSE;
  GHashTableIter iter;
  HlTracee *thread;

  self->round++;
  g_hash_table_iter_init (&iter, self->tracees->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      HlProcess *parent = hl_tracee_set_find_process (self->tracees, thread->process->parent_pid);
      HlActivity activity = HL_ACTIVITY_RUNNING;
      HlBlockage blockage = { 0 };

      if (thread->is_dormant || thread->process->is_detaching)
        continue;
      if (parent)
        parent->last_round_with_children = self->round;
      if (!thread->interrupted_ns || now_ns - thread->interrupted_ns > OVERDUE_NS)
        activity = hl_procfs_read_activity (thread->syscall_fd, &blockage);

      if (activity == HL_ACTIVITY_HIDDEN)
        skip_hidden (self, thread);
      else if (activity == HL_ACTIVITY_RUNNING)
        g_ptr_array_add (running, thread);
      else if (hl_accounts_sample_blocked (&self->accounts, thread, &blockage))
        g_ptr_array_add (blocked, thread);
      else
        has_any_woken = TRUE;
    }
  hl_accounts_weigh_waits (blocked, self->round, has_any_woken || running->len > 0);

  hl_affinity_begin_round (&self->affinity, running, blocked);
  /* Handling one thread's stop may free others, so they are looked up anew by their tids. */
  for (guint i = 0; i < running->len; i++)
    g_array_append_val (tids, ((HlTracee *) running->pdata[i])->tid);
  for (guint i = 0; i < tids->len; i++)
    stop_for_sample (self, g_array_index (tids, int, i));
}

static gint64
get_own_cpu_ns (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return hl_timespec_to_ns (time);
}

/* `cost_ns` is the processor time that the last round took. */
static void
schedule_next_round (Tracer *self, gint64 cost_ns)
{
  gint64 now_ns = hl_get_time_ns ();
  gint64 share = WORK_SHARE;
  gint64 interval_ns;

  cost_ns = MIN (cost_ns, 2 * self->round_cost_ns + ROUND_COST_STEP_NS);
  self->round_cost_ns += (cost_ns - self->round_cost_ns) / ROUNDS_IN_MEAN_COST;
  if (!self->affinity.has_free_core)
    share = MAX (share, CROWDED_WORK_SHARE / MAX (CPU_COUNT (&self->affinity.cores), 1));

  self->sampled_ns += self->accounts.interval_ns;
  interval_ns =
      CLAMP (self->sampled_ns / AGE_PER_INTERVAL, SHORTEST_INTERVAL_NS, LONGEST_INTERVAL_NS);
  interval_ns = MAX (interval_ns, self->round_cost_ns * share);
  self->accounts.interval_ns = interval_ns;
  /* An even beat could fall in step with the program's own. */
  self->next_round_ns = now_ns + (gint64) (interval_ns * g_random_double_range (0.5, 1.5));
}

static void
take_round (Tracer *self)
{
  gint64 cpu_before_ns = get_own_cpu_ns ();

  sample_all (self);
  schedule_next_round (self, get_own_cpu_ns () - cpu_before_ns);
}

/* Between rounds */

static void
set_paused (Tracer *self, gboolean is_paused)
{
  if (is_paused == self->accounts.is_paused)
    return;
  for_each_account (self, is_paused ? hl_accounts_close : hl_accounts_open);
  self->accounts.is_paused = is_paused;
}

/* The orders, and the answer with its final NUL, are those of "perf record --control". */
static void
read_orders (Tracer *self)
{
  static const char acknowledgement[] = "ack\n";
  char text[256], *end;
  gssize n = read (self->job->control_fd, text, sizeof text);

  g_string_append_len (self->orders, text, MAX (n, 0));
  while ((end = memchr (self->orders->str, '\n', self->orders->len)))
    {
      if (g_str_has_prefix (self->orders->str, "enable"))
        set_paused (self, FALSE);
      else if (g_str_has_prefix (self->orders->str, "disable"))
        set_paused (self, TRUE);
      g_string_erase (self->orders, 0, end + 1 - self->orders->str);
      /* A failure does no harm: a full FIFO means that nobody reads the answers. */
      if (write (self->job->acknowledgement_fd, acknowledgement, sizeof acknowledgement) < 0)
        continue;
    }
}

static void
request_snapshot (Tracer *self, gboolean is_for_output)
{
  for_each_account (self, hl_accounts_report_progress);
  hl_journal_request_snapshot (self->job->journal, is_for_output);
}

static void
handle_signal (Tracer *self, int number)
{
  gboolean is_stop = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;

  if (!self->job->relay)
    {
      /* Job control is ignored: a stopped tracer would hold up a process that is no part of its
       * job. */
      if (!is_stop && number != SIGCONT)
        self->must_leave = TRUE;
      return;
    }
  if (is_stop)
    self->pending_stop_signal = number;
  else if (number == SIGCONT)
    self->pending_stop_signal = 0;
  hl_relay_pass_on (self->job->relay, number);
  /* SIGKILL may follow, so the profile so far is saved. */
  if (number == SIGTERM)
    request_snapshot (self, TRUE);
}

/* Sleeps until the given time at the latest, and handles the signals, stops and orders that came.
 */
static void
wait_until (Tracer *self, gint64 until_ns)
{
  struct pollfd fds[] = {
    { .fd = self->signal_fd, .events = POLLIN },
    { .fd = self->job->control_fd, .events = POLLIN },
  };
  gint64 left_ns = MAX (until_ns - hl_get_time_ns (), 0);
  struct timespec left = { .tv_sec = left_ns / (1000 * HL_NS_PER_MS),
                           .tv_nsec = left_ns % (1000 * HL_NS_PER_MS) };
  struct signalfd_siginfo info;
  guint n_events = 0;

  ppoll (fds, G_N_ELEMENTS (fds), &left, NULL);
  while (fds[0].revents && read (self->signal_fd, &info, sizeof info) == sizeof info)
    if (info.ssi_signo != SIGCHLD && !is_over (self))
      handle_signal (self, (int) info.ssi_signo);
  while (n_events < MAX_EVENTS && hl_tracee_set_handle_event (self->tracees, -1))
    n_events++;
  /* If stops may be left, the next wait must return at once. */
  if (n_events == MAX_EVENTS)
    raise (SIGCHLD);
  if (fds[1].revents)
    read_orders (self);
}

/* A shell sees only the sampler, which therefore stops when job control has stopped the program.
 * This returns when the job is continued. */
static void
stop_with_program (Tracer *self)
{
  int number = self->pending_stop_signal;
  gboolean was_paused = self->accounts.is_paused;

  self->pending_stop_signal = 0;
  set_paused (self, TRUE);
  hl_relay_take_default_action (number);
  set_paused (self, was_paused);
}

static void
run_loop (Tracer *self)
{
  while (!is_over (self))
    {
      gboolean is_sampling = self->accounts.has_started && !self->accounts.is_paused;
      const HlTracee *followed;

      if (is_sampling && hl_get_time_ns () >= self->next_round_ns)
        take_round (self);
      if (hl_get_time_ns () >= self->next_progress_ns)
        {
          if (self->job->is_live)
            request_snapshot (self, FALSE);
          self->next_progress_ns = hl_get_time_ns () + PROGRESS_NS;
        }
      if (self->tracees->is_stopped && self->pending_stop_signal)
        stop_with_program (self);
      followed = hl_tracee_set_find_thread (self->tracees, self->affinity.followed_tid);
      if (followed)
        hl_affinity_follow (&self->affinity, followed);
      if (!is_over (self))
        wait_until (self, is_sampling ? MIN (self->next_round_ns, self->next_progress_ns)
                                      : self->next_progress_ns);
    }
}

/* The start and the end */

static void
start (Tracer *self)
{
  HlTraceJob *job = self->job;
  int error = hl_tracee_set_seize (self->tracees);

  if (error)
    hl_journal_add_note (job->journal, _ ("The program could not be traced: %s."),
                         g_strerror (error));
  /* A child runs its program even if it cannot be traced. */
  if (job->relay)
    close (job->gate_fd);
  else
    job->attach_error = error;
  self->must_leave = job->attach_error != 0;
}

/* Threads that live on must not be left with an interrupt on its way, or with the registers of a
 * restarted call. Asks those to stop so that they can be let go, and returns TRUE if there are
 * none. */
static gboolean
try_to_settle (Tracer *self)
{
  gboolean is_settled = TRUE;
  GHashTableIter iter;
  HlTracee *thread;

  g_hash_table_iter_init (&iter, self->tracees->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      thread->process->is_detaching = TRUE;
      if (thread->restart.stage != HL_RESTART_NONE)
        hl_tracee_interrupt (thread);
      if (thread->interrupted_ns && !thread->is_dormant)
        is_settled = FALSE;
    }
  return is_settled;
}

static void
note_processes_left_behind (Tracer *self)
{
  g_autoptr (GHashTable) living = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  HlTracee *thread;
  guint n;

  g_hash_table_iter_init (&iter, self->tracees->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    if (!thread->is_dormant && thread->process->pid != self->job->pid)
      g_hash_table_add (living, thread->process);
  n = g_hash_table_size (living);
  if (n > 0)
    hl_journal_add_note (
        self->job->journal,
        ngettext ("The command left %u process behind, whose further work is not recorded.",
                  "The command left %u processes behind, whose further work is not recorded.", n),
        n);
}

static void
finish (Tracer *self)
{
  gint64 end_ns = hl_get_time_ns ();
  HlRepeat repeat;

  if (self->job->relay)
    note_processes_left_behind (self);
  set_paused (self, TRUE);
  while (!try_to_settle (self) && hl_get_time_ns () < end_ns + SETTLING_NS)
    wait_until (self, end_ns + SETTLING_NS);
  hl_tracee_set_remove_all (self->tracees);

  if (self->job->relay)
    repeat = self->tracees->repeat;
  else
    repeat = (HlRepeat){
      .wall_ns = end_ns - self->tracees->start_ns,
      .user_ns = HL_UNKNOWN,
      .system_ns = HL_UNKNOWN,
      .peak_bytes = HL_UNKNOWN,
    };
  repeat.queued_ns = self->accounts.queued_ns;
  repeat.overhead_ns = self->tracees->n_event_stops * LONGEST_STOP_NS;
  if (repeat.queued_ns > MAX (self->accounts.cpu_ns, repeat.wall_ns) / 10
      && repeat.queued_ns > NOTABLE_QUEUED_NS)
    hl_journal_add_note (
        self->job->journal,
        _ ("Threads waited %.2f s for a free processor. The profile leaves that time out."),
        repeat.queued_ns / 1e9);
  self->job->status = repeat.status;
  hl_journal_finish (self->job->journal, self->tracees->start_ns, &repeat);
}

void
hl_trace (HlTraceJob *job)
{
  g_autoptr (HlStackReader) stacks = hl_stack_reader_new ();
  g_autoptr (GString) orders = g_string_new (NULL);
  g_autoptr (HlTraceeSet) tracees = NULL;
  Tracer self = { .job = job, .orders = orders };
  sigset_t signals;

  g_return_if_fail (job != NULL);
  g_return_if_fail (job->journal != NULL);

  tracees = hl_tracee_set_new (job->pid, job->relay != NULL, &self.accounts, &self.affinity);
  self.tracees = tracees;
  self.accounts = (HlAccounts){
    .journal = job->journal,
    .stacks = stacks,
    .is_paused = job->starts_paused,
  };
  self.next_progress_ns = hl_get_time_ns () + PROGRESS_NS;
  hl_affinity_init (&self.affinity);
  hl_relay_fill_signals (&signals);
  self.signal_fd = signalfd (-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);

  start (&self);
  run_loop (&self);
  finish (&self);
  close (self.signal_fd);
}
