/* Surrounds one start of a process with what measures it: the survey of files, the load meter, the
 * digest of its output, and the user's time limit. */

#include "run/hl-execution.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "run/host/hl-load-meter.h"
#include "run/server/hl-load-report.h"

/* What is needed at each tick while the command runs. */
typedef struct
{
  const HlExecutionOptions *options;
  gint64 start_us;
  gint64 limit_us; /* 0 for none */
  gboolean is_time_up;
} Timer;

static gboolean
tick (gpointer data)
{
  Timer *timer = data;

  if (timer->options->tick)
    timer->options->tick (timer->options->data);
  if (timer->limit_us != 0 && g_get_monotonic_time () - timer->start_us >= timer->limit_us)
    timer->is_time_up = TRUE;
  return !timer->is_time_up;
}

/* A server gives its results to its clients. What it prints and writes are logs, and what its load
 * prints are timings, so those differ each time by right. */
static gboolean
has_own_result (const HlRunConfig *config)
{
  return !hl_run_config_is_for_server (config);
}

/* Returns NULL if the program has no result of its own. */
static HlSurvey *
survey_files (const HlBuiltProgram *program)
{
  const HlRunSetup *setup = program->setup;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;

  if (!has_own_result (setup->config))
    return NULL;
  g_strv_builder_addv (builder, (const char **) program->arguments);
  g_strv_builder_addv (builder, (const char **) setup->environment);
  words = g_strv_builder_end (builder);
  return hl_survey_new (setup->folder, (const char *const *) words);
}

static HlOutcome *
read_outcome (const HlRunConfig *config,
              const HlHostCommand *command,
              HlOutputCapture capture,
              gint64 status,
              gint64 started_us)
{
  gboolean has_seen_output = capture != HL_OUTPUT_UNSEEN && has_own_result (config);
  const char *digest = has_seen_output ? g_checksum_get_string (command->digest) : "";
  HlOutcome *outcome =
      hl_outcome_new (config, started_us, NULL, status, command->transcript, digest);

  outcome->has_errors = capture == HL_OUTPUT_SEEN_WITH_ERRORS && !*config->check_files;
  return outcome;
}

static void
report_ending (const HlExecution *self, HlRunResult *result)
{
  gint64 status = self->figures.status;

  if (self->outcome->unwritten)
    hl_run_result_warn (result, _ ("Name each file in full, with spaces between them."),
                        _ ("The program did not write “%s”, which is to be checked"),
                        self->outcome->unwritten);
  result->status = status;
  if (!self->interruption)
    hl_run_result_fail_for_status (result, status);
}

/* Puts what hotline-load has found in place of that helper's own figures. Returns FALSE, after
 * failing the result, if the load never started: there is then nothing to keep. */
static gboolean
take_load_report (HlExecution *self, const char *path, HlRunResult *result)
{
  HlLoadReport report;

  if (!hl_load_report_read (&report, path))
    return TRUE;
  self->pid = report.recorder;
  self->figures = report.figures;
  self->figures.cost = 0;
  self->figures.status = hl_load_report_judge (&report, result);
  self->is_timed_by_load = TRUE;
  if (report.figures.wall_ns != HL_UNKNOWN)
    return TRUE;
  result->status = self->figures.status;
  return hl_run_result_fail (result, NULL,
                             _ ("The run was stopped before the load command started"));
}

static const char *
find_interruption (const Timer *timer, gint64 status, const HlRunControls *controls)
{
  /* The time limit sends SIGINT too. */
  if (hl_run_controls_is_stopped (controls) || (status == -SIGINT && !timer->is_time_up))
    return _ ("The run was stopped before its end.");
  return timer->is_time_up ? _ ("The run was stopped when its time was up.") : NULL;
}

HlExecution
hl_execute (const HlBuiltProgram *program,
            const HlExecutionOptions *options,
            const HlRunControls *controls,
            HlRunResult *result)
{
  HlExecution self = { 0 };
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (HlSurvey) survey = NULL;
  g_autoptr (GError) error = NULL;
  HlHostCommand command;
  HlHostExit ending;
  HlLoadMeter meter;
  gboolean has_run;
  gint64 started_us;
  Timer timer;

  g_return_val_if_fail (program != NULL && options != NULL, self);
  g_return_val_if_fail (controls != NULL && result != NULL, self);

  command = (HlHostCommand){ .argv = options->argv,
                             .environment = (const char *const *) program->environment,
                             .folder = program->setup->folder,
                             .input = program->scratch->input,
                             .terminal_fd = controls->terminal_fd,
                             .transcript = output,
                             .digest = digest,
                             .is_quiet = options->is_quiet,
                             .tick = tick,
                             .data = &timer };
  survey = survey_files (program);
  meter = hl_load_meter_start ();
  started_us = g_get_real_time ();
  timer = (Timer){ .options = options,
                   .start_us = g_get_monotonic_time (),
                   .limit_us = program->setup->stop_after_us };
  if (!hl_host_run (&command, &ending, controls->cancellable, &error))
    {
      if (timer.is_time_up || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        self.interruption = find_interruption (&timer, HL_UNKNOWN, controls);
      hl_run_result_fail (result, NULL, "%s", error->message);
      return self;
    }

  self.pid = ending.pid;
  self.figures = ending.repeat;
  hl_load_meter_finish (&meter, &self.figures);
  has_run = !options->load_report || take_load_report (&self, options->load_report, result);
  self.interruption = find_interruption (&timer, self.figures.status, controls);
  if (!has_run)
    return self;
  self.outcome = read_outcome (program->setup->config, &command, ending.output, self.figures.status,
                               started_us);
  g_strlcpy (self.figures.digest, self.outcome->output.digest, sizeof self.figures.digest);
  if (survey)
    self.changes = hl_survey_find_changes (survey);
  report_ending (&self, result);
  return self;
}

void
hl_execution_read_written_files (HlExecution *self,
                                 const HlRunSetup *setup,
                                 const HlProfile *profile)
{
  g_autoptr (GHashTable) sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_return_if_fail (self != NULL && self->outcome != NULL);
  g_return_if_fail (setup != NULL && profile != NULL);

  if (!self->changes.paths)
    return;
  g_hash_table_add (sources, hl_run_config_dup_program (setup->config));
  if (*self->changes.paths)
    for (HlId file = 0; file < profile->n_files; file++)
      g_hash_table_add (sources, g_canonicalize_filename (profile->files[file], setup->folder));
  hl_outcome_add_files (self->outcome, setup->config, &self->changes, sources);
}

void
hl_execution_clear (HlExecution *self)
{
  g_clear_pointer (&self->outcome, hl_outcome_free);
  g_clear_pointer (&self->profile, hl_profile_unref);
  hl_changes_clear (&self->changes);
}
