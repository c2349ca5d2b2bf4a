#include "run/hl-host.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <pty.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/hl-host-flatpak.h"
#include "symbols/hl-sandbox.h"

#define TICK_MS 100
/* The most that a pipe can be made to hold. */
#define MAX_PENDING_BYTES (1 << 20)
/* An interrupted command is asked twice, and has this long each time to write its profile. */
#define GRACE_US (2 * G_USEC_PER_SEC)

typedef struct
{
  const HlHostCommand *command;
  GPid pid;
  int output_fd; /* feeds the transcript; or -1 */
  int proxy_fd;  /* leads out of a sandbox; or -1 */
  GCancellable *ended;
  gint64 end_us;
} Child;

/* Returns FALSE if nobody reads it any more. The SIGPIPE for that would lose the run. */
static gboolean
write_all (int fd, const char *text, gssize length)
{
  sigset_t held, before;
  int failure = 0;

  sigemptyset (&held);
  sigaddset (&held, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &held, &before);
  while (length > 0 && failure == 0)
    {
      gssize n = TEMP_FAILURE_RETRY (write (fd, text, length));

      if (n > 0)
        text += n, length -= n;
      else if (n < 0 && errno == EAGAIN)
        g_poll (&(GPollFD){ fd, G_IO_OUT }, 1, -1);
      else
        failure = n < 0 ? errno : EIO;
    }
  if (failure == EPIPE)
    sigtimedwait (&held, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return failure != EPIPE;
}

void
hl_host_announce (int terminal_fd, const char *line)
{
  g_autofree char *text = g_strdup_printf (terminal_fd >= 0 ? "\033[1m%s\033[0m\n" : "%s\n", line);

  write_all (terminal_fd == HL_HOST_OWN_STREAMS ? STDERR_FILENO : terminal_fd, text, strlen (text));
}

/* Where the transcript is shown. What a build says must not mix with the program's output. */
static int
get_display_fd (const HlHostCommand *command)
{
  if (command->terminal_fd != HL_HOST_OWN_STREAMS)
    return command->terminal_fd;
  return command->digest ? STDOUT_FILENO : STDERR_FILENO;
}

static void
set_up_child (gpointer data)
{
  const Child *child = data;
  /* A terminal controls only one session, which must be the one on the host. */
  gboolean takes_terminal = child->command->terminal_fd >= 0 && child->proxy_fd < 0;

  if (child->command->terminal_fd != HL_HOST_OWN_STREAMS)
    setsid ();
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && takes_terminal; fd++)
    if (ioctl (fd, TIOCSCTTY, 0) == 0)
      break;
  /* GIO ignores SIGPIPE, and a program would inherit that. */
  signal (SIGPIPE, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static GStrv
make_environment (const HlHostCommand *command, GStrv inherited)
{
  GStrv all = g_environ_setenv (inherited, "PWD", command->folder, TRUE);

  if (command->terminal_fd >= 0)
    all = g_environ_setenv (all, "TERM", "xterm-256color", TRUE);
  for (const char *const *entry = command->environment; entry && *entry; entry++)
    {
      g_auto (GStrv) parts = g_strsplit (*entry, "=", 2);

      all = g_environ_setenv (all, parts[0], parts[1], TRUE);
    }
  return all;
}

/* Output that is digested on its way to a terminal goes through another, so that the program still
 * sees one. That one changes no byte. */
static gboolean
open_output (const HlHostCommand *command, int fds[2], GError **error)
{
  struct termios mode;
  struct winsize size;

  if (!command->digest || tcgetattr (get_display_fd (command), &mode) != 0
      || ioctl (get_display_fd (command), TIOCGWINSZ, &size) != 0)
    return g_unix_open_pipe (fds, FD_CLOEXEC, error);
  mode.c_oflag &= ~OPOST;
  if (openpty (&fds[0], &fds[1], NULL, &mode, &size) == 0)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
  return FALSE;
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

/* `passed_fd` becomes HL_PROXY_FD, unless it is -1. */
static gboolean
spawn (Child *child, const char *const *argv, GStrv environment, int passed_fd, GError **error)
{
  const HlHostCommand *command = child->command;
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP;
  int terminal_fd = MAX (command->terminal_fd, -1);
  int input_fd = command->input ? open_input (command->input, error) : terminal_fd;
  int output[2] = { -1, terminal_fd };
  gboolean started;

  if (command->input && input_fd < 0)
    return FALSE;
  if (input_fd < 0 && command->terminal_fd == HL_HOST_OWN_STREAMS)
    flags |= G_SPAWN_CHILD_INHERITS_STDIN;
  if (command->terminal_fd == HL_HOST_NO_STREAMS && (command->digest || !command->transcript))
    flags |= G_SPAWN_STDERR_TO_DEV_NULL | (command->transcript ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);

  started = (!command->transcript || open_output (command, output, error))
            && g_spawn_async_with_pipes_and_fds (
                command->folder, argv, (const char *const *) environment, flags, set_up_child,
                child, input_fd, output[1], command->digest ? terminal_fd : output[1], &passed_fd,
                &(int){ HL_PROXY_FD }, passed_fd >= 0, &child->pid, NULL, NULL, NULL, error);

  if (command->input)
    close (input_fd);
  if (output[0] >= 0)
    close (output[1]);
  child->output_fd = output[0];
  return started;
}

static gboolean
spawn_directly (Child *child, GError **error)
{
  g_auto (GStrv) environment = make_environment (child->command, g_get_environ ());

  return spawn (child, child->command->argv, environment, -1, error);
}

/* The sandbox's own variables name its own folders, and stay inside. */
static gboolean
spawn_by_proxy (Child *child, GError **error)
{
  g_auto (GStrv) variables = make_environment (child->command, NULL);
  g_auto (GStrv) argv = hl_flatpak_wrap (child->command, variables, error);
  gboolean started;
  int fds[2];

  if (!argv)
    return FALSE;
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return FALSE;
    }
  child->proxy_fd = fds[0];
  started = spawn (child, (const char *const *) argv, environ, fds[1], error);
  close (fds[1]);
  return started;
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

/* Returns how many bytes there were. It closes the output at its end; or once nobody reads on, so
 * that the command learns of that as it would alone. */
static gsize
copy_output (Child *child)
{
  const HlHostCommand *command = child->command;
  char buffer[1 << 16]; /* as much as a pipe holds */
  gssize n = TEMP_FAILURE_RETRY (read (child->output_fd, buffer, sizeof buffer));

  if (n <= 0 || !(command->is_quiet || write_all (get_display_fd (command), buffer, n)))
    {
      close (child->output_fd);
      child->output_fd = -1;
    }
  if (n <= 0)
    return 0;
  if (command->digest)
    g_checksum_update (command->digest, (const guchar *) buffer, n);
  if (command->transcript->len < HL_MAX_TRANSCRIPT_BYTES)
    g_string_append_len (command->transcript, buffer, n);
  return n;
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
  GPollFD fds[] = { { child->output_fd, G_IO_IN },
                    { g_cancellable_get_fd (child->ended), G_IO_IN } };
  gint64 next_us = 0;
  guint n_sent = 0;

  while (!fds[1].revents)
    {
      if (g_poll (fds, G_N_ELEMENTS (fds), TICK_MS) > 0 && fds[0].revents)
        copy_output (child);
      fds[0].fd = child->output_fd;
      if (g_get_monotonic_time () < next_us || n_sent == G_N_ELEMENTS (signals))
        continue;
      if (n_sent > 0 || g_cancellable_is_cancelled (cancellable)
          || (command->tick && !command->tick (command->data)))
        send_signal (child, signals[n_sent++]);
      next_us = g_get_monotonic_time () + (n_sent > 0 ? GRACE_US : TICK_MS * 1000);
    }
  if (n_sent > 0)
    send_signal (child, SIGKILL);
  /* A process that it left behind may go on writing for ever. */
  for (gsize n = 0; n < MAX_PENDING_BYTES && child->output_fd >= 0 && g_poll (fds, 1, 0) > 0;)
    n += copy_output (child);
  g_cancellable_release_fd (child->ended);
}

static gint64
timeval_to_ns (struct timeval time)
{
  return ((gint64) time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

static HlHostExit
describe_exit (const HlProxyReport *report)
{
  int status = report->wait_status;

  return (HlHostExit){ report->pid,
                       { report->wall_ns, timeval_to_ns (report->usage.ru_utime),
                         timeval_to_ns (report->usage.ru_stime),
                         report->usage.ru_maxrss * (gint64) 1024,
                         WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status) } };
}

gboolean
hl_host_run (const HlHostCommand *command,
             HlHostExit *outcome,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GCancellable) ended = g_cancellable_new ();
  Child child = { .command = command, .output_fd = -1, .proxy_fd = -1, .ended = ended };
  gint64 start_us = g_get_monotonic_time ();
  gboolean started = !g_cancellable_set_error_if_cancelled (cancellable, error)
                     && (hl_sandbox_is_active () ? spawn_by_proxy : spawn_directly) (&child, error);

  if (started)
    {
      GThread *waiter = g_thread_new ("hl-wait", await_end, &child);
      HlProxyReport report = { .pid = child.pid };

      supervise (&child, cancellable);
      g_thread_join (waiter);
      TEMP_FAILURE_RETRY (wait4 (child.pid, &report.wait_status, 0, &report.usage));
      report.wall_ns = (child.end_us - start_us) * 1000;
      if (child.proxy_fd >= 0)
        started = hl_flatpak_read_report (child.proxy_fd, command, &report, error);
      *outcome = describe_exit (&report);
    }
  if (child.output_fd >= 0)
    close (child.output_fd);
  if (child.proxy_fd >= 0)
    close (child.proxy_fd);
  return started;
}

char *
hl_host_ask (const char *folder, const char *const *argv, gboolean *has_succeeded)
{
  HlHostCommand command = { argv, .folder = folder, .terminal_fd = HL_HOST_NO_STREAMS,
                            .transcript = g_string_new (NULL), .is_quiet = TRUE };
  HlHostExit outcome;

  *has_succeeded = hl_host_run (&command, &outcome, NULL, NULL) && outcome.repeat.status == 0;
  return g_string_free (command.transcript, FALSE);
}
