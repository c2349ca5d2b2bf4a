/* Amdahl's law says that n threads take serial + parallel / n, which is a line against 1 / n. The
 * line is fitted to the counts that had the cores they needed, and its serial fraction is given
 * only if the times bear the law out. */

#include "analysis/compare/hl-speedup.h"

#include <math.h>

#include "analysis/compare/hl-disturbance.h"
#include "analysis/compare/hl-verdict.h"

/* Other work may take so much of a core that the program needs, as a desktop at rest does. */
#define TOLERATED_CORES 0.25
/* A fraction whose interval reaches further than this to each side says nothing. */
#define MAX_MARGIN 0.15
/* Clock speeds and caches move a time by up to this share from where the law puts it. */
#define TOLERATED_MISFIT 0.1

/* Of a function, the serial fractions from which it scales only in part, and not at all. */
#define PARTIAL_FRACTION 0.2
#define SERIAL_FRACTION 0.8
/* It gets slower from this factor on. */
#define SLOWER_FACTOR 1.25

HlUsage
hl_usage_of (const HlRepeat *executions, guint n_executions)
{
  HlMoments logarithms = { 0 };
  double wall_ns = 0, own_ns = 0, others_ns = 0, n_allowed = NAN;

  g_return_val_if_fail (executions != NULL || n_executions == 0, (HlUsage){ 0 });

  for (const HlRepeat *one = executions; one < executions + n_executions; one++)
    {
      hl_moments_add (&logarithms, log (MAX (one->wall_ns, 1)));
      wall_ns += MAX (one->wall_ns, 1);
      own_ns += one->user_ns == HL_UNKNOWN ? NAN : (double) one->user_ns + (double) one->system_ns;
      others_ns += one->others_ns == HL_UNKNOWN ? NAN : (double) one->others_ns;
      n_allowed = one->n_cores == HL_UNKNOWN ? NAN : (double) one->n_cores;
    }
  return (HlUsage){ .n_executions = n_executions,
                    .squares = logarithms.squares,
                    .own_cores = wall_ns > 0 ? own_ns / wall_ns : NAN,
                    .other_cores =
                        wall_ns > 0
                            ? hl_discount_other_work (others_ns, n_allowed, n_executions) / wall_ns
                            : NAN,
                    .n_allowed = n_allowed };
}

double
hl_get_speedup (HlCountCost base, HlCountCost other)
{
  return base.cost_ns > 0 && other.cost_ns > 0 ? base.cost_ns / other.cost_ns : NAN;
}

double
hl_get_efficiency (HlCountCost base, HlCountCost other)
{
  return hl_get_speedup (base, other) * base.count / other.count;
}

static HlCountCost
get_cost (const HlCountPoint *point)
{
  return (HlCountCost){ .count = point->count, .cost_ns = point->elapsed_ns };
}

/* Solves the law for two counts. It is NAN where the solution is far from being a fraction. */
static double
solve_serial_fraction (const HlCountPoint *base, const HlCountPoint *other)
{
  double parallel_ns =
      (base->elapsed_ns - other->elapsed_ns) / (1 / base->count - 1 / other->count);
  double serial_ns = base->elapsed_ns - parallel_ns / base->count;
  double fraction = serial_ns / (serial_ns + parallel_ns);

  if (fraction < -TOLERATED_MISFIT || fraction > 1 + TOLERATED_MISFIT)
    return NAN;
  return CLAMP (fraction, 0, 1);
}

/* Waiting for a core lengthens a run by no more than its processor time, spread over the cores. So
 * a program that mostly sleeps, or whose ranks run on other hosts, is sound at any count. Where
 * that time is unknown, the program is taken to compute. */
static HlCountState
judge_count (const HlCountPoint *point, double n_needed, guint n_cores)
{
  const HlUsage *usage = &point->usage;

  if (!(point->elapsed_ns > 0))
    return HL_COUNT_MISSING;
  if (n_cores == 0 || usage->own_cores < HL_DISTURBING_SHARE * MIN (n_needed, n_cores))
    return HL_COUNT_SOUND;
  if (n_needed > n_cores)
    return HL_COUNT_CROWDED;
  /* Among many cores, the loss of a small share of them is none. */
  if (n_needed + usage->other_cores - usage->n_allowed
      > fmax (TOLERATED_CORES, HL_DISTURBING_SHARE * n_needed))
    return HL_COUNT_DISTURBED;
  return HL_COUNT_SOUND;
}

