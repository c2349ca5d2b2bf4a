/* The last step of a run: what the earlier steps gave becomes an HlRecord, and that a .hotline
 * file. These calls block. */

#pragma once

#include "run/hl-series.h"
#include "run/version/hl-run-version.h"

G_BEGIN_DECLS

/* It owns nothing. */
typedef struct
{
  const HlSeries *series;
  const HlRunVersion *version; /* nullable */
  const HlStoredRun *baseline; /* nullable */
  gint64 test_status;          /* or HL_UNKNOWN */
  gboolean is_for_owner;       /* even outside the history, it keeps its private data beside it */
} HlFinishedRun;

/* Fails the result if storing a run at `output` would replace a file that is no stored run: a slip
 * could name the program, its source or its input. Call it before the program starts. */
gboolean hl_finished_run_check_output (const char *output, HlRunResult *result);

/* Stores the run, with the result's problems as its warnings, in the file `output` or, if that is
 * NULL, in the project's history. It sets the result's profile and paths. If it cannot store the
 * run, that becomes the result's failure, and the profile is that of the first execution. */
void hl_finished_run_store (const HlFinishedRun *self, const char *output, HlRunResult *result);

/* The last part of that, for a record that is made already. It sets the result's profile and path,
 * or else fails it as below. */
gboolean hl_finished_run_save (const HlRecord *record,
                               const HlOutcome *outcome,
                               const char *output,
                               gboolean is_for_owner,
                               HlRunResult *result);
/* That a run cannot be stored outweighs any other failure. `error` may be NULL. Returns FALSE. */
gboolean hl_finished_run_fail (HlRunResult *result, const GError *error);

G_END_DECLS
