#include "run/prove/hl-check-rules.h"

#include <fnmatch.h>
#include <glib/gi18n.h>
#include <math.h>

#include "base/hl-error.h"

#define MAX_QUOTED_BYTES 200
/* A pattern keeps so much of each end of a line. */
#define MAX_PATTERN_BYTES 60
/* A progress bar has carriage returns within its line. */
#define LINE_FLAGS (G_REGEX_RAW | G_REGEX_DOTALL)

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
  GStrv found = hl_run_split_words (text);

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
  *self =
      (HlCheckRules){ .ignored_files = g_new0 (char *, 1), .checked_files = g_new0 (char *, 1) };
  return read_words (config->check_files, &self->checked_files, error)
         && read_words (config->ignore_files, &self->ignored_files, error)
         && read_tolerance (config->tolerance, &self->tolerance, error)
         && (!*config->ignore
             || (self->ignored_lines = g_regex_new (config->ignore, LINE_FLAGS, 0, error)));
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
  g_autofree char *last = g_path_get_basename (name);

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

typedef struct
{
  const char *start; /* of the line, which takes in its end */
  const char *end;
  const char *limit;
  guint number;
} Lines;

static gboolean
next_line (Lines *lines, const HlCheckRules *rules)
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
  while (rules->ignored_lines
         && g_regex_match_full (rules->ignored_lines, lines->start, lines->end - lines->start, 0, 0,
                                NULL, NULL));
  return TRUE;
}

static Lines
start_lines (GBytes *bytes)
{
  gsize length;
  const char *text = g_bytes_get_data (bytes, &length);

  return (Lines){ text, text, text + length };
}

GBytes *
hl_check_rules_filter (const HlCheckRules *self, GBytes *text)
{
  GString *kept;

  if (!self->ignored_lines)
    return g_bytes_ref (text);
  kept = g_string_new (NULL);
  for (Lines lines = start_lines (text); next_line (&lines, self);)
    g_string_append_len (kept, lines.start, lines.end - lines.start);
  return g_string_free_to_bytes (kept);
}

static gboolean
starts_number (const char *text)
{
  text += *text == '-' || *text == '+';
  return g_ascii_isdigit (text[*text == '.']);
}

/* With a tolerance, numbers may be padded differently too. The lines end before any NUL does. */
static gboolean
lines_agree (const Lines *a, const Lines *b, double tolerance)
{
  const char *p = a->start, *q = b->start;

  while (p < a->end && q < b->end)
    if (tolerance > 0 && starts_number (p + strspn (p, " ")) && starts_number (q + strspn (q, " ")))
      {
        double x = g_ascii_strtod (p, (char **) &p), y = g_ascii_strtod (q, (char **) &q);

        if (x != y && !(fabs (x - y) <= tolerance * MAX (fabs (x), fabs (y))))
          return FALSE;
      }
    else if (*p++ != *q++)
      return FALSE;
  return p == a->end && q == b->end;
}

static char *
quote_line (const Lines *lines)
{
  if (lines->start == lines->limit)
    return g_strdup (_ ("(the end)"));
  return g_strchomp (
      g_utf8_make_valid (lines->start, MIN (lines->end - lines->start, MAX_QUOTED_BYTES)));
}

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

/* Keeps the whole words with which both lines begin and end. Without any, the pattern would match
 * the very figures that are to be checked. */
static char *
generalise (const Lines *before, const Lines *after, gboolean keeps_numbers)
{
  g_autofree char *a = g_strchomp (g_strndup (before->start, before->end - before->start));
  g_autofree char *b = g_strchomp (g_strndup (after->start, after->end - after->start));
  gsize a_length = strlen (a), b_length = strlen (b), shorter = MIN (a_length, b_length);
  gsize n_first = 0, n_last = 0;
  GString *pattern;

  while (n_first < MIN (shorter, MAX_PATTERN_BYTES) && a[n_first] == b[n_first])
    n_first++;
  while (n_first > 0 && is_in_word (a[n_first - 1]))
    n_first--;
  while (n_last < MIN (shorter - n_first, MAX_PATTERN_BYTES)
         && a[a_length - 1 - n_last] == b[b_length - 1 - n_last])
    n_last++;
  /* A unit that stands right behind its number, as in "12ms", is a word of its own. */
  while (n_last > 0 && is_in_word (a[a_length - n_last])
         && !(is_letter (a[a_length - n_last]) && n_last < a_length
              && g_ascii_isdigit (a[a_length - n_last - 1])))
    n_last--;
  if (!g_utf8_validate (a, -1, NULL)
      || (!has_letter (a, n_first) && !has_letter (a + a_length - n_last, n_last)))
    return NULL;
  pattern = g_string_new ("^");
  append_alike (pattern, a, n_first, keeps_numbers);
  g_string_append (pattern, ".*");
  append_alike (pattern, a + a_length - n_last, n_last, keeps_numbers);
  if (n_last > 0)
    g_string_append (pattern, "\\s*$");
  return g_string_free (pattern, FALSE);
}

