/* A part of the window that shows one of several views, under their titles and its tools. */

#pragma once

#include "views/hl-view.h"

G_BEGIN_DECLS

#define HL_TYPE_PANE (hl_pane_get_type ())
G_DECLARE_FINAL_TYPE (HlPane, hl_pane, HL, PANE, GtkBox)

void hl_pane_add (HlPane *self, HlView *view, const char *title);
/* Tools for all of its views, after those of each. */
void hl_pane_add_tools (HlPane *self, GtkWidget *tools);
/* Offers only the views that suit the graph. */
void hl_pane_fit (HlPane *self, const HlCallGraph *graph);
/* Brings one of its views to the front. */
void hl_pane_show (HlPane *self, HlView *view);

G_END_DECLS
