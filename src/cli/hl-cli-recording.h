/* What "record" and "collect" say of a run, and how they exit. */

#pragma once

#include "cli/hl-cli-messages.h"
#include "run/hl-run-result.h"

G_BEGIN_DECLS

/* Tells what came of a run, and returns the status to exit with, which is mostly the program's.
 * `output` may be NULL. */
HlExitStatus hl_cli_end_recording (const HlRunConfig *config,
                                   const HlRunResult *result,
                                   const char *output,
                                   gboolean with_private);

G_END_DECLS
