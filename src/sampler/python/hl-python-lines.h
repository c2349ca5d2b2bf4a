/* The table of a code object that gives the line of each instruction. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Decodes the table of version 3.`minor`, which may hold any bytes. */
GArray *hl_python_lines_decode (guint minor, const guint8 *table, gsize size, guint32 first_line);
/* `offset` counts bytes of bytecode. Returns 0 for an instruction without a line. */
guint32 hl_python_lines_find (const GArray *lines, guint64 offset);

G_END_DECLS
