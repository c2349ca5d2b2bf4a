/* Recognises a thread that wakes in step with the kernel's tick, as one does that sleeps until each
 * whole millisecond or hundredth of a second. Its timer would always find it at the same few points
 * of its work, or never. */

#pragma once

#include <complex.h>
#include <glib.h>

G_BEGIN_DECLS

#define HL_BEAT_N_HARMONICS 4

/* All zeros at first. */
typedef struct
{
  guint n_looks, n_running;
  /* The sums of the looks' phases in the tick: of all, and of those that found the thread running.
   */
  double complex all[HL_BEAT_N_HARMONICS], running[HL_BEAT_N_HARMONICS];
} HlBeat;

/* The phase of a moment, for each harmonic. */
typedef struct
{
  double complex harmonics[HL_BEAT_N_HARMONICS];
} HlPhase;

HlPhase hl_phase_at (gint64 time_ns, gint64 tick_ns);
/* Adds a look at the thread. Returns whether it is now clear that it keeps the beat. */
gboolean hl_beat_add_look (HlBeat *self, const HlPhase *phase, gboolean is_running);

G_END_DECLS
