/* The questions that come before a run that the user may not want. Each dialog is returned not yet
 * presented, over the window of `parent`, and its response "run" means yes. */

#pragma once

#include <adwaita.h>

#include "run/prove/hl-report.h"

G_BEGIN_DECLS

/* For a configuration that came from a file, which anyone may have written. */
AdwMessageDialog *hl_consent_dialog_new (GtkWidget *parent, const HlRunConfig *config);

/* For a proof that cannot be sealed. The old version runs too, and may have the very fault that was
 * fixed. `facts` are those of the later run. */
AdwMessageDialog *
hl_in_place_dialog_new (GtkWidget *parent, const HlRunFacts *facts, const HlReport *report);

G_END_DECLS
