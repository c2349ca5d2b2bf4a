/* Backslashes would not do: forges look for @name, #1, addresses and :emoji: in the rendered text,
 * and pass over nothing but code. */

#include "cli/hl-markdown.h"

#include <string.h>

/* What has a meaning anywhere in a line: markup and references, addresses, emoji. */
#define INLINE_MARKUP "[][\\\\`*_<>|&~@#$!]|://|www\\.|GH-\\d|:[\\w+-]+:"
/* The words that make a list or a rule of a line that they start. */
#define BLOCK_MARKUP "^([-+=]+|\\d+[.)])$"

static void
append_code (GString *out, const char *text)
{
  g_autoptr (GString) fence = g_string_new ("`");
  /* A space on each side is dropped, and keeps the text's own backticks apart from the fence. */
  const char *padding = strchr (text, '`') ? " " : "";

  while (strstr (text, fence->str))
    g_string_append_c (fence, '`');
  g_string_append_printf (out, "%s%s%s%s%s", fence->str, padding, text, padding, fence->str);
}

char *
hl_markdown_quote_prose (const char *text)
{
  g_auto (GStrv) words = g_strsplit_set (text, " \t", -1);
  GString *out = g_string_new (NULL);

  for (guint i = 0; words[i]; i++)
    {
      if (i > 0)
        g_string_append_c (out, ' ');
      if (g_regex_match_simple (INLINE_MARKUP, words[i], G_REGEX_CASELESS, 0)
          || (i == 0 && g_regex_match_simple (BLOCK_MARKUP, words[i], 0, 0)))
        append_code (out, words[i]);
      else
        g_string_append (out, words[i]);
    }
  return g_string_free (out, FALSE);
}

void
hl_markdown_append_cell (GString *out, const char *text, gboolean is_code)
{
  g_autofree char *prose = is_code ? NULL : hl_markdown_quote_prose (text);
  g_autoptr (GString) cell = g_string_new (prose);

  if (is_code && *text)
    append_code (cell, text);
  /* A bar ends a cell even within code. */
  g_string_replace (cell, "|", "\\|", 0);
  g_string_append_printf (out, "| %s ", cell->str);
}
