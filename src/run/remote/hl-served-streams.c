/* The user's terminal echoes, edits lines and turns newlines into two bytes, so the ones here do
 * none of that again. */

#include "run/remote/hl-served-streams.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <pty.h>

#include "base/hl-error.h"

#define TERMINAL_ROWS 24
/* A process that was left behind may write for ever. No pipe holds more than this. */
#define MAX_FLUSHED_BYTES (1 << 20)
#define END_OF_FILE_KEY "\004"

struct _HlServedStreams
{
  HlChannel *channel;
  int fds[3]; /* our ends, by the number of the stream; -1 for one that there is not */
  gboolean is_input_terminal;
  GByteArray *input; /* that the program has not taken yet */
};

static gboolean
open_terminal (int ends[2], guint n_columns)
{
  struct winsize size = { .ws_col = n_columns, .ws_row = TERMINAL_ROWS };
  struct termios mode;

  if (openpty (&ends[0], &ends[1], NULL, NULL, &size) != 0 || tcgetattr (ends[1], &mode) != 0)
    return FALSE;
  mode.c_lflag &= ~ECHO;
  mode.c_oflag &= ~OPOST;
  return tcsetattr (ends[1], TCSANOW, &mode) == 0 && fcntl (ends[0], F_SETFD, FD_CLOEXEC) == 0;
}

static gboolean
replace_stream (HlServedStreams *self, int stream, gboolean is_terminal, guint n_columns)
{
  /* Of a pipe, the first end is for reading; of a terminal, it is ours. */
  int ours = stream == STDIN_FILENO && !is_terminal ? 1 : 0;
  int ends[2];

  if (is_terminal ? !open_terminal (ends, n_columns) : pipe2 (ends, O_CLOEXEC) != 0)
    return FALSE;
  self->fds[stream] = ends[ours];
  g_unix_set_fd_nonblocking (ends[ours], TRUE, NULL);
  return dup2 (ends[1 - ours], stream) == stream && close (ends[1 - ours]) == 0;
}

HlServedStreams *
hl_served_streams_new (const HlRemoteStreams *wanted, HlChannel *channel, GError **error)
{
  g_autoptr (HlServedStreams) self = g_new (HlServedStreams, 1);

  *self = (HlServedStreams){ .channel = channel,
                             .fds = { -1, -1, -1 },
                             .is_input_terminal = wanted->is_input_terminal,
                             .input = g_byte_array_new () };
  if (wanted->n_columns > 0)
    g_setenv ("TERM", "xterm-256color", TRUE);
  if ((!wanted->has_input
       || replace_stream (self, STDIN_FILENO, wanted->is_input_terminal, wanted->n_columns))
      && replace_stream (self, STDOUT_FILENO, wanted->n_columns > 0, wanted->n_columns)
      && (wanted->joins_errors ? dup2 (STDOUT_FILENO, STDERR_FILENO) >= 0
                               : replace_stream (self, STDERR_FILENO, FALSE, 0)))
    return g_steal_pointer (&self);
  hl_error_set_from_errno (error, "/dev/ptmx");
  return NULL;
}

static void
close_stream (HlServedStreams *self, int stream)
{
  if (self->fds[stream] >= 0)
    close (self->fds[stream]);
  self->fds[stream] = -1;
}

void
hl_served_streams_free (HlServedStreams *self)
{
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    close_stream (self, stream);
  g_byte_array_unref (self->input);
  g_free (self);
}

/* Returns how many bytes that was. */
static gsize
send_output (HlServedStreams *self, int stream)
{
  char buffer[HL_CHANNEL_CHUNK_BYTES];
  gssize n = read (self->fds[stream], buffer, sizeof buffer);

  if (n <= 0)
    return 0;
  hl_channel_send (self->channel, stream == STDOUT_FILENO ? HL_MESSAGE_OUTPUT : HL_MESSAGE_ERRORS,
                   buffer, n);
  return n;
}

static void
write_input (HlServedStreams *self)
{
  gssize n = write (self->fds[STDIN_FILENO], self->input->data, self->input->len);

  if (n <= 0)
    return;
  g_byte_array_remove_range (self->input, 0, n);
  if (self->input->len == 0)
    hl_channel_send (self->channel, HL_MESSAGE_INPUT_TAKEN, NULL, 0);
}

void
hl_served_streams_exchange (HlServedStreams *self)
{
  gboolean has_room = !hl_channel_is_congested (self->channel);
  GPollFD fds[] = {
    { .fd = self->input->len > 0 ? self->fds[STDIN_FILENO] : -1, .events = G_IO_OUT },
    { .fd = has_room ? self->fds[STDOUT_FILENO] : -1, .events = G_IO_IN },
    { .fd = has_room ? self->fds[STDERR_FILENO] : -1, .events = G_IO_IN },
  };

  hl_channel_exchange (self->channel, fds, G_N_ELEMENTS (fds));
  if (fds[STDIN_FILENO].revents)
    write_input (self);
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
    if (fds[stream].revents)
      send_output (self, stream);
}

void
hl_served_streams_add_input (HlServedStreams *self, GBytes *input)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (input, &length);

  if (length > 0)
    g_byte_array_append (self->input, data, length);
  else if (self->is_input_terminal)
    g_byte_array_append (self->input, (const guint8 *) END_OF_FILE_KEY, 1);
  else
    close_stream (self, STDIN_FILENO);
}

void
hl_served_streams_flush (HlServedStreams *self)
{
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
    for (gsize total = 0, n = 1; n > 0 && total < MAX_FLUSHED_BYTES; total += n)
      n = send_output (self, stream);
}
