/* Names how a cost grows with the size of the input: see docs/experiments.md. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define HL_GROWTH_LEAST_SIZES 4
#define HL_GROWTH_LEAST_RANGE 4 /* of the largest size to the smallest */

typedef enum
{
  HL_GROWTH_UNKNOWN,
  HL_GROWTH_CONSTANT,
  HL_GROWTH_LOGARITHMIC,
  HL_GROWTH_ROOT,
  HL_GROWTH_LINEAR,
  HL_GROWTH_N_LOG_N,
  HL_GROWTH_N_ROOT_N,
  HL_GROWTH_QUADRATIC,
  HL_GROWTH_CUBIC,
  HL_GROWTH_QUARTIC,
} HlGrowth;

/* The condition that failed, where a growth is unknown. */
typedef enum
{
  HL_GROWTH_DOUBT_NONE,
  HL_GROWTH_DOUBT_FEW_SIZES,
  HL_GROWTH_DOUBT_NARROW_RANGE,
  HL_GROWTH_DOUBT_NOISE,
  HL_GROWTH_DOUBT_SEVERAL_FIT,
  HL_GROWTH_DOUBT_NONE_FITS,
} HlGrowthDoubt;

typedef struct
{
  double size;
  double cost;  /* a point is left out unless this is above 0 */
  double error; /* the standard error that sampling alone gives it; 0 if it is exact */
} HlGrowthPoint;

typedef struct
{
  HlGrowth growth;
  HlGrowthDoubt doubt;
  double exponent; /* of the power of n that fits best; NAN without two sizes */
} HlGrowthFit;

/* The sizes must differ. */
HlGrowthFit hl_growth_fit (const HlGrowthPoint *points, guint n_points);

/* As in JSON; never translated, and NULL if unknown. */
const char *hl_growth_to_string (HlGrowth growth);
/* Likewise, and NULL for no doubt. */
const char *hl_growth_doubt_to_string (HlGrowthDoubt doubt);

G_END_DECLS
