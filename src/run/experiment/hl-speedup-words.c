/* Sentences take a count as a phrase, such as "4 threads", so that each serves threads and ranks.
 */

#include "run/experiment/hl-speedup-words.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"

#define MAX_NAMED_FUNCTIONS 3
/* A function is named once it loses this share of the compared count's elapsed time. */
#define LEAST_LOST_SHARE 0.02

static char *
present_factor (double factor)
{
  return isnan (factor) ? g_strdup ("") : g_strdup_printf ("%.*f×", factor < 10 ? 2 : 1, factor);
}

/* A serial fraction of under a percent still decides what many cores can give. */
char *
hl_speedup_present_share (double share, gboolean is_estimated)
{
  int n_decimals = share > 0 && share < 0.0995 ? 1 : 0;
  /* Adding zero turns −0 into 0. */
  double percent = n_decimals > 0 ? 100 * share : round (100 * share) + 0.0;

  if (isnan (share))
    return g_strdup ("");
  /* Translators: nothing or "≈", and a percentage */
  return g_strdup_printf (_ ("%s%.*f%%"), is_estimated ? "≈" : "", n_decimals, percent);
}

char *
hl_speedup_present_count (const HlExperiment *self, guint trial)
{
  guint n;

  g_return_val_if_fail (self != NULL && trial < self->n_trials, NULL);

  n = (guint) self->trials[trial].size;
  if (self->kind == HL_EXPERIMENT_RANKS)
    return g_strdup_printf (ngettext ("%u rank", "%u ranks", n), n);
  return g_strdup_printf (ngettext ("%u thread", "%u threads", n), n);
}

static char *
present_cores (const HlExperiment *self)
{
  return g_strdup_printf (ngettext ("%u core", "%u cores", self->n_cores), self->n_cores);
}

/* It speaks of the compared count, or else of the highest that has a time. */
static void
add_speedup (GString *text, const HlExperiment *self)
{
  guint top = self->fit.compared;
  g_autofree char *count = NULL, *base = NULL, *speedup = NULL, *efficiency = NULL;

  for (guint i = self->n_trials; top == HL_NONE && i-- > 0;)
    if (self->points[i].state != HL_COUNT_MISSING)
      top = i;
  if (top == self->fit.base)
    return;
  count = hl_speedup_present_count (self, top);
  base = hl_speedup_present_count (self, self->fit.base);
  speedup = present_factor (self->points[top].speedup);
  efficiency = hl_speedup_present_share (self->points[top].efficiency, FALSE);
  /* Translators: as in "With 4 threads it is 2.50× as fast as with 1 thread: an efficiency of 62%."
   */
  hl_add_sentence (text, _ ("With %s it is %s as fast as with %s: an efficiency of %s."), count,
                   speedup, base, efficiency);
}

static void
add_fraction (GString *text, const HlExperiment *self)
{
  const HlSpeedupFit *fit = &self->fit;
  g_autofree char *fraction = hl_speedup_present_share (fit->serial_fraction, TRUE);
  g_autofree char *low = hl_speedup_present_share (fit->low, FALSE);
  g_autofree char *high = hl_speedup_present_share (fit->high, FALSE);

  if (isnan (fit->low))
    hl_add_sentence (text, _ ("The serial fraction is %s, from single executions."), fraction);
  else if (g_str_equal (low, high))
    hl_add_sentence (text, _ ("The serial fraction is %s."), fraction);
  else
    /* Translators: an estimate, and the ends of its interval */
    hl_add_sentence (text, _ ("The serial fraction is %s (%s to %s)."), fraction, low, high);
  /* The limit is the fraction's inverse, so an interval that nears 0 leaves it open. */
  if (fit->low > fit->serial_fraction / 2)
    hl_add_sentence (text, _ ("That limits the speed-up over one core to ≈%.1f×."),
                     1 / fit->serial_fraction);
}

