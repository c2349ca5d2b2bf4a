/* One execution of a program, under its recorder or alone. */

#include "run/hl-runner-private.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>

#include "analysis/compare/hl-disturbance.h"
#include "base/hl-sandbox.h"
#include "formats/hl-loader.h"
#include "model/hl-merge.h"
#include "model/hl-record.h"
#include "run/host/hl-load-meter.h"
#include "run/prove/hl-survey.h"
#include "run/record/hl-run-plan.h"

#define OUTPUT_NAME "profile"
/* A program can end before its first sample. */
#define LEAST_TIMED_NS 1000000

typedef struct
{
  HlRun *run;
  HlRunResult *result;
  HlRunPlan plan;
  GPtrArray *strings; /* those that the plan points to */
  GStrv command;
  GStrv argv;

  gint64 start_us;
  int control_fd;
  int acknowledgement_fd;
  int pause_toggles;
  int n_awaited; /* acknowledgements of our own orders, which the program must not take for its own
                  */
  struct timespec live_time;

  GPid pid;
  HlChanges changes; /* its lists are NULL if files were not looked for */
} Execution;

static void
execution_clear (Execution *self)
{
  g_clear_pointer (&self->plan.argv, g_strv_builder_unref);
  g_clear_pointer (&self->plan.environment, g_strv_builder_unref);
  g_clear_pointer (&self->strings, g_ptr_array_unref);
  g_strfreev (self->command);
  g_strfreev (self->argv);
  hl_changes_clear (&self->changes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Execution, execution_clear)

void
hl_execution_clear (HlExecution *self)
{
  g_clear_pointer (&self->outcome, hl_outcome_free);
  g_clear_pointer (&self->profile, hl_profile_unref);
}

static const char *
keep_path (Execution *self, const char *folder, const char *name)
{
  g_ptr_array_add (self->strings, g_build_filename (folder, name, NULL));
  return self->strings->pdata[self->strings->len - 1];
}

static GStrv
make_command (const HlRun *run, const char *program)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  if (program && g_str_has_suffix (program, ".py")
      && !hl_sandbox_test_file (program, G_FILE_TEST_IS_EXECUTABLE))
    g_strv_builder_add (words, "python3");
  if (program)
    {
      g_strv_builder_add (words, program);
      g_strv_builder_addv (words, (const char **) run->arguments);
    }
  return g_strv_builder_end (words);
}

static GStrv
make_bare_command (const HlRun *run, const char *program)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) command = make_command (run, program);

  g_strv_builder_addv (words, (const char **) run->launcher);
  g_strv_builder_addv (words, (const char **) command);
  return g_strv_builder_end (words);
}

char *
hl_run_dup_command (const HlRun *run)
{
  g_auto (GStrv) words = make_bare_command (run, run->program);

  return hl_run_join_words ((const char *const *) words);
}

static void
add_variable (Execution *self, const char *name, const char *value)
{
  g_autofree char *entry = g_strconcat (name, "=", value, NULL);

  g_strv_builder_add (self->plan.environment, entry);
}

/* env would take a program with "=" in its path for a variable, and run its first argument. */
static void
add_setter (GStrvBuilder *words, GStrv environment, const char *program)
{
  gboolean needs_shell = strchr (program, '=') != NULL;

  if (needs_shell)
    g_strv_builder_add_many (words, "/bin/sh", "-c",
                             "until [ \"$1\" = -- ]; do export \"$1\"; shift; done; shift; "
                             "exec \"$@\"",
                             "sh", NULL);
  else
    g_strv_builder_add (words, "env");
  g_strv_builder_addv (words, (const char **) environment);
  if (needs_shell)
    g_strv_builder_add (words, "--");
}

/* The recorder's variables are set after the launcher, which must not be recorded itself. */
static gboolean
make_plan (Execution *self, const char *program, gboolean is_live)
{
  const HlRun *run = self->run;
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_auto (GStrv) environment = NULL;
  g_auto (GStrv) argv = NULL;
  HlRunPlan *plan = &self->plan;

  self->strings = g_ptr_array_new_with_free_func (g_free);
  self->command = make_command (run, program);
  *plan = (HlRunPlan){ run->config,
                       (const char *const *) self->command,
                       run->folder,
                       keep_path (self, run->scratch ? run->scratch : "$SCRATCH", "run"),
                       .argv = g_strv_builder_new (),
                       .environment = g_strv_builder_new () };
  plan->output = keep_path (self, plan->scratch, OUTPUT_NAME);
  plan->live = is_live && !*run->launcher ? keep_path (self, plan->scratch, "live") : NULL;
  /* Ranks would take each other's orders from one FIFO. */
  if (run->recorder->traits & HL_RECORDER_CAN_PAUSE && !*run->launcher)
    {
      plan->control = keep_path (self, plan->scratch, "control");
      plan->acknowledgement = keep_path (self, plan->scratch, "acknowledgement");
      add_variable (self, "HOTLINE_CONTROL", plan->control);
      add_variable (self, "HOTLINE_ACKNOWLEDGEMENT", plan->acknowledgement);
    }
  if (!run->recorder->plan (plan, self->result))
    return FALSE;

  environment = g_strv_builder_end (plan->environment);
  argv = g_strv_builder_end (plan->argv);
  g_strv_builder_addv (words, (const char **) run->launcher);
  if (*environment)
    add_setter (words, environment, argv[0]);
  g_strv_builder_addv (words, (const char **) argv);
  self->argv = g_strv_builder_end (words);
  return TRUE;
}

