/* The buffer holds only the file's text. Heat and calls are drawn on a layer below it, and tags
 * make room for the calls. "Line" means a line as it was profiled, from 1; "row" one of the buffer
 * as it is now, from 0. */

#include "views/source/hl-code-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "present/hl-split-words.h"
#include "views/source/hl-cost-gutter.h"

#define MAX_CALLS_ON_HOVER 20
#define SPACING_PX 1
#define CURSOR_PLACE 0.45 /* of the height, from the top */
#define STEADY_FRAMES 3

struct _HlCodeView
{
  GtkSourceView parent_instance;

  const HlSourcePlace *place; /* nullable */
  HlLineNote note;            /* the one last asked for */
  GSignalGroup *buffer_signals;
  GtkWidget *gutter;
  int row_height;

  /* For scrolling to the cursor. */
  guint follow_tick; /* a tick callback, or 0 */
  int steady_frames; /* in a row, in which the cursor has stayed at cursor_y */
  int cursor_y;
};

G_DEFINE_FINAL_TYPE (HlCodeView, hl_code_view, GTK_SOURCE_TYPE_VIEW)

static guint line_chosen_signal;
static guint call_chosen_signal;

static GtkTextBuffer *
get_buffer (HlCodeView *self)
{
  return gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
}

const HlSourcePlace *
hl_code_view_get_place (HlCodeView *self)
{
  g_return_val_if_fail (HL_IS_CODE_VIEW (self), NULL);

  return self->place;
}

const HlLineNote *
hl_code_view_get_note (HlCodeView *self, int row)
{
  guint32 line;

  g_return_val_if_fail (HL_IS_CODE_VIEW (self), NULL);

  if (!self->place)
    return NULL;
  line = hl_source_buffer_map_row (HL_SOURCE_BUFFER (get_buffer (self)), row);
  return hl_source_place_get_note (self->place, line, &self->note) ? &self->note : NULL;
}

/* Calls are drawn in space under their line, so that the text stays the file's own. */
static GtkTextTag *
get_spacer (HlCodeView *self, guint n_calls)
{
  g_autofree char *name = g_strdup_printf ("calls-%u", n_calls);
  GtkTextBuffer *buffer = get_buffer (self);
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), name);

  return tag ? tag
             : gtk_text_buffer_create_tag (buffer, name, "pixels-below-lines",
                                           SPACING_PX + n_calls * self->row_height, NULL);
}

static void
make_room_for_calls (HlCodeView *self, const HlLine *line)
{
  HlLineNote note;
  GtkTextIter start, end;
  int row;

  if (!hl_source_place_get_note (self->place, line->line, &note) || note.n_calls == 0)
    return;
  row = hl_source_buffer_map_line (HL_SOURCE_BUFFER (get_buffer (self)), line->line);
  if (row < 0)
    return;
  gtk_text_buffer_get_iter_at_line (get_buffer (self), &start, row);
  end = start;
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag (get_buffer (self), get_spacer (self, note.n_calls), &start, &end);
}

/* The tag is removed from one tagged stretch at a time, because GTK lays out again all the text
 * that it is removed from, whether it was there or not. */
static void
remove_spacer (GtkTextBuffer *buffer, GtkTextTag *tag)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_start_iter (buffer, &start);
  while (gtk_text_iter_has_tag (&start, tag) || gtk_text_iter_forward_to_tag_toggle (&start, tag))
    {
      end = start;
      gtk_text_iter_forward_to_tag_toggle (&end, tag);
      gtk_text_buffer_remove_tag (buffer, tag, &start, &end);
      start = end;
    }
}

