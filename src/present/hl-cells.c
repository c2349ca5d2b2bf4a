/* Quotes a cell as RFC 4180 does, and puts an apostrophe before what would be run as a formula. */

#include "present/hl-cells.h"

#include <string.h>

void
hl_append_text_cell (GString *out, const char *text, char separator)
{
  const char special[] = { separator, '"', '\n', '\r', '\0' };
  gboolean needs_quotes;
  char first;

  g_return_if_fail (out != NULL && text != NULL);

  needs_quotes = strpbrk (text, special) != NULL;
  first = text[strspn (text, " ")];
  if (needs_quotes)
    g_string_append_c (out, '"');
  if (first != '\0' && strchr ("=+-@\t\r", first))
    g_string_append_c (out, '\'');
  for (const char *p = text; *p; p++)
    {
      if (*p == '"')
        g_string_append_c (out, '"');
      g_string_append_c (out, *p);
    }
  if (needs_quotes)
    g_string_append_c (out, '"');
}