char *
hl_run_dup_command_line (HlRun *run, const char *program)
{
  g_auto (Execution) execution = { run, run->result };

  return make_plan (&execution, program, FALSE)
             ? hl_run_join_words ((const char *const *) execution.argv)
             : NULL;
}

HlProfile *
hl_run_load_path (const char *path, const char *executable, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);

  return hl_load_file (file, &(HlLoadOptions){ executable }, NULL, NULL, error);
}

static void
pass_on_live_profile (Execution *self)
{
  HlProfile *profile;
  GStatBuf info;

  if (!self->plan.live || g_stat (self->plan.live, &info) != 0
      || memcmp (&info.st_mtim, &self->live_time, sizeof self->live_time) == 0)
    return;
  self->live_time = info.st_mtim;
  profile = g_atomic_pointer_exchange (&self->run->progress->live,
                                       hl_run_load_path (self->plan.live, NULL, NULL));
  g_clear_pointer (&profile, hl_profile_unref);
}

static void
pass_on_pause (Execution *self)
{
  gboolean was_paused = (self->pause_toggles + (*self->run->config->start_paused != '\0')) % 2;
  const char *order = was_paused ? "enable\n" : "disable\n";
  char answer[5];

  if (self->n_awaited > 0 && read (self->acknowledgement_fd, answer, sizeof answer) > 0)
    self->n_awaited--;
  if (self->pause_toggles < g_atomic_int_get (&self->run->progress->pause_toggles)
      && write (self->control_fd, order, strlen (order)) > 0)
    {
      self->pause_toggles++;
      self->n_awaited++;
    }
}

static gboolean
tick (gpointer data)
{
  Execution *self = data;
  HlRun *run = self->run;

  pass_on_live_profile (self);
  if (self->control_fd >= 0)
    pass_on_pause (self);
  if (run->stop_after_us == 0 || g_get_monotonic_time () - self->start_us < run->stop_after_us)
    return TRUE;
  run->interruption = _ ("The run was stopped when its time was up.");
  return FALSE;
}

/* It is held open at both ends, so that nobody blocks on opening it or sees it end. */
static int
open_fifo (const char *path)
{
  return path && mkfifo (path, 0600) == 0 ? open (path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

static HlSurvey *
survey_files (const HlRun *run)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) environment = hl_run_split_words (run->config->environment);
  g_auto (GStrv) words = NULL;

  g_strv_builder_addv (builder, (const char **) run->arguments);
  g_strv_builder_addv (builder, (const char **) environment);
  words = g_strv_builder_end (builder);
  return hl_survey_new (run->folder, (const char *const *) words);
}

static gboolean
execute (Execution *self, HlExecution *execution)
{
  HlRun *run = self->run;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GError) error = NULL;
  g_autoptr (HlSurvey) survey = *run->config->attach ? NULL : survey_files (run);
  HlLoadMeter meter = hl_load_meter_start ();
  HlHostExit outcome;
  gboolean has_seen_output;
  gint64 started_us = g_get_real_time ();
  HlHostCommand command = {
    (const char *const *) self->argv,
    (const char *const *) run->environment,
    run->folder,
    run->input,
    run->request->terminal_fd,
    text,
    digest,
    .is_quiet = run->own.repeats->len > 0,
    tick,
    self,
  };

  self->control_fd = open_fifo (self->plan.control);
  self->acknowledgement_fd = open_fifo (self->plan.acknowledgement);
  /* A pause that is over belongs to an earlier repeat. */
  self->pause_toggles = g_atomic_int_get (&run->progress->pause_toggles) / 2 * 2;
  self->start_us = g_get_monotonic_time ();
  hl_host_run (&command, &outcome, run->cancellable, &error);
  if (self->control_fd >= 0)
    close (self->control_fd);
  if (self->acknowledgement_fd >= 0)
    close (self->acknowledgement_fd);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    run->interruption = _ ("The run was stopped before its end.");
  if (error)
    return hl_run_result_fail (self->result, NULL, "%s", error->message);

  self->pid = outcome.pid;
  has_seen_output = outcome.output != HL_OUTPUT_UNSEEN && !*run->config->attach;
  execution->figures = outcome.repeat;
  hl_load_meter_finish (&meter, &execution->figures);
  execution->outcome = hl_outcome_new (run->config, started_us, outcome.repeat.status, text,
                                       has_seen_output ? g_checksum_get_string (digest) : "");
  execution->outcome->has_errors =
      outcome.output == HL_OUTPUT_SEEN_WITH_ERRORS && !*run->config->check_files;
  g_strlcpy (execution->figures.digest, execution->outcome->output.digest,
             sizeof execution->figures.digest);
  if (survey)
    self->changes = hl_survey_find_changes (survey);
  if (execution->outcome->unwritten && run->own.repeats->len == 0)
    hl_run_result_warn (self->result, _ ("Name each file in full, with spaces between them."),
                        _ ("The program did not write “%s”, which is to be checked"),
                        execution->outcome->unwritten);
  return TRUE;
}

