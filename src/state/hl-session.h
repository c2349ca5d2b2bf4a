/* The runs of one tab: what to run, how far the run has come, and what came of the last one.
 *
 * Signals:
 *   changed     A run has started or ended, or the configuration was set or added to.
 *   progressed  The status has changed.
 *   live        (HlProfile *profile) The profile so far.
 *   finished    There is a new result.
 *   experimented  An experiment was added to the history.
 */

#pragma once

#include "run/hl-runner.h"

G_BEGIN_DECLS

#define HL_TYPE_SESSION (hl_session_get_type ())
G_DECLARE_FINAL_TYPE (HlSession, hl_session, HL, SESSION, GObject)

HlSession *hl_session_new (void);

/* The run panel edits the configuration in place, which emits no signal. */
HlRunConfig *hl_session_get_config (HlSession *self);
void hl_session_set_config (HlSession *self, const HlRunConfig *config);
void hl_session_note_experiment (HlSession *self);
/* Adds to what the configuration ignores. */
void hl_session_ignore (HlSession *self, const HlIgnoreRule *ignore_rule);

/* Takes over `terminal_fd`, the programs' side of a pty. With the id of a ticket, which may be
 * NULL, it collects that run from its host instead of making a new one. */
void hl_session_start (HlSession *self, int terminal_fd, const char *ticket);
/* Does nothing between runs. */
void hl_session_stop (HlSession *self);
/* For a tab that closes. It stops the run, unless that is a batch job, which goes on without it. */
void hl_session_leave (HlSession *self);
/* Tells the runner that the user typed to the program, so that the run cannot be repeated. */
void hl_session_note_typing (HlSession *self);

gboolean hl_session_can_pause (HlSession *self);
gboolean hl_session_is_paused (HlSession *self);
void hl_session_toggle_pause (HlSession *self);

/* What the run is doing, or NULL if there is none. */
const char *hl_session_get_status (HlSession *self);
/* NULL before the first run, and during a run. */
const HlRunResult *hl_session_get_result (HlSession *self);

G_END_DECLS
