/* A table is a header of buttons above a list. Laying out the header places the columns; each row
 * of the list is one widget, which asks the owner for its cells and draws them at those places. */

#include "widgets/hl-table.h"

#include "present/hl-cells.h"
#include "widgets/hl-row-count.h"

#define MARGIN_PX 6
#define SCROLLBAR_PX 12
#define ROW_PADDING_PX 4
/* Columns are hidden until the flexible ones have this much together. */
#define WANTED_FLEXIBLE_CHARS 22
#define LEAST_FLEXIBLE_CHARS 8

typedef struct
{
  HlTableColumn spec; /* with its own copies of the title and the unit */
  GtkWidget *heading;
  int x;
  int width; /* 0 if there is no room for it */
} HlPlacedColumn;

struct _HlTable
{
  GtkBox parent_instance;

  GtkWidget *header;
  GtkWidget *scroller;
  GtkWidget *list;
  GtkSingleSelection *selection;
  guint n_rows;    /* set before the list model shrinks, while its old rows still ask for cells */
  GPtrArray *rows; /* the row widgets that are bound */
  gboolean is_selecting; /* the owner is changing the selection, not the user */
  guint row_to_reveal;   /* or HL_NONE */

  GArray *columns; /* HlPlacedColumn */
  int sort_id;
  gboolean is_ascending;
  int text_height;
  int digit_width;

  HlTableCellFunc get_cell;
  gpointer owner;
};

G_DEFINE_FINAL_TYPE (HlTable, hl_table, GTK_TYPE_BOX)

enum
{
  ROW_SELECTED,
  ROW_ACTIVATED,
  MARKER_CLICKED,
  SORT_CHANGED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

static HlPlacedColumn *
get_column (HlTable *self, guint i)
{
  return &g_array_index (self->columns, HlPlacedColumn, i);
}

/* A row */

#define HL_TYPE_TABLE_ROW (hl_table_row_get_type ())
G_DECLARE_FINAL_TYPE (HlTableRow, hl_table_row, HL, TABLE_ROW, GtkWidget)

struct _HlTableRow
{
  GtkWidget parent_instance;

  HlTable *table;
  GtkListItem *item;
  gboolean was_skipped; /* it was out of sight when last drawn, and so is blank */
};

G_DEFINE_FINAL_TYPE (HlTableRow, hl_table_row, GTK_TYPE_WIDGET)

static int
get_row_height (const HlTable *table)
{
  return table->text_height + 2 * ROW_PADDING_PX;
}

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
    *minimum = *natural = get_row_height (HL_TABLE_ROW (widget)->table);
}

static void
draw_cell (HlTableRow *self, GtkSnapshot *snapshot, const HlPlacedColumn *column)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_auto (HlTableCell) cell = { 0 };

  read_cell (self, column, &cell);
  if (cell.draw)
    cell.draw (self->table->owner, gtk_list_item_get_position (self->item), snapshot,
               &GRAPHENE_RECT_INIT (column->x, 0, column->width, gtk_widget_get_height (widget)));
  hl_table_cell_snapshot (&cell, column->spec.flags, widget, snapshot, column->x, column->width);
}

/* GtkListView keeps, and draws, some 200 rows around those in sight. */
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
  else if (hl_table_cell_has_marker_at (&cell, column->x, column->width, x))
    {
      gtk_gesture_set_state (GTK_GESTURE (click), GTK_EVENT_SEQUENCE_CLAIMED);
      g_signal_emit (self->table, signals[MARKER_CLICKED], 0, row);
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

static GtkWidget *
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

/* Unless its cells have changed, a row is redrawn only if it has come into sight. */
static void
hl_table_row_refresh (HlTableRow *self, gboolean has_changed)
{
  if (has_changed)
    update_accessible_name (self);
  if (has_changed || (self->was_skipped && is_in_sight (self)))
    gtk_widget_queue_draw (GTK_WIDGET (self));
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

/* Returns NULL if no more columns can be hidden. */
static HlPlacedColumn *
find_column_to_hide (HlTable *self)
{
  HlPlacedColumn *found = NULL;
  int highest = 0;

  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);

      if (column->width > 0 && column->spec.hide_order > highest)
        {
          found = column;
          highest = column->spec.hide_order;
        }
    }
  return found;
}

/* Gives the fixed columns their widths, and returns what is left for the flexible ones. */
static int
fit_fixed_columns (HlTable *self, int room)
{
  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);
      int cell_width = column->spec.width_chars * self->digit_width + 2 * HL_TABLE_PADDING_PX;
      int heading_width;

      gtk_widget_measure (column->heading, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &heading_width,
                          NULL, NULL);
      column->width = column->spec.width_chars > 0 ? MAX (cell_width, heading_width) : 0;
      room -= column->width;
    }
  while (room < WANTED_FLEXIBLE_CHARS * self->digit_width)
    {
      HlPlacedColumn *column = find_column_to_hide (self);

      if (!column)
        break;
      room += column->width;
      column->width = 0;
    }
  return room;
}

