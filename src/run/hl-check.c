#include "run/hl-check.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

#include "model/hl-error.h"
#include "run/hl-host.h"

/* Files are dated by a coarse clock. */
#define CLOCK_TICK_US 10000
#define MAX_QUOTED_BYTES 200
/* In place of a digest. */
#define UNWRITTEN "unwritten"

typedef struct
{
  GRegex *ignored; /* nullable */
  double tolerance;
} Rules;

static void
rules_clear (Rules *rules)
{
  g_clear_pointer (&rules->ignored, g_regex_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rules, rules_clear)

static gboolean
read_rules (Rules *rules, const HlRunConfig *config, GError **error)
{
  g_autofree char *number = g_strdelimit (g_strdup (config->tolerance), ",", '.');
  char *end;

  rules->tolerance = g_ascii_strtod (number, &end);
  if (g_str_equal (g_strstrip (end), "%"))
    rules->tolerance /= 100;
  else if (*end || !(rules->tolerance >= 0))
    {
      g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                   _ ("A tolerance is a number such as 1e-6, not “%s”"), config->tolerance);
      return FALSE;
    }
  return !*config->ignore || (rules->ignored = g_regex_new (config->ignore, G_REGEX_RAW, 0, error));
}

gboolean
hl_check_validate_rules (const HlRunConfig *config, GError **error)
{
  g_auto (Rules) rules = { 0 };
  g_auto (GStrv) files = hl_run_split_words (config->check_files);

  if (!files)
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID, _ ("Cannot split “%s” into words"),
                 config->check_files);
  return files && read_rules (&rules, config, error);
}

typedef struct
{
  const char *start; /* of the line, which takes in its end */
  const char *end;
  const char *limit;
  guint number;
} Lines;

static gboolean
next_line (Lines *lines, const Rules *rules)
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
  while (rules->ignored
         && g_regex_match_full (rules->ignored, lines->start, lines->end - lines->start, 0, 0, NULL,
                                NULL));
  return TRUE;
}

/* Returns whether the run wrote it. */
static gboolean
add_file (const char *name, const char *path, gint64 started_us, GString *text, GChecksum *digest)
{
  g_autofree char *heading = g_strdup_printf ("== %s\n", name);
  GStatBuf info;
  /* One that an earlier run left must not pass for this one's. */
  gboolean is_written = g_stat (path, &info) == 0 && S_ISREG (info.st_mode)
                        && info.st_ctim.tv_sec * G_USEC_PER_SEC + info.st_ctim.tv_nsec / 1000
                               >= started_us - CLOCK_TICK_US;
  FILE *file = is_written ? fopen (path, "rbe") : NULL;
  char buffer[1 << 16];
  gsize n = g_strlcpy (buffer, heading, sizeof buffer - 64);

  n = MIN (n, sizeof buffer - 65);
  if (!file)
    n += g_strlcpy (buffer + n, "(not written)\n", 64);
  do
    {
      g_checksum_update (digest, (const guchar *) buffer, n);
      if (text->len < HL_MAX_TRANSCRIPT_BYTES)
        g_string_append_len (text, buffer, n);
    }
  while (file && (n = fread (buffer, 1, sizeof buffer, file)) > 0);
  return file && fclose (file) == 0;
}

char *
hl_check_digest_result (const HlRunConfig *config,
                        gint64 started_us,
                        GString *text,
                        GChecksum *digest,
                        HlRepeat *repeat)
{
  g_auto (GStrv) files = hl_run_split_words (config->check_files);
  g_auto (Rules) rules = { 0 };
  const char *unwritten = NULL;

  if (*files)
    {
      g_string_truncate (text, 0);
      g_checksum_reset (digest);
    }
  for (GStrv name = files; *name; name++)
    {
      g_autofree char *path = hl_run_config_resolve (config, *name);

      if (!add_file (*name, path, started_us, text, digest))
        unwritten = *name;
    }
  if (read_rules (&rules, config, NULL) && rules.ignored && text->len < HL_MAX_TRANSCRIPT_BYTES)
    {
      g_checksum_reset (digest);
      for (Lines lines = { text->str, text->str, text->str + text->len };
           next_line (&lines, &rules);)
        g_checksum_update (digest, (const guchar *) lines.start, lines.end - lines.start);
    }
  g_strlcpy (repeat->digest, unwritten ? UNWRITTEN : g_checksum_get_string (digest),
             sizeof repeat->digest);
  return g_strdup (unwritten);
}

gboolean
hl_check_varies (const GArray *repeats)
{
  for (guint i = 1; i < repeats->len; i++)
    if (!g_str_equal (g_array_index (repeats, HlRepeat, i).digest,
                      g_array_index (repeats, HlRepeat, 0).digest))
      return TRUE;
  return FALSE;
}

char *
hl_check_dup_result_path (const char *run_path)
{
  return g_strconcat (run_path, ".result", NULL);
}

