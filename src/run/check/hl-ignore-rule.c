/* A rule for lines is one more alternative in a regular expression, and a rule for files one more
 * word in a list of shell patterns. */

#include "run/check/hl-ignore-rule.h"

#include <glib/gi18n.h>

#include "base/hl-words.h"

#define LINES_KEY "ignore"
#define FILES_KEY "ignore-files"

HlIgnoreRule
hl_ignore_rule_for_file (const char *name, gboolean is_numbered)
{
  GString *pattern;

  g_return_val_if_fail (name != NULL, (HlIgnoreRule){ 0 });

  pattern = g_string_new (NULL);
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
  return (HlIgnoreRule){ .key = FILES_KEY, .value = g_string_free (pattern, FALSE) };
}

HlIgnoreRule
hl_ignore_rule_for_lines (const char *pattern)
{
  g_return_val_if_fail (pattern != NULL, (HlIgnoreRule){ 0 });

  return (HlIgnoreRule){ .key = LINES_KEY, .value = g_strdup (pattern) };
}

void
hl_ignore_rule_clear (HlIgnoreRule *self)
{
  self->key = NULL;
  g_clear_pointer (&self->value, g_free);
}

static gboolean
is_of_lines (const HlIgnoreRule *self)
{
  return g_str_equal (self->key, LINES_KEY);
}

static char *
quote_word (const char *word)
{
  return hl_words_join ((const char *[]){ word, NULL });
}

/* Returns the rule as it is written in its field. */
static char *
dup_addition (const HlIgnoreRule *self)
{
  return is_of_lines (self) ? g_strdup (self->value) : quote_word (self->value);
}

static const char *
get_separator (const HlIgnoreRule *self)
{
  return is_of_lines (self) ? "|" : " ";
}

gboolean
hl_ignore_rule_is_applied (const HlIgnoreRule *self, const HlRunConfig *config)
{
  g_autofree char *addition = NULL;
  g_autofree char *wanted = NULL;
  g_autofree char *field = NULL;
  const char *separator;

  g_return_val_if_fail (self != NULL && self->key != NULL && config != NULL, FALSE);

  separator = get_separator (self);
  addition = dup_addition (self);
  wanted = g_strconcat (separator, addition, separator, NULL);
  field = g_strconcat (separator, hl_run_config_get (config, self->key), separator, NULL);
  return strstr (field, wanted) != NULL;
}

void
hl_ignore_rule_apply (const HlIgnoreRule *self, HlRunConfig *config)
{
  g_autofree char *addition = NULL;
  g_autofree char *both = NULL;
  const char *old;

  g_return_if_fail (self != NULL && self->key != NULL && config != NULL);

  if (hl_ignore_rule_is_applied (self, config))
    return;
  old = hl_run_config_get (config, self->key);
  addition = dup_addition (self);
  both = g_strconcat (old, *old ? get_separator (self) : "", addition, NULL);
  hl_run_config_set (config, self->key, both);
}

char *
hl_ignore_rule_dup_label (const HlIgnoreRule *self)
{
  g_autofree char *name = NULL;

  g_return_val_if_fail (self != NULL && self->key != NULL, NULL);

  if (is_of_lines (self))
    return g_strdup (_ ("Ignore Such Lines"));
  name = g_filename_display_basename (self->value);
  /* Translators: a file's name */
  return g_strdup_printf (_ ("Ignore %s"), name);
}

char *
hl_ignore_rule_dup_option (const HlIgnoreRule *self)
{
  g_autofree char *addition = NULL;
  g_autofree char *word = NULL;
  g_autofree char *valid = NULL;

  g_return_val_if_fail (self != NULL && self->key != NULL, NULL);

  addition = dup_addition (self);
  /* Most patterns need only the shell's quotes, and not the field's within them. */
  word = quote_word (strpbrk (self->value, " '\"\\#") ? addition : self->value);
  valid = g_utf8_make_valid (word, -1);
  return g_strdup_printf ("--%s %s", self->key, valid);
}
