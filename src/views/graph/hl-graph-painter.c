/* Draws with cairo and Pango. Labels are shaped in one way for both measuring and drawing. */

#include "views/graph/hl-graph-painter.h"

#include <math.h>

#include "present/hl-graph-labels.h"
#include "present/hl-palette.h"

#define PADDING_X_PX 9
#define PADDING_Y_PX 3
#define RADIUS_PX 6
#define HEAD_HALF_WIDTH_PX 4

/* Takes `text`. Its figures, which follow the line with the name if there is one, are set smaller.
 */
static PangoLayout *
shape_text (GtkWidget *widget, char *text)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  PangoAttribute *small = pango_attr_scale_new (PANGO_SCALE_SMALL);

  small->start_index = strchr (text, '\n') ? strcspn (text, "\n") : 0;
  pango_attr_list_insert (attributes, small);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_alignment (layout, PANGO_ALIGN_CENTER);
  g_free (text);
  return layout;
}

static graphene_rect_t
measure_text (GtkWidget *widget, char *text, int padding_x, int padding_y)
{
  g_autoptr (PangoLayout) layout = shape_text (widget, text);
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  return GRAPHENE_RECT_INIT (0, 0, width + 2 * padding_x, height + 2 * padding_y);
}

HlGraphLayout *
hl_graph_measure (GtkWidget *widget, const HlNeighbourhood *part)
{
  HlGraphLayout *layout;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);
  g_return_val_if_fail (part != NULL, NULL);

  layout = hl_graph_layout_new ();

  for (guint i = 0; i < part->functions->len; i++)
    {
      graphene_rect_t box = measure_text (widget, hl_neighbourhood_dup_function_label (part, i),
                                          PADDING_X_PX, PADDING_Y_PX);

      g_array_append_val (layout->boxes, box);
    }
  for (guint i = 0; i < part->links->len; i++)
    {
      const HlLink *link = &g_array_index (part->links, HlLink, i);
      HlArrow arrow = { .from = link->caller,
                        .to = link->callee,
                        .label = measure_text (widget, hl_neighbourhood_dup_link_label (part, link),
                                               3, 2) };

      g_array_append_val (layout->arrows, arrow);
    }
  return layout;
}

static void
draw_text (GtkWidget *widget, cairo_t *cr, char *text, const graphene_rect_t *box)
{
  g_autoptr (PangoLayout) layout = shape_text (widget, text);
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  cairo_move_to (cr, box->origin.x + round ((box->size.width - width) / 2),
                 box->origin.y + round ((box->size.height - height) / 2));
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

/* Adds a rounded rectangle to the path, `outset` outside the box. */
static void
trace_box (cairo_t *cr, const graphene_rect_t *box, double outset)
{
  double left = box->origin.x + RADIUS_PX, right = box->origin.x + box->size.width - RADIUS_PX;
  double top = box->origin.y + RADIUS_PX, bottom = box->origin.y + box->size.height - RADIUS_PX;

  cairo_new_sub_path (cr);
  cairo_arc (cr, right, top, RADIUS_PX + outset, -G_PI_2, 0);
  cairo_arc (cr, right, bottom, RADIUS_PX + outset, 0, G_PI_2);
  cairo_arc (cr, left, bottom, RADIUS_PX + outset, G_PI_2, G_PI);
  cairo_arc (cr, left, top, RADIUS_PX + outset, G_PI, 3 * G_PI_2);
  cairo_close_path (cr);
}

static void
draw_function (const HlGraphScene *scene, cairo_t *cr, guint position)
{
  const graphene_rect_t *box = &g_array_index (scene->layout->boxes, graphene_rect_t, position);
  HlColor color = hl_palette_get_color (scene->part->graph,
                                        g_array_index (scene->part->functions, HlId, position));

  cairo_set_source_rgb (cr, color.red, color.green, color.blue);
  trace_box (cr, box, 0);
  cairo_fill (cr);
  cairo_set_source_rgb (cr, 0.14, 0.12, 0.13);
  draw_text (scene->widget, cr, hl_neighbourhood_dup_function_label (scene->part, position), box);
}

static void
draw_link (const HlGraphScene *scene, cairo_t *cr, guint position, const GdkRGBA *ink)
{
  const HlLink *link = &g_array_index (scene->part->links, HlLink, position);
  const HlArrow *arrow = &g_array_index (scene->layout->arrows, HlArrow, position);
  const graphene_point_t *p, *end;
  double width = hl_neighbourhood_get_link_width (scene->part, link), angle, across;

  if (!arrow->curve)
    return;
  p = (const graphene_point_t *) arrow->curve->data;
  end = p + arrow->curve->len - 1;
  cairo_set_source_rgba (cr, ink->red, ink->green, ink->blue, ink->alpha * 0.65);
  cairo_set_line_width (cr, width);
  cairo_set_dash (cr, (double[]){ 5, 3 }, link->is_in_cycle ? 2 : 0, 0);
  cairo_move_to (cr, p->x, p->y);
  for (; p + 3 <= end; p += 3)
    cairo_curve_to (cr, p[1].x, p[1].y, p[2].x, p[2].y, p[3].x, p[3].y);
  cairo_stroke (cr);

  /* The head is a triangle from the end of the curve to the tip. */
  angle = atan2f (arrow->tip.y - end->y, arrow->tip.x - end->x);
  across = HEAD_HALF_WIDTH_PX + width / 3;
  cairo_move_to (cr, arrow->tip.x, arrow->tip.y);
  cairo_line_to (cr, end->x - across * sin (angle), end->y + across * cos (angle));
  cairo_line_to (cr, end->x + across * sin (angle), end->y - across * cos (angle));
  cairo_fill (cr);

  gdk_cairo_set_source_rgba (cr, ink);
  draw_text (scene->widget, cr, hl_neighbourhood_dup_link_label (scene->part, link), &arrow->label);
}

static void
draw_ring (const HlGraphScene *scene,
           cairo_t *cr,
           guint position,
           const GdkRGBA *color,
           gboolean is_dotted)
{
  gdk_cairo_set_source_rgba (cr, color);
  cairo_set_line_width (cr, is_dotted ? 1 : 2);
  cairo_set_dash (cr, (double[]){ 2 }, is_dotted ? 1 : 0, 0);
  trace_box (cr, &g_array_index (scene->layout->boxes, graphene_rect_t, position),
             is_dotted ? 5 : 2);
  cairo_stroke (cr);
}

void
hl_graph_paint (const HlGraphScene *scene, cairo_t *cr)
{
  GtkStyleContext *style;
  GdkRGBA ink, accent, warning;

  g_return_if_fail (scene != NULL && scene->layout != NULL);

  style = gtk_widget_get_style_context (scene->widget);
  gtk_style_context_get_color (style, &ink);
  accent = warning = ink;
  gtk_style_context_lookup_color (style, "accent_color", &accent);
  gtk_style_context_lookup_color (style, "error_color", &warning);

  for (guint i = 0; i < scene->part->links->len; i++)
    draw_link (scene, cr, i,
               g_array_index (scene->part->links, HlLink, i).is_in_cycle ? &warning : &ink);
  for (guint i = 0; i < scene->part->functions->len; i++)
    draw_function (scene, cr, i);
  draw_ring (scene, cr, 0, &accent, FALSE);
  if (scene->focused_box != HL_NONE)
    draw_ring (scene, cr, scene->focused_box, &ink, TRUE);
}
