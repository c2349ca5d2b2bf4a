/* The rest is always the same call with other arguments. The program's own lists of buffers are
 * never written to, but copied. */

#include "sampler/calls/hl-transfers.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#define MEMORY_DEVICES 1 /* the major number of /dev/zero and /dev/urandom */
/* Linux moves no more than this in one call. */
#define MAX_TRANSFER_BYTES 0x7ffff000
/* The copy lies on the thread's stack, which may be a coroutine's, with little room. */
#define MAX_COPIED_BUFFERS 8

static gboolean
is_memory_device (int tid, guint64 fd)
{
  struct statx info = hl_procfs_stat_fd (tid, fd);

  return S_ISCHR (info.stx_mode) && info.stx_rdev_major == MEMORY_DEVICES;
}

/* Whether a write to the descriptor may wait for a reader. */
static gboolean
is_channel (int tid, guint64 fd)
{
  mode_t mode = hl_procfs_stat_fd (tid, fd).stx_mode;

  return mode != 0 && !S_ISREG (mode) && !S_ISBLK (mode);
}

/* Whether the descriptor is a stream socket. A datagram that is shorter than asked for is whole,
 * even with MSG_WAITALL. */
static gboolean
is_stream (int tid, guint64 fd)
{
  static const char *const protocols[] = {
    "TCP", "TCPv6", "MPTCP", "MPTCPv6", "UNIX-STREAM", NULL
  };
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd/%d", tid, (int) fd);
  char name[32] = "";

  getxattr (path, "system.sockprotoname", name, sizeof name - 1);
  return g_strv_contains (protocols, name);
}

/* Takes the bytes that were moved off a call's count. Returns whether any are left. */
static gboolean
shorten (guint64 *count, guint64 n_moved)
{
  guint64 wanted = MIN (*count, MAX_TRANSFER_BYTES);

  *count = wanted - n_moved;
  return n_moved < wanted;
}

/* Moves on a call that takes a buffer as its second argument and a count as its third. Returns
 * whether any bytes are left. */
static gboolean
advance_buffer (HlSyscall *rest, guint64 n_moved)
{
  rest->arguments[1] += n_moved;
  return shorten (&rest->arguments[2], n_moved);
}

/* Replaces the address and the length of a list of buffers with those of what has not been moved.
 * Returns FALSE if that is nothing. */
static gboolean
advance_list (int tid, guint64 *list, guint64 *length, HlSyscall *rest, HlInjection *injection)
{
  struct iovec buffers[IOV_MAX];
  gsize n = hl_read_memory (tid, *list, buffers, MIN (*length, IOV_MAX) * sizeof *buffers)
            / sizeof *buffers;
  guint64 offset = rest->result;
  gsize first = 0;

  while (first < n && offset >= buffers[first].iov_len)
    offset -= buffers[first++].iov_len;
  if (first == n || rest->result >= MAX_TRANSFER_BYTES)
    return FALSE;
  buffers[first].iov_base = (char *) buffers[first].iov_base + offset;
  buffers[first].iov_len -= offset;

  *length = MIN (n - first, MAX_COPIED_BUFFERS);
  rest->result = 0;
  for (gsize i = first; i < first + *length; i++)
    rest->result += (gint64) buffers[i].iov_len;
  if (injection)
    *list = hl_injection_push_data (injection, buffers + first, *length * sizeof *buffers);
  return TRUE;
}

/* Clears the last two arguments of sendto() or recvfrom(), which are the peer's address. */
static void
clear_peer (HlSyscall *call)
{
  call->arguments[4] = 0;
  call->arguments[5] = 0;
}

/* A call that does not wait is short whenever it must be, and never because of a signal. */
static gboolean
never_waits (int tid, const HlSyscall *call)
{
  static const char label[] = "flags:";
  guint64 fd = call->arguments[call->number == SYS_splice ? 2 : 0];
  g_autofree char *name = g_strdup_printf ("fdinfo/%d", (int) fd);
  g_autofree char *info = NULL;
  const char *flags;

  if (call->number == SYS_getrandom || call->number == SYS_io_getevents || !is_channel (tid, fd)
      || is_memory_device (tid, fd))
    return FALSE;
  info = hl_procfs_read (tid, name, NULL);
  flags = info ? strstr (info, label) : NULL;
  return flags && (g_ascii_strtoull (flags + strlen (label), NULL, 8) & O_NONBLOCK);
}

