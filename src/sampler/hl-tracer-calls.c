/* An interrupt wakes a thread as a signal does, and so does a signal that an untraced thread would
 * never have seen. The kernel restarts most system calls by itself. The others fail with EINTR, or
 * return having moved only part of their bytes; they are made again here. */

#include "sampler/hl-tracer-private.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

/* The kernel's own code for "make the call again, unless a signal handler runs first". */
#define ERESTARTNOHAND 514
#define SYSCALL_INSTRUCTION_BYTES 2
#define MEMORY_DEVICES 1 /* the major number of /dev/zero and /dev/urandom */
/* No call moves more. */
#define MAX_TRANSFER_BYTES 0x7ffff000
/* Waking only to be stopped takes less processor time than this. */
#define WAKING_NS 100000

static void
set_registers (const HlTracee *thread, const HlRegisters *registers)
{
  hl_ptrace (PTRACE_SETREGS, thread->tid, GPOINTER_TO_SIZE (registers));
}

static gboolean
is_caught (const HlTracee *thread, int signal_number)
{
  g_autofree char *status = hl_procfs_read (thread->tid, "status", NULL);

  return hl_procfs_find_field (status, "SigCgt", 16) >> (signal_number - 1) & 1;
}

static char *
dup_fd_path (const HlTracee *thread, guint64 fd)
{
  return g_strdup_printf ("/proc/%d/fd/%d", thread->tid, (int) fd);
}

/* Its mode is 0 if it is gone. */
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

/* Whether a write to it may wait for a reader. */
static gboolean
is_channel (const HlTracee *thread, guint64 fd)
{
  mode_t mode = stat_fd (thread, fd).st_mode;

  return mode != 0 && !S_ISREG (mode);
}

/* A datagram that is shorter than asked for is whole, even with MSG_WAITALL. */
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
shorten (unsigned long long *count, guint64 n_moved)
{
  guint64 wanted = MIN (*count, MAX_TRANSFER_BYTES);

  *count = wanted - n_moved;
  return n_moved < wanted;
}

/* Points the second and third argument at what is left of the first buffer that a list has not
 * moved. Returns FALSE if there is none. */
static gboolean
find_next_buffer (const HlTracee *thread, guint64 list, guint64 length, HlRegisters *rest)
{
  struct iovec buffers[IOV_MAX];
  gsize n = hl_read_memory (thread->tid, list, buffers, MIN (length, IOV_MAX) * sizeof *buffers)
            / sizeof *buffers;
  guint64 offset = rest->rax;

  for (gsize i = 0; i < n; offset -= buffers[i++].iov_len)
    if (offset < buffers[i].iov_len)
      {
        rest->rsi = GPOINTER_TO_SIZE (buffers[i].iov_base) + offset;
        rest->rdx = MIN (buffers[i].iov_len - offset, MAX_TRANSFER_BYTES - rest->rax);
        return rest->rdx > 0;
      }
  return FALSE;
}

/* If the call, left alone, might have gone on to move more bytes, makes `rest` one that does. The
 * program's memory is never written, so a list of buffers goes on with one of them at a time. */
