/* Looks at the words that are outside comments, strings and brackets. */

#include "symbols/hl-java-outline.h"

#include <string.h>

static const char *const class_keywords[] = { "class",  "interface", "enum", "record",
                                              "object", "trait",     NULL };

static const char *
skip_past (const char *text, const char *end)
{
  const char *found = strstr (text, end);

  return found ? found + strlen (end) : text + strlen (text);
}

/* Returns `text` itself unless a comment, a string or a character starts there. */
static const char *
skip_non_code (const char *text)
{
  char quote = *text;

  if (g_str_has_prefix (text, "//"))
    return text + strcspn (text, "\r\n");
  if (g_str_has_prefix (text, "/*"))
    return skip_past (text + 2, "*/");
  if (g_str_has_prefix (text, "\"\"\""))
    return skip_past (text + 3, "\"\"\"");
  if (quote != '"' && quote != '\'')
    return text;
  for (text++; *text && *text != quote && *text != '\n'; text++)
    if (text[0] == '\\' && text[1])
      text++;
  return *text ? text + 1 : text;
}

/* With its dots, so that "Foo.class" is no keyword. */
static gsize
measure_word (const char *text)
{
  gsize length = 0;

  while (g_ascii_isalnum (text[length]) || (guint8) text[length] >= 0x80
         || (text[length] && strchr ("_$.", text[length])))
    length++;
  return length;
}

static guint32
count_lines (const char *text)
{
  guint32 n_lines = 1;

  for (; *text; text++)
    if (text[1] && (text[0] == '\n' || (text[0] == '\r' && text[1] != '\n')))
      n_lines++;
  return n_lines;
}

HlJavaOutline
hl_java_outline_read (const char *text)
{
  HlJavaOutline self = { .classes = g_ptr_array_new_with_free_func (g_free),
                         .n_lines = count_lines (text) };
  GString *package = g_string_new (NULL);
  g_autofree char *before = g_strdup ("");
  int depth = 0;

  if (g_str_has_prefix (text, "\xef\xbb\xbf"))
    text += strlen ("\xef\xbb\xbf");
  while (*text)
    {
      const char *code = skip_non_code (text);
      gsize length = measure_word (text);
      char *word;

      if (code != text)
        {
          text = code;
          continue;
        }
      depth += (*text == '{' || *text == '(') - (*text == '}' || *text == ')');
      if (length > 0 && depth == 0)
        {
          word = g_strndup (text, length);
          /* Scala may name its package in several clauses, and has a "package object". */
          if (g_str_equal (before, "package") && !g_str_equal (word, "object"))
            g_string_append_printf (package, "%s/", word);
          else if (g_strv_contains (class_keywords, before))
            g_ptr_array_add (self.classes, g_strdup (word));
          self.has_main |= g_str_equal (before, "void") && g_str_equal (word, "main");
          g_free (before);
          before = word;
        }
      text += MAX (length, 1);
    }
  self.package = g_strdelimit (g_string_free (package, FALSE), ".", '/');
  return self;
}

void
hl_java_outline_clear (HlJavaOutline *self)
{
  g_clear_pointer (&self->package, g_free);
  g_clear_pointer (&self->classes, g_ptr_array_unref);
}
