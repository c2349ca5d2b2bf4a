/* Chooses how each thread is sampled, and what each sample stands for.
 *
 * As a rule, its timer samples it. But a timer gives a short run too few samples, is blind to a
 * thread that keeps the beat of the tick, and cannot be given to every thread. The rounds then
 * sample it too, or instead, by interrupts. An interrupt could cut a system call, so the thread is
 * watched: it stops at each call, and is interrupted only between them.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

#define HL_QUICKEST_PACE_NS HL_NS_PER_MS

/* Notes that a round has looked at a thread, and returns whether to interrupt it. `phase` is NULL
 * if the round came late. `round_ns` is the interval between rounds. */
gboolean hl_pace_note_look (HlTracee *thread, const HlPhase *phase, gint64 round_ns);
/* Whether the thread must stop once, before it can be sampled as it should be. */
gboolean hl_pace_wants_stop (const HlTracee *thread);

/* Notes that a thread has started another process. */
void hl_pace_note_fork (HlTracee *thread);
/* Notes that a thread has stopped at the entry to a system call or at its exit. */
void hl_pace_note_call (HlTracee *thread, gboolean is_entry, guint64 pc);
/* Returns the processor time for which a sample at a thread's present stop would stand, or 0 if
 * none is to be taken. `is_timed` says that its timer has stopped it. The whole program has run for
 * `total_ns`. */
gint64 hl_pace_weigh_stop (HlTracee *thread, gboolean is_timed, guint64 pc, gint64 total_ns);
/* Notes that a thread is about to be resumed, and returns whether it must stop at system calls. */
gboolean hl_pace_note_resumption (HlTracee *thread);

G_END_DECLS
