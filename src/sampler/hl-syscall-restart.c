/* A call that failed with EINTR gets the error code that has the kernel restart it. One that needs
 * other arguments, as its timeout or its transfer is partly used up, is rewound and followed to its
 * exit, where the program gets back its own registers and the combined result. */

#include "sampler/hl-syscall-restart.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

/* The kernel's own code for "make the call again, unless a signal handler runs first". */
#define ERESTARTNOHAND 514
/* The range of all such codes, which a tracer sees and a program never does. */
#define FIRST_RESTART_CODE 512
#define LAST_RESTART_CODE 516
#define MEMORY_DEVICES 1 /* the major number of /dev/zero and /dev/urandom */
/* Linux moves no more than this in one call. */
#define MAX_TRANSFER_BYTES 0x7ffff000
/* Waking only to be stopped takes less processor time than this. */
#define WAKING_NS 100000
/* The position of the timeout, in milliseconds, among the arguments of epoll_wait(). */
#define EPOLL_TIMEOUT 3

/* Whether the program has a handler for the signal, which would have woken it without tracing too.
 * `signal_number` may be 0, for none. */
static gboolean
is_caught (const HlTracee *thread, int signal_number)
{
  g_autofree char *status = NULL;
  guint64 caught;

  if (signal_number == 0)
    return FALSE;
  status = hl_procfs_read (thread->tid, "status", NULL);
  caught = hl_procfs_find_field (status, "SigCgt", 16);
  return (caught >> (signal_number - 1) & 1) != 0;
}

static char *
dup_fd_path (const HlTracee *thread, guint64 fd)
{
  return g_strdup_printf ("/proc/%d/fd/%d", thread->tid, (int) fd);
}

/* The result has a mode of 0 if the thread has no such descriptor. */
static struct stat
stat_fd (const HlTracee *thread, guint64 fd)
{
  g_autofree char *path = dup_fd_path (thread, fd);
  struct stat info;

  return stat (path, &info) == 0 ? info : (struct stat){ 0 };
}

static gboolean
is_memory_device (const HlTracee *thread, guint64 fd)
{
  struct stat info = stat_fd (thread, fd);

  return S_ISCHR (info.st_mode) && major (info.st_rdev) == MEMORY_DEVICES;
}

/* Whether a write to the descriptor may wait for a reader. */
static gboolean
is_channel (const HlTracee *thread, guint64 fd)
{
  mode_t mode = stat_fd (thread, fd).st_mode;

  return mode != 0 && !S_ISREG (mode);
}

/* Whether the descriptor is a stream socket. A datagram that is shorter than asked for is whole,
 * even with MSG_WAITALL. */
