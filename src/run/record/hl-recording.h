/* Executes a program once, under its recorder. It knows nothing of repeats or the history. */

#pragma once

#include "run/hl-execution.h"

G_BEGIN_DECLS

/* Blocks. The execution has a profile if the program left one, even though it failed or was
 * stopped; if it has none, the result has failed. One that `is_repeat` shows neither its output nor
 * a live profile. */
HlExecution hl_execute_recorded (const HlBuiltProgram *program,
                                 gboolean is_repeat,
                                 const HlRunControls *controls,
                                 HlRunResult *result);

G_END_DECLS
