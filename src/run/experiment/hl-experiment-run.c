/* An experiment goes one way through its steps, in one testbed:
 *
 *   hl-trial-run.h         each trial is built, executed and recorded once, so that Stop keeps it
 *   hl-rounds.h            all take turns with no recorder, for the whole run's time
 *   hl-trial-run.h         they are recorded again, in turns, for the spread of functions' costs
 *   hl-experiment-table.h  the rows; over threads or ranks, hl-speedup-table.h
 *   hl-mixture.h           the best set for each file, proven against the best for all */

#include "run/experiment/hl-experiment.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/hl-error.h"
#include "run/build/hl-build.h"
#include "run/experiment/hl-experiment-table.h"
#include "run/experiment/hl-mixture.h"
#include "run/experiment/hl-rounds.h"
#include "run/experiment/hl-speedup-table.h"
#include "run/experiment/hl-speedup-words.h"
#include "run/experiment/hl-trial-config.h"
#include "run/version/hl-version-roots.h"

/* Unless the user names a number, each trial takes turns for up to about this long. */
#define TRIAL_TIME_NS 5000000000
#define MOST_SEALED_ROUNDS 200
#define MOST_UNSEALED_ROUNDS 12
#define MOST_SCALING_ROUNDS 6
/* A size is executed only once unless so many executions fit into its time. */
#define LEAST_SCALING_ROUNDS 3
/* A serial fraction needs an interval, so a count takes turns unless it is slower than this. */
#define LONGEST_REPEATED_COUNT_NS 30e9
#define MOST_COUNT_ROUNDS 10
#define USUAL_RECORDINGS 3
/* A short program leaves few samples in each, too few to tell its files or functions apart. */
#define MOST_RECORDINGS 15

typedef struct
{
  HlExperiment *experiment;
  HlExperimentStepFunc on_step; /* nullable */
  gpointer data;
  GCancellable *cancellable;
  guint n_repeats; /* 0 if the user named no number */
  HlTestbed *testbed;
  GPtrArray *runs; /* HlTrialRun, one for each trial that was begun */
} Schedule;

static void
schedule_clear (Schedule *self)
{
  g_ptr_array_unref (self->runs);
  g_clear_pointer (&self->testbed, hl_testbed_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Schedule, schedule_clear)

static void
announce (const Schedule *self, const char *step)
{
  if (self->on_step)
    self->on_step (self->data, step);
}

static gboolean
counts (const HlExperiment *self)
{
  const HlRecorder *recorder = hl_recorder_find (self->config->recorder);

  return recorder && recorder->traits & HL_RECORDER_COUNTS;
}

/* Counts need no turns, but two executions show which parts of a result vary by themselves. */
static HlRoundLimits
limit_rounds (const HlExperiment *self, guint n_repeats)
{
  gboolean is_a_race = self->kind == HL_EXPERIMENT_OPTIONS;
  HlRoundLimits limits = { .time_ns = TRIAL_TIME_NS * self->n_trials, .is_a_race = is_a_race };

  if (counts (self))
    limits.least = limits.most = is_a_race ? HL_LEAST_ROUNDS : 0;
  else if (n_repeats > 0)
    limits.least = limits.most = n_repeats;
  else if (is_a_race)
    {
      limits.least = HL_LEAST_PAIRS;
      limits.most = self->is_in_place ? MOST_UNSEALED_ROUNDS : MOST_SEALED_ROUNDS;
    }
  else
    {
      limits.least = LEAST_SCALING_ROUNDS;
      limits.most = hl_experiment_is_parallel (self) ? MOST_COUNT_ROUNDS : MOST_SCALING_ROUNDS;
    }
  return limits;
}

/* Of each trial, at most. */
static guint
count_recordings (const HlExperiment *self, guint n_repeats)
{
  if (counts (self))
    return 1;
  if (n_repeats > 0)
    return MIN (n_repeats, USUAL_RECORDINGS);
  return self->kind != HL_EXPERIMENT_SCALING && !self->is_in_place ? MOST_RECORDINGS
                                                                   : USUAL_RECORDINGS;
}

static HlTurnLimits
limit_mixture (const HlExperiment *self, guint n_repeats)
{
  return (HlTurnLimits){ .least_effect = HL_LEAST_EFFECT,
                         .max_pairs = MAX (limit_rounds (self, n_repeats).most, HL_LEAST_PAIRS) };
}

static gboolean
may_mix (const HlExperiment *self)
{
  return self->kind == HL_EXPERIMENT_OPTIONS && !hl_build_find_compiler (self->config->program);
}

guint
hl_experiment_count_executions (const HlExperiment *self)
{
  guint n_repeats, n_each;
  HlExperiment in_place;

  g_return_val_if_fail (self != NULL && self->config != NULL, 0);

  in_place = *self;
  in_place.is_in_place = TRUE;
  n_repeats = g_ascii_strtoull (self->config->repeats, NULL, 10);
  n_each = 1 + limit_rounds (&in_place, n_repeats).most + count_recordings (&in_place, n_repeats);
  return self->n_trials * n_each
         + (may_mix (self) ? 2 + 2 * limit_mixture (&in_place, n_repeats).max_pairs : 0);
}

static gboolean
check_config (Schedule *self, GError **error)
{
  const HlRunConfig *config = self->experiment->config;
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (HlRunSetup) setup = hl_run_setup_new (config, result);
  g_autofree char *text = NULL;

  if (setup && hl_recorder_probe (setup->recorder, config, result, NULL))
    {
      self->n_repeats = setup->n_repeats;
      return TRUE;
    }
  text = g_strjoin (". ", result->failure->text, result->failure->remedy, NULL);
  g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, text);
  return FALSE;
}

