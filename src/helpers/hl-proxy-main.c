/* Usage: hotline-proxy [--sweep] SOCKET_FD FOLDER [NAME=VALUE...] -- COMMAND...
 * Runs a command for Hotline, as run/host/hl-proxy.h sets out. With --sweep, the processes that
 * the command leaves in its group are killed.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "run/host/hl-proxy.h"

static int64_t
get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C (1000000000) + now.tv_nsec;
}

/* Starts the command. `words` are the arguments from FOLDER on. Returns an errno, or 0. */
static int
start (char **words, pid_t *pid)
{
  posix_spawnattr_t attributes;
  sigset_t none, all;

  if (!*words || chdir (*words) != 0)
    return ENOENT;
  for (words++; *words && strcmp (*words, "--") != 0; words++)
    putenv (*words);
  if (!words[0] || !words[1])
    return EINVAL;

  sigemptyset (&none);
  sigfillset (&all);
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setsigmask (&attributes, &none);
  posix_spawnattr_setsigdefault (&attributes, &all);
  posix_spawnattr_setflags (&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  return posix_spawnp (pid, words[1], NULL, &attributes, words + 1, environ);
}

/* Returns whether the command has ended. As the first process of a seal, the proxy also inherits
 * those that have lost their parent. */
static bool
reap (HlProxyReport *report)
{
  pid_t pid;

  do
    pid = wait4 (-1, &report->wait_status, WNOHANG, &report->usage);
  while (pid > 0 && pid != report->pid);
  return pid != 0;
}

/* Waits for the command, and passes signals on to it. Returns whether Hotline interrupted it. */
static bool
supervise (int socket_fd, int signal_fd, HlProxyReport *report)
{
  struct pollfd fds[] = {
    { .fd = socket_fd, .events = POLLIN },
    { .fd = signal_fd, .events = POLLIN },
  };
  bool was_interrupted = false;

  while (!reap (report))
    {
      struct signalfd_siginfo info;
      unsigned char number;

      if (poll (fds, 2, -1) <= 0)
        continue;
      if (fds[0].revents)
        {
          /* Hotline sends the number of a signal. If it has gone, the command must not live on. */
          if (read (socket_fd, &number, 1) != 1)
            number = SIGKILL;
          kill (0, number);
          kill (0, SIGCONT);
          was_interrupted = true;
        }
      /* flatpak-spawn sends SIGTERM and SIGHUP to this process alone. Signals for the whole group
       * have arrived already. */
      if (fds[1].revents && read (signal_fd, &info, sizeof info) == sizeof info
          && (info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP)
          && (pid_t) info.ssi_pid == getppid ())
        kill (report->pid, (int) info.ssi_signo);
    }
  return was_interrupted;
}

/* The end of a session's leader sends SIGHUP to the terminal's foreground group. So a group with
 * nobody left in it is put in the foreground first. */
static void
spare_processes_left_behind (void)
{
  int terminal_fd;
  pid_t decoy;

  if (getsid (0) != getpid ())
    return;
  terminal_fd = open ("/dev/tty", O_RDWR | O_CLOEXEC);
  if (terminal_fd < 0)
    return;
  decoy = fork ();
  if (decoy == 0)
    {
      if (setpgid (0, 0) == 0)
        tcsetpgrp (terminal_fd, getpid ());
      _exit (EXIT_SUCCESS);
    }
  if (decoy > 0)
    waitpid (decoy, NULL, 0);
}

int
main (int argc, char **argv)
{
  HlProxyReport report = { 0 };
  bool was_interrupted = false;
  int64_t start_ns;
  sigset_t all;
  bool sweeps = argc > 1 && strcmp (argv[1], "--sweep") == 0;
  char **words = argv + (sweeps ? 2 : 1);
  int socket_fd = *words ? (int) strtol (*words, NULL, 10) : -1;
  int signal_fd;

  /* The command shares this process's group, and so its terminal. Signals are for the command
   * alone. */
  sigfillset (&all);
  sigprocmask (SIG_BLOCK, &all, NULL);
  signal (SIGCHLD, SIG_DFL);
  setpgid (0, 0);
  if (fcntl (socket_fd, F_SETFD, FD_CLOEXEC) != 0)
    return EXIT_FAILURE;
  signal_fd = signalfd (-1, &all, SFD_CLOEXEC);
  if (signal_fd < 0)
    return EXIT_FAILURE;

  start_ns = get_time_ns ();
  report.start_errno = start (words + 1, &report.pid);
  if (report.start_errno == 0)
    was_interrupted = supervise (socket_fd, signal_fd, &report);
  report.wall_ns = get_time_ns () - start_ns;
  if (write (socket_fd, &report, sizeof report) != sizeof report || was_interrupted || sweeps)
    kill (0, SIGKILL);
  spare_processes_left_behind ();
  return EXIT_SUCCESS;
}
