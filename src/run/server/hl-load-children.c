/* One poll() waits for signals, among them SIGCHLD, and for the load's output. */

#include "run/server/hl-load-children.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hl-time.h"

#define MOMENT_MS 50
/* As much as a pipe holds, so that one reading takes all that an ended command has left. */
#define CHUNK_BYTES (1 << 16)
#define KEPT_OUTPUT_BYTES 1000
#define STATUS_CANNOT_START 127

void
hl_load_children_init (HlLoadChildren *self)
{
  static const int numbers[] = { SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
  sigset_t signals;

  g_return_if_fail (self != NULL);

  *self = (HlLoadChildren){ .last_output = g_string_new (NULL), .output_fd = -1 };
  sigemptyset (&signals);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaddset (&signals, numbers[i]);
  sigprocmask (SIG_BLOCK, &signals, &self->inherited_mask);
  signal (SIGCHLD, SIG_DFL);
  self->signal_fd = signalfd (-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
  prctl (PR_SET_CHILD_SUBREAPER, 1);
  /* If Hotline is killed, the server must still be ended. */
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

void
hl_load_children_clear (HlLoadChildren *self)
{
  g_string_free (self->last_output, TRUE);
  close (self->signal_fd);
  if (self->output_fd >= 0)
    close (self->output_fd);
}

static void
set_up_child (gpointer data)
{
  const HlLoadChildren *self = data;

  prctl (PR_SET_PDEATHSIG, SIGTERM);
  sigprocmask (SIG_SETMASK, &self->inherited_mask, NULL);
}

void
hl_load_children_start (HlLoadChildren *self, HlChildRole role, const char *const *argv)
{
  g_return_if_fail (self != NULL && argv != NULL);

  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH;
  HlChild *child = &self->of[role];
  g_autoptr (GError) error = NULL;
  int output[2] = { -1, -1 };

  /* The keyboard, and any other descriptors, are the server's. */
  if (role != HL_CHILD_LOAD)
    flags |= G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  else if (g_unix_open_pipe (output, FD_CLOEXEC, NULL))
    self->output_fd = output[0];
  child->is_running = g_spawn_async_with_fds (NULL, (char **) argv, NULL, flags, set_up_child, self,
                                              &child->pid, -1, output[1], output[1], &error);
  if (output[1] >= 0)
    close (output[1]);
  if (child->is_running)
    return;
  g_printerr ("%s\n", error->message);
  child->status = STATUS_CANNOT_START;
  child->end_us = g_get_monotonic_time ();
}

static void
reap (HlLoadChildren *self)
{
  struct rusage usage;
  int status;
  GPid pid;

  while ((pid = wait4 (-1, &status, WNOHANG, &usage)) > 0)
    for (HlChild *child = self->of; child < self->of + HL_N_CHILD_ROLES; child++)
      if (child->is_running && child->pid == pid)
        *child = (HlChild){
          .pid = pid,
          .status = WIFSIGNALED (status) ? -WTERMSIG (status) : WEXITSTATUS (status),
          .user_ns = hl_timeval_to_ns (usage.ru_utime),
          .system_ns = hl_timeval_to_ns (usage.ru_stime),
          .peak_bytes = usage.ru_maxrss * (gint64) 1024,
          .end_us = g_get_monotonic_time (),
        };
}

static void
pass_on_output (HlLoadChildren *self)
{
  GString *last = self->last_output;
  char buffer[CHUNK_BYTES];
  gssize n;

  if (poll (&(struct pollfd){ .fd = self->output_fd, .events = POLLIN }, 1, 0) <= 0)
    return;
  n = read (self->output_fd, buffer, sizeof buffer);
  if (n <= 0)
    {
      close (self->output_fd);
      self->output_fd = -1;
      return;
    }
  fwrite (buffer, 1, n, stdout);
  fflush (stdout);
  g_string_append_len (last, buffer, n);
  if (last->len > KEPT_OUTPUT_BYTES)
    g_string_erase (last, 0, last->len - KEPT_OUTPUT_BYTES);
}

void
hl_load_children_wait (HlLoadChildren *self, int fd)
{
  g_return_if_fail (self != NULL);

  struct pollfd fds[] = {
    { .fd = self->signal_fd, .events = POLLIN },
    { .fd = self->output_fd, .events = POLLIN },
    { .fd = fd, .events = POLLIN },
  };
  struct signalfd_siginfo info;

  poll (fds, G_N_ELEMENTS (fds), MOMENT_MS);
  while (read (self->signal_fd, &info, sizeof info) == sizeof info)
    self->is_stopped |= info.ssi_signo != SIGCHLD && info.ssi_signo != SIGPIPE;
  reap (self);
  pass_on_output (self);
}

void
hl_load_children_signal (const HlLoadChildren *self, HlChildRole role, int number)
{
  g_return_if_fail (self != NULL);

  if (self->of[role].is_running)
    kill (self->of[role].pid, number);
}

GArray *
hl_load_children_list (void)
{
  GArray *tree = hl_process_tree_read (getpid ());

  return tree->len > 0 ? g_array_remove_index (tree, 0) : tree;
}
