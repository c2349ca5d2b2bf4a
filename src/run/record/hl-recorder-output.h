/* Loads the files that a recorder has left. These calls block. */

#pragma once

#include "run/build/hl-built-program.h"
#include "run/record/hl-run-plan.h"

G_BEGIN_DECLS

/* Returns one profile for all of a plan's output files, with a part for each if there are several.
 * `pid` is the process that was started. Returns NULL after failing the result. */
HlProfile *hl_recorder_output_load (const HlRunPlan *plan,
                                    const HlBuiltProgram *program,
                                    GPid pid,
                                    HlRunResult *result);
/* Returns the profile so far, or NULL if it cannot be read. The plan must have asked for one. */
HlProfile *hl_recorder_output_load_live (const HlRunPlan *plan);

G_END_DECLS