gboolean
hl_check_keep_result (const char *run_path, const GString *text, GError **error)
{
  g_autofree char *path = hl_check_dup_result_path (run_path);

  if (text)
    return g_file_set_contents_full (path, text->str, text->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                     0600, error);
  /* One that was left there belongs to the run that has just been replaced. */
  g_remove (path);
  return TRUE;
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

static GBytes *
load_result (const char *run_path)
{
  g_autofree char *path = run_path ? hl_check_dup_result_path (run_path) : NULL;
  char *text;
  gsize length;

  return path && g_file_test (path, G_FILE_TEST_IS_REGULAR)
                 && g_file_get_contents (path, &text, &length, NULL)
             ? g_bytes_new_take (text, length)
             : NULL;
}

static Lines
start_lines (GBytes *bytes)
{
  gsize length;
  const char *text = g_bytes_get_data (bytes, &length);

  return (Lines){ text, text, text + length };
}

/* Returns the first difference, or NULL. */
static char *
find_difference (GBytes *before, GBytes *after, const Rules *rules)
{
  Lines a = start_lines (before), b = start_lines (after);
  g_autofree char *was = NULL;
  g_autofree char *is = NULL;
  gboolean has_a, has_b;

  do
    {
      has_a = next_line (&a, rules);
      has_b = next_line (&b, rules);
    }
  while (has_a && has_b && lines_agree (&a, &b, rules->tolerance));
  if (!has_a && !has_b)
    return NULL;
  was = quote_line (&a);
  is = quote_line (&b);
  /* Translators: a line's number, and its text before and after */
  return g_strdup_printf (_ ("Line %u was “%s”, and is now “%s”."), b.number + !has_b, was, is);
}

static HlCheck
check_results (const GArray *before,
               const char *before_path,
               const GArray *after,
               const char *after_path,
               const HlRunConfig *config)
{
  gboolean is_of_files = *config->check_files != '\0';
  HlCheck same = { HL_RESULT_SAME, is_of_files ? _ ("same files") : _ ("same output") };
  g_autoptr (GBytes) was = load_result (before_path);
  g_autoptr (GBytes) is = load_result (after_path);
  g_autofree char *difference = NULL;
  g_auto (Rules) rules = { 0 };
  gboolean is_tolerant = read_rules (&rules, config, NULL) && rules.tolerance > 0;

  for (guint i = 0; i < after->len; i++)
    if (g_str_equal (g_array_index (after, HlRepeat, i).digest, UNWRITTEN))
      return (HlCheck){ HL_RESULT_DIFFERENT, _ ("a file to check was not written"),
                        g_strdup (config->check_files) };
  if (!hl_check_varies (after)
      && g_str_equal (((HlRepeat *) before->data)->digest, ((HlRepeat *) after->data)->digest))
    return same;
  if (was && is && !(difference = find_difference (was, is, &rules))
      && g_bytes_get_size (is) < HL_MAX_TRANSCRIPT_BYTES
      && (is_tolerant || !hl_check_varies (after)))
    return same;
  /* With a tolerance, digests vary by right, and the texts have spoken. */
  if (hl_check_varies (before) && !(is_tolerant && difference))
    return (HlCheck){ HL_RESULT_UNCHECKED, _ ("output not checked"),
                      g_strconcat (
                          _ ("The output varies even between repeats of the baseline. Say which "
                             "lines to ignore."),
                          difference ? " " : NULL, difference, NULL) };
  if (is_tolerant && before_path && after_path && !(was && is))
    difference = g_strdup_printf (_ ("The tolerance cannot be applied, as %s.result is missing."),
                                  was ? after_path : before_path);
  if (!difference && hl_check_varies (after))
    difference = g_strdup (_ ("It now varies between repeats."));
  return (HlCheck){ HL_RESULT_DIFFERENT,
                    is_of_files ? _ ("the files differ") : _ ("the output differs"),
                    g_steal_pointer (&difference) };
}

static char *
describe_status (gint64 status)
{
  return status < 0 ? g_strdup_printf (_ ("signal %d"), (int) -status)
                    : g_strdup_printf ("%d", (int) status);
}

static HlCheck
check_statuses (gint64 before, gint64 after)
{
  g_autofree char *was = describe_status (before);
  g_autofree char *is = describe_status (after);

  return (HlCheck){ HL_RESULT_DIFFERENT, _ ("the exit status differs"),
                    /* Translators: two exit statuses */
                    g_strdup_printf (_ ("It was %s, and is now %s."), was, is) };
}

HlCheck
hl_check_runs (GVariant *before, const char *before_path, GVariant *after, const char *after_path)
{
  g_autoptr (GArray) old = hl_run_list_repeats (before, "repeats");
  g_autoptr (GArray) new = hl_run_list_repeats (after, "repeats");
  g_autoptr (HlRunConfig) then = hl_run_config_decode (before);
  g_autoptr (HlRunConfig) now = hl_run_config_decode (after);
  gint64 test_status = hl_run_get_number (after, "test-status");

  if (old->len == 0 || new->len == 0 || !*((HlRepeat *) old->data)->digest
      || !*((HlRepeat *) new->data)->digest)
    return (HlCheck){ HL_RESULT_UNCHECKED };
  if (hl_run_get_text (before, "interruption") || hl_run_get_text (after, "interruption"))
    return (HlCheck){ HL_RESULT_UNCHECKED, _ ("output not checked"),
                      g_strdup (_ ("One of the runs was stopped early.")) };
  for (guint i = 0; i < new->len; i++)
    if (g_array_index (new, HlRepeat, i).status != ((HlRepeat *) old->data)->status)
      return check_statuses (((HlRepeat *) old->data)->status,
                             g_array_index (new, HlRepeat, i).status);
  if (test_status != HL_UNKNOWN)
    return test_status == 0
               ? (HlCheck){ HL_RESULT_SAME, _ ("the test passes") }
               : (HlCheck){ HL_RESULT_DIFFERENT, _ ("the test fails"), g_strdup (now->test) };
  if (!g_str_equal (then->check_files, now->check_files))
    return (HlCheck){ HL_RESULT_UNCHECKED, _ ("output not checked"),
                      g_strdup (_ ("The baseline was recorded with other files to check.")) };
  return check_results (old, before_path, new, after_path, now);
}

void
hl_check_clear (HlCheck *self)
{
  g_clear_pointer (&self->detail, g_free);
}
