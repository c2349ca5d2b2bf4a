/* The arithmetic of an experiment over threads or ranks whose trials have run. */

#pragma once

#include "run/experiment/hl-trial-run.h"

G_BEGIN_DECLS

/* As hl_experiment_tabulate(). The functions that lose most time come first. */
void hl_experiment_tabulate_speedup (HlExperiment *self, const GPtrArray *runs);

/* Sets the points, the fit and the scaling of each row, from the figures that a file keeps. */
void hl_experiment_judge_speedup (HlExperiment *self);

G_END_DECLS
