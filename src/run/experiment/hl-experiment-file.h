/* The file in which a finished experiment is kept: docs/run-files.md has its format. These calls
 * block. */

#pragma once

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

/* It leaves out the configuration and all quotes, and masks private values. */
gboolean hl_experiment_save (const HlExperiment *self, const char *path, GError **error);
/* An error names the file, and says whether it is damaged or from a newer Hotline. */
HlExperiment *hl_experiment_load (const char *path, GError **error);

G_END_DECLS
