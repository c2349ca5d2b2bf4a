/* A thread reads output into a buffer, from which a timeout on the main thread shows a little at a
 * time. Input waits in another buffer until the terminal can take it. */

#include "widgets/hl-pty.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "run/host/hl-host.h"

#define SHOW_INTERVAL_MS 25
#define SHOWN_BYTES (16 << 10) /* in each interval */
/* About as much as can be scrolled back to. What is older is never shown. */
#define KEPT_BYTES (1 << 20)

struct _HlPty
{
  int fd;
  HlPtyShow show;
  gpointer owner;
  GCancellable *closing;
  GThread *reader;
  GString *input;
  guint input_source;

  GMutex lock; /* guards the members below */
  GString *output;
  guint output_source;
};

static gboolean
show_output (gpointer data)
{
  HlPty *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize start = self->output->len - MIN (self->output->len, KEPT_BYTES);
  gsize length = MIN (self->output->len - start, SHOWN_BYTES);

  self->show (self->owner, self->output->str + start, length);
  g_string_erase (self->output, 0, start + length);
  if (self->output->len > 0)
    return G_SOURCE_CONTINUE;
  self->output_source = 0;
  return G_SOURCE_REMOVE;
}

static void
keep_output (HlPty *self, const char *text, gsize length)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  /* Trimming moves all that is kept, so it waits until there is twice as much. */
  if (self->output->len / 2 > KEPT_BYTES)
    g_string_erase (self->output, 0, self->output->len - KEPT_BYTES);
  g_string_append_len (self->output, text, length);
  if (self->output_source == 0)
    self->output_source = g_timeout_add (SHOW_INTERVAL_MS, show_output, self);
}

static gpointer
read_output (gpointer data)
{
  HlPty *self = data;
  GPollFD fds[] = { { .fd = self->fd, .events = G_IO_IN },
                    { .fd = g_cancellable_get_fd (self->closing), .events = G_IO_IN } };
  char buffer[SHOWN_BYTES];

  while (!fds[1].revents)
    {
      gssize n = read (self->fd, buffer, sizeof buffer);

      if (n > 0)
        keep_output (self, buffer, n);
      else if (n == 0 || (errno != EAGAIN && errno != EINTR))
        break;
      g_poll (fds, G_N_ELEMENTS (fds), -1);
    }
  g_cancellable_release_fd (self->closing);
  return NULL;
}

/* Returns the programs' side of the terminal, or -1 with errno set. */
static int
open_peer (int fd)
{
  struct termios mode;

  if (unlockpt (fd) != 0 || tcgetattr (fd, &mode) != 0)
    return -1;
  mode.c_iflag |= IUTF8;
  tcsetattr (fd, TCSANOW, &mode);
  return ioctl (fd, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

HlPty *
hl_pty_new (HlPtyShow show, gpointer owner, int *program_fd, GError **error)
{
  HlPty *self;
  int fd;

  g_return_val_if_fail (show != NULL && program_fd != NULL, NULL);

  fd = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  *program_fd = fd < 0 ? -1 : open_peer (fd);
  if (*program_fd < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      if (fd >= 0)
        close (fd);
      return NULL;
    }

  self = g_new (HlPty, 1);
  *self = (HlPty){
    .fd = fd,
    .show = show,
    .owner = owner,
    .closing = g_cancellable_new (),
    .input = g_string_new (NULL),
    .output = g_string_new (NULL),
  };
  g_mutex_init (&self->lock);
  self->reader = g_thread_new ("hl-pty", read_output, self);
  return self;
}

/* Whether any process still has the programs' side open. */
static gboolean
is_still_held (const HlPty *self)
{
  GPollFD fd = { .fd = self->fd, .events = G_IO_HUP };

  return g_poll (&fd, 1, 0) == 0;
}

void
hl_pty_free (HlPty *self)
{
  g_cancellable_cancel (self->closing);
  g_thread_join (self->reader);
  g_clear_handle_id (&self->output_source, g_source_remove);
  g_clear_handle_id (&self->input_source, g_source_remove);
  /* Processes that a run left behind could not write to a terminal that has hung up, so a helper
   * takes it over. That is started here and not on a worker, as the application may be ending. */
  if (is_still_held (self))
    hl_host_drain (self->fd, -1);
  close (self->fd);
  g_object_unref (self->closing);
  g_string_free (self->input, TRUE);
  g_string_free (self->output, TRUE);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
hl_pty_set_size (HlPty *self, int rows, int columns)
{
  g_return_if_fail (self != NULL);

  ioctl (self->fd, TIOCSWINSZ, &(struct winsize){ .ws_row = rows, .ws_col = columns });
}

static gboolean
write_input (int fd, GIOCondition condition, gpointer data)
{
  HlPty *self = data;
  gboolean has_hung_up = (condition & G_IO_HUP) != 0;
  gssize n = has_hung_up ? -1 : write (fd, self->input->str, self->input->len);

  if (n >= 0)
    g_string_erase (self->input, 0, n);
  else if (has_hung_up || errno != EAGAIN)
    g_string_truncate (self->input, 0);
  if (self->input->len > 0)
    return G_SOURCE_CONTINUE;
  self->input_source = 0;
  return G_SOURCE_REMOVE;
}

void
hl_pty_type (HlPty *self, const char *text, gsize length)
{
  g_return_if_fail (self != NULL);

  g_string_append_len (self->input, text, length);
  if (self->input_source == 0)
    self->input_source = g_unix_fd_add (self->fd, G_IO_OUT, write_input, self);
}
