/* The source of the selection, annotated, and editable on request. */

#pragma once

#include "views/hl-view.h"
#include "views/source/hl-source-saving.h"

G_BEGIN_DECLS

#define HL_TYPE_SOURCE_VIEW (hl_source_view_get_type ())
G_DECLARE_FINAL_TYPE (HlSourceView, hl_source_view, HL, SOURCE_VIEW, HlView)

/* Shows a place that is no part of the profile, such as that of a compiler error. */
void hl_source_view_show_location (HlSourceView *self, const char *path, guint line);

/* Saves any edits, asking the user if that fails, and then calls `function` with `object`, on
 * which it holds a reference. Nothing is called if the user cancels. */
void hl_source_view_save_then (HlSourceView *self, HlAfterSaving function, gpointer object);
gboolean hl_source_view_has_edits (HlSourceView *self);
/* The text, while it is on screen and being edited; otherwise NULL. */
GtkWidget *hl_source_view_get_editor (HlSourceView *self);

G_END_DECLS
