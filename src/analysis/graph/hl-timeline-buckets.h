/* For hl-timeline.c: fills in what each track did when. */

#pragma once

#include "analysis/graph/hl-timeline.h"

G_BEGIN_DECLS

/* `tracks` has the track of each thread and, last, that of the samples without one; or HL_NONE. */
void hl_timeline_fill_buckets (HlTimeline *self,
                               const HlCallGraph *graph,
                               const HlId *tracks,
                               GCancellable *cancellable);

G_END_DECLS
