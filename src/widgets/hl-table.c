#include "widgets/hl-table-private.h"

#include "present/hl-present.h"

#define MARGIN_PX 6
#define SCROLLBAR_PX 12
#define LEAST_WIDE_COLUMN_CHARS 22

G_DEFINE_FINAL_TYPE (HlTable, hl_table, GTK_TYPE_BOX)

enum
{
  ROW_SELECTED,
  ROW_ACTIVATED,
  SORT_CHANGED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static HlPlacedColumn *
get_column (HlTable *self, guint i)
{
  return &g_array_index (self->columns, HlPlacedColumn, i);
}

static void
refresh_rows (HlTable *self, gboolean has_changed)
{
  for (guint i = 0; i < self->rows->len; i++)
    hl_table_row_refresh (self->rows->pdata[i], has_changed);
}

static void
hl_table_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  refresh_rows (HL_TABLE (widget), FALSE);
  GTK_WIDGET_CLASS (hl_table_parent_class)->snapshot (widget, snapshot);
}

/* The header */

static void
measure_font (HlTable *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");

  pango_layout_get_pixel_size (layout, &self->digit_width, &self->text_height);
}

static void
measure_header (GtkWidget *header,
                GtkOrientation orientation,
                int for_size,
                int *minimum,
                int *natural,
                int *minimum_baseline,
                int *natural_baseline)
{
  GtkWidget *heading = gtk_widget_get_first_child (header);

  if (heading && orientation == GTK_ORIENTATION_VERTICAL)
    gtk_widget_measure (heading, orientation, -1, minimum, natural, NULL, NULL);
}

/* Returns the width that is left for the wide column. */
static int
fit_columns (HlTable *self, int room)
{
  HlPlacedColumn *sparest;

  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);
      int natural;

      gtk_widget_measure (column->heading, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &natural, NULL,
                          NULL);
      column->width = column->spec.width_chars * self->digit_width + 2 * HL_TABLE_PADDING_PX;
      column->width = column->spec.width_chars ? MAX (column->width, natural) : 0;
      room -= column->width;
    }
  do
    {
      sparest = NULL;
      for (guint i = 0; i < self->columns->len; i++)
        if (get_column (self, i)->width > 0
            && get_column (self, i)->spec.spareness > (sparest ? sparest->spec.spareness : 0))
          sparest = get_column (self, i);
      if (room >= LEAST_WIDE_COLUMN_CHARS * self->digit_width || !sparest)
        return room;
      room += sparest->width;
      sparest->width = 0;
    }
  while (TRUE);
}

static void
allocate_header (GtkWidget *header, int width, int height, int baseline)
{
  HlTable *self = HL_TABLE (gtk_widget_get_parent (header));
  int rest = fit_columns (self, width - MARGIN_PX - SCROLLBAR_PX);
  int x = MARGIN_PX, n_wide = 0;

  for (guint i = 0; i < self->columns->len; i++)
    n_wide += get_column (self, i)->spec.width_chars == 0;
  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);

      if (column->spec.width_chars == 0)
        column->width = MAX (rest / MAX (n_wide, 1), 8 * self->digit_width);
      column->x = x;
      x += column->width;
      gtk_widget_set_child_visible (column->heading, column->width > 0);
      if (column->width > 0)
        gtk_widget_size_allocate (column->heading,
                                  &(GtkAllocation){ column->x, 0, column->width, height }, -1);
    }
  g_ptr_array_foreach (self->rows, (GFunc) (GCallback) gtk_widget_queue_draw, NULL);
}

static void
update_headings (HlTable *self)
{
  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);
      gboolean is_sorted =
          column->spec.id == self->sort_id && column->spec.flags & HL_COLUMN_SORTABLE;
      const char *arrow = self->is_ascending ? " ▴" : " ▾";
      g_autofree char *title = g_strconcat (column->spec.title, is_sorted ? arrow : "", NULL);

      gtk_label_set_text (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (column->heading))), title);
    }
}

