/* Judges how a program, and each of its functions, gains from more threads or ranks: see
 * docs/scaling.md. A "count" is a number of those. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

/* Whether a count's time tells of the program, or rather of the machine. */
typedef enum
{
  HL_COUNT_MISSING, /* it has no time */
  HL_COUNT_SOUND,
  HL_COUNT_CROWDED,   /* the program needed more cores than there are */
  HL_COUNT_DISTURBED, /* other work took cores that it needed */
} HlCountState;

/* What the executions with one count took. Real numbers are NAN where unknown. */
typedef struct
{
  guint n_executions;
  double squares;     /* of the deviations of the logarithms of their times, summed */
  double own_cores;   /* that the program kept busy, on average */
  double other_cores; /* that other work kept busy meanwhile */
  double n_allowed;   /* the processors on which other work was measured */
} HlUsage;

typedef struct
{
  double count;
  double elapsed_ns; /* NAN if it failed, or was not reached */
  HlUsage usage;
  guint n_threads; /* in all processes of a recording; 0 if unknown */

  /* hl_speedup_fit() sets the rest. The figures are against the base, and NAN where unknown. */
  HlCountState state;
  double speedup;
  double efficiency;
  double serial_fraction; /* by this count and the base alone, as Karp and Flatt define it */
} HlCountPoint;

/* Why there is no serial fraction. */
typedef enum
{
  HL_SERIAL_DOUBT_NONE,
  HL_SERIAL_DOUBT_FEW_COUNTS,
  HL_SERIAL_DOUBT_CORES,
  HL_SERIAL_DOUBT_LOAD,
  HL_SERIAL_DOUBT_UNHEEDED, /* the program started no more threads for a higher count */
  HL_SERIAL_DOUBT_NOISE,
  HL_SERIAL_DOUBT_SLOWER,
  HL_SERIAL_DOUBT_SUPERLINEAR,
  HL_SERIAL_DOUBT_MISFIT, /* no one fraction explains all counts */
} HlSerialDoubt;

/* Its positions are among the points, or HL_NONE. */
typedef struct
{
  guint base;     /* the lowest count with a time */
  guint compared; /* the highest sound count above a sound base, at which functions are judged */
  HlSerialDoubt doubt;
  guint culprit; /* the count that shows the doubt best */

  /* The share of the time with one thread or rank that more do not shorten, from 0 to 1. It is NAN
   * if there is a doubt. The ends of its interval are also NAN if no count ran twice. */
  double serial_fraction;
  double low;
  double high;
} HlSpeedupFit;

typedef enum
{
  HL_SCALING_UNJUDGED, /* no count can be compared with the base */
  HL_SCALING_UNSURE,   /* its cost varies too much, or has too few samples */
  HL_SCALING_FULL,
  HL_SCALING_PARTIAL,
  HL_SCALING_NONE,
  HL_SCALING_NEGATIVE,
} HlScaling;

/* A function's time at one count. */
typedef struct
{
  double count;
  double cost_ns;  /* NAN if it was not seen */
  double error_ns; /* the standard error of that */
} HlCountCost;

typedef struct
{
  HlScaling scaling;
  double lost_ns; /* beyond what it would take if it scaled in full; NAN if unjudged */
} HlFunctionScaling;

HlUsage hl_usage_of (const HlRepeat *executions, guint n_executions);

/* The counts must rise. `n_cores` is 0 if unknown. */
HlSpeedupFit hl_speedup_fit (HlCountPoint *points, guint n_points, guint n_cores);

/* These two are NAN unless both costs are above 0. */
double hl_get_speedup (HlCountCost base, HlCountCost other);
double hl_get_efficiency (HlCountCost base, HlCountCost other);

/* `other` has the higher count. */
HlFunctionScaling hl_judge_function_scaling (HlCountCost base, HlCountCost other);

/* As in JSON; never translated, and NULL for no time, no doubt and no verdict. */
const char *hl_count_state_to_string (HlCountState state);
const char *hl_serial_doubt_to_string (HlSerialDoubt doubt);
const char *hl_scaling_to_string (HlScaling scaling);

G_END_DECLS
