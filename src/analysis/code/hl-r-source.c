/* Finds the ends of R's expressions by their brackets and line ends. */

#include "analysis/code/hl-r-source.h"

#include <string.h>

/* An expression that ends a line with one of these goes on in the next. */
#define OPERATORS "+-*/^<>=!&|~%$@:?"

static gboolean
is_name_character (char c)
{
  return g_ascii_isalnum (c) || c == '.' || c == '_' || (guchar) c >= 0x80;
}

static gboolean
starts_with_word (const char *p, const char *word)
{
  gsize length = strlen (word);

  return strncmp (p, word, length) == 0 && !is_name_character (p[length]);
}

static const char *
skip_space (const char *p)
{
  return p + strspn (p, " \t\n");
}

/* `quote` is the opening one. Returns the closing one, or the end of the text. */
static char *
blank_string (char *quote)
{
  gboolean is_escaped = FALSE;
  char *p;

  for (p = quote + 1; *p && (is_escaped || *p != *quote); p++)
    {
      is_escaped = !is_escaped && *p == '\\';
      if (*p != '\n')
        *p = ' ';
    }
  return p;
}

char *
hl_r_source_to_code (const char *const *lines)
{
  char *code = g_strjoinv ("\n", (char **) lines);
  char *p = code;

  while (*(p += strcspn (p, "#\"'`")))
    if (*p == '#')
      memset (p, ' ', strcspn (p, "\n"));
    else
      {
        p = blank_string (p);
        p += *p != '\0';
      }
  return code;
}

/* `p` is at an opening bracket. Returns what follows its partner. */
static const char *
skip_brackets (const char *p)
{
  gsize depth = 0;

  while (*(p += strcspn (p, "([{}])")))
    {
      if (strchr ("([{", *p++))
        depth++;
      else if (--depth == 0)
        break;
    }
  return p;
}

/* If `p` is at a keyword that a body follows, returns the end of its head; otherwise NULL. */
static const char *
skip_head (const char *p)
{
  static const char *const with_brackets[] = { "for", "while", "if", "function" };
  const char *bracket = *p == '\\' ? p + 1 : NULL;

  if (starts_with_word (p, "repeat"))
    return p + strlen ("repeat");
  if (starts_with_word (p, "else"))
    return p + strlen ("else");
  for (guint i = 0; i < G_N_ELEMENTS (with_brackets); i++)
    if (starts_with_word (p, with_brackets[i]))
      bracket = skip_space (p + strlen (with_brackets[i]));
  return bracket && *bracket == '(' ? skip_brackets (bracket) : NULL;
}

const char *
hl_r_source_skip_expression (const char *start)
{
  const char *p = skip_space (start);

  while (*p && !strchr (")]},;", *p))
    {
      const char *body = skip_head (p);

      if (body)
        p = skip_space (body);
      else if (*p == '\n')
        {
          if (!starts_with_word (skip_space (p), "else"))
            break;
          p = skip_space (p);
        }
      else if (strchr ("([{", *p))
        p = skip_brackets (p);
      else if (strchr (OPERATORS, *p))
        p = skip_space (p + 1);
      else if (is_name_character (*p))
        while (is_name_character (*p))
          p++;
      else
        p++;
    }
  return p;
}

HlRSpan
hl_r_source_find_statement (const char *code, guint32 line)
{
  HlRSpan span = { .start = code };
  const char *brace;

  for (guint32 i = 1; i < line && *span.start; i++)
    {
      span.start = strchrnul (span.start, '\n');
      span.start += *span.start != '\0';
    }
  span.end = hl_r_source_skip_expression (span.start);
  while (*span.end && *span.end != '\n')
    span.end = span.end[1] == '\n' ? span.end + 1 : hl_r_source_skip_expression (span.end + 1);
  brace = memchr (span.start, '{', span.end - span.start);
  if (brace)
    span.end = MIN (span.end, strchrnul (brace, '\n'));
  return span;
}

gboolean
hl_r_source_find_loop (const char *code, const char *position, HlRSpan *body)
{
  for (gsize i = position - code; i-- > 0;)
    {
      const char *p = code + i;
      gboolean is_loop = starts_with_word (p, "for") || starts_with_word (p, "while")
                         || starts_with_word (p, "repeat");

      if ((i > 0 && is_name_character (p[-1]))
          || !(is_loop || *p == '\\' || starts_with_word (p, "function")))
        continue;
      body->start = skip_head (p);
      if (!body->start || body->start > position)
        continue;
      body->end = hl_r_source_skip_expression (body->start);
      if (position < body->end)
        return is_loop;
    }
  return FALSE;
}
