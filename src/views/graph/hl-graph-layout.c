/* Describes the graph in Graphviz's language, has its dot engine lay it out, and reads back the
 * places. */

#include "views/graph/hl-graph-layout.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <gvc.h>

/* A point of Graphviz is one of our pixels, but it takes the sizes of nodes in inches. */
#define PIXELS_PER_INCH 72.0

static void
clear_arrow (gpointer arrow)
{
  g_clear_pointer (&((HlArrow *) arrow)->curve, g_array_unref);
}

HlGraphLayout *
hl_graph_layout_new (void)
{
  HlGraphLayout *self = g_new0 (HlGraphLayout, 1);

  self->boxes = g_array_new (FALSE, FALSE, sizeof (graphene_rect_t));
  self->arrows = g_array_new (FALSE, FALSE, sizeof (HlArrow));
  g_array_set_clear_func (self->arrows, clear_arrow);
  return self;
}

void
hl_graph_layout_free (HlGraphLayout *self)
{
  g_array_unref (self->boxes);
  g_array_unref (self->arrows);
  g_free (self);
}

/* Graphviz gets only sizes: we measure and draw the text, so no name passes through its parser. */
static char *
dup_source (const HlGraphLayout *self)
{
  GString *text = g_string_new ("digraph { rankdir=LR; nodesep=0.12; ranksep=0.3;"
                                " node [shape=box, fixedsize=true, label=\"\"];\n");
  char width[G_ASCII_DTOSTR_BUF_SIZE], height[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < self->boxes->len; i++)
    {
      graphene_size_t size = g_array_index (self->boxes, graphene_rect_t, i).size;

      g_string_append_printf (
          text, "%u [width=%s, height=%s];\n", i,
          g_ascii_formatd (width, sizeof width, "%.3f", size.width / PIXELS_PER_INCH),
          g_ascii_formatd (height, sizeof height, "%.3f", size.height / PIXELS_PER_INCH));
    }
  for (guint i = 0; i < self->arrows->len; i++)
    {
      const HlArrow *arrow = &g_array_index (self->arrows, HlArrow, i);

      g_string_append_printf (text,
                              "%u -> %u [id=%u, label=<<table border=\"0\" cellpadding=\"0\" "
                              "cellspacing=\"0\"><tr><td width=\"%d\" height=\"%d\"></td></tr>"
                              "</table>>];\n",
                              arrow->from, arrow->to, i, (int) arrow->label.size.width,
                              (int) arrow->label.size.height);
    }
  g_string_append_c (text, '}');
  return g_string_free (text, FALSE);
}

/* Graphviz's y axis points up, and ours down. */
static graphene_point_t
to_pixels (Agraph_t *graph, pointf place)
{
  return GRAPHENE_POINT_INIT (place.x - GD_bb (graph).LL.x, GD_bb (graph).UR.y - place.y);
}

static void
centre_on (graphene_rect_t *area, graphene_point_t centre)
{
  area->origin = GRAPHENE_POINT_INIT (roundf (centre.x - area->size.width / 2),
                                      roundf (centre.y - area->size.height / 2));
}

static void
read_arrow (HlGraphLayout *self, Agraph_t *graph, Agedge_t *edge)
{
  guint position = g_ascii_strtoull (agget (edge, (char *) "id"), NULL, 10);
  HlArrow *arrow = &g_array_index (self->arrows, HlArrow, position);
  const bezier *curve = ED_spl (edge) ? ED_spl (edge)->list : NULL;

  if (!curve || !ED_label (edge))
    return;
  centre_on (&arrow->label, to_pixels (graph, ED_label (edge)->pos));
  arrow->tip = to_pixels (graph, curve->eflag ? curve->ep : curve->list[curve->size - 1]);
  arrow->curve = g_array_new (FALSE, FALSE, sizeof (graphene_point_t));
  for (gsize i = 0; i < (gsize) curve->size; i++)
    {
      graphene_point_t knot = to_pixels (graph, curve->list[i]);

      g_array_append_val (arrow->curve, knot);
    }
}

static void
read_places (HlGraphLayout *self, Agraph_t *graph)
{
  guint position = 0;

  self->size = GRAPHENE_SIZE_INIT (GD_bb (graph).UR.x - GD_bb (graph).LL.x,
                                   GD_bb (graph).UR.y - GD_bb (graph).LL.y);
  for (Agnode_t *node = agfstnode (graph); node; node = agnxtnode (graph, node))
    {
      centre_on (&g_array_index (self->boxes, graphene_rect_t, position++),
                 to_pixels (graph, ND_coord (node)));
      for (Agedge_t *edge = agfstout (graph, node); edge; edge = agnxtout (graph, edge))
        read_arrow (self, graph, edge);
    }
}

gboolean
hl_graph_layout_place (HlGraphLayout *self, GError **error)
{
  /* Graphviz keeps its state in globals. Its context loads plugins, so that is made on first use.
   */
  static GMutex mutex;
  static GVC_t *context;
  g_autofree char *source = NULL;
  Agraph_t *graph;
  gboolean is_placed;

  g_return_val_if_fail (self != NULL, FALSE);

  source = dup_source (self);
  g_mutex_lock (&mutex);
  if (!context)
    context = gvContext ();
  graph = agmemread (source);
  is_placed = graph && gvLayout (context, graph, "dot") == 0;
  if (is_placed)
    {
      read_places (self, graph);
      gvFreeLayout (context, graph);
    }
  g_clear_pointer (&graph, agclose);
  g_mutex_unlock (&mutex);

  if (!is_placed)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _ ("Graphviz could not lay out the call graph"));
  return is_placed;
}
