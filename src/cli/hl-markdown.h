/* Puts text into Markdown so that it stays text. It must have no line breaks. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Returns the text with each word that could be taken for markup set as code. */
char *hl_markdown_quote_prose (const char *text);
/* Appends a cell of a table, from its opening bar. With `is_code`, all of it is set as code. */
void hl_markdown_append_cell (GString *out, const char *text, gboolean is_code);

G_END_DECLS
