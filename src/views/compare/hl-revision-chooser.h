/* Asks which two revisions of a project to compare, or to search between.
 *
 * Signal: chosen (const char *old, const char *new, gboolean is_search), just before the window
 * closes. The repository has both; `new` is NULL for the work tree. */

#pragma once

#include <adwaita.h>

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

#define HL_TYPE_REVISION_CHOOSER (hl_revision_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HlRevisionChooser, hl_revision_chooser, HL, REVISION_CHOOSER, AdwWindow)

/* The fields start with the two `revisions`, of which either may be NULL. */
GtkWindow *hl_revision_chooser_new (GtkWindow *parent,
                                    const HlRunConfig *config,
                                    const char *const *revisions);

G_END_DECLS
