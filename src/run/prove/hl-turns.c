/* Executes the two versions in pairs, checks each execution against that version's own run, and
 * sees to it that the files left behind are the new version's. */

#include "run/prove/hl-turns.h"

#include <glib/gi18n.h>

#include "run/prove/hl-check.h"

/* The two versions, and how their turns have gone so far. */
typedef struct
{
  const HlSeries *series;
  const HlStoredRun *baseline;
  const char *baseline_program;
  const HlRunControls *controls;

  HlTurns *turns;
  gboolean was_interrupted;
  gboolean has_gone_wrong;
  gboolean has_old_files; /* the old version was the last to write the user's files */
} Schedule;

/* Returns whether the version ran to its end, with no interruption in this turn or an earlier one.
 */
static gboolean
time_version (Schedule *self, HlSide side, HlExecution *execution, HlRunResult *result)
{
  const HlBuiltProgram *program = self->series->program;
  gboolean is_old = side == HL_BEFORE;
  /* An exit status above 0 is no failure here, as long as the version's own run had it too. */
  g_autoptr (HlRunResult) own_result = hl_run_result_new ();

  hl_run_controls_show_stage (self->controls,
                              is_old ? HL_RUN_STAGE_TIMING_BASELINE : HL_RUN_STAGE_TIMING);
  *execution = hl_execute_unrecorded (program, is_old ? self->baseline_program : program->path,
                                      self->series->first.profile, self->controls, own_result);
  if (execution->interruption)
    self->was_interrupted = TRUE;
  if (self->was_interrupted)
    return FALSE;
  if (execution->outcome)
    return TRUE;
  hl_run_result_warn (result, NULL, "%s", own_result->failure->text);
  self->has_gone_wrong = TRUE;
  return FALSE;
}

/* A copy that no longer does what the baseline did, perhaps because it looks for files beside
 * itself, cannot stand for it. */
static gboolean
check_old_version (const Schedule *self, const HlExecution *execution, HlRunResult *result)
{
  g_autoptr (HlOutcome) stored = hl_outcome_new_from_facts (self->baseline->facts);
  g_auto (HlCheck) check = { 0 };
  HlRunProblem *problem;

  hl_outcome_load_texts (stored, self->baseline->path);
  check =
      hl_check_outcomes (stored, execution->outcome, self->series->program->setup->config, NULL);
  if (check.verdict != HL_RESULT_DIFFERENT)
    return TRUE;
  problem = hl_run_result_warn (
      result, _ ("Its input or its settings may have changed since."),
      /* Translators: a summary such as "the output differs" */
      _ ("The turns were stopped, as the old version does not do what it did: %s"), check.summary);
  problem->quote = g_steal_pointer (&check.detail);
  return FALSE;
}

/* The recorder changes a program's length, so that is compared with the first turn instead. */
static gboolean
check_new_version (Schedule *self, const HlExecution *execution, HlRunResult *result)
{
  const GArray *earlier = self->turns->repeats[HL_AFTER];
  const HlRepeat *first = earlier->len > 0 ? &g_array_index (earlier, HlRepeat, 0) : NULL;

  self->turns->mismatch = hl_mismatch_find (first, self->series->first.outcome, execution,
                                            self->series->program->setup->config, result);
  return self->turns->mismatch == NULL;
}

/* For gprof, calls are counted by code in the program itself, which runs with no recorder too. */
static gint64
get_built_in_overhead_ns (const Schedule *self, HlSide side)
{
  const HlRepeat *old = &self->baseline->typical;

  if (!(self->series->program->setup->recorder->traits & HL_RECORDER_NEEDS_GPROF))
    return 0;
  if (side == HL_AFTER)
    return self->series->first.figures.overhead_ns;
  return old->overhead_ns != HL_UNKNOWN ? old->overhead_ns : old->wall_ns;
}

