/* Counts a thread's samples since its last system call. Interrupts begin after the second, so that
 * only long computations have them, and the change of pace shifts little weight. */

#include "sampler/clock/hl-pace.h"

/* Once the program has run for this long, its timers have given enough samples. */
#define YOUTH_NS (250 * HL_NS_PER_MS)
#define SAMPLES_BEFORE_INTERRUPTS 2

gint64
hl_pace_note_sample (HlTracee *thread, gint64 ran_ns, gint64 total_ns, gint64 round_ns)
{
  guint n_before = thread->n_quiet_samples;
  gboolean is_young = total_ns < YOUTH_NS;

  /* Rounds come at intervals of up to one and a half times their mean. */
  if (thread->timer_interval_ns == 0)
    return MIN (ran_ns, 2 * round_ns);

  thread->n_quiet_samples = is_young ? n_before + 1 : 0;
  if (n_before >= SAMPLES_BEFORE_INTERRUPTS)
    return ran_ns;
  /* This one stands between a long interval and a short one. */
  if (thread->n_quiet_samples == SAMPLES_BEFORE_INTERRUPTS)
    return (thread->timer_interval_ns + HL_QUICKEST_PACE_NS) / 2;
  return thread->timer_interval_ns;
}

void
hl_pace_note_call (HlTracee *thread)
{
  thread->n_quiet_samples = 0;
}

gboolean
hl_pace_awaits_call (const HlTracee *thread)
{
  return thread->n_quiet_samples > 0;
}

gboolean
hl_pace_wants_interrupts (const HlTracee *thread)
{
  return thread->timer_interval_ns == 0 || thread->n_quiet_samples >= SAMPLES_BEFORE_INTERRUPTS;
}
