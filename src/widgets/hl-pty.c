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
#define SHOWN_BYTES (16 << 10)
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

  GMutex lock; /* for the rest */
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
  if (self->output->len == 0)
    self->output_source = 0;
  return self->output_source != 0;
}

static void
keep_output (HlPty *self, const char *text, gsize length)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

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
  GPollFD fds[] = { { self->fd, G_IO_IN }, { g_cancellable_get_fd (self->closing), G_IO_IN } };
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

HlPty *
hl_pty_new (HlPtyShow show, gpointer owner, int *program_fd, GError **error)
{
  int fd = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  struct termios mode;
  HlPty *self;

  if (fd < 0 || unlockpt (fd) != 0 || tcgetattr (fd, &mode) != 0
      || (*program_fd = ioctl (fd, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      if (fd >= 0)
        close (fd);
      return NULL;
    }
  mode.c_iflag |= IUTF8;
  tcsetattr (fd, TCSANOW, &mode);

  self = g_new (HlPty, 1);
  *self = (HlPty){ fd,
                   show,
                   owner,
                   g_cancellable_new (),
                   .input = g_string_new (NULL),
                   .output = g_string_new (NULL) };
  g_mutex_init (&self->lock);
  self->reader = g_thread_new ("hl-pty", read_output, self);
  return self;
}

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
  /* Processes that a run left behind could not write to a terminal that has hung up. */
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
  ioctl (self->fd, TIOCSWINSZ, &(struct winsize){ rows, columns });
}

static gboolean
write_input (int fd, GIOCondition condition, gpointer data)
{
  HlPty *self = data;
  gssize n = condition & G_IO_HUP ? -1 : write (fd, self->input->str, self->input->len);

  if (n >= 0 || condition & G_IO_HUP || errno != EAGAIN)
    g_string_erase (self->input, 0, n);
  if (self->input->len == 0)
    self->input_source = 0;
  return self->input_source != 0;
}

void
hl_pty_type (HlPty *self, const char *text, gsize length)
{
  g_string_append_len (self->input, text, length);
  if (self->input_source == 0)
    self->input_source = g_unix_fd_add (self->fd, G_IO_OUT, write_input, self);
}
