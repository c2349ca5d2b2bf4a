/* Steps that the plans of several recorders share. */

#pragma once

#include "run/record/hl-recorder.h"

G_BEGIN_DECLS

/* Adds the path of a program that comes with Hotline to the command line, or fails the result. */
gboolean hl_run_plan_add_companion (HlRunPlan *plan, const char *name, HlRunResult *result);
/* Runs such a program at once, in the scratch folder. If it fails, so does the result, with its
 * last words. `arguments` ends with NULL. */
gboolean hl_run_plan_call_companion (const HlRunPlan *plan,
                                     const char *name,
                                     const char *const *arguments,
                                     HlRunResult *result);

/* Has the program load libraries before the user's own. Returns FALSE if it cannot do so.
 * `libraries` ends with NULL. */
gboolean hl_run_plan_preload (HlRunPlan *plan, const char *const *libraries);
/* The same for Hotline's own library. */
gboolean hl_run_plan_preload_own (HlRunPlan *plan);

/* Returns the paths in a folder whose names start so, with their numbers in rising order. */
GPtrArray *hl_run_plan_list_files (const char *folder, const char *prefix);

/* Fails the result unless the tool is on PATH. */
gboolean hl_recorder_require (const char *tool, const char *package, HlRunResult *result);
/* Runs a quick command for a probe, and returns whether it succeeded. `output`, which may be NULL,
 * gets what it writes, errors too. */
gboolean
hl_recorder_try_command (const char *const *argv, GString *output, GCancellable *cancellable);

G_END_DECLS
