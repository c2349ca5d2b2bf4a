/* Builds a program, runs it under a recorder, and loads the profile. */

#pragma once

#include "run/hl-run-config.h"
#include "run/hl-run-result.h"

G_BEGIN_DECLS

typedef enum
{
  HL_RUN_STAGE_BUILDING,
  HL_RUN_STAGE_RECORDING,
  HL_RUN_STAGE_LOADING,
} HlRunStage;

typedef void (*HlRunStageFunc) (HlRunStage stage, gpointer user_data);

/* The work is done on a thread. Both functions are called in the caller's thread-default main
 * context, `callback` last; `on_stage` may be NULL. The configuration is copied. `terminal_fd` is
 * the program's side of a pty, which the run takes over and closes, or -1 for our own streams. */
void hl_runner_run_async (const HlRunConfig *config,
                          int terminal_fd,
                          GCancellable *cancellable,
                          HlRunStageFunc on_stage,
                          GAsyncReadyCallback callback,
                          gpointer user_data);

/* Returns a result to be freed, which may tell of a failure, or NULL if the run was cancelled. */
HlRunResult *hl_runner_run_finish (GAsyncResult *result);

G_END_DECLS
