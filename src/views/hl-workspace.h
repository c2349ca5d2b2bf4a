/* The views of one document, in their panes. */

#pragma once

#include "views/source/hl-source-view.h"

G_BEGIN_DECLS

#define HL_TYPE_WORKSPACE (hl_workspace_get_type ())
G_DECLARE_FINAL_TYPE (HlWorkspace, hl_workspace, HL, WORKSPACE, AdwBin)

HlWorkspace *hl_workspace_new (HlDocument *document);

HlSourceView *hl_workspace_get_source_view (HlWorkspace *self);
/* Shows Edits and Changes, once the document has a baseline. */
void hl_workspace_show_edits (HlWorkspace *self);
/* Puts a widget above the verdict. */
void hl_workspace_add_bar (HlWorkspace *self, GtkWidget *bar);
/* Opens the search bar. */
void hl_workspace_find (HlWorkspace *self);

G_END_DECLS