static void
on_heading_clicked (HlTable *self, GtkWidget *heading)
{
  for (guint i = 0; i < self->columns->len; i++)
    {
      const HlTableColumn *spec = &get_column (self, i)->spec;

      if (get_column (self, i)->heading != heading || !(spec->flags & HL_COLUMN_SORTABLE))
        continue;
      hl_table_set_sort (self, spec->id,
                         spec->id == self->sort_id ? !self->is_ascending
                                                   : !(spec->flags & HL_COLUMN_FIGURE));
      g_signal_emit (self, signals[SORT_CHANGED], 0);
    }
}

static void
clear_column (gpointer data)
{
  HlPlacedColumn *column = data;

  g_free ((char *) column->spec.title);
  g_free ((char *) column->spec.unit);
  gtk_widget_unparent (column->heading);
}

/* The list */

static void
on_setup (HlTable *self, GtkListItem *item)
{
  gtk_list_item_set_child (item, hl_table_row_new (self, item));
}

static void
on_bind (HlTable *self, GtkListItem *item)
{
  g_ptr_array_add (self->rows, gtk_list_item_get_child (item));
  hl_table_row_refresh (HL_TABLE_ROW (gtk_list_item_get_child (item)), TRUE);
}

static void
on_unbind (HlTable *self, GtkListItem *item)
{
  g_ptr_array_remove_fast (self->rows, gtk_list_item_get_child (item));
}

static void
on_selected (HlTable *self)
{
  if (!self->is_selecting && hl_table_get_selected (self) != HL_NONE)
    g_signal_emit (self, signals[ROW_SELECTED], 0, hl_table_get_selected (self));
}

static void
on_activate (HlTable *self, guint row)
{
  g_signal_emit (self, signals[ROW_ACTIVATED], 0, row);
}

/* A list can scroll only once it has been laid out, so this waits for the frame after that. */
static gboolean
reveal_row (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  HlTable *self = HL_TABLE (widget);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list));
  double row_px = self->text_height + 8, page = gtk_adjustment_get_page_size (scroll);
  double top = self->row_to_reveal * row_px, value = gtk_adjustment_get_value (scroll);

  if (self->row_to_reveal < self->n_rows && gtk_adjustment_get_upper (scroll) < top + row_px)
    return G_SOURCE_CONTINUE;
  if (self->row_to_reveal < self->n_rows && (top < value || top + row_px > value + page))
    gtk_adjustment_set_value (scroll, top + row_px <= page ? 0 : top - page / 3);
  self->row_to_reveal = HL_NONE;
  return G_SOURCE_REMOVE;
}

static gboolean
on_copy_key (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  hl_table_copy (HL_TABLE (widget));
  return TRUE;
}

static void
hl_table_dispose (GObject *object)
{
  HlTable *self = HL_TABLE (object);

  g_array_set_size (self->columns, 0);

  G_OBJECT_CLASS (hl_table_parent_class)->dispose (object);
}

static void
hl_table_finalize (GObject *object)
{
  HlTable *self = HL_TABLE (object);

  g_array_unref (self->columns);
  g_ptr_array_unref (self->rows);

  G_OBJECT_CLASS (hl_table_parent_class)->finalize (object);
}

static void
hl_table_class_init (HlTableClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = hl_table_dispose;
  G_OBJECT_CLASS (klass)->finalize = hl_table_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = hl_table_snapshot;

  signals[ROW_SELECTED] = g_signal_new ("row-selected", HL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ROW_ACTIVATED] = g_signal_new ("row-activated", HL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                         NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("marker-clicked", HL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[SORT_CHANGED] = g_signal_new ("sort-changed", HL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_c, GDK_CONTROL_MASK, on_copy_key,
                                NULL);
}

static void
hl_table_init (HlTable *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  self->rows = g_ptr_array_new ();
  self->row_to_reveal = HL_NONE;
  self->columns = g_array_new (FALSE, FALSE, sizeof (HlPlacedColumn));
  g_array_set_clear_func (self->columns, clear_column);
  measure_font (self);

  self->header = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_set_layout_manager (self->header,
                                 gtk_custom_layout_new (NULL, measure_header, allocate_header));
  gtk_widget_set_overflow (self->header, GTK_OVERFLOW_HIDDEN);

  self->selection = gtk_single_selection_new (g_object_new (HL_TYPE_ROW_COUNT, NULL));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  gtk_single_selection_set_can_unselect (self->selection, TRUE);
  g_signal_connect_swapped (self->selection, "notify::selected", G_CALLBACK (on_selected), self);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (on_setup), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (on_bind), self);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (on_unbind), self);
  self->list = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);
  g_signal_connect_swapped (self->list, "activate", G_CALLBACK (on_activate), self);

  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "vexpand",
                    TRUE, "overlay-scrolling", FALSE, "child", self->list, NULL);

  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "table");
  gtk_box_append (GTK_BOX (self), self->header);
  gtk_box_append (GTK_BOX (self), self->scroller);
}

