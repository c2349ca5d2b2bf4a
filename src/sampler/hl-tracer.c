/* The tracer's loop: it sets the pace, and obeys signals and orders. */

#include "sampler/hl-tracer-private.h"

#include <glib/gi18n.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Each sample costs the program a stop. A run is sampled often while it is short, and then at an
 * interval that grows with its age. */
#define SHORTEST_INTERVAL_NS HL_NS_PER_MS
#define LONGEST_INTERVAL_NS (5 * HL_NS_PER_MS)
#define AGE_PER_INTERVAL 40
/* With many threads or deep stacks, the sampler keeps to one part in this many of a core; or,
 * when the program needs every core, of them all. */
#define WORK_SHARE 8
#define CROWDED_WORK_SHARE 64
#define PROGRESS_NS (500 * HL_NS_PER_MS)
/* A stop wakes the tracer and then the thread, each perhaps on a core that has gone to sleep. */
#define LONGEST_STOP_NS 150000
#define SETTLING_NS (1000 * HL_NS_PER_MS)
/* So many stops are answered in a row, before the clock and signals get their turn. */
#define MAX_EVENTS 256

typedef struct
{
  HlTracer *tracer;
  int signal_fd;
  GString *orders;
  gint64 sampled_ns, next_sample_ns, next_progress_ns;
  gint64 round_cost_ns;
} Loop;

static void
for_each_thread (HlTracer *self, void (*function) (HlTracer *self, HlTracee *thread))
{
  GHashTableIter iter;
  gpointer thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, &thread))
    function (self, thread);
}

static void
set_paused (Loop *loop, gboolean is_paused)
{
  HlTracer *self = loop->tracer;

  if (is_paused == self->is_paused)
    return;
  for_each_thread (self, is_paused ? hl_tracer_close_account : hl_tracer_open_account);
  self->is_paused = is_paused;
}

static void
read_orders (Loop *loop)
{
  static const char acknowledgement[] = "ack\n";
  const HlTraceJob *job = loop->tracer->job;
  char text[256], *end;
  gssize n = read (job->control_fd, text, sizeof text);

  g_string_append_len (loop->orders, text, MAX (n, 0));
  while ((end = memchr (loop->orders->str, '\n', loop->orders->len)))
    {
      if (g_str_has_prefix (loop->orders->str, "enable"))
        set_paused (loop, FALSE);
      else if (g_str_has_prefix (loop->orders->str, "disable"))
        set_paused (loop, TRUE);
      g_string_erase (loop->orders, 0, end + 1 - loop->orders->str);
      /* A full FIFO means that nobody reads the answers. */
      if (write (job->acknowledgement_fd, acknowledgement, sizeof acknowledgement) < 0)
        continue;
    }
}

static void
post_snapshot (HlTracer *self, gboolean is_for_output)
{
  for_each_thread (self, hl_tracer_post_progress);
  hl_journal_post_snapshot (self->job->journal, is_for_output);
}

static void
handle_signal (HlTracer *self, int number)
{
  gboolean is_stop = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;

  if (!self->job->relay)
    {
      /* A tracer that stopped would hold up a process that is no part of its job. */
      self->has_ended |= !is_stop && number != SIGCONT;
      return;
    }
  if (is_stop || number == SIGCONT)
    self->stop_signal = is_stop ? number : 0;
  hl_relay_pass_on (self->job->relay, number);
  if (number == SIGTERM)
    post_snapshot (self, TRUE);
}

static void
wait_until (Loop *loop, gint64 until_ns)
{
  HlTracer *self = loop->tracer;
  struct pollfd fds[] = { { loop->signal_fd, POLLIN }, { self->job->control_fd, POLLIN } };
  gint64 left_ns = MAX (until_ns - hl_get_time_ns (), 0);
  struct timespec left = { left_ns / (1000 * HL_NS_PER_MS), left_ns % (1000 * HL_NS_PER_MS) };
  struct signalfd_siginfo info;
  guint n_events = 0;

  ppoll (fds, G_N_ELEMENTS (fds), &left, NULL);
  while (fds[0].revents && read (loop->signal_fd, &info, sizeof info) == sizeof info)
    if (info.ssi_signo != SIGCHLD && !self->has_ended)
      handle_signal (self, (int) info.ssi_signo);
  while (n_events < MAX_EVENTS && hl_tracer_handle_event (self, -1))
    n_events++;
  if (n_events == MAX_EVENTS)
    raise (SIGCHLD);
  if (fds[1].revents)
    read_orders (loop);
}

static gint64
get_own_cpu_ns (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000 * HL_NS_PER_MS + time.tv_nsec;
}

static void
take_round (Loop *loop)
{
  HlTracer *self = loop->tracer;
  gint64 cost_ns = -get_own_cpu_ns ();
  gint64 now_ns, share = WORK_SHARE;

  hl_tracer_sample_all (self);
  cost_ns += get_own_cpu_ns ();
  now_ns = hl_get_time_ns ();

  /* The first look into a library is slow, and says nothing of later rounds. */
  loop->round_cost_ns += (MIN (cost_ns, 2 * loop->round_cost_ns + 50000) - loop->round_cost_ns) / 8;
  if (!self->has_free_core)
    share = MAX (share, CROWDED_WORK_SHARE / MAX (CPU_COUNT (&self->cores), 1));
  loop->sampled_ns += self->interval_ns;
  self->interval_ns =
      CLAMP (loop->sampled_ns / AGE_PER_INTERVAL, SHORTEST_INTERVAL_NS, LONGEST_INTERVAL_NS);
  self->interval_ns = MAX (self->interval_ns, loop->round_cost_ns * share);
  /* An even beat could fall in step with the program's own. */
  loop->next_sample_ns = now_ns + (gint64) (self->interval_ns * g_random_double_range (0.5, 1.5));
}

