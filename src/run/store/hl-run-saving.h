/* Writes runs so that each .hotline file may be handed on, unless its owner says otherwise. These
 * calls block, and on any failure an earlier file stays as it was. */

#pragma once

#include "run/store/hl-redaction.h"

G_BEGIN_DECLS

/* Saves a run that has just ended, and returns its profile with nothing left out. In a history,
 * what is private goes into a file beside it. */
HlProfile *
hl_run_save_new (const char *path, const HlRecord *record, gboolean is_in_history, GError **error);
gboolean
hl_run_save_copy (const HlRedaction *run, gboolean with_private, const char *path, GError **error);

/* Moves what is private out of a history's run, if it was stored all in one file. `facts` are its
 * own. */
void hl_run_separate_private (const char *path, const HlRunFacts *facts);

G_END_DECLS
