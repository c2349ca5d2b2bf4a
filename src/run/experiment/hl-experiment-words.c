/* What an experiment found, in the same words for the window and the command line. */

#include "run/experiment/hl-experiment.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-change-words.h"
#include "run/experiment/hl-speedup-words.h"

/* Returns an earlier trial with the very same executable, or NULL. */
static const HlTrial *
find_identical (const HlExperiment *self, const HlTrial *trial)
{
  for (const HlTrial *other = self->trials; trial->checksum && other < trial; other++)
    if (g_strcmp0 (other->checksum, trial->checksum) == 0)
      return other;
  return NULL;
}

/* Returns NULL if it neither failed nor has a result to remark on. */
static char *
describe_fault (const HlTrial *trial)
{
  if (trial->failure)
    return g_strjoin (" ", trial->failure, trial->quote, NULL);
  if (!trial->difference)
    return NULL;
  return g_strconcat (trial->difference, trial->quote ? ". " : ".", trial->quote, NULL);
}

char *
hl_experiment_describe_problems (const HlExperiment *self)
{
  GString *text;

  g_return_val_if_fail (self != NULL, NULL);

  text = g_string_new (NULL);
  for (const HlTrial *trial = self->trials; trial < self->trials + self->n_trials; trial++)
    {
      const HlTrial *identical = find_identical (self, trial);
      g_autofree char *fault = describe_fault (trial);

      /* If the output cannot be checked, that holds for every set, and is said only of the first.
       */
      if (fault && (!hl_trial_is_right (trial) || trial == self->trials))
        g_string_append_printf (text, "%s: %s\n", trial->label, fault);
      else if (identical)
        g_string_append_printf (text,
                                /* Translators: two sets of compiler options */
                                _ ("%s gave the very same executable as %s. The options may not "
                                   "have reached the compiler.\n"),
                                trial->label, identical->label);
    }
  if (self->was_stopped)
    g_string_append (text, _ ("The experiment was stopped before its end."));
  return g_strchomp (g_string_free (text, FALSE));
}

/* The metric in which changes are worded; NULL for elapsed time. */
static const char *
get_deciding_metric (const HlExperiment *self)
{
  return self->is_counted ? self->metric : NULL;
}

static double
get_deciding_cost (const HlExperiment *self, guint trial)
{
  return self->is_counted ? self->rows[0].costs[trial] : self->trials[trial].elapsed_ns;
}

static char *
describe_options (const HlExperiment *self)
{
  const HlExperimentRow *whole = &self->rows[0];
  g_autofree char *gain = NULL;
  const char *best;

  if (!self->is_counted && self->n_rounds < HL_LEAST_ROUNDS)
    return g_strdup (_ ("No set is best: they did not take turns, so any difference may be within "
                        "noise. Each must run at least twice."));
  if (whole->best == HL_NONE)
    return g_strdup (_ ("No set is best: fewer than two ran and gave the right result."));
  best = self->trials[whole->best].label;
  if (!whole->is_clear && self->is_counted)
    return g_strdup_printf (_ ("No set is clearly best: %s leads, but by less than 1%%."), best);
  if (!whole->is_clear)
    return g_strdup_printf (_ ("No set is clearly best: %s leads, but within noise."), best);
  if (whole->best == 0)
    return g_strdup_printf (_ ("%s is best."), best);
  gain = hl_change_summarise (&(HlChange){ .verdict = HL_VERDICT_FASTER,
                                           .before = get_deciding_cost (self, 0),
                                           .after = get_deciding_cost (self, whole->best) },
                              get_deciding_metric (self));
  /* Translators: as in "-O3 is best: 12% faster than -O2." */
  return g_strdup_printf (_ ("%s is best: %s than %s."), best, gain, self->trials[0].label);
}

/* The costliest function has the best figures, so its doubt is the one to remove. */
static char *
describe_growth_doubt (const HlExperiment *self)
{
  const HlExperimentRow *row = &self->rows[self->n_rows > 1 ? 1 : 0];
  g_autofree char *name = hl_experiment_present_name (row);
  guint n_sizes = 0;

  for (guint i = 0; i < self->n_trials; i++)
    n_sizes += row->costs[i] > 0;
  if (self->n_rows == 1 || n_sizes == 0)
    return g_strdup (_ ("No function’s cost was seen. Try larger sizes."));
  switch (row->cost_growth.doubt)
    {
    case HL_GROWTH_DOUBT_FEW_SIZES:
      /* Translators: a count, a function, and a smaller count */
      return g_strdup_printf (_ ("That takes costs at %d sizes, and %s has them at %u."),
                              HL_GROWTH_LEAST_SIZES, name, n_sizes);
    case HL_GROWTH_DOUBT_NARROW_RANGE:
      return g_strdup_printf (
          _ ("The largest size at which %s was seen is less than %d times the smallest."), name,
          HL_GROWTH_LEAST_RANGE);
    case HL_GROWTH_DOUBT_NOISE:
      return g_strdup_printf (
          _ ("The costs of %s scatter too much. Try larger sizes, or Callgrind."), name);
    case HL_GROWTH_DOUBT_SEVERAL_FIT:
      return g_strdup_printf (
          _ ("Several growths fit the costs of %s. Try a wider range of sizes, or Callgrind."),
          name);
    case HL_GROWTH_DOUBT_NONE_FITS:
      return g_strdup_printf (_ ("None of the usual growths fits the costs of %s."), name);
    default:
      /* Files of earlier releases have no doubts. */
      return NULL;
    }
}