/* The user may save the program's source while it runs, and that is none of its result. */
static void
add_written_files (const Execution *self, const HlProfile *profile, HlOutcome *outcome)
{
  g_autoptr (GHashTable) sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (!self->changes.paths)
    return;
  g_hash_table_add (sources, hl_run_config_dup_program (self->run->config));
  for (HlId file = 0; *self->changes.paths && file < profile->n_files; file++)
    g_hash_table_add (sources, g_canonicalize_filename (profile->files[file], self->run->folder));
  hl_outcome_add_files (outcome, self->run->config, &self->changes, sources);
}

static GPtrArray *
list_outputs (const Execution *self)
{
  GPtrArray *paths = hl_run_plan_list_files (self->plan.scratch, OUTPUT_NAME);
  GStatBuf info;

  for (guint i = paths->len; i-- > 0;)
    if (g_stat (paths->pdata[i], &info) != 0 || info.st_size == 0)
      g_ptr_array_remove_index (paths, i);
  /* A recorder that had to be killed leaves only what it had passed on. */
  if (paths->len == 0 && self->plan.live && g_file_test (self->plan.live, G_FILE_TEST_EXISTS))
    g_ptr_array_add (paths, g_strdup (self->plan.live));
  return paths;
}

/* Keeps the profile of the process that we started or, behind a wrapper, the largest. */
static void
keep_one_output (const Execution *self, GPtrArray *paths, GPid pid)
{
  g_autofree char *own = g_strdup_printf ("%s.%d", self->plan.output, pid);
  gint64 best_rank = -1;
  guint best = 0;

  for (guint i = 0; i < paths->len; i++)
    {
      GStatBuf info = { 0 };
      gint64 rank;

      g_stat (paths->pdata[i], &info);
      rank = !self->run->may_be_wrapper && g_str_equal (paths->pdata[i], own) ? G_MAXINT64
                                                                              : info.st_size;
      if (rank > best_rank)
        best = i, best_rank = rank;
    }
  if (self->run->own.repeats->len == 0)
    hl_run_result_warn (self->result, _ ("The sampler records them all."),
                        ngettext ("The profile leaves out %u other process",
                                  "The profile leaves out %u other processes", paths->len - 1),
                        paths->len - 1);
  g_ptr_array_insert (paths, 0, g_ptr_array_steal_index (paths, best));
  g_ptr_array_set_size (paths, 1);
}

static HlProfile *
load_output (const Execution *self, const char *path, GError **error)
{
  const GPtrArray *executables = self->run->executables;
  HlProfile *profile = NULL;

  if (executables->len == 0)
    return hl_run_load_path (path, NULL, error);
  for (guint i = 0; i < executables->len && !profile; i++)
    {
      g_clear_error (error);
      profile = hl_run_load_path (path, executables->pdata[i], error);
    }
  return profile;
}

static HlProfile *
load_outputs (const Execution *self, GPid pid)
{
  g_autoptr (GPtrArray) paths = list_outputs (self);
  g_autoptr (GPtrArray) profiles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autofree HlPart *parts = g_new0 (HlPart, paths->len);
  g_autoptr (GError) error = NULL;
  HlProfile *profile = NULL;

  if (paths->len > 1 && self->run->recorder->traits & HL_RECORDER_REPEATS_FORKS
      && !*self->run->launcher)
    keep_one_output (self, paths, pid);
  for (guint i = 0; i < paths->len && (profile = load_output (self, paths->pdata[i], &error)); i++)
    {
      parts[i] = (HlPart){ strrchr (paths->pdata[i], '/') + 1, profile };
      g_ptr_array_add (profiles, profile);
    }
  if (profile)
    profile = profiles->len == 1 ? hl_profile_ref (profile)
                                 : hl_merge_profiles (parts, profiles->len, &error);
  if (error)
    hl_run_result_fail (self->result, NULL, "%s", error->message);
  return profile;
}