static guint
count_matches (const char *pattern, GBytes *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, LINE_FLAGS, 0, NULL);
  guint n_matches = 0;

  for (Lines lines = start_lines (text); regex && next_line (&lines, &(HlCheckRules){ 0 });)
    n_matches += g_regex_match_full (regex, lines.start, lines.end - lines.start, 0, 0, NULL, NULL);
  return n_matches;
}

/* A line such as "Packed 3210 bytes in 78 ms" also has a figure that must stay in view. Only where
 * there are several of a kind, as for each step of a loop, do its other numbers not count. */
static char *
suggest_pattern (const Lines *before, const Lines *after, GBytes *text)
{
  g_autofree char *loose = generalise (before, after, FALSE);

  return loose && count_matches (loose, text) == 1 ? generalise (before, after, TRUE)
                                                   : g_steal_pointer (&loose);
}

char *
hl_check_rules_find_difference (const HlCheckRules *self,
                                GBytes *before,
                                GBytes *after,
                                char **pattern)
{
  Lines a = start_lines (before), b = start_lines (after);
  g_autofree char *was = NULL;
  g_autofree char *is = NULL;
  gboolean has_a, has_b;

  do
    {
      has_a = next_line (&a, self);
      has_b = next_line (&b, self);
    }
  while (has_a && has_b && lines_agree (&a, &b, self->tolerance));
  *pattern = has_a && has_b ? suggest_pattern (&a, &b, after) : NULL;
  if (!has_a && !has_b)
    return NULL;
  was = quote_line (&a);
  is = quote_line (&b);
  /* Translators: a line's number, and its text before and after */
  return g_strdup_printf (_ ("Line %u was “%s”, and is now “%s”."), b.number + !has_b, was, is);
}

HlIgnoring
hl_ignoring_for_file (const char *name, gboolean is_numbered)
{
  GString *pattern = g_string_new (NULL);

  while (*name)
    if (is_numbered && g_ascii_isdigit (*name))
      {
        g_string_append_c (pattern, '*');
        name += strspn (name, G_CSET_DIGITS);
      }
    else
      {
        if (strchr ("\\*?[", *name))
          g_string_append_c (pattern, '\\');
        g_string_append_c (pattern, *name++);
      }
  return (HlIgnoring){ .key = "ignore-files", .value = g_string_free (pattern, FALSE) };
}

HlIgnoring
hl_ignoring_for_lines (char *pattern)
{
  return (HlIgnoring){ .key = "ignore", .value = pattern };
}

void
hl_ignoring_clear (HlIgnoring *self)
{
  self->key = NULL;
  g_clear_pointer (&self->value, g_free);
}

static gboolean
is_of_lines (const HlIgnoring *self)
{
  return g_str_equal (self->key, "ignore");
}

static char *
quote_word (const char *word)
{
  return hl_run_join_words ((const char *[]){ word, NULL });
}

/* What the field gains. */
static char *
dup_addition (const HlIgnoring *self)
{
  return is_of_lines (self) ? g_strdup (self->value) : quote_word (self->value);
}

static const char *
get_separator (const HlIgnoring *self)
{
  return is_of_lines (self) ? "|" : " ";
}

gboolean
hl_ignoring_is_applied (const HlIgnoring *self, const HlRunConfig *config)
{
  const char *separator = get_separator (self);
  g_autofree char *addition = dup_addition (self);
  g_autofree char *wanted = g_strconcat (separator, addition, separator, NULL);
  g_autofree char *field =
      g_strconcat (separator, hl_run_config_get (config, self->key), separator, NULL);

  return strstr (field, wanted) != NULL;
}

void
hl_ignoring_apply (const HlIgnoring *self, HlRunConfig *config)
{
  const char *old = hl_run_config_get (config, self->key);
  g_autofree char *addition = dup_addition (self);
  g_autofree char *both = g_strconcat (old, *old ? get_separator (self) : "", addition, NULL);

  if (!hl_ignoring_is_applied (self, config))
    hl_run_config_set (config, self->key, both);
}

char *
hl_ignoring_dup_label (const HlIgnoring *self)
{
  g_autofree char *name = g_filename_display_basename (self->value);

  return is_of_lines (self) ? g_strdup (_ ("Ignore Such Lines"))
                            /* Translators: a file's name */
                            : g_strdup_printf (_ ("Ignore %s"), name);
}

char *
hl_ignoring_dup_option (const HlIgnoring *self)
{
  g_autofree char *addition = dup_addition (self);
  /* Most patterns need only the shell's quotes, and not the field's within them. */
  g_autofree char *word = quote_word (strpbrk (self->value, " '\"\\#") ? addition : self->value);
  g_autofree char *valid = g_utf8_make_valid (word, -1);

  return g_strdup_printf ("--%s %s", self->key, valid);
}
