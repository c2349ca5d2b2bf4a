/* Samples between those of a timer, so that a short run has enough of them.
 *
 * An interrupt could cut a system call. So after a sample, the thread is made to stop at its next
 * call. For as long as that stop does not come, it only computes, and may be interrupted freely.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

#define HL_QUICKEST_PACE_NS HL_NS_PER_MS

/* Notes that a thread has stopped for a sample, and returns the time for which that stands. It has
 * run for `ran_ns` since its last one, and the whole program for `total_ns`. `round_ns` is the
 * interval between rounds. */
gint64 hl_pace_note_sample (HlTracee *thread, gint64 ran_ns, gint64 total_ns, gint64 round_ns);
/* Notes that a thread has made a system call. */
void hl_pace_note_call (HlTracee *thread);

/* Whether the thread must be resumed with PTRACE_SYSCALL. */
gboolean hl_pace_awaits_call (const HlTracee *thread);
/* Whether the thread is to be interrupted for a sample in each round that finds it running. That is
 * also the only way to sample one that has no timer. */
gboolean hl_pace_wants_interrupts (const HlTracee *thread);

G_END_DECLS
