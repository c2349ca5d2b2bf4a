/* Starts a command, directly or by way of hotline-proxy, and watches over it until it ends. */

#include "run/host/hl-host.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hl-sandbox.h"
#include "base/hl-time.h"
#include "run/host/hl-host-descriptors.h"
#include "run/host/hl-host-flatpak.h"
#include "run/host/hl-host-output.h"
#include "run/host/hl-proxy.h"

#define TICK_MS 100
/* An interrupted command is asked twice, and has this long each time to write its profile. */
#define GRACE_US (2 * G_USEC_PER_SEC)

typedef struct
{
  const HlHostCommand *command;
  GPid pid;
  HlHostOutput *output; /* nullable */
  GArray *passed_fds;   /* int; those that it gets beside the standard three */
  int proxy_fd;         /* or -1 */
  gboolean leaves_sandbox;
  GCancellable *ended;
  gint64 start_us;
  gint64 end_us;
} Child;

static void
set_up_child (gpointer data)
{
  const Child *child = data;
  /* A terminal controls only one session, which must be the one on the host. */
  gboolean takes_terminal = child->command->terminal_fd >= 0 && !child->leaves_sandbox;

  if (child->command->terminal_fd != HL_HOST_OWN_STREAMS)
    setsid ();
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && takes_terminal; fd++)
    if (ioctl (fd, TIOCSCTTY, 0) == 0)
      break;
  /* GIO ignores SIGPIPE, and a program would inherit that. */
  signal (SIGPIPE, SIG_DFL);
  /* A proxy of our own has to outlive us, to end the command. */
  if (child->proxy_fd < 0 || child->leaves_sandbox)
    prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static GStrv
make_environment (const HlHostCommand *command, GStrv inherited)
{
  GStrv all = g_environ_setenv (inherited, "PWD", command->folder, TRUE);

  if (command->terminal_fd >= 0 && (!command->wrapper || command->n_columns > 0))
    all = g_environ_setenv (all, "TERM", "xterm-256color", TRUE);
  for (const char *const *entry = command->environment; entry && *entry; entry++)
    {
      g_auto (GStrv) parts = g_strsplit (*entry, "=", 2);

      all = g_environ_setenv (all, parts[0], parts[1], TRUE);
    }
  return all;
}

static int
open_input (const char *path, GError **error)
{
  /* O_NONBLOCK only so that opening a pipe with no writer cannot hang. */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (fd < 0)
    /* Translators: a file, and the system's reason */
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot read the input file %s: %s"),
                 path, g_strerror (errno));
  else
    g_unix_set_fd_nonblocking (fd, FALSE, NULL);
  return fd;
}

static gboolean
spawn (Child *child, const char *const *argv, GStrv environment, GError **error)
{
  const HlHostCommand *command = child->command;
  const int *passed_fds = (const int *) child->passed_fds->data;
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP;
  int terminal_fd = MAX (command->terminal_fd, -1);
  int input_fd = command->input ? open_input (command->input, error) : terminal_fd;
  int output_fd = child->output ? hl_host_output_get_command_fd (child->output) : terminal_fd;
  int error_fd =
      child->output && hl_host_output_takes_errors (child->output) ? output_fd : terminal_fd;
  gboolean started;

  if (command->input && input_fd < 0)
    return FALSE;
  if (command->channel_fd != 0)
    input_fd = output_fd = command->channel_fd;
  if (input_fd < 0 && command->terminal_fd == HL_HOST_OWN_STREAMS)
    flags |= G_SPAWN_CHILD_INHERITS_STDIN;
  if (output_fd < 0 && command->terminal_fd == HL_HOST_NO_STREAMS)
    flags |= G_SPAWN_STDOUT_TO_DEV_NULL;
  if (error_fd < 0 && command->terminal_fd == HL_HOST_NO_STREAMS)
    flags |= G_SPAWN_STDERR_TO_DEV_NULL;

  started = g_spawn_async_with_pipes_and_fds (
      command->wrapper ? "/" : command->folder, argv, (const char *const *) environment, flags,
      set_up_child, child, input_fd, output_fd, error_fd, passed_fds, passed_fds,
      child->passed_fds->len, &child->pid, NULL, NULL, NULL, error);

  if (command->input)
    close (input_fd);
  if (child->output)
    hl_host_output_close_command_fd (child->output);
  return started;
}