static void
judge_status (HlRun *run, gint64 status, HlRunResult *result)
{
  result->status = status;
  if (hl_run_is_stopped (run) || (status == -SIGINT && !run->interruption))
    run->interruption = _ ("The run was stopped before its end.");
  if (run->interruption)
    return;
  if (status < 0)
    /* Translators: a signal's number and name */
    hl_run_result_fail (result, NULL, _ ("The program was ended by signal %d (%s)"), (int) -status,
                        g_strsignal (-status));
  else if (status > 0)
    hl_run_result_fail (result, NULL, _ ("The program failed with exit status %d"), (int) status);
}

/* A recorder that times the program itself leaves out its own start and finish. */
static void
prefer_own_figures (const HlProfile *profile, HlRepeat *repeat)
{
  const GArray *own = hl_profile_get_run_facts (profile)->repeats;
  const HlRepeat *figures = (const HlRepeat *) own->data;

  repeat->overhead_ns = hl_bound_overhead_ns (profile);
  repeat->queued_ns = HL_UNKNOWN;
  if (own->len != 1)
    return;
  repeat->wall_ns = figures->wall_ns;
  repeat->user_ns = figures->user_ns;
  repeat->system_ns = figures->system_ns;
  repeat->peak_bytes = figures->peak_bytes;
  repeat->overhead_ns = figures->overhead_ns;
  repeat->queued_ns = figures->queued_ns;
}

static void
time_by_profile (const HlProfile *profile, HlRepeat *repeat)
{
  gint64 start_ns = profile->n_samples > 0 ? profile->start_ns : G_MAXINT64;
  gint64 end_ns = profile->end_ns;

  for (const HlWait *wait = profile->waits; wait < profile->waits + profile->n_waits; wait++)
    {
      start_ns = MIN (start_ns, wait->start_ns);
      end_ns = MAX (end_ns, wait->end_ns);
    }
  repeat->wall_ns = MAX (end_ns - MIN (start_ns, end_ns), LEAST_TIMED_NS);
  repeat->user_ns = repeat->system_ns = repeat->peak_bytes = HL_UNKNOWN;
}

static void
complete_figures (const HlRun *run, const HlProfile *profile, HlRepeat *repeat)
{
  double whole_ns = MAX (repeat->wall_ns, 1);

  if (run->recorder->traits & HL_RECORDER_TIMES_BY_PROFILE)
    time_by_profile (profile, repeat);
  prefer_own_figures (profile, repeat);
  /* Other work was measured over the recorder's start and end as well. */
  if (repeat->others_ns != HL_UNKNOWN)
    repeat->others_ns = (gint64) (repeat->others_ns * CLAMP (repeat->wall_ns / whole_ns, 0, 1));
  for (HlId i = 0; i < profile->n_samples; i++)
    repeat->cost += profile->sample_values[profile->default_metric][i];
}

gboolean
hl_run_record (HlRun *run, HlExecution *execution, HlRunResult *result)
{
  g_auto (Execution) self = { .run = run, .result = result };

  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_RECORDING);
  if (!make_plan (&self, run->program, run->request->progress && run->own.repeats->len == 0))
    return FALSE;
  hl_host_remove (self.plan.scratch);
  g_mkdir (self.plan.scratch, 0700);
  if (!execute (&self, execution))
    return FALSE;
  judge_status (run, execution->figures.status, result);

  g_atomic_int_set (&run->progress->stage, HL_RUN_STAGE_LOADING);
  if (run->recorder->collect && !run->recorder->collect (&self.plan, result, NULL))
    return FALSE;
  if (!(execution->profile = load_outputs (&self, self.pid)))
    return hl_run_result_fail (result, _ ("The terminal may say why."),
                               _ ("The program left no profile"));

  complete_figures (run, execution->profile, &execution->figures);
  add_written_files (&self, execution->profile, execution->outcome);
  if (run->own.repeats->len == 0 && run->recorder->review)
    run->recorder->review (run->config, execution->profile, &execution->figures, result);
  return TRUE;
}

gboolean
hl_run_time (HlRun *run, const char *program, HlExecution *execution, HlRunResult *result)
{
  g_auto (Execution) self = { .run = run,
                              .result = result,
                              .argv = make_bare_command (run, program) };

  if (!execute (&self, execution))
    return FALSE;
  judge_status (run, execution->figures.status, result);
  execution->figures.cost = execution->figures.queued_ns = HL_UNKNOWN;
  add_written_files (&self, run->own.first, execution->outcome);
  return !run->interruption;
}