static void
compare_with_base (HlCountPoint *points, guint n_points, const HlCountPoint *base, guint n_cores)
{
  /* Each rank may have threads, and each thread be started in several ranks. */
  double cores_each = fmax (round (base->usage.own_cores / base->count), 1);

  for (HlCountPoint *point = points; point < points + n_points; point++)
    {
      point->state = judge_count (point, cores_each * point->count, n_cores);
      point->speedup = hl_get_speedup (get_cost (base), get_cost (point));
      point->efficiency = hl_get_efficiency (get_cost (base), get_cost (point));
      point->serial_fraction = NAN;
      if (point > base && point->state == HL_COUNT_SOUND && base->state == HL_COUNT_SOUND)
        point->serial_fraction = solve_serial_fraction (base, point);
    }
}

/* The share by which one execution may be off, at HL_SIGNIFICANCE; NAN if no count ran twice. A
 * few rounds say little of one count's noise, so that of all sound counts is pooled. */
static double
pool_noise (const HlCountPoint *points, guint n_points)
{
  double squares = 0;
  int freedom = 0;

  for (const HlCountPoint *point = points; point < points + n_points; point++)
    if (point->state == HL_COUNT_SOUND && point->usage.n_executions > 1)
      {
        squares += point->usage.squares;
        freedom += (int) point->usage.n_executions - 1;
      }
  return freedom > 0 ? hl_student_critical (HL_SIGNIFICANCE, freedom) * sqrt (squares / freedom)
                     : NAN;
}

static double
get_noise (const HlCountPoint *point, double pooled_noise)
{
  return pooled_noise / sqrt (MAX (point->usage.n_executions, 1));
}

/* Noise grows with the length of a run, so it is the relative errors that are made least. */
static double
get_weight (const HlCountPoint *point)
{
  return point->state == HL_COUNT_SOUND ? pow (point->elapsed_ns, -2) : 0;
}

typedef struct
{
  double serial_ns;
  double parallel_ns;
  double margin; /* half the interval of the serial fraction; NAN if the noise is unknown */
} Law;

static Law
fit_law (const HlCountPoint *points, guint n_points, double noise)
{
  const HlCountPoint *end = points + n_points;
  double weights = 0, mean_x = 0, mean_ns = 0, squares = 0, variance = 0;
  Law law = { 0 };

  for (const HlCountPoint *point = points; point < end; point++)
    if (point->state == HL_COUNT_SOUND)
      {
        weights += get_weight (point);
        mean_x += get_weight (point) / weights * (1 / point->count - mean_x);
        mean_ns += get_weight (point) / weights * (point->elapsed_ns - mean_ns);
      }
  for (const HlCountPoint *point = points; point < end; point++)
    if (point->state == HL_COUNT_SOUND)
      {
        squares += get_weight (point) * pow (1 / point->count - mean_x, 2);
        law.parallel_ns += get_weight (point) * (1 / point->count - mean_x) * point->elapsed_ns;
      }
  law.parallel_ns /= squares;
  law.serial_ns = mean_ns - law.parallel_ns * mean_x;

  /* Both parts are linear in the times, so each time's noise is carried through to the fraction. */
  for (const HlCountPoint *point = points; point < end; point++)
    if (point->state == HL_COUNT_SOUND)
      {
        double on_parallel = get_weight (point) * (1 / point->count - mean_x) / squares;
        double on_serial = get_weight (point) / weights - on_parallel * mean_x;
        double on_fraction = (on_serial * law.parallel_ns - on_parallel * law.serial_ns)
                             / pow (law.serial_ns + law.parallel_ns, 2);

        variance += pow (on_fraction * point->elapsed_ns * get_noise (point, noise), 2);
      }
  law.margin = sqrt (variance);
  return law;
}

