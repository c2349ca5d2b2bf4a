/* Small steps for reading text. Each stops at a NUL. */

#pragma once

#include <string.h>

#include "model/hl-profile.h"

G_BEGIN_DECLS

static inline gboolean
hl_is_digit (char c)
{
  return (guchar) (c - '0') < 10;
}

static inline gboolean
hl_is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static inline const char *
hl_skip_blanks (const char *p)
{
  while (hl_is_blank (*p))
    p++;
  return p;
}

/* Returns `end`, moved back over blanks and carriage returns. */
static inline const char *
hl_trim_end (const char *start, const char *end)
{
  while (end > start && (hl_is_blank (end[-1]) || end[-1] == '\r'))
    end--;
  return end;
}

/* The scanners move `*cursor` past what they read. They fail, and leave it, if there is no such
 * number or it does not fit. */
static inline gboolean
hl_scan_decimal (const char **cursor, guint64 *value)
{
  const char *p = *cursor;
  guint64 sum = 0;

  for (; hl_is_digit (*p); p++)
    if (G_UNLIKELY (__builtin_mul_overflow (sum, 10, &sum)
                    || __builtin_add_overflow (sum, *p - '0', &sum)))
      return FALSE;
  if (p == *cursor)
    return FALSE;
  *cursor = p;
  *value = sum;
  return TRUE;
}

static inline gboolean
hl_scan_hex (const char **cursor, guint64 *value)
{
  const char *p = *cursor;
  guint64 sum = 0;

  for (; g_ascii_isxdigit (*p); p++)
    {
      if (sum >> 60)
        return FALSE;
      /* A digit's value is its low four bits. A letter, which has bit 6 set, is worth 9 more. */
      sum = sum << 4 | ((*p & 15) + 9 * (*p >> 6));
    }
  if (p == *cursor)
    return FALSE;
  *cursor = p;
  *value = sum;
  return TRUE;
}

/* Reads "12", "12.5" or "12,5" as a whole number of 10^-decimals, dropping further digits. */
static inline gboolean
hl_scan_fixed (const char **cursor, guint decimals, gint64 *value)
{
  const char *p = *cursor;
  guint64 sum;

  if (!hl_scan_decimal (&p, &sum))
    return FALSE;
  if ((*p == '.' || *p == ',') && hl_is_digit (p[1]))
    p++;
  for (guint i = 0; i < decimals; i++)
    {
      int digit = 0;

      if (hl_is_digit (*p))
        digit = *p++ - '0';
      if (__builtin_mul_overflow (sum, 10, &sum) || __builtin_add_overflow (sum, digit, &sum))
        return FALSE;
    }
  while (hl_is_digit (*p))
    p++;
  if (sum > G_MAXINT64)
    return FALSE;
  *cursor = p;
  *value = (gint64) sum;
  return TRUE;
}

/* Moves past `word`, in any letter case, if it is next. */
static inline gboolean
hl_scan_word (const char **cursor, const char *word)
{
  gsize length = strlen (word);

  if (g_ascii_strncasecmp (*cursor, word, length) != 0)
    return FALSE;
  *cursor += length;
  return TRUE;
}

/* Steps through the lines of a prefix. Returns the next one, without the blanks around it, or NULL.
 */
static inline const char *
hl_next_line (const char **cursor, const char **end)
{
  const char *line = hl_skip_blanks (*cursor);
  const char *stop = strchrnul (line, '\n');

  if (**cursor == '\0')
    return NULL;
  *cursor = *stop ? stop + 1 : stop;
  *end = hl_trim_end (line, stop);
  return line;
}

G_END_DECLS
