/* In each round, every thread is looked at in /proc, which does not disturb it. That is how waits
 * are sampled. */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* All zeros at first. */
typedef struct
{
  gint64 next_ns; /* when the next round is due */
  guint number;
  gint64 age_ns;          /* the sum of the intervals so far */
  gint64 cost_ns;         /* the processor time that a round takes */
  gboolean has_free_core; /* the last round found one that the program was not using */
} HlRounds;

/* Takes a round, and sets the time of the next. Returns whether it has interrupted a thread for a
 * sample. */
gboolean hl_rounds_take (HlRounds *self, HlTraceeSet *set);

G_END_DECLS
