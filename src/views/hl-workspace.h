/* The views of one document, in their panes. */

#pragma once

#include "views/source/hl-source-view.h"

G_BEGIN_DECLS

#define HL_TYPE_WORKSPACE (hl_workspace_get_type ())
G_DECLARE_FINAL_TYPE (HlWorkspace, hl_workspace, HL, WORKSPACE, AdwBin)

HlWorkspace *hl_workspace_new (HlDocument *document);

HlSourceView *hl_workspace_get_source_view (HlWorkspace *self);
/* Opens the search bar. */
void hl_workspace_find (HlWorkspace *self);

G_END_DECLS
