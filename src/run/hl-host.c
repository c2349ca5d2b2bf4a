#include "run/hl-host.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 1000
#define MAX_TRANSCRIPT_BYTES (4 << 20)

typedef struct
{
  const HlHostCommand *command;
  GPid pid;
  int output_fd; /* the pipe that feeds the transcript, or -1 */
  GCancellable *ended;
  gint64 end_us;
} Child;

static void
show (int terminal_fd, const char *text, gssize length)
{
  int fd = terminal_fd >= 0 ? terminal_fd : STDERR_FILENO;
  gssize n;

  while (length > 0 && (n = TEMP_FAILURE_RETRY (write (fd, text, length))) > 0)
    {
      text += n;
      length -= n;
    }
}

void
hl_host_announce (int terminal_fd, const char *line)
{
  g_autofree char *text = g_strdup_printf (terminal_fd >= 0 ? "\033[1m%s\033[0m\n" : "%s\n", line);

  show (terminal_fd, text, strlen (text));
}

static void
set_up_child (gpointer data)
{
  const HlHostCommand *command = data;

  setsid ();
  /* The terminal is on standard input or standard output, or else nobody can type into it. */
  if (command->terminal_fd >= 0)
    ioctl (command->input ? STDOUT_FILENO : STDIN_FILENO, TIOCSCTTY, 0);
  /* GIO ignores SIGPIPE, and a program would inherit that. */
  signal (SIGPIPE, SIG_DFL);
  prctl (PR_SET_PDEATHSIG, SIGKILL);
}

static GStrv
make_environment (const HlHostCommand *command)
{
  GStrv all = g_environ_setenv (g_get_environ (), "PWD", command->folder, TRUE);

  if (command->terminal_fd >= 0)
    all = g_environ_setenv (all, "TERM", "xterm-256color", TRUE);
  for (const char *const *entry = command->environment; entry && *entry; entry++)
    {
      g_auto (GStrv) parts = g_strsplit (*entry, "=", 2);

      all = g_environ_setenv (all, parts[0], parts[1], TRUE);
    }
  return all;
}

static gboolean
spawn (Child *child, GError **error)
{
  const HlHostCommand *command = child->command;
  g_auto (GStrv) environment = make_environment (command);
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP;
  int input_fd = command->terminal_fd;
  int output[2] = { -1, command->terminal_fd };
  gboolean started;

  /* O_NONBLOCK only so that opening a pipe with no writer cannot hang. */
  if (command->input && (input_fd = open (command->input, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot read the input file %s: %s"),
                   command->input, g_strerror (errno));
      return FALSE;
    }
  if (command->input)
    g_unix_set_fd_nonblocking (input_fd, FALSE, NULL);
  if (input_fd < 0)
    flags |= G_SPAWN_CHILD_INHERITS_STDIN;

  started = (!command->transcript || g_unix_open_pipe (output, FD_CLOEXEC, error))
            && g_spawn_async_with_pipes_and_fds (
                command->folder, command->argv, (const char *const *) environment, flags,
                set_up_child, (gpointer) command, input_fd, output[1], output[1], NULL, NULL, 0,
                &child->pid, NULL, NULL, NULL, error);

  if (command->input)
    close (input_fd);
  if (output[0] >= 0)
    close (output[1]);
  child->output_fd = output[0];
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

static gboolean
copy_output (Child *child)
{
  GString *transcript = child->command->transcript;
  char buffer[1 << 16]; /* as much as a pipe holds */
  gssize n = TEMP_FAILURE_RETRY (read (child->output_fd, buffer, sizeof buffer));

  if (n <= 0)
    return FALSE;
  show (child->command->terminal_fd, buffer, n);
  if (transcript->len < MAX_TRANSCRIPT_BYTES)
    g_string_append_len (transcript, buffer, n);
  return TRUE;
}

static void
supervise (Child *child, GCancellable *cancellable)
{
  enum
  {
    OUTPUT,
    ENDED,
    STOP
  };
  GPollFD fds[] = {
    [OUTPUT] = { child->output_fd, G_IO_IN },
    [ENDED] = { g_cancellable_get_fd (child->ended), G_IO_IN },
    [STOP] = { g_cancellable_get_fd (cancellable), G_IO_IN },
  };

  while (!fds[ENDED].revents && !fds[STOP].revents)
    if (g_poll (fds, G_N_ELEMENTS (fds), -1) > 0 && fds[OUTPUT].revents && !copy_output (child))
      fds[OUTPUT].fd = -1;

  if (fds[STOP].revents)
    {
      killpg (child->pid, SIGTERM);
      killpg (child->pid, SIGCONT);
      g_poll (&fds[ENDED], 1, GRACE_MS);
      killpg (child->pid, SIGKILL);
    }
  else if (g_poll (&fds[OUTPUT], 1, 0) > 0)
    copy_output (child);
  g_cancellable_release_fd (child->ended);
  g_cancellable_release_fd (cancellable);
}

static gint64
timeval_to_ns (struct timeval time)
{
  return ((gint64) time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

gboolean
hl_host_run (const HlHostCommand *command,
             HlHostExit *outcome,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GCancellable) ended = g_cancellable_new ();
  Child child = { .command = command, .output_fd = -1, .ended = ended };
  gint64 start_us = g_get_monotonic_time ();
  gboolean started =
      !g_cancellable_set_error_if_cancelled (cancellable, error) && spawn (&child, error);

  if (started)
    {
      GThread *waiter = g_thread_new ("hl-wait", await_end, &child);
      struct rusage usage = { 0 };

      supervise (&child, cancellable);
      g_thread_join (waiter);
      TEMP_FAILURE_RETRY (wait4 (child.pid, &outcome->wait_status, 0, &usage));
      outcome->pid = child.pid;
      outcome->wall_ns = (child.end_us - start_us) * 1000;
      outcome->cpu_ns = timeval_to_ns (usage.ru_utime) + timeval_to_ns (usage.ru_stime);
    }
  if (child.output_fd >= 0)
    close (child.output_fd);
  return started && !g_cancellable_set_error_if_cancelled (cancellable, error);
}

char *
hl_host_find_program (const char *name)
{
  return g_find_program_in_path (name);
}

gboolean
hl_host_write_file (const char *path, const char *text, int mode, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
}
