/* A part of the workspace that shows one of several views, below a row with their titles and the
 * tools of the one in front. A view is made when it is first shown. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_PANE (hl_pane_get_type ())
G_DECLARE_FINAL_TYPE (HlPane, hl_pane, HL, PANE, GtkBox)

typedef struct
{
  const char *title; /* to be translated; it also names the view */
  GType (*get_type) (void);
  /* Whether the view has anything to show; if not, the pane leaves it out. Nullable. */
  gboolean (*suits) (HlDocument *document);
  /* Called on the new view, before it gets its document. Nullable. */
  void (*set_up) (HlView *view);
} HlPaneEntry;

/* The entries are static, and end with one without a title. */
void hl_pane_fill (HlPane *self, HlDocument *document, const HlPaneEntry *entries);
/* Adds tools that serve all views of the pane, after the front view's own. */
void hl_pane_add_tools (HlPane *self, GtkWidget *tools);
/* Brings one of its views to the front, and returns it. */
HlView *hl_pane_show (HlPane *self, const char *title);

G_END_DECLS
