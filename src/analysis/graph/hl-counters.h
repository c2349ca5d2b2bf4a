/* Figures to show beside the chosen metric: other metrics, ratios, and the spread between parts.
 * Making them takes time in proportion to the profile. */

#pragma once

#include "analysis/graph/hl-lines.h"

G_BEGIN_DECLS

typedef enum
{
  HL_COUNTER_COST,
  HL_COUNTER_RATIO,
  HL_COUNTER_PERCENTAGE,
} HlCounterKind;

typedef enum
{
  HL_COUNTER_OF_FORMULA, /* over self costs */
  /* Of a function's totals in the parts of a merged profile. */
  HL_COUNTER_OF_LEAST,
  HL_COUNTER_OF_MEAN,
  HL_COUNTER_OF_MOST,
} HlCounterSource;

typedef struct
{
  char *key; /* its name in JSON and CSV, which for a formula is its title */
  HlCounterSource source;
  char *formula; /* the text of that source; NULL for the others */
  HlCounterKind kind;
  HlUnit unit; /* of a cost */
  gboolean is_estimated;
  double *values; /* for each function or line; NAN where there is none */
} HlCounter;

/* Each call returns an array of HlCounter, or NULL if cancelled. What the profile lacks is left
 * out. */
GPtrArray *hl_count_functions (const HlCallGraph *graph, GCancellable *cancellable);
/* Only for the counters that the query names. */
GPtrArray *
hl_count_lines (const HlCallGraph *graph, const HlLines *lines, GCancellable *cancellable);
/* The least, the mean and the most of each function's total, or nothing without several parts. */
GPtrArray *hl_count_spread (const HlCallGraph *graph, GCancellable *cancellable);

G_END_DECLS