static char *
describe_scaling (const HlExperiment *self)
{
  const HlExperimentRow *steepest = NULL;
  g_autofree char *name = NULL;

  for (const HlExperimentRow *row = self->rows + 1; row < self->rows + self->n_rows; row++)
    if (row->cost_growth.growth > (steepest ? steepest->cost_growth.growth : HL_GROWTH_UNKNOWN))
      steepest = row;
  if (!steepest)
    {
      g_autofree char *doubt = describe_growth_doubt (self);

      return g_strjoin (" ", _ ("The data cannot tell how any function grows."), doubt, NULL);
    }
  name = hl_experiment_present_name (steepest);
  /* Translators: a growth such as "n log n", and a function */
  return g_strdup_printf (_ ("The steepest growth that the data shows is %s, in %s."),
                          hl_growth_present (steepest->cost_growth.growth), name);
}

char *
hl_experiment_describe (const HlExperiment *self)
{
  g_return_val_if_fail (self != NULL && self->n_rows > 0, NULL);

  if (hl_experiment_is_parallel (self))
    return hl_speedup_describe (self);
  return self->kind == HL_EXPERIMENT_OPTIONS ? describe_options (self) : describe_scaling (self);
}

gboolean
hl_experiment_shows_time_apart (const HlExperiment *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return !self->is_counted && self->unit != HL_UNIT_NANOSECONDS;
}

static char *
describe_costs (const HlExperiment *self)
{
  g_autofree char *whole = NULL;

  if (self->unit != HL_UNIT_NANOSECONDS)
    /* Translators: the name of a counted event, such as "Ir" */
    whole = g_strdup_printf (_ ("The whole run is the recorder’s total of %s."), self->metric);
  else if (self->kind == HL_EXPERIMENT_OPTIONS && self->n_rounds > 0)
    whole = g_strdup_printf (
        ngettext ("The whole run is elapsed time with no recorder, from %u round of turns.",
                  "The whole run is elapsed time with no recorder, from %u rounds of turns.",
                  self->n_rounds),
        self->n_rounds);
  else
    whole = g_strdup (_ ("The whole run is elapsed time with no recorder."));
  return g_strjoin (" ", whole, _ ("A function’s figure is its own cost under the recorder."),
                    NULL);
}

char *
hl_experiment_describe_figures (const HlExperiment *self)
{
  g_autofree char *text = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  text =
      hl_experiment_is_parallel (self) ? hl_speedup_describe_figures (self) : describe_costs (self);
  return g_strjoin (" ", text, self->is_in_place ? _ ("It ran unsealed.") : NULL, NULL);
}

/* As in "-O3 for a.c, b.c; -Os for c.c". */
static char *
list_choices (const HlExperiment *self)
{
  const HlMixture *mixture = &self->mixture;
  GString *text = g_string_new (NULL);

  for (const HlTrial *trial = self->trials; trial < self->trials + self->n_trials; trial++)
    {
      g_autoptr (GPtrArray) files = g_ptr_array_new ();
      g_autofree char *names = NULL;

      for (guint i = 0; mixture->files[i]; i++)
        if (g_str_equal (mixture->options[i], trial->label))
          g_ptr_array_add (files, mixture->files[i]);
      if (files->len == 0)
        continue;
      names = hl_check_list_names (files);
      g_string_append (text, text->len > 0 ? "; " : "");
      /* Translators: a set of compiler options, and a list of files */
      g_string_append_printf (text, _ ("%s for %s"), trial->label, names);
    }
  return g_string_free (text, FALSE);
}

static char *
describe_tried_mixture (const HlExperiment *self, const char *best)
{
  const HlMixture *mixture = &self->mixture;
  g_autofree char *choices = list_choices (self);
  g_autofree char *fault = describe_fault (&mixture->trial);
  g_autofree char *change = NULL;

  if (mixture->state == HL_MIXTURE_FAILED)
    /* Translators: a set of options; a list such as "-O3 for a.c"; and what went wrong */
    return g_strdup_printf (_ ("Keep %s for all files. The mixture (%s) is of no use: %s"), best,
                            choices, fault ? fault : "");
  change = hl_change_describe (&mixture->change, get_deciding_metric (self),
                               self->is_counted ? self->unit : HL_UNIT_NANOSECONDS);
  if (mixture->state == HL_MIXTURE_UNPROVEN)
    /* Translators: a set of options; a list such as "-O3 for a.c"; and a sentence with figures */
    return g_strdup_printf (_ ("Keep %s for all files: the mixture (%s) was not proven better. %s"),
                            best, choices, change);
  /* Translators: a list such as "-O3 for a.c"; a set of options; and a sentence with figures */
  return g_strdup_printf (mixture->trial.result == HL_RESULT_SAME
                              ? _ ("A mixture (%s) beats %s alone, with the same result. %s")
                              : _ ("A mixture (%s) beats %s alone, but its result could not "
                                   "be checked. %s"),
                          choices, best, change);
}

