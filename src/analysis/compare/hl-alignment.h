/* Lines of two versions of a text, side by side. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  int line[2]; /* from 0, in the text before and the text after; -1 where one has none */
  gboolean is_same;
} HlAlignedLine;

/* Returns an array of HlAlignedLine. Lines that differ only in the blanks around them count as the
 * same. */
GArray *hl_align_lines (const char *const *before, const char *const *after);

G_END_DECLS
