/* One cell of an HlTable: plain text, colours and a bar, which the table's owner fills in. */

#pragma once

#include <gtk/gtk.h>

#include "present/hl-present.h"

G_BEGIN_DECLS

/* Between the edges of a column and the content of its cells. */
#define HL_TABLE_PADDING_PX 6

typedef enum
{
  HL_COLUMN_FIGURE = 1 << 0, /* aligned to the right, and first sorted downwards */
  HL_COLUMN_SORTABLE = 1 << 1,
  HL_COLUMN_MONOSPACE = 1 << 2,
  HL_COLUMN_PHRASE = 1 << 3, /* words, which keep their start when cut short */
} HlColumnFlags;

typedef enum
{
  HL_TONE_PLAIN,
  HL_TONE_DIM,
  HL_TONE_GOOD,
  HL_TONE_BAD,
  HL_TONE_ACCENT,
} HlTone;

/* A cell starts as zeros, and owns its text, detail and exact value. */
typedef struct
{
  char *text;
  char *detail; /* shown on hover; nullable */
  char *exact;  /* what is copied, if not the text; nullable */
  HlTone tone;
  float bar;          /* the length of a bar behind the text, from 0 to 1 */
  guint indent;       /* in levels */
  const char *marker; /* a sign before the text; nullable, and not freed */
  GdkRGBA swatch;     /* a square before the text, unless it is transparent */
  /* For a cell that is a picture; nullable. */
  void (*draw) (gpointer owner, guint row, GtkSnapshot *snapshot, const graphene_rect_t *box);
} HlTableCell;

void hl_table_cell_clear (HlTableCell *cell);

/* Shows a number briefly, and in full on hover. HL_UNKNOWN leaves the cell blank. */
void
hl_table_cell_set_amount (HlTableCell *cell, HlUnit unit, gint64 amount, gboolean is_estimated);

/* The next two are the table's. `row` is the widget that draws the cell, in its font and colours,
 * and the cell's column is `width` wide from `x`. */
void hl_table_cell_snapshot (const HlTableCell *cell,
                             HlColumnFlags flags,
                             GtkWidget *row,
                             GtkSnapshot *snapshot,
                             int x,
                             int width);
gboolean hl_table_cell_has_marker_at (const HlTableCell *cell, int x, int width, double pointer_x);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlTableCell, hl_table_cell_clear)

G_END_DECLS
