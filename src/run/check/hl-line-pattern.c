/* Keeps what two lines have in common at each end, cut back to whole words, with ".*" between. */

#include "run/check/hl-line-pattern.h"

#include <string.h>

/* A pattern keeps at most this much of each end of a line. */
#define MAX_END_BYTES 60

/* Appends a regular expression for a text, in which any padding will do; and any number, unless
 * `keeps_numbers`. */
static void
append_alike (GString *pattern, const char *text, gsize length, gboolean keeps_numbers)
{
  for (const char *p = text; p < text + length;)
    if (g_ascii_isdigit (*p) && !keeps_numbers)
      {
        g_string_append (pattern, "[0-9.]+");
        p += strspn (p, G_CSET_DIGITS ".");
      }
    else if (*p == ' ' || *p == '\t')
      {
        g_string_append (pattern, "\\s*");
        p += strspn (p, " \t");
      }
    else
      {
        if (strchr ("\\|()[]{}^$*+?.", *p))
          g_string_append_c (pattern, '\\');
        g_string_append_c (pattern, *p++);
      }
}

/* Bytes beyond ASCII count as letters, so that no character is cut in two. */
static gboolean
is_letter (char byte)
{
  return g_ascii_isalpha (byte) || (guchar) byte >= 0x80;
}

static gboolean
is_in_word (char byte)
{
  return is_letter (byte) || g_ascii_isdigit (byte) || byte == '.' || byte == '-';
}

static gboolean
has_letter (const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (is_letter (text[i]))
      return TRUE;
  return FALSE;
}

static gsize
measure_common_start (const char *a, const char *b, gsize most)
{
  gsize length = 0;

  while (length < most && a[length] == b[length])
    length++;
  while (length > 0 && is_in_word (a[length - 1]))
    length--;
  return length;
}

/* A unit that stands right behind its number, as in "12ms", is a word of its own. The last letters
 * of a hash, as in "f3c7a", are none: two hashes end alike only by chance. */
static gboolean
starts_unit (const char *line, const char *place)
{
  const char *number = place;

  while (number > line && g_ascii_isdigit (number[-1]))
    number--;
  return is_letter (*place) && number < place && (number == line || !is_letter (number[-1]));
}

/* Returns the place in `a` from which it ends as `b` does. */
static const char *
find_common_end (const char *a, const char *b, gsize most)
{
  const char *a_end = a + strlen (a);
  const char *p = a_end;
  const char *q = b + strlen (b);

  for (gsize length = 0; length < most && p[-1] == q[-1]; length++)
    {
      p--;
      q--;
    }
  while (p < a_end && is_in_word (*p) && !starts_unit (a, p))
    p++;
  return p;
}

char *
hl_line_pattern_new (const char *a, const char *b, gboolean keeps_numbers)
{
  gsize shorter, start_length;
  const char *end;
  GString *pattern;

  g_return_val_if_fail (a != NULL && b != NULL, NULL);

  if (!g_utf8_validate (a, -1, NULL))
    return NULL;
  shorter = MIN (strlen (a), strlen (b));
  start_length = measure_common_start (a, b, MIN (shorter, MAX_END_BYTES));
  end = find_common_end (a, b, MIN (shorter - start_length, MAX_END_BYTES));
  if (!has_letter (a, start_length) && !has_letter (end, strlen (end)))
    return NULL;

  /* ".*" takes any padding beside it. Left in the pattern, that would make matching quadratic. */
  while (start_length > 0 && strchr (" \t", a[start_length - 1]))
    start_length--;
  end += strspn (end, " \t");
  pattern = g_string_new ("^");
  append_alike (pattern, a, start_length, keeps_numbers);
  g_string_append (pattern, ".*");
  append_alike (pattern, end, strlen (end), keeps_numbers);
  if (*end)
    g_string_append (pattern, "\\s*$");
  return g_string_free (pattern, FALSE);
}
