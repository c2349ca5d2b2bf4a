/* As much of R's syntax as findings need: where statements and loops start and end.
 *
 * "Code" is source in which comments and the insides of strings are blanked out, so that a search
 * finds nothing in them. The other functions take that, and return parts of it. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  const char *start;
  const char *end;
} HlRSpan;

/* Joins the lines, and returns their code. */
char *hl_r_source_to_code (const char *const *lines);

/* From the start of a line to the end of its last statement, without the lines within braces, which
 * are statements of their own. It is empty if there is no such line. */
HlRSpan hl_r_source_find_statement (const char *code, guint32 line);
/* The end of the expression that starts at `start`. */
const char *hl_r_source_skip_expression (const char *start);
/* Finds the body of the innermost loop around `position`, within the same function. */
gboolean hl_r_source_find_loop (const char *code, const char *position, HlRSpan *body);

G_END_DECLS
