/* The tracer's loop. It answers stops as they come, takes the rounds when they are due, and obeys
 * signals and orders to pause. At the end it lets go of what lives on. */

#include "sampler/hl-tracer.h"

#include <glib/gi18n.h>
#include <poll.h>
#include <sched.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/hl-time.h"
#include "sampler/calls/hl-syscall-restart.h"
#include "sampler/clock/hl-cpu-timer.h"
#include "sampler/hl-daemon.h"
#include "sampler/hl-fuse.h"
#include "sampler/hl-rounds.h"
#include "sampler/hl-stops.h"

/* How often the live profile is asked for. */
#define PROGRESS_NS (500 * HL_NS_PER_MS)
/* A rank's live profile only guards against its being killed, and its peers wait while it is
 * written. So that is done when this much time has passed, and the run has grown by one part in so
 * many. */
#define RANK_PROGRESS_NS (1000 * HL_NS_PER_MS)
#define RANK_GROWTH_PARTS 4
/* The first one also loads the symbols, which would swamp a rank that has run for less than this.
 */
#define RANK_FIRST_CPU_NS (2000 * HL_NS_PER_MS)
/* A stop wakes the tracer and then the thread, each perhaps on a core that has gone to sleep. */
#define USUAL_STOP_NS 20000
#define LONGEST_STOP_NS 150000
/* While stops come this close together, the tracer stays awake for the next. If another program
 * takes its core meanwhile, there is none to spare, and it does not try again for a while. */
#define CLOSE_NS HL_NS_PER_MS
#define CLOSE_STOPS_BEFORE_VIGIL 8
#define VIGIL_PAUSE_NS (100 * HL_NS_PER_MS)
/* It is also awake from this long before a timer's sample is due, until this long after. */
#define SAMPLE_LEAD_NS 200000
#define SAMPLE_GRACE_NS 50000
#define SHORTEST_SLICE_NS 100000
/* At the end, threads get this long to come to a state in which they can be let go, and a daemon to
 * show itself. Deleting timers takes a system call, which a thread may never make. */
#define SETTLING_NS (1000 * HL_NS_PER_MS)
#define TIDYING_NS (100 * HL_NS_PER_MS)
/* At most this many stops are answered in a row, before the clock and signals get their turn. */
#define MAX_EVENTS 256
/* Lost time gets a note if it is longer than this, and than a tenth of the run. */
#define NOTABLE_QUEUED_NS (50 * HL_NS_PER_MS)
#define NOTABLE_STOPPED_NS (10 * HL_NS_PER_MS)

typedef struct
{
  HlTraceJob *job;
  HlTraceeSet *tracees;
  HlAccounts accounts;
  HlRounds rounds;
  HlRepeat repeat; /* of the whole recording, once it is over */

  int signal_fd;
  gboolean must_leave;     /* attaching has failed, or a signal has ended it */
  gboolean has_daemon;     /* which leads in place of the command */
  gboolean is_told_to_end; /* a signal that asks for that has been passed on */
  int pending_stop_signal; /* the sampler got it, and stops when the program has; or 0 */
  GString *orders;         /* the start of a line that has not come whole yet */

  gint64 next_progress_ns;
  gint64 snapshot_ns; /* of the last one; or 0 */
  gint64 last_stop_ns, next_vigil_ns;
  guint n_close_stops; /* in a row */
} Tracer;

/* struct sched_attr, whose header clashes with <sched.h>. */
typedef struct
{
  guint32 size, policy;
  guint64 flags;
  gint32 nice;
  guint32 priority;
  guint64 runtime, deadline, period;
} SchedulerAttributes;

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

/* Orders and signals */