static void
allocate_header (GtkWidget *header, int width, int height, int baseline)
{
  HlTable *self = HL_TABLE (gtk_widget_get_parent (header));
  int rest = fit_fixed_columns (self, width - MARGIN_PX - SCROLLBAR_PX);
  int x = MARGIN_PX, n_flexible = 0;

  for (guint i = 0; i < self->columns->len; i++)
    if (get_column (self, i)->spec.width_chars == 0)
      n_flexible++;
  for (guint i = 0; i < self->columns->len; i++)
    {
      HlPlacedColumn *column = get_column (self, i);

      if (column->spec.width_chars == 0)
        column->width = MAX (rest / MAX (n_flexible, 1), LEAST_FLEXIBLE_CHARS * self->digit_width);
      column->x = x;
      x += column->width;
      gtk_widget_set_child_visible (column->heading, column->width > 0);
      if (column->width > 0)
        gtk_widget_size_allocate (
            column->heading,
            &(GtkAllocation){ .x = column->x, .width = column->width, .height = height }, -1);
    }
  for (guint i = 0; i < self->rows->len; i++)
    gtk_widget_queue_draw (self->rows->pdata[i]);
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
      if (spec->id == self->sort_id)
        hl_table_set_sort (self, spec->id, !self->is_ascending);
      else
        hl_table_set_sort (self, spec->id, !(spec->flags & HL_COLUMN_FIGURE));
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
  double row_px = get_row_height (self), page = gtk_adjustment_get_page_size (scroll);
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
  signals[MARKER_CLICKED] = g_signal_new ("marker-clicked", HL_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0,
                                          NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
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
  g_return_if_fail (HL_IS_TABLE (self));
  g_return_if_fail (get_cell != NULL);

  self->get_cell = get_cell;
  self->owner = owner;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  -1);
}

void
hl_table_set_columns (HlTable *self, const HlTableColumn *columns, guint n_columns)
{
  g_return_if_fail (HL_IS_TABLE (self));
  g_return_if_fail (columns != NULL);

  g_array_set_size (self->columns, 0);
  for (guint i = 0; i < n_columns; i++)
    {
      GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "xalign",
                                       columns[i].flags & HL_COLUMN_FIGURE ? 1.0 : 0.0, NULL);
      HlPlacedColumn column = {
        .spec = columns[i],
        .heading = g_object_new (GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE,
                                 "tooltip-text", columns[i].explanation, "focusable",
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
  g_return_if_fail (HL_IS_TABLE (self));

  self->n_rows = n_rows;
  hl_table_select (self, HL_NONE, FALSE);
  hl_row_count_set (HL_ROW_COUNT (gtk_single_selection_get_model (self->selection)), n_rows);
  refresh_rows (self, TRUE);
}

void
hl_table_refresh (HlTable *self)
{
  g_return_if_fail (HL_IS_TABLE (self));

  refresh_rows (self, TRUE);
}

char *
hl_table_dup_text (HlTable *self, guint row, guint column)
{
  g_auto (HlTableCell) cell = { 0 };

  g_return_val_if_fail (HL_IS_TABLE (self), NULL);

  if (row < self->n_rows && column < self->columns->len)
    self->get_cell (self->owner, row, get_column (self, column)->spec.id, &cell);
  return g_steal_pointer (&cell.text);
}

void
hl_table_activate_on_click (HlTable *self)
{
  g_return_if_fail (HL_IS_TABLE (self));

  gtk_list_view_set_single_click_activate (GTK_LIST_VIEW (self->list), TRUE);
}

guint
hl_table_get_selected (HlTable *self)
{
  g_return_val_if_fail (HL_IS_TABLE (self), HL_NONE);

  return gtk_single_selection_get_selected (self->selection);
}

void
hl_table_select (HlTable *self, guint row, gboolean scrolls_there)
{
  g_return_if_fail (HL_IS_TABLE (self));

  self->is_selecting = TRUE;
  gtk_single_selection_set_selected (self->selection, row);
  self->is_selecting = FALSE;
  if (!scrolls_there || row == HL_NONE)
    return;
  if (self->row_to_reveal == HL_NONE)
    gtk_widget_add_tick_callback (GTK_WIDGET (self), reveal_row, NULL, NULL);
  self->row_to_reveal = row;
}

int
hl_table_get_sort (HlTable *self, gboolean *is_ascending)
{
  g_return_val_if_fail (HL_IS_TABLE (self), 0);
  g_return_val_if_fail (is_ascending != NULL, 0);

  *is_ascending = self->is_ascending;
  return self->sort_id;
}

void
hl_table_set_sort (HlTable *self, int column_id, gboolean is_ascending)
{
  g_return_if_fail (HL_IS_TABLE (self));

  self->sort_id = column_id;
  self->is_ascending = is_ascending;
  update_headings (self);
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list)), 0);
}

void
hl_table_copy (HlTable *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_return_if_fail (HL_IS_TABLE (self));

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
        value = cell.exact ? cell.exact : cell.text;
        if (!value)
          value = "";
        if (spec->flags & HL_COLUMN_FIGURE)
          g_string_append (text, value);
        else
          hl_append_text_cell (text, value, '\t');
        g_string_append_c (text, i + 1 < self->columns->len ? '\t' : '\n');
      }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text->str);
}
