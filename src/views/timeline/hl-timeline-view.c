/* Draws a few tracks at a time with cairo, and turns clicks, drags and keys into the query's
 * threads and range of time. */

#include "config.h"

#include "views/timeline/hl-timeline-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/graph/hl-timeline.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "present/hl-wait-words.h"

#define MAX_TRACKS_IN_SIGHT 4
#define LEAST_DRAG_PX 3
#define KEY_STEP 0.05 /* of the whole span */

struct _HlTimelineView
{
  HlView parent_instance;

  GtkWidget *box;
  GtkWidget *area;
  GtkWidget *scrollbar;
  GtkAdjustment *scroll; /* in tracks */

  HlTimeline *timeline; /* nullable */
  double from;          /* the range on show, as fractions of the span */
  double to;
  gboolean is_dragging;
  guint cursor; /* the track that the keys act on */
};

G_DEFINE_FINAL_TYPE (HlTimelineView, hl_timeline_view, HL_TYPE_VIEW)

/* Drawing */

static void
set_color (cairo_t *cr, const GdkRGBA *color, double alpha)
{
  cairo_set_source_rgba (cr, color->red, color->green, color->blue, alpha);
}

/* A wait that threads cause each other fills the room above the work, by its part of the time. Any
 * other is a flat band, as most threads that have one are only idle. */
static void
draw_wait (const HlTimeline *timeline,
           const HlTrack *track,
           guint bucket,
           cairo_t *cr,
           double width,
           const GdkRGBA *ink)
{
  const double height = HL_TRACK_HEIGHT_PX - 4, step = width / timeline->n_buckets;
  double left = round (bucket * step), right = round ((bucket + 1) * step);
  double alpha = track->is_chosen ? 1 : 0.3;
  HlId sample = track->waits ? track->waits[bucket] : HL_NONE;
  HlState state = sample != HL_NONE ? timeline->profile->sample_state[sample] : HL_STATE_IDLE;
  HlColor color = hl_state_get_color (state);

  if (state == HL_STATE_IDLE || state == HL_STATE_CONDITION)
    set_color (cr, ink, 0.3 * alpha);
  else
    cairo_set_source_rgba (cr, color.red, color.green, color.blue, 0.8 * alpha);
  if (hl_state_has_holder (state) || state == HL_STATE_BARRIER || state == HL_STATE_MPI)
    cairo_rectangle (cr, left, 0, right - left, round (MIN (track->waiting[bucket], 1) * height));
  else if (track->waiting[bucket] >= 0.5)
    cairo_rectangle (cr, left, height - 3, right - left, 3);
  cairo_fill (cr);
}

static void
draw_bars (const HlTimeline *timeline,
           const HlTrack *track,
           cairo_t *cr,
           double width,
           const GdkRGBA *ink)
{
  static const GdkRGBA busy = { .red = 1, .green = 0.58F, .blue = 0.25F, .alpha = 1 };
  const double height = HL_TRACK_HEIGHT_PX - 4;
  double step = width / MAX (timeline->n_buckets, 1);
  int gap_px = step > 4 ? 1 : 0;
  double alpha = track->is_chosen ? 1 : 0.3;

  for (guint b = 0; b < timeline->n_buckets; b++)
    if (track->waiting[b] > 0)
      draw_wait (timeline, track, b, cr, width, ink);

  set_color (cr, &busy, alpha);
  for (guint b = 0; b < timeline->n_buckets; b++)
    if (track->activity[b] > 0)
      cairo_rectangle (cr, round (b * step), height,
                       round ((b + 1) * step) - round (b * step) - gap_px,
                       -ceil (track->activity[b] * height));
  /* Without times, one bar shows the track's share of the whole. */
  if (timeline->n_buckets == 0 && timeline->magnitude > 0)
    cairo_rectangle (cr, 0, 4, ceil (width * ABS (track->total) / timeline->magnitude), height - 4);
  cairo_fill (cr);
}

