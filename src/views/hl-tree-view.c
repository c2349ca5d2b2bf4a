/* The rows are a flat list of the nodes on show. A row is open if the next one is deeper, so
 * opening and closing only insert and remove rows. */

#include "config.h"

#include "views/hl-tree-view.h"

#include <glib/gi18n.h>

#include "present/hl-flame-layout.h"
#include "state/hl-job.h"
#include "views/hl-profile-cells.h"

struct _HlTreeView
{
  HlView parent_instance;

  HlTable *table;
  GtkToggleButton *bottom_up;
  HlCallTree *tree; /* nullable */
  GArray *rows;     /* HlId: the nodes on show, each before its descendants */
};

G_DEFINE_FINAL_TYPE (HlTreeView, hl_tree_view, HL_TYPE_VIEW)

enum
{
  COLUMN_NAME,
  COLUMN_TOTAL_SHARE,
  COLUMN_TOTAL,
  COLUMN_SELF,
};

/* Returns a copy, because the nodes may move when the tree expands one. */
static HlCallNode
get_node (HlTreeView *self, guint row)
{
  return *hl_call_tree_get_node (self->tree, g_array_index (self->rows, HlId, row));
}

/* The row after the last one that is nested under `row`. */
static guint
find_end (HlTreeView *self, guint row)
{
  guint end = row + 1;

  while (end < self->rows->len && get_node (self, end).depth > get_node (self, row).depth)
    end++;
  return end;
}

static gboolean
is_open (HlTreeView *self, guint row)
{
  return row + 1 < self->rows->len && get_node (self, row + 1).depth > get_node (self, row).depth;
}

static void
get_cell (gpointer owner, guint row, int column, HlTableCell *cell)
{
  HlTreeView *self = owner;
  const HlCallGraph *graph = hl_call_tree_get_graph (self->tree);
  gboolean is_estimated = hl_call_tree_is_estimated (self->tree);
  HlId id = g_array_index (self->rows, HlId, row);
  HlCallNode node = get_node (self, row);
  HlId first;

  if (column == COLUMN_TOTAL_SHARE)
    hl_fill_share_cell (cell, graph, node.total, is_estimated);
  else if (column == COLUMN_TOTAL)
    hl_table_cell_set_amount (cell, graph->unit, node.total, is_estimated);
  else if (column == COLUMN_SELF && hl_call_tree_get_direction (self->tree) == HL_TREE_TOP_DOWN)
    hl_table_cell_set_amount (cell, graph->unit, hl_call_tree_get_self (self->tree, id),
                              is_estimated);
  if (column != COLUMN_NAME)
    return;
  if (node.function != HL_NONE)
    hl_fill_function_cell (cell, graph, node.function);
  else
    cell->text = hl_flame_dup_name (self->tree, id);
  cell->indent = node.depth - 1;
  if (is_open (self, row))
    cell->marker = "▾";
  else if (hl_call_tree_get_children (self->tree, id, &first) > 0)
    cell->marker = "▸";
  else
    cell->marker = " ";
}

static void
insert_children (HlTreeView *self, HlId node, guint at)
{
  HlId first;
  guint n = hl_call_tree_get_children (self->tree, node, &first);
  g_autofree HlId *children = g_new (HlId, n);

  for (guint i = 0; i < n; i++)
    children[i] = first + i;
  g_array_insert_vals (self->rows, at, children, n);
}

static void
show_rows (HlTreeView *self, guint selected)
{
  hl_table_set_n_rows (self->table, self->rows->len);
  hl_table_select (self->table, selected < self->rows->len ? selected : HL_NONE, TRUE);
}

static void
on_row_selected (HlTreeView *self, guint row)
{
  if (!hl_view_is_busy (HL_VIEW (self)) && get_node (self, row).function != HL_NONE)
    hl_document_select (hl_view_get_document (HL_VIEW (self)), get_node (self, row).function);
}

static void
toggle_row (HlTreeView *self, guint row)
{
  if (is_open (self, row))
    g_array_remove_range (self->rows, row + 1, find_end (self, row) - row - 1);
  else
    insert_children (self, g_array_index (self->rows, HlId, row), row + 1);
  show_rows (self, row);
}

/* Opens the costliest call for as long as it holds more than its caller keeps for itself. Returns
 * the row at which that ends. */