static gboolean
spawn_directly (Child *child, GError **error)
{
  g_auto (GStrv) environment = make_environment (child->command, g_get_environ ());

  return spawn (child, child->command->argv, environment, error);
}

/* Only the command's own variables are passed on, since those of a sandbox name folders in it. */
static GStrv
make_proxy_command (const Child *child, const char *proxy, int socket_fd)
{
  g_auto (GStrv) variables = make_environment (child->command, NULL);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *number = g_strdup_printf ("%d", socket_fd);

  if (child->leaves_sandbox)
    hl_flatpak_add_launcher (words, child->passed_fds);
  if (child->command->wrapper)
    g_strv_builder_addv (words, (const char **) child->command->wrapper);
  g_strv_builder_add (words, proxy);
  if (child->command->wrapper)
    g_strv_builder_add (words, "--sweep");
  g_strv_builder_add_many (words, number, child->command->folder, NULL);
  /* Arguments can be read by every user, so they are the last resort for variables. */
  if (child->leaves_sandbox)
    g_strv_builder_addv (words, (const char **) variables);
  g_strv_builder_add (words, "--");
  g_strv_builder_addv (words, (const char **) child->command->argv);
  return g_strv_builder_end (words);
}

static gboolean
spawn_by_proxy (Child *child, GError **error)
{
  g_autofree char *proxy = hl_host_find_helper ("hotline-proxy");
  g_auto (GStrv) environment = g_get_environ ();
  g_auto (GStrv) argv = NULL;
  gboolean started;
  int fds[2];

  if (!proxy)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("Hotline’s “%s” is missing"),
                   "hotline-proxy");
      return FALSE;
    }
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return FALSE;
    }
  child->proxy_fd = fds[0];
  g_array_append_val (child->passed_fds, fds[1]);
  argv = make_proxy_command (child, proxy, fds[1]);
  if (!child->leaves_sandbox)
    environment = make_environment (child->command, environment);
  started = spawn (child, (const char *const *) argv, environment, error);
  close (fds[1]);
  return started;
}

static gboolean
start (Child *child, GError **error)
{
  const HlHostCommand *command = child->command;

  if (command->transcript)
    {
      child->output = hl_host_output_new (command, error);
      if (!child->output)
        return FALSE;
    }
  if (command->terminal_fd == HL_HOST_OWN_STREAMS)
    hl_host_add_inherited_fds (child->passed_fds);
  if (command->terminal_fd == HL_HOST_OWN_STREAMS && command->is_quiet)
    hl_host_rewind_inherited_inputs ();
  child->start_us = g_get_monotonic_time ();
  if (child->leaves_sandbox || command->wrapper
      || (command->terminal_fd >= 0 && isatty (command->terminal_fd)))
    return spawn_by_proxy (child, error);
  return spawn_directly (child, error);
}

/* Leaves the child unreaped, so that its number cannot pass to another process group. */
static gpointer
await_end (gpointer data)
{
  Child *child = data;
  siginfo_t info;

  TEMP_FAILURE_RETRY (waitid (P_PID, child->pid, &info, WEXITED | WNOWAIT));
  child->end_us = g_get_monotonic_time ();
  g_cancellable_cancel (child->ended);
  return NULL;
}

static void
send_signal (const Child *child, int number)
{
  GPid target = child->command->terminal_fd == HL_HOST_OWN_STREAMS ? child->pid : -child->pid;

  if (child->proxy_fd >= 0)
    {
      send (child->proxy_fd, &(guint8){ number }, 1, MSG_NOSIGNAL);
      if (number != SIGKILL)
        return;
    }
  kill (target, number);
  kill (target, SIGCONT);
}

static void
supervise (Child *child, GCancellable *cancellable)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGKILL };
  const HlHostCommand *command = child->command;
  GPollFD fds[] = { { .fd = -1, .events = G_IO_IN },
                    { .fd = g_cancellable_get_fd (child->ended), .events = G_IO_IN } };
  gint64 next_us = 0;
  guint n_sent = 0;

  while (!fds[1].revents)
    {
      gboolean is_ready;

      if (child->output)
        fds[0].fd = hl_host_output_get_poll_fd (child->output);
      is_ready = g_poll (fds, G_N_ELEMENTS (fds), TICK_MS) > 0;
      if (child->output)
        hl_host_output_pass_on (child->output, is_ready && fds[0].revents);
      if (g_get_monotonic_time () < next_us || n_sent == G_N_ELEMENTS (signals))
        continue;
      if (n_sent > 0 || g_cancellable_is_cancelled (cancellable)
          || (command->tick && !command->tick (command->data)))
        {
          send_signal (child, command->wrapper ? SIGKILL : signals[n_sent]);
          n_sent++;
        }
      next_us = g_get_monotonic_time () + (n_sent > 0 ? GRACE_US : TICK_MS * 1000);
    }
  if (n_sent > 0)
    send_signal (child, SIGKILL);
  g_cancellable_release_fd (child->ended);
}

