/* Source text with costs beside it, heat behind it, and under each line the calls that it makes.
 * Its buffer is an HlSourceBuffer whenever it has a place.
 *
 * Signals:
 *   line-chosen  (const HlLine *line)
 *   call-chosen  (guint function)
 */

#pragma once

#include "views/source/hl-source-buffer.h"
#include "views/source/hl-source-place.h"

G_BEGIN_DECLS

#define HL_GUTTER_COLUMN_CHARS 8

#define HL_TYPE_CODE_VIEW (hl_code_view_get_type ())
G_DECLARE_FINAL_TYPE (HlCodeView, hl_code_view, HL, CODE_VIEW, GtkSourceView)

/* `place`, which may be NULL, is borrowed until the next one is set. */
void hl_code_view_set_place (HlCodeView *self, const HlSourcePlace *place);
/* Moves the cursor to a row, from 0, and scrolls there. */
void hl_code_view_go_to_row (HlCodeView *self, int row);
int hl_code_view_get_row (HlCodeView *self);
/* Chooses the next hot line below the cursor, or above it if `direction` is negative. */
void hl_code_view_step (HlCodeView *self, int direction);

/* Its owner calls this last. A GtkSourceView and its gutter hold each other, and would stay. */
void hl_code_view_close (HlCodeView *self);

G_END_DECLS
