/* Finds the interval of a difference by Student's t, widens it by what else could explain the
 * difference, and reads the verdict off it. */

#include "analysis/compare/hl-verdict.h"

#include <math.h>

/* Beyond so many degrees of freedom, Student's distribution hardly changes. */
#define MAX_FREEDOM 1000
/* No recorder is known to slow a program more than a hundredfold and still call it time. */
#define LEAST_OWN_SHARE 0.01
/* Halving an interval so often leaves less than a double can tell. */
#define N_BISECTIONS 60
/* The chance of taking noise for a change at one look. There are under twenty in a thousand pairs,
 * so together they stay below HL_SIGNIFICANCE. */
#define LOOK_SIGNIFICANCE 0.0005
#define FIRST_LOOK 4
/* Where other work starts or ends within a pair, its difference lies far out. So much of the pairs
 * is set aside at each end, once enough are left. */
#define TRIMMED_SHARE 0.2
#define LEAST_TRIMMED_PAIRS 8

void
hl_moments_add (HlMoments *self, double value)
{
  double deviation = value - self->mean;

  self->n++;
  self->mean += deviation / self->n;
  self->squares += deviation * (value - self->mean);
}

/* The chance that |t| stays below sqrt (freedom) * tan (angle): Abramowitz and Stegun, 26.7.3–4. */
static double
get_central_probability (double angle, int freedom)
{
  double term = freedom % 2 ? cos (angle) : 1, sum = 0;

  for (int power = freedom % 2; power <= freedom - 2; power += 2)
    {
      sum += term;
      term *= cos (angle) * cos (angle) * (power + 1) / (power + 2);
    }
  return freedom % 2 ? (angle + sin (angle) * sum) / G_PI_2 : sin (angle) * sum;
}

double
hl_student_critical (double probability, int degrees_of_freedom)
{
  int freedom = MIN (degrees_of_freedom, MAX_FREEDOM);
  double low = 0, high = G_PI_2;

  if (freedom < 1)
    return NAN;
  for (int i = 0; i < N_BISECTIONS; i++)
    {
      double middle = (low + high) / 2;

      if (get_central_probability (middle, freedom) < 1 - probability)
        low = middle;
      else
        high = middle;
    }
  return sqrt (freedom) * tan (high);
}

/* Half the width of the interval of the difference of two means, or NAN if there is no telling. */
static double
get_margin (const HlMoments *a, const HlMoments *b, const HlCriteria *criteria)
{
  double variance;

  if (a->n + b->n <= 2)
    return criteria->is_counted ? 0 : NAN;
  variance = MAX ((a->squares + b->squares) / (a->n + b->n - 2), criteria->least_variance);
  return criteria->critical * sqrt (variance * (1.0 / a->n + 1.0 / b->n));
}

/* Sets the verdict and the doubt of a change from its interval. */
static HlChange
decide (HlChange change, const HlCriteria *criteria)
{
  double least = MAX (criteria->least_effect * fabs (change.before), criteria->least_amount);
  double difference = change.after - change.before;
  gboolean is_real = change.low > 0 || change.high < 0;

  change.verdict = HL_VERDICT_INCONCLUSIVE;
  change.doubt = HL_DOUBT_NONE;
  if (is_real && fabs (difference) >= least)
    change.verdict = difference < 0 ? HL_VERDICT_FASTER : HL_VERDICT_SLOWER;
  else if (is_real || (change.low >= -least && change.high <= least))
    change.verdict = HL_VERDICT_UNCHANGED;
  else
    change.doubt = isnan (change.low) ? HL_DOUBT_SINGLE_RUNS : HL_DOUBT_NOISE;
  return change;
}

HlChange
hl_judge (const HlMoments *before, const HlMoments *after, const HlCriteria *criteria)
{
  double difference;
  double margin;

  g_return_val_if_fail (before != NULL && after != NULL && criteria != NULL, (HlChange){ 0 });

  difference = after->mean - before->mean;
  margin = get_margin (before, after, criteria);
  return decide ((HlChange){ .before = before->mean,
                             .after = after->mean,
                             .low = difference - margin,
                             .high = difference + margin },
                 criteria);
}

/* Decides on a change where the later cost is known to within a factor of `margin` either way. */
static HlChange
decide_by_factor (double before, double after, double margin, const HlCriteria *criteria)
{
  HlChange change = {
    .before = before,
    .after = after,
    .low = after / margin - before,
    .high = after * margin - before,
  };

  return decide (change, criteria);
}

