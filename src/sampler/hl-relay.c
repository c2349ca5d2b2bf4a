/* A signal does not say whether it was sent to a process or to its group. So a witness, an idle
 * process in the same group, is asked whether it got the signal too. */

#include "sampler/hl-relay.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Whoever started the sampler gets a terminal's Ctrl+C too, and may send it on. For this long after
 * a signal to the group, the same signal is taken for such an echo. */
#define ECHO_US G_USEC_PER_SEC

typedef struct
{
  int number; /* of a signal */
  GPid program;
} Question;

struct _HlRelay
{
  GPid program, witness;
  int fd; /* a socket to the witness; or -1 */
  gint64 echo_until_us[NSIG];
};

void
hl_relay_fill_signals (sigset_t *signals)
{
  static const int numbers[] = { SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT };

  g_return_if_fail (signals != NULL);

  sigemptyset (signals);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaddset (signals, numbers[i]);
}

/* Answers each question with a byte: whether that signal is pending here. */
G_GNUC_NORETURN static void
run_witness (int fd)
{
  gboolean was_interrupted = FALSE, was_terminated = FALSE;
  Question question = { 0 };

  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (stream != fd)
      close (stream);
  while (read (fd, &question, sizeof question) == sizeof question)
    {
      int number = question.number;
      sigset_t wanted;
      guint8 has_come;

      sigemptyset (&wanted);
      sigaddset (&wanted, number);
      has_come = sigtimedwait (&wanted, NULL, &(struct timespec){ 0 }) == number;
      if (number == SIGINT)
        was_interrupted = TRUE;
      else if (number == SIGTERM && was_interrupted)
        was_terminated = TRUE;
      send (fd, &has_come, 1, MSG_NOSIGNAL);
    }
  /* The sampler was killed. Hotline stops a run with SIGINT, SIGTERM and then SIGKILL, so after the
   * first two, the third was meant for the program. */
  if (was_terminated)
    kill (question.program, SIGKILL);
  _exit (0);
}

HlRelay *
hl_relay_new (GPid program, int private_fd)
{
  HlRelay *self;
  int fds[2];

  g_return_val_if_fail (program > 0, NULL);

  self = g_new (HlRelay, 1);
  *self = (HlRelay){ .program = program, .witness = -1, .fd = -1 };
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    return self;
  self->witness = fork ();
  if (self->witness == 0)
    {
      close (fds[0]);
      close (private_fd);
      run_witness (fds[1]);
    }
  close (fds[1]);
  self->fd = fds[0];
  return self;
}

void
hl_relay_free (HlRelay *self)
{
  if (self->witness > 0 && waitpid (self->witness, NULL, WNOHANG) == 0)
    {
      kill (self->witness, SIGKILL);
      waitpid (self->witness, NULL, 0);
    }
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

void
hl_relay_set_program (HlRelay *self, GPid program)
{
  g_return_if_fail (self != NULL);

  self->program = program;
}

static gboolean
was_sent_to_group (HlRelay *self, int number)
{
  Question question = { .number = number, .program = self->program };
  guint8 answer;

  if (send (self->fd, &question, sizeof question, MSG_NOSIGNAL) != sizeof question
      || read (self->fd, &answer, 1) != 1)
    return FALSE;
  return answer != 0;
}

void
hl_relay_pass_on (HlRelay *self, int number)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (number > 0 && number < NSIG);

  if (was_sent_to_group (self, number) && getpgid (self->program) == getpgrp ())
    self->echo_until_us[number] = g_get_monotonic_time () + ECHO_US;
  else if (g_get_monotonic_time () >= self->echo_until_us[number])
    kill (self->program, number);
}

void
hl_relay_take_default_action (int number)
{
  sigset_t wanted, before;

  sigemptyset (&wanted);
  sigaddset (&wanted, number);
  signal (number, SIG_DFL);
  raise (number);
  pthread_sigmask (SIG_UNBLOCK, &wanted, &before);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
}