static gboolean
make_testbed (Schedule *self, GError **error)
{
  const HlExperiment *experiment = self->experiment;
  g_autoptr (GPtrArray) configs =
      g_ptr_array_new_null_terminated (1, (GDestroyNotify) hl_run_config_free, TRUE);
  g_auto (GStrv) roots = g_new0 (char *, 1);
  g_autoptr (GError) cause = NULL;

  for (guint i = 0; i < experiment->n_trials; i++)
    {
      HlRunConfig *config = hl_experiment_configure (experiment, experiment->trials[i].label);
      g_auto (GStrv) own = hl_version_find_roots (config);
      g_auto (GStrv) earlier = roots;

      roots = hl_version_join_roots ((const char *const *) earlier, (const char *const *) own);
      g_ptr_array_add (configs, config);
    }
  self->testbed = hl_testbed_new_for_configs ((const char *const *) roots,
                                              (const HlRunConfig *const *) configs->pdata,
                                              experiment->is_in_place, &cause);
  if (self->testbed)
    return TRUE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED) && !experiment->is_in_place)
    /* Translators: a reason, such as "bubblewrap is not installed" */
    g_set_error (error, cause->domain, cause->code, _ ("The experiment cannot be sealed: %s."),
                 cause->message);
  else
    g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, cause->message);
  return FALSE;
}

static gboolean
begin_trial (Schedule *self, HlTrial *trial, GError **error)
{
  const HlExperiment *experiment = self->experiment;
  g_autoptr (HlRunConfig) config = hl_experiment_configure (experiment, trial->label);
  g_autofree char *count = hl_experiment_is_parallel (experiment)
                               ? hl_speedup_present_count (experiment, self->runs->len)
                               : NULL;
  /* Translators: a set of options or a size, its number, and the number of all */
  g_autofree char *step = g_strdup_printf (_ ("Trying %s, %u of %u…"), count ? count : trial->label,
                                           self->runs->len + 1, experiment->n_trials);
  const HlTrialRun *first = self->runs->len > 0 ? self->runs->pdata[0] : NULL;
  g_autoptr (HlTrialRun) run = NULL;
  gboolean is_set = experiment->kind == HL_EXPERIMENT_OPTIONS;

  announce (self, step);
  run = hl_trial_run_new (self->testbed, trial, config, self->cancellable, error);
  if (!run
      || !(is_set ? hl_trial_run_build_set (run, first, error) : hl_trial_run_build (run, error))
      || !hl_trial_run_execute (run, error) || !hl_trial_run_record (run, error))
    {
      trial->elapsed_ns = NAN;
      trial->code_bytes = HL_UNKNOWN;
      g_clear_pointer (&trial->checksum, g_free);
      return FALSE;
    }
  /* Checking the first set against itself brings out a failing test, or output that varies. */
  if (is_set)
    hl_trial_run_check (run, first ? first : run);
  g_ptr_array_add (self->runs, g_steal_pointer (&run));
  return TRUE;
}

/* The other sets are checked against the first, so they are of no use without it. */
static gboolean
lacks_reference (const HlExperiment *self)
{
  return self->kind == HL_EXPERIMENT_OPTIONS && self->trials[0].failure;
}

/* Sets must be repeated for any to be called best, but a long run of one size need not be. */
static GPtrArray *
list_repeated (const Schedule *self, double longest_ns)
{
  GPtrArray *repeated = g_ptr_array_new ();

  for (guint i = 0; i < self->runs->len; i++)
    {
      HlTrialRun *run = self->runs->pdata[i];

      if (self->experiment->kind == HL_EXPERIMENT_OPTIONS || self->n_repeats > 0
          || run->trial->elapsed_ns <= longest_ns)
        g_ptr_array_add (repeated, run);
    }
  return repeated;
}

/* Odd rounds go backwards, so that a steady drift favours no trial. */
static gboolean
record_again (const Schedule *self, const GPtrArray *runs, GError **error)
{
  gint64 end_us = g_get_monotonic_time () + TRIAL_TIME_NS / 1000 * runs->len;

  for (guint round = 1; round < count_recordings (self->experiment, self->n_repeats); round++)
    {
      if (round >= USUAL_RECORDINGS && g_get_monotonic_time () >= end_us)
        break;
      if (round == 1)
        announce (self, _ ("Recording the functions in turns…"));
      for (guint i = 0; i < runs->len; i++)
        if (!hl_trial_run_record (runs->pdata[round % 2 == 1 ? runs->len - 1 - i : i], error))
          return FALSE;
    }
  return TRUE;
}

