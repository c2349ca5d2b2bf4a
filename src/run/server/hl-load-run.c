/* Takes the steps in order, each as a loop that waits for its condition or for the user's Stop. */

#include "run/server/hl-load-run.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hl-words.h"
#include "run/host/hl-load-meter.h"
#include "run/server/hl-load-children.h"
#include "run/server/hl-load-report.h"
#include "run/server/hl-readiness.h"

/* A load command may shut its server down, and so has this long to end after it. */
#define OUTLASTING_US (5 * G_USEC_PER_SEC)
/* For this long, the server's first process is left to end the others in its own way. */
#define OWN_WAY_US (3 * G_USEC_PER_SEC)
/* After this long, what has not ended is killed; and the recorder after three times as long. */
#define PATIENCE_US (10 * G_USEC_PER_SEC)
/* Hotline kills the helper four seconds after a Stop, so those times are then divided by this. */
#define HASTE 4
/* A shell's status for a command that a signal ended is this plus the signal's number. */
#define SIGNAL_STATUS_BASE 128

typedef struct
{
  const HlLoadOrder *order;
  HlLoadChildren children;
  HlLoadReport report;
  gboolean has_server_ended_unasked;
} Run;

static gboolean
does_recorder_start_server (const Run *self)
{
  return !self->order->attached && !self->order->server;
}

static const HlChild *
get_recorder (const Run *self)
{
  return &self->children.of[HL_CHILD_RECORDER];
}

/* Returns the server's processes, as HlProcessStat. A recorder with FIFOs is a process beside them,
 * whereas any other runs inside them. */
static GArray *
list_server (const Run *self)
{
  const HlLoadOrder *order = self->order;
  GArray *all = order->attached ? hl_process_tree_read (order->attached) : hl_load_children_list ();

  for (guint i = all->len; order->control && i-- > 0;)
    if (g_array_index (all, HlProcessStat, i).pid == get_recorder (self)->pid)
      g_array_remove_index (all, i);
  return all;
}

static gboolean
has_descendants (void)
{
  g_autoptr (GArray) descendants = hl_load_children_list ();

  return descendants->len > 0;
}

static gboolean
await_readiness (Run *self)
{
  HlReadiness readiness = { 0 };

  while (!self->children.is_stopped
         && (self->order->server ? has_descendants () : get_recorder (self)->is_running))
    {
      g_autoptr (GArray) server = list_server (self);
      HlServerGlance glance = hl_server_glance (server);

      self->report.has_listened = glance.is_listening;
      if (hl_readiness_update (&readiness, &glance))
        return TRUE;
      hl_load_children_wait (&self->children, -1);
    }
  return FALSE;
}

/* Starting the recorder */

static GStrv
make_recorder_command (const Run *self)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GArray) server = NULL;
  g_autoptr (GString) pids = g_string_new (NULL);

  g_strv_builder_addv (words, (const char **) self->order->recorder);
  if (!self->order->wants_pids)
    return g_strv_builder_end (words);

  /* perf refuses the whole list for one process that it may not record. The helper itself is among
   * the descendants of a process such as the user's shell. */
  server = list_server (self);
  for (guint i = 0; i < server->len; i++)
    {
      GPid pid = g_array_index (server, HlProcessStat, i).pid;

      if (pid != getpid () && (pid == self->order->attached || hl_process_is_open_to_us (pid)))
        g_string_append_printf (pids, "%s%d", pids->len > 0 ? "," : "", pid);
    }
  g_strv_builder_add (words, pids->str);
  return g_strv_builder_end (words);
}

