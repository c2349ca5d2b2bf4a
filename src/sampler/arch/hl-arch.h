/* All that the sampler needs to know of the processor: its registers, and how it makes system
 * calls. Each 64-bit processor has one file here that implements this header, and a line in
 * ../meson.build. No other file of the sampler names a register, or a system call that some
 * processors lack. */

#pragma once

#include <sys/syscall.h>
#include <sys/user.h>

#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

/* The registers of a stopped thread. Only the files in this folder look inside. */
typedef struct user_regs_struct HlRegisters;

/* The system call in which a thread has stopped. */
typedef struct
{
  gint64 number; /* negative if the thread is in none */
  guint64 arguments[6];
  gint64 result; /* a count, or minus an errno */
} HlSyscall;

static inline gboolean
hl_syscall_is_clone (gint64 number)
{
  return number == SYS_clone || number == SYS_clone3;
}

/* For an old system call that only some processors have, returns the number of the call that
 * replaced it, and that waits in the same way: epoll_pwait for epoll_wait, for one. Any other
 * number comes back as it is. */
gint64 hl_arch_modernize_syscall (gint64 number);

/* Both fail if the thread has been killed. */
gboolean hl_arch_read_registers (int tid, HlRegisters *registers);
gboolean hl_arch_write_registers (int tid, const HlRegisters *registers);

gboolean hl_arch_is_64_bit (const HlRegisters *registers);
guint64 hl_arch_get_stack_pointer (const HlRegisters *registers);

HlSyscall hl_arch_get_syscall (const HlRegisters *registers);
void hl_arch_set_syscall_result (HlRegisters *registers, gint64 result);
/* Changes the registers of a thread at the end of a system call, so that it makes `call` from the
 * same instruction when it is resumed. */
void hl_arch_rewind_to_syscall (HlRegisters *registers, const HlSyscall *call);

/* Makes a stopped thread call execve() when it is resumed, by writing over its next instructions.
 * The last three arguments are addresses in its memory. */
gboolean hl_arch_inject_exec (int tid,
                              const HlRegisters *registers,
                              guint64 path,
                              guint64 argv,
                              guint64 environment);

/* Each resets `state` for the unwinder: to what is known of the registers, and a `stack_address`
 * but no copy of the stack. The second is for a thread that is blocked in a system call, of which
 * /proc shows only two registers. */
void hl_arch_init_state (HlThreadState *state, const HlRegisters *registers);
void
hl_arch_init_blocked_state (HlThreadState *state, gint64 syscall_number, guint64 pc, guint64 sp);

/* The frame pointer's index among the registers of an HlThreadState. */
extern const guint hl_arch_frame_pointer;

G_END_DECLS
