/* Compares two outcomes part by part: the exit status, the output, and then each written file. The
 * first difference is the one that is described. */

#include "run/check/hl-check.h"

#include <glib/gi18n.h>

#include "present/hl-present.h"
#include "run/host/hl-host.h"

#define MAX_LISTED_NAMES 3

/* The rules of one check, and what it has found so far. */
typedef struct
{
  const HlRunConfig *config;
  HlCheckRules rules;
  const char *const *varying; /* nullable */
  gboolean has_compared_output;
  GPtrArray *same_files;    /* names */
  GPtrArray *unread_files;  /* names */
  GPtrArray *ignored_files; /* names */
  GPtrArray *differing;     /* names */
  HlCheck check; /* of the first difference that counts, or else the first that does not */
} Checker;

void
hl_check_clear (HlCheck *self)
{
  g_clear_pointer (&self->detail, g_free);
  g_clear_pointer (&self->compared, g_free);
  g_clear_pointer (&self->differing, g_strfreev);
  hl_ignore_rule_clear (&self->ignore_rule);
}

char *
hl_check_list_names (const GPtrArray *names)
{
  g_autoptr (GString) list = g_string_new (NULL);
  g_autofree char *valid = NULL;
  guint n_listed, n_more;

  g_return_val_if_fail (names != NULL, NULL);

  n_listed = MIN (names->len, MAX_LISTED_NAMES);
  n_more = names->len - n_listed;
  for (guint i = 0; i < n_listed; i++)
    g_string_append_printf (list, "%s%s", i ? ", " : "", (const char *) names->pdata[i]);
  valid = g_utf8_make_valid (list->str, -1);
  if (n_more == 0)
    return g_steal_pointer (&valid);
  /* Translators: a list of files, and how many are not in it */
  return g_strdup_printf (ngettext ("%s and %u more", "%s and %u more", n_more), valid, n_more);
}

static gboolean
is_output (const HlOutcomePart *part)
{
  return *part->name == '\0';
}

/* Takes `detail`, which may be NULL, and `rule`. A difference in a part that is known to vary does
 * not count, and is described only if there is no other. */
static void
add_difference (Checker *self, const HlOutcomePart *part, char *detail, HlIgnoreRule rule)
{
  gboolean varies = self->varying && g_strv_contains (self->varying, part->name);
  gboolean is_of_files = !is_output (part) || *self->rules.checked_files;
  HlCheck found = { .verdict = HL_RESULT_DIFFERENT,
                    .summary = is_of_files ? _ ("the files differ") : _ ("the output differs"),
                    .detail = detail,
                    .ignore_rule = rule };

  g_ptr_array_add (self->differing, part->name);
  if (varies)
    {
      found.verdict = HL_RESULT_UNCHECKED;
      found.summary = _ ("not checked");
      found.detail = g_strjoin (" ", _ ("The baseline’s result varies by itself."), detail, NULL);
      g_free (detail);
    }
  if (self->check.summary && (varies || self->check.verdict == HL_RESULT_DIFFERENT))
    hl_check_clear (&found);
  else
    {
      hl_check_clear (&self->check);
      self->check = found;
    }
}

static gboolean
has_whole_text (const HlOutcomePart *part)
{
  return part->text && g_bytes_get_size (part->text) < HL_MAX_TRANSCRIPT_BYTES;
}

/* `line` is a sentence on the first line that differs, and `pattern` matches lines of its kind.
 * Either may be NULL. */
static void
add_changed_file (Checker *self, const HlOutcomePart *part, const char *line, const char *pattern)
{
  g_autofree char *name = g_filename_display_name (part->name);
  HlIgnoreRule rule;
  char *detail;

  if (line)
    /* Translators: a file, and a sentence on one of its lines */
    detail = g_strdup_printf (_ ("%s: %s"), name, line);
  else
    detail = g_strdup_printf (_ ("%s has other contents."), name);
  /* Nearly every line of a log has its time, so a log is best ignored as a whole. */
  if (pattern && !g_str_has_suffix (name, ".log"))
    rule = hl_ignore_rule_for_lines (pattern);
  else
    rule = hl_ignore_rule_for_file (part->name, FALSE);
  add_difference (self, part, detail, rule);
}