static gboolean
run_trials (Schedule *self, GError **error)
{
  HlExperiment *experiment = self->experiment;
  HlRoundLimits limits = limit_rounds (experiment, self->n_repeats);
  double longest_ns = (double) TRIAL_TIME_NS / LEAST_SCALING_ROUNDS;
  g_autoptr (GPtrArray) timed = NULL;
  g_autoptr (GPtrArray) recorded = NULL;

  for (guint i = 0; i < experiment->n_trials; i++)
    {
      if (!begin_trial (self, &experiment->trials[i], error))
        return FALSE;
      if (lacks_reference (experiment))
        return TRUE;
    }
  timed = list_repeated (self, hl_experiment_is_parallel (experiment) ? LONGEST_REPEATED_COUNT_NS
                                                                      : longest_ns);
  recorded = list_repeated (self, longest_ns);
  if (limits.most == 0)
    return TRUE;
  announce (self, _ ("Taking turns with no recorder…"));
  return hl_rounds_take (timed, &limits, &experiment->n_rounds, error)
         && record_again (self, recorded, error);
}

static gboolean
has_any_figures (const HlExperiment *self)
{
  for (guint i = 0; i < self->n_trials; i++)
    if (self->trials[i].has_figures)
      return TRUE;
  return FALSE;
}

static void
explain_no_figures (const Schedule *self, GError **error)
{
  const HlTrial *first = &self->experiment->trials[0];
  const HlTrialRun *run = self->runs->len > 0 ? self->runs->pdata[0] : NULL;
  g_autofree char *failure = NULL;

  if (!run || !first->failure)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Stopped before the first result."));
      return;
    }
  failure = g_strjoin (" ", first->failure, first->quote, NULL);
  if (self->experiment->is_in_place || run->candidate->n_executions == 0)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, "%s: %s", first->label, failure);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "%s: %s\n%s", first->label, failure,
                 _ ("It was sealed, and may need a network, a device, another process or a place "
                    "to write to."));
}

static void
name_fastest (const Schedule *self)
{
  HlExperiment *experiment = self->experiment;
  HlStanding standing;

  if (experiment->kind != HL_EXPERIMENT_OPTIONS || experiment->is_counted
      || experiment->n_rounds < HL_LEAST_ROUNDS)
    return;
  standing = hl_rounds_judge (self->runs);
  experiment->rows[0].best = standing.leader ? standing.leader - experiment->trials : HL_NONE;
  experiment->rows[0].is_clear = standing.is_clear;
}

/* The counts of gcov and heaptrack say nothing of how well a file is compiled. */
static gboolean
mix (const Schedule *self, GError **error)
{
  HlExperiment *experiment = self->experiment;
  const HlRecorder *recorder = hl_recorder_find (experiment->config->recorder);
  HlTurnLimits limits = limit_mixture (experiment, self->n_repeats);
  g_autoptr (HlRunConfig) config = NULL;

  if (!may_mix (experiment) || experiment->rows[0].best == HL_NONE
      || experiment->unit == HL_UNIT_BYTES
      || (experiment->is_counted && hl_build_is_instrumenting (recorder)))
    return TRUE;
  announce (self, _ ("Trying the best set for each file…"));
  config = hl_experiment_configure (experiment, "");
  return hl_experiment_mix (experiment, self->runs, config, &limits, error);
}

/* Stop ends an experiment, but is no error. It takes `cause`, which may be NULL. */
static gboolean
accept_ending (HlExperiment *self, GError *cause, GError **error)
{
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      self->was_stopped = TRUE;
      g_clear_error (&cause);
    }
  if (cause)
    g_propagate_error (error, cause);
  return cause == NULL;
}

gboolean
hl_experiment_run (HlExperiment *self,
                   HlExperimentStepFunc on_step,
                   gpointer data,
                   GCancellable *cancellable,
                   GError **error)
{
  g_auto (Schedule) schedule = {
    .experiment = self,
    .on_step = on_step,
    .data = data,
    .cancellable = cancellable,
    .runs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_trial_run_free),
  };
  GError *cause = NULL;

  g_return_val_if_fail (self != NULL && self->config != NULL && self->rows == NULL, FALSE);

  self->cores = hl_cores_read ("/sys");
  if (!check_config (&schedule, error) || !make_testbed (&schedule, error))
    return FALSE;
  self->is_counted = counts (self);
  run_trials (&schedule, &cause);
  if (!accept_ending (self, g_steal_pointer (&cause), error))
    return FALSE;
  if (!has_any_figures (self) || lacks_reference (self))
    {
      explain_no_figures (&schedule, error);
      return FALSE;
    }
  if (hl_experiment_is_parallel (self))
    hl_experiment_tabulate_speedup (self, schedule.runs);
  else
    hl_experiment_tabulate (self, schedule.runs);
  name_fastest (&schedule);
  if (!self->was_stopped)
    mix (&schedule, &cause);
  self->ended_us = g_get_real_time ();
  return accept_ending (self, cause, error);
}