static void
set_paused (Tracer *self, gboolean is_paused)
{
  if (is_paused == self->accounts.is_paused)
    return;
  for_each_account (self, is_paused ? hl_accounts_close : hl_accounts_open);
  self->accounts.is_paused = is_paused;
  hl_journal_note_pause (self->job->journal, is_paused);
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

static gboolean
is_snapshot_due (const Tracer *self)
{
  gint64 last_ns = MAX (self->snapshot_ns, self->tracees->start_ns);

  if (!hl_tracee_set_is_rank (self->tracees))
    return TRUE;
  return self->accounts.cpu_ns >= RANK_FIRST_CPU_NS
         && hl_get_time_ns () - last_ns
                >= MAX (RANK_PROGRESS_NS, (last_ns - self->tracees->start_ns) / RANK_GROWTH_PARTS);
}

static void
request_snapshot (Tracer *self, gboolean is_for_output)
{
  self->snapshot_ns = hl_get_time_ns ();
  for_each_account (self, hl_accounts_report_progress);
  hl_journal_request_snapshot (self->job->journal, is_for_output);
}

static void
handle_signal (Tracer *self, int number)
{
  gboolean is_stop = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;

  /* A stopped tracer would hold up a process that is no part of its job. */
  if ((!self->job->relay || self->has_daemon) && (is_stop || number == SIGCONT))
    return;
  if (!self->job->relay || self->tracees->has_ended)
    {
      self->must_leave = TRUE;
      return;
    }
  if (number == SIGINT || number == SIGTERM || number == SIGQUIT)
    self->is_told_to_end = TRUE;
  if (is_stop)
    self->pending_stop_signal = number;
  else if (number == SIGCONT)
    self->pending_stop_signal = 0;
  hl_relay_pass_on (self->job->relay, number);
  /* SIGKILL may follow, so the profile so far is saved. */
  if (number == SIGTERM)
    request_snapshot (self, TRUE);
}

/* Waiting */

/* Returns how many stops there were to answer. */
static guint
answer_stops (Tracer *self, gboolean is_vigil)
{
  guint n = 0, n_before = self->tracees->n_event_stops;
  gint64 now_ns;

  while (n < MAX_EVENTS && hl_stops_handle_next (self->tracees, -1, is_vigil))
    n++;
  if ((guint) self->tracees->n_event_stops == n_before)
    return n;
  now_ns = hl_get_time_ns ();
  self->n_close_stops = now_ns - self->last_stop_ns < CLOSE_NS ? self->n_close_stops + 1 : 0;
  self->last_stop_ns = now_ns;
  return n;
}

/* Answers the stops that have come, and offers the core to others. Returns how many there were. */
static guint
poll_stops (Tracer *self, gboolean will_ask_again)
{
  guint n = answer_stops (self, will_ask_again);
  gint64 before_ns = hl_get_time_ns ();

  sched_yield ();
  if (hl_get_time_ns () - before_ns > CLOSE_NS)
    self->next_vigil_ns = hl_get_time_ns () + VIGIL_PAUSE_NS;
  return n;
}

/* Answers stops without going to sleep, for as long as they come close together. Waking the tracer
 * would take several times as long as all else in a stop. */
static void
keep_vigil (Tracer *self, gint64 until_ns)
{
  if (self->n_close_stops < CLOSE_STOPS_BEFORE_VIGIL || hl_get_time_ns () < self->next_vigil_ns)
    return;
  hl_journal_note_crowding (self->job->journal);
  while (hl_get_time_ns () < MIN (until_ns, self->last_stop_ns + CLOSE_NS) && !is_over (self))
    poll_stops (self, TRUE);
}

static gboolean
may_await_sample (const Tracer *self)
{
  return self->rounds.has_free_core && hl_get_time_ns () >= self->next_vigil_ns;
}

/* Does the same for one stop that is about to come. */
static void
await_sample (Tracer *self, gint64 due_ns)
{
  while (may_await_sample (self) && hl_get_time_ns () < due_ns + SAMPLE_GRACE_NS)
    if (poll_stops (self, FALSE) > 0)
      return;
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
  struct timespec left = hl_ns_to_timespec (MAX (until_ns - hl_get_time_ns (), 0));
  struct signalfd_siginfo info;

  ppoll (fds, G_N_ELEMENTS (fds), &left, NULL);
  while (fds[0].revents && read (self->signal_fd, &info, sizeof info) == sizeof info)
    if (info.ssi_signo != SIGCHLD && !self->must_leave)
      handle_signal (self, (int) info.ssi_signo);
  /* If stops may be left, the next wait must return at once. */
  if (answer_stops (self, FALSE) == MAX_EVENTS)
    raise (SIGCHLD);
  if (fds[1].revents)
    read_orders (self);
  keep_vigil (self, until_ns);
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
take_round (Tracer *self)
{
  if (hl_rounds_take (&self->rounds, self->tracees))
    await_sample (self, hl_get_time_ns ());
}

static void
wait_for_work (Tracer *self)
{
  gint64 until_ns = self->next_progress_ns, due_ns = self->tracees->next_sample_ns;

  if (self->accounts.has_started)
    until_ns = MIN (until_ns, self->rounds.next_ns);
  if (!may_await_sample (self) || hl_get_time_ns () >= due_ns + SAMPLE_GRACE_NS)
    wait_until (self, until_ns);
  else if (hl_get_time_ns () < due_ns - SAMPLE_LEAD_NS)
    wait_until (self, MIN (until_ns, due_ns - SAMPLE_LEAD_NS));
  else
    await_sample (self, due_ns);
}

static void
run_loop (Tracer *self)
{
  while (!is_over (self))
    {
      if (self->accounts.has_started && hl_get_time_ns () >= self->rounds.next_ns)
        take_round (self);
      hl_fuse_release_servers (self->tracees);
      if (hl_get_time_ns () >= self->next_progress_ns)
        {
          if (self->job->is_live && is_snapshot_due (self))
            request_snapshot (self, FALSE);
          self->next_progress_ns = hl_get_time_ns () + PROGRESS_NS;
        }
      if (self->tracees->is_stopped && self->pending_stop_signal)
        stop_with_program (self);
      if (!is_over (self))
        wait_for_work (self);
    }
}

/* Returns whether a daemon has taken the place of the leader that has ended. */
static gboolean
follow_daemon (Tracer *self)
{
  gint64 until_ns = hl_get_time_ns () + SETTLING_NS;
  gboolean was_paused = self->accounts.is_paused;
  HlDaemonVerdict verdict;

  if (!self->job->relay || self->must_leave || self->is_told_to_end
      || self->tracees->repeat.status != 0)
    return FALSE;
  while ((verdict = hl_daemon_succeed (self->tracees)) == HL_DAEMON_UNDECIDED && !self->must_leave
         && hl_get_time_ns () < until_ns)
    {
      set_paused (self, TRUE);
      wait_until (self, hl_get_time_ns () + HL_NS_PER_MS);
    }
  if (verdict != HL_DAEMON_LEADS)
    return FALSE;
  set_paused (self, was_paused);
  self->has_daemon = TRUE;
  hl_relay_set_program (self->job->relay, self->tracees->pid);
  hl_journal_add_note (
      self->job->journal, HL_NOTE_INFO,
      _ ("The program turned itself into a daemon, which the recording followed."));
  return TRUE;
}

/* The start and the end */

/* From Linux 6.12, a short slice lets the tracer in as soon as it wakes, and not at the program's
 * next tick. */
static void
ask_for_short_slices (void)
{
  SchedulerAttributes attributes = { 0 };

  if (syscall (SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
    return;
  attributes.runtime = SHORTEST_SLICE_NS;
  syscall (SYS_sched_setattr, 0, &attributes, 0);
}

static void
start (Tracer *self)
{
  HlTraceJob *job = self->job;
  int error = hl_tracee_set_seize (self->tracees);

  if (error)
    hl_journal_add_note (job->journal, HL_NOTE_MISSING, _ ("The program could not be traced: %s."),
                         g_strerror (error));
  /* A child runs its program even if it cannot be traced. */
  if (job->relay)
    close (job->gate_fd);
  else
    job->attach_error = error;
  self->must_leave = job->attach_error != 0;
}

/* Has each process delete its timers. It does that at the next system call of any thread, so one is
 * woken for it. */
static void
begin_leaving (Tracer *self)
{
  g_autoptr (GPtrArray) threads = hl_tracee_set_list_threads (self->tracees, NULL);
  g_autoptr (GHashTable) woken = g_hash_table_new (NULL, NULL);

  self->tracees->is_leaving = TRUE;
  for (guint i = 0; i < threads->len; i++)
    {
      HlTracee *thread = threads->pdata[i];
      HlProcess *process = thread->process;

      if (process->has_timers)
        hl_cpu_timer_collect (process, NULL);
      process->has_timers = FALSE;
      if (process->stale_timers->len == 0 || thread->is_dormant
          || g_hash_table_contains (woken, process))
        continue;
      hl_tracee_look (thread);
      hl_restart_note_look (thread);
      if (thread->look.activity == HL_ACTIVITY_BLOCKED && hl_restart_wake (thread))
        g_hash_table_add (woken, process);
    }
}

/* Whether the kernel may let go of all threads. None may be left with an interrupt on its way. */
static gboolean
is_settled (Tracer *self, gboolean waits_for_timers)
{
  GHashTableIter iter;
  HlTracee *thread;

  g_hash_table_iter_init (&iter, self->tracees->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    if (!thread->is_dormant
        && (thread->interrupted_ns || !hl_restart_can_abandon (thread)
            || (waits_for_timers && thread->process->stale_timers->len > 0)))
      return FALSE;
  return TRUE;
}

/* The kernel lets go of all threads at once when this one ends, which must follow without delay.
 * One that was let go earlier could be woken by a signal that was queued for one that is still
 * traced. */
static void
leave (Tracer *self)
{
  gint64 start_ns = hl_get_time_ns (), now_ns = start_ns;

  begin_leaving (self);
  answer_stops (self, FALSE);
  while (!is_settled (self, now_ns < start_ns + TIDYING_NS) && now_ns < start_ns + SETTLING_NS)
    {
      wait_until (self, now_ns + TIDYING_NS / 10);
      now_ns = hl_get_time_ns ();
    }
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
        self->job->journal, HL_NOTE_MISSING,
        ngettext ("The command left %u process behind, whose further work is not recorded.",
                  "The command left %u processes behind, whose further work is not recorded.", n),
        n);
}

static void
note_lost_time (Tracer *self, gint64 wall_ns)
{
  const HlAccounts *accounts = &self->accounts;
  /* Threads that run side by side also stop side by side. */
  gint64 alone_ns = MAX (accounts->cpu_ns, wall_ns - accounts->stopped_ns);

  if (accounts->queued_ns > MAX (MAX (accounts->cpu_ns, wall_ns) / 10, NOTABLE_QUEUED_NS))
    hl_journal_add_note (
        self->job->journal, HL_NOTE_MISSING,
        _ ("Threads waited %.2f s for a free processor. The profile leaves that time out."),
        accounts->queued_ns / 1e9);
  if (accounts->stopped_ns > MAX (alone_ns / 10, NOTABLE_STOPPED_NS))
    hl_journal_add_note (self->job->journal, HL_NOTE_INFO,
                         /* xgettext:c-format */
                         _ ("Recording slowed the program by about %.0f%%, as it stops at each "
                            "signal, thread and process. The profile leaves that time out."),
                         100.0 * accounts->stopped_ns / MAX (alone_ns, 1));
}

static void
end_recording (Tracer *self)
{
  gint64 end_ns = hl_get_time_ns ();
  HlRepeat repeat = self->tracees->repeat;

  if (self->job->relay)
    note_processes_left_behind (self);
  else
    repeat = (HlRepeat){
      .wall_ns = end_ns - self->tracees->start_ns,
      .user_ns = HL_UNKNOWN,
      .system_ns = HL_UNKNOWN,
      .peak_bytes = HL_UNKNOWN,
    };
  set_paused (self, TRUE);
  repeat.queued_ns = self->accounts.queued_ns;
  repeat.overhead_ns = self->tracees->n_event_stops * LONGEST_STOP_NS;
  note_lost_time (self, repeat.wall_ns);
  self->repeat = repeat;
}

static gpointer
follow (gpointer data)
{
  Tracer *self = data;

  ask_for_short_slices ();
  start (self);
  do
    run_loop (self);
  while (follow_daemon (self));
  end_recording (self);
  leave (self);
  return NULL;
}

void
hl_trace (HlTraceJob *job)
{
  g_autoptr (HlStackReader) stacks = NULL;
  g_autoptr (GString) orders = g_string_new (NULL);
  g_autoptr (HlTraceeSet) tracees = NULL;
  Tracer self = { .job = job, .orders = orders };
  sigset_t signals;

  g_return_if_fail (job != NULL);
  g_return_if_fail (job->journal != NULL);

  tracees = hl_tracee_set_new (job->pid, job->relay != NULL, &self.accounts);
  stacks = hl_stack_reader_new (hl_fuse_make_guard (tracees),
                                hl_python_new (job->journal, job->keeps_interpreter));
  self.tracees = tracees;
  self.accounts = (HlAccounts){
    .journal = job->journal,
    .stacks = stacks,
    .is_paused = job->starts_paused,
    .usual_delay_ns = USUAL_STOP_NS,
  };
  if (job->starts_paused)
    hl_journal_note_pause (job->journal, TRUE);
  self.next_progress_ns = hl_get_time_ns () + PROGRESS_NS;
  hl_relay_fill_signals (&signals);
  self.signal_fd = signalfd (-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);

  g_thread_join (g_thread_new ("hl-tracer", follow, &self));
  hl_tracee_set_remove_all (tracees);
  job->status = self.repeat.status;
  hl_journal_finish (job->journal, tracees->pid, tracees->start_ns, &self.repeat);
  close (self.signal_fd);
}
