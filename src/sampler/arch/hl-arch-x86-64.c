/* The sampler's knowledge of x86-64. A system call takes its number in rax and returns its result
 * there, so the kernel keeps the number in orig_rax. */

#include "sampler/arch/hl-arch.h"

#include "sampler/hl-ptrace.h"

#define CODE_SEGMENT_OF_64_BIT_PROGRAMS 0x33
#define SYSCALL_INSTRUCTION_BYTES 2
/* mov $SYS_execve, %eax; syscall; hlt */
#define EXEC_CODE G_GUINT64_CONSTANT (0xf4050f0000003bb8)

const guint hl_arch_frame_pointer = HL_X86_64_FP;

gint64
hl_arch_modernize_syscall (gint64 number)
{
  switch (number)
    {
    case SYS_epoll_wait:
      return SYS_epoll_pwait;
    case SYS_pause:
      return SYS_rt_sigsuspend;
    case SYS_vfork:
      return SYS_clone;
    default:
      return number;
    }
}

gboolean
hl_arch_read_registers (int tid, HlRegisters *registers)
{
  return hl_ptrace (PTRACE_GETREGS, tid, GPOINTER_TO_SIZE (registers));
}

gboolean
hl_arch_write_registers (int tid, const HlRegisters *registers)
{
  return hl_ptrace (PTRACE_SETREGS, tid, GPOINTER_TO_SIZE (registers));
}

gboolean
hl_arch_is_64_bit (const HlRegisters *registers)
{
  return registers->cs == CODE_SEGMENT_OF_64_BIT_PROGRAMS;
}

guint64
hl_arch_get_stack_pointer (const HlRegisters *registers)
{
  return registers->rsp;
}

HlSyscall
hl_arch_get_syscall (const HlRegisters *registers)
{
  return (HlSyscall){
    .number = (gint64) registers->orig_rax,
    .arguments = { registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
                   registers->r9 },
    .result = (gint64) registers->rax,
  };
}

void
hl_arch_set_syscall_result (HlRegisters *registers, gint64 result)
{
  registers->rax = result;
}

void
hl_arch_rewind_to_syscall (HlRegisters *registers, const HlSyscall *call)
{
  registers->rax = call->number;
  registers->rdi = call->arguments[0];
  registers->rsi = call->arguments[1];
  registers->rdx = call->arguments[2];
  registers->r10 = call->arguments[3];
  registers->r8 = call->arguments[4];
  registers->r9 = call->arguments[5];
  registers->rip -= SYSCALL_INSTRUCTION_BYTES;
  /* The thread is now in no call, so the kernel does not restart one as well. */
  registers->orig_rax = -1;
}

gboolean
hl_arch_inject_exec (int tid,
                     const HlRegisters *registers,
                     guint64 path,
                     guint64 argv,
                     guint64 environment)
{
  HlRegisters changed = *registers;

  if (!hl_ptrace_write_word (tid, registers->rip, EXEC_CODE))
    return FALSE;
  changed.rdi = path;
  changed.rsi = argv;
  changed.rdx = environment;
  return hl_arch_write_registers (tid, &changed);
}

static void
reset_state (HlThreadState *state, gint64 syscall_number, guint64 pc, guint64 sp)
{
  *state = (HlThreadState){ .machine = EM_X86_64, .pc = pc, .stack_address = sp };
  /* The C library's call frame information ends before the instruction that makes a thread. */
  if (hl_syscall_is_clone (syscall_number))
    state->pc -= SYSCALL_INSTRUCTION_BYTES + 1;
}

void
hl_arch_init_state (HlThreadState *state, const HlRegisters *registers)
{
  const HlRegisters *r = registers;
  const guint64 by_dwarf_number[] = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
                                      r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
                                      r->r12, r->r13, r->r14, r->r15 };

  reset_state (state, (gint64) r->orig_rax, r->rip, r->rsp);
  for (guint i = 0; i < G_N_ELEMENTS (by_dwarf_number); i++)
    hl_thread_state_set (state, i, by_dwarf_number[i]);
}

void
hl_arch_init_blocked_state (HlThreadState *state, gint64 syscall_number, guint64 pc, guint64 sp)
{
  reset_state (state, syscall_number, pc, sp);
  hl_thread_state_set (state, HL_X86_64_SP, sp);
}
