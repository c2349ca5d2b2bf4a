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

typedef struct
{
  char *key; /* its name in JSON and CSV */
  char *title;
  char *explanation;
  HlCounterKind kind;
  HlUnit unit; /* of a cost */
  gboolean is_estimated;
  double *values; /* for each function or line; NAN where there is none */
} HlCounter;

/* These return HlCounter. A counter that the profile lacks is left out. */
GPtrArray *hl_count_functions (const HlCallGraph *graph);
/* Only for the counters that the query names. */
GPtrArray *hl_count_lines (const HlCallGraph *graph, const HlLines *lines);
/* The least, the mean and the most of each function's total, or nothing without several parts. */
GPtrArray *hl_count_spread (const HlCallGraph *graph);

char *hl_counter_present (const HlCounter *self, guint row);

G_END_DECLS