HlChange
hl_judge_runs (const GArray *before, const GArray *after, gboolean is_counted, double least_effect)
{
  HlCriteria criteria = { .least_effect = least_effect, .is_counted = is_counted };
  HlMoments plain[2] = { 0 }, logs[2] = { 0 };
  const GArray *sides[] = { before, after };
  double margin, mean_before, mean_after;

  g_return_val_if_fail (before != NULL && after != NULL, (HlChange){ 0 });

  criteria.critical = hl_student_critical (HL_SIGNIFICANCE, before->len + after->len - 2);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    for (guint i = 0; i < sides[side]->len; i++)
      {
        hl_moments_add (&plain[side], g_array_index (sides[side], double, i));
        hl_moments_add (&logs[side], log (g_array_index (sides[side], double, i)));
      }
  /* A cost of 0 or less has no logarithm. */
  if (!isfinite (logs[HL_BEFORE].mean + logs[HL_AFTER].mean))
    return hl_judge (&plain[HL_BEFORE], &plain[HL_AFTER], &criteria);

  /* Noise grows with the length of a run, so it is the logarithms that spread alike. */
  margin = exp (get_margin (&logs[HL_BEFORE], &logs[HL_AFTER], &criteria));
  mean_before = logs[HL_BEFORE].squares > 0 ? exp (logs[HL_BEFORE].mean) : plain[HL_BEFORE].mean;
  mean_after = logs[HL_AFTER].squares > 0 ? exp (logs[HL_AFTER].mean) : plain[HL_AFTER].mean;
  return decide_by_factor (mean_before, mean_after, margin, &criteria);
}

static int
compare_doubles (gconstpointer left, gconstpointer right)
{
  double a = *(const double *) left, b = *(const double *) right;

  return (a > b) - (a < b);
}

typedef struct
{
  double mean;
  double margin; /* half the width of its interval */
} Estimate;

/* The mean of the values without the `n_trimmed` least and greatest, with Tukey and McLaughlin's
 * interval. Without trimming, that is Student's. It sorts the values. */
static Estimate
estimate_mean (GArray *values, guint n_trimmed, double significance)
{
  guint n_kept = values->len - 2 * n_trimmed;
  HlMoments kept = { 0 }, clamped = { 0 };

  g_array_sort (values, compare_doubles);
  for (guint i = 0; i < values->len; i++)
    {
      guint nearest = CLAMP (i, n_trimmed, n_trimmed + n_kept - 1);

      hl_moments_add (&clamped, g_array_index (values, double, nearest));
      if (nearest == i)
        hl_moments_add (&kept, g_array_index (values, double, i));
    }
  return (Estimate){ .mean = kept.mean,
                     .margin = hl_student_critical (significance, (int) n_kept - 1)
                               * sqrt (clamped.squares / (n_kept - 1.0) / n_kept) };
}

static HlChange
judge_pairs (const GArray *before,
             const GArray *after,
             guint n_trimmed,
             double significance,
             double least_effect)
{
  g_autoptr (GArray) logs = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (double));
  Estimate ratio;
  double mean_before;

  g_return_val_if_fail (before->len == after->len, (HlChange){ 0 });

  for (guint i = 0; i < before->len; i++)
    {
      /* Processor time can be too short for its clock. */
      double old = log (MAX (g_array_index (before, double, i), 1));
      double difference = log (MAX (g_array_index (after, double, i), 1)) - old;

      g_array_append_val (logs, old);
      g_array_append_val (ratios, difference);
    }
  mean_before = exp (estimate_mean (logs, n_trimmed, significance).mean);
  ratio = estimate_mean (ratios, n_trimmed, significance);
  return decide_by_factor (mean_before, mean_before * exp (ratio.mean), exp (ratio.margin),
                           &(HlCriteria){ .least_effect = least_effect });
}

HlChange
hl_judge_pairs (const GArray *before, const GArray *after, double least_effect)
{
  return judge_pairs (before, after, 0, HL_SIGNIFICANCE, least_effect);
}

HlChange
hl_judge_pairs_so_far (const GArray *before, const GArray *after, double least_effect)
{
  return hl_judge_pairs_among (before, after, least_effect, 1);
}

HlChange
hl_judge_pairs_among (const GArray *before,
                      const GArray *after,
                      double least_effect,
                      guint n_comparisons)
{
  guint n_trimmed = before->len >= LEAST_TRIMMED_PAIRS ? (guint) (before->len * TRIMMED_SHARE) : 0;

  return judge_pairs (before, after, n_trimmed, LOOK_SIGNIFICANCE / n_comparisons, least_effect);
}

gboolean
hl_is_time_to_look (guint n_pairs)
{
  guint look = FIRST_LOOK;

  /* After an even number of pairs, each version has gone first as often as the other. */
  while (look < n_pairs)
    look += 2 * MAX (look / 5, 1);
  return look == n_pairs;
}

double
hl_allowance_discount (const HlAllowance *self, HlSide side, double cost)
{
  g_return_val_if_fail (self != NULL, cost);

  return MAX ((cost - self->overhead[side]) * (1 - self->load[side]), cost * LEAST_OWN_SHARE);
}

