/* Makes a slow system call while signals that it ignores keep coming, and fails unless the call
 * ends as it does in a program that is not traced. The signals go on until then, so a timeout that
 * each of them started anew would never end.
 *
 * Usage: woken [CALL [PID]]
 *
 * Without a call, it lists them. The process PID is killed in the middle of the call. */

#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void) 0 : fail (#condition))
#define BLOCK_BYTES (1 << 20)
#define N_CHUNKS 16
#define SIGNAL_GAP_US 30000
#define N_CHILDREN 12
#define SIGNALS_BEFORE_KILL 5

typedef struct
{
  const char *name;
  void (*make) (void);
  int has_timeout;
  int needs_tracer; /* to the end, once it has been woken; so nothing is killed */
} Call;

static char block[BLOCK_BYTES];
static int sockets[2];
static int timeout_ms = 300;
static struct timespec timeout;

static void
fail (const char *condition)
{
  perror (condition);
  exit (1);
}

static double
get_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* The child ends with this process at the latest. */
static int
is_new_child (void)
{
  if (fork () != 0)
    return 0;
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  return 1;
}

/* Children end one after another, from when this returns, and one more sends signals of its own. */
static void
start_pesterers (void)
{
  pid_t parent = getpid ();
  int gate[2];

  if (is_new_child ())
    while (usleep (SIGNAL_GAP_US * 3 / 2) == 0)
      kill (parent, SIGWINCH);
  CHECK (pipe (gate) == 0);
  for (int i = 1; i <= N_CHILDREN; i++)
    if (is_new_child ())
      {
        close (gate[1]);
        if (read (gate[0], block, 1) == 0)
          usleep (i * SIGNAL_GAP_US);
        _exit (0);
      }
  close (gate[1]);
}

static int
is_asleep (pid_t pid)
{
  char path[64], state = 0;
  FILE *file;

  snprintf (path, sizeof path, "/proc/%d/stat", pid);
  file = fopen (path, "r");
  CHECK (file && fscanf (file, "%*d %*s %c", &state) == 1);
  fclose (file);
  return state == 'S';
}

/* A child sends some signals, and kills the victim once the last has been dealt with. */
static void
start_killer (pid_t victim)
{
  pid_t parent = getpid ();

  if (!is_new_child ())
    return;
  for (int i = 0; i < SIGNALS_BEFORE_KILL && usleep (SIGNAL_GAP_US) == 0; i++)
    kill (parent, i % 2 ? SIGWINCH : SIGCHLD);
  /* A call that is about to notice a signal looks asleep for a moment. */
  for (int n_looks = 0; n_looks < 3; n_looks += is_asleep (parent))
    usleep (SIGNAL_GAP_US / 6);
  kill (victim, SIGKILL);
  pause ();
}

/* Timeouts */

static void
set_socket_timeout (int fd, int option)
{
  struct timeval time = { .tv_sec = timeout.tv_sec, .tv_usec = timeout.tv_nsec / 1000 };

  CHECK (setsockopt (fd, SOL_SOCKET, option, &time, sizeof time) == 0);
}

static void
time_out_epoll (void)
{
  CHECK (epoll_wait (epoll_create1 (0), &(struct epoll_event){ 0 }, 1, timeout_ms) == 0);
}

static void
time_out_sigtimedwait (void)
{
  sigset_t none;

  sigemptyset (&none);
  CHECK (sigtimedwait (&none, NULL, &timeout) < 0 && errno == EAGAIN);
}

static void
time_out_semaphore (void)
{
  int id = semget (IPC_PRIVATE, 1, 0600);
  int result = semtimedop (id, &(struct sembuf){ .sem_op = -1 }, 1, &timeout), error = errno;

  semctl (id, 0, IPC_RMID);
  CHECK (result < 0 && error == EAGAIN);
}

static void
time_out_aio (void)
{
  aio_context_t context = 0;

  if (syscall (SYS_io_setup, 1, &context) != 0)
    time_out_epoll ();
  else
    CHECK (syscall (SYS_io_getevents, context, 1, 1, &(struct io_event){ 0 }, &timeout) == 0);
}