/* Returns whether the turns may go on. */
static gboolean
take_turn (Schedule *self, HlSide side, HlRunResult *result)
{
  g_auto (HlExecution) execution = { 0 };
  gboolean has_finished;
  gboolean is_as_before;

  if (hl_run_controls_is_stopped (self->controls))
    return FALSE;
  has_finished = time_version (self, side, &execution, result);
  /* The new version replaces the old one's files only if it gets to its end. */
  if (side == HL_BEFORE)
    self->has_old_files = TRUE;
  else if (!self->was_interrupted)
    self->has_old_files = FALSE;
  if (!has_finished)
    return FALSE;

  if (side == HL_BEFORE)
    is_as_before = check_old_version (self, &execution, result);
  else
    is_as_before = check_new_version (self, &execution, result);
  if (!is_as_before)
    {
      self->has_gone_wrong = TRUE;
      return FALSE;
    }
  execution.figures.overhead_ns = get_built_in_overhead_ns (self, side);
  g_array_append_val (self->turns->repeats[side], execution.figures);
  return TRUE;
}

/* The new version goes first, so that a program that cannot be repeated is found out before the old
 * one ever runs. It goes last too, and so leaves its own files. Between, chance keeps the order
 * from falling in step with the machine's load. */
static HlSide
choose_first_of_pair (guint pair)
{
  if (pair == 0)
    return HL_AFTER;
  if (pair == HL_CONFIRMING_REPEATS - 1)
    return HL_BEFORE;
  return g_random_boolean () ? HL_BEFORE : HL_AFTER;
}

static void
take_pairs (Schedule *self, HlRunResult *result)
{
  hl_run_controls_show_n_repeats (self->controls, HL_CONFIRMING_REPEATS);
  for (guint pair = 0; pair < HL_CONFIRMING_REPEATS; pair++)
    {
      HlSide first = choose_first_of_pair (pair);
      HlSide second = first == HL_BEFORE ? HL_AFTER : HL_BEFORE;

      hl_run_controls_show_repeat (self->controls, pair);
      if (!take_turn (self, first, result) || !take_turn (self, second, result))
        return;
    }
}

/* When the turns end early, the new version runs once more to write its own files. */
static void
replace_old_files (Schedule *self, HlRunResult *result)
{
  g_auto (HlExecution) execution = { 0 };

  if (!hl_run_controls_is_stopped (self->controls)
      && time_version (self, HL_AFTER, &execution, result))
    return;
  hl_run_result_warn (
      result, _ ("Run again to replace them."),
      _ ("The old version was the last to finish, so the files that it wrote are in place"));
  result->was_unlike = TRUE;
}

HlTurns *
hl_turns_take (const HlSeries *series,
               const HlStoredRun *baseline,
               const char *baseline_program,
               const HlRunControls *controls,
               HlRunResult *result)
{
  Schedule schedule = { .series = series,
                        .baseline = baseline,
                        .baseline_program = baseline_program,
                        .controls = controls };
  HlTurns *self;

  g_return_val_if_fail (series != NULL && baseline != NULL && baseline_program != NULL, NULL);
  g_return_val_if_fail (controls != NULL && result != NULL, NULL);

  self = g_new0 (HlTurns, 1);
  self->repeats[HL_BEFORE] = g_array_new (FALSE, FALSE, sizeof (HlRepeat));
  self->repeats[HL_AFTER] = g_array_new (FALSE, FALSE, sizeof (HlRepeat));
  schedule.turns = self;
  take_pairs (&schedule, result);
  /* Turns that went wrong prove nothing, but those before the user stopped them still count. */
  if (schedule.has_gone_wrong)
    {
      g_array_set_size (self->repeats[HL_BEFORE], 0);
      g_array_set_size (self->repeats[HL_AFTER], 0);
      result->was_unlike = TRUE;
    }
  if (schedule.has_old_files)
    replace_old_files (&schedule, result);
  return self;
}

void
hl_turns_free (HlTurns *self)
{
  g_array_unref (self->repeats[HL_BEFORE]);
  g_array_unref (self->repeats[HL_AFTER]);
  g_clear_pointer (&self->mismatch, hl_mismatch_free);
  g_free (self);
}
