/* Has the trials of an experiment take turns with no recorder, and names the fastest. */

#pragma once

#include "run/experiment/hl-trial-run.h"

G_BEGIN_DECLS

typedef struct
{
  guint least; /* rounds, however long they take */
  guint most;
  gint64 time_ns;     /* after which no more than the least are begun */
  gboolean is_a_race; /* it ends as soon as it is sure which is fastest */
} HlRoundLimits;

typedef struct
{
  const HlTrial *leader; /* the fastest with a right result; NULL without two such */
  gboolean is_clear;     /* it is faster than each of the others, beyond noise */
  gboolean is_settled;   /* each of the others is known to be slower, or no different */
} HlStanding;

/* `runs` is an array of HlTrialRun, whose earlier executions no longer count. In a race, results
 * are checked against the first. It counts whole rounds in `n_rounds`, also if it fails. It blocks.
 */
gboolean hl_rounds_take (const GPtrArray *runs,
                         const HlRoundLimits *limits,
                         guint *n_rounds,
                         GError **error);

/* For runs that have had their rounds. */
HlStanding hl_rounds_judge (const GPtrArray *runs);

G_END_DECLS
