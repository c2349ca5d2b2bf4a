/* Makes an experiment's trials from the list that the user typed, and refuses what cannot work. */

#include "run/experiment/hl-experiment.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/hl-error.h"
#include "run/build/hl-build.h"
#include "run/experiment/hl-trial-config.h"
#include "run/record/hl-recorder.h"

static gboolean
refuse (GError **error, const char *reason)
{
  g_set_error_literal (error, HL_ERROR, HL_ERROR_INVALID, reason);
  return FALSE;
}

static gboolean
check_parallel_config (HlExperimentKind kind, const HlRunConfig *config, GError **error)
{
  const HlRecorder *recorder = hl_recorder_find (config->recorder);

  if (recorder && recorder->traits & HL_RECORDER_COUNTS)
    return refuse (error, _ ("A speed-up is a matter of time, which this recorder does not "
                             "measure. Record with the sampler."));
  if (kind == HL_EXPERIMENT_RANKS && hl_config_runs_launcher (config)
      && !hl_config_has_size_mark (config))
    return refuse (error, _ ("Give the command that starts the ranks as the launcher, and not as "
                             "the program."));
  return TRUE;
}

static gboolean
check_config (HlExperimentKind kind, const HlRunConfig *config, GError **error)
{
  if (*config->attach)
    return refuse (error, _ ("An experiment starts the program itself, so it cannot attach to a "
                             "running process."));
  if (*config->load)
    return refuse (error, _ ("An experiment times the program to its end, so it takes no load "
                             "command."));
  if (*config->stop_after)
    return refuse (error, _ ("An experiment times the program to its end, so it cannot stop it "
                             "after some seconds."));
  if (kind == HL_EXPERIMENT_OPTIONS && !*config->build && !hl_build_find_compiler (config->program))
    return refuse (error, _ ("Trying compiler options means rebuilding the program. Give a build "
                             "command, or a C, C++ or Fortran file as the program."));
  if (kind == HL_EXPERIMENT_SCALING && !hl_config_has_size_mark (config))
    return refuse (error, _ ("Write {n} where the size goes: in the arguments, the environment, "
                             "the launcher or the name of the input file."));
  return TRUE;
}

/* The commas in "-Wl,-z,now" and "-fsanitize=address,undefined" belong to their options. So the
 * first alternative skips over -Wa, -Wl and -Wp, and the second splits only before a space or a
 * dash. */
static GStrv
split_list (HlExperimentKind kind, const char *list)
{
  const char *between_sets = "-W[alp],\\S*[^\\s,](*SKIP)(*FAIL)|,(?=[\\s,-]|$)";
  const char *between_sizes = "[\\s,]+";

  return g_regex_split_simple (kind == HL_EXPERIMENT_OPTIONS ? between_sets : between_sizes, list,
                               G_REGEX_RAW, 0);
}

static gboolean
add_trial (HlExperiment *self, const char *label, GError **error)
{
  HlTrial trial = { .elapsed_ns = NAN, .code_bytes = HL_UNKNOWN };
  guint place = self->n_trials;
  guint64 count;
  char *end;

  if (hl_experiment_is_parallel (self))
    {
      if (!g_ascii_string_to_unsigned (label, 10, 1, HL_MAX_COUNT, &count, NULL))
        {
          g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                       _ ("A count is a whole number from 1 to %d, not “%s”."), HL_MAX_COUNT,
                       label);
          return FALSE;
        }
      trial.size = (double) count;
    }
  else if (self->kind == HL_EXPERIMENT_SCALING)
    {
      trial.size = g_ascii_strtod (label, &end);
      if (*end || !isfinite (trial.size) || trial.size < 1)
        {
          g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                       _ ("A size is a number from 1 up, such as 1000, not “%s”."), label);
          return FALSE;
        }
    }
  for (guint i = 0; i < self->n_trials; i++)
    if (g_str_equal (self->trials[i].label, label)
        || (trial.size > 0 && self->trials[i].size == trial.size))
      {
        g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("“%s” is listed twice."), label);
        return FALSE;
      }
  if (self->n_trials == HL_MAX_TRIALS)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_LIMIT, _ ("List no more than %d."), HL_MAX_TRIALS);
      return FALSE;
    }

  /* Small sizes go first, so that stopping a run that takes too long loses least. */
  for (; place > 0 && self->trials[place - 1].size > trial.size; place--)
    self->trials[place] = self->trials[place - 1];
  trial.label = g_utf8_make_valid (label, -1);
  self->trials[place] = trial;
  self->n_trials++;
  return TRUE;
}