/* Returns whether the two parts are the same. They may be so although their digests differ: within
 * a tolerance, or by a rule that was added since. */
static gboolean
compare_contents (Checker *self, const HlOutcomePart *before, const HlOutcomePart *after)
{
  g_autofree char *line = NULL;
  g_autofree char *pattern = NULL;

  /* A test command judges the contents, though not which files are written or deleted. */
  if (g_str_equal (before->digest, after->digest) || *self->config->test)
    return TRUE;
  if (before->text && after->text)
    line = hl_check_rules_find_difference (&self->rules, before->text, after->text, &pattern);
  if (!line && has_whole_text (before) && has_whole_text (after))
    return TRUE;
  if (!is_output (after))
    add_changed_file (self, after, line, pattern);
  else
    add_difference (self, after, g_steal_pointer (&line),
                    pattern ? hl_ignore_rule_for_lines (pattern) : (HlIgnoreRule){ 0 });
  return FALSE;
}

static gboolean
is_deleted (const HlOutcomePart *part)
{
  return g_str_equal (part->digest, HL_DIGEST_DELETED);
}

/* Adds a file that only one of the runs wrote, or deleted. */
static void
add_lone_file (Checker *self, const HlOutcomePart *part, gboolean is_of_later_run)
{
  g_autofree char *name = g_filename_display_name (part->name);
  char *detail;

  if (is_of_later_run)
    detail = g_strdup_printf (is_deleted (part) ? _ ("%s was deleted this time.")
                                                : _ ("%s was written only this time."),
                              name);
  else
    detail = g_strdup_printf (is_deleted (part) ? _ ("%s was not deleted this time.")
                                                : _ ("%s was not written this time."),
                              name);
  add_difference (self, part, detail, hl_ignore_rule_for_file (part->name, TRUE));
}

/* Returns the files that count, by name. */
static GHashTable *
index_files (Checker *self, const HlOutcome *outcome, gboolean is_later)
{
  GHashTable *files = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < outcome->files->len; i++)
    {
      HlOutcomePart *part = &g_array_index (outcome->files, HlOutcomePart, i);

      if (!hl_check_rules_ignore_file (&self->rules, part->name))
        g_hash_table_insert (files, part->name, part);
      else if (is_later)
        g_ptr_array_add (self->ignored_files, part->name);
    }
  return files;
}

static gboolean
has_contents (const HlOutcomePart *part)
{
  return *part->digest && !is_deleted (part);
}

/* A file whose name holds the date, or comes from an argument, is known by its contents. Returns
 * a GQueue, by digest, of the earlier files whose names the later run lacks. */
static GHashTable *
index_gone_files (GHashTable *earlier, GHashTable *later)
{
  GHashTable *gone =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);
  GHashTableIter iter;
  HlOutcomePart *part;

  g_hash_table_iter_init (&iter, earlier);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &part))
    if (has_contents (part) && !g_hash_table_contains (later, part->name))
      {
        if (!g_hash_table_contains (gone, part->digest))
          g_hash_table_insert (gone, part->digest, g_queue_new ());
        g_queue_push_tail (g_hash_table_lookup (gone, part->digest), part);
      }
  return gone;
}

static char *
dup_without_digits (const char *name)
{
  GString *letters = g_string_new (NULL);

  for (; *name; name++)
    if (!g_ascii_isdigit (*name))
      g_string_append_c (letters, *name);
  return g_string_free (letters, FALSE);
}

/* Returns the earlier file that `new` stands for under another name, or NULL. `candidates`, which
 * may be NULL, have its contents. The names may differ in their digits, or the new one may come
 * from the arguments; any other change of name is a change of the result. */
