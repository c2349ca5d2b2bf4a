/* The clock for processor time. Each thread is given a POSIX timer on its own processor time, which
 * sends that thread a signal. The tracer takes a sample when the signal arrives, and swallows it.
 *
 * The kernel looks at such timers at its tick, and sends the signal on the way back to user code.
 * So time in the kernel is sampled with the stack that caused it, and no system call is cut short.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* The C libraries keep this signal for themselves, so no program blocks it or waits for it. They do
 * wait for 32, the other such signal. */
#define HL_TIMER_SIGNAL 33

typedef enum
{
  HL_TIMER_SIGNAL_FOREIGN, /* the program's own */
  HL_TIMER_SIGNAL_STALE,   /* from a timer that an earlier sampler has left */
  HL_TIMER_SIGNAL_SAMPLE,
} HlTimerSignal;

/* Finds the origin of the HL_TIMER_SIGNAL for which a thread has stopped. */
HlTimerSignal hl_cpu_timer_identify (const HlTracee *thread);
/* The interval of the kernel's tick. */
gint64 hl_cpu_timer_get_tick_ns (void);
/* Whether this kernel is so old that it sends the signal in the middle of a system call. */
gboolean hl_cpu_timer_may_wake (void);

/* Whether a thread has a timer to make, or its process has some to delete. */
gboolean hl_cpu_timer_has_work (const HlTracee *thread);
/* Whether a system call is one of those that such work consists of. */
gboolean hl_cpu_timer_owns_call (const HlTracee *thread, const HlSyscall *call, guint64 pc);
/* Has a thread do some of that work when it is resumed, and then go on with `registers`, which must
 * be fit for an injection. `status` must be fresh. `n_threads` counts all that are traced. */
void hl_cpu_timer_do_work (HlTracee *thread,
                           const HlRegisters *registers,
                           const HlStatus *status,
                           guint n_threads);

/* Lists a process's timers for deletion: those whose thread is not among `living`, a set of tids,
 * or all for NULL. The first does so only once there are enough to be worth it. */
void hl_cpu_timer_collect_orphans (HlProcess *process, GHashTable *living);
void hl_cpu_timer_collect (HlProcess *process, GHashTable *living);

G_END_DECLS
