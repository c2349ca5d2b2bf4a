/* The base of every view of a document.
 *
 * A view is told of changes only while it is on screen, and catches up when it is shown, so a
 * hidden view costs nothing. Its "tools" property, set in its template, is an optional row of
 * controls that its pane shows beside the view's title.
 */

#pragma once

#include <adwaita.h>

#include "app/hl-document.h"

G_BEGIN_DECLS

#define HL_TYPE_VIEW (hl_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (HlView, hl_view, HL, VIEW, AdwBin)

struct _HlViewClass
{
  AdwBinClass parent_class;

  /* Each is optional, and called only once the document has a graph. A new graph implies a new
   * selection and new matches, for which the other two are not called. */
  void (*graph_changed) (HlView *self);
  void (*selection_changed) (HlView *self);
  void (*matches_changed) (HlView *self);
};

/* The document is set once, straight after construction, and notifies "document". */
HlDocument *hl_view_get_document (HlView *self);
void hl_view_set_document (HlView *self, HlDocument *document);
GtkWidget *hl_view_get_tools (HlView *self);

/* Makes actions, whose user data is the view, available to it and to its tools. Call it after the
 * template is built. The view owns the result. */
GActionMap *
hl_view_add_actions (HlView *self, const char *prefix, const GActionEntry *entries, int n_entries);

G_END_DECLS
