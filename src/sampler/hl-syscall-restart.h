/* Hides from a program that tracing has woken it in a system call.
 *
 * An interrupt wakes a thread as a signal does, and so does a signal that an untraced thread would
 * never have seen. The kernel restarts most system calls by itself. The others fail with EINTR, or
 * return having moved only part of their bytes; they are made again here.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* Handles a thread's stop for an interrupt or, if `signal_number` is not 0, for that signal. While
 * the stage of its `restart` is not HL_RESTART_NONE, it must be resumed with PTRACE_SYSCALL. */
void hl_restart_handle_wakeup (HlTracee *thread, const HlRegisters *registers, int signal_number);
/* Handles a stop at the entry to or exit from a system call. At the exit from a call that was made
 * again, `registers` become those that the program is to see. */
void hl_restart_handle_syscall_stop (HlTracee *thread, HlRegisters *registers);
/* Puts back the program's own registers, if the call has not been entered again yet. */
void hl_restart_cancel (HlTracee *thread);

/* Whether a blocked thread can be interrupted without any risk that the program notices. */
gboolean hl_restart_is_possible (const HlBlockage *blockage);

G_END_DECLS
