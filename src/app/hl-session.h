/* The runs of one tab: what to run, how far the run has come, and what came of the last one.
 *
 * Signals:
 *   changed   The status, the result or the whole configuration did.
 *   finished  A run ended by itself; there is a new result.
 */

#pragma once

#include "run/hl-runner.h"

G_BEGIN_DECLS

#define HL_TYPE_SESSION (hl_session_get_type ())
G_DECLARE_FINAL_TYPE (HlSession, hl_session, HL, SESSION, GObject)

HlSession *hl_session_new (void);

/* The run panel edits it in place. */
HlRunConfig *hl_session_get_config (HlSession *self);
void hl_session_set_config (HlSession *self, const HlRunConfig *config);

/* Takes over `terminal_fd`, the programs' side of a pty. */
void hl_session_start (HlSession *self, int terminal_fd);
void hl_session_stop (HlSession *self);

/* What the run is doing, or NULL if there is none. */
const char *hl_session_get_status (HlSession *self);
/* NULL before the first run, during a run, and after one that was stopped. */
const HlRunResult *hl_session_get_result (HlSession *self);

G_END_DECLS
