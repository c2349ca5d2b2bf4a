/* The chores that several recorders share. A helper is a program or library that comes with
 * Hotline. */

#pragma once

#include "run/record/hl-run-plan.h"

G_BEGIN_DECLS

/* For probing. */

/* Fails the result unless the tool is on PATH. */
gboolean hl_recorder_require (const char *tool, const char *package, HlRunResult *result);

/* For planning. */

/* Returns the path of a helper, or NULL after failing the result. */
char *hl_recorder_find_helper (const char *name, HlRunResult *result);
/* Adds the path of a helper to the command line, or fails the result. */
gboolean hl_recorder_add_helper (HlRunPlan *plan, const char *name, HlRunResult *result);
/* The value that a variable would have for the program alone, or NULL. */
char *hl_recorder_dup_users_variable (const HlRunPlan *plan, const char *name);
/* Has the program load libraries before the user's own. Returns FALSE if it cannot do so.
 * `libraries` ends with NULL. */
gboolean hl_recorder_preload (HlRunPlan *plan, const char *const *libraries);
/* Does the same for Hotline's own library. */
gboolean hl_recorder_preload_own (HlRunPlan *plan);

/* For collecting. */

/* Runs a helper in the scratch folder. If it fails, so does the result, with its last line of
 * output. `arguments` ends with NULL. */
gboolean hl_recorder_call_helper (const HlRunPlan *plan,
                                  const char *name,
                                  const char *const *arguments,
                                  HlRunResult *result);

G_END_DECLS
