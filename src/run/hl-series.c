/* Keeps the first execution whole, and of each repeat only its figures and its packed profile. */

#include "run/hl-series.h"

#include "model/hl-profile-variant.h"
#include "run/record/hl-recording.h"
#include "run/server/hl-attachment.h"

/* Shows the command as the user would type it, without the recorder. */
static void
announce (const HlBuiltProgram *program, int terminal_fd)
{
  g_auto (GStrv) words =
      hl_program_make_command (program->setup->launcher, program->path, program->arguments);
  g_autofree char *command = hl_words_join ((const char *const *) words);
  g_autofree char *line = g_strconcat ("$ ", command, NULL);

  hl_host_announce (terminal_fd, line);
}

static void
add_execution (HlSeries *self, const HlExecution *execution)
{
  g_array_append_vals (self->repeats, &execution->figures, 1);
  g_ptr_array_add (self->profiles, g_variant_ref_sink (hl_profile_encode (execution->profile)));
}

HlSeries *
hl_series_start (const HlBuiltProgram *program, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlSeries) self = NULL;

  g_return_val_if_fail (program != NULL && controls != NULL && result != NULL, NULL);

  if (controls->terminal_fd >= 0 && program->path)
    announce (program, controls->terminal_fd);
  self = g_new (HlSeries, 1);
  *self = (HlSeries){
    .program = program,
    .started_us = g_get_real_time (),
    .repeats = g_array_new (FALSE, FALSE, sizeof (HlRepeat)),
    .profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref),
  };
  self->first = hl_execute_recorded (program, FALSE, controls, result);
  if (!self->first.profile)
    return NULL;
  add_execution (self, &self->first);
  if (self->first.interruption)
    {
      self->has_ended = TRUE;
      result->was_interrupted = TRUE;
    }
  return g_steal_pointer (&self);
}

void
hl_series_free (HlSeries *self)
{
  hl_execution_clear (&self->first);
  g_array_unref (self->repeats);
  g_ptr_array_unref (self->profiles);
  g_clear_pointer (&self->mismatch, hl_mismatch_free);
  g_free (self);
}

gboolean
hl_series_wants_repeat (const HlSeries *self,
                        guint n_wanted,
                        const HlRunControls *controls,
                        const HlRunResult *result)
{
  g_return_val_if_fail (self != NULL && controls != NULL && result != NULL, FALSE);

  return self->repeats->len < n_wanted && !self->has_ended && !result->failure
         && !hl_run_controls_is_stopped (controls);
}

void
hl_series_repeat (HlSeries *self, const HlRunControls *controls, HlRunResult *result)
{
  /* A repeat would only give the warnings of the first execution again, so they are dropped. */
  g_autoptr (HlRunResult) own_result = hl_run_result_new ();
  g_auto (HlExecution) execution = { 0 };

  g_return_if_fail (self != NULL && !self->has_ended);
  g_return_if_fail (controls != NULL && result != NULL && result->failure == NULL);

  if (!hl_attachment_check (self->program->setup->config, result))
    return;
  hl_run_controls_show_repeat (controls, self->repeats->len);
  execution = hl_execute_recorded (self->program, TRUE, controls, own_result);
  if (own_result->status != HL_UNKNOWN)
    result->status = own_result->status;
  if (!execution.interruption)
    result->failure = g_steal_pointer (&own_result->failure);
  if (execution.interruption || !execution.profile)
    {
      self->has_ended = TRUE;
      return;
    }

  self->mismatch = hl_mismatch_find (&self->first.figures, self->first.outcome, &execution,
                                     self->program->setup->config, result);
  if (self->mismatch)
    self->has_ended = TRUE;
  else
    add_execution (self, &execution);
}
