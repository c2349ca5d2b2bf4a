/* What the pointer and the keyboard do to the timeline. */

#include "views/timeline/hl-timeline-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"

#define LEAST_DRAG_PX 3
#define KEY_STEP 0.05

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
apply_range (HlTimelineView *self)
{
  HlQuery query = *hl_document_get_query (get_document (self));

  query.from_ns = self->from * self->timeline->span_ns;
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
  hl_list_toggle (&query->threads, selector);
  hl_document_set_query (get_document (self), query);
}

static void
on_drag (HlTimelineView *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x, y;

  gtk_gesture_drag_get_start_point (drag, &x, &y);
  self->is_dragging |=
      fabs (dx) >= LEAST_DRAG_PX && x >= HL_TRACK_LABEL_PX && self->timeline->span_ns > 0;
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
    self->from = 0, self->to = 1;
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
  g_autofree char *cost =
      hl_present_cost (track->total, hl_document_get_graph (get_document (self))->unit, FALSE);
  g_autofree char *share = hl_present_share (track->total, self->timeline->magnitude, FALSE);
  g_autofree char *waiting = hl_present_cost (track->waiting_ns, HL_UNIT_NANOSECONDS, FALSE);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s: %s · %s", track->name, cost, share);
  if (*waiting)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Waiting (grey band): %s"), waiting);
  return text;
}

static gboolean
on_query_tooltip (HlTimelineView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GString) text = describe_track (self, by_keyboard ? self->cursor : to_track (self, y));
  g_autofree char *time =
      hl_present_mean (to_fraction (self, x) * self->timeline->span_ns, HL_UNIT_NANOSECONDS, FALSE);

  g_string_append_c (text, '\n');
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
      self->from = 0, self->to = 1;
      apply_range (self);
    }
  else
    return FALSE;
  return TRUE;
}

void
hl_timeline_view_init_input (HlTimelineView *self)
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
