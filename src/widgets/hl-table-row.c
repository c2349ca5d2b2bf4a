#include "widgets/hl-table-private.h"

#include <adwaita.h>

#define SWATCH_PX 10
#define INDENT_PX 14
#define MAX_TEXT_BYTES 600

struct _HlTableRow
{
  GtkWidget parent_instance;

  HlTable *table;
  GtkListItem *item;
  gboolean was_skipped;
};

G_DEFINE_FINAL_TYPE (HlTableRow, hl_table_row, GTK_TYPE_WIDGET)

static void
read_cell (HlTableRow *self, const HlPlacedColumn *column, HlTableCell *cell)
{
  guint row = gtk_list_item_get_position (self->item);

  if (row < self->table->n_rows)
    self->table->get_cell (self->table->owner, row, column->spec.id, cell);
}

static void
hl_table_row_measure (GtkWidget *widget,
                      GtkOrientation orientation,
                      int for_size,
                      int *minimum,
                      int *natural,
                      int *minimum_baseline,
                      int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    *minimum = *natural = HL_TABLE_ROW (widget)->table->text_height + 8;
}

static void
fill_rounded (GtkSnapshot *snapshot, const GdkRGBA *color, const graphene_rect_t *box)
{
  GskRoundedRect clip;

  gtk_snapshot_push_rounded_clip (snapshot, gsk_rounded_rect_init_from_rect (&clip, box, 3));
  gtk_snapshot_append_color (snapshot, color, box);
  gtk_snapshot_pop (snapshot);
}

static void
draw_text (HlTableRow *self,
           GtkSnapshot *snapshot,
           const char *text,
           HlColumnFlags flags,
           HlTone tone,
           int x,
           int end)
{
  GtkStyleContext *style = gtk_widget_get_style_context (GTK_WIDGET (self));
  g_autofree char *start = g_utf8_make_valid (text, MIN (strlen (text), MAX_TEXT_BYTES));
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), start);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  int width, height;
  GdkRGBA color;

  if (flags & HL_COLUMN_FIGURE)
    pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  if (flags & HL_COLUMN_MONOSPACE)
    pango_attr_list_insert (attributes, pango_attr_family_new ("monospace"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  /* The end of a qualified name tells most. */
  pango_layout_set_ellipsize (layout, strstr (text, "::") && !(flags & HL_COLUMN_MONOSPACE)
                                          ? PANGO_ELLIPSIZE_START
                                          : PANGO_ELLIPSIZE_END);
  pango_layout_set_width (layout, MAX (1, end - x) * PANGO_SCALE);
  pango_layout_get_pixel_size (layout, &width, &height);

  gtk_style_context_get_color (style, &color);
  if (tone == HL_TONE_DIM)
    color.alpha *=
        adw_style_manager_get_high_contrast (adw_style_manager_get_default ()) ? 1 : 0.65F;
  else if (tone != HL_TONE_PLAIN)
    gtk_style_context_lookup_color (style,
                                    tone == HL_TONE_GOOD  ? "success_color"
                                    : tone == HL_TONE_BAD ? "error_color"
                                                          : "accent_color",
                                    &color);
  height = (gtk_widget_get_height (GTK_WIDGET (self)) - height) / 2;
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (flags & HL_COLUMN_FIGURE ? end - width : x, height));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

/* Where a cell's content begins. Very deep rows stop moving right, so that they stay readable. */
static int
get_cell_start (const HlPlacedColumn *column, const HlTableCell *cell)
{
  return column->x + HL_TABLE_PADDING_PX
         + MIN ((gint64) cell->indent * INDENT_PX, column->width * 2 / 3);
}

static void
draw_cell (HlTableRow *self, GtkSnapshot *snapshot, const HlPlacedColumn *column)
{
  static const GdkRGBA bar_color = { 1, 0.58F, 0.2F, 0.34F };
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  int end = column->x + column->width - HL_TABLE_PADDING_PX;
  int middle = (height - SWATCH_PX) / 2;
  g_auto (HlTableCell) cell = { 0 };
  int bar, x;

  read_cell (self, column, &cell);
  if (cell.draw)
    cell.draw (self->table->owner, gtk_list_item_get_position (self->item), snapshot,
               &GRAPHENE_RECT_INIT (column->x, 0, column->width, height));
  bar = CLAMP (cell.bar, 0, 1) * (column->width - 4);
  if (bar > 0)
    fill_rounded (snapshot, &bar_color, &GRAPHENE_RECT_INIT (end + 4 - bar, 3, bar, height - 6));
  x = get_cell_start (column, &cell);
  if (cell.marker)
    {
      draw_text (self, snapshot, cell.marker, 0, HL_TONE_DIM, x, end);
      x += INDENT_PX;
    }
  if (cell.swatch.alpha > 0)
    {
      fill_rounded (snapshot, &cell.swatch, &GRAPHENE_RECT_INIT (x, middle, SWATCH_PX, SWATCH_PX));
      x += SWATCH_PX + HL_TABLE_PADDING_PX;
    }
  if (cell.text)
    draw_text (self, snapshot, cell.text, column->spec.flags, cell.tone, x, end);
}

/* The list keeps, and draws, some 200 rows around those in sight. */
static gboolean
is_in_sight (HlTableRow *self)
{
  GtkWidget *scroller = self->table->scroller;
  graphene_rect_t box;

  return gtk_widget_compute_bounds (GTK_WIDGET (self), scroller, &box)
         && box.origin.y + box.size.height >= 0 && box.origin.y <= gtk_widget_get_height (scroller);
}

static void
hl_table_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HlTableRow *self = HL_TABLE_ROW (widget);
  const GArray *columns = self->table->columns;

  self->was_skipped = !is_in_sight (self);
  for (guint i = 0; !self->was_skipped && i < columns->len; i++)
    if (g_array_index (columns, HlPlacedColumn, i).width > 0)
      draw_cell (self, snapshot, &g_array_index (columns, HlPlacedColumn, i));
}

