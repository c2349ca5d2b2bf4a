/* What the sums on parallel programs share: the time of threads, and the user's frame in a stack.
 */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

/* All the time of each thread, running or blocked, where the profile has that. Otherwise the
 * graph's own metric stands for it. */
typedef struct
{
  const HlCallGraph *graph;
  HlId running;
  HlId blocked; /* or HL_NONE */
  HlUnit unit;
} HlThreadTime;

HlThreadTime hl_thread_time_of (const HlCallGraph *graph);
/* What the graph's query takes in of a sample. It is never below 0. */
gint64 hl_thread_time_weigh (const HlThreadTime *self, HlId sample);

/* Returns, for each stack, the innermost one in it that ends in the user's code; or HL_NONE. */
HlId *hl_find_user_frames (const HlCallGraph *graph);

/* Returns, for each thread, the first thread of its rank or, without one, of its process. */
HlId *hl_group_threads (const HlProfile *profile);

G_END_DECLS
