/* Gives a command the stream or file that the header's table names, and reads what it writes. */

#include "run/host/hl-host-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <pty.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/host/hl-drain.h"

/* As much as a pipe holds, and the most that one can be made to hold. */
#define CHUNK_BYTES (1 << 16)
#define MAX_PENDING_BYTES (1 << 20)
#define DEFAULT_ROWS 24

struct _HlHostOutput
{
  const HlHostCommand *command;
  int shown_fd;   /* where the output leads; negative for nowhere */
  int command_fd; /* what the command gets in its place; -1 for our own standard output */
  gboolean takes_errors;
  gboolean is_whole; /* no byte has been missed */

  int stream_fd; /* our end of a pipe or pty; or -1 */
  gboolean is_terminal;
  struct termios mode; /* of that pty, when it was last looked at */

  int file_fd; /* reads the file that the command writes; or -1 */
  off_t start; /* the size of that file before the command */
  off_t max_size;
  GBytes *earlier_end; /* the last bytes before `start`; nullable */
};

static void
close_fd (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

gboolean
hl_host_write_all (int fd, const char *text, gssize length)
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
        {
          text += n;
          length -= n;
        }
      else if (n < 0 && errno == EAGAIN)
        g_poll (&(GPollFD){ .fd = fd, .events = G_IO_OUT }, 1, -1);
      else
        failure = n < 0 ? errno : EIO;
    }
  if (failure == EPIPE)
    sigtimedwait (&held, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  errno = failure;
  return failure == 0;
}