/* For a doubt that has a culprit. */
static char *
describe_culprit (const HlExperiment *self)
{
  g_autofree char *count = hl_speedup_present_count (self, self->fit.culprit);
  g_autofree char *cores = present_cores (self);

  switch (self->fit.doubt)
    {
    case HL_SERIAL_DOUBT_CORES:
      /* Translators: as in "with 4 threads it needs more than the 2 cores" */
      return g_strdup_printf (_ ("with %s it needs more than the %s here"), count, cores);
    case HL_SERIAL_DOUBT_LOAD:
      /* Translators: a number of cores, and a count such as "4 threads" */
      return g_strdup_printf (_ ("other work kept %.1f cores busy while it ran with %s. Try again "
                                 "on a quiet machine"),
                              self->points[self->fit.culprit].usage.other_cores, count);
    case HL_SERIAL_DOUBT_UNHEEDED:
      return g_strdup_printf (_ ("asked for %s, the program was seen to start no more than "
                                 "before. Write {n} where it takes that number"),
                              count);
    case HL_SERIAL_DOUBT_SLOWER:
      return g_strdup_printf (_ ("it is slower with %s than with fewer, so they add work or "
                                 "hinder each other"),
                              count);
    case HL_SERIAL_DOUBT_SUPERLINEAR:
      return g_strdup_printf (_ ("with %s the efficiency is above 100%%, as when the data then "
                                 "fits the caches"),
                              count);
    case HL_SERIAL_DOUBT_MISFIT:
      return g_strdup_printf (_ ("no one fraction explains all times, least of all that with %s"),
                              count);
    default:
      return g_strdup (_ ("the times vary too much. More repeats, or higher counts, would help"));
    }
}

static void
add_doubt (GString *text, const HlExperiment *self)
{
  g_autofree char *reason = self->fit.doubt == HL_SERIAL_DOUBT_FEW_COUNTS
                                ? g_strdup (_ ("that takes the times of two counts"))
                                : describe_culprit (self);

  /* Translators: a reason, such as "the times vary too much" */
  hl_add_sentence (text, _ ("Cannot tell the serial fraction: %s."), reason);
}

char *
hl_speedup_describe_functions (const HlExperiment *self)
{
  guint n_named = 0;
  GString *text;

  g_return_val_if_fail (self != NULL && self->points != NULL, NULL);

  text = g_string_new (NULL);
  for (guint i = 1; i < self->n_rows && n_named < MAX_NAMED_FUNCTIONS; i++)
    {
      const HlExperimentRow *row = &self->rows[i];
      g_autofree char *name = hl_experiment_present_name (row);
      g_autofree char *lost = hl_present_mean (row->scaling.lost_ns, HL_UNIT_NANOSECONDS, TRUE);

      if (row->scaling.scaling < HL_SCALING_PARTIAL
          || row->scaling.lost_ns < LEAST_LOST_SHARE * self->points[self->fit.compared].elapsed_ns)
        continue;
      n_named++;
      /* Translators: as in "setup does not scale, and loses ≈1.2 s." */
      hl_add_sentence (text, _ ("%s %s, and loses %s."), name,
                       hl_speedup_present_scaling (self, row), lost);
    }
  return g_string_free (text, FALSE);
}

char *
hl_speedup_describe (const HlExperiment *self)
{
  GString *text;

  g_return_val_if_fail (self != NULL && self->points != NULL, NULL);

  text = g_string_new (NULL);
  add_speedup (text, self);
  if (self->fit.doubt == HL_SERIAL_DOUBT_NONE)
    add_fraction (text, self);
  else
    add_doubt (text, self);
  return g_string_free (text, FALSE);
}

/* Returns the labels of the counts in a state, or NULL. With `beyond_cores`, only of those. */
static char *
list_counts (const HlExperiment *self, HlCountState state, gboolean beyond_cores)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < self->n_trials; i++)
    if (self->points[i].state == state && (!beyond_cores || self->points[i].count > self->n_cores))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", self->trials[i].label);
  return g_string_free (list, list->len == 0);
}

static void
add_remarks_on_counts (GString *text, const HlExperiment *self)
{
  g_autofree char *cores = present_cores (self);
  g_autofree char *crowded = list_counts (self, HL_COUNT_CROWDED, FALSE);
  g_autofree char *disturbed = list_counts (self, HL_COUNT_DISTURBED, FALSE);
  g_autofree char *idle = self->n_cores > 0 ? list_counts (self, HL_COUNT_SOUND, TRUE) : NULL;

  if (crowded)
    /* Translators: as in "2 cores", and a list of numbers of threads or ranks */
    hl_add_sentence (text, _ ("Not judged, for needing more than the %s here: %s."), cores,
                     crowded);
  if (disturbed)
    hl_add_sentence (text, _ ("Not judged, as other work took the cores: %s."), disturbed);
  if (idle)
    hl_add_sentence (text, _ ("More than the %s here, but judged, as it hardly uses them: %s."),
                     cores, idle);
}

