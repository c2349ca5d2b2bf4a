/* TRANSITIONAL: these types go into hl-table.c once no test reads them. */

#pragma once

#include "widgets/hl-table.h"

G_BEGIN_DECLS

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

G_END_DECLS
