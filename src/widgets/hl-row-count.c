/* Items are made when they are asked for, so a million rows cost no more than ten. */

#include "widgets/hl-row-count.h"

struct _HlRowCount
{
  GObject parent_instance;

  guint n_rows;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return HL_ROW_COUNT (model)->n_rows;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HlRowCount,
                               hl_row_count,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
hl_row_count_class_init (HlRowCountClass *klass)
{
}

static void
hl_row_count_init (HlRowCount *self)
{
}

/* Rows only ever go from the end or come at the end, or GTK would search all the new ones for
 * those that it had before. */
void
hl_row_count_set (HlRowCount *self, guint n_rows)
{
  guint kept, removed;

  g_return_if_fail (HL_IS_ROW_COUNT (self));

  kept = MIN (self->n_rows, n_rows);
  removed = self->n_rows - kept;
  self->n_rows = n_rows;
  g_list_model_items_changed (G_LIST_MODEL (self), kept, removed, n_rows - kept);
}
