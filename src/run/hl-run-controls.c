/* The atomic reads and writes by which a run and the thread that watches it talk. */

#include "run/hl-run-controls.h"

gboolean
hl_run_controls_is_stopped (const HlRunControls *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_cancellable_is_cancelled (self->cancellable)
         || (self->was_signalled && g_atomic_int_get (self->was_signalled));
}

gboolean
hl_run_controls_is_left (const HlRunControls *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->progress && g_atomic_int_get (&self->progress->is_left);
}

gboolean
hl_run_controls_was_typed_to (const HlRunControls *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->progress && g_atomic_int_get (&self->progress->was_typed_to);
}

int
hl_run_controls_get_pause_toggles (const HlRunControls *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->progress ? g_atomic_int_get (&self->progress->pause_toggles) : 0;
}

void
hl_run_controls_show_stage (const HlRunControls *self, HlRunStage stage)
{
  g_return_if_fail (self != NULL);

  if (self->progress)
    g_atomic_int_set (&self->progress->stage, stage);
}

void
hl_run_controls_show_repeat (const HlRunControls *self, guint repeat)
{
  g_return_if_fail (self != NULL);

  if (self->progress)
    g_atomic_int_set (&self->progress->repeat, repeat);
}

void
hl_run_controls_show_n_repeats (const HlRunControls *self, guint n_repeats)
{
  g_return_if_fail (self != NULL);

  if (self->progress)
    g_atomic_int_set (&self->progress->n_repeats, n_repeats);
}

void
hl_run_controls_show_waiting (const HlRunControls *self, const char *text)
{
  g_return_if_fail (self != NULL);

  if (self->progress)
    g_atomic_pointer_set (&self->progress->waiting, g_intern_string (text));
}

void
hl_run_controls_show_live_profile (const HlRunControls *self, HlProfile *profile)
{
  HlProfile *unseen = profile;

  g_return_if_fail (self != NULL);

  if (self->progress)
    unseen = g_atomic_pointer_exchange (&self->progress->live, profile);
  g_clear_pointer (&unseen, hl_profile_unref);
}
