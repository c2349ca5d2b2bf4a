/* In a window's terminal, the signal of Ctrl+C would reach only ssh. So there that key ends a line
 * instead, and is found in the input. */

#include "run/remote/hl-remote-input.h"

#include <errno.h>
#include <termios.h>
#include <unistd.h>

struct _HlRemoteInput
{
  int fd;
  gboolean is_paused; /* the host has yet to take what was sent, or the input has ended */
  gboolean has_ended;
  gboolean has_changed_mode;
  struct termios old_mode;
};

HlRemoteInput *
hl_remote_input_new (int terminal_fd)
{
  HlRemoteInput *self = g_new0 (HlRemoteInput, 1);

  self->fd = terminal_fd >= 0 ? terminal_fd : STDIN_FILENO;
  if (terminal_fd >= 0 && tcgetattr (terminal_fd, &self->old_mode) == 0)
    {
      struct termios mode = self->old_mode;

      mode.c_lflag &= ~ISIG;
      mode.c_cc[VEOL] = mode.c_cc[VINTR];
      self->has_changed_mode = tcsetattr (terminal_fd, TCSANOW, &mode) == 0;
    }
  return self;
}

void
hl_remote_input_free (HlRemoteInput *self)
{
  if (self->has_changed_mode)
    tcsetattr (self->fd, TCSANOW, &self->old_mode);
  g_free (self);
}

int
hl_remote_input_get_fd (const HlRemoteInput *self)
{
  /* Reading its own terminal would suspend a command that runs in the background. */
  pid_t foreground = tcgetpgrp (self->fd);

  return self->is_paused || (foreground > 0 && foreground != getpgrp ()) ? -1 : self->fd;
}

gboolean
hl_remote_input_pass_on (HlRemoteInput *self, HlChannel *channel)
{
  char buffer[HL_CHANNEL_CHUNK_BYTES];
  gssize n = read (self->fd, buffer, sizeof buffer);

  if (n < 0 && (errno == EAGAIN || errno == EINTR))
    return TRUE;
  if (n > 0 && self->has_changed_mode && memchr (buffer, self->old_mode.c_cc[VINTR], n))
    return FALSE;
  hl_channel_send (channel, HL_MESSAGE_INPUT, buffer, MAX (n, 0));
  self->is_paused = TRUE;
  /* A terminal goes on after Ctrl+D. One that has hung up no longer counts as one. */
  self->has_ended = n <= 0 && !isatty (self->fd);
  return TRUE;
}

void
hl_remote_input_note_taken (HlRemoteInput *self)
{
  self->is_paused = self->has_ended;
}
