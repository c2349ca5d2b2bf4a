/* The one figure that stands for a stored run: in the history, the header and what "record" says.
 */

#pragma once

#include "model/record/hl-run-facts.h"

G_BEGIN_DECLS

/* The metric by which a stored run is judged, as far as its facts tell. */
typedef struct
{
  const char *name; /* NULL for time */
  HlUnit unit;
  gboolean is_exact;
} HlJudgedMetric;

HlJudgedMetric hl_find_judged_metric (const HlRunFacts *facts);

/* The figure by which it is judged, averaged over its repeats, as in "319 ms elapsed" or
 * "12.4 M Ir"; NULL if it has none. */
char *hl_run_figure_dup (const HlRunFacts *facts);

G_END_DECLS
