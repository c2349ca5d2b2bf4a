/* What there is to tell of a run, for people. All return strings in pairs of title and value. */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

/* Every field that is set, so that nothing can run unseen. */
GStrv hl_run_config_describe (const HlRunConfig *config);
/* That of a stored run's configuration, and its figures. */
GStrv hl_run_describe (const HlRunFacts *facts);
/* The source files that a record holds, and those that were left out of it. */
GStrv hl_run_describe_sources (const HlRecord *record);

G_END_DECLS
