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

#include <gtk/gtk.h>

#include "analysis/compare/hl-comparison.h"

G_BEGIN_DECLS

typedef enum
{
  HL_COLUMN_FIGURE = 1 << 0, /* aligned to the right, and first sorted downwards */
  HL_COLUMN_SORTABLE = 1 << 1,
  HL_COLUMN_MONOSPACE = 1 << 2,
} HlColumnFlags;

typedef struct
{
  int id; /* the owner's */
  const char *title;
  const char *explanation;
  int width_chars; /* 0 for those that share the rest */
  HlColumnFlags flags;
  int spareness;    /* where room is short, the highest go first; 0 always stays */
  const char *unit; /* of what is copied, if the title leaves that open; nullable */
} HlTableColumn;

typedef enum
{
  HL_TONE_PLAIN,
  HL_TONE_DIM,
  HL_TONE_GOOD,
  HL_TONE_BAD,
  HL_TONE_ACCENT,
} HlTone;

/* Starts as zeros. The table frees the strings. */
typedef struct
{
  char *text;
  char *detail; /* shown on hover; nullable */
  char *exact;  /* what is copied, if not the text; nullable */
  HlTone tone;
  float bar; /* from 0 to 1 */
  guint indent;
  const char *marker; /* a sign before the text; nullable, and not freed */
  GdkRGBA swatch;
  /* For a cell that is a picture; nullable. */
  void (*draw) (gpointer owner, guint row, GtkSnapshot *snapshot, const graphene_rect_t *box);
} HlTableCell;

typedef void (*HlTableCellFunc) (gpointer owner, guint row, int column_id, HlTableCell *cell);

#define HL_TYPE_TABLE (hl_table_get_type ())
G_DECLARE_FINAL_TYPE (HlTable, hl_table, HL, TABLE, GtkBox)

/* `name` is the accessible one. The owner must outlive the table's rows. */
void
hl_table_set_source (HlTable *self, const char *name, HlTableCellFunc get_cell, gpointer owner);
/* The columns, whose texts are translated already, are copied. */
void hl_table_set_columns (HlTable *self, const HlTableColumn *columns, guint n_columns);
/* Also says that any cell may have changed. */
void hl_table_set_n_rows (HlTable *self, guint n_rows);
/* Says only that. */
void hl_table_refresh (HlTable *self);

/* For rows that act as links. */
void hl_table_activate_on_click (HlTable *self);

/* `row` may be HL_NONE. */
guint hl_table_get_selected (HlTable *self);
void hl_table_select (HlTable *self, guint row, gboolean scroll);

/* Returns the column's id. */
int hl_table_get_sort (HlTable *self, gboolean *is_ascending);
void hl_table_set_sort (HlTable *self, int column_id, gboolean is_ascending);

/* Puts every row and column on the clipboard, parted by tabs, as spreadsheets take them. */
void hl_table_copy (HlTable *self);

/* Cells that several tables have. */
void hl_table_cell_set_function (HlTableCell *cell, const HlCallGraph *graph, HlId function);
void hl_table_cell_set_share (HlTableCell *cell,
                              const HlCallGraph *graph,
                              gint64 cost,
                              gboolean is_estimated);
void hl_table_cell_set_amount (HlTableCell *cell, HlUnit unit, gint64 cost, gboolean is_estimated);
void hl_table_cell_set_change (HlTableCell *cell,
                               const HlComparison *comparison,
                               const HlFunctionChange *row);

G_END_DECLS