void
hl_table_set_source (HlTable *self, const char *name, HlTableCellFunc get_cell, gpointer owner)
{
  self->get_cell = get_cell;
  self->owner = owner;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  -1);
}

void
hl_table_set_columns (HlTable *self, const HlTableColumn *columns, guint n_columns)
{
  g_array_set_size (self->columns, 0);
  for (guint i = 0; i < n_columns; i++)
    {
      GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "xalign",
                                       columns[i].flags & HL_COLUMN_FIGURE ? 1.0 : 0.0, NULL);
      HlPlacedColumn column = {
        columns[i],
        g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "tooltip-text",
                      columns[i].explanation, "focusable",
                      (columns[i].flags & HL_COLUMN_SORTABLE) != 0, NULL),
      };

      column.spec.title = g_strdup (column.spec.title);
      column.spec.unit = g_strdup (column.spec.unit);
      g_signal_connect_swapped (column.heading, "clicked", G_CALLBACK (on_heading_clicked), self);
      gtk_widget_set_parent (column.heading, self->header);
      g_array_append_val (self->columns, column);
    }
  update_headings (self);
}

void
hl_table_set_n_rows (HlTable *self, guint n_rows)
{
  self->n_rows = n_rows;
  hl_table_select (self, HL_NONE, FALSE);
  hl_row_count_set (HL_ROW_COUNT (gtk_single_selection_get_model (self->selection)), n_rows);
  refresh_rows (self, TRUE);
}

void
hl_table_refresh (HlTable *self)
{
  refresh_rows (self, TRUE);
}

void
hl_table_activate_on_click (HlTable *self)
{
  gtk_list_view_set_single_click_activate (GTK_LIST_VIEW (self->list), TRUE);
}

guint
hl_table_get_selected (HlTable *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

void
hl_table_select (HlTable *self, guint row, gboolean scroll)
{
  self->is_selecting = TRUE;
  gtk_single_selection_set_selected (self->selection, row);
  self->is_selecting = FALSE;
  if (!scroll || row == HL_NONE)
    return;
  if (self->row_to_reveal == HL_NONE)
    gtk_widget_add_tick_callback (GTK_WIDGET (self), reveal_row, NULL, NULL);
  self->row_to_reveal = row;
}

int
hl_table_get_sort (HlTable *self, gboolean *is_ascending)
{
  *is_ascending = self->is_ascending;
  return self->sort_id;
}

void
hl_table_set_sort (HlTable *self, int column_id, gboolean is_ascending)
{
  self->sort_id = column_id;
  self->is_ascending = is_ascending;
  update_headings (self);
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list)), 0);
}

void
hl_table_copy (HlTable *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < self->columns->len; i++)
    {
      const HlTableColumn *spec = &get_column (self, i)->spec;
      g_autofree char *title = spec->unit ? g_strdup_printf ("%s (%s)", spec->title, spec->unit)
                                          : g_strdup (spec->title);

      hl_append_text_cell (text, title, '\t');
      g_string_append_c (text, i + 1 < self->columns->len ? '\t' : '\n');
    }
  for (guint row = 0; row < self->n_rows; row++)
    for (guint i = 0; i < self->columns->len; i++)
      {
        const HlTableColumn *spec = &get_column (self, i)->spec;
        g_auto (HlTableCell) cell = { 0 };
        const char *value;

        self->get_cell (self->owner, row, spec->id, &cell);
        value = cell.exact ? cell.exact : cell.text ? cell.text : "";
        if (spec->flags & HL_COLUMN_FIGURE)
          g_string_append (text, value);
        else
          hl_append_text_cell (text, value, '\t');
        g_string_append_c (text, i + 1 < self->columns->len ? '\t' : '\n');
      }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text->str);
}
