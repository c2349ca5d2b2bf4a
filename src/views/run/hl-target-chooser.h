/* Lists what a project has to run. A click on a target stores it as a new configuration of the
 * project, and has the window show that, by the action "win.open-configuration". */

#pragma once

#include <adwaita.h>

#include "widgets/hl-console.h"

G_BEGIN_DECLS

#define HL_TYPE_TARGET_CHOOSER (hl_target_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HlTargetChooser, hl_target_chooser, HL, TARGET_CHOOSER, AdwBin)

/* The commands that find more targets run in `console`, which must outlive the chooser. */
HlTargetChooser *hl_target_chooser_new (const char *project, HlConsole *console);

G_END_DECLS
