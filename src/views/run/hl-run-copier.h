/* Saves a copy of a stored run that can be handed on, once the user has seen what it will hold. */

#pragma once

#include <gtk/gtk.h>

#include "state/hl-document.h"

G_BEGIN_DECLS

#define HL_TYPE_RUN_COPIER (hl_run_copier_get_type ())
G_DECLARE_FINAL_TYPE (HlRunCopier, hl_run_copier, HL, RUN_COPIER, GObject)

/* Its dialogs open over `parent`, and `document` tells of failures. Both must outlive it. */
HlRunCopier *hl_run_copier_new (GtkWidget *parent, HlDocument *document);

/* Starts on the run with this file, in place of any copy that is still being asked about. */
void hl_run_copier_start (HlRunCopier *self, const char *path);

G_END_DECLS
