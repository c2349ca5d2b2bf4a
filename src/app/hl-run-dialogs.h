/* The questions that come before a run that the user may not want. Each dialog is returned not yet
 * presented, over the window of `parent`, and its response "run" means yes. */

#pragma once

#include <adwaita.h>

#include "run/bisect/hl-revision-order.h"
#include "run/prove/hl-report.h"

G_BEGIN_DECLS

/* For a configuration that came from a file, which anyone may have written. */
AdwMessageDialog *hl_consent_dialog_new (GtkWidget *parent, const HlRunConfig *config);

/* For a proof that cannot be sealed. The old version runs too, and may have the very fault that was
 * fixed. `facts` are those of the later run. */
AdwMessageDialog *
hl_in_place_dialog_new (GtkWidget *parent, const HlRunFacts *facts, const HlReport *report);
/* Likewise for revisions, which have had no run. `reason` says why they cannot be sealed. */
AdwMessageDialog *hl_in_place_dialog_new_for_revisions (GtkWidget *parent,
                                                        const HlRevisionOrder *order,
                                                        const char *reason);

G_END_DECLS
