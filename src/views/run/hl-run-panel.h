/* The form that says what to build and run, with what went wrong, and the history. */

#pragma once

#include "views/run/hl-history-panel.h"

G_BEGIN_DECLS

#define HL_TYPE_RUN_PANEL (hl_run_panel_get_type ())
G_DECLARE_FINAL_TYPE (HlRunPanel, hl_run_panel, HL, RUN_PANEL, AdwBin)

HlRunPanel *hl_run_panel_new (HlSession *session, HlDocument *document);
HlHistoryPanel *hl_run_panel_get_history (HlRunPanel *self);
/* Whether the user has chosen a program whose configuration is still being worked out. The signal
 * "proposed" comes once the session has it. */
gboolean hl_run_panel_is_proposing (HlRunPanel *self);

G_END_DECLS