char *
hl_experiment_describe_mixture (const HlExperiment *self)
{
  const char *best;

  g_return_val_if_fail (self != NULL && self->n_rows > 0, NULL);

  if (self->mixture.state == HL_MIXTURE_UNTRIED || self->rows[0].best == HL_NONE)
    return g_strdup ("");
  best = self->trials[self->rows[0].best].label;
  if (self->mixture.state == HL_MIXTURE_INSEPARABLE)
    return g_strdup (_ ("Options for each file need a build that compiles several files, each by "
                        "a command of its own."));
  if (self->mixture.state == HL_MIXTURE_NEEDLESS)
    return g_strdup_printf (_ ("No source file was seen to do better with another set than %s."),
                            best);
  return describe_tried_mixture (self, best);
}

const char *
hl_mixture_state_to_string (HlMixtureState state)
{
  static const char *const names[] = {
    [HL_MIXTURE_INSEPARABLE] = "inseparable", [HL_MIXTURE_NEEDLESS] = "needless",
    [HL_MIXTURE_FAILED] = "failed",           [HL_MIXTURE_UNPROVEN] = "unproven",
    [HL_MIXTURE_BETTER] = "better",
  };

  g_return_val_if_fail (state < G_N_ELEMENTS (names), NULL);

  return names[state];
}

const char *
hl_experiment_present_kind (const HlExperiment *self)
{
  static const char *const titles[] = {
    [HL_EXPERIMENT_OPTIONS] = N_ ("Compiler Options"),
    [HL_EXPERIMENT_SCALING] = N_ ("Scaling"),
    [HL_EXPERIMENT_THREADS] = N_ ("Scaling over Threads"),
    [HL_EXPERIMENT_RANKS] = N_ ("Scaling over Ranks"),
  };

  g_return_val_if_fail (self != NULL, NULL);

  return _ (titles[self->kind]);
}

char *
hl_experiment_present_date (const HlExperiment *self)
{
  g_autoptr (GDateTime) ended = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  ended = g_date_time_new_from_unix_local (self->ended_us / G_USEC_PER_SEC);
  return ended ? g_date_time_format (ended, "%F %R") : NULL;
}

char *
hl_experiment_present_name (const HlExperimentRow *row)
{
  g_return_val_if_fail (row != NULL, NULL);

  if (row->caller)
    /* Translators: a function, and the one that called it */
    return g_strdup_printf (_ ("%s (under %s)"), row->short_name, row->caller);
  return g_strdup (row->name ? row->short_name : _ ("Whole run"));
}

char *
hl_experiment_present_best (const HlExperiment *self, const HlExperimentRow *row)
{
  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  if (row->best == HL_NONE)
    return g_strdup ("");
  if (row->is_clear)
    return g_strdup (self->trials[row->best].label);
  /* Counts have no noise, but may be too close to matter. */
  return g_strdup_printf (self->is_counted ? _ ("%s (by under 1%%)") : _ ("%s (within noise)"),
                          self->trials[row->best].label);
}

const char *
hl_experiment_present_result (const HlExperiment *self, guint trial)
{
  HlResultVerdict verdict;

  g_return_val_if_fail (self != NULL && trial < self->n_trials, NULL);

  verdict = self->trials[trial].result;
  if (!self->trials[trial].has_figures)
    return self->trials[trial].failure ? _ ("failed") : _ ("not run");
  if (verdict == HL_RESULT_SAME)
    return trial == 0 ? _ ("reference") : _ ("same");
  return verdict == HL_RESULT_DIFFERENT ? _ ("differs") : _ ("unchecked");
}

char *
hl_experiment_present_growth (const HlGrowthFit *fit)
{
  static const char *const doubts[] = {
    [HL_GROWTH_DOUBT_NONE] = N_ ("cannot tell"),
    [HL_GROWTH_DOUBT_FEW_SIZES] = N_ ("cannot tell: too few sizes"),
    [HL_GROWTH_DOUBT_NARROW_RANGE] = N_ ("cannot tell: sizes too close"),
    [HL_GROWTH_DOUBT_NOISE] = N_ ("cannot tell: too noisy"),
    [HL_GROWTH_DOUBT_SEVERAL_FIT] = N_ ("cannot tell: several fit"),
    [HL_GROWTH_DOUBT_NONE_FITS] = N_ ("cannot tell: none fits"),
  };

  g_return_val_if_fail (fit != NULL, NULL);

  if (isnan (fit->exponent))
    return g_strdup ("");
  if (fit->growth != HL_GROWTH_UNKNOWN)
    return g_strdup (hl_growth_present (fit->growth));
  /* Adding zero turns −0 into 0. */
  return g_strdup_printf ("%s (≈ n^%.1f)", _ (doubts[fit->doubt]),
                          round (10 * fit->exponent) / 10 + 0.0);
}
