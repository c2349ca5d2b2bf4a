/* A list model that only counts. Its items are blank objects: a row knows itself by its position.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define HL_TYPE_ROW_COUNT (hl_row_count_get_type ())
G_DECLARE_FINAL_TYPE (HlRowCount, hl_row_count, HL, ROW_COUNT, GObject)

void hl_row_count_set (HlRowCount *self, guint n_rows);

G_END_DECLS
