/* Draws a cell from left to right: indent, marker, swatch and text, all over its bar. */

#include "widgets/hl-table-cell.h"

#include <adwaita.h>

#define SWATCH_PX 10
#define INDENT_PX 14
/* No column is wide enough for more, and Pango would shape it all. */
#define MAX_TEXT_BYTES 600

void
hl_table_cell_clear (HlTableCell *cell)
{
  g_free (cell->text);
  g_free (cell->detail);
  g_free (cell->exact);
}

void
hl_table_cell_set_amount (HlTableCell *cell, HlUnit unit, gint64 amount, gboolean is_estimated)
{
  g_return_if_fail (cell != NULL);

  if (amount == HL_UNKNOWN)
    return;
  cell->text = hl_present_brief (amount, unit, is_estimated);
  cell->detail = hl_present_cost (amount, unit, is_estimated);
  cell->exact = g_strdup_printf ("%" G_GINT64_FORMAT, amount);
}

static void
fill_rounded (GtkSnapshot *snapshot, const GdkRGBA *color, const graphene_rect_t *box)
{
  GskRoundedRect clip;

  gtk_snapshot_push_rounded_clip (snapshot, gsk_rounded_rect_init_from_rect (&clip, box, 3));
  gtk_snapshot_append_color (snapshot, color, box);
  gtk_snapshot_pop (snapshot);
}

static GdkRGBA
get_text_color (GtkWidget *row, HlTone tone)
{
  static const char *const theme_colors[] = {
    [HL_TONE_GOOD] = "success_color",
    [HL_TONE_BAD] = "error_color",
    [HL_TONE_ACCENT] = "accent_color",
  };
  GtkStyleContext *style = gtk_widget_get_style_context (row);
  GdkRGBA color;

  gtk_style_context_get_color (style, &color);
  if (theme_colors[tone])
    gtk_style_context_lookup_color (style, theme_colors[tone], &color);
  if (tone == HL_TONE_DIM
      && !adw_style_manager_get_high_contrast (adw_style_manager_get_default ()))
    color.alpha *= 0.65F;
  return color;
}

static void
draw_text (GtkWidget *row,
           GtkSnapshot *snapshot,
           const char *text,
           HlColumnFlags flags,
           HlTone tone,
           int start_x,
           int end_x)
{
  g_autofree char *shown = g_utf8_make_valid (text, MIN (strlen (text), MAX_TEXT_BYTES));
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (row, shown);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  gboolean is_qualified_name =
      strstr (text, "::") && !(flags & (HL_COLUMN_MONOSPACE | HL_COLUMN_PHRASE));
  GdkRGBA color = get_text_color (row, tone);
  int width, height, x, y;

  if (flags & HL_COLUMN_FIGURE)
    pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  if (flags & HL_COLUMN_MONOSPACE)
    pango_attr_list_insert (attributes, pango_attr_family_new ("monospace"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  /* The end of a qualified name tells most. */
  pango_layout_set_ellipsize (layout,
                              is_qualified_name ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
  pango_layout_set_width (layout, MAX (1, end_x - start_x) * PANGO_SCALE);
  pango_layout_get_pixel_size (layout, &width, &height);

  x = flags & HL_COLUMN_FIGURE ? end_x - width : start_x;
  y = (gtk_widget_get_height (row) - height) / 2;
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

/* Very deep rows stop moving right, so that they stay readable. */
static int
get_content_x (const HlTableCell *cell, int x, int width)
{
  return x + HL_TABLE_PADDING_PX + MIN ((gint64) cell->indent * INDENT_PX, width * 2 / 3);
}

void
hl_table_cell_snapshot (const HlTableCell *cell,
                        HlColumnFlags flags,
                        GtkWidget *row,
                        GtkSnapshot *snapshot,
                        int x,
                        int width)
{
  static const GdkRGBA bar_color = { .red = 1, .green = 0.58F, .blue = 0.2F, .alpha = 0.34F };
  int height = gtk_widget_get_height (row);
  int end_x = x + width - HL_TABLE_PADDING_PX;
  int swatch_y = (height - SWATCH_PX) / 2;
  int bar_px = CLAMP (cell->bar, 0, 1) * (width - 4);

  if (bar_px > 0)
    fill_rounded (snapshot, &bar_color,
                  &GRAPHENE_RECT_INIT (end_x + 4 - bar_px, 3, bar_px, height - 6));
  x = get_content_x (cell, x, width);
  if (cell->marker)
    {
      draw_text (row, snapshot, cell->marker, 0, HL_TONE_DIM, x, end_x);
      x += INDENT_PX;
    }
  if (cell->swatch.alpha > 0)
    {
      fill_rounded (snapshot, &cell->swatch,
                    &GRAPHENE_RECT_INIT (x, swatch_y, SWATCH_PX, SWATCH_PX));
      x += SWATCH_PX + HL_TABLE_PADDING_PX;
    }
  if (cell->text)
    draw_text (row, snapshot, cell->text, flags, cell->tone, x, end_x);
}

gboolean
hl_table_cell_has_marker_at (const HlTableCell *cell, int x, int width, double pointer_x)
{
  double marker_centre = get_content_x (cell, x, width) + INDENT_PX / 3.0;

  return cell->marker && ABS (pointer_x - marker_centre) < INDENT_PX;
}
