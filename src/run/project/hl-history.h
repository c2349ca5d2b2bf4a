/* The stored runs of a project. Nothing is deleted but by hl_history_delete(). These calls block.
 */

#pragma once

#include "run/check/hl-outcome.h"

G_BEGIN_DECLS

typedef struct
{
  char *path;
  guint number;      /* from 1, in order of time */
  gint64 size;       /* on disk, with its result */
  HlRunFacts *facts; /* they say nothing if the file cannot be read */
  gboolean is_readable;
  HlRepeat typical;
  guint n_repeats;
  char *result_key; /* equal for runs with the same output and files */
  gboolean is_pinned;
} HlStoredRun;

/* Reads the facts of any run's file. It does not tell whether the run is pinned. */
HlStoredRun *hl_stored_run_read (const char *path);
void hl_stored_run_free (HlStoredRun *self);
/* Its name, or "Run 4". */
char *hl_stored_run_dup_title (const HlStoredRun *self);

/* Returns an array of HlStoredRun, the latest first. */
GPtrArray *hl_history_list (const HlRunConfig *config);
/* Returns NULL if no run has this id. */
HlStoredRun *hl_history_find (const HlRunConfig *config, const char *id);
/* The run that a new one would be compared with, or NULL: the pinned one, or else the last that
 * ended by itself, with the same recorder, arguments and input. A run that returns to an
 * older result skips those between, so that a fault that was undone sets no standard. */
HlStoredRun *hl_history_find_baseline (const HlRunConfig *config, const HlOutcome *outcome);
/* Likewise for a version that has not run yet, and whatever the recorder, as a proof uses none. */
HlStoredRun *hl_history_find_baseline_to_prove (const HlRunConfig *config);
/* The run that a stored one was compared with, or the pinned one; or NULL. */
HlStoredRun *hl_history_find_baseline_of (const HlRunConfig *config, const HlRunFacts *facts);

/* Returns the path for a new run, which no other process is given. */
char *hl_history_reserve (const HlRunConfig *config, GError **error);
/* `run` is NULL to pin none. */
gboolean hl_history_pin (const HlRunConfig *config, const HlStoredRun *run, GError **error);
gboolean hl_history_delete (const HlStoredRun *run, GError **error);
/* Adds to the rules of the run with this file, if it is in the history. */
gboolean hl_history_ignore (const HlRunConfig *config,
                            const char *path,
                            const HlIgnoreRule *ignore_rule,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlStoredRun, hl_stored_run_free)

G_END_DECLS
