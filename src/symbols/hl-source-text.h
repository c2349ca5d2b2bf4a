/* Turns the bytes of a source file into text that an editor can hold, and back, losing nothing.
 *
 * Line ends stay in the text as they are. What an editor cannot hold, or would take for a line end
 * although the compiler does not, is replaced by substitutes from a private plane of Unicode. So
 * cutting, pasting and undoing keep every byte too, and a row of the text is a line of the
 * compiler.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* What the text leaves out, and encoding needs to restore the bytes. Its strings are static, so it
 * can be copied. */
typedef struct
{
  const char *charset;   /* NULL for UTF-8 */
  const char *mark;      /* the byte order mark, or "" */
  const char *final_end; /* the line end of the last line, or "" */
  gboolean ends_lines_at_cr;
} HlSourceForm;

/* Returns valid UTF-8. `path` tells the language. */
char *hl_source_text_decode (GBytes *bytes, const char *path, HlSourceForm *form);
/* Fails if the text has gained a character that the file's encoding lacks. */
GBytes *hl_source_text_encode (const char *text, const HlSourceForm *form, GError **error);

/* Returns what to put into the text for something typed or pasted; each line feed without a
 * carriage return becomes `line_end`. */
char *hl_source_text_adapt (const char *typed,
                            gsize length,
                            const char *line_end,
                            const HlSourceForm *form);

G_END_DECLS
