/* What llvm-mca predicts of a loop. These calls block, and start that program. */

#pragma once

#include "analysis/code/hl-loops.h"

G_BEGIN_DECLS

typedef struct
{
  char *name;
  double cycles; /* for which it is busy in each iteration */
} HlExecutionUnit;

typedef struct
{
  char *processor; /* that llvm-mca modelled */
  double cycles;   /* for each iteration, with all data in the nearest cache */
  GArray *units;   /* HlExecutionUnit, busiest first; only those in use */
  char *limit;     /* what keeps it from being faster, in words */
} HlPrediction;

/* Returns an HlPrediction, or NULL, for each loop: only the costliest innermost loops without calls
 * get one. Returns NULL if llvm-mca is not installed. Cancelling leaves the rest without one. */
GPtrArray *hl_predict_loops (const HlLoops *loops, GCancellable *cancellable);

/* As in "4.0 cycles per iteration on skylake, limited by …" and "SKLPort0 50%, …". */
char *hl_prediction_present (const HlPrediction *self);
char *hl_prediction_present_units (const HlPrediction *self);

G_END_DECLS
