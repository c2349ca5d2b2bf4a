/* Hides from a program that tracing has woken it in a system call.
 *
 * A signal that the program ignores wakes a thread only if that is traced, and an interrupt wakes
 * it too. The kernel restarts most system calls by itself. The others fail with EINTR, or return
 * having moved only part of their bytes; they are finished here, within the time that they had.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* Notes what a wake-up would need to know. Call it after each hl_tracee_look(). While a call is
 * being finished, it also makes the look show that call, as the program made it. */
void hl_restart_note_look (HlTracee *thread);
/* Whether a thread has just been seen in a call that would need finishing if it were woken. */
gboolean hl_restart_is_in_fragile_wait (const HlTracee *thread);
/* Interrupts a thread that was just seen blocked, unless the program might notice. Returns whether
 * it did. */
gboolean hl_restart_wake (HlTracee *thread);

/* Handles a stop for an interrupt or, if `signal_number` is not 0, for that signal. */
void hl_restart_handle_wakeup (HlTracee *thread, const HlRegisters *registers, int signal_number);
/* Handle the stops at either end of a system call. `is_interrupted` says that the stop has used up
 * an interrupt. `is_watched` says that the thread will stop at the exit in any case. At the exit
 * from a step, `registers` become the program's own. */
void hl_restart_handle_entry (HlTracee *thread,
                              const HlSyscall *call,
                              gboolean is_interrupted,
                              gboolean is_watched);
void hl_restart_handle_exit (HlTracee *thread, HlRegisters *registers, gboolean is_interrupted);
/* Whether the thread must be resumed with PTRACE_SYSCALL. */
gboolean hl_restart_is_following (const HlTracee *thread);

/* Puts back the program's own registers, if the next step has not been entered yet. */
void hl_restart_cancel (HlTracee *thread);
/* Whether the thread will finish its call by itself, if the tracer follows it no further. */
gboolean hl_restart_can_abandon (const HlTracee *thread);
void hl_restart_abandon (HlTracee *thread);

G_END_DECLS
