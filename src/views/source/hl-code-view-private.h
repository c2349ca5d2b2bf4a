/* Between the code view and its gutter. */

#pragma once

#include "views/source/hl-code-view.h"

G_BEGIN_DECLS

/* What is shown with one row of the text. */
typedef struct
{
  const HlCallGraph *graph;
  const HlLine *line;
  guint n_calls;   /* how many of the line's calls are listed under it */
  gboolean is_own; /* it belongs to the selected function */
  gboolean is_hottest;
  GdkRGBA heat;
} HlCodeNote;

/* Returns NULL if there is none. */
const HlSourcePlace *hl_code_view_get_place (HlCodeView *self);
/* Returns NULL for a row without cost. The note is valid until the next call. */
const HlCodeNote *hl_code_view_get_note (HlCodeView *self, int row);
void hl_code_view_choose_row (HlCodeView *self, int row);

#define HL_TYPE_COST_GUTTER (hl_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (HlCostGutter, hl_cost_gutter, HL, COST_GUTTER, GtkSourceGutterRenderer)

G_END_DECLS