static void
follow (Loop *loop)
{
  HlTracer *self = loop->tracer;

  while (!self->has_ended)
    {
      gboolean is_sampling = self->has_started && !self->is_paused;

      if (is_sampling && hl_get_time_ns () >= loop->next_sample_ns)
        take_round (loop);
      if (hl_get_time_ns () >= loop->next_progress_ns)
        {
          if (self->job->is_live)
            post_snapshot (self, FALSE);
          loop->next_progress_ns = hl_get_time_ns () + PROGRESS_NS;
        }
      /* A shell sees only the sampler, which therefore stops with the program. */
      if (self->is_stopped && self->stop_signal)
        {
          int number = self->stop_signal;
          gboolean was_paused = self->is_paused;

          self->stop_signal = 0;
          set_paused (loop, TRUE);
          hl_relay_suffer (number);
          set_paused (loop, was_paused);
        }
      hl_tracer_move_to_host (self);
      if (!self->has_ended)
        wait_until (loop, is_sampling ? MIN (loop->next_sample_ns, loop->next_progress_ns)
                                      : loop->next_progress_ns);
    }
}

/* Threads that live on must not be left with an interrupt on its way, or with our registers. */
static gboolean
is_settled (HlTracer *self)
{
  gboolean is_quiet = TRUE;
  GHashTableIter iter;
  HlTracee *thread;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    {
      thread->process->is_leaving = TRUE;
      if (thread->redo.stage != HL_REDO_NONE)
        hl_tracee_interrupt (thread);
      is_quiet &= !thread->interrupted_ns || thread->is_dormant;
    }
  return is_quiet;
}

static void
note_processes_left_behind (HlTracer *self)
{
  g_autoptr (GHashTable) living = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  HlTracee *thread;
  guint n;

  g_hash_table_iter_init (&iter, self->threads);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &thread))
    if (!thread->is_dormant && thread->process->pid != self->job->pid)
      g_hash_table_add (living, thread->process);
  n = g_hash_table_size (living);
  if (n > 0)
    hl_journal_post_note (
        self->job->journal,
        ngettext ("The command left %u process behind, whose further work is not recorded.",
                  "The command left %u processes behind, whose further work is not recorded.", n),
        n);
}

static void
finish (Loop *loop)
{
  HlTracer *self = loop->tracer;
  gint64 end_ns = hl_get_time_ns ();

  if (self->job->relay)
    note_processes_left_behind (self);
  set_paused (loop, TRUE);
  while (!is_settled (self) && hl_get_time_ns () < end_ns + SETTLING_NS)
    wait_until (loop, end_ns + SETTLING_NS);
  hl_tracer_forget_all (self);

  if (!self->job->relay)
    self->repeat = (HlRepeat){ end_ns - self->start_ns, HL_UNKNOWN, HL_UNKNOWN, HL_UNKNOWN };
  if (self->queued_ns > MAX (self->cpu_ns, self->repeat.wall_ns) / 10
      && self->queued_ns > 50 * HL_NS_PER_MS)
    hl_journal_post_note (
        self->job->journal,
        _ ("Threads waited %.2f s for a free processor. The profile leaves that time out."),
        self->queued_ns / 1e9);
  self->repeat.queued_ns = self->queued_ns;
  self->repeat.overhead_ns = self->n_event_stops * LONGEST_STOP_NS;
  self->job->status = self->repeat.status;
  hl_journal_post_end (self->job->journal, self->start_ns, &self->repeat);
}

void
hl_trace (HlTraceJob *job)
{
  g_autofree HlTracer *self = g_new0 (HlTracer, 1);
  g_autoptr (HlImageSet) images = hl_image_set_new (&(HlImageSearch){ 0 });
  g_autoptr (HlUnwinder) unwinder = hl_unwinder_new ();
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) processes = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *stack_copy = g_malloc (HL_MAX_STACK_BYTES);
  g_autoptr (GString) orders = g_string_new (NULL);
  Loop loop = { self, .orders = orders, .next_progress_ns = hl_get_time_ns () + PROGRESS_NS };
  sigset_t signals;
  int error;

  self->job = job;
  self->threads = threads;
  self->processes = processes;
  self->images = images;
  self->unwinder = unwinder;
  self->stack_copy = stack_copy;
  self->is_paused = job->starts_paused;
  self->start_ns = hl_get_time_ns ();
  hl_tracer_init_cores (self);
  hl_relay_fill_signals (&signals);
  loop.signal_fd = signalfd (-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);

  error = hl_tracer_seize (self);
  if (error)
    hl_journal_post_note (job->journal, _ ("The program could not be traced: %s."),
                          g_strerror (error));
  if (job->relay)
    close (job->gate_fd);
  else
    job->attach_error = error;
  self->has_ended = job->attach_error != 0;

  follow (&loop);
  finish (&loop);
  close (loop.signal_fd);
}
