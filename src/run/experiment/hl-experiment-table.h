/* The arithmetic of an experiment whose trials have run. */

#pragma once

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

/* Makes the rows, from the trials that have a graph. There must be one. */
gboolean hl_experiment_tabulate (HlExperiment *self, GError **error);

G_END_DECLS
