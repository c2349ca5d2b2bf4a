/* What an experiment found, in the same words for the window and the command line. */

#include "run/experiment/hl-experiment.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-change-words.h"

/* Returns an earlier trial with the very same executable, or NULL. */
static const HlTrial *
find_identical (const HlExperiment *self, const HlTrial *trial)
{
  for (const HlTrial *other = self->trials; trial->checksum && other < trial; other++)
    if (g_strcmp0 (other->checksum, trial->checksum) == 0)
      return other;
  return NULL;
}

char *
hl_experiment_describe_problems (const HlExperiment *self)
{
  GString *text;

  g_return_val_if_fail (self != NULL, NULL);

  text = g_string_new (NULL);
  for (const HlTrial *trial = self->trials; trial < self->trials + self->n_trials; trial++)
    {
      const HlCheck *check = &trial->check;
      const HlTrial *identical = find_identical (self, trial);
      /* If the output cannot be checked, that holds for every set, and is said only of the first.
       */
      gboolean is_reported = check->verdict == HL_RESULT_DIFFERENT
                             || (check->verdict == HL_RESULT_UNCHECKED && trial == self->trials);

      if (trial->failure)
        g_string_append_printf (text, "%s: %s\n", trial->label, trial->failure);
      else if (is_reported && check->summary)
        g_string_append_printf (text, "%s: %s. %s\n", trial->label, check->summary,
                                check->detail ? check->detail : "");
      else if (identical)
        g_string_append_printf (text,
                                /* Translators: two sets of compiler options */
                                _ ("%s gave the very same executable as %s. The options may not "
                                   "have reached the compiler.\n"),
                                trial->label, identical->label);
    }
  if (self->unlike)
    g_string_append_printf (text, "%s\n", self->unlike);
  if (self->was_stopped)
    g_string_append (text, _ ("The experiment was stopped before its end."));
  return g_strchomp (g_string_free (text, FALSE));
}

static char *
describe_options (const HlExperiment *self)
{
  const HlExperimentRow *whole = &self->rows[0];
  g_autofree char *gain = NULL;
  const char *best;

  if (self->unlike)
    return g_strdup (_ ("No set is best: one set’s executions were unlike each other."));
  if (self->lacks_turns)
    return g_strdup (_ ("No set is best: they did not take turns, so any difference may be within "
                        "noise. Each must run at least twice."));
  if (whole->best == HL_NONE)
    return g_strdup (_ ("No set is best: fewer than two ran and gave the right result."));
  best = self->trials[whole->best].label;
  if (!whole->is_clear)
    return g_strdup_printf (_ ("No set is clearly best: %s leads, but within noise."), best);
  if (whole->best == 0)
    return g_strdup_printf (_ ("%s is best."), best);
  gain = hl_change_summarise (&(HlChange){ .verdict = HL_VERDICT_FASTER,
                                           .before = whole->costs[0],
                                           .after = whole->costs[whole->best] },
                              self->unit == HL_UNIT_NANOSECONDS ? NULL : self->metric);
  /* Translators: as in "-O3 is best: 12% faster than -O2." */
  return g_strdup_printf (_ ("%s is best: %s than %s."), best, gain, self->trials[0].label);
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
    return g_strdup_printf (
        /* Translators: a count, and a factor */
        _ ("The data cannot tell how any function grows. That takes at least %d sizes, the largest "
           "%d times the smallest, and costs with little noise, such as Callgrind’s."),
        HL_GROWTH_LEAST_SIZES, HL_GROWTH_LEAST_RANGE);
  name = hl_experiment_present_name (steepest);
  /* Translators: a growth such as "n log n", and a function */
  return g_strdup_printf (_ ("The steepest growth that the data shows is %s, in %s."),
                          hl_growth_present (steepest->cost_growth.growth), name);
}

char *
hl_experiment_describe (const HlExperiment *self)
{
  g_return_val_if_fail (self != NULL && self->n_rows > 0, NULL);

  return self->kind == HL_EXPERIMENT_OPTIONS ? describe_options (self) : describe_scaling (self);
}

char *
hl_experiment_present_name (const HlExperimentRow *row)
{
  g_return_val_if_fail (row != NULL, NULL);

  return row->function == HL_NONE ? g_strdup (_ ("Whole run"))
                                  : hl_dup_short_name (row->graph->profile, row->function);
}

char *
hl_experiment_present_best (const HlExperiment *self, const HlExperimentRow *row)
{
  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  if (row->best == HL_NONE)
    return g_strdup ("");
  return g_strdup_printf (row->is_clear ? "%s" : _ ("%s (within noise)"),
                          self->trials[row->best].label);
}

const char *
hl_experiment_present_result (const HlExperiment *self, guint trial)
{
  HlResultVerdict verdict;

  g_return_val_if_fail (self != NULL && trial < self->n_trials, NULL);

  verdict = self->trials[trial].check.verdict;
  if (!self->trials[trial].graph)
    return self->trials[trial].failure ? _ ("failed") : _ ("not run");
  if (verdict == HL_RESULT_SAME)
    return trial == 0 ? _ ("reference") : _ ("same");
  return verdict == HL_RESULT_DIFFERENT ? _ ("differs") : _ ("unchecked");
}

char *
hl_experiment_present_growth (const HlGrowthFit *fit)
{
  g_return_val_if_fail (fit != NULL, NULL);

  if (isnan (fit->exponent))
    return g_strdup ("");
  if (fit->growth != HL_GROWTH_UNKNOWN)
    return g_strdup (hl_growth_present (fit->growth));
  /* Adding zero turns −0 into 0. */
  return g_strdup_printf ("%s (≈ n^%.1f)", hl_growth_present (fit->growth),
                          round (10 * fit->exponent) / 10 + 0.0);
}
