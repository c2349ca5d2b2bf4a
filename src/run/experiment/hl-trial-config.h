/* The configuration of one trial: its experiment's, with a set of options, a size, or a number of
 * threads or ranks put in. */

#pragma once

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

#define HL_DEFAULT_LAUNCHER "mpirun -n " HL_SIZE_MARK

/* Whether {n} stands anywhere that a trial's number is put. */
gboolean hl_config_has_size_mark (const HlRunConfig *config);
/* Whether its program is one that starts ranks, such as mpirun. */
gboolean hl_config_runs_launcher (const HlRunConfig *config);

/* `label` is a trial's. */
HlRunConfig *hl_experiment_configure (const HlExperiment *self, const char *label);

G_END_DECLS
