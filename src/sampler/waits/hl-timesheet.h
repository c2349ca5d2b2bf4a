/* Turns spans into a builder's samples, with their states, their holders and the critical path. */

#pragma once

#include "sampler/hl-span.h"
#include "sampler/waits/hl-critical-path.h"

G_BEGIN_DECLS

typedef struct _HlTimesheet HlTimesheet;

/* The builder must have no metrics or samples yet, but all of its stacks. */
HlTimesheet *hl_timesheet_new (HlBuilder *builder);
void hl_timesheet_free (HlTimesheet *self);

/* All threads come before any span, and are numbered from 0 in this order. `holds` has the HlHold
 * of the thread's waits, in order of time, and is borrowed. */
void hl_timesheet_add_thread (HlTimesheet *self, const HlLife *life, const GArray *holds);
/* A thread's waits must come in order of time. `stack` may be HL_NONE. */
void hl_timesheet_add_span (HlTimesheet *self, guint thread, HlId stack, const HlThreadSpan *span);

/* The critical path ends with `last_thread`. `pauses` holds HlPause. */
void
hl_timesheet_finish (HlTimesheet *self, guint last_thread, gint64 start_ns, const GArray *pauses);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTimesheet, hl_timesheet_free)

G_END_DECLS
