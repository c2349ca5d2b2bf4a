/* Confirms a change by timing the program and the baseline's in turns, with no recorder. Both run
 * on the user's files, so this happens only when the user has agreed to it. */

#include "run/hl-runner-private.h"

#include <glib/gi18n.h>

/* A copy that no longer does what the baseline did, perhaps because it looks for files beside
 * itself, is no stand-in for it. */
static gboolean
accept_baseline (HlRun *run, const HlExecution *execution)
{
  g_autoptr (HlOutcome) then = hl_outcome_new_from_facts (run->baseline->facts);
  g_auto (HlCheck) check = { 0 };
  HlRunProblem *problem;

  hl_outcome_load_texts (then, run->baseline->path);
  check = hl_check_outcomes (then, execution->outcome, run->config, NULL);
  if (check.verdict != HL_RESULT_DIFFERENT)
    return TRUE;
  problem = hl_run_result_warn (
      run->result, _ ("Its input or its settings may have changed since."),
      /* Translators: a summary such as "the output differs" */
      _ ("The turns were stopped, as the old version does not do what it did: %s"), check.summary);
  problem->quote = g_steal_pointer (&check.detail);
  run->result->was_unlike = TRUE;
  return FALSE;
}

/* Calls are counted by code in the program itself, which runs without the recorder too. */
static gint64
get_built_in_overhead_ns (const HlRun *run, HlSide side)
{
  if (!(run->recorder->traits & HL_RECORDER_NEEDS_GPROF))
    return 0;
  if (side == HL_AFTER)
    return g_array_index (run->own.repeats, HlRepeat, 0).overhead_ns;
  return run->baseline->typical.overhead_ns != HL_UNKNOWN ? run->baseline->typical.overhead_ns
                                                          : run->baseline->typical.wall_ns;
}

static gboolean
time_version (HlRun *run, HlSide side, HlExecution *execution)
{
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  g_atomic_int_set (&run->progress->stage,
                    side == HL_BEFORE ? HL_RUN_STAGE_TIMING_BASELINE : HL_RUN_STAGE_TIMING);
  if (hl_run_time (run, side == HL_BEFORE ? run->baseline_program : run->program, execution,
                   result))
    return TRUE;
  if (result->failure && !run->interruption)
    {
      hl_run_result_warn (run->result, NULL, "%s", result->failure->text);
      run->result->was_unlike = TRUE;
    }
  return FALSE;
}

static gboolean
take_turn (HlRun *run, HlSide side)
{
  g_auto (HlExecution) execution = { 0 };
  GArray *turns = run->turns[side];
  const HlRepeat *first = turns->len > 0 ? &g_array_index (turns, HlRepeat, 0) : NULL;

  if (!time_version (run, side, &execution)
      || !(side == HL_BEFORE ? accept_baseline (run, &execution)
                             : hl_run_accept_likeness (run, first, &execution)))
    return FALSE;
  execution.figures.overhead_ns = get_built_in_overhead_ns (run, side);
  g_array_append_val (turns, execution.figures);
  return TRUE;
}

/* The new version opens, so that a program that cannot be repeated is found out before the old one
 * ever runs. It closes too, and so leaves its own files. Between, chance keeps the order from
 * falling in step with the machine's load. */
static HlSide
choose_opener (guint pair)
{
  if (pair == 0)
    return HL_AFTER;
  return pair + 1 == HL_CONFIRMING_REPEATS || g_random_boolean () ? HL_BEFORE : HL_AFTER;
}

/* After turns that ended early. */
static void
leave_new_files (HlRun *run)
{
  g_auto (HlExecution) execution = { 0 };

  if (hl_run_is_stopped (run) || !time_version (run, HL_AFTER, &execution))
    {
      hl_run_result_warn (
          run->result, _ ("Run again to replace them."),
          _ ("The old version was the last to finish, so the files that it wrote are in place"));
      run->result->was_unlike = TRUE;
    }
}

void
hl_run_take_turns (HlRun *run)
{
  gboolean goes_on = TRUE;
  gboolean has_old_files = FALSE;

  if (!run->baseline_program || run->result->failure || run->interruption)
    return;
  g_atomic_int_set (&run->progress->n_repeats, HL_CONFIRMING_REPEATS);
  for (guint pair = 0; pair < HL_CONFIRMING_REPEATS && goes_on; pair++)
    {
      HlSide opener = choose_opener (pair);

      g_atomic_int_set (&run->progress->repeat, pair);
      for (guint i = 0; i < 2 && goes_on && !hl_run_is_stopped (run); i++)
        {
          HlSide side = i == 0 ? opener : !opener;

          goes_on = take_turn (run, side);
          /* The new version replaces the old one's files only if it gets to its end. */
          has_old_files = side == HL_BEFORE || (has_old_files && run->interruption);
        }
    }
  /* Turns that went wrong prove nothing. Those that the user stopped stand. */
  if (run->result->was_unlike)
    {
      g_array_set_size (run->turns[HL_BEFORE], 0);
      g_array_set_size (run->turns[HL_AFTER], 0);
    }
  if (has_old_files)
    leave_new_files (run);
  run->interruption = NULL;
}