static const HlOutcomePart *
take_renamed (const Checker *self, GQueue *candidates, const HlOutcomePart *new)
{
  const HlOutcomePart *old = candidates ? g_queue_peek_head (candidates) : NULL;
  g_autofree char *last = g_path_get_basename (new->name);
  g_autofree char *old_stem = old ? dup_without_digits (old->name) : NULL;
  g_autofree char *new_stem = dup_without_digits (new->name);

  if (!old || (!g_str_equal (old_stem, new_stem) && !strstr (self->config->arguments, last)))
    return NULL;
  return g_queue_pop_head (candidates);
}

/* `old` is NULL if the earlier run does not list the file, and may then have overlooked it. */
static gboolean
is_unread (const HlOutcome *before, const HlOutcomePart *old, const HlOutcomePart *new)
{
  if (!*new->digest)
    return TRUE;
  return old ? !*old->digest : before->lacks_files;
}

static void
compare_files (Checker *self, const HlOutcome *before, const HlOutcome *after)
{
  g_autoptr (GHashTable) unpaired = index_files (self, before, FALSE);
  g_autoptr (GHashTable) later = index_files (self, after, TRUE);
  g_autoptr (GHashTable) gone = index_gone_files (unpaired, later);

  for (guint i = 0; i < after->files->len; i++)
    {
      const HlOutcomePart *new = &g_array_index (after->files, HlOutcomePart, i);
      const HlOutcomePart *old = g_hash_table_lookup (unpaired, new->name);

      if (!g_hash_table_contains (later, new->name))
        continue;
      if (!old)
        old = take_renamed (self, g_hash_table_lookup (gone, new->digest), new);
      if (old)
        g_hash_table_remove (unpaired, old->name);

      if (is_unread (before, old, new))
        g_ptr_array_add (self->unread_files, new->name);
      else if (!old || is_deleted (old) != is_deleted (new))
        add_lone_file (self, new, TRUE);
      else if (compare_contents (self, old, new))
        g_ptr_array_add (self->same_files, new->name);
    }
  for (guint i = 0; i < before->files->len && !after->lacks_files; i++)
    {
      const HlOutcomePart *old = &g_array_index (before->files, HlOutcomePart, i);

      if (*old->digest && g_hash_table_contains (unpaired, old->name))
        add_lone_file (self, old, FALSE);
    }
}

/* Returns a sentence on why the outputs cannot be compared, or NULL if they can. */
static const char *
find_output_obstacle (const HlOutcome *before, const HlOutcome *after)
{
  if (!*before->output.digest || !*after->output.digest)
    return _ ("The output could not be seen.");
  if (before->has_errors != after->has_errors
      && !g_str_equal (before->output.digest, after->output.digest))
    return _ ("The outputs cannot be compared, as only one has standard error mixed in.");
  return NULL;
}

static char *
describe_compared (const Checker *self, const HlOutcome *before, const HlOutcome *after)
{
  g_autofree char *same = hl_check_list_names (self->same_files);
  g_autofree char *unread = hl_check_list_names (self->unread_files);
  g_autofree char *ignored = hl_check_list_names (self->ignored_files);
  const char *obstacle = find_output_obstacle (before, after);
  gboolean looks_for_files = !*self->rules.checked_files;
  g_autoptr (GString) text = g_string_new (NULL);

  if (*same)
    /* Translators: a list of files */
    hl_add_sentence (text, _ ("Compared: %s."), same);
  if (*unread)
    hl_add_sentence (text, _ ("Not compared: %s."), unread);
  if (*ignored)
    hl_add_sentence (text, _ ("Ignored: %s."), ignored);
  if (self->rules.ignored_lines)
    hl_add_sentence (text, _ ("Some lines are ignored."));
  if (obstacle)
    hl_add_sentence (text, "%s", obstacle);
  if (looks_for_files && (!before->files || !after->files))
    hl_add_sentence (text, _ ("One of the runs has no list of the files that it wrote."));
  else if (looks_for_files && (before->lacks_files || after->lacks_files))
    hl_add_sentence (text, _ ("The folder has too many files to look at all of them."));
  else if (looks_for_files && after->files->len == 0)
    hl_add_sentence (text, _ ("No written file was found in its folder."));
  return text->len > 0 ? g_strdup (text->str) : NULL;
}

