/* A cost divided by its true growth is level. So each candidate is judged by the slope of that
 * quotient on logarithmic axes, and is named only if no other could be level too. */

#include "analysis/compare/hl-growth.h"

#include <math.h>

#include "analysis/compare/hl-verdict.h"

/* Lesser terms tilt the quotient too. They may do so by this share of what a factor of log n would,
 * which is under half, so that no exact cost fits both n and n log n. */
#define LESSER_TERMS 0.4
/* If a slope's interval is wider than this, a candidate would win only for want of neighbours. */
#define MAX_MARGIN 0.25

static const struct
{
  const char *name;
  double power;
  gboolean has_logarithm;
} candidates[] = {
  [HL_GROWTH_UNKNOWN] = { .name = NULL },
  [HL_GROWTH_CONSTANT] = { .name = "constant", .power = 0 },
  [HL_GROWTH_LOGARITHMIC] = { .name = "log n", .power = 0, .has_logarithm = TRUE },
  [HL_GROWTH_ROOT] = { .name = "n^0.5", .power = 0.5 },
  [HL_GROWTH_LINEAR] = { .name = "n", .power = 1 },
  [HL_GROWTH_N_LOG_N] = { .name = "n log n", .power = 1, .has_logarithm = TRUE },
  [HL_GROWTH_N_ROOT_N] = { .name = "n^1.5", .power = 1.5 },
  [HL_GROWTH_QUADRATIC] = { .name = "n^2", .power = 2 },
  [HL_GROWTH_CUBIC] = { .name = "n^3", .power = 3 },
  [HL_GROWTH_QUARTIC] = { .name = "n^4", .power = 4 },
};

typedef struct
{
  double slope;
  double margin; /* half of its interval */
} Line;

static double
get_log_quotient (const HlGrowthPoint *point, HlGrowth growth)
{
  /* The logarithm of 1 would leave nothing to divide by. */
  return log (point->cost) - candidates[growth].power * log (point->size)
         - (candidates[growth].has_logarithm ? log (log (MAX (point->size, 2))) : 0);
}

static Line
fit_line (const HlGrowthPoint *points, guint n, const HlMoments *sizes, HlGrowth growth)
{
  HlMoments quotients = { 0 };
  double slope = 0, sampling = 0, scatter;

  for (guint i = 0; i < n; i++)
    {
      double leverage = (log (points[i].size) - sizes->mean) / sizes->squares;
      double quotient = get_log_quotient (&points[i], growth);

      hl_moments_add (&quotients, quotient);
      slope += leverage * quotient;
      sampling += pow (leverage * points[i].error / points[i].cost, 2);
    }
  scatter = MAX (quotients.squares / sizes->squares - slope * slope, 0) / MAX (n - 2, 1);
  /* A few points can fall on a line by luck, so the margin is no less than sampling alone gives. */
  return (Line){ .slope = slope,
                 .margin = fmax (hl_student_critical (HL_SIGNIFICANCE, n - 2) * sqrt (scatter),
                                 HL_NORMAL_CRITICAL * sqrt (sampling)) };
}

/* Sets the growth and returns no doubt, or returns the doubt. */
static HlGrowthDoubt
choose (const HlGrowthPoint *points, guint n, const HlMoments *sizes, HlGrowth *chosen)
{
  double slopes[G_N_ELEMENTS (candidates)], margin = INFINITY;
  HlGrowth found = HL_GROWTH_UNKNOWN;

  /* Around a wrong candidate the points also bend, which is no noise. */
  for (HlGrowth growth = HL_GROWTH_CONSTANT; growth < G_N_ELEMENTS (candidates); growth++)
    {
      Line line = fit_line (points, n, sizes, growth);

      slopes[growth] = line.slope;
      margin = fmin (margin, line.margin);
    }
  if (margin > MAX_MARGIN)
    return HL_GROWTH_DOUBT_NOISE;
  for (HlGrowth growth = HL_GROWTH_CONSTANT; growth < G_N_ELEMENTS (candidates); growth++)
    if (fabs (slopes[growth]) <= margin + LESSER_TERMS / MAX (sizes->mean, 1))
      {
        if (found != HL_GROWTH_UNKNOWN)
          return HL_GROWTH_DOUBT_SEVERAL_FIT;
        found = growth;
      }
  *chosen = found;
  return found == HL_GROWTH_UNKNOWN ? HL_GROWTH_DOUBT_NONE_FITS : HL_GROWTH_DOUBT_NONE;
}

HlGrowthFit
hl_growth_fit (const HlGrowthPoint *points, guint n_points)
{
  g_autofree HlGrowthPoint *known = NULL;
  HlGrowthFit fit = { .growth = HL_GROWTH_UNKNOWN, .exponent = NAN };
  HlMoments sizes = { 0 };
  double least = INFINITY, most = 0;
  guint n = 0;

  g_return_val_if_fail (points != NULL || n_points == 0, fit);

  known = g_new (HlGrowthPoint, n_points);
  for (guint i = 0; i < n_points; i++)
    if (points[i].cost > 0)
      {
        known[n++] = points[i];
        hl_moments_add (&sizes, log (points[i].size));
        least = fmin (least, points[i].size);
        most = fmax (most, points[i].size);
      }
  if (n >= 2)
    fit.exponent = fit_line (known, n, &sizes, HL_GROWTH_CONSTANT).slope;
  if (n < HL_GROWTH_LEAST_SIZES)
    fit.doubt = HL_GROWTH_DOUBT_FEW_SIZES;
  else if (most < HL_GROWTH_LEAST_RANGE * least)
    fit.doubt = HL_GROWTH_DOUBT_NARROW_RANGE;
  else
    fit.doubt = choose (known, n, &sizes, &fit.growth);
  return fit;
}

const char *
hl_growth_to_string (HlGrowth growth)
{
  g_return_val_if_fail (growth < G_N_ELEMENTS (candidates), NULL);

  return candidates[growth].name;
}

const char *
hl_growth_doubt_to_string (HlGrowthDoubt doubt)
{
  static const char *const names[] = {
    [HL_GROWTH_DOUBT_FEW_SIZES] = "few-sizes", [HL_GROWTH_DOUBT_NARROW_RANGE] = "narrow-range",
    [HL_GROWTH_DOUBT_NOISE] = "noise",         [HL_GROWTH_DOUBT_SEVERAL_FIT] = "several-fit",
    [HL_GROWTH_DOUBT_NONE_FITS] = "none-fits",
  };

  g_return_val_if_fail (doubt < G_N_ELEMENTS (names), NULL);

  return names[doubt];
}
