/* Fails if a system call behaves as it never does in a program that is left alone. With an
 * argument, it counts the SIGINTs that it gets instead. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void) 0 : fail (#condition))
#define BLOCK_BYTES (4 << 20)

static char block[BLOCK_BYTES];
static volatile sig_atomic_t n_signals;
static int epoll_fd, sockets[2];

static void
fail (const char *condition)
{
  perror (condition);
  exit (1);
}

static void
count (int number)
{
  n_signals++;
}

static double
get_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
wait_in_each_way (int ms)
{
  struct timespec time = { .tv_nsec = ms * 1000000L };
  struct epoll_event event;
  double start = get_ms ();
  sigset_t none;

  sigemptyset (&none);
  CHECK (epoll_wait (epoll_fd, &event, 1, ms) == 0 && get_ms () - start >= ms);
  CHECK (poll (NULL, 0, ms) == 0 && get_ms () - start >= 2 * ms);
  CHECK (nanosleep (&time, NULL) == 0 && get_ms () - start >= 3 * ms);
  CHECK (sigtimedwait (&none, NULL, &time) < 0 && errno == EAGAIN && get_ms () - start >= 4 * ms);
  if (ms == 0)
    return;
  setsockopt (sockets[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ .tv_usec = ms * 1000L },
              sizeof (struct timeval));
  CHECK (recv (sockets[0], block, 1, 0) < 0 && errno == EAGAIN);
}

/* Sends the block once through each of four system calls. */
static void
send_in_each_way (int fd, int file)
{
  struct iovec parts[] = {
    { .iov_base = block, .iov_len = 1000 },
    { .iov_base = NULL, .iov_len = 0 },
    { .iov_base = block + 1000, .iov_len = BLOCK_BYTES / 2 - 1000 },
    { .iov_base = block + BLOCK_BYTES / 2, .iov_len = BLOCK_BYTES / 2 },
  };
  struct msghdr message = { .msg_iov = parts, .msg_iovlen = 4 };
  off_t offset = 0;

  CHECK (write (fd, block, BLOCK_BYTES) == BLOCK_BYTES);
  CHECK (writev (fd, parts, 4) == BLOCK_BYTES);
  CHECK (sendmsg (fd, &message, 0) == BLOCK_BYTES);
  CHECK (sendfile (fd, file, &offset, BLOCK_BYTES) == BLOCK_BYTES && offset == BLOCK_BYTES);
}

/* A tracer's interruption must not cut a large read or write short. */
static void
move_whole_blocks (void)
{
  int zero = open ("/dev/zero", O_RDONLY), status;

  for (int i = 0; i < 100; i++)
    CHECK (read (zero, block, BLOCK_BYTES) == BLOCK_BYTES);
  CHECK (socketpair (AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  if (fork () == 0)
    {
      FILE *file = tmpfile ();

      for (int i = 0; i < BLOCK_BYTES; i++)
        block[i] = (char) (i % 251);
      CHECK (file && write (fileno (file), block, BLOCK_BYTES) == BLOCK_BYTES);
      for (int i = 0; i < 15; i++)
        send_in_each_way (sockets[1], fileno (file));
      exit (0);
    }
  close (sockets[1]);
  for (int i = 0; i < 4 * 15; i++)
    {
      CHECK (recv (sockets[0], block, BLOCK_BYTES, MSG_WAITALL) == BLOCK_BYTES);
      for (int at = 0; at < BLOCK_BYTES; at += 97)
        CHECK (block[at] == (char) (at % 251));
    }
  CHECK (wait (&status) > 0 && status == 0);
}

static void
keep_datagrams_apart (void)
{
  CHECK (socketpair (AF_UNIX, SOCK_DGRAM, 0, sockets) == 0);
  for (double end = get_ms () + 100; get_ms () < end;)
    {
      CHECK (send (sockets[1], "a", 1, 0) == 1 && send (sockets[1], "b", 1, 0) == 1);
      CHECK (recv (sockets[0], block, 2, MSG_WAITALL) == 1);
      CHECK (recv (sockets[0], block, 2, 0) == 1);
    }
}

/* A signal that is ignored must neither end a wait nor keep it from ending; one that is caught must
 * still end it. */
static void
wait_among_signals (void)
{
  pid_t parent = getpid ();
  pid_t sender = fork ();
  struct epoll_event event;
  double start;

  if (sender == 0)
    {
      while (usleep (40000) == 0 && kill (parent, SIGWINCH) == 0)
        continue;
      exit (0);
    }
  start = get_ms ();
  CHECK (epoll_wait (epoll_fd, &event, 1, 300) == 0 && get_ms () - start >= 300);
  signal (SIGWINCH, count);
  CHECK (epoll_wait (epoll_fd, &event, 1, 60000) < 0 && errno == EINTR && n_signals > 0);
  kill (sender, SIGKILL);
}

/* Makes the file once it is ready, and goes on counting for half a second after the first SIGINT.
 */
static int
count_interrupts (const char *ready_path)
{
  FILE *ready;

  signal (SIGINT, count);
  ready = fopen (ready_path, "w");
  CHECK (ready != NULL);
  fclose (ready);
  while (n_signals == 0)
    usleep (1000);
  for (int i = 0; i < 50; i++)
    usleep (10000);
  return n_signals;
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    return count_interrupts (argv[1]);

  epoll_fd = epoll_create1 (0);
  CHECK (socketpair (AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  for (double end = get_ms () + 300; get_ms () < end;)
    wait_in_each_way (0);
  for (int i = 0; i < 30; i++)
    wait_in_each_way (1);
  wait_in_each_way (50);
  move_whole_blocks ();
  keep_datagrams_apart ();
  wait_among_signals ();
  return 0;
}