/* Whether a read with these flags waits until its buffers are full. */
static gboolean
waits_for_all (guint64 flags)
{
  return (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
}

/* Moves on sendmsg() or recvmsg(). The peer's address and the control messages that are sent went
 * with the first byte. Those that are received may come with any, and end the call. */
static gboolean
advance_message (int tid, HlSyscall *rest, HlInjection *injection)
{
  struct msghdr message;
  guint64 list, length;

  if (hl_read_memory (tid, rest->arguments[1], &message, sizeof message) != sizeof message
      || (rest->number == SYS_recvmsg && message.msg_control))
    return FALSE;
  list = GPOINTER_TO_SIZE (message.msg_iov);
  length = message.msg_iovlen;
  if (!advance_list (tid, &list, &length, rest, injection) || !is_stream (tid, rest->arguments[0]))
    return FALSE;
  message = (struct msghdr){ .msg_iov = GSIZE_TO_POINTER (list), .msg_iovlen = length };
  if (injection)
    rest->arguments[1] = hl_injection_push_data (injection, &message, sizeof message);
  return TRUE;
}

/* Plans the rest of sendmmsg() or recvmmsg(), which count messages. */
static gboolean
advance_messages (HlSyscall *rest, guint64 n_moved)
{
  rest->arguments[1] += n_moved * sizeof (struct mmsghdr);
  rest->arguments[2] = MIN ((guint32) rest->arguments[2], IOV_MAX);
  return shorten (&rest->arguments[2], n_moved);
}

static gboolean
plan (int tid, const HlSyscall *call, HlSyscall *rest, HlInjection *injection)
{
  const guint64 *arguments = call->arguments;
  guint64 fd = arguments[0];
  guint64 n_moved = call->result;

  /* Where a call has the address of an offset, the kernel has moved that offset on. */
  switch (call->number)
    {
    case SYS_getrandom: /* buffer, count */
      rest->arguments[0] += n_moved;
      return shorten (&rest->arguments[1], n_moved);
    case SYS_read:
    case SYS_pread64:
      return advance_buffer (rest, n_moved) && is_memory_device (tid, fd);
    case SYS_readv: /* fd, list, length */
    case SYS_preadv:
    case SYS_preadv2:
      return is_memory_device (tid, fd)
             && advance_list (tid, &rest->arguments[1], &rest->arguments[2], rest, injection);
    case SYS_write:
      return advance_buffer (rest, n_moved) && is_channel (tid, fd);
    case SYS_writev: /* fd, list, length */
    case SYS_pwritev2:
      return advance_list (tid, &rest->arguments[1], &rest->arguments[2], rest, injection)
             && is_channel (tid, fd);
    case SYS_sendto:
      return advance_buffer (rest, n_moved);
    case SYS_recvfrom: /* fd, buffer, count, flags */
      clear_peer (rest);
      return waits_for_all (arguments[3]) && advance_buffer (rest, n_moved) && is_stream (tid, fd);
    case SYS_sendmsg: /* fd, message, flags */
      return advance_message (tid, rest, injection);
    case SYS_recvmsg:
      return waits_for_all (arguments[2]) && advance_message (tid, rest, injection);
    case SYS_sendmmsg: /* fd, messages, count, flags */
      return advance_messages (rest, n_moved) && !is_stream (tid, fd);
    case SYS_recvmmsg:
      /* The kernel keeps the error that ended the call for the next one, so there must be one. */
      if (arguments[3] & MSG_WAITFORONE)
        rest->arguments[3] |= MSG_DONTWAIT;
      return advance_messages (rest, n_moved);
    case SYS_sendfile: /* fd, source, offset, count */
      /* Into a pipe it sends only what fits. */
      return shorten (&rest->arguments[3], n_moved)
             && S_ISREG (hl_procfs_stat_fd (tid, arguments[1]).stx_mode)
             && !S_ISFIFO (hl_procfs_stat_fd (tid, fd).stx_mode);
    case SYS_copy_file_range: /* source, offset, fd, offset, count, flags */
      return shorten (&rest->arguments[4], n_moved);
    case SYS_splice: /* the same */
      /* It moves what a pipe holds, and does not wait for more. */
      rest->arguments[5] |= SPLICE_F_NONBLOCK;
      return shorten (&rest->arguments[4], n_moved)
             && S_ISFIFO (hl_procfs_stat_fd (tid, fd).stx_mode);
    case SYS_io_getevents: /* context, least, most, events, timeout */
      rest->arguments[2] -= n_moved;
      rest->arguments[3] += n_moved * sizeof (struct io_event);
      return shorten (&rest->arguments[1], n_moved);
    case SYS_io_uring_enter: /* fd, how many to submit, how many to wait for, flags */
      /* It counts what it has submitted, whatever ends its wait. */
      rest->arguments[1] = 0;
      return n_moved == (guint32) arguments[1] && (guint32) arguments[2] > 0
             && (arguments[3] & IORING_ENTER_GETEVENTS);
    default:
      return FALSE;
    }
}

gboolean
hl_transfer_plan_rest (int tid, const HlSyscall *call, HlSyscall *rest, HlInjection *injection)
{
  *rest = *call;
  return call->result > 0 && plan (tid, call, rest, injection) && !never_waits (tid, call);
}
