#include "config.h"

#include "views/timeline/hl-timeline-view-private.h"

#include <math.h>

#define MAX_TRACKS_IN_SIGHT 4

G_DEFINE_FINAL_TYPE (HlTimelineView, hl_timeline_view, HL_TYPE_VIEW)

static void
set_color (cairo_t *cr, const GdkRGBA *color, double alpha)
{
  cairo_set_source_rgba (cr, color->red, color->green, color->blue, alpha);
}

static void
draw_bars (const HlTimeline *timeline,
           const HlTrack *track,
           cairo_t *cr,
           double width,
           const GdkRGBA *ink)
{
  static const GdkRGBA busy = { 1, 0.58F, 0.25F, 1 };
  const double height = HL_TRACK_HEIGHT_PX - 4;
  double step = width / MAX (timeline->n_buckets, 1);
  double alpha = track->is_chosen ? 1 : 0.3;

  /* Waiting is a flat band, so that it differs from work by more than its colour. */
  set_color (cr, ink, 0.3 * alpha);
  for (guint b = 0; b < timeline->n_buckets; b++)
    if (track->waiting[b] >= 0.5)
      cairo_rectangle (cr, round (b * step), height - 3, round ((b + 1) * step) - round (b * step),
                       3);
  cairo_fill (cr);

  set_color (cr, &busy, alpha);
  for (guint b = 0; b < timeline->n_buckets; b++)
    if (track->activity[b] > 0)
      cairo_rectangle (cr, round (b * step), height,
                       round ((b + 1) * step) - round (b * step) - (step > 4),
                       -ceil (track->activity[b] * height));
  if (timeline->n_buckets == 0 && timeline->magnitude > 0)
    cairo_rectangle (cr, 0, 4, ceil (width * ABS (track->total) / timeline->magnitude), height - 4);
  cairo_fill (cr);
}

static void
draw_track (HlTimelineView *self, cairo_t *cr, guint index, int width, const GdkRGBA *ink)
{
  const HlTrack *track = &self->timeline->tracks[index];
  g_autoptr (PangoLayout) label = gtk_widget_create_pango_layout (self->area, track->name);
  int indent = track->is_nested ? 14 : 2, height;

  if (index == self->cursor && gtk_widget_has_visible_focus (self->area))
    {
      set_color (cr, ink, 0.12);
      cairo_rectangle (cr, 0, 0, HL_TRACK_LABEL_PX - 4, HL_TRACK_HEIGHT_PX);
      cairo_fill (cr);
    }
  pango_layout_set_single_paragraph_mode (label, TRUE);
  pango_layout_set_ellipsize (label, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width (label, (HL_TRACK_LABEL_PX - indent - 6) * PANGO_SCALE);
  pango_layout_get_pixel_size (label, NULL, &height);
  set_color (cr, ink, track->is_chosen ? 0.85 : 0.4);
  cairo_move_to (cr, indent, round ((HL_TRACK_HEIGHT_PX - height) / 2.0));
  pango_cairo_show_layout (cr, label);
  cairo_new_path (cr);

  cairo_translate (cr, HL_TRACK_LABEL_PX, 2);
  draw_bars (self->timeline, track, cr, width - HL_TRACK_LABEL_PX, ink);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  HlTimelineView *self = data;
  GtkStyleContext *style = gtk_widget_get_style_context (GTK_WIDGET (area));
  double scrolled = gtk_adjustment_get_value (self->scroll);
  int room = width - HL_TRACK_LABEL_PX;
  GdkRGBA ink, accent;

  gtk_style_context_get_color (style, &ink);
  for (guint i = scrolled; i < MIN (self->timeline->n_tracks, scrolled + MAX_TRACKS_IN_SIGHT); i++)
    {
      cairo_save (cr);
      cairo_translate (cr, 0, round ((i - scrolled) * HL_TRACK_HEIGHT_PX));
      draw_track (self, cr, i, width, &ink);
      cairo_restore (cr);
    }
  if (self->from == 0 && self->to == 1)
    return;
  gtk_style_context_lookup_color (style, "accent_bg_color", &accent);
  cairo_rectangle (cr, HL_TRACK_LABEL_PX + round (self->from * room) + 0.5, 0.5,
                   MAX (1, round ((self->to - self->from) * room) - 1), height - 1);
  set_color (cr, &accent, 0.2);
  cairo_fill_preserve (cr);
  set_color (cr, &accent, 1);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

static gpointer
make_timeline (const HlViewRequest *request)
{
  return hl_timeline_new (request->graph);
}

static void
show_timeline (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlTimelineView *self = HL_TIMELINE_VIEW (view);
  const HlQuery *query = request->graph->query;
  HlTimeline *timeline = result;
  guint n_in_sight = MIN (timeline->n_tracks, MAX_TRACKS_IN_SIGHT);
  double span = MAX (timeline->span_ns, 1);

  g_clear_pointer (&self->timeline, hl_timeline_free);
  self->timeline = timeline;
  self->cursor = self->cursor < timeline->n_tracks ? self->cursor : 0;
  if (!self->is_dragging)
    {
      self->from = MIN (query->from_ns / span, 1);
      self->to = query->to_ns ? MIN (query->to_ns / span, 1) : 1;
    }
  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0,
                            timeline->n_tracks, 1, n_in_sight, n_in_sight);
  gtk_widget_set_size_request (self->area, 2 * HL_TRACK_LABEL_PX, n_in_sight * HL_TRACK_HEIGHT_PX);
  gtk_widget_set_visible (self->scrollbar, timeline->n_tracks > n_in_sight);
  gtk_widget_set_visible (self->box, timeline->n_tracks > (timeline->span_ns > 0 ? 0 : 1));
  gtk_widget_queue_draw (self->area);
}

static void
request_timeline (HlView *view)
{
  static const HlViewWork work = { make_timeline, show_timeline,
                                   (GDestroyNotify) hl_timeline_free };

  hl_view_start_work (view, &work, 0);
}

static void
hl_timeline_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_TIMELINE_VIEW (object)->timeline, hl_timeline_free);

  G_OBJECT_CLASS (hl_timeline_view_parent_class)->finalize (object);
}

static void
hl_timeline_view_class_init (HlTimelineViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_timeline_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_timeline;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-timeline-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlTimelineView, box);
  gtk_widget_class_bind_template_child (widget_class, HlTimelineView, area);
  gtk_widget_class_bind_template_child (widget_class, HlTimelineView, scrollbar);
  gtk_widget_class_bind_template_child (widget_class, HlTimelineView, scroll);
}

static void
hl_timeline_view_init (HlTimelineView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->area), draw, self, NULL);
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (gtk_widget_queue_draw),
                           self->area, G_CONNECT_SWAPPED);
  hl_timeline_view_init_input (self);
}
