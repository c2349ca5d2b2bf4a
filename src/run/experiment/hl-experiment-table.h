/* The arithmetic of an experiment whose trials have run. */

#pragma once

#include "run/experiment/hl-trial-run.h"

G_BEGIN_DECLS

/* Makes the rows. `runs` has an HlTrialRun for each trial that was begun, and one of them must have
 * figures. The best of a whole run that is timed is left for the turns to name. */
void hl_experiment_tabulate (HlExperiment *self, const GPtrArray *runs);

G_END_DECLS
