/* Command lines as lists of words, quoted as in a shell. Only "~/" is expanded. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Quotes only the words that need it. */
char *hl_words_join (const char *const *words);
/* Returns NULL if a quote is left open. */
GStrv hl_words_split (const char *text);

G_END_DECLS