char *
hl_speedup_describe_figures (const HlExperiment *self)
{
  g_autofree char *compared = NULL;
  GString *text;

  g_return_val_if_fail (self != NULL && self->points != NULL, NULL);

  text = g_string_new (NULL);
  add_remarks_on_counts (text, self);
  hl_add_sentence (text, "%s", _ ("The whole run is elapsed time with no recorder."));
  if (self->fit.doubt == HL_SERIAL_DOUBT_NONE && self->points[self->fit.base].count > 1)
    hl_add_sentence (text, "%s",
                     _ ("The serial fraction is of the time on one core, which was not measured."));
  if (self->n_rows == 1)
    {
      hl_add_sentence (text, "%s",
                       _ ("The recordings show no function’s time by thread, as the sampler’s do "
                          "for a long enough run."));
      return g_string_free (text, FALSE);
    }
  hl_add_sentence (text, "%s",
                   _ ("A function’s figure estimates how long it holds the run up under the "
                      "recorder, with the libraries that it calls."));
  if (self->fit.compared != HL_NONE)
    {
      compared = hl_speedup_present_count (self, self->fit.compared);
      hl_add_sentence (text, _ ("Functions are judged with %s."), compared);
    }
  return g_string_free (text, FALSE);
}

const char *
hl_count_fact_get_title (HlCountFact fact)
{
  static const char *const titles[] = {
    [HL_FACT_SPEEDUP] = N_ ("Speed-up"),
    [HL_FACT_EFFICIENCY] = N_ ("Efficiency"),
    [HL_FACT_SERIAL_FRACTION] = N_ ("Serial fraction"),
    [HL_FACT_BUSY_CORES] = N_ ("Busy cores"),
  };

  g_return_val_if_fail (fact < G_N_ELEMENTS (titles), NULL);

  return _ (titles[fact]);
}

char *
hl_speedup_present_fact (const HlExperiment *self, HlCountFact fact, guint trial)
{
  const HlCountPoint *point;

  g_return_val_if_fail (self != NULL && self->points != NULL && trial < self->n_trials, NULL);

  point = &self->points[trial];
  if (point->state == HL_COUNT_MISSING)
    return g_strdup (fact == HL_FACT_SPEEDUP ? hl_experiment_present_result (self, trial) : "");
  if (fact == HL_FACT_SPEEDUP)
    return present_factor (point->speedup);
  if (fact == HL_FACT_EFFICIENCY)
    return hl_speedup_present_share (point->efficiency, FALSE);
  if (fact == HL_FACT_SERIAL_FRACTION)
    return hl_speedup_present_share (point->serial_fraction, TRUE);
  return isnan (point->usage.own_cores) ? g_strdup ("")
                                        : g_strdup_printf ("%.2f", point->usage.own_cores);
}

const char *
hl_speedup_present_scaling (const HlExperiment *self, const HlExperimentRow *row)
{
  static const char *const verdicts[] = {
    [HL_SCALING_UNSURE] = N_ ("cannot tell: too noisy"), [HL_SCALING_FULL] = N_ ("scales"),
    [HL_SCALING_PARTIAL] = N_ ("scales in part"),        [HL_SCALING_NONE] = N_ ("does not scale"),
    [HL_SCALING_NEGATIVE] = N_ ("gets slower"),
  };

  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  if (!row->name)
    return "";
  if (row->scaling.scaling != HL_SCALING_UNJUDGED)
    return _ (verdicts[row->scaling.scaling]);
  if (self->fit.doubt == HL_SERIAL_DOUBT_CORES)
    return _ ("cannot tell: too few cores");
  if (self->fit.doubt == HL_SERIAL_DOUBT_LOAD)
    return _ ("cannot tell: other work");
  return self->fit.doubt == HL_SERIAL_DOUBT_UNHEEDED ? _ ("cannot tell: no more threads")
                                                     : _ ("cannot tell: one count");
}

char *
hl_speedup_present_gain (const HlExperiment *self, const HlExperimentRow *row)
{
  g_return_val_if_fail (self != NULL && row != NULL, NULL);

  if (self->fit.compared == HL_NONE)
    return g_strdup ("");
  return present_factor (hl_experiment_get_speedup (self, row, self->fit.compared));
}