HlExperiment *
hl_experiment_new (HlExperimentKind kind,
                   const HlRunConfig *config,
                   const char *list,
                   GError **error)
{
  g_autoptr (HlExperiment) self = NULL;
  g_auto (GStrv) labels = NULL;

  g_return_val_if_fail (config != NULL && list != NULL, NULL);

  self = g_new (HlExperiment, 1);
  *self = (HlExperiment){ .kind = kind,
                          .config = hl_run_config_copy (config),
                          .trials = g_new (HlTrial, HL_MAX_TRIALS) };
  if (!check_config (kind, config, error)
      || (hl_experiment_is_parallel (self) && !check_parallel_config (kind, config, error)))
    return NULL;
  labels = split_list (kind, list);
  for (GStrv label = labels; *label; label++)
    {
      g_strstrip (*label);
      if (**label && !add_trial (self, *label, error))
        return NULL;
    }
  if (self->n_trials >= 2)
    return g_steal_pointer (&self);
  if (kind == HL_EXPERIMENT_OPTIONS)
    refuse (error, _ ("List at least two sets of options, as in “-O2, -O3 -march=native”."));
  else if (kind == HL_EXPERIMENT_SCALING)
    refuse (error, _ ("List several sizes, as in “1000, 2000, 4000, 8000”."));
  else
    refuse (error, _ ("List at least two counts, as in “1, 2, 4”."));
  return NULL;
}

gboolean
hl_experiment_is_parallel (const HlExperiment *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->kind == HL_EXPERIMENT_THREADS || self->kind == HL_EXPERIMENT_RANKS;
}

HlCountCost
hl_experiment_get_cost (const HlExperiment *self, const HlExperimentRow *row, guint trial)
{
  if (trial >= self->n_trials)
    return (HlCountCost){ .count = NAN, .cost_ns = NAN, .error_ns = NAN };
  return (HlCountCost){ .count = self->trials[trial].size,
                        .cost_ns = row->costs[trial],
                        .error_ns = row->errors[trial] };
}

double
hl_experiment_get_speedup (const HlExperiment *self, const HlExperimentRow *row, guint trial)
{
  return hl_get_speedup (hl_experiment_get_cost (self, row, self->fit.base),
                         hl_experiment_get_cost (self, row, trial));
}

double
hl_experiment_get_efficiency (const HlExperiment *self, const HlExperimentRow *row, guint trial)
{
  return hl_get_efficiency (hl_experiment_get_cost (self, row, self->fit.base),
                            hl_experiment_get_cost (self, row, trial));
}

void
hl_experiment_row_clear (HlExperimentRow *self)
{
  g_free (self->name);
  g_free (self->short_name);
  g_free (self->caller);
  g_free (self->costs);
  g_free (self->errors);
  g_free (self->calls);
}

void
hl_trial_clear (HlTrial *self)
{
  g_free (self->label);
  g_free (self->failure);
  g_free (self->difference);
  g_free (self->quote);
  g_free (self->checksum);
}

gboolean
hl_trial_is_right (const HlTrial *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->has_figures && self->result != HL_RESULT_DIFFERENT;
}

void
hl_experiment_free (HlExperiment *self)
{
  for (guint i = 0; i < self->n_trials; i++)
    hl_trial_clear (&self->trials[i]);
  for (guint i = 0; i < self->n_rows; i++)
    hl_experiment_row_clear (&self->rows[i]);
  hl_trial_clear (&self->mixture.trial);
  g_strfreev (self->mixture.files);
  g_strfreev (self->mixture.options);
  g_free (self->mixture.system);
  g_free (self->mixture.snippet);
  g_clear_pointer (&self->config, hl_run_config_free);
  g_free (self->metric);
  g_free (self->trials);
  g_free (self->rows);
  g_free (self->points);
  g_free (self);
}
