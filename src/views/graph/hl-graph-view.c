/* A graph is made in three steps: a worker chooses the functions, the main thread measures their
 * labels in the widget's font, and a worker has Graphviz place them. */

#include "config.h"

#include "views/graph/hl-graph-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/graph/hl-neighbourhood.h"
#include "present/hl-graph-labels.h"
#include "state/hl-job.h"
#include "views/graph/hl-graph-layout.h"
#include "views/graph/hl-graph-painter.h"

/* How many calls away from the selection the graph goes, and how many functions it shows at each
 * step. These suit a pane that is wide and low. */
#define N_STEPS 2
#define BREADTH 5
#define MARGIN_PX 8
/* A graph shrinks to fit while its text stays readable, and then scrolls. */
#define LEAST_SCALE 0.8

struct _HlGraphView
{
  HlView parent_instance;

  GtkScrolledWindow *scroller;
  GtkWidget *area;
  GtkLabel *left_out;

  HlJob layout_job;
  /* Both are NULL, or the layout has a box for each function and an arrow for each link. */
  HlNeighbourhood *part;
  HlGraphLayout *layout;
  guint cursor; /* the box that the keyboard is on */
};

G_DEFINE_FINAL_TYPE (HlGraphView, hl_graph_view, HL_TYPE_VIEW)

/* A graph on its way to Graphviz and back. */
typedef struct
{
  HlNeighbourhood *part;
  HlGraphLayout *layout;
} Drawing;

/* Where the graph lies in the area */

/* Makes the area as large as the graph at its smallest. */
static void
fit_area (HlGraphView *self)
{
  graphene_size_t size = self->layout ? self->layout->size : GRAPHENE_SIZE_INIT_ZERO;

  gtk_widget_set_size_request (self->area, ceil (size.width * LEAST_SCALE) + 2 * MARGIN_PX,
                               ceil (size.height * LEAST_SCALE) + 2 * MARGIN_PX);
  gtk_widget_queue_draw (self->area);
}

/* Returns the scale, and sets where the graph starts in the area. */
static double
get_placement (HlGraphView *self, graphene_point_t *origin)
{
  graphene_size_t size = self->layout->size;
  double width = gtk_widget_get_width (self->area), height = gtk_widget_get_height (self->area);
  double fit = MIN ((width - 2 * MARGIN_PX) / size.width, (height - 2 * MARGIN_PX) / size.height);
  double scale = CLAMP (fit, LEAST_SCALE, 1);

  *origin = GRAPHENE_POINT_INIT (round ((width - size.width * scale) / 2),
                                 round ((height - size.height * scale) / 2));
  return scale;
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer view)
{
  HlGraphView *self = view;
  HlGraphScene scene = {
    .widget = self->area,
    .part = self->part,
    .layout = self->layout,
    .focused_box = gtk_widget_has_focus (self->area) ? self->cursor : HL_NONE,
  };
  graphene_point_t origin;
  double scale;

  if (!self->layout)
    return;
  scale = get_placement (self, &origin);
  cairo_translate (cr, origin.x, origin.y);
  cairo_scale (cr, scale, scale);
  hl_graph_paint (&scene, cr);
}

/* The pointer and the keyboard */

static graphene_point_t
get_centre (HlGraphView *self, guint position)
{
  graphene_rect_t box = hl_graph_view_get_box (self, position);
  graphene_point_t centre;

  graphene_rect_get_center (&box, &centre);
  return centre;
}

/* A box's label, with the function's whole name in place of the short one. */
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

static void
set_cursor (HlGraphView *self, guint position)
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

      /* The centres of one column differ by rounding, so being 2 pixels ahead does not count. */
      if (ahead > 2 && ahead + 2 * aside < least)
        {
          least = ahead + 2 * aside;
          best = i;
        }
    }
  set_cursor (self, best);
}

