/* A timeout is an argument, in milliseconds or as the address of a timespec; or it is an option of
 * a socket, which is read through a copy of the program's descriptor. */

#include "sampler/calls/hl-timeouts.h"

#include <errno.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/hl-time.h"

/* A longer timeout is as good as none, and would overflow. */
#define MAX_SECONDS G_MAXINT32
/* With any other of its flags, io_uring_enter() has a timeout that is absolute, or lies elsewhere.
 */
#define KNOWN_URING_FLAGS 0x1f

typedef enum
{
  IN_MILLISECONDS,
  IN_TIMESPEC,
  IN_URING_ARGUMENT,
  OF_RECEIVING,
  OF_SENDING,
} Place;

typedef struct
{
  gint64 number;
  Place place;
  guint argument; /* the position of the timeout, or of the socket */
  int error;      /* when the time is up; 0 if the call then returns 0 */
} Rule;

/* clang-format off */
static const Rule rules[] = {
  { .number = SYS_epoll_pwait,     .place = IN_MILLISECONDS,   .argument = 3 },
  { .number = SYS_epoll_pwait2,    .place = IN_TIMESPEC,       .argument = 3 },
  { .number = SYS_io_getevents,    .place = IN_TIMESPEC,       .argument = 4 },
  { .number = SYS_rt_sigtimedwait, .place = IN_TIMESPEC,       .argument = 2, .error = EAGAIN },
  { .number = SYS_semtimedop,      .place = IN_TIMESPEC,       .argument = 3, .error = EAGAIN },
  { .number = SYS_io_uring_enter,  .place = IN_URING_ARGUMENT, .argument = 4, .error = ETIME },
  { .number = SYS_accept,   .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_accept4,  .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_read,     .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_readv,    .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_preadv2,  .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_recvfrom, .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_recvmsg,  .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_recvmmsg, .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_splice,   .place = OF_RECEIVING, .error = EAGAIN },
  { .number = SYS_splice,   .place = OF_SENDING,   .error = EAGAIN, .argument = 2 },
  { .number = SYS_connect,  .place = OF_SENDING,   .error = EINPROGRESS },
  { .number = SYS_write,    .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_writev,   .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_pwritev2, .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_sendto,   .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_sendmsg,  .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_sendmmsg, .place = OF_SENDING,   .error = EAGAIN },
  { .number = SYS_sendfile, .place = OF_SENDING,   .error = EAGAIN },
};
/* clang-format on */

/* Each of these returns 0 for no timeout. */

static gint64
read_timespec_ns (int tid, guint64 address)
{
  struct timespec time = { 0 };

  if (address != 0)
    hl_read_memory (tid, address, &time, sizeof time);
  return time.tv_sec < MAX_SECONDS ? hl_timespec_to_ns (time) : 0;
}

static gint64
read_socket_timeout_ns (int pid, int fd, int option)
{
  int process_fd = (int) syscall (SYS_pidfd_open, pid, 0);
  int copy = (int) syscall (SYS_pidfd_getfd, process_fd, fd, 0);
  struct timeval time = { 0 };

  getsockopt (copy, SOL_SOCKET, option, &time, &(socklen_t){ sizeof time });
  close (copy);
  close (process_fd);
  return time.tv_sec < MAX_SECONDS ? hl_timeval_to_ns (time) : 0;
}

static struct io_uring_getevents_arg
read_uring_argument (int tid, const HlSyscall *call)
{
  struct io_uring_getevents_arg argument = { 0 };
  guint32 flags = call->arguments[3];

  if ((flags & IORING_ENTER_EXT_ARG) && !(flags & ~KNOWN_URING_FLAGS))
    hl_read_memory (tid, call->arguments[4], &argument, sizeof argument);
  return argument;
}

static HlTimeout
read_timeout (const HlTracee *thread, const HlSyscall *call, const Rule *rule)
{
  HlTimeout timeout = { .result = -rule->error };
  guint64 value = call->arguments[rule->argument];

  if (rule->place == IN_MILLISECONDS)
    timeout.length_ns = (int) value * HL_NS_PER_MS;
  else if (rule->place == IN_TIMESPEC)
    timeout.length_ns = read_timespec_ns (thread->tid, value);
  else if (rule->place == IN_URING_ARGUMENT)
    timeout.length_ns = read_timespec_ns (thread->tid, read_uring_argument (thread->tid, call).ts);
  else if (S_ISSOCK (hl_procfs_stat_fd (thread->tid, value).stx_mode))
    {
      gboolean is_sending = rule->place == OF_SENDING;

      timeout.socket_fd = (int) value;
      timeout.socket_events = is_sending ? POLLOUT : POLLIN;
      timeout.length_ns = read_socket_timeout_ns (thread->process->pid, (int) value,
                                                  is_sending ? SO_SNDTIMEO : SO_RCVTIMEO);
    }
  return timeout;
}

/* Returns the first rule for a call that comes after `previous`, which may be NULL; or NULL. */
static const Rule *
find_rule (const HlSyscall *call, const Rule *previous)
{
  for (const Rule *rule = previous ? previous + 1 : rules; rule < rules + G_N_ELEMENTS (rules);
       rule++)
    if (rule->number == hl_arch_modernize_syscall (call->number))
      return rule;
  return NULL;
}

gboolean
hl_timeout_find (const HlTracee *thread, const HlSyscall *call, HlTimeout *timeout)
{
  for (const Rule *rule = find_rule (call, NULL); rule; rule = find_rule (call, rule))
    {
      *timeout = read_timeout (thread, call, rule);
      if (timeout->length_ns > 0)
        return TRUE;
    }
  return FALSE;
}

void
hl_timeout_shorten (const HlTracee *thread,
                    const HlTimeout *timeout,
                    gint64 left_ns,
                    HlSyscall *call,
                    HlInjection *injection)
{
  const Rule *rule = find_rule (call, NULL);
  struct timespec left = hl_ns_to_timespec (left_ns);
  guint64 left_address = hl_injection_push_data (injection, &left, sizeof left);

  if (rule->place == IN_MILLISECONDS)
    call->arguments[rule->argument] = (left_ns + HL_NS_PER_MS - 1) / HL_NS_PER_MS;
  else if (rule->place == IN_TIMESPEC)
    call->arguments[rule->argument] = left_address;
  else if (rule->place == IN_URING_ARGUMENT)
    {
      struct io_uring_getevents_arg argument = read_uring_argument (thread->tid, call);

      argument.ts = left_address;
      call->arguments[rule->argument] =
          hl_injection_push_data (injection, &argument, sizeof argument);
    }
  else
    {
      struct pollfd wanted = { .fd = timeout->socket_fd, .events = timeout->socket_events };
      guint64 wanted_address = hl_injection_push_data (injection, &wanted, sizeof wanted);

      *call = (HlSyscall){ .number = SYS_ppoll, .arguments = { wanted_address, 1, left_address } };
    }
}