static void
update_notes (HlCodeView *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  const HlLines *lines = self->place ? self->place->lines : NULL;

  pango_layout_get_pixel_size (layout, NULL, &self->row_height);
  self->row_height += 2 * SPACING_PX;
  for (guint n = 1; n <= HL_MAX_LISTED_CALLS; n++)
    remove_spacer (get_buffer (self), get_spacer (self, n));

  for (guint i = 0; lines && i < lines->n_lines; i++)
    make_room_for_calls (self, &lines->lines[i]);
  hl_cost_gutter_set_place (HL_COST_GUTTER (self->gutter), self->place);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* A line's first character decides its height, and new text has no tags. */
static void
on_text_inserted (HlCodeView *self, const GtkTextIter *end)
{
  const HlLineNote *note = hl_code_view_get_note (self, gtk_text_iter_get_line (end));

  if (note)
    make_room_for_calls (self, note->line);
}

static char *
describe_call (const HlCallGraph *graph, const HlLineCall *line_call)
{
  const HlCall *call = &line_call->call;
  g_autofree char *name = hl_dup_short_name (graph->profile, call->function);
  g_autofree char *share = hl_present_share (call->total, graph->magnitude, call->is_estimated);
  g_autofree char *cost = hl_present_brief (call->total, graph->unit, call->is_estimated);
  g_autofree char *count = hl_present_brief (call->calls, HL_UNIT_COUNT, FALSE);
  GString *text = g_string_new ("↳ ");

  g_string_append_printf (text, line_call->is_inlined ? _ ("%s, inlined") : "%s", name);
  if (call->calls != HL_UNKNOWN)
    {
      g_string_append (text, " · ");
      g_string_append_printf (text, ngettext ("%s call", "%s calls", call->calls), count);
    }
  if (*share)
    g_string_append_printf (text, " · %s · %s", share, cost);
  return g_string_free (text, FALSE);
}

/* Where a row's text begins, in buffer coordinates. */
static int
find_indent (GtkTextView *view, GtkTextIter iter)
{
  GdkRectangle box;

  while (!gtk_text_iter_ends_line (&iter) && g_unichar_isspace (gtk_text_iter_get_char (&iter)))
    gtk_text_iter_forward_char (&iter);
  gtk_text_view_get_iter_location (view, &iter, &box);
  return box.x;
}

static void
draw_calls (HlCodeView *self, GtkSnapshot *snapshot, const HlLineNote *note, int x, int y)
{
  GdkRGBA color;

  gtk_style_context_lookup_color (gtk_widget_get_style_context (GTK_WIDGET (self)), "accent_color",
                                  &color);
  for (guint i = 0; i < note->n_calls; i++)
    {
      g_autofree char *text = describe_call (self->place->graph, &note->line->calls[i]);
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);

      pango_layout_set_single_paragraph_mode (layout, TRUE);
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (
          snapshot, &GRAPHENE_POINT_INIT (x + self->row_height, y + i * self->row_height));
      gtk_snapshot_append_layout (snapshot, layout, &color);
      gtk_snapshot_restore (snapshot);
    }
}

static void
hl_code_view_snapshot_layer (GtkTextView *view, GtkTextViewLayer layer, GtkSnapshot *snapshot)
{
  HlCodeView *self = HL_CODE_VIEW (view);
  GdkRectangle sight;
  GtkTextIter iter;
  int y, height;

  GTK_TEXT_VIEW_CLASS (hl_code_view_parent_class)->snapshot_layer (view, layer, snapshot);
  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT)
    return;
  gtk_text_view_get_visible_rect (view, &sight);
  gtk_text_view_get_line_at_y (view, &iter, sight.y, NULL);
  do
    {
      const HlLineNote *note = hl_code_view_get_note (self, gtk_text_iter_get_line (&iter));

      gtk_text_view_get_line_yrange (view, &iter, &y, &height);
      if (!note)
        continue;
      gtk_snapshot_append_color (snapshot, &note->heat,
                                 &GRAPHENE_RECT_INIT (sight.x, y, sight.width, self->row_height));
      draw_calls (self, snapshot, note, find_indent (view, iter), y + self->row_height);
    }
  while (y + height < sight.y + sight.height && gtk_text_iter_forward_line (&iter));
}

/* Returns the note of the row at a point of the widget, or NULL. Sets `callee` to the function of
 * the call that is drawn at that point, or to HL_NONE. */
static const HlLineNote *
pick (HlCodeView *self, int x, int y, HlId *callee)
{
  const HlLineNote *note;
  GtkTextIter iter;
  int top, index;

  gtk_text_view_window_to_buffer_coords (GTK_TEXT_VIEW (self), GTK_TEXT_WINDOW_WIDGET, x, y, &x,
                                         &y);
  gtk_text_view_get_line_at_y (GTK_TEXT_VIEW (self), &iter, y, &top);
  note = hl_code_view_get_note (self, gtk_text_iter_get_line (&iter));
  index = (y - top) / MAX (1, self->row_height) - 1;
  *callee = note && x >= 0 && index >= 0 && index < (int) note->n_calls
                ? note->line->calls[index].call.function
                : HL_NONE;
  return note;
}