static gboolean
is_stream (const HlTracee *thread, guint64 fd)
{
  static const char *const protocols[] = {
    "TCP", "TCPv6", "MPTCP", "MPTCPv6", "UNIX-STREAM", NULL
  };
  g_autofree char *path = dup_fd_path (thread, fd);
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

/* Makes the second and third argument of `rest` the first bytes that have not been moved, in a list
 * of buffers at address `list`. Returns FALSE if there are none. */
static gboolean
find_next_buffer (const HlTracee *thread,
                  guint64 list,
                  guint64 length,
                  guint64 n_moved,
                  HlSyscall *rest)
{
  struct iovec buffers[IOV_MAX];
  gsize n = hl_read_memory (thread->tid, list, buffers, MIN (length, IOV_MAX) * sizeof *buffers)
            / sizeof *buffers;
  guint64 offset = n_moved;

  for (gsize i = 0; i < n; i++)
    {
      if (offset < buffers[i].iov_len)
        {
          rest->arguments[1] = GPOINTER_TO_SIZE (buffers[i].iov_base) + offset;
          rest->arguments[2] = MIN (buffers[i].iov_len - offset, MAX_TRANSFER_BYTES - n_moved);
          return rest->arguments[2] > 0;
        }
      offset -= buffers[i].iov_len;
    }
  return FALSE;
}

/* Clears the last two arguments of sendto() or recvfrom(), which are the peer's address. */
static void
clear_peer (HlSyscall *call)
{
  call->arguments[4] = 0;
  call->arguments[5] = 0;
}

/* If the call, left alone, might have gone on to move more bytes, makes `rest` one that does. The
 * program's memory is never written, so a list of buffers goes on with one of them at a time. */
static gboolean
plan_rest (const HlTracee *thread, const HlSyscall *call, HlSyscall *rest)
{
  const guint64 *arguments = call->arguments;
  guint64 fd = arguments[0];
  guint64 n_moved = call->result;
  struct msghdr message;

  if (call->result <= 0)
    return FALSE;
  *rest = *call;

  switch (call->number)
    {
    case SYS_getrandom: /* buffer, count */
      rest->arguments[0] += n_moved;
      return shorten (&rest->arguments[1], n_moved);
    case SYS_read:
      return advance_buffer (rest, n_moved) && is_memory_device (thread, fd);
    case SYS_write:
      return advance_buffer (rest, n_moved) && is_channel (thread, fd);
    case SYS_sendto:
      return advance_buffer (rest, n_moved);
    case SYS_recvfrom: /* fd, buffer, count, flags */
      if ((arguments[3] & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL)
        return FALSE;
      clear_peer (rest);
      return advance_buffer (rest, n_moved) && is_stream (thread, fd);
    case SYS_sendfile: /* fd, source, offset, count */
      /* The kernel has moved the offset on. Into a pipe it sends only what fits. */
      return shorten (&rest->arguments[3], n_moved)
             && S_ISREG (stat_fd (thread, arguments[1]).st_mode)
             && !S_ISFIFO (stat_fd (thread, fd).st_mode);
    case SYS_writev: /* fd, list, length */
      rest->number = SYS_write;
      return find_next_buffer (thread, arguments[1], arguments[2], n_moved, rest)
             && is_channel (thread, fd);
    case SYS_sendmsg: /* fd, message, flags */
      if (hl_read_memory (thread->tid, arguments[1], &message, sizeof message) != sizeof message)
        return FALSE;
      /* The control messages went with the first byte, so sendto() can do the rest. */
      rest->number = SYS_sendto;
      rest->arguments[3] = arguments[2];
      clear_peer (rest);
      return find_next_buffer (thread, GPOINTER_TO_SIZE (message.msg_iov), message.msg_iovlen,
                               n_moved, rest)
             && is_stream (thread, fd);
    default:
      return FALSE;
    }
}

/* Has the thread make `call` when it is resumed, and keeps `original` to be put back afterwards. */
static void
prepare_call (HlTracee *thread, const HlRegisters *original, const HlSyscall *call)
{
  HlRegisters changed = *original;

  thread->restart.stage = HL_RESTART_PREPARED;
  thread->restart.original = *original;
  hl_arch_rewind_to_syscall (&changed, call);
  hl_arch_write_registers (thread->tid, &changed);
}

/* Whether the thread has run only once since it was last seen blocked, and only to be stopped. */
static gboolean
has_just_woken (const HlTracee *thread)
{
  HlSchedule now;

  if (!hl_procfs_read_schedule (thread->schedule_fd, &now))
    return FALSE;
  return now.n_slices == thread->schedule.n_slices + 1
         && now.cpu_ns - thread->schedule.cpu_ns <= WAKING_NS;
}

/* Returns when an epoll_wait() would have timed out. Returns 0 for any other call, and unless this
 * is surely the wait that was seen before, and it has time left. */
static gint64
find_deadline_ns (const HlTracee *thread, const HlSyscall *call, guint64 sp)
{
  int timeout_ms = (int) call->arguments[EPOLL_TIMEOUT];
  gint64 deadline_ns = thread->blocked_since_ns + timeout_ms * HL_NS_PER_MS;
  gboolean is_same_wait =
      thread->wait.is_blocked && thread->blockage.sp == sp
      && thread->blockage.arguments[EPOLL_TIMEOUT] == call->arguments[EPOLL_TIMEOUT];

  if (hl_arch_modernize_syscall (call->number) != SYS_epoll_pwait || timeout_ms <= 0)
    return 0;
  if (thread->restart.deadline_ns)
    return thread->restart.deadline_ns;
  if (!is_same_wait || deadline_ns <= hl_get_time_ns () || !has_just_woken (thread))
    return 0;
  return deadline_ns;
}

/* Restarts a call that failed with EINTR; with only the rest of its timeout, if `may_change_call`.
 */
static void
restart_failed_call (HlTracee *thread, const HlRegisters *registers, gboolean may_change_call)
{
  HlSyscall call = hl_arch_get_syscall (registers);
  HlRegisters restarting = *registers;
  gint64 deadline_ns = 0;

  if (may_change_call)
    deadline_ns = find_deadline_ns (thread, &call, hl_arch_get_stack_pointer (registers));
  thread->restart.deadline_ns = deadline_ns;
  hl_arch_set_syscall_result (&restarting, -ERESTARTNOHAND);
  if (deadline_ns == 0)
    {
      hl_arch_write_registers (thread->tid, &restarting);
      return;
    }
  call.arguments[EPOLL_TIMEOUT] = MAX (deadline_ns - hl_get_time_ns (), 0) / HL_NS_PER_MS + 1;
  prepare_call (thread, &restarting, &call);
}

void
hl_restart_cancel (HlTracee *thread)
{
  if (thread->restart.stage == HL_RESTART_PREPARED)
    hl_arch_write_registers (thread->tid, &thread->restart.original);
  thread->restart = (HlRestart){ .stage = HL_RESTART_NONE };
}

void
hl_restart_handle_wakeup (HlTracee *thread, const HlRegisters *registers, int signal_number)
{
  /* A call that is changed must be followed to its exit, so the thread must stay traced. */
  gboolean stays_traced = !thread->process->is_detaching;
  HlSyscall call = hl_arch_get_syscall (registers);
  HlSyscall rest;

  if (thread->restart.stage != HL_RESTART_NONE)
    {
      if (!stays_traced || is_caught (thread, signal_number))
        hl_restart_cancel (thread);
      return;
    }
  /* close() has given up its descriptor even when it fails, so it must never be repeated. */
  if (call.number < 0 || call.number == SYS_close)
    return;

  if (call.result == -EINTR)
    restart_failed_call (thread, registers, stays_traced && !is_caught (thread, signal_number));
  else if (stays_traced && plan_rest (thread, &call, &rest) && !is_caught (thread, signal_number))
    prepare_call (thread, registers, &rest);
}

void
hl_restart_handle_syscall_stop (HlTracee *thread, HlRegisters *registers)
{
  if (thread->restart.stage == HL_RESTART_PREPARED)
    {
      thread->restart.stage = HL_RESTART_ENTERED;
      return;
    }
  if (thread->restart.stage == HL_RESTART_ENTERED)
    {
      gint64 result = hl_arch_get_syscall (registers).result;
      gint64 n_moved_before = hl_arch_get_syscall (&thread->restart.original).result;
      gboolean was_woken =
          result == -EINTR || (result <= -FIRST_RESTART_CODE && result >= -LAST_RESTART_CODE);

      *registers = thread->restart.original;
      hl_arch_set_syscall_result (registers,
                                  n_moved_before > 0 ? n_moved_before + MAX (result, 0) : result);
      hl_arch_write_registers (thread->tid, registers);
      thread->restart.stage = HL_RESTART_NONE;
      if (!was_woken)
        thread->restart.deadline_ns = 0;
      if (!was_woken && result <= 0)
        return;
    }
  /* This stop may have used up the interrupt that woke the thread, so that no other follows. */
  hl_restart_handle_wakeup (thread, registers, 0);
}

gboolean
hl_restart_is_possible (const HlBlockage *blockage)
{
  switch (blockage->number)
    {
    case SYS_writev:
    case SYS_pwritev2:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_recvmmsg:
    case SYS_sendfile:
    case SYS_splice:
    case SYS_io_getevents:
    case SYS_io_uring_enter:
    case SYS_close:
      return FALSE;
    case SYS_recvmsg:
      return !(blockage->arguments[2] & MSG_WAITALL);
    default:
      return TRUE;
    }
}
