/* All that the sampler needs to know of the processor: its registers, and how it makes system
 * calls. Each 64-bit processor has one file here that implements this header, and a line in
 * ../meson.build. No other file of the sampler names a register, or a system call that some
 * processors lack. */

#pragma once

#include <sys/syscall.h>
#include <sys/user.h>

#include "sampler/hl-procfs.h"
#include "symbols/unwind/hl-unwinder.h"

G_BEGIN_DECLS

/* The registers of a stopped thread. Only the files in this folder look inside. */
typedef struct user_regs_struct HlRegisters;

typedef struct
{
  gint64 number; /* negative for no call */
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

/* Both fail if the thread has been killed. Writing also takes the thread out of its system call:
 * the kernel neither begins nor restarts it. */
gboolean hl_arch_read_registers (int tid, HlRegisters *registers);
gboolean hl_arch_write_registers (int tid, const HlRegisters *registers);

gboolean hl_arch_is_64_bit (int tid);
guint64 hl_arch_get_pc (const HlRegisters *registers);
guint64 hl_arch_get_stack_pointer (const HlRegisters *registers);
void hl_arch_jump (HlRegisters *registers, guint64 pc, guint64 sp);

/* Whether the registers still hold all arguments of a system call at its end. */
extern const gboolean hl_arch_keeps_arguments;
/* The call from which a thread that stopped for a signal or an interrupt is returning. If arguments
 * are not kept, they are those of `wait`: the call in which it was last seen blocked, or NULL. The
 * caller must then make sure that it has made no other since. */
HlSyscall hl_arch_get_ended_syscall (const HlRegisters *registers, const HlBlockage *wait);
/* The register in which a system call returns its result. */
guint64 hl_arch_get_result (const HlRegisters *registers);
void hl_arch_set_result (HlRegisters *registers, gint64 result);
/* Changes the registers of a thread at the entry to or the end of a system call, so that it makes
 * `call` from the same instruction when it is resumed. */
void hl_arch_rewind_to_syscall (HlRegisters *registers, const HlSyscall *call);

/* The stub is code that runs in the program, at any address. It reads words from its stack:
 *
 * 1. Calls, each as a number, six arguments, and the address of an int for its result. It makes
 * them in turn. The last one has no such address.
 * 2. Three landings, and a word of padding. The last call's result chooses one, by being negative,
 *    zero or positive. Each has an address, a value, and a mask.
 * 3. The words that hl_arch_save_for_stub() gives.
 *
 * It restores the registers, puts `value + (result & mask)` in the result's register, and goes to
 * the address. It spoils only what no code keeps across a system call. */
#define HL_ARCH_N_SAVED_WORDS 8
extern const guint8 hl_arch_stub[], hl_arch_stub_end[];
void hl_arch_save_for_stub (const HlRegisters *registers, guint64 words[HL_ARCH_N_SAVED_WORDS]);
/* How many bytes below the stack pointer must be left alone. */
extern const guint hl_arch_red_zone_bytes;

/* Whether a thread is about to run the first instruction of its handler for a signal. */
gboolean hl_arch_is_entering_handler (const HlRegisters *registers, int signal_number);

/* Each resets `state` for the unwinder: to what is known of the registers, and a `stack_address`
 * but no copy of the stack. The second is for a thread that is blocked in a system call, of which
 * /proc shows only two registers. */
void hl_arch_init_state (HlThreadState *state, const HlRegisters *registers);
void
hl_arch_init_blocked_state (HlThreadState *state, gint64 syscall_number, guint64 pc, guint64 sp);

/* The frame pointer's index among the registers of an HlThreadState. */
extern const guint hl_arch_frame_pointer;

G_END_DECLS
