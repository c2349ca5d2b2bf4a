/* Places boxes and the arrows between them, from left to right, with Graphviz. */

#pragma once

#include <glib.h>
#include <graphene.h>

G_BEGIN_DECLS

typedef struct
{
  guint from; /* positions among the boxes */
  guint to;
  graphene_rect_t label;
  GArray *curve; /* graphene_point_t: a start, then three for each cubic piece; or NULL */
  graphene_point_t tip;
} HlArrow;

/* In pixels, from the top left. */
typedef struct
{
  GArray *boxes;  /* graphene_rect_t */
  GArray *arrows; /* HlArrow */
  graphene_size_t size;
} HlGraphLayout;

HlGraphLayout *hl_graph_layout_new (void);
void hl_graph_layout_free (HlGraphLayout *self);

/* Given the sizes of boxes and labels and the ends of arrows, fills in the rest. It blocks, and
 * any thread may call it. */
gboolean hl_graph_layout_place (HlGraphLayout *self, GError **error);

G_END_DECLS
