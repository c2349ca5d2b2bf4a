/* Guesses which thread ended another's wait. The kernel tells that only to root. */

#pragma once

#include "sampler/waits/hl-lanes.h"

G_BEGIN_DECLS

/* Wakers are looked for in this much time before the end of a wait. */
#define HL_WAKING_WINDOW_NS G_GINT64_CONSTANT (16000000)

typedef struct
{
  const HlLane *lane;       /* NULL if there is none */
  const HlSegment *segment; /* the last in which it was busy; NULL if it is known by its end */
  /* A thread that may as well have been the one, or NULL. It is the waiter itself if the wait may
   * have been for something outside the program. */
  const HlLane *rival;
  /* The wait was too short for the samples to show its place in time. The waiter may then have
   * been last itself, in the hand-overs just before. */
  gboolean is_blurred;
} HlWaker;

/* `wait` is the waiter's segment, of which the part up to `time_ns` is in question. */
HlWaker
hl_find_waker (const HlLanes *lanes, const HlLane *waiter, const HlSegment *wait, gint64 time_ns);

/* Whether two segments run in the same function, or wait with the same stack. */
gboolean hl_segments_do_the_same (const HlProfile *tables, const HlSegment *a, const HlSegment *b);

/* Whether a thread in this state is on its way to somewhere, and does not only wait for others. */
gboolean hl_state_is_busy (HlState state);

G_END_DECLS
