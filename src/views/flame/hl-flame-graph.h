/* The widget that shows a call tree as flames, to be put in a scrolled window.
 *
 * Signal: node-chosen (guint function), when the user clicks a cell or moves to one.
 * Property: icicle, which hangs the tree from the top.
 */

#pragma once

#include <gtk/gtk.h>

#include "analysis/graph/hl-matches.h"
#include "present/hl-flame-changes.h"

G_BEGIN_DECLS

#define HL_TYPE_FLAME_GRAPH (hl_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (HlFlameGraph, hl_flame_graph, HL, FLAME_GRAPH, GtkWidget)

/* Takes the tree and its rival, which may be NULL, and keeps the root and the zoom as far as their
 * names fit. */
void hl_flame_graph_set_tree (HlFlameGraph *self, HlCallTree *tree, HlRival *rival);
/* Outlines every cell of a function, which may be HL_NONE. */
void hl_flame_graph_set_selected (HlFlameGraph *self, HlId function);
/* `matches` may be NULL. */
void hl_flame_graph_set_matches (HlFlameGraph *self, HlMatches *matches);

G_END_DECLS
