/* Between a table, its rows and its list model. */

#pragma once

#include "widgets/hl-table.h"

G_BEGIN_DECLS

#define HL_TABLE_PADDING_PX 6

typedef struct
{
  HlTableColumn spec;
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
  guint n_rows;    /* ahead of the list model, whose rows may still ask for cells */
  GPtrArray *rows; /* the row widgets that are bound */
  gboolean is_selecting;
  guint row_to_reveal; /* or HL_NONE */

  GArray *columns; /* HlPlacedColumn */
  int sort_id;
  gboolean is_ascending;
  int text_height;
  int digit_width;

  HlTableCellFunc get_cell;
  gpointer owner;
};

void hl_table_cell_clear (HlTableCell *cell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlTableCell, hl_table_cell_clear)

#define HL_TYPE_TABLE_ROW (hl_table_row_get_type ())
G_DECLARE_FINAL_TYPE (HlTableRow, hl_table_row, HL, TABLE_ROW, GtkWidget)

GtkWidget *hl_table_row_new (HlTable *table, GtkListItem *item);
/* Redraws it; unless `has_changed`, only if it has come into sight since it was drawn. */
void hl_table_row_refresh (HlTableRow *self, gboolean has_changed);

/* A list model that only counts: a row knows itself by its position. */
#define HL_TYPE_ROW_COUNT (hl_row_count_get_type ())
G_DECLARE_FINAL_TYPE (HlRowCount, hl_row_count, HL, ROW_COUNT, GObject)

void hl_row_count_set (HlRowCount *self, guint n_rows);

G_END_DECLS