static gboolean
on_key_pressed (HlGraphView *self, guint key, guint code, GdkModifierType state)
{

  if (!self->layout || (state & gtk_accelerator_get_default_mod_mask ()))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_cursor (self, key == GDK_KEY_Left ? -1 : 1, 0);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_cursor (self, 0, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    select_box (self, self->cursor);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

/* Making the graph */

static void
drawing_free (gpointer data)
{
  Drawing *drawing = data;

  g_clear_pointer (&drawing->part, hl_neighbourhood_free);
  g_clear_pointer (&drawing->layout, hl_graph_layout_free);
  g_free (drawing);
}

static void
clear_drawing (HlGraphView *self)
{
  hl_job_cancel (&self->layout_job);
  g_clear_pointer (&self->part, hl_neighbourhood_free);
  g_clear_pointer (&self->layout, hl_graph_layout_free);
}

static void
show_nothing (HlGraphView *self, const char *reason)
{
  clear_drawing (self);
  gtk_label_set_label (self->left_out, reason);
  fit_area (self);
}

static gpointer
place (gpointer drawing, GCancellable *cancellable, GError **error)
{
  hl_graph_layout_place (((Drawing *) drawing)->layout, error);
  return NULL;
}

static void
show_drawing (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  HlGraphView *self = owner;
  Drawing *drawing = input;
  guint n = drawing->part->n_left_out;
  g_autofree char *remark = g_strdup_printf (
      ngettext ("%u smaller call is not shown", "%u smaller calls are not shown", n), n);

  if (error)
    {
      show_nothing (self, error->message);
      return;
    }
  clear_drawing (self);
  self->part = g_steal_pointer (&drawing->part);
  self->layout = g_steal_pointer (&drawing->layout);
  gtk_label_set_label (self->left_out, n > 0 ? remark : "");
  fit_area (self);
  set_cursor (self, 0);
}

static gpointer
choose_functions (const HlViewRequest *request)
{
  HlId centre = request->selection.function;

  if (centre == HL_NONE)
    centre = hl_call_graph_find_hot_function (request->graph);
  return centre == HL_NONE ? NULL
                           : hl_neighbourhood_new_around (request->graph, centre, N_STEPS, BREADTH,
                                                          request->cancellable);
}

static void
start_layout (HlView *view, const HlViewRequest *request, gpointer part)
{
  static const HlJobKind kind = { .work = place, .done = show_drawing, .free_input = drawing_free };
  HlGraphView *self = HL_GRAPH_VIEW (view);
  Drawing *drawing;

  if (!part)
    {
      show_nothing (self, _ ("There are no calls to show"));
      return;
    }
  drawing = g_new (Drawing, 1);
  *drawing = (Drawing){ .part = part, .layout = hl_graph_measure (self->area, part) };
  hl_job_start (&self->layout_job, self, &kind, drawing);
}

static void
request_drawing (HlView *view)
{
  static const HlViewWork work = { .work = choose_functions,
                                   .show = start_layout,
                                   .free_result = (GDestroyNotify) hl_neighbourhood_free };

  hl_view_start_work (view, &work, 0);
}

static void
hl_graph_view_dispose (GObject *object)
{
  clear_drawing (HL_GRAPH_VIEW (object));

  G_OBJECT_CLASS (hl_graph_view_parent_class)->dispose (object);
}

static void
hl_graph_view_class_init (HlGraphViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = hl_graph_view_dispose;
  HL_VIEW_CLASS (klass)->graph_changed = request_drawing;
  HL_VIEW_CLASS (klass)->selection_changed = request_drawing;

  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-graph-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlGraphView, scroller);
  gtk_widget_class_bind_template_child (widget_class, HlGraphView, area);
  gtk_widget_class_bind_template_child (widget_class, HlGraphView, left_out);
  gtk_widget_class_bind_template_callback (widget_class, on_resized);
  gtk_widget_class_bind_template_callback (widget_class, on_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_tooltip_asked);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_queue_draw);
}

static void
hl_graph_view_init (HlGraphView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->area), draw, self, NULL);
}

graphene_rect_t
hl_graph_view_get_box (HlGraphView *self, guint position)
{
  graphene_point_t origin;
  graphene_rect_t box;
  double scale;

  g_return_val_if_fail (HL_IS_GRAPH_VIEW (self), *graphene_rect_zero ());
  g_return_val_if_fail (self->layout && position < self->layout->boxes->len,
                        *graphene_rect_zero ());

  scale = get_placement (self, &origin);
  graphene_rect_scale (&g_array_index (self->layout->boxes, graphene_rect_t, position), scale,
                       scale, &box);
  return *graphene_rect_offset (&box, origin.x, origin.y);
}

const HlNeighbourhood *
hl_graph_view_get_neighbourhood (HlGraphView *self)
{
  g_return_val_if_fail (HL_IS_GRAPH_VIEW (self), NULL);

  return self->part;
}

GtkWidget *
hl_graph_view_get_area (HlGraphView *self)
{
  g_return_val_if_fail (HL_IS_GRAPH_VIEW (self), NULL);

  return self->area;
}