static HlCheck
summarise_agreement (const Checker *self)
{
  gboolean has_files = self->same_files->len > 0;
  HlCheck check = { .verdict = HL_RESULT_SAME };

  if (self->has_compared_output && *self->rules.checked_files)
    check.summary = _ ("same files");
  else if (self->has_compared_output)
    check.summary = has_files ? _ ("same output and files") : _ ("same output");
  else if (has_files)
    check.summary = _ ("same files");
  else
    check = (HlCheck){
      .summary = _ ("nothing compared"),
      .detail = g_strdup (_ ("Only the exit status is known to be the same.")),
    };
  return check;
}

static char *
describe_status (gint64 status)
{
  return status < 0 ? g_strdup_printf (_ ("signal %d"), (int) -status)
                    : g_strdup_printf ("%d", (int) status);
}

HlCheck
hl_check_statuses (gint64 before, gint64 after)
{
  g_autofree char *was = describe_status (before);
  g_autofree char *is = describe_status (after);

  return (HlCheck){ .verdict = HL_RESULT_DIFFERENT,
                    .summary = _ ("the exit status differs"),
                    /* Translators: two exit statuses */
                    .detail = g_strdup_printf (_ ("It was %s, and is now %s."), was, is) };
}

static GStrv
copy_names (const GPtrArray *names)
{
  GStrv copy = g_new0 (char *, names->len + 1);

  for (guint i = 0; i < names->len; i++)
    copy[i] = g_strdup (names->pdata[i]);
  return copy;
}

static HlCheck
compare_parts (Checker *self, const HlOutcome *before, const HlOutcome *after)
{
  HlCheck check;

  for (GStrv name = self->rules.checked_files; *name; name++)
    g_ptr_array_add (self->same_files, *name);
  if (!find_output_obstacle (before, after))
    {
      gboolean is_same = compare_contents (self, &before->output, &after->output);

      /* That two programs both print nothing says nothing of their results. */
      self->has_compared_output = is_same && !hl_outcome_is_silent (after, &self->rules);
    }
  if (before->files && after->files && !*self->rules.checked_files)
    compare_files (self, before, after);

  check = self->check.summary ? self->check : summarise_agreement (self);
  check.differing = copy_names (self->differing);
  if (check.verdict != HL_RESULT_DIFFERENT)
    check.compared = describe_compared (self, before, after);
  return check;
}

HlCheck
hl_check_outcomes (const HlOutcome *before,
                   const HlOutcome *after,
                   const HlRunConfig *config,
                   const char *const *varying)
{
  g_autoptr (GPtrArray) same_files = g_ptr_array_new ();
  g_autoptr (GPtrArray) unread_files = g_ptr_array_new ();
  g_autoptr (GPtrArray) ignored_files = g_ptr_array_new ();
  g_autoptr (GPtrArray) differing = g_ptr_array_new ();
  Checker checker = { .config = config,
                      .varying = varying,
                      .same_files = same_files,
                      .unread_files = unread_files,
                      .ignored_files = ignored_files,
                      .differing = differing };
  HlCheck check;

  g_return_val_if_fail (before != NULL && after != NULL && config != NULL, (HlCheck){ 0 });

  if (before->status != after->status)
    return hl_check_statuses (before->status, after->status);
  if (g_str_equal (after->output.digest, HL_DIGEST_UNWRITTEN))
    return (HlCheck){ .verdict = HL_RESULT_DIFFERENT,
                      .summary = _ ("a file to check was not written"),
                      .detail = g_strdup (config->check_files) };
  hl_check_rules_init (&checker.rules, config, NULL);
  check = compare_parts (&checker, before, after);
  hl_check_rules_clear (&checker.rules);
  return check;
}
