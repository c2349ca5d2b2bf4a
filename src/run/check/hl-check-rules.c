/* Reads the rules from a configuration, and walks two texts line by line under them. */

#include "run/check/hl-check-rules.h"

#include <fnmatch.h>
#include <glib/gi18n.h>
#include <math.h>

#include "base/hl-error.h"
#include "run/check/hl-line-pattern.h"
#include "run/host/hl-host.h"

#define MAX_QUOTED_BYTES 200
/* What R's system.time() prints. */
#define R_TIMES_HEADING "^\\s*user\\s+system\\s+elapsed\\s*$"
#define R_TIMES "^\\s*[0-9.]+\\s+[0-9.]+\\s+[0-9.]+\\s*$"
/* "." must match a carriage return too, as a progress bar has those within its line. */
#define LINE_FLAGS (G_REGEX_RAW | G_REGEX_DOTALL)

/* Accepts a decimal comma, and a percentage. */
static gboolean
read_tolerance (const char *text, double *tolerance, GError **error)
{
  g_autofree char *number = g_strdelimit (g_strdup (text), ",", '.');
  char *end;
  double value = g_ascii_strtod (number, &end);

  if (g_str_equal (g_strstrip (end), "%"))
    value /= 100;
  else if (*end)
    value = NAN;
  if (value >= 0)
    *tolerance = value;
  else
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 _ ("A tolerance is a number such as 1e-6, not “%s”"), text);
  return value >= 0;
}

static gboolean
read_words (const char *text, GStrv *words, GError **error)
{
  GStrv found = hl_words_split (text);

  if (!found)
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("Cannot split “%s” into words"), text);
      return FALSE;
    }
  g_strfreev (*words);
  *words = found;
  return TRUE;
}

gboolean
hl_check_rules_init (HlCheckRules *self, const HlRunConfig *config, GError **error)
{
  g_return_val_if_fail (self != NULL && config != NULL, FALSE);

  *self =
      (HlCheckRules){ .ignored_files = g_new0 (char *, 1), .checked_files = g_new0 (char *, 1) };
  if (!read_words (config->check_files, &self->checked_files, error)
      || !read_words (config->ignore_files, &self->ignored_files, error)
      || !read_tolerance (config->tolerance, &self->tolerance, error))
    return FALSE;
  if (!*config->ignore)
    return TRUE;
  self->ignored_lines = g_regex_new (config->ignore, LINE_FLAGS, 0, error);
  return self->ignored_lines != NULL;
}

void
hl_check_rules_clear (HlCheckRules *self)
{
  g_clear_pointer (&self->ignored_lines, g_regex_unref);
  g_clear_pointer (&self->ignored_files, g_strfreev);
  g_clear_pointer (&self->checked_files, g_strfreev);
}

/* A pattern may name the file, a folder above it, or the last part of its path. */
gboolean
hl_check_rules_ignore_file (const HlCheckRules *self, const char *name)
{
  g_autofree char *last = NULL;

  g_return_val_if_fail (self != NULL && name != NULL, FALSE);

  last = g_path_get_basename (name);
  for (GStrv word = self->ignored_files; *word; word++)
    {
      g_autofree char *pattern = g_strdup (g_str_has_prefix (*word, "./") ? *word + 2 : *word);

      if (g_str_has_suffix (pattern, "/"))
        pattern[strlen (pattern) - 1] = '\0';
      if (fnmatch (pattern, name, FNM_LEADING_DIR) == 0 || fnmatch (pattern, last, 0) == 0)
        return TRUE;
    }
  return FALSE;
}

/* A place in a text: one line, with its line break. */
typedef struct
{
  const char *start;
  const char *end;
  const char *limit; /* the end of the text */
  guint number;      /* from 1, counting ignored lines too */
} Lines;

static gboolean
line_matches (const Lines *lines, const GRegex *regex)
{
  return g_regex_match_full (regex, lines->start, lines->end - lines->start, 0, 0, NULL, NULL);
}

/* Steps to the next line that counts. `ignored` may be NULL. */
static gboolean
next_line (Lines *lines, const GRegex *ignored)
{
  do
    {
      lines->start = lines->end;
      if (lines->start == lines->limit)
        return FALSE;
      lines->end = memchr (lines->start, '\n', lines->limit - lines->start);
      lines->end = lines->end ? lines->end + 1 : lines->limit;
      lines->number++;
    }
  while (ignored && line_matches (lines, ignored));
  return TRUE;
}