static void
time_out_recv (void)
{
  set_socket_timeout (sockets[0], SO_RCVTIMEO);
  CHECK (recv (sockets[0], block, 1, 0) < 0 && errno == EAGAIN);
}

static void
time_out_accept (void)
{
  int fd = socket (AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr any = { .sa_family = AF_UNIX };

  CHECK (bind (fd, &any, sizeof any.sa_family) == 0 && listen (fd, 1) == 0);
  set_socket_timeout (fd, SO_RCVTIMEO);
  CHECK (accept (fd, NULL, NULL) < 0 && errno == EAGAIN);
}

static void
time_out_half_sent (void)
{
  ssize_t n;

  set_socket_timeout (sockets[0], SO_SNDTIMEO);
  n = write (sockets[0], block, BLOCK_BYTES);
  CHECK (n > 0 && n < BLOCK_BYTES);
}

/* The byte comes long before the timeout. */
static void
receive_in_time (void)
{
  if (is_new_child () && usleep (timeout_ms * 1000) == 0 && write (sockets[1], "x", 1) == 1)
    pause ();
  timeout.tv_sec = 1000;
  set_socket_timeout (sockets[0], SO_RCVTIMEO);
  CHECK (read (sockets[0], block, 2) == 1 && block[0] == 'x');
}

/* Transfers, with a peer that takes its time */

static void
fill_block (void)
{
  for (int i = 0; i < BLOCK_BYTES; i++)
    block[i] = (char) (i % 251);
}

static void
check_block (void)
{
  for (int i = 0; i < BLOCK_BYTES; i++)
    CHECK (block[i] == (char) (i % 251));
}

/* The reader answers with a byte if it has got the block as it should be. */
static void
send_slowly (int read_fd, ssize_t (*send_block) (void))
{
  int answer[2];

  CHECK (pipe (answer) == 0);
  if (is_new_child ())
    {
      ssize_t n = 0;

      for (int at = 0; at < BLOCK_BYTES && n >= 0 && usleep (timeout_ms * 1000 / N_CHUNKS) == 0;
           at += n)
        n = read (read_fd, block + at, BLOCK_BYTES / N_CHUNKS);
      check_block ();
      CHECK (write (answer[1], "", 1) == 1);
      pause ();
    }
  close (answer[1]);
  fill_block ();
  CHECK (send_block () == BLOCK_BYTES);
  CHECK (read (answer[0], block, 1) == 1);
}

static struct iovec parts[] = {
  { .iov_base = block, .iov_len = 1000 },
  { .iov_base = block + 1000, .iov_len = BLOCK_BYTES / 2 - 1000 },
  { .iov_base = block + BLOCK_BYTES / 2, .iov_len = BLOCK_BYTES / 2 },
};
static struct msghdr message = { .msg_iov = parts, .msg_iovlen = 3 };

static ssize_t
write_block (void)
{
  return write (sockets[1], block, BLOCK_BYTES);
}

static ssize_t
write_parts (void)
{
  return writev (sockets[1], parts, 3);
}

static ssize_t
write_many_parts (void)
{
  static struct iovec many[1024];

  for (size_t i = 0; i < 1024; i++)
    many[i] = (struct iovec){ .iov_base = block + i * 1024, .iov_len = 1024 };
  return writev (sockets[1], many, 1024);
}

static ssize_t
write_parts_at_end (void)
{
  return pwritev2 (sockets[1], parts, 3, -1, 0);
}

static ssize_t
send_message (void)
{
  return sendmsg (sockets[1], &message, 0);
}

static ssize_t
send_file (void)
{
  int fd = memfd_create ("block", 0);

  CHECK (write (fd, block, BLOCK_BYTES) == BLOCK_BYTES);
  return sendfile (sockets[1], fd, &(off_t){ 0 }, BLOCK_BYTES);
}

static ssize_t
splice_pipe (void)
{
  int ends[2];

  CHECK (pipe (ends) == 0 && fcntl (ends[1], F_SETPIPE_SZ, BLOCK_BYTES) >= BLOCK_BYTES);
  CHECK (write (ends[1], block, BLOCK_BYTES) == BLOCK_BYTES);
  return splice (ends[0], NULL, sockets[1], NULL, (size_t) 2 * BLOCK_BYTES, 0);
}

#define SENDER(function)                                                                           \
  static void slowly_##function (void) { send_slowly (sockets[0], function); }

SENDER (write_block)
SENDER (write_parts)
SENDER (write_many_parts)
SENDER (write_parts_at_end)
SENDER (send_message)
SENDER (send_file)
SENDER (splice_pipe)

static void
slowly_write_to_pipe (void)
{
  CHECK (pipe (sockets) == 0);
  send_slowly (sockets[0], write_block);
}

static void
start_slow_writer (void)
{
  const ssize_t size = BLOCK_BYTES / N_CHUNKS;

  if (!is_new_child ())
    return;
  fill_block ();
  for (int i = 0; i < N_CHUNKS && usleep (timeout_ms * 1000 / N_CHUNKS) == 0; i++)
    CHECK (write (sockets[1], block + i * size, size) == size);
  pause ();
}

static void
slowly_receive_all (void)
{
  start_slow_writer ();
  CHECK (recv (sockets[0], block, BLOCK_BYTES, MSG_WAITALL) == BLOCK_BYTES);
  check_block ();
}

static void
slowly_receive_message (void)
{
  start_slow_writer ();
  CHECK (recvmsg (sockets[0], &message, MSG_WAITALL) == BLOCK_BYTES);
  check_block ();
}

static const Call calls[] = {
  { .name = "epoll_wait", .make = time_out_epoll, .has_timeout = 1 },
  { .name = "sigtimedwait", .make = time_out_sigtimedwait, .has_timeout = 1 },
  { .name = "semtimedop", .make = time_out_semaphore, .has_timeout = 1 },
  { .name = "io_getevents", .make = time_out_aio, .has_timeout = 1 },
  { .name = "recv", .make = time_out_recv, .has_timeout = 1 },
  { .name = "accept", .make = time_out_accept, .has_timeout = 1 },
  { .name = "half-sent", .make = time_out_half_sent, .has_timeout = 1 },
  { .name = "in-time", .make = receive_in_time },
  { .name = "write", .make = slowly_write_block },
  { .name = "pipe", .make = slowly_write_to_pipe },
  { .name = "writev", .make = slowly_write_parts },
  { .name = "many-parts", .make = slowly_write_many_parts, .needs_tracer = 1 },
  { .name = "pwritev2", .make = slowly_write_parts_at_end },
  { .name = "sendmsg", .make = slowly_send_message },
  { .name = "sendfile", .make = slowly_send_file },
  { .name = "splice", .make = slowly_splice_pipe },
  { .name = "waitall", .make = slowly_receive_all },
  { .name = "recvmsg", .make = slowly_receive_message },
};

int
main (int argc, char **argv)
{
  const Call *call = NULL;
  double start;

  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    if (argc == 1)
      puts (calls[i].name);
    else if (strcmp (argv[1], calls[i].name) == 0)
      call = &calls[i];
  if (!call)
    return argc > 1;

  timeout =
      (struct timespec){ .tv_sec = timeout_ms / 1000, .tv_nsec = timeout_ms % 1000 * 1000000 };
  CHECK (socketpair (AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  if (argc > 2 && !call->needs_tracer)
    start_killer ((pid_t) strtol (argv[2], NULL, 10));
  else
    start_pesterers ();
  start = get_ms ();
  call->make ();
  /* A socket's timeout is counted in ticks, of which the first may be nearly over. */
  CHECK (!call->has_timeout || get_ms () - start >= timeout_ms - 10);
  printf ("%s ended after %.0f ms\n", call->name, get_ms () - start);
  return 0;
}
