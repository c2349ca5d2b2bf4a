/* The widget that shows a call tree as flames, to be put in a scrolled window.
 *
 * Signal: node-chosen (guint function), when the user clicks a cell or moves to one.
 * Property: icicle, which hangs the tree from the top.
 */

#pragma once

#include <gtk/gtk.h>

#include "analysis/graph/hl-matches.h"
#include "present/hl-flame-changes.h"
#include "present/hl-flame-layout.h"

G_BEGIN_DECLS

#define HL_TYPE_FLAME_GRAPH (hl_flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (HlFlameGraph, hl_flame_graph, HL, FLAME_GRAPH, GtkWidget)

/* Takes the tree, and the changes that colour it, which may be NULL. The root and the zoom are kept
 * as far as the new tree has the same calls. */
void hl_flame_graph_set_tree (HlFlameGraph *self, HlCallTree *tree, HlFlameChanges *changes);
/* Returns NULL until there is one. */
HlCallTree *hl_flame_graph_get_tree (HlFlameGraph *self);
/* Outlines every cell of a function, which may be HL_NONE. */
void hl_flame_graph_set_selected (HlFlameGraph *self, HlId function);
/* Highlights the cells that a search found, and fades the rest. `matches` may be NULL. */
void hl_flame_graph_set_matches (HlFlameGraph *self, HlMatches *matches);

/* The root is the node that fills the width. Setting it undoes any zoom. */
HlId hl_flame_graph_get_root (HlFlameGraph *self);
void hl_flame_graph_set_root (HlFlameGraph *self, HlId node);
/* Zooms to a stretch of the root, given in fractions of its width. */
void hl_flame_graph_set_range (HlFlameGraph *self, double start, double span);
double hl_flame_graph_get_span (HlFlameGraph *self);

/* Returns the cell at a point of the widget, valid until the graph moves; or NULL. */
const HlFlameCell *hl_flame_graph_pick (HlFlameGraph *self, double x, double y);
/* Shades the cell at a point, as the pointer does. */
void hl_flame_graph_hover (HlFlameGraph *self, double x, double y);
/* Whether the cells have been painted since they last changed. */
gboolean hl_flame_graph_is_painted (HlFlameGraph *self);

G_END_DECLS