static char *
describe_line (const HlSourcePlace *place, const HlLineNote *note)
{
  const HlLine *line = note->line;
  g_autofree char *own =
      hl_present_cost (line->self, place->graph->unit, place->lines->has_estimated_self_costs);
  g_autofree char *total = hl_present_cost (line->total, place->graph->unit, line->is_estimated);
  GString *text = g_string_new (NULL);

  if (place->lines->has_self_costs)
    /* Translators: two costs */
    g_string_printf (text, _ ("The line itself: %s\nWith its calls: %s"), own, total);
  else
    /* Translators: a cost */
    g_string_printf (text, _ ("Its calls: %s"), total);
  if (note->split)
    {
      g_autofree char *split = hl_line_splits_describe (place->splits, line);

      g_string_append_printf (text, "\n\n%s", split);
    }
  if (note->split && (place->counters->len > 0 || line->n_calls > note->n_calls))
    g_string_append_c (text, '\n');
  for (guint i = 0; i < place->counters->len; i++)
    {
      const HlCounter *counter = place->counters->pdata[i];
      g_autofree char *value = hl_counter_present (counter, line - place->lines->lines);

      g_string_append_printf (text, "\n%s: %s", hl_counter_get_title (counter), value);
    }
  for (guint i = note->n_calls; i < MIN (line->n_calls, MAX_CALLS_ON_HOVER); i++)
    {
      g_autofree char *call = describe_call (place->graph, &line->calls[i]);

      g_string_append_printf (text, "\n%s", call);
    }
  return g_string_free (text, FALSE);
}

static gboolean
on_query_tooltip (HlCodeView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  HlId callee;
  const HlLineNote *note = pick (self, x, y, &callee);
  g_autofree char *text = NULL;

  if (note && callee != HL_NONE)
    text = g_strdup_printf (_ ("Go to %s"), self->place->graph->profile->functions[callee].name);
  else if (note && x <= gtk_widget_get_width (self->gutter))
    text = describe_line (self->place, note);
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
on_pressed (HlCodeView *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  HlId callee;

  pick (self, x, y, &callee);
  if (callee == HL_NONE)
    return;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  g_signal_emit (self, call_chosen_signal, 0, callee);
}

static void
on_motion (HlCodeView *self, double x, double y)
{
  HlId callee;

  pick (self, x, y, &callee);
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), callee != HL_NONE ? "pointer" : "text");
}

static void
on_gutter_activated (HlCodeView *self, const GtkTextIter *iter)
{
  const HlLineNote *note = hl_code_view_get_note (self, gtk_text_iter_get_line (iter));

  if (note)
    g_signal_emit (self, line_chosen_signal, 0, note->line);
}

static gboolean
on_key (HlCodeView *self, guint key)
{
  const HlLineNote *note = hl_code_view_get_note (self, hl_code_view_get_row (self));

  if (key != GDK_KEY_Return || gtk_text_view_get_editable (GTK_TEXT_VIEW (self)) || !note
      || note->line->n_calls == 0)
    return FALSE;
  g_signal_emit (self, call_chosen_signal, 0, note->line->calls[0].call.function);
  return TRUE;
}

static void
hl_code_view_finalize (GObject *object)
{
  g_object_unref (HL_CODE_VIEW (object)->buffer_signals);

  G_OBJECT_CLASS (hl_code_view_parent_class)->finalize (object);
}

