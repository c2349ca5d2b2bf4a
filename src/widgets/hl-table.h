/* A table whose owner gives it cells on demand, so that its work follows the rows in sight.
 *
 * It is a GtkListView with one widget to a row. GtkColumnView makes a dozen for each of 200 rows
 * at every sort, and before GTK 4.12 can neither tell its sort order nor scroll to a row.
 *
 * Signals:
 *   row-selected   (guint row) by the user
 *   row-activated  (guint row)
 *   marker-clicked (guint row) on the sign before a cell's text
 *   sort-changed   The user clicked a heading. The owner puts the rows in order.
 */

#pragma once

#include "widgets/hl-table-cell.h"

G_BEGIN_DECLS

typedef struct
{
  int id; /* chosen by the owner, who gets it back when asked for a cell */
  const char *title;
  const char *explanation; /* the heading's tooltip; nullable */
  int width_chars;         /* 0 makes it a flexible column; those share the width that is left */
  HlColumnFlags flags;
  int hide_order;   /* where room is short, columns are hidden from the highest down; 0 always stays
                     */
  const char *unit; /* of what is copied, if the title leaves that open; nullable */
} HlTableColumn;

typedef void (*HlTableCellFunc) (gpointer owner, guint row, int column_id, HlTableCell *cell);

#define HL_TYPE_TABLE (hl_table_get_type ())
G_DECLARE_FINAL_TYPE (HlTable, hl_table, HL, TABLE, GtkBox)

/* `name` is the accessible one. The owner must outlive the table's rows. */
void
hl_table_set_source (HlTable *self, const char *name, HlTableCellFunc get_cell, gpointer owner);
/* The columns, whose texts are translated already, are copied. */
void hl_table_set_columns (HlTable *self, const HlTableColumn *columns, guint n_columns);
/* Clears the selection, and asks again for the cells in sight. */
void hl_table_set_n_rows (HlTable *self, guint n_rows);
/* Asks again for the cells in sight, and keeps the selection. */
void hl_table_refresh (HlTable *self);

/* The text of a cell, by the position of its column; NULL if it is blank or there is none. */
char *hl_table_dup_text (HlTable *self, guint row, guint column);

/* Makes one click activate a row, for rows that act as links. */
void hl_table_activate_on_click (HlTable *self);

/* HL_NONE stands for no row. Selecting emits no signal. */
guint hl_table_get_selected (HlTable *self);
void hl_table_select (HlTable *self, guint row, gboolean scrolls_there);

/* Returns the column's id. */
int hl_table_get_sort (HlTable *self, gboolean *is_ascending);
void hl_table_set_sort (HlTable *self, int column_id, gboolean is_ascending);

/* Puts every row and column on the clipboard, parted by tabs, as spreadsheets take them. */
void hl_table_copy (HlTable *self);

G_END_DECLS
