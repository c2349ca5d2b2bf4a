/* Draws the numbers of lines as well as their costs, because GtkSourceView's own numbers would
 * stand halfway down the calls that are listed under a line. */

#include "views/source/hl-cost-gutter.h"

#include <math.h>

#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "present/hl-split-words.h"
#include "views/source/hl-source-buffer.h"

/* The bar that splits a line's time, and the gap before it. */
#define BAR_CHARS 5
#define BAR_GAP_CHARS 1
#define BAR_RADIUS_PX 2

struct _HlCostGutter
{
  GtkSourceGutterRenderer parent_instance;

  const HlSourcePlace *place; /* nullable */
};

G_DEFINE_FINAL_TYPE (HlCostGutter, hl_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static GtkWidget *
get_view (gpointer self)
{
  return GTK_WIDGET (gtk_source_gutter_renderer_get_view (self));
}

static gboolean
get_note (HlCostGutter *self, int row, HlLineNote *note)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (get_view (self)));

  return self->place
         && hl_source_place_get_note (
             self->place, hl_source_buffer_map_row (HL_SOURCE_BUFFER (buffer), row), note);
}

static int
measure_digit (gpointer self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (get_view (self), "0");
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

static void
hl_cost_gutter_measure (GtkWidget *widget,
                        GtkOrientation orientation,
                        int for_size,
                        int *minimum,
                        int *natural,
                        int *minimum_baseline,
                        int *natural_baseline)
{
  const HlSourcePlace *place = HL_COST_GUTTER (widget)->place;
  guint n_columns = place ? 1 + place->counters->len : 1;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (get_view (widget)));
  int n_digits = g_snprintf (NULL, 0, "%d", MAX (100, gtk_text_buffer_get_line_count (buffer)));
  guint bar_chars = place && place->splits ? BAR_GAP_CHARS + BAR_CHARS : 0;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural =
        (HL_GUTTER_COLUMN_CHARS * n_columns + bar_chars + n_digits + 2) * measure_digit (widget);
}

static void
draw_figure (GtkWidget *view,
             GtkSnapshot *snapshot,
             const char *text,
             graphene_point_t top_right,
             float alpha,
             gboolean is_bold)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (view, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  GdkRGBA color;
  int width;

  if (is_bold)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_style_context_get_color (gtk_widget_get_style_context (view), &color);
  color.alpha = alpha;
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (top_right.x - width, top_right.y));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

/* Every bar is equally long, so that a cheap line's can be read too, but it is thinner for such a
 * line. `room` is as high as a line of text. */
static void
draw_split (GtkSnapshot *snapshot, const HlLineNote *note, graphene_rect_t room)
{
  float height = roundf (room.size.height * (note->is_hot ? 0.55F : 0.2F));
  graphene_rect_t bar = GRAPHENE_RECT_INIT (
      room.origin.x, room.origin.y + roundf ((room.size.height - height) / 2), 0, height);
  GskRoundedRect outline;
  gint64 so_far = 0;

  gsk_rounded_rect_init_from_rect (
      &outline, &GRAPHENE_RECT_INIT (bar.origin.x, bar.origin.y, room.size.width, height),
      BAR_RADIUS_PX);
  gtk_snapshot_push_rounded_clip (snapshot, &outline);
  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    {
      HlColor color = hl_time_kind_get_color (kind);

      so_far += note->split->time_ns[kind];
      bar.origin.x += bar.size.width;
      bar.size.width =
          room.origin.x + roundf (room.size.width * so_far / note->line->total) - bar.origin.x;
      gtk_snapshot_append_color (
          snapshot,
          &(GdkRGBA){ .red = color.red, .green = color.green, .blue = color.blue, .alpha = 1 },
          &bar);
    }
  gtk_snapshot_pop (snapshot);
  if (note->is_hot)
    gtk_snapshot_append_inset_shadow (snapshot, &outline, &(GdkRGBA){ .alpha = 0.3F }, 0, 0, 1, 0);
}

static void
hl_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer,
                              GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines,
                              guint row)
{
  GtkWidget *view = get_view (renderer);
  const HlSourcePlace *place = HL_COST_GUTTER (renderer)->place;
  HlLineNote note;
  gboolean has_cost = get_note (HL_COST_GUTTER (renderer), row, &note);
  gboolean is_cursor = gtk_source_gutter_lines_is_cursor (lines, row);
  int width = gtk_widget_get_width (GTK_WIDGET (renderer));
  int digit = measure_digit (renderer);
  g_autofree char *number = g_strdup_printf ("%u", row + 1);
  g_autofree char *cost = NULL;
  int top, y, height;
  float line_height;

  /* GtkSourceView 5.16 deprecates this call whatever version is pinned, and 5.6 has no other. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gtk_source_gutter_lines_get_line_yrange (
      lines, row, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &top, &height);
  G_GNUC_END_IGNORE_DEPRECATIONS
  line_height = has_cost ? height / (note.n_calls + 1.0F) : height;
  if (has_cost)
    gtk_snapshot_append_color (snapshot, &note.heat,
                               &GRAPHENE_RECT_INIT (0, top, width, line_height));
  y = top + gtk_text_view_get_pixels_above_lines (GTK_TEXT_VIEW (view));
  draw_figure (view, snapshot, number, GRAPHENE_POINT_INIT (width - digit, y),
               is_cursor ? 1 : 0.55F, is_cursor);
  if (!has_cost)
    return;
  for (guint i = 0; i < place->counters->len; i++)
    {
      g_autofree char *value =
          hl_counter_present (place->counters->pdata[i], note.line - place->lines->lines);

      draw_figure (view, snapshot, value,
                   GRAPHENE_POINT_INIT ((i + 2) * HL_GUTTER_COLUMN_CHARS * digit, y), 0.7F, FALSE);
    }
  if (note.line->total == 0)
    return;
  if (note.split)
    draw_split (snapshot, &note,
                GRAPHENE_RECT_INIT (
                    (HL_GUTTER_COLUMN_CHARS * (place->counters->len + 1) + BAR_GAP_CHARS) * digit,
                    top, BAR_CHARS * digit, line_height));
  cost = hl_present_share (note.line->total, place->graph->magnitude, note.line->is_estimated);
  draw_figure (view, snapshot, cost, GRAPHENE_POINT_INIT (HL_GUTTER_COLUMN_CHARS * digit, y),
               note.is_own ? 1 : 0.7F, note.is_hottest);
}

static gboolean
hl_cost_gutter_query_activatable (GtkSourceGutterRenderer *renderer,
                                  GtkTextIter *iter,
                                  GdkRectangle *area)
{
  return TRUE;
}

static void
hl_cost_gutter_class_init (HlCostGutterClass *klass)
{
  GtkSourceGutterRendererClass *renderer_class = GTK_SOURCE_GUTTER_RENDERER_CLASS (klass);

  GTK_WIDGET_CLASS (klass)->measure = hl_cost_gutter_measure;
  renderer_class->snapshot_line = hl_cost_gutter_snapshot_line;
  renderer_class->query_activatable = hl_cost_gutter_query_activatable;
}

static void
hl_cost_gutter_init (HlCostGutter *self)
{
}

void
hl_cost_gutter_set_place (HlCostGutter *self, const HlSourcePlace *place)
{
  g_return_if_fail (HL_IS_COST_GUTTER (self));

  self->place = place;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}