static void
draw_track (HlTimelineView *self, cairo_t *cr, guint index, int width, const GdkRGBA *ink)
{
  const HlTrack *track = &self->timeline->tracks[index];
  g_autofree char *name = hl_timeline_dup_track_name (self->timeline, track);
  g_autoptr (PangoLayout) label = gtk_widget_create_pango_layout (self->area, name);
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

/* The pointer and the keyboard */

static HlDocument *
get_document (HlTimelineView *self)
{
  return hl_view_get_document (HL_VIEW (self));
}

static double
to_fraction (HlTimelineView *self, double x)
{
  return CLAMP ((x - HL_TRACK_LABEL_PX) / (gtk_widget_get_width (self->area) - HL_TRACK_LABEL_PX),
                0, 1);
}

static guint
to_track (HlTimelineView *self, double y)
{
  return CLAMP (gtk_adjustment_get_value (self->scroll) + y / HL_TRACK_HEIGHT_PX, 0,
                self->timeline->n_tracks - 1);
}

static void
reset_range (HlTimelineView *self)
{
  self->from = 0;
  self->to = 1;
}

static void
apply_range (HlTimelineView *self)
{
  HlQuery query = *hl_document_get_query (get_document (self));

  query.from_ns = self->from * self->timeline->span_ns;
  /* An end of 0 stands for the end of the profile. */
  query.to_ns = self->to < 1 ? MAX (self->to * self->timeline->span_ns, query.from_ns + 1) : 0;
  hl_document_set_query (get_document (self), &query);
  gtk_widget_queue_draw (self->area);
}

/* Choosing the only chosen track again chooses all. */
static void
choose_track (HlTimelineView *self, guint track, gboolean keeps_others)
{
  g_autoptr (HlQuery) query = hl_query_copy (hl_document_get_query (get_document (self)));
  const char *selector = self->timeline->tracks[track].selector;

  self->cursor = track;
  if (!selector)
    return;
  if (!keeps_others && query->threads
      && !g_strv_equal ((const char *const *) query->threads, (const char *[]){ selector, NULL }))
    g_clear_pointer (&query->threads, g_strfreev);
  hl_strv_toggle (&query->threads, selector);
  hl_document_set_query (get_document (self), query);
}

static void
on_drag (HlTimelineView *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x, y;

  gtk_gesture_drag_get_start_point (drag, &x, &y);
  if (fabs (dx) >= LEAST_DRAG_PX && x >= HL_TRACK_LABEL_PX && self->timeline->span_ns > 0)
    self->is_dragging = TRUE;
  if (!self->is_dragging)
    return;
  self->from = to_fraction (self, MIN (x, x + dx));
  self->to = to_fraction (self, MAX (x, x + dx));
  gtk_widget_queue_draw (self->area);
}

static void
on_drag_end (HlTimelineView *self, double dx, double dy, GtkGestureDrag *drag)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (drag));
  double x, y;

  gtk_gesture_drag_get_start_point (drag, &x, &y);
  on_drag (self, dx, dy, drag);
  gtk_widget_grab_focus (self->area);
  if (x < HL_TRACK_LABEL_PX || self->timeline->span_ns == 0)
    {
      choose_track (self, to_track (self, y), (state & GDK_CONTROL_MASK) != 0);
      return;
    }
  if (!self->is_dragging || self->from == self->to)
    reset_range (self);
  self->is_dragging = FALSE;
  apply_range (self);
}

static gboolean
on_scroll (HlTimelineView *self, double dx, double dy)
{
  gtk_adjustment_set_value (self->scroll,
                            gtk_adjustment_get_value (self->scroll) + CLAMP (dy, -1, 1));
  return TRUE;
}

static GString *
describe_track (HlTimelineView *self, guint index)
{
  const HlTrack *track = &self->timeline->tracks[index];
  g_autofree char *name = hl_timeline_dup_track_name (self->timeline, track);
  g_autofree char *cost =
      hl_present_cost (track->total, hl_document_get_graph (get_document (self))->unit, FALSE);
  g_autofree char *share = hl_present_share (track->total, self->timeline->magnitude, FALSE);
  g_autofree char *waiting = hl_present_cost (track->waiting_ns, HL_UNIT_NANOSECONDS, FALSE);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s: %s · %s", name, cost, share);
  if (*waiting)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Waiting in all: %s"), waiting);
    }
  return text;
}

