/* Rayleigh's test, of whether being found running depends on the phase. A period that is no
 * multiple of the tick meets it at two, four or eight phases, and shows in that harmonic. */

#include "sampler/clock/hl-beat.h"

/* Without a beat, the statistic exceeds this with a probability of e to the minus this. */
#define THRESHOLD 14
/* The looks are forgotten from time to time, as a thread may take up a beat late in its life. */
#define MAX_LOOKS 4096

HlPhase
hl_phase_at (gint64 time_ns, gint64 tick_ns)
{
  HlPhase phase = { .harmonics = { cexp (2 * G_PI * I * (time_ns % tick_ns) / tick_ns) } };

  for (guint i = 1; i < HL_BEAT_N_HARMONICS; i++)
    phase.harmonics[i] = phase.harmonics[i - 1] * phase.harmonics[i - 1];
  return phase;
}

gboolean
hl_beat_add_look (HlBeat *self, const HlPhase *phase, gboolean is_running)
{
  gboolean is_clear = FALSE;
  double share, variance;

  if (self->n_looks == MAX_LOOKS)
    *self = (HlBeat){ 0 };
  self->n_looks++;
  self->n_running += is_running ? 1 : 0;
  share = (double) self->n_running / self->n_looks;
  variance = self->n_looks * share * (1 - share);

  for (guint i = 0; i < HL_BEAT_N_HARMONICS; i++)
    {
      double complex excess;

      self->all[i] += phase->harmonics[i];
      if (is_running)
        self->running[i] += phase->harmonics[i];
      excess = self->running[i] - share * self->all[i];
      if (variance > 0 && creal (excess * conj (excess)) > THRESHOLD * variance)
        is_clear = TRUE;
    }
  return is_clear;
}