static guint
open_hot_path (HlTreeView *self, guint row)
{
  for (; row < self->rows->len; row++)
    {
      HlId id = g_array_index (self->rows, HlId, row);
      HlId first;

      if (hl_call_tree_get_children (self->tree, id, &first) == 0
          || hl_call_tree_get_self (self->tree, id)
                 > hl_call_tree_get_node (self->tree, first)->total)
        break;
      if (!is_open (self, row))
        insert_children (self, id, row + 1);
    }
  return row;
}

static void
on_hot_path (HlTreeView *self)
{
  guint row = hl_table_get_selected (self->table);

  if (self->rows->len == 0)
    return;
  row = open_hot_path (self, row == HL_NONE ? 0 : row);
  show_rows (self, row);
  on_row_selected (self, row);
}

static gboolean
on_key (HlTreeView *self, guint key, guint code, GdkModifierType state)
{
  gboolean wants_open = key == GDK_KEY_Right;
  guint row = hl_table_get_selected (self->table);

  if (row == HL_NONE || state & GDK_ALT_MASK || (key != GDK_KEY_Left && key != GDK_KEY_Right))
    return FALSE;
  if (is_open (self, row) != wants_open)
    toggle_row (self, row);
  return TRUE;
}

static gpointer
make_tree (const HlViewRequest *request)
{
  return hl_call_tree_new (request->graph, request->option, request->cancellable);
}

static void
show_selection (HlView *view)
{
  HlTreeView *self = HL_TREE_VIEW (view);
  HlId function = hl_document_get_selection (hl_view_get_document (view))->function;
  guint row = hl_table_get_selected (self->table);

  if (hl_view_is_busy (view) || (row != HL_NONE && get_node (self, row).function == function))
    return;
  row = 0;
  while (row < self->rows->len && get_node (self, row).function != function)
    row++;
  hl_table_select (self->table, row < self->rows->len ? row : HL_NONE, TRUE);
}

static void
show_tree (HlView *view, const HlViewRequest *request, gpointer tree)
{
  HlTreeView *self = HL_TREE_VIEW (view);

  hl_table_set_n_rows (self->table, 0);
  hl_job_discard (self->tree, (GDestroyNotify) hl_call_tree_free);
  self->tree = tree;
  g_array_set_size (self->rows, 0);
  insert_children (self, HL_CALL_TREE_ROOT, 0);
  if (request->option == HL_TREE_TOP_DOWN)
    open_hot_path (self, 0);
  show_rows (self, HL_NONE);
  show_selection (view);
}

static void
request_tree (HlView *view)
{
  static const HlViewWork work = { .work = make_tree,
                                   .show = show_tree,
                                   .free_result = (GDestroyNotify) hl_call_tree_free };
  gboolean is_bottom_up = gtk_toggle_button_get_active (HL_TREE_VIEW (view)->bottom_up);

  hl_view_start_work (view, &work, is_bottom_up ? HL_TREE_INVERTED : HL_TREE_TOP_DOWN);
}

static void
hl_tree_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_TREE_VIEW (object)->tree, hl_call_tree_free);
  g_array_unref (HL_TREE_VIEW (object)->rows);

  G_OBJECT_CLASS (hl_tree_view_parent_class)->finalize (object);
}

static void
hl_tree_view_class_init (HlTreeViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_tree_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_tree;
  HL_VIEW_CLASS (klass)->selection_changed = show_selection;

  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-tree-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlTreeView, table);
  gtk_widget_class_bind_template_child (widget_class, HlTreeView, bottom_up);
  gtk_widget_class_bind_template_callback (widget_class, request_tree);
  gtk_widget_class_bind_template_callback (widget_class, on_hot_path);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, toggle_row);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
}

static void
hl_tree_view_init (HlTreeView *self)
{
  const HlTableColumn columns[] = {
    { .id = COLUMN_NAME,
      .title = _ ("Function"),
      .explanation =
          _ ("Click a triangle, or press Enter or the arrow keys, to open and close a row") },
    {
        .id = COLUMN_TOTAL_SHARE,
        .title = _ ("Total %"),
        .explanation = _ ("The share of the whole that is spent along this path"),
        .width_chars = 12,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_TOTAL,
        .title = _ ("Total"),
        .explanation = _ ("The cost along this path. “≈” marks an estimate."),
        .width_chars = 9,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 1,
    },
    {
        .id = COLUMN_SELF,
        .title = _ ("Self"),
        .explanation = _ ("The part of it in the function’s own code"),
        .width_chars = 9,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 2,
    },
  };

  self->rows = g_array_new (FALSE, FALSE, sizeof (HlId));
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Call tree"), get_cell, self);
  hl_table_set_columns (self->table, columns, G_N_ELEMENTS (columns));
}
