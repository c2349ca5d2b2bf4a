/* The finished experiments of a configuration, which lie beside its runs. These calls block. */

#pragma once

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

/* `config` is the one whose history it goes into. */
gboolean hl_experiment_history_add (const HlRunConfig *config,
                                    const HlExperiment *experiment,
                                    GError **error);
/* Returns the paths of their files, the latest first. */
GStrv hl_experiment_history_list (const HlRunConfig *config);
gboolean hl_experiment_history_delete (const char *path, GError **error);

G_END_DECLS