static gboolean
plan_rest (const HlTracee *thread, const HlRegisters *call, HlRegisters *rest)
{
  struct msghdr message;

  if ((gint64) call->rax <= 0)
    return FALSE;
  *rest = *call;
  if (call->orig_rax == SYS_getrandom)
    rest->rdi += call->rax;
  else if (call->orig_rax != SYS_sendfile)
    rest->rsi += call->rax;

  switch (call->orig_rax)
    {
    case SYS_getrandom:
      return shorten (&rest->rsi, call->rax);
    case SYS_read:
      return shorten (&rest->rdx, call->rax) && is_memory_device (thread, call->rdi);
    case SYS_write:
      return shorten (&rest->rdx, call->rax) && is_channel (thread, call->rdi);
    case SYS_sendto:
      return shorten (&rest->rdx, call->rax);
    case SYS_recvfrom:
      rest->r8 = rest->r9 = 0;
      return (call->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL
             && shorten (&rest->rdx, call->rax) && is_stream (thread, call->rdi);
    case SYS_sendfile:
      /* The kernel has moved the offset on. Into a pipe it sends only what fits. */
      return shorten (&rest->r10, call->rax) && S_ISREG (stat_fd (thread, call->rsi).st_mode)
             && !S_ISFIFO (stat_fd (thread, call->rdi).st_mode);
    case SYS_writev:
      rest->orig_rax = SYS_write;
      return find_next_buffer (thread, call->rsi, call->rdx, rest)
             && is_channel (thread, call->rdi);
    case SYS_sendmsg:
      /* Its control messages went with the first byte. */
      rest->orig_rax = SYS_sendto;
      rest->r10 = call->rdx;
      rest->r8 = rest->r9 = 0;
      return hl_read_memory (thread->tid, call->rsi, &message, sizeof message) == sizeof message
             && find_next_buffer (thread, GPOINTER_TO_SIZE (message.msg_iov), message.msg_iovlen,
                                  rest)
             && is_stream (thread, call->rdi);
    default:
      return FALSE;
    }
}

static void
redo (HlTracee *thread, const HlRegisters *original, HlRegisters *changed)
{
  thread->redo.stage = HL_REDO_PREPARED;
  thread->redo.original = *original;
  changed->rax = changed->orig_rax;
  changed->orig_rax = -1;
  changed->rip -= SYSCALL_INSTRUCTION_BYTES;
  set_registers (thread, changed);
}

/* Returns 0 unless this is surely the wait that was seen before, and it has time left. */
static gint64
find_deadline (const HlTracee *thread, const HlRegisters *call)
{
  gint64 deadline_ns = thread->blocked_since_ns + (int) call->r10 * HL_NS_PER_MS;
  HlSchedule now;

  if ((call->orig_rax != SYS_epoll_wait && call->orig_rax != SYS_epoll_pwait)
      || (int) call->r10 <= 0)
    return 0;
  if (thread->redo.deadline_ns)
    return thread->redo.deadline_ns;
  if (!thread->wait.is_blocked || thread->blockage.sp != call->rsp
      || thread->blockage.arguments[3] != call->r10 || deadline_ns <= hl_get_time_ns ()
      || !hl_procfs_read_schedule (thread->schedule_fd, &now)
      || now.n_slices != thread->schedule.n_slices + 1
      || now.cpu_ns - thread->schedule.cpu_ns > WAKING_NS)
    return 0;
  return deadline_ns;
}

static void
restart (HlTracee *thread, const HlRegisters *call, gboolean may_redo)
{
  HlRegisters again = *call;

  again.rax = -ERESTARTNOHAND;
  thread->redo.deadline_ns = may_redo ? find_deadline (thread, call) : 0;
  if (thread->redo.deadline_ns)
    {
      HlRegisters shorter = *call;

      shorter.r10 = MAX (thread->redo.deadline_ns - hl_get_time_ns (), 0) / HL_NS_PER_MS + 1;
      redo (thread, &again, &shorter);
    }
  else
    set_registers (thread, &again);
}

void
hl_tracee_cancel_redo (HlTracee *thread)
{
  if (thread->redo.stage == HL_REDO_PREPARED)
    set_registers (thread, &thread->redo.original);
  thread->redo = (HlRedo){ HL_REDO_NONE };
}

void
hl_tracee_mend_call (HlTracee *thread, const HlRegisters *registers, int signal_number)
{
  gboolean may_redo = !thread->process->is_leaving;
  HlRegisters rest;

  if (thread->redo.stage != HL_REDO_NONE)
    {
      if (!may_redo || (signal_number && is_caught (thread, signal_number)))
        hl_tracee_cancel_redo (thread);
    }
  else if ((gint64) registers->orig_rax < 0 || registers->orig_rax == SYS_close)
    return;
  else if ((gint64) registers->rax == -EINTR)
    restart (thread, registers, may_redo && !(signal_number && is_caught (thread, signal_number)));
  else if (may_redo && plan_rest (thread, registers, &rest)
           && !(signal_number && is_caught (thread, signal_number)))
    redo (thread, registers, &rest);
}

void
hl_tracee_follow_call (HlTracee *thread, HlRegisters *registers)
{
  gint64 result = (gint64) registers->rax;
  gboolean was_woken = result == -EINTR || (result <= -512 && result >= -516);

  if (thread->redo.stage == HL_REDO_PREPARED)
    {
      thread->redo.stage = HL_REDO_ENTERED;
      return;
    }
  if (thread->redo.stage == HL_REDO_ENTERED)
    {
      gint64 n_moved = (gint64) thread->redo.original.rax;

      *registers = thread->redo.original;
      registers->rax = n_moved > 0 ? n_moved + MAX (result, 0) : result;
      set_registers (thread, registers);
      thread->redo.stage = HL_REDO_NONE;
      if (!was_woken)
        thread->redo.deadline_ns = 0;
      if (!was_woken && result <= 0)
        return;
    }
  /* This stop may have used up the interrupt that woke the thread, so that no other follows. */
  hl_tracee_mend_call (thread, registers, 0);
}

gboolean
hl_blockage_can_be_interrupted (const HlBlockage *blockage)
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
