/* What there is to tell of a run, for people. All return strings in pairs of title and value. */

#pragma once

#include "run/project/hl-run-config.h"

G_BEGIN_DECLS

/* Every field that is set, so that nothing can run unseen. */
GStrv hl_run_config_describe (const HlRunConfig *config);
/* That of a stored run's configuration, and its figures. */
GStrv hl_run_describe (GVariant *facts);
/* The source files that a run's data holds, and those that were left out of it. */
GStrv hl_run_describe_sources (GVariant *data);

G_END_DECLS
