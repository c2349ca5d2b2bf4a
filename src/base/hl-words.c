/* Joins and splits words by GLib's rules of shell quoting. */

#include "base/hl-words.h"

#include <string.h>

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
  GStrv words = NULL;

  g_return_val_if_fail (text != NULL, NULL);

  if (!*text)
    return g_new0 (char *, 1);
  g_shell_parse_argv (text, NULL, &words, NULL);
  return words;
}
