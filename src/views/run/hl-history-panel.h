/* The stored runs of the session's project, each with its verdict and a menu of what can be done to
 * it; and its stored experiments.
 *
 * Signal: run-chosen (const char *path, const char *baseline_path, nullable).
 */

#pragma once

#include <adwaita.h>

#include "state/hl-document.h"
#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_HISTORY_PANEL (hl_history_panel_get_type ())
G_DECLARE_FINAL_TYPE (HlHistoryPanel, hl_history_panel, HL, HISTORY_PANEL, AdwBin)

/* Call it once, on a panel that a template has made. */
void hl_history_panel_set_up (HlHistoryPanel *self, HlSession *session, HlDocument *document);

G_END_DECLS
