/* The form that says what to build and run, and under it what went wrong. */

#pragma once

#include <adwaita.h>

#include "app/hl-document.h"
#include "app/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_RUN_PANEL (hl_run_panel_get_type ())
G_DECLARE_FINAL_TYPE (HlRunPanel, hl_run_panel, HL, RUN_PANEL, AdwBin)

void hl_run_panel_set_up (HlRunPanel *self, HlSession *session, HlDocument *document);

G_END_DECLS
