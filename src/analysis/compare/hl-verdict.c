#include "analysis/compare/hl-verdict.h"

#include <math.h>

/* Beyond this, Student's distribution hardly changes. */
#define MAX_FREEDOM 1000
/* No recorder is known to slow a program more than a hundredfold and still call it time. */
#define LEAST_OWN_SHARE 0.01

void
hl_moments_add (HlMoments *self, double value)
{
  double deviation = value - self->mean;

  self->mean += deviation / ++self->n;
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
  for (int i = 0; i < 60; i++)
    *(get_central_probability ((low + high) / 2, freedom) < 1 - probability ? &low : &high) =
        (low + high) / 2;
  return sqrt (freedom) * tan (high);
}

static double
get_margin (const HlMoments *a, const HlMoments *b, const HlCriteria *criteria)
{
  double variance;

  if (a->n + b->n <= 2)
    return criteria->is_counted ? 0 : NAN;
  variance = MAX ((a->squares + b->squares) / (a->n + b->n - 2), criteria->least_variance);
  return criteria->critical * sqrt (variance * (1.0 / a->n + 1.0 / b->n));
}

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
  double difference = after->mean - before->mean, margin = get_margin (before, after, criteria);

  return decide (
      (HlChange){ .before = before->mean, after->mean, difference - margin, difference + margin },
      criteria);
}

HlChange
hl_judge_runs (const GArray *before, const GArray *after, gboolean is_counted, double least_effect)
{
  const GArray *sides[] = { before, after };
  HlCriteria criteria = { hl_student_critical (HL_SIGNIFICANCE, before->len + after->len - 2),
                          least_effect, .is_counted = is_counted };
  HlMoments plain[2] = { 0 }, logs[2] = { 0 };
  double margin, was, is;

  for (guint side = 0; side < 2; side++)
    for (guint i = 0; i < sides[side]->len; i++)
      {
        hl_moments_add (&plain[side], g_array_index (sides[side], double, i));
        hl_moments_add (&logs[side], log (g_array_index (sides[side], double, i)));
      }
  if (!isfinite (logs[0].mean + logs[1].mean))
    return hl_judge (&plain[0], &plain[1], &criteria);

  /* Noise grows with the length of a run, so it is the logarithms that spread alike. */
  margin = exp (get_margin (&logs[0], &logs[1], &criteria));
  was = logs[0].squares > 0 ? exp (logs[0].mean) : plain[0].mean;
  is = logs[1].squares > 0 ? exp (logs[1].mean) : plain[1].mean;
  return decide ((HlChange){ .before = was, is, is / margin - was, is * margin - was }, &criteria);
}

HlChange
hl_judge_pairs (const GArray *before, const GArray *after, double least_effect)
{
  HlCriteria criteria = { .least_effect = least_effect };
  HlMoments logs = { 0 }, ratios = { 0 };
  double margin, was, is;

  g_return_val_if_fail (before->len == after->len, (HlChange){ 0 });

  for (guint i = 0; i < before->len; i++)
    {
      /* Processor time can be too short for its clock. */
      double old = log (MAX (g_array_index (before, double, i), 1));
      double new = log (MAX (g_array_index (after, double, i), 1));

      hl_moments_add (&logs, old);
      hl_moments_add (&ratios, new - old);
    }
  margin = exp (hl_student_critical (HL_SIGNIFICANCE, (int) ratios.n - 1)
                * sqrt (ratios.squares / (ratios.n - 1.0) / ratios.n));
  was = exp (logs.mean);
  is = exp (logs.mean + ratios.mean);
  return decide (
      (HlChange){ .before = was, .after = is, .low = is / margin - was, .high = is * margin - was },
      &criteria);
}

double
hl_allowance_discount (const HlAllowance *self, HlSide side, double cost)
{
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
  return self->verdict == HL_VERDICT_FASTER || self->verdict == HL_VERDICT_SLOWER;
}

gboolean
hl_change_is_void (const HlChange *self)
{
  return self->doubt == HL_DOUBT_OUTSIDE || self->doubt == HL_DOUBT_UNLIKE_REPEATS
         || self->doubt == HL_DOUBT_PARTIAL;
}

void
hl_change_withhold (HlChange *self, HlDoubt doubt)
{
  self->verdict = HL_VERDICT_INCONCLUSIVE;
  self->doubt = doubt;
  self->is_lower_bound = FALSE;
}

HlChange
hl_change_widen (const HlChange *self, const HlAllowance *allowance, const HlCriteria *criteria)
{
  double own_before = get_own_share (allowance, HL_BEFORE, self->before);
  double own_after = get_own_share (allowance, HL_AFTER, self->after);
  double least_after = (self->before + self->low) * own_after / (1 + allowance->drift);
  double most_after = (self->before + self->high) / own_before * (1 + allowance->drift);
  HlSide costlier = self->after > self->before ? HL_AFTER : HL_BEFORE;
  HlDoubt cause = blame (allowance, costlier, MAX (self->before, self->after));
  HlChange wide = *self;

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

const char *
hl_doubt_to_string (HlDoubt doubt)
{
  static const char *const names[] = {
    [HL_DOUBT_SINGLE_RUNS] = "single-runs",
    [HL_DOUBT_NOISE] = "noise",
    [HL_DOUBT_LOAD] = "load",
    [HL_DOUBT_RECORDER] = "recorder",
    [HL_DOUBT_DRIFT] = "drift",
    [HL_DOUBT_OUTSIDE] = "outside",
    [HL_DOUBT_UNLIKE_REPEATS] = "unlike-repeats",
    [HL_DOUBT_PARTIAL] = "partial",
  };

  return names[doubt];
}

const char *
hl_verdict_to_string (HlVerdict verdict)
{
  static const char *const names[] = { "inconclusive", "unchanged", "faster", "slower" };

  return names[verdict];
}
