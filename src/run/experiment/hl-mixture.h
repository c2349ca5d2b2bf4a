/* Chooses the best set of options for each source file, and proves that mixture against the best
 * single set. This blocks. */

#pragma once

#include "run/experiment/hl-trial-run.h"
#include "run/prove/hl-turns.h"

G_BEGIN_DECLS

/* Sets the mixture of an experiment that has a best set. `runs` has an HlTrialRun for each trial,
 * and `config` is theirs without any set. After an error, the mixture counts as untried. */
gboolean hl_experiment_mix (HlExperiment *self,
                            const GPtrArray *runs,
                            const HlRunConfig *config,
                            const HlTurnLimits *limits,
                            GError **error);

G_END_DECLS