char *
hl_host_strip_styles (const char *output, gssize length)
{
  g_autoptr (GRegex) styles = g_regex_new ("\033\\[[0-9;]*[mK]|\r", G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (styles, output, length, 0, "", 0, NULL);
}

void
hl_host_announce (int terminal_fd, const char *line)
{
  g_return_if_fail (line != NULL);

  g_autofree char *text = g_strdup_printf (terminal_fd >= 0 ? "\033[1m%s\033[0m\n" : "%s\n", line);

  hl_host_write_all (terminal_fd == HL_HOST_OWN_STREAMS ? STDERR_FILENO : terminal_fd, text,
                     strlen (text));
}

static void
take_in (HlHostOutput *self, const char *text, gsize length)
{
  const HlHostCommand *command = self->command;

  if (command->digest)
    g_checksum_update (command->digest, (const guchar *) text, length);
  g_string_append_len (command->transcript, text,
                       (gssize) MIN (length, HL_MAX_TRANSCRIPT_BYTES - command->transcript->len));
}

static gboolean
open_pipe (HlHostOutput *self, GError **error)
{
  int fds[2];

  if (!g_unix_open_pipe (fds, FD_CLOEXEC, error))
    return FALSE;
  self->stream_fd = fds[0];
  self->command_fd = fds[1];
  return TRUE;
}

/* Opens a second terminal for the command. It changes no byte, since the user's own terminal does
 * so when they are copied to it. */
static gboolean
open_terminal (HlHostOutput *self, GError **error)
{
  struct winsize size = { .ws_col = self->command->n_columns, .ws_row = DEFAULT_ROWS };

  tcgetattr (self->shown_fd, &self->mode);
  ioctl (self->shown_fd, TIOCGWINSZ, &size);
  self->mode.c_oflag &= ~OPOST;
  if (openpty (&self->stream_fd, &self->command_fd, NULL, &self->mode, &size) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return FALSE;
    }
  self->is_terminal = tcgetattr (self->stream_fd, &self->mode) == 0;
  return TRUE;
}

/* Curses sets the keyboard's mode, and asks for the size, by way of standard output. */
static void
align_terminals (HlHostOutput *self)
{
  struct termios wanted = self->mode, shown;
  struct winsize size;

  if (ioctl (self->shown_fd, TIOCGWINSZ, &size) == 0)
    ioctl (self->stream_fd, TIOCSWINSZ, &size);
  if (tcgetattr (self->stream_fd, &wanted) != 0
      || (wanted.c_iflag == self->mode.c_iflag && wanted.c_oflag == self->mode.c_oflag
          && wanted.c_lflag == self->mode.c_lflag
          && memcmp (wanted.c_cc, self->mode.c_cc, sizeof wanted.c_cc) == 0)
      || tcgetattr (self->shown_fd, &shown) != 0)
    return;
  self->mode = wanted;
  wanted.c_cflag = shown.c_cflag;
  wanted.c_oflag = (wanted.c_oflag & ~OPOST) | (shown.c_oflag & OPOST);
  tcsetattr (self->shown_fd, TCSANOW, &wanted);
}

/* Copies what the command has written, and returns how many bytes that was. It closes the stream at
 * its end; or once nobody reads on, so that the command learns of that as it would alone. */
static gsize
copy_chunk (HlHostOutput *self)
{
  char buffer[CHUNK_BYTES];
  gssize n = TEMP_FAILURE_RETRY (read (self->stream_fd, buffer, sizeof buffer));

  if (self->is_terminal)
    align_terminals (self);
  if (n <= 0)
    {
      close_fd (&self->stream_fd);
      return 0;
    }
  if (!self->command->is_quiet && !hl_host_write_all (self->shown_fd, buffer, n) && errno == EPIPE)
    {
      self->is_whole = FALSE;
      close_fd (&self->stream_fd);
    }
  take_in (self, buffer, n);
  return n;
}

static void
finish_stream (HlHostOutput *self)
{
  GPollFD fd = { .fd = self->stream_fd, .events = G_IO_IN };

  /* A process that the command left behind may go on writing for ever. */
  for (gsize n = 0; n < MAX_PENDING_BYTES && self->stream_fd >= 0 && g_poll (&fd, 1, 0) > 0;)
    n += copy_chunk (self);
  if (self->stream_fd >= 0)
    hl_host_drain (self->stream_fd, self->command->is_quiet ? -1 : MAX (self->shown_fd, -1));
}

static char *
dup_fd_path (int fd)
{
  return g_strdup_printf ("/proc/self/fd/%d", fd);
}

/* Opens the same file with an offset and a mode of its own, even if it has no name. */
static int
reopen (int fd, int flags)
{
  g_autofree char *path = dup_fd_path (fd);

  return open (path, flags | O_CLOEXEC);
}

static GBytes *
read_earlier_end (const HlHostOutput *self)
{
  char buffer[CHUNK_BYTES];
  off_t length = MIN (self->start, CHUNK_BYTES);
  gssize n = pread (self->file_fd, buffer, length, self->start - length);

  return g_bytes_new (buffer, MAX (n, 0));
}

/* What the command writes can be told from what the file holds only if it comes after that. */
static void
watch_own_file (HlHostOutput *self, off_t size)
{
  gboolean appends = (fcntl (STDOUT_FILENO, F_GETFL) & O_APPEND) != 0;

  self->start = size;
  self->file_fd = reopen (STDOUT_FILENO, O_RDONLY);
  self->earlier_end = read_earlier_end (self);
  self->is_whole = self->file_fd >= 0 && (appends || lseek (STDOUT_FILENO, 0, SEEK_CUR) == size);
}

/* Takes `fd`, a new file without a name; or -1. */
static gboolean
use_stand_in (HlHostOutput *self, int fd)
{
  int flags = fcntl (STDOUT_FILENO, F_GETFL) & (O_ACCMODE | O_APPEND);

  if (fd < 0)
    return FALSE;
  self->command_fd = reopen (fd, flags);
  self->file_fd = reopen (fd, O_RDONLY);
  close (fd);
  if (self->command_fd >= 0 && self->file_fd >= 0)
    return TRUE;
  close_fd (&self->command_fd);
  close_fd (&self->file_fd);
  return FALSE;
}

/* The stand-in lies beside the real output, so that a repeat's writing costs what the first's did.
 */
static gboolean
stand_in_on_disk (HlHostOutput *self)
{
  g_autofree char *link = dup_fd_path (STDOUT_FILENO);
  g_autofree char *path = g_file_read_link (link, NULL);
  g_autofree char *folder = path ? g_path_get_dirname (path) : NULL;

  return folder && use_stand_in (self, open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
}

static void
stand_in_in_memory (HlHostOutput *self)
{
  struct rlimit limit;

  /* A limit on the size of files would kill a command that /dev/null lets be. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY
      && use_stand_in (self, memfd_create ("output", MFD_CLOEXEC))
      && hl_host_drain (self->file_fd, -1))
    {
      self->max_size = HL_DRAIN_MAX_KEPT_BYTES;
      return;
    }
  close_fd (&self->command_fd);
  close_fd (&self->file_fd);
  self->command_fd = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  self->is_whole = FALSE;
}

static gboolean
read_file_back (HlHostOutput *self)
{
  g_autoptr (GBytes) earlier_end = read_earlier_end (self);
  char buffer[CHUNK_BYTES];
  struct stat info;

  /* Opening /dev/stdout empties the file, and the output then starts at an unknown place. */
  if (fstat (self->file_fd, &info) != 0 || info.st_size > self->max_size
      || (self->earlier_end && !g_bytes_equal (earlier_end, self->earlier_end)))
    return FALSE;
  for (off_t at = self->start; at < info.st_size;)
    {
      gssize n = pread (self->file_fd, buffer, MIN (info.st_size - at, CHUNK_BYTES), at);

      if (n <= 0)
        return FALSE;
      take_in (self, buffer, n);
      at += n;
    }
  /* The drain may have begun to empty it meanwhile. */
  return fstat (self->file_fd, &info) == 0 && info.st_size <= self->max_size;
}

static gboolean
is_null_device (const struct stat *info)
{
  struct stat null;

  return S_ISCHR (info->st_mode) && stat ("/dev/null", &null) == 0 && info->st_rdev == null.st_rdev;
}

static gboolean
is_standard_error (const struct stat *info)
{
  struct stat errors;

  return fstat (STDERR_FILENO, &errors) == 0 && errors.st_dev == info->st_dev
         && errors.st_ino == info->st_ino;
}

/* Chooses by what our own standard output is, when that is no terminal. */
static gboolean
open_redirected (HlHostOutput *self, GError **error)
{
  struct stat info;

  /* If it was closed, one of Hotline's own descriptors may have taken its number. */
  if (fcntl (STDOUT_FILENO, F_GETFD) != 0 || fstat (STDOUT_FILENO, &info) != 0)
    {
      self->is_whole = FALSE;
      return TRUE;
    }
  /* Output and errors that go to one place keep their order only if they stay one stream. */
  self->takes_errors = !S_ISCHR (info.st_mode) && is_standard_error (&info);
  if (S_ISFIFO (info.st_mode) || S_ISSOCK (info.st_mode))
    return open_pipe (self, error);

  if (S_ISREG (info.st_mode) && !self->command->is_quiet)
    watch_own_file (self, info.st_size);
  else if (S_ISREG (info.st_mode))
    {
      if (!stand_in_on_disk (self))
        stand_in_in_memory (self);
    }
  else if (is_null_device (&info) || self->command->is_quiet)
    stand_in_in_memory (self);
  else
    self->is_whole = FALSE;
  return TRUE;
}

HlHostOutput *
hl_host_output_new (const HlHostCommand *command, GError **error)
{
  g_return_val_if_fail (command != NULL, NULL);

  g_autoptr (HlHostOutput) self = g_new (HlHostOutput, 1);
  gboolean has_own_streams = command->terminal_fd == HL_HOST_OWN_STREAMS;
  gboolean is_open;

  *self = (HlHostOutput){ .command = command,
                          .shown_fd = command->terminal_fd,
                          .command_fd = -1,
                          .takes_errors = !command->digest,
                          .is_whole = TRUE,
                          .stream_fd = -1,
                          .file_fd = -1,
                          .max_size = G_MAXINT64 };
  /* What a build says must not mix with the program's output. */
  if (has_own_streams)
    self->shown_fd = command->digest ? STDOUT_FILENO : STDERR_FILENO;

  if (command->digest && (isatty (self->shown_fd) || command->n_columns > 0))
    is_open = open_terminal (self, error);
  else if (command->digest && has_own_streams)
    is_open = open_redirected (self, error);
  else
    is_open = open_pipe (self, error);
  return is_open ? g_steal_pointer (&self) : NULL;
}

void
hl_host_output_free (HlHostOutput *self)
{
  close_fd (&self->command_fd);
  close_fd (&self->stream_fd);
  close_fd (&self->file_fd);
  g_clear_pointer (&self->earlier_end, g_bytes_unref);
  g_free (self);
}

int
hl_host_output_get_command_fd (const HlHostOutput *self)
{
  g_return_val_if_fail (self != NULL, -1);

  return self->command_fd;
}

gboolean
hl_host_output_takes_errors (const HlHostOutput *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->takes_errors;
}

void
hl_host_output_close_command_fd (HlHostOutput *self)
{
  g_return_if_fail (self != NULL);

  close_fd (&self->command_fd);
}

int
hl_host_output_get_poll_fd (const HlHostOutput *self)
{
  g_return_val_if_fail (self != NULL, -1);

  return self->stream_fd;
}

void
hl_host_output_pass_on (HlHostOutput *self, gboolean has_input)
{
  g_return_if_fail (self != NULL);

  if (has_input)
    copy_chunk (self);
  else if (self->is_terminal && self->stream_fd >= 0)
    align_terminals (self);
}

HlOutputCapture
hl_host_output_finish (HlHostOutput *self)
{
  g_return_val_if_fail (self != NULL, HL_OUTPUT_UNSEEN);

  finish_stream (self);
  if (!self->is_whole || (self->file_fd >= 0 && !read_file_back (self)))
    return HL_OUTPUT_UNSEEN;
  return self->takes_errors ? HL_OUTPUT_SEEN_WITH_ERRORS : HL_OUTPUT_SEEN;
}
