/* What an experiment over threads or ranks found, in the same words for the window and the command
 * line. Each function is for such an experiment only. */

#pragma once

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

/* The figures that a table gives for each count, above its functions. */
typedef enum
{
  HL_FACT_SPEEDUP,
  HL_FACT_EFFICIENCY,
  HL_FACT_SERIAL_FRACTION,
  HL_FACT_BUSY_CORES,

  HL_N_COUNT_FACTS
} HlCountFact;

/* Sentences on the speed-up and the serial fraction. */
char *hl_speedup_describe (const HlExperiment *self);
/* Sentences on the functions that lose most time; empty if none clearly does. */
char *hl_speedup_describe_functions (const HlExperiment *self);
/* Sentences on what the figures are, and on the counts that are left out. */
char *hl_speedup_describe_figures (const HlExperiment *self);

const char *hl_count_fact_get_title (HlCountFact fact);
/* These are empty where there is no figure. */
char *hl_speedup_present_fact (const HlExperiment *self, HlCountFact fact, guint trial);
/* As in "does not scale" or "cannot tell: too noisy". */
const char *hl_speedup_present_scaling (const HlExperiment *self, const HlExperimentRow *row);
/* As in "1.9×", at the compared count. */
char *hl_speedup_present_gain (const HlExperiment *self, const HlExperimentRow *row);
/* As in "62%" or "≈4.5%". */
char *hl_speedup_present_share (double share, gboolean is_estimated);
/* As in "4 threads". */
char *hl_speedup_present_count (const HlExperiment *self, guint trial);

G_END_DECLS