static gboolean
on_query_tooltip (HlTimelineView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  guint index = by_keyboard ? self->cursor : to_track (self, y);
  g_autoptr (GString) text = describe_track (self, index);
  g_autofree char *wait =
      hl_timeline_describe_wait (self->timeline, &self->timeline->tracks[index],
                                 (guint) (to_fraction (self, x) * self->timeline->n_buckets));
  g_autofree char *time =
      hl_present_mean (to_fraction (self, x) * self->timeline->span_ns, HL_UNIT_NANOSECONDS, FALSE);

  g_string_append_c (text, '\n');
  if (wait && x >= HL_TRACK_LABEL_PX)
    g_string_append_printf (text, "%s\n", wait);
  if (x < HL_TRACK_LABEL_PX || self->timeline->span_ns == 0)
    g_string_append (text, _ ("Click to see this alone, or Ctrl+click to choose several"));
  else
    g_string_append_printf (text, _ ("At %s. Drag to choose a range."), time);
  gtk_tooltip_set_text (tooltip, text->str);
  return !self->is_dragging;
}

static void
move_cursor (HlTimelineView *self, int step)
{
  g_autoptr (GString) text = NULL;

  self->cursor = CLAMP ((int) self->cursor + step, 0, (int) self->timeline->n_tracks - 1);
  text = describe_track (self, self->cursor);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->area), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  text->str, -1);
  gtk_adjustment_clamp_page (self->scroll, self->cursor, self->cursor + 1);
  gtk_widget_queue_draw (self->area);
}

/* The arrows move the start of the range, and with Shift its end. */
static void
move_range (HlTimelineView *self, double step, gboolean is_end)
{
  if (is_end)
    self->to = CLAMP (self->to + step, MIN (self->from + KEY_STEP, 1), 1);
  else
    self->from = CLAMP (self->from + step, 0, MAX (self->to - KEY_STEP, 0));
  apply_range (self);
}

static gboolean
on_key (HlTimelineView *self, guint key, guint code, GdkModifierType state)
{
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_cursor (self, key == GDK_KEY_Up ? -1 : 1);
  else if ((key == GDK_KEY_Left || key == GDK_KEY_Right) && self->timeline->span_ns > 0)
    move_range (self, key == GDK_KEY_Left ? -KEY_STEP : KEY_STEP, (state & GDK_SHIFT_MASK) != 0);
  else if (key == GDK_KEY_space || key == GDK_KEY_Return)
    choose_track (self, self->cursor, key == GDK_KEY_space);
  else if (key == GDK_KEY_Escape)
    {
      reset_range (self);
      apply_range (self);
    }
  else
    return FALSE;
  return TRUE;
}

static void
add_controllers (HlTimelineView *self)
{
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect_swapped (self->area, "query-tooltip", G_CALLBACK (on_query_tooltip), self);
  g_signal_connect (self->area, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  gtk_widget_add_controller (self->area, drag);
  gtk_widget_add_controller (self->area, scroll);
  gtk_widget_add_controller (self->area, keys);
}

/* Following the document */

static gpointer
make_timeline (const HlViewRequest *request)
{
  return hl_timeline_new (request->graph, request->cancellable);
}

static void
show_timeline (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlTimelineView *self = HL_TIMELINE_VIEW (view);
  const HlQuery *query = request->graph->query;
  HlTimeline *timeline = result;
  guint n_in_sight = MIN (timeline->n_tracks, MAX_TRACKS_IN_SIGHT);
  gboolean offers_choice =
      timeline->n_tracks > 1 || (timeline->n_tracks == 1 && timeline->span_ns > 0);
  double span = MAX (timeline->span_ns, 1);

  g_clear_pointer (&self->timeline, hl_timeline_free);
  self->timeline = timeline;
  if (self->cursor >= timeline->n_tracks)
    self->cursor = 0;
  if (!self->is_dragging)
    {
      self->from = MIN (query->from_ns / span, 1);
      self->to = query->to_ns ? MIN (query->to_ns / span, 1) : 1;
    }
  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0,
                            timeline->n_tracks, 1, n_in_sight, n_in_sight);
  gtk_widget_set_size_request (self->area, 2 * HL_TRACK_LABEL_PX, n_in_sight * HL_TRACK_HEIGHT_PX);
  gtk_widget_set_visible (self->scrollbar, timeline->n_tracks > n_in_sight);
  gtk_widget_set_visible (self->box, offers_choice);
  gtk_widget_queue_draw (self->area);
}

static void
request_timeline (HlView *view)
{
  static const HlViewWork work = { .work = make_timeline,
                                   .show = show_timeline,
                                   .free_result = (GDestroyNotify) hl_timeline_free };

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
  add_controllers (self);
}

GtkWidget *
hl_timeline_view_get_area (HlTimelineView *self)
{
  g_return_val_if_fail (HL_IS_TIMELINE_VIEW (self), NULL);

  return self->area;
}
