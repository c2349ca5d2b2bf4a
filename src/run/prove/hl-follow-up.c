/* Decides whether a confirmation can safely go on, and whether the baseline's program can join it.
 */

#include "run/prove/hl-follow-up.h"

#include <glib/gi18n.h>

#include "run/build/hl-program-copy.h"

/* The first execution of a confirmation is a repeat of the run that it confirms, and so must be
 * like it. */
static HlMismatch *
compare_with_confirmed (const HlConfirmation *confirmation,
                        const HlSeries *series,
                        HlRunResult *result)
{
  const HlRunConfig *config = series->program->setup->config;
  g_autoptr (HlStoredRun) confirmed = hl_history_find (config, confirmation->run_id);
  g_autoptr (HlOutcome) outcome = confirmed ? hl_outcome_new_from_facts (confirmed->facts) : NULL;
  HlMismatch *mismatch;

  if (!outcome)
    return NULL;
  hl_outcome_load_texts (outcome, confirmed->path);
  mismatch = hl_mismatch_find (&confirmed->typical, outcome, &series->first, config, result);
  if (!mismatch)
    return NULL;
  /* The new execution is stored in full, so what the mismatch must keep is the earlier length. */
  mismatch->wall_ns = confirmed->typical.wall_ns;
  mismatch->status = HL_UNKNOWN;
  return mismatch;
}

/* Only the very build that the user agreed to may run. */
static char *
find_baseline_program (const HlConfirmation *confirmation,
                       const HlSeries *series,
                       const HlStoredRun *baseline)
{
  const HlRunConfig *config = series->program->setup->config;
  const char *program = series->program->path;

  if (!confirmation->may_run_baseline || !baseline || !program
      || g_strcmp0 (baseline->facts->id, confirmation->baseline_id) != 0)
    return NULL;
  /* A library that was too cheap to be seen in the baseline may be what has changed since. */
  if (!hl_program_stands_alone (program, config, series->first.profile))
    return NULL;
  return hl_history_find_program (baseline, config, program);
}

HlFollowUp
hl_follow_up_plan (const HlSeries *series,
                   const HlConfirmation *confirmation,
                   const HlStoredRun *baseline,
                   const HlRunControls *controls,
                   HlRunResult *result)
{
  HlFollowUp self = { .n_recorded = 1 };

  g_return_val_if_fail (series != NULL && controls != NULL && result != NULL, self);

  if (!confirmation)
    {
      self.n_recorded = MAX (series->program->setup->n_repeats, 1);
      return self;
    }
  if (hl_run_controls_was_typed_to (controls))
    {
      hl_run_result_warn (result, _ ("Put what it reads into an input file."),
                          _ ("The program was not started again, as you typed to it"));
      result->was_unlike = TRUE;
      return self;
    }
  if (series->first.interruption)
    return self;
  self.mismatch = compare_with_confirmed (confirmation, series, result);
  if (self.mismatch)
    return self;
  self.baseline_program = find_baseline_program (confirmation, series, baseline);
  if (!self.baseline_program)
    self.n_recorded = HL_CONFIRMING_REPEATS;
  return self;
}

void
hl_follow_up_clear (HlFollowUp *self)
{
  g_clear_pointer (&self->baseline_program, g_free);
  g_clear_pointer (&self->mismatch, hl_mismatch_free);
}
