/* The run of one trial. It takes the same steps as hl_runner_run(), but waits between executions,
 * so that trials can take turns. Its output goes to a log, and it is stored outside the history.
 * These calls block. */

#pragma once

#include "run/hl-series.h"

G_BEGIN_DECLS

typedef struct
{
  HlRunConfig *config;
  HlRunControls controls; /* its terminal is the log */
  char *path;             /* at which it is stored */
  HlRunResult *result;
  gint64 test_status; /* or HL_UNKNOWN */

  /* Each is NULL if an earlier step failed, and all are once the run has been closed. */
  HlRunSetup *setup;
  HlScratch *scratch;
  HlBuiltProgram *program;
  HlSeries *series;
} HlTrialRun;

/* Takes `config`. The paths of the log and of the stored run start with `stem`. It fails only if
 * the log cannot be made. */
HlTrialRun *
hl_trial_run_new (HlRunConfig *config, const char *stem, GCancellable *cancellable, GError **error);
void hl_trial_run_free (HlTrialRun *self);

/* Builds the program and executes it once. Returns whether that succeeded, and was not stopped. */
gboolean hl_trial_run_start (HlTrialRun *self);
/* Unless the run has failed or was stopped, stores it and so sets the result's profile. */
void hl_trial_run_store (HlTrialRun *self);
/* Frees what only further executions would need. The result and the stored run stay. */
void hl_trial_run_close (HlTrialRun *self);

/* Returns sentences on why it failed or was stopped; NULL if it did neither. */
char *hl_trial_run_explain_failure (const HlTrialRun *self);

G_END_DECLS
