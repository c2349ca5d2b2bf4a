#include "config.h"

#include "views/graph/hl-graph-view-private.h"

#include <glib/gi18n.h>

/* What fits into a pane that is wide and low. */
#define N_STEPS 2
#define BREADTH 5

G_DEFINE_FINAL_TYPE (HlGraphView, hl_graph_view, HL_TYPE_VIEW)

typedef struct
{
  HlNeighbourhood *part;
  HlGraphLayout *layout;
} Drawing;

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
  hl_graph_view_fit_area (self);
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
  hl_graph_view_fit_area (self);
  hl_graph_view_set_cursor (self, 0);
}

static gpointer
choose_functions (const HlViewRequest *request)
{
  HlId centre = request->selection.function;

  if (centre == HL_NONE)
    centre = hl_call_graph_find_hot_function (request->graph);
  return centre == HL_NONE ? NULL
                           : hl_neighbourhood_new_around (request->graph, centre, N_STEPS, BREADTH);
}

/* Text is measured with the widget's font, on this thread, between the two pieces of work. */
static void
start_layout (HlView *view, const HlViewRequest *request, gpointer part)
{
  static const HlJobKind kind = { place, show_drawing, drawing_free };
  HlGraphView *self = HL_GRAPH_VIEW (view);
  Drawing *drawing;

  if (!part)
    {
      show_nothing (self, _ ("There are no calls to show"));
      return;
    }
  drawing = g_new (Drawing, 1);
  *drawing = (Drawing){ part, hl_graph_view_measure (self, part) };
  hl_job_start (&self->layout_job, self, &kind, drawing);
}

static void
request_drawing (HlView *view)
{
  static const HlViewWork work = { choose_functions, start_layout,
                                   (GDestroyNotify) hl_neighbourhood_free };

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
  hl_graph_view_class_init_input (widget_class);
}

static void
hl_graph_view_init (HlGraphView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->area), hl_graph_view_draw, self, NULL);
}
