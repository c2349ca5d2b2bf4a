/* Source text with costs beside it, heat behind it, and under each line the calls that it makes.
 * Its buffer is an HlSourceBuffer whenever it has a place.
 *
 * Signals:
 *   line-chosen  (const HlLine *line) The user clicked a line's cost, or stepped to it.
 *   call-chosen  (guint function) The user wants to go to a function that a line calls.
 */

#pragma once

#include "views/source/hl-source-buffer.h"
#include "views/source/hl-source-place.h"

G_BEGIN_DECLS

#define HL_TYPE_CODE_VIEW (hl_code_view_get_type ())
G_DECLARE_FINAL_TYPE (HlCodeView, hl_code_view, HL, CODE_VIEW, GtkSourceView)

/* `place`, which may be NULL, is borrowed until the next one is set. */
void hl_code_view_set_place (HlCodeView *self, const HlSourcePlace *place);
const HlSourcePlace *hl_code_view_get_place (HlCodeView *self);
/* Returns NULL for a row without cost. The note is valid until the next call. */
const HlLineNote *hl_code_view_get_note (HlCodeView *self, int row);

/* Moves the cursor to a row, from 0, and scrolls there. */
void hl_code_view_go_to_row (HlCodeView *self, int row);
int hl_code_view_get_row (HlCodeView *self);
/* Chooses the next hot line below the cursor, or above it if `direction` is negative. */
void hl_code_view_step (HlCodeView *self, int direction);

/* The owner calls this when done with the view. A GtkSourceView and its gutter hold references to
 * each other, and would otherwise never be freed. */
void hl_code_view_close (HlCodeView *self);

G_END_DECLS
