/* Scales samples so that they add up to the processor time that the scheduler has counted.
 *
 * Each sample stands for one interval of its timer. Giving it all the time since the one before
 * would favour code that follows short bursts, as samples are then irregular. So a thread's time is
 * cut into stretches of many samples, and all samples of a stretch are scaled alike. Threads that
 * are too short for that share a scale with the others of their program. Time that too few samples
 * would have to carry is left unplaced.
 */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct
{
  guint thread;
  const char *program; /* interned; nullable */
  HlId previous;       /* the thread's stretch before this one, in the same program; or HL_NONE */
  gint64 ran_ns;
  gint64 sampled_ns; /* what its samples stand for */
  gint64 end_ns;
} HlStretch;

typedef struct
{
  double factor;
  gint64 unplaced_ns;
} HlScale;

/* Whether the thread's next sample belongs to a new stretch. */
gboolean hl_stretch_is_full (const HlStretch *self);

/* Returns a scale for each stretch, to be freed with g_free(). */
HlScale *hl_scales_compute (const HlStretch *stretches, guint n_stretches);

G_END_DECLS