static gboolean
hl_table_row_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tip)
{
  HlTableRow *self = HL_TABLE_ROW (widget);
  g_auto (HlTableCell) cell = { 0 };

  for (guint i = 0; i < self->table->columns->len; i++)
    {
      const HlPlacedColumn *column = &g_array_index (self->table->columns, HlPlacedColumn, i);

      if (x >= column->x && x < column->x + column->width)
        read_cell (self, column, &cell);
    }
  gtk_tooltip_set_text (tip, cell.detail);
  return cell.detail != NULL;
}

static void
on_pressed (HlTableRow *self, int n_presses, double x, double y, GtkGestureSingle *click)
{
  const HlPlacedColumn *column = &g_array_index (self->table->columns, HlPlacedColumn, 0);
  guint row = gtk_list_item_get_position (self->item);
  g_auto (HlTableCell) cell = { 0 };

  read_cell (self, column, &cell);
  if (gtk_gesture_single_get_current_button (click) == GDK_BUTTON_SECONDARY)
    gtk_single_selection_set_selected (self->table->selection, row);
  else if (cell.marker && ABS (x - get_cell_start (column, &cell) - INDENT_PX / 3.0) < INDENT_PX)
    {
      gtk_gesture_set_state (GTK_GESTURE (click), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit_by_name (self->table, "marker-clicked", row);
    }
}

static void
hl_table_row_class_init (HlTableRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->measure = hl_table_row_measure;
  widget_class->snapshot = hl_table_row_snapshot;
  widget_class->query_tooltip = hl_table_row_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void
hl_table_row_init (HlTableRow *self)
{
  GtkEventController *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL);

  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), click);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

GtkWidget *
hl_table_row_new (HlTable *table, GtkListItem *item)
{
  HlTableRow *self = g_object_new (HL_TYPE_TABLE_ROW, NULL);

  self->table = table;
  self->item = item;
  return GTK_WIDGET (self);
}

/* The list's own widget around this one has the focus, so it is the one that is read out. */
static void
update_accessible_name (HlTableRow *self)
{
  GtkWidget *parent = gtk_widget_get_parent (GTK_WIDGET (self));
  g_autoptr (GString) name = g_string_new (NULL);

  for (guint i = 0; i < self->table->columns->len; i++)
    {
      const HlPlacedColumn *column = &g_array_index (self->table->columns, HlPlacedColumn, i);
      g_auto (HlTableCell) cell = { 0 };

      read_cell (self, column, &cell);
      if (cell.text && *cell.text)
        g_string_append_printf (name, "%s%s %s", name->len ? ", " : "", column->spec.title,
                                cell.text);
    }
  if (parent)
    gtk_accessible_update_property (GTK_ACCESSIBLE (parent), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    name->str, -1);
}

void
hl_table_row_refresh (HlTableRow *self, gboolean has_changed)
{
  if (has_changed)
    update_accessible_name (self);
  if (has_changed || (self->was_skipped && is_in_sight (self)))
    gtk_widget_queue_draw (GTK_WIDGET (self));
}
