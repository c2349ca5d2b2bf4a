/* How text goes into the cells of a table that a spreadsheet will read. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Appends text as one cell of CSV or of a pasted table, so that a spreadsheet takes it as text. */
void hl_append_text_cell (GString *out, const char *text, char separator);

G_END_DECLS