static double
get_own_share (const HlAllowance *allowance, HlSide side, double cost)
{
  return cost > 0 ? hl_allowance_discount (allowance, side, cost) / cost : 1;
}

/* What most likely made one side look costlier than the other. */
static HlDoubt
blame (const HlAllowance *allowance, HlSide costlier, double cost)
{
  double load = allowance->load[costlier];
  double overhead = cost > 0 ? allowance->overhead[costlier] / cost : 0;

  if (MAX (load, overhead) < HL_DISTURBING_SHARE)
    return HL_DOUBT_DRIFT;
  return load >= overhead ? HL_DOUBT_LOAD : HL_DOUBT_RECORDER;
}

gboolean
hl_change_has_direction (const HlChange *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->verdict == HL_VERDICT_FASTER || self->verdict == HL_VERDICT_SLOWER;
}

gboolean
hl_change_is_void (const HlChange *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->doubt >= HL_DOUBT_OUTSIDE;
}

void
hl_change_withhold (HlChange *self, HlDoubt doubt)
{
  g_return_if_fail (self != NULL);

  self->verdict = HL_VERDICT_INCONCLUSIVE;
  self->doubt = doubt;
  self->is_lower_bound = FALSE;
}

HlChange
hl_change_widen (const HlChange *self, const HlAllowance *allowance, const HlCriteria *criteria)
{
  double own_before;
  double own_after;
  double least_after;
  double most_after;
  HlSide costlier;
  HlDoubt cause;
  HlChange wide;

  g_return_val_if_fail (self != NULL && allowance != NULL && criteria != NULL, (HlChange){ 0 });

  own_before = get_own_share (allowance, HL_BEFORE, self->before);
  own_after = get_own_share (allowance, HL_AFTER, self->after);
  least_after = (self->before + self->low) * own_after / (1 + allowance->drift);
  most_after = (self->before + self->high) / own_before * (1 + allowance->drift);
  costlier = self->after > self->before ? HL_AFTER : HL_BEFORE;
  cause = blame (allowance, costlier, MAX (self->before, self->after));
  wide = *self;
  /* Even a figure that is called unconfirmed must not be one that load or the recorder made. */
  if (isnan (self->low) && cause != HL_DOUBT_DRIFT
      && hl_allowance_discount (allowance, costlier, MAX (self->before, self->after))
             < MIN (self->before, self->after))
    wide.doubt = cause;
  if (isnan (self->low))
    return wide;
  wide.low = MIN (self->low, least_after - self->before);
  wide.high = MAX (self->high, most_after - self->before);
  wide = decide (wide, criteria);
  if (hl_change_has_direction (&wide))
    wide.is_lower_bound = MIN (own_before, own_after) < 1 - HL_DISTURBING_SHARE;
  else if (wide.doubt != HL_DOUBT_NONE && (cause != HL_DOUBT_DRIFT || self->doubt == HL_DOUBT_NONE))
    wide.doubt = cause;
  return wide;
}

static const char *const doubt_names[] = {
  [HL_DOUBT_SINGLE_RUNS] = "single-runs",
  [HL_DOUBT_NOISE] = "noise",
  [HL_DOUBT_LOAD] = "load",
  [HL_DOUBT_RECORDER] = "recorder",
  [HL_DOUBT_DRIFT] = "drift",
  [HL_DOUBT_OUTSIDE] = "outside",
  [HL_DOUBT_UNLIKE_REPEATS] = "unlike-repeats",
  [HL_DOUBT_PARTIAL] = "partial",
  [HL_DOUBT_OPEN_ENDED] = "open-ended",
  [HL_DOUBT_UNBUILT] = "unbuilt",
  [HL_DOUBT_NO_SEAL] = "no-seal",
  [HL_DOUBT_FAILED] = "failed",
  [HL_DOUBT_UNLIKE_SEALED] = "unlike-sealed",
};

const char *
hl_doubt_to_string (HlDoubt doubt)
{
  g_return_val_if_fail (doubt < G_N_ELEMENTS (doubt_names), NULL);

  return doubt_names[doubt];
}

HlDoubt
hl_doubt_from_string (const char *text)
{
  for (HlDoubt doubt = HL_DOUBT_NONE; doubt < G_N_ELEMENTS (doubt_names); doubt++)
    if (g_strcmp0 (text, doubt_names[doubt]) == 0)
      return doubt;
  return HL_DOUBT_FAILED;
}

const char *
hl_verdict_to_string (HlVerdict verdict)
{
  static const char *const names[] = {
    [HL_VERDICT_INCONCLUSIVE] = "inconclusive",
    [HL_VERDICT_UNCHANGED] = "unchanged",
    [HL_VERDICT_FASTER] = "faster",
    [HL_VERDICT_SLOWER] = "slower",
  };

  g_return_val_if_fail (verdict < G_N_ELEMENTS (names), NULL);

  return names[verdict];
}
