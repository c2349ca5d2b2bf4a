/* The pointer and the keyboard in the call graph. */

#include "views/graph/hl-graph-view-private.h"

#include <math.h>

static graphene_point_t
get_centre (HlGraphView *self, guint position)
{
  graphene_rect_t box = hl_graph_view_get_box (self, position);
  graphene_point_t centre;

  graphene_rect_get_center (&box, &centre);
  return centre;
}

/* The whole name, over the figures of its box. */
static char *
describe (HlGraphView *self, guint position)
{
  HlId function = g_array_index (self->part->functions, HlId, position);
  g_autofree char *label = hl_neighbourhood_dup_function_label (self->part, position);

  return g_strconcat (self->part->graph->profile->functions[function].name, strchr (label, '\n'),
                      NULL);
}

static void
scroll_to_cursor (HlGraphView *self)
{
  GtkAdjustment *across = gtk_scrolled_window_get_hadjustment (self->scroller);
  GtkAdjustment *down = gtk_scrolled_window_get_vadjustment (self->scroller);
  graphene_point_t centre = get_centre (self, self->cursor);

  gtk_adjustment_set_value (across, centre.x - gtk_adjustment_get_page_size (across) / 2);
  gtk_adjustment_set_value (down, centre.y - gtk_adjustment_get_page_size (down) / 2);
}

void
hl_graph_view_set_cursor (HlGraphView *self, guint position)
{
  g_autofree char *description = describe (self, position);

  self->cursor = position;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->area), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  description, -1);
  scroll_to_cursor (self);
  gtk_widget_queue_draw (self->area);
}

static void
on_resized (HlGraphView *self)
{
  if (self->layout)
    scroll_to_cursor (self);
}

static HlId
find_box (HlGraphView *self, double x, double y)
{
  for (guint i = 0; self->layout && i < self->layout->boxes->len; i++)
    {
      graphene_rect_t box = hl_graph_view_get_box (self, i);

      if (graphene_rect_contains_point (&box, &GRAPHENE_POINT_INIT (x, y)))
        return i;
    }
  return HL_NONE;
}

static void
select_box (HlGraphView *self, HlId position)
{
  HlDocument *document = hl_view_get_document (HL_VIEW (self));

  /* An older graph's ids mean nothing in the document. */
  if (position != HL_NONE && self->part->graph == hl_document_get_graph (document))
    hl_document_select (document, g_array_index (self->part->functions, HlId, position));
}

static void
on_pressed (HlGraphView *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (self->area);
  /* By the second click of two, another box may have moved under the pointer. */
  if (n_presses == 1)
    select_box (self, find_box (self, x, y));
}

static gboolean
on_tooltip_asked (HlGraphView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  HlId position = by_keyboard && self->layout ? self->cursor : find_box (self, x, y);
  g_autofree char *text = position == HL_NONE ? NULL : describe (self, position);

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

/* Goes to the nearest box in a direction, preferring those that lie straight ahead. */
static void
move_cursor (HlGraphView *self, int dx, int dy)
{
  graphene_point_t from = get_centre (self, self->cursor);
  double least = INFINITY;
  guint best = self->cursor;

  for (guint i = 0; i < self->layout->boxes->len; i++)
    {
      graphene_point_t to = get_centre (self, i);
      double ahead = (to.x - from.x) * dx + (to.y - from.y) * dy;
      double aside = fabsf ((to.x - from.x) * dy + (to.y - from.y) * dx);

      /* The centres of one column differ by rounding. */
      if (ahead > 2 && ahead + 2 * aside < least)
        least = ahead + 2 * aside, best = i;
    }
  hl_graph_view_set_cursor (self, best);
}

static gboolean
on_key_pressed (HlGraphView *self, guint key, guint code, GdkModifierType state)
{
  int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (!self->layout || (state & gtk_accelerator_get_default_mod_mask ()))
    return GDK_EVENT_PROPAGATE;
  if (dx || dy)
    move_cursor (self, dx, dy);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    select_box (self, self->cursor);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void
hl_graph_view_class_init_input (GtkWidgetClass *klass)
{
  gtk_widget_class_bind_template_callback (klass, on_resized);
  gtk_widget_class_bind_template_callback (klass, on_pressed);
  gtk_widget_class_bind_template_callback (klass, on_tooltip_asked);
  gtk_widget_class_bind_template_callback (klass, on_key_pressed);
  gtk_widget_class_bind_template_callback (klass, gtk_widget_queue_draw);
}