/* Returns the sound count that lies furthest from the law, beyond what is tolerated; or HL_NONE. */
static guint
find_misfit (const HlCountPoint *points, guint n_points, const Law *law, double noise)
{
  double worst = TOLERATED_MISFIT;
  guint found = HL_NONE;

  for (guint i = 0; i < n_points; i++)
    {
      double fitted_ns = law->serial_ns + law->parallel_ns / points[i].count;
      double misfit =
          fabs (fitted_ns / points[i].elapsed_ns - 1) - fmax (get_noise (&points[i], noise), 0);

      if (points[i].state == HL_COUNT_SOUND && misfit > worst)
        {
          worst = misfit;
          found = i;
        }
    }
  return found;
}

/* Returns the first sound count that takes clearly longer than a lower one; or HL_NONE. */
static guint
find_slower (const HlCountPoint *points, guint n_points, double noise)
{
  double least_ns = INFINITY;

  for (guint i = 0; i < n_points; i++)
    {
      double tolerance = TOLERATED_MISFIT + G_SQRT2 * fmax (get_noise (&points[i], noise), 0);

      if (points[i].state != HL_COUNT_SOUND)
        continue;
      if (points[i].elapsed_ns > (1 + tolerance) * least_ns)
        return i;
      least_ns = fmin (least_ns, points[i].elapsed_ns);
    }
  return HL_NONE;
}

static HlSpeedupFit
with_doubt (HlSpeedupFit fit, HlSerialDoubt doubt, guint culprit)
{
  fit.doubt = doubt;
  fit.culprit = culprit;
  return fit;
}

/* For a fit whose base and compared count are known. */
static HlSpeedupFit
estimate_fraction (HlSpeedupFit fit, HlCountPoint *points, guint n_points)
{
  const HlCountPoint *base = &points[fit.base], *top = &points[fit.compared];
  double noise = pool_noise (points, n_points);
  Law law = fit_law (points, n_points, noise);
  double fraction = law.serial_ns / (law.serial_ns + law.parallel_ns);
  guint slower = find_slower (points, n_points, noise);
  guint misfit = find_misfit (points, n_points, &law, noise);
  double tolerance = TOLERATED_MISFIT + G_SQRT2 * fmax (get_noise (top, noise), 0);

  if (base->n_threads > 0 && top->n_threads > 0 && top->n_threads <= base->n_threads
      && fabs (top->speedup - 1) < tolerance)
    {
      fit = with_doubt (fit, HL_SERIAL_DOUBT_UNHEEDED, fit.compared);
      fit.compared = HL_NONE;
      for (guint i = 0; i < n_points; i++)
        points[i].serial_fraction = NAN;
      return fit;
    }
  if (slower != HL_NONE)
    return with_doubt (fit, HL_SERIAL_DOUBT_SLOWER, slower);
  if (top->efficiency > 1 + tolerance)
    return with_doubt (fit, HL_SERIAL_DOUBT_SUPERLINEAR, fit.compared);
  if (misfit != HL_NONE)
    return with_doubt (fit, HL_SERIAL_DOUBT_MISFIT, misfit);
  if (law.margin > MAX_MARGIN || !(law.serial_ns + law.parallel_ns > 0))
    return with_doubt (fit, HL_SERIAL_DOUBT_NOISE, fit.compared);
  fit.serial_fraction = CLAMP (fraction, 0, 1);
  if (!isnan (law.margin))
    {
      fit.low = CLAMP (MIN (fraction, 1) - law.margin, 0, 1);
      fit.high = CLAMP (MAX (fraction, 0) + law.margin, 0, 1);
    }
  return fit;
}