static Lines
start_lines (GBytes *bytes)
{
  gsize length;
  const char *text = g_bytes_get_data (bytes, &length);

  return (Lines){ .start = text, .end = text, .limit = text + length };
}

GBytes *
hl_check_rules_filter (const HlCheckRules *self, GBytes *text)
{
  GString *kept;

  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  if (!self->ignored_lines)
    return g_bytes_ref (text);
  kept = g_string_new (NULL);
  for (Lines lines = start_lines (text); next_line (&lines, self->ignored_lines);)
    g_string_append_len (kept, lines.start, lines.end - lines.start);
  return g_string_free_to_bytes (kept);
}

/* Whether a number follows, after any spaces. */
static gboolean
starts_number (const char *text)
{
  while (*text == ' ')
    text++;
  if (*text == '-' || *text == '+')
    text++;
  if (*text == '.')
    text++;
  return g_ascii_isdigit (*text);
}

static gboolean
numbers_agree (double x, double y, double tolerance)
{
  return x == y || fabs (x - y) <= tolerance * MAX (fabs (x), fabs (y));
}

/* With a tolerance, numbers may be padded differently too. Each text is followed by a NUL, so
 * reading a number cannot run past its end. */
static gboolean
lines_agree (const Lines *a, const Lines *b, double tolerance)
{
  const char *p = a->start, *q = b->start;

  while (p < a->end && q < b->end)
    if (tolerance > 0 && starts_number (p) && starts_number (q))
      {
        double x = g_ascii_strtod (p, (char **) &p);
        double y = g_ascii_strtod (q, (char **) &q);

        if (!numbers_agree (x, y, tolerance))
          return FALSE;
      }
    else if (*p++ != *q++)
      return FALSE;
  return p == a->end && q == b->end;
}

static char *
quote_line (const Lines *lines)
{
  g_autofree char *plain = NULL;

  if (lines->start == lines->limit)
    return g_strdup (_ ("(the end)"));
  plain = hl_host_strip_styles (lines->start, lines->end - lines->start);
  return g_strchomp (g_utf8_make_valid (plain, MIN (strlen (plain), MAX_QUOTED_BYTES)));
}

static guint
count_matches (const char *pattern, GBytes *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, LINE_FLAGS, 0, NULL);
  guint n_matches = 0;

  if (!regex)
    return 0;
  for (Lines lines = start_lines (text); next_line (&lines, NULL);)
    if (line_matches (&lines, regex))
      n_matches++;
  return n_matches;
}

/* A line such as "Packed 3210 bytes in 78 ms" also has a figure that must stay in view. Only where
 * there are several of a kind, as for each step of a loop, do its other numbers not count. */
static char *
suggest_pattern (const Lines *before, const Lines *after, GBytes *text)
{
  g_autofree char *a = g_strchomp (g_strndup (before->start, before->end - before->start));
  g_autofree char *b = g_strchomp (g_strndup (after->start, after->end - after->start));
  g_autofree char *loose = hl_line_pattern_new (a, b, FALSE);

  /* A line of bare numbers is usually a result, so there must be no others than the times. */
  if (g_regex_match_simple (R_TIMES, a, LINE_FLAGS, 0)
      && g_regex_match_simple (R_TIMES, b, LINE_FLAGS, 0)
      && count_matches (R_TIMES, text) == count_matches (R_TIMES_HEADING, text))
    return g_strdup (R_TIMES);
  if (loose && count_matches (loose, text) == 1)
    return hl_line_pattern_new (a, b, TRUE);
  return g_steal_pointer (&loose);
}

char *
hl_check_rules_find_difference (const HlCheckRules *self,
                                GBytes *before,
                                GBytes *after,
                                char **pattern)
{
  Lines a, b;
  g_autofree char *was = NULL;
  g_autofree char *is = NULL;
  gboolean has_a, has_b;

  g_return_val_if_fail (self != NULL && before != NULL && after != NULL && pattern != NULL, NULL);

  a = start_lines (before);
  b = start_lines (after);
  do
    {
      has_a = next_line (&a, self->ignored_lines);
      has_b = next_line (&b, self->ignored_lines);
    }
  while (has_a && has_b && lines_agree (&a, &b, self->tolerance));
  *pattern = has_a && has_b ? suggest_pattern (&a, &b, after) : NULL;
  if (!has_a && !has_b)
    return NULL;
  was = quote_line (&a);
  is = quote_line (&b);
  /* Translators: a line's number, and its text before and after */
  return g_strdup_printf (_ ("Line %u was “%s”, and is now “%s”."), has_b ? b.number : b.number + 1,
                          was, is);
}