static gboolean
read_report (int fd, const HlHostCommand *command, HlProxyReport *report, GError **error)
{
  HlProxyReport sent;

  if (recv (fd, &sent, sizeof sent, MSG_DONTWAIT) == sizeof sent)
    *report = sent;
  /* A proxy that is killed along with its command has no time to report. */
  else if (report->wait_status == W_EXITCODE (128 + SIGKILL, 0))
    report->wait_status = W_EXITCODE (0, SIGKILL);
  else if (!WIFSIGNALED (report->wait_status) && command->wrapper)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_MOUNTED,
                   _ ("Cannot start %s apart from the project"), command->argv[0]);
      return FALSE;
    }
  else if (!WIFSIGNALED (report->wait_status) && hl_sandbox_is_active ())
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                           _ ("Cannot start programs outside the sandbox. Hotline needs permission "
                              "to talk to org.freedesktop.Flatpak."));
      return FALSE;
    }
  if (report->start_errno != 0)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (report->start_errno),
                 /* Translators: a program, and the system's reason */
                 _ ("Cannot start %s: %s"), command->argv[0], g_strerror (report->start_errno));
  return report->start_errno == 0;
}

static HlHostExit
describe_exit (const HlProxyReport *report)
{
  int status = report->wait_status;
  HlRepeat figures = {
    .wall_ns = report->wall_ns,
    .user_ns = hl_timeval_to_ns (report->usage.ru_utime),
    .system_ns = hl_timeval_to_ns (report->usage.ru_stime),
    .peak_bytes = report->usage.ru_maxrss * (gint64) 1024,
    .status = WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status),
  };

  return (HlHostExit){ .pid = report->pid, .repeat = figures };
}

gboolean
hl_host_run (const HlHostCommand *command,
             HlHostExit *outcome,
             GCancellable *cancellable,
             GError **error)
{
  g_return_val_if_fail (command != NULL && outcome != NULL, FALSE);

  g_autoptr (GCancellable) ended = g_cancellable_new ();
  g_autoptr (GArray) passed_fds = g_array_new (FALSE, FALSE, sizeof (int));
  Child child = { .command = command,
                  .passed_fds = passed_fds,
                  .proxy_fd = -1,
                  .leaves_sandbox = hl_sandbox_is_active (),
                  .ended = ended };
  gboolean started =
      !g_cancellable_set_error_if_cancelled (cancellable, error) && start (&child, error);

  if (started)
    {
      GThread *waiter = g_thread_new ("hl-wait", await_end, &child);
      HlProxyReport report = { .pid = child.pid };

      supervise (&child, cancellable);
      g_thread_join (waiter);
      TEMP_FAILURE_RETRY (wait4 (child.pid, &report.wait_status, 0, &report.usage));
      report.wall_ns = (child.end_us - child.start_us) * 1000;
      if (child.proxy_fd >= 0)
        started = read_report (child.proxy_fd, command, &report, error);
      *outcome = describe_exit (&report);
      outcome->output = child.output ? hl_host_output_finish (child.output) : HL_OUTPUT_UNSEEN;
    }
  g_clear_pointer (&child.output, hl_host_output_free);
  if (child.proxy_fd >= 0)
    close (child.proxy_fd);
  return started;
}

char *
hl_host_ask (const char *folder,
             const char *const *argv,
             gboolean *has_succeeded,
             GCancellable *cancellable)
{
  g_return_val_if_fail (folder != NULL && argv != NULL && has_succeeded != NULL, NULL);

  HlHostCommand command = { .argv = argv,
                            .folder = folder,
                            .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = g_string_new (NULL),
                            .is_quiet = TRUE };
  HlHostExit outcome;

  *has_succeeded =
      hl_host_run (&command, &outcome, cancellable, NULL) && outcome.repeat.status == 0;
  return g_string_free (command.transcript, FALSE);
}
