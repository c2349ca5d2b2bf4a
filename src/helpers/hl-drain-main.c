/* Usage: hotline-drain <SOURCE >SINK
 * Serves a stream that Hotline gave to a program, until its last writer is gone, which may be long
 * after Hotline has ended. Without it, a pipe would kill the processes that the program left
 * behind, a terminal would refuse their writes, and a file in memory would grow without end.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/host/hl-drain.h"

#define EMPTYING_INTERVAL_US 50000

/* After a read or write has failed, waits until it is worth trying again; either stream may be set
 * not to block. Returns false if the failure is for good. */
static bool
wait_to_retry (int fd, short event)
{
  return (errno == EAGAIN || errno == EINTR)
         && poll (&(struct pollfd){ .fd = fd, .events = event }, 1, -1) >= 0;
}

static bool
write_all (const char *text, size_t length)
{
  while (length > 0)
    {
      ssize_t n = write (STDOUT_FILENO, text, length);

      if (n < 0 && !wait_to_retry (STDOUT_FILENO, POLLOUT))
        return false;
      if (n > 0)
        {
          text += n;
          length -= n;
        }
    }
  return true;
}

/* Copies until the source ends, or the sink does: the writers then learn of that as they would
 * without this program. */
static void
copy_stream (void)
{
  char buffer[1 << 16];

  for (;;)
    {
      ssize_t n = read (STDIN_FILENO, buffer, sizeof buffer);

      if (n == 0)
        return;
      if (n < 0 && !wait_to_retry (STDIN_FILENO, POLLIN))
        return;
      if (n > 0 && !write_all (buffer, n))
        return;
    }
}

/* A read lease is refused for as long as anyone has the file open for writing. */
static bool
has_writers (void)
{
  return fcntl (STDIN_FILENO, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

static void
free_contents (off_t size)
{
  int fd = open ("/proc/self/fd/0", O_WRONLY | O_CLOEXEC);

  if (fd < 0)
    return;
  /* Only whole pages are freed. */
  fallocate (fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size + getpagesize ());
  close (fd);
}

static void
keep_file_small (void)
{
  struct stat info;

  while (has_writers () && fstat (STDIN_FILENO, &info) == 0)
    {
      if (info.st_size > HL_DRAIN_MAX_KEPT_BYTES)
        free_contents (info.st_size);
      usleep (EMPTYING_INTERVAL_US);
    }
}

int
main (void)
{
  struct stat info;

  if (fstat (STDIN_FILENO, &info) != 0)
    return EXIT_FAILURE;
  if (S_ISREG (info.st_mode))
    keep_file_small ();
  else
    copy_stream ();
  return EXIT_SUCCESS;
}
