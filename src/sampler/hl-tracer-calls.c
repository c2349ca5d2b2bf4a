/* An interrupt wakes a thread as a signal does, and so does a signal that an untraced thread would
 * never have seen. The kernel restarts most system calls by itself. The others fail with EINTR, or
 * return having moved only part of their bytes; they are made again here. */

#include "sampler/hl-tracer-private.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

/* The kernel's own code for "make the call again, unless a signal handler runs first". */
#define ERESTARTNOHAND 514
#define SYSCALL_INSTRUCTION_BYTES 2
#define MEMORY_DEVICES 1 /* the major number of /dev/zero and /dev/urandom */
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

/* Whether the call, left alone, might have gone on to move all its bytes. */
static gboolean
is_cut_short (const HlTracee *thread, const HlRegisters *call)
{
  guint64 wanted = call->orig_rax == SYS_getrandom ? call->rsi : call->rdx;
  g_autofree char *path = NULL;
  struct stat info;

  if ((gint64) call->rax <= 0 || call->rax >= wanted)
    return FALSE;
  if (call->orig_rax == SYS_getrandom || call->orig_rax == SYS_sendto)
    return TRUE;
  if (call->orig_rax == SYS_recvfrom && (call->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL)
    return call->r8 == 0; /* one who asks for the sender expects a datagram */
  if (call->orig_rax != SYS_read && call->orig_rax != SYS_write)
    return FALSE;

  path = g_strdup_printf ("/proc/%d/fd/%d", thread->tid, (int) call->rdi);
  if (stat (path, &info) != 0)
    return FALSE;
  return call->orig_rax == SYS_write
             ? !S_ISREG (info.st_mode)
             : S_ISCHR (info.st_mode) && major (info.st_rdev) == MEMORY_DEVICES;
}

static void
redo (HlTracee *thread, const HlRegisters *original, HlRegisters *changed)
{
  thread->redo.stage = HL_REDO_PREPARED;
  thread->redo.original = *original;
  changed->rax = original->orig_rax;
  changed->orig_rax = -1;
  changed->rip -= SYSCALL_INSTRUCTION_BYTES;
  set_registers (thread, changed);
}

static void
move_the_rest (HlTracee *thread, const HlRegisters *call)
{
  HlRegisters rest = *call;

  *(call->orig_rax == SYS_getrandom ? &rest.rdi : &rest.rsi) += call->rax;
  *(call->orig_rax == SYS_getrandom ? &rest.rsi : &rest.rdx) -= call->rax;
  redo (thread, call, &rest);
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

  if (thread->redo.stage != HL_REDO_NONE)
    {
      if (!may_redo || (signal_number && is_caught (thread, signal_number)))
        hl_tracee_cancel_redo (thread);
    }
  else if ((gint64) registers->orig_rax < 0 || registers->orig_rax == SYS_close)
    return;
  else if ((gint64) registers->rax == -EINTR)
    restart (thread, registers, may_redo && !(signal_number && is_caught (thread, signal_number)));
  else if (may_redo && is_cut_short (thread, registers)
           && !(signal_number && is_caught (thread, signal_number)))
    move_the_rest (thread, registers);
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
