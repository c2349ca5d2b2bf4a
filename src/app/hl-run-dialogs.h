/* The questions that come before a run that the user may not want. Each dialog is returned not yet
 * presented, over the window of `parent`, and its response "run" means yes. */

#pragma once

#include <adwaita.h>

#include "run/prove/hl-report.h"

G_BEGIN_DECLS

/* For a configuration that came from a file, which anyone may have written. */
AdwMessageDialog *hl_consent_dialog_new (GtkWidget *parent, const HlRunConfig *config);

/* For the further executions that a report offers. The program may use up its input, and its old
 * version may have the very fault that was fixed. */
AdwMessageDialog *
hl_confirming_dialog_new (GtkWidget *parent, const HlRunConfig *config, const HlReport *report);

G_END_DECLS
