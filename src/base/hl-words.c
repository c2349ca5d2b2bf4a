/* Joins and splits words by GLib's rules of shell quoting. */

#include "base/hl-words.h"

#include <string.h>

/* Matches a tilde before a slash at the start of a word or a value, unless it is quoted. */
#define HOME_PATTERN                                                                               \
  "(?:'[^']*'|\"(?:\\\\.|[^\"\\\\])*+\"|\\\\.~?)(*SKIP)(*FAIL)|(?<![^\\s=])~(?=/)"

char *
hl_words_join (const char *const *words)
{
  GString *line;

  g_return_val_if_fail (words != NULL, NULL);

  line = g_string_new (NULL);
  for (guint i = 0; words[i]; i++)
    {
      size_t plain = strspn (words[i], G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_");
      g_autofree char *quoted = g_shell_quote (words[i]);

      g_string_append (line, i ? " " : "");
      g_string_append (line, plain && !words[i][plain] ? words[i] : quoted);
    }
  return g_string_free (line, FALSE);
}

GStrv
hl_words_split (const char *text)
{
  g_autoptr (GRegex) pattern = g_regex_new (HOME_PATTERN, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autofree char *home = g_shell_quote (g_get_home_dir ());
  g_autofree char *expanded = NULL;
  GStrv words = NULL;

  g_return_val_if_fail (text != NULL, NULL);

  if (!*text)
    return g_new0 (char *, 1);
  expanded = g_regex_replace_literal (pattern, text, -1, 0, home, 0, NULL);
  g_shell_parse_argv (expanded ? expanded : text, NULL, &words, NULL);
  return words;
}
