/* How much of a measured cost may be due to other work on the machine, or to the recorder. These
 * are upper bounds, not estimates: see docs/comparing.md. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

/* The kinds of cost that are disturbed in different ways. */
typedef enum
{
  HL_MEASURE_ELAPSED,   /* it grows while the program waits for a core */
  HL_MEASURE_PROCESSOR, /* it grows only as cores, caches and clock speed are shared */
  HL_MEASURE_EXACT,     /* counts of instructions, calls or bytes, which nothing disturbs */
} HlMeasure;

HlMeasure hl_get_measure (const HlProfile *profile, guint metric);

/* Takes the error of measuring off the summed `others_ns` of some executions. NAN stays NAN. */
double hl_discount_other_work (double others_ns, double n_cores, guint n_executions);

/* The share of the executions' cost that other work may account for. */
double hl_bound_load (const HlRepeat *executions, guint n_executions, HlMeasure measure);

/* The time that counting calls and recording waits may have added to the run of a profile. */
gint64 hl_bound_overhead_ns (const HlProfile *profile);

G_END_DECLS
