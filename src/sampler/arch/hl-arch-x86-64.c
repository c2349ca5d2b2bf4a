/* The sampler's knowledge of x86-64. A system call takes its number in rax and returns its result
 * there, so the kernel keeps the number in orig_rax. */

#include "sampler/arch/hl-arch.h"

#include "sampler/hl-ptrace.h"

#define CODE_SEGMENT_OF_64_BIT_PROGRAMS 0x33
#define SYSCALL_INSTRUCTION_BYTES 2

const gboolean hl_arch_keeps_arguments = TRUE;
const guint hl_arch_frame_pointer = HL_X86_64_FP;
const guint hl_arch_red_zone_bytes = 128;

/* The instruction "syscall" spoils rcx and r11 itself. */
__asm__(".pushsection .rodata\n"
        ".globl hl_arch_stub, hl_arch_stub_end\n"
        "hl_arch_stub:\n"
        "1: pop %rax; pop %rdi; pop %rsi; pop %rdx; pop %r10; pop %r8; pop %r9\n"
        "   syscall\n"
        "   pop %rcx; jrcxz 2f; mov %eax, (%rcx); jmp 1b\n"
        /* Choose the landing. */
        "2: mov %rsp, %rcx\n"
        "   test %rax, %rax; js 3f\n"
        "   lea 24(%rcx), %rcx; jz 3f\n"
        "   lea 24(%rcx), %rcx\n"
        "3: and 16(%rcx), %rax; add 8(%rcx), %rax; mov (%rcx), %rcx\n"
        "   add $80, %rsp\n"
        "   popfq; pop %rdi; pop %rsi; pop %rdx; pop %r10; pop %r8; pop %r9; pop %rsp\n"
        "   notrack jmp *%rcx\n"
        "hl_arch_stub_end:\n"
        ".popsection");

void
hl_arch_save_for_stub (const HlRegisters *registers, guint64 words[HL_ARCH_N_SAVED_WORDS])
{
  const HlRegisters *r = registers;
  const guint64 saved[] = { r->eflags, r->rdi, r->rsi, r->rdx, r->r10, r->r8, r->r9, r->rsp };

  memcpy (words, saved, sizeof saved);
}

gint64
hl_arch_modernize_syscall (gint64 number)
{
  switch (number)
    {
    case SYS_epoll_wait:
      return SYS_epoll_pwait;
    case SYS_poll:
      return SYS_ppoll;
    case SYS_select:
      return SYS_pselect6;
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
  HlRegisters written = *registers;

  written.orig_rax = -1;
  return hl_ptrace (PTRACE_SETREGS, tid, GPOINTER_TO_SIZE (&written));
}

gboolean
hl_arch_is_64_bit (int tid)
{
  HlRegisters registers;

  return hl_arch_read_registers (tid, &registers)
         && registers.cs == CODE_SEGMENT_OF_64_BIT_PROGRAMS;
}

guint64
hl_arch_get_pc (const HlRegisters *registers)
{
  return registers->rip;
}

guint64
hl_arch_get_stack_pointer (const HlRegisters *registers)
{
  return registers->rsp;
}

void
hl_arch_jump (HlRegisters *registers, guint64 pc, guint64 sp)
{
  registers->rip = pc;
  registers->rsp = sp;
}

HlSyscall
hl_arch_get_ended_syscall (const HlRegisters *registers, const HlBlockage *wait)
{
  return (HlSyscall){
    .number = (gint64) registers->orig_rax,
    .arguments = { registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
                   registers->r9 },
    .result = (gint64) registers->rax,
  };
}

guint64
hl_arch_get_result (const HlRegisters *registers)
{
  return registers->rax;
}

void
hl_arch_set_result (HlRegisters *registers, gint64 result)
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
}

/* The handler's third argument is the context, which lies just above its return address. */
gboolean
hl_arch_is_entering_handler (const HlRegisters *registers, int signal_number)
{
  return registers->rdi == (guint64) signal_number && registers->rax == 0
         && registers->rdx == registers->rsp + sizeof (guint64);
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
