/* A run goes one way through its steps. Each takes the values of earlier ones and returns its own,
 * and writes what the user should know into the result, as into a GError.
 *
 *   HlRunSetup       hl-run-setup.h            the configuration, checked and resolved
 *   HlScratch        hl-scratch.h              a private folder
 *   HlBuiltProgram   build/hl-built-program.h  the program, ready to start
 *   HlRunVersion     version/hl-run-version.h  the project's files, kept for a later proof
 *   HlSeries         hl-series.h               its recorded executions; for each:
 *     HlRunPlan      record/hl-run-plan.h        the recorder's command line
 *     HlExecution    hl-execution.h              what it took, and what it gave
 *   HlRecord         store/hl-finished-run.h   all of that, stored
 *
 * prove/hl-report.h then judges the stored run against its baseline, and prove/hl-proof.h settles
 * the verdict. On another machine, remote/hl-remote-run.h has the same steps taken there. */

#include "run/hl-runner.h"

#include "run/build/hl-build.h"
#include "run/record/hl-run-plan.h"
#include "run/remote/hl-remote-run.h"
#include "run/server/hl-attachment.h"
#include "run/store/hl-finished-run.h"

static void
execute_and_store (const HlRunRequest *request,
                   const HlBuiltProgram *program,
                   const HlRunControls *controls,
                   HlRunResult *result)
{
  /* A run that is written to a named file is outside the history, and so is no part of a proof. */
  gboolean is_in_history = request->output == NULL;
  g_autoptr (HlRunVersion) version =
      is_in_history ? hl_run_version_take (program, controls, result) : NULL;
  g_autoptr (HlSeries) series = hl_series_start (program, controls, result);
  g_autoptr (HlStoredRun) baseline = NULL;
  guint n_repeats = MAX (program->setup->n_repeats, 1);
  HlFinishedRun finished = { .series = series,
                             .test_status = HL_UNKNOWN,
                             .is_for_owner = request->is_for_owner };

  if (!series)
    return;
  hl_run_controls_show_n_repeats (controls, n_repeats);
  while (hl_series_wants_repeat (series, n_repeats, controls, result))
    hl_series_repeat (series, controls, result);
  if (!series->first.interruption)
    finished.test_status = hl_built_program_test (program, controls, result);

  if (is_in_history)
    baseline = hl_history_find_baseline (request->config, series->first.outcome);
  finished.baseline = baseline;
  /* What was typed to the program could not be typed again. */
  finished.version = hl_run_controls_was_typed_to (controls) ? NULL : version;
  hl_finished_run_store (&finished, request->output, result);
}

static void
take_steps (const HlRunRequest *request, const HlRunControls *controls, HlRunResult *result)
{
  g_autoptr (HlRunSetup) setup = NULL;
  g_autoptr (HlScratch) scratch = NULL;
  g_autoptr (HlBuiltProgram) program = NULL;

  setup = hl_run_setup_new (request->config, result);
  if (!setup)
    return;
  if (request->output && !hl_finished_run_check_output (request->output, result))
    return;
  /* Even a probe touches the process. */
  if (!hl_attachment_check (setup->config, result))
    return;
  if (!hl_recorder_probe (setup->recorder, setup->config, result, NULL))
    return;

  scratch = hl_scratch_new (setup, setup->n_repeats > 1, controls, result);
  if (!scratch)
    return;

  program = hl_built_program_new (setup, scratch, controls, result);
  if (!program)
    return;

  execute_and_store (request, program, controls, result);
  if (!request->output)
    hl_run_versions_prune (request->config);
}

HlRunResult *
hl_runner_run (const HlRunRequest *request, GCancellable *cancellable)
{
  HlRunControls controls;
  HlRunResult *result;

  g_return_val_if_fail (request != NULL && request->config != NULL, NULL);

  controls = (HlRunControls){ .terminal_fd = request->terminal_fd,
                              .progress = request->progress,
                              .was_signalled = request->was_signalled,
                              .cancellable = cancellable };
  result = hl_run_result_new ();
  if (request->ticket || hl_run_config_is_remote (request->config))
    hl_remote_run (request, &controls, result);
  else
    take_steps (request, &controls, result);
  return result;
}

char *
hl_runner_dup_command_line (const HlRunConfig *config, HlRunResult *result)
{
  g_autoptr (HlRunSetup) setup = NULL;
  g_autoptr (HlRunPlan) plan = NULL;
  g_autofree char *program = NULL;

  g_return_val_if_fail (config != NULL && result != NULL, NULL);

  if (hl_run_config_is_remote (config))
    return hl_remote_dup_command_line (config, result);
  setup = hl_run_setup_new (config, result);
  if (!setup)
    return NULL;
  if (!*config->attach)
    program = hl_build_dup_program (config);
  plan = hl_run_plan_new (setup, program, setup->arguments, "$SCRATCH", HL_LIVE_NONE, result);
  if (!plan)
    return NULL;
  return hl_words_join ((const char *const *) plan->command_line);
}

gboolean
hl_runner_probe (const HlRunConfig *config, HlRunResult *result, GCancellable *cancellable)
{
  g_autoptr (HlRunConfig) unattached = NULL;
  const HlRecorder *recorder;

  g_return_val_if_fail (config != NULL && result != NULL, FALSE);

  /* What this machine lacks says nothing of the host. */
  if (hl_run_config_is_remote (config))
    return TRUE;
  /* A number that was stored, or came from a file, may be that of any process. */
  unattached = hl_run_config_copy (config);
  hl_attachment_set (unattached, NULL);
  recorder = hl_recorder_find (config->recorder);
  return recorder ? hl_recorder_probe (recorder, unattached, result, cancellable) : TRUE;
}

gboolean
hl_runner_needs_same_probe (const HlRunConfig *config, const HlRunConfig *other)
{
  const HlRecorder *recorder;

  g_return_val_if_fail (config != NULL && other != NULL, FALSE);

  recorder = hl_recorder_find (config->recorder);
  if (recorder != hl_recorder_find (other->recorder)
      || hl_run_config_is_remote (config) != hl_run_config_is_remote (other))
    return FALSE;
  if (!recorder || !recorder->probed_fields)
    return TRUE;
  for (const char *const *key = recorder->probed_fields; *key; key++)
    if (!g_str_equal (hl_run_config_get (config, *key), hl_run_config_get (other, *key)))
      return FALSE;
  return TRUE;
}
