/* The sampler's knowledge of AArch64. A system call takes its number in x8, and returns its result
 * in x0, in place of the first argument. By the time a thread stops for a signal, the kernel has
 * forgotten that it was in a call, and has rewound one that it means to restart. */

#include "sampler/arch/hl-arch.h"

#include <sys/uio.h>

#include "sampler/hl-ptrace.h"

#define INSTRUCTION_BYTES 4
#define NUMBER_REGISTER 8
/* At the entry to a system call and at its exit, the kernel says in this register which it is. */
#define DIRECTION_REGISTER 7
/* The kernel's frame for a signal has this much room for the vector registers alone. */
#define LEAST_SIGNAL_FRAME_BYTES 4096

const gboolean hl_arch_keeps_arguments = FALSE;
const guint hl_arch_frame_pointer = HL_AARCH64_FP;
/* The ABI has no red zone, but the stub needs two words for its last step. */
const guint hl_arch_red_zone_bytes = 16;

/* It spoils x17, which the ABI leaves to the linker. "ret", unlike "br", needs no landing pad. */
__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        ".globl hl_arch_stub, hl_arch_stub_end\n"
        "hl_arch_stub:\n"
        "1: ldp x8, x0, [sp], #16; ldp x1, x2, [sp], #16\n"
        "   ldp x3, x4, [sp], #16; ldr x5, [sp]\n"
        "   svc #0\n"
        "   ldp x5, x17, [sp], #16\n"
        "   cbz x17, 2f; str w0, [x17]; b 1b\n"
        /* Choose the landing. */
        "2: mov x1, sp\n"
        "   tbnz x0, #63, 3f\n"
        "   add x1, x1, #24; cbz x0, 3f\n"
        "   add x1, x1, #24\n"
        "3: ldp x2, x3, [x1, #8]; and x0, x0, x3; add x0, x0, x2\n"
        /* Put its address on the program's stack, as no register is free to hold it. */
        "   ldr x1, [x1]; ldr x17, [sp, #128]; str x1, [x17, #-16]!\n"
        "   ldp x1, x2, [sp, #80]; ldp x3, x4, [sp, #96]; ldp x5, x8, [sp, #112]\n"
        "   mov sp, x17; ldr x17, [sp], #16\n"
        "   ret x17\n"
        "hl_arch_stub_end:\n"
        ".popsection");

void
hl_arch_save_for_stub (const HlRegisters *registers, guint64 words[HL_ARCH_N_SAVED_WORDS])
{
  const unsigned long long *x = registers->regs;
  const guint64 saved[HL_ARCH_N_SAVED_WORDS] = {
    x[1], x[2], x[3], x[4], x[5], x[NUMBER_REGISTER], registers->sp,
  };

  memcpy (words, saved, sizeof saved);
}

/* This processor has none of the old calls. */
gint64
hl_arch_modernize_syscall (gint64 number)
{
  return number;
}

/* Returns how many bytes of the set of registers were read or written; 0 on failure. */
static gsize
transfer_set (int request, int tid, guint set, gpointer data, gsize size)
{
  struct iovec buffer = { .iov_base = data, .iov_len = size };

  return ptrace (request, tid, GUINT_TO_POINTER (set), &buffer) == 0 ? buffer.iov_len : 0;
}

gboolean
hl_arch_read_registers (int tid, HlRegisters *registers)
{
  return transfer_set (PTRACE_GETREGSET, tid, NT_PRSTATUS, registers, sizeof *registers) > 0;
}

gboolean
hl_arch_write_registers (int tid, const HlRegisters *registers)
{
  HlRegisters present, written = *registers;
  int no_call = -1;

  if (!hl_arch_read_registers (tid, &present))
    return FALSE;
  written.regs[DIRECTION_REGISTER] = present.regs[DIRECTION_REGISTER];
  return transfer_set (PTRACE_SETREGSET, tid, NT_PRSTATUS, &written, sizeof written) > 0
         && transfer_set (PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &no_call, sizeof no_call) > 0;
}

/* A 32-bit program has a smaller set of registers. */
gboolean
hl_arch_is_64_bit (int tid)
{
  HlRegisters registers;

  return transfer_set (PTRACE_GETREGSET, tid, NT_PRSTATUS, &registers, sizeof registers)
         == sizeof registers;
}

guint64
hl_arch_get_pc (const HlRegisters *registers)
{
  return registers->pc;
}

guint64
hl_arch_get_stack_pointer (const HlRegisters *registers)
{
  return registers->sp;
}

void
hl_arch_jump (HlRegisters *registers, guint64 pc, guint64 sp)
{
  registers->pc = pc;
  registers->sp = sp;
}

HlSyscall
hl_arch_get_ended_syscall (const HlRegisters *registers, const HlBlockage *wait)
{
  HlSyscall call = { .number = -1, .result = (gint64) registers->regs[0] };

  if (!wait || wait->pc != registers->pc || wait->sp != registers->sp
      || wait->number != (gint64) registers->regs[NUMBER_REGISTER])
    return call;
  call.number = wait->number;
  memcpy (call.arguments, wait->arguments, sizeof call.arguments);
  return call;
}

guint64
hl_arch_get_result (const HlRegisters *registers)
{
  return registers->regs[0];
}

void
hl_arch_set_result (HlRegisters *registers, gint64 result)
{
  registers->regs[0] = result;
}

void
hl_arch_rewind_to_syscall (HlRegisters *registers, const HlSyscall *call)
{
  memcpy (registers->regs, call->arguments, sizeof call->arguments);
  registers->regs[NUMBER_REGISTER] = call->number;
  registers->pc -= INSTRUCTION_BYTES;
}

/* The frame pointer points to a record at the far end of the kernel's frame. */
gboolean
hl_arch_is_entering_handler (const HlRegisters *registers, int signal_number)
{
  return registers->regs[0] == (guint64) signal_number
         && registers->regs[HL_AARCH64_FP] >= registers->sp + LEAST_SIGNAL_FRAME_BYTES;
}

void
hl_arch_init_blocked_state (HlThreadState *state, gint64 syscall_number, guint64 pc, guint64 sp)
{
  *state = (HlThreadState){ .machine = EM_AARCH64, .pc = pc, .stack_address = sp };
  hl_thread_state_set (state, HL_AARCH64_SP, sp);
}

void
hl_arch_init_state (HlThreadState *state, const HlRegisters *registers)
{
  hl_arch_init_blocked_state (state, -1, registers->pc, registers->sp);
  for (guint i = 0; i < G_N_ELEMENTS (registers->regs); i++)
    hl_thread_state_set (state, i, registers->regs[i]);
}
