/* Makes a regular expression for lines of one kind, from two examples that differ. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The pattern has the whole words with which both lines begin and end. Any padding will do in them,
 * and any number unless `keeps_numbers`. Returns NULL if they share no word, as the pattern would
 * then match the very figures that are to be checked. The lines have no space at their ends. */
char *hl_line_pattern_new (const char *a, const char *b, gboolean keeps_numbers);

G_END_DECLS