HlSpeedupFit
hl_speedup_fit (HlCountPoint *points, guint n_points, guint n_cores)
{
  HlSpeedupFit fit = { .base = HL_NONE,
                       .compared = HL_NONE,
                       .culprit = HL_NONE,
                       .serial_fraction = NAN,
                       .low = NAN,
                       .high = NAN };
  guint n_timed = 0, unsound = HL_NONE;

  g_return_val_if_fail (points != NULL && n_points > 0, fit);

  for (guint i = n_points; i-- > 0;)
    if (points[i].elapsed_ns > 0)
      {
        fit.base = i;
        n_timed++;
      }
  compare_with_base (points, n_points, &points[n_timed > 0 ? fit.base : 0], n_cores);
  if (n_timed < 2)
    return with_doubt (fit, HL_SERIAL_DOUBT_FEW_COUNTS, HL_NONE);
  for (guint i = fit.base; i < n_points; i++)
    if (points[i].state == HL_COUNT_SOUND && i > fit.base)
      fit.compared = i;
    else if (points[i].state > HL_COUNT_SOUND && unsound == HL_NONE)
      unsound = i;
  if (fit.compared != HL_NONE && unsound != fit.base)
    return estimate_fraction (fit, points, n_points);
  fit.compared = HL_NONE;
  return with_doubt (
      fit, points[unsound].state == HL_COUNT_CROWDED ? HL_SERIAL_DOUBT_CORES : HL_SERIAL_DOUBT_LOAD,
      unsound);
}

HlFunctionScaling
hl_judge_function_scaling (HlCountCost base, HlCountCost other)
{
  /* A function that was not seen took too little time to be sampled. */
  double base_ns = fmax (base.cost_ns, 0), other_ns = fmax (other.cost_ns, 0);
  double ideal_share = base.count / other.count;
  double lost_ns = other_ns - ideal_share * base_ns;
  /* What it loses if it is wholly serial. */
  double serial_ns = (1 - ideal_share) * base_ns;
  double margin_ns = HL_NORMAL_CRITICAL * hypot (other.error_ns, ideal_share * base.error_ns);
  double rise_margin_ns = HL_NORMAL_CRITICAL * hypot (other.error_ns, base.error_ns);
  HlFunctionScaling result = { .scaling = HL_SCALING_UNSURE, .lost_ns = fmax (lost_ns, 0) };

  if (lost_ns < PARTIAL_FRACTION * serial_ns)
    {
      if (lost_ns + margin_ns < SERIAL_FRACTION * serial_ns)
        result.scaling = HL_SCALING_FULL;
    }
  else if (other_ns > SLOWER_FACTOR * base_ns && other_ns - base_ns > rise_margin_ns)
    result.scaling = HL_SCALING_NEGATIVE;
  else if (lost_ns > margin_ns)
    result.scaling = lost_ns < SERIAL_FRACTION * serial_ns ? HL_SCALING_PARTIAL : HL_SCALING_NONE;
  return result;
}

const char *
hl_count_state_to_string (HlCountState state)
{
  static const char *const names[] = {
    [HL_COUNT_SOUND] = "sound",
    [HL_COUNT_CROWDED] = "crowded",
    [HL_COUNT_DISTURBED] = "disturbed",
  };

  g_return_val_if_fail (state < G_N_ELEMENTS (names), NULL);

  return names[state];
}

const char *
hl_serial_doubt_to_string (HlSerialDoubt doubt)
{
  static const char *const names[] = {
    [HL_SERIAL_DOUBT_FEW_COUNTS] = "few-counts",
    [HL_SERIAL_DOUBT_CORES] = "cores",
    [HL_SERIAL_DOUBT_LOAD] = "load",
    [HL_SERIAL_DOUBT_UNHEEDED] = "unheeded",
    [HL_SERIAL_DOUBT_NOISE] = "noise",
    [HL_SERIAL_DOUBT_SLOWER] = "slower",
    [HL_SERIAL_DOUBT_SUPERLINEAR] = "superlinear",
    [HL_SERIAL_DOUBT_MISFIT] = "misfit",
  };

  g_return_val_if_fail (doubt < G_N_ELEMENTS (names), NULL);

  return names[doubt];
}

const char *
hl_scaling_to_string (HlScaling scaling)
{
  static const char *const names[] = {
    [HL_SCALING_UNSURE] = "unsure",     [HL_SCALING_FULL] = "full",
    [HL_SCALING_PARTIAL] = "partial",   [HL_SCALING_NONE] = "none",
    [HL_SCALING_NEGATIVE] = "negative",
  };

  g_return_val_if_fail (scaling < G_N_ELEMENTS (names), NULL);

  return names[scaling];
}