/* Gives an order by perf's protocol. Returns once it is acknowledged, or never will be. */
static void
tell_recorder (Run *self, const char *line)
{
  int control_fd = open (self->order->control, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  int answer_fd = open (self->order->acknowledgement, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  char answer[sizeof "ack\n"];

  if (answer_fd >= 0 && write (control_fd, line, strlen (line)) > 0)
    while (read (answer_fd, answer, sizeof answer) <= 0 && get_recorder (self)->is_running
           && !self->children.is_stopped)
      hl_load_children_wait (&self->children, answer_fd);
  close (control_fd);
  close (answer_fd);
}

/* Returns whether the load can start. */
static gboolean
start_recording (Run *self)
{
  const HlLoadOrder *order = self->order;
  g_auto (GStrv) server = order->server ? hl_words_split (order->server) : NULL;
  g_auto (GStrv) recorder = NULL;

  if (server)
    {
      hl_load_children_start (&self->children, HL_CHILD_SERVER, (const char *const *) server);
      if (!await_readiness (self))
        return FALSE;
    }
  recorder = make_recorder_command (self);
  hl_load_children_start (&self->children, HL_CHILD_RECORDER, (const char *const *) recorder);
  self->report.recorder = get_recorder (self)->pid;
  if (does_recorder_start_server (self) && !await_readiness (self))
    return FALSE;
  /* A recorder answers only once it has attached. */
  if (order->control)
    tell_recorder (self, order->starts_paused ? "enable\n" : "ping\n");
  return get_recorder (self)->is_running && !self->children.is_stopped;
}

/* The load */

typedef struct
{
  gint64 user_ns;   /* of the server */
  gint64 system_ns; /* likewise */
  gint64 recorder_ns;
} Usage;

static Usage
read_usage (const Run *self)
{
  g_autoptr (GArray) server = list_server (self);
  HlProcessStat recorder;
  Usage usage = { 0 };

  for (guint i = 0; i < server->len; i++)
    {
      usage.user_ns += g_array_index (server, HlProcessStat, i).user_ns;
      usage.system_ns += g_array_index (server, HlProcessStat, i).system_ns;
    }
  if (self->order->control && hl_process_stat_read (get_recorder (self)->pid, &recorder))
    usage.recorder_ns = recorder.own_ns;
  return usage;
}

/* The load is no other work on the machine, and neither is the recorder. */
static void
take_figures (Run *self, gint64 start_us, const Usage *before, const HlLoadMeter *meter)
{
  const HlChild *load = &self->children.of[HL_CHILD_LOAD];
  HlRepeat *figures = &self->report.figures;
  Usage after = read_usage (self);

  figures->wall_ns =
      ((load->is_running ? g_get_monotonic_time () : load->end_us) - start_us) * 1000;
  /* The times of a process are lost when it ends outside the server. */
  if (load->is_running || !get_recorder (self)->is_running || after.user_ns < before->user_ns
      || after.system_ns < before->system_ns)
    return;
  figures->user_ns = after.user_ns - before->user_ns;
  figures->system_ns = after.system_ns - before->system_ns;
  hl_load_meter_finish (meter, figures);
  if (figures->others_ns != HL_UNKNOWN)
    figures->others_ns -= load->user_ns + load->system_ns + after.recorder_ns - before->recorder_ns;
}

static HlLoadEnding
apply_load (Run *self)
{
  const HlChild *load = &self->children.of[HL_CHILD_LOAD];
  const HlChild *recorder = get_recorder (self);
  Usage before = read_usage (self);
  HlLoadMeter meter = hl_load_meter_start ();
  gint64 start_us = g_get_monotonic_time ();

  hl_load_children_start (&self->children, HL_CHILD_LOAD,
                          (const char *[]){ "/bin/sh", "-c", self->order->load, NULL });
  while (load->is_running && !self->children.is_stopped
         && (recorder->is_running || g_get_monotonic_time () < recorder->end_us + OUTLASTING_US))
    hl_load_children_wait (&self->children, -1);
  if (self->order->control)
    tell_recorder (self, "disable\n");
  take_figures (self, start_us, &before, &meter);

  self->report.load_status = load->status;
  if (self->children.is_stopped)
    return HL_LOAD_STOPPED;
  return load->is_running ? HL_LOAD_OUTLASTED : HL_LOAD_ENDED;
}

/* Ending */

/* Sends a signal to each descendant but the recorder that has not had it yet. `signalled` is a set
 * of pids. Returns whether there was one. */
static gboolean
signal_others (const Run *self, int number, GHashTable *signalled)
{
  g_autoptr (GArray) descendants = hl_load_children_list ();
  gboolean has_sent = FALSE;

  for (guint i = 0; i < descendants->len; i++)
    {
      GPid pid = g_array_index (descendants, HlProcessStat, i).pid;

      if (pid != get_recorder (self)->pid && g_hash_table_add (signalled, GINT_TO_POINTER (pid)))
        has_sent |= kill (pid, number) == 0;
    }
  return has_sent;
}

/* A recorder that has attached lets go at SIGINT. One that has started the server passes SIGTERM on
 * to it, or is the server's own process. */
static void
end_all (Run *self)
{
  const HlChild *first =
      &self->children.of[self->order->server ? HL_CHILD_SERVER : HL_CHILD_RECORDER];
  g_autoptr (GHashTable) asked = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) killed = g_hash_table_new (NULL, NULL);
  gint64 start_us = g_get_monotonic_time ();

  self->has_server_ended_unasked = !first->is_running;
  hl_load_children_signal (&self->children, HL_CHILD_RECORDER,
                           does_recorder_start_server (self) ? SIGTERM : SIGINT);
  hl_load_children_signal (&self->children, HL_CHILD_SERVER, SIGTERM);
  g_hash_table_add (asked, GINT_TO_POINTER (first->pid));

  while (has_descendants ())
    {
      gint64 waited_us =
          (g_get_monotonic_time () - start_us) * (self->children.is_stopped ? HASTE : 1);

      if (!first->is_running || waited_us >= OWN_WAY_US)
        signal_others (self, SIGTERM, asked);
      if (waited_us >= PATIENCE_US && signal_others (self, SIGKILL, killed))
        self->report.was_server_killed = !self->order->attached;
      if (waited_us >= 3 * PATIENCE_US)
        {
          /* Whatever survives even this belongs to another user. */
          hl_load_children_signal (&self->children, HL_CHILD_RECORDER, SIGKILL);
          self->report.was_server_killed = !self->order->attached;
          return;
        }
      hl_load_children_wait (&self->children, -1);
    }
}

static gboolean
is_ending_on_request (gint64 status)
{
  return status == -SIGTERM || status == -SIGINT || status == SIGNAL_STATUS_BASE + SIGTERM
         || status == SIGNAL_STATUS_BASE + SIGINT;
}

/* Servers answer SIGTERM with all kinds of exit status, so after that only a crash is a failure. */
static gint64
find_server_status (const Run *self)
{
  gint64 status = self->children.of[HL_CHILD_SERVER].status;

  if (status == 0)
    status = get_recorder (self)->status;
  if (is_ending_on_request (status) || self->report.was_server_killed)
    return 0;
  return status < 0 || self->has_server_ended_unasked ? status : 0;
}

static HlLoadEnding
explain_missing_load (const Run *self)
{
  if (self->children.is_stopped)
    return HL_LOAD_STOPPED;
  return does_recorder_start_server (self) && has_descendants () ? HL_LOAD_LOST_DAEMON
                                                                 : HL_LOAD_NO_SERVER;
}

/* A recorder inside the server has recorded all of its life, so those are the figures to go with
 * the profile. */
static void
prefer_figures_of_whole_life (Run *self)
{
  const HlChild *recorder = get_recorder (self);

  if (self->order->control || !does_recorder_start_server (self) || recorder->is_running)
    return;
  self->report.figures.user_ns = recorder->user_ns;
  self->report.figures.system_ns = recorder->system_ns;
  self->report.figures.peak_bytes = recorder->peak_bytes;
}

static int
become_recorder (const Run *self)
{
  g_auto (GStrv) recorder = make_recorder_command (self);

  execvp (recorder[0], recorder);
  g_printerr ("%s: %s\n", recorder[0], g_strerror (errno));
  return EXIT_FAILURE;
}

int
hl_load_run (const HlLoadOrder *order)
{
  Run self = { .order = order };
  HlLoadReport *report = &self.report;

  g_return_val_if_fail (order != NULL, EXIT_FAILURE);

  if (!order->load)
    return become_recorder (&self);

  report->has_listened = order->attached != 0;
  report->figures = HL_UNKNOWN_REPEAT;
  hl_load_children_init (&self.children);
  report->ending = start_recording (&self) ? apply_load (&self) : explain_missing_load (&self);
  end_all (&self);

  report->server_status = find_server_status (&self);
  prefer_figures_of_whole_life (&self);
  g_strlcpy (report->last_output, self.children.last_output->str, sizeof report->last_output);
  hl_load_children_clear (&self.children);
  return hl_load_report_write (report, order->report) ? EXIT_SUCCESS : EXIT_FAILURE;
}