static void
hl_code_view_class_init (HlCodeViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_code_view_finalize;
  GTK_TEXT_VIEW_CLASS (klass)->snapshot_layer = hl_code_view_snapshot_layer;

  line_chosen_signal = g_signal_new ("line-chosen", HL_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  call_chosen_signal = g_signal_new ("call-chosen", HL_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hl_code_view_init (HlCodeView *self)
{
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->buffer_signals = g_signal_group_new (HL_TYPE_SOURCE_BUFFER);
  g_signal_group_connect_swapped (self->buffer_signals, "lines-moved", G_CALLBACK (update_notes),
                                  self);
  g_signal_group_connect_data (self->buffer_signals, "insert-text", G_CALLBACK (on_text_inserted),
                               self, NULL, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  self->gutter = g_object_new (HL_TYPE_COST_GUTTER, NULL);
  g_signal_connect_swapped (self->gutter, "activate", G_CALLBACK (on_gutter_activated), self);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), 0);
  g_object_set (self, "pixels-above-lines", SPACING_PX, "pixels-below-lines", SPACING_PX,
                "has-tooltip", TRUE, NULL);

  gtk_event_controller_set_propagation_phase (click, GTK_PHASE_CAPTURE);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  gtk_widget_add_controller (GTK_WIDGET (self), click);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}

void
hl_code_view_set_place (HlCodeView *self, const HlSourcePlace *place)
{
  g_return_if_fail (HL_IS_CODE_VIEW (self));

  self->place = place;
  g_signal_group_set_target (self->buffer_signals, place ? get_buffer (self) : NULL);
  update_notes (self);
}

/* GTK scrolls towards a fixed height, and falls short when the lines above are measured, or make
 * room for calls, on the way. So the cursor is followed until it stands still. */
static gboolean
follow_cursor (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  HlCodeView *self = HL_CODE_VIEW (widget);
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self));
  GdkRectangle cursor;

  gtk_text_view_get_cursor_locations (GTK_TEXT_VIEW (self), NULL, &cursor, NULL);
  self->steady_frames = cursor.y == self->cursor_y ? self->steady_frames + 1 : 0;
  self->cursor_y = cursor.y;
  gtk_adjustment_set_value (
      adjustment,
      round (cursor.y
             - CURSOR_PLACE * (gtk_adjustment_get_page_size (adjustment) - cursor.height)));
  if (self->steady_frames < STEADY_FRAMES)
    return G_SOURCE_CONTINUE;
  self->follow_tick = 0;
  return G_SOURCE_REMOVE;
}

void
hl_code_view_go_to_row (HlCodeView *self, int row)
{
  GtkTextBuffer *buffer;
  GtkTextIter iter;

  g_return_if_fail (HL_IS_CODE_VIEW (self));

  buffer = get_buffer (self);
  gtk_text_buffer_get_iter_at_line (buffer, &iter, MAX (row, 0));
  gtk_text_buffer_place_cursor (buffer, &iter);
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self), gtk_text_buffer_get_insert (buffer), 0, TRUE,
                                0, CURSOR_PLACE);
  self->steady_frames = 0;
  if (!self->follow_tick)
    self->follow_tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), follow_cursor, NULL, NULL);
}

int
hl_code_view_get_row (HlCodeView *self)
{
  GtkTextIter iter;

  g_return_val_if_fail (HL_IS_CODE_VIEW (self), 0);

  gtk_text_buffer_get_iter_at_mark (get_buffer (self), &iter,
                                    gtk_text_buffer_get_insert (get_buffer (self)));
  return gtk_text_iter_get_line (&iter);
}

void
hl_code_view_step (HlCodeView *self, int direction)
{
  int n_rows, row;

  g_return_if_fail (HL_IS_CODE_VIEW (self));

  n_rows = gtk_text_buffer_get_line_count (get_buffer (self));
  row = hl_code_view_get_row (self);
  for (int i = 0; i < n_rows; i++)
    {
      const HlLineNote *note;

      row = (row + direction + n_rows) % n_rows;
      note = hl_code_view_get_note (self, row);
      if (note && note->is_hot)
        {
          g_signal_emit (self, line_chosen_signal, 0, note->line);
          return;
        }
    }
}

void
hl_code_view_close (HlCodeView *self)
{
  g_autoptr (GtkSnapshot) snapshot = gtk_snapshot_new ();
  GtkSourceGutter *gutter;

  g_return_if_fail (HL_IS_CODE_VIEW (self));

  gutter = gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self), GTK_TEXT_WINDOW_LEFT);
  hl_code_view_set_place (self, NULL);
  gtk_source_gutter_remove (gutter, GTK_SOURCE_GUTTER_RENDERER (g_steal_pointer (&self->gutter)));
  /* The lines that the gutter drew last hold a reference to the view too, until it draws again. */
  GTK_WIDGET_GET_CLASS (gutter)->snapshot (GTK_WIDGET (gutter), snapshot);
}
