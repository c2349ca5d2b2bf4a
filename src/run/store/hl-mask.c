/* Gathers the values that may be private, from the environment and the configuration's commands,
 * and replaces them wherever a text has them. */

#include "run/store/hl-mask.h"

#include "run/host/hl-host.h"

/* Shorter values turn up by chance: as a count, or inside a longer word. */
#define LEAST_SECRET_BYTES 4
#define LEAST_PLAIN_BYTES 6
#define LEAST_INFIX_BYTES 8
/* Linux cuts the name of a thread off here. */
#define THREAD_NAME_BYTES 15

#define BLANKS " \t\r\n"

/* The last word of a name such as DB_PASSWORD, or of an option such as --api-token. */
#define SECRET_WORD "(?:PASS(?:WORD|WD|PHRASE)?|SECRET|TOKEN|CREDENTIAL|API[-_]?KEY)S?"
#define SECRET_NAME "(?:" SECRET_WORD "|KEY|AUTH|_PWD?)(?:_|$)"
#define SHELL_VALUE "(?|\"([^\"]+)\"|'([^']+)'|([^\\s'\"$;&|-][^\\s'\";&|]*))"

typedef struct
{
  char *text;
  gboolean is_secret; /* by its name; any other value is taken out only as a whole word */
  gboolean was_found;
} Value;

struct _HlMask
{
  GArray *values; /* Value, the longest first */
  char *program;  /* its name, without a folder */
  char *typed;    /* the command as typed, masked */
};

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW, 0);
}

static void
add_value (HlMask *self, const char *text, gboolean is_secret)
{
  Value value = { .is_secret = is_secret };
  gsize length = strlen (text);
  guint position = 0;

  if (length < (is_secret ? LEAST_SECRET_BYTES : LEAST_PLAIN_BYTES) || strstr (text, HL_LEFT_OUT))
    return;
  while (position < self->values->len
         && strlen (g_array_index (self->values, Value, position).text) >= length)
    position++;
  value.text = g_strdup (text);
  g_array_insert_val (self->values, position, value);
}

static void
add_variable (HlMask *self, const char *name, const char *text, gboolean is_inherited)
{
  g_autofree char *upper = g_ascii_strup (name, -1);
  gboolean is_secret = matches (SECRET_NAME, upper) || matches ("://[^/@\\s]*:[^/@\\s]+@", text);
  g_autoptr (GString) quoted = g_string_new (text);

  /* A profile is full of paths, and the session's variables say nothing of the user's work. */
  if ((text[0] == '/' && (!is_secret || g_file_test (text, G_FILE_TEST_EXISTS)))
      || (is_inherited && !is_secret
          && matches ("^(_|USER|LOGNAME|LANG|LANGUAGE|LC_.*|TERM|XDG_.*|CC|CXX|FC)$", name)))
    return;
  add_value (self, text, is_secret);
  if (g_string_replace (quoted, "'", "'\\''", 0) > 0)
    add_value (self, quoted->str, is_secret);
}

static void
add_assignment (HlMask *self, const char *word)
{
  g_auto (GStrv) halves = g_strsplit (word, "=", 2);

  if (halves[0] && halves[1])
    add_variable (self, halves[0], halves[1], FALSE);
}

static void
add_inherited (HlMask *self)
{
  g_auto (GStrv) names = g_listenv ();

  for (GStrv name = names; *name; name++)
    if (hl_host_getenv (*name))
      add_variable (self, *name, hl_host_getenv (*name), TRUE);
}

/* Finds TOKEN=x, -DAPI_KEY=x, --password x and the password of a URL. */
static void
add_named_secrets (HlMask *self, const char *line)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("(?|(?:(?i:" SECRET_WORD ")(?:_\\w+)?=|_(?:KEY|AUTH|PWD?)="
                   "|--[\\w-]*(?i:" SECRET_WORD ") +)" SHELL_VALUE "|://[^/@:\\s]*:([^/@\\s]+)@)",
                   G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, line, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *value = g_match_info_fetch (match, 1);

      add_value (self, value, TRUE);
    }
}

/* `env` is the command line's Environment field. Returns the words with the values that it sets
 * left out, or NULL if there are none. */
static char *
mask_env_operands (HlMask *self, const char *program, const char *line)
{
  g_auto (GStrv) words = hl_words_split (line);
  gboolean is_operand = matches ("(^|/)env$", program);
  gboolean has_changed = FALSE;

  for (guint i = 0; words && words[i]; i++)
    if (is_operand && matches ("^\\w+=.", words[i]))
      {
        g_autofree char *word = words[i];

        add_assignment (self, word);
        words[i] = g_strdup_printf ("%.*s=" HL_LEFT_OUT, (int) strcspn (word, "="), word);
        has_changed = TRUE;
      }
    else if (!is_operand || (words[i][0] != '-' && (i == 0 || !matches ("^-[uC]$", words[i - 1]))))
      is_operand = matches ("(^|/)env$", words[i]);
  return has_changed ? hl_words_join ((const char *const *) words) : NULL;
}

static void
clear_value (gpointer data)
{
  g_free (((Value *) data)->text);
}

HlMask *
hl_mask_new (const HlRunConfig *config, const char *const *found_earlier)
{
  g_return_val_if_fail (config != NULL, NULL);

  HlMask *self = g_new0 (HlMask, 1);
  g_auto (GStrv) environment = hl_words_split (config->environment);
  g_autoptr (HlRunConfig) masked = NULL;

  self->values = g_array_new (FALSE, FALSE, sizeof (Value));
  g_array_set_clear_func (self->values, clear_value);
  self->program = g_path_get_basename (config->program);
  add_inherited (self);
  for (; found_earlier && *found_earlier; found_earlier++)
    add_value (self, *found_earlier, TRUE);
  for (guint i = 0; environment && environment[i]; i++)
    add_assignment (self, environment[i]);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->traits & HL_FIELD_HOLDS_COMMAND)
      add_named_secrets (self, hl_run_config_get (config, field->key));
  masked = hl_mask_config (self, config);
  self->typed = g_strjoin (" ", masked->launcher, masked->program, masked->arguments, NULL);
  return self;
}

void
hl_mask_free (HlMask *self)
{
  g_array_unref (self->values);
  g_free (self->program);
  g_free (self->typed);
  g_free (self);
}

GStrv
hl_mask_list_found (const HlMask *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (guint i = 0; i < self->values->len; i++)
    {
      const Value *value = &g_array_index (self->values, Value, i);

      if (value->was_found)
        g_strv_builder_add (found, value->text);
    }
  return g_strv_builder_end (found);
}

static gboolean
is_part_of_name (char byte)
{
  return g_ascii_isalnum (byte) || (byte && strchr ("_-/.", byte));
}

static gboolean
stands_alone (const Value *value, const char *text, gsize start)
{
  gsize length = strlen (value->text);
  gboolean follows_option = start >= 2 && text[start - 2] == '-' && text[start - 1] != '-';
  const char *before = start > 0 ? text + start - 1 : "";
  const char *after = text + start + length;

  if (!value->is_secret)
    return !is_part_of_name (*before) && !is_part_of_name (*after);
  return length >= LEAST_INFIX_BYTES
         || ((follows_option || !g_ascii_isalnum (*before)) && !g_ascii_isalnum (*after));
}

char *
hl_mask_text (HlMask *self, const char *text)
{
  g_return_val_if_fail (self != NULL && text != NULL, NULL);

  GString *masked = g_string_new (text);

  for (guint i = 0; i < self->values->len; i++)
    {
      Value *value = &g_array_index (self->values, Value, i);
      const char *found;

      for (gsize start = 0; (found = strstr (masked->str + start, value->text));)
        {
          start = found - masked->str;
          if (!stands_alone (value, masked->str, start))
            {
              start++;
              continue;
            }
          g_string_erase (masked, start, strlen (value->text));
          g_string_insert (masked, start, HL_LEFT_OUT);
          start += strlen (HL_LEFT_OUT);
          value->was_found = TRUE;
        }
    }
  return g_string_free (masked, FALSE);
}

static void
append_word (GString *line, const char *word)
{
  if (*word && !(g_str_equal (word, HL_LEFT_OUT) && g_str_has_suffix (line->str, " " HL_LEFT_OUT)))
    g_string_append_printf (line, "%s%s", line->len ? " " : "", word);
}

/* Some recorders quote the words of a command and some do not, so quotes are passed over. */
static gboolean
was_typed (const HlMask *self, const char *word)
{
  g_auto (GStrv) pieces = g_strsplit_set (word, "'\"\\", -1);
  const char *slash = strrchr (word, '/');

  if (word[0] == '/' && g_str_equal (slash + 1, self->program))
    return TRUE;
  for (GStrv piece = pieces; *piece; piece++)
    if (!strstr (self->typed, *piece))
      return FALSE;
  return TRUE;
}

static char *
mask_command (gpointer data, const char *command)
{
  HlMask *self = data;
  g_autofree char *masked = g_strstrip (hl_mask_text (self, command));
  g_auto (GStrv) words = g_strsplit_set (masked, BLANKS, -1);
  g_autoptr (GString) line = g_string_new (NULL);
  gboolean is_as_typed = TRUE;

  for (guint i = 0; words[i]; i++)
    if (i == 0 || was_typed (self, words[i]))
      append_word (line, words[i]);
    else
      {
        const char *equals = strchr (words[i], '=');
        g_autofree char *value = g_strdup (equals && equals[1] ? equals + 1 : words[i]);

        /* An option or a path is in no other text unless it belongs there. */
        if (!strchr ("-/", value[0]))
          add_value (self, g_strstrip (g_strdelimit (value, "'\"", ' ')), FALSE);
        append_word (line, HL_LEFT_OUT);
        is_as_typed = FALSE;
      }
  return is_as_typed ? g_steal_pointer (&masked) : g_strdup (line->str);
}

static char *
mask_thread_name (gpointer data, const char *name)
{
  HlMask *self = data;
  g_autofree char *cut = NULL;

  /* The kernel names a thread after its program. */
  if (g_str_equal (name, self->program))
    return g_strdup (name);
  for (guint i = 0; strlen (name) == THREAD_NAME_BYTES && i < self->values->len && !cut; i++)
    {
      Value *value = &g_array_index (self->values, Value, i);

      for (int start = 0; start <= THREAD_NAME_BYTES - LEAST_PLAIN_BYTES && !cut; start++)
        if (g_str_has_prefix (value->text, name + start))
          {
            cut = g_strdup_printf ("%.*s" HL_LEFT_OUT, start, name);
            value->was_found = TRUE;
          }
    }
  return hl_mask_text (self, cut ? cut : name);
}

/* Clang can record its whole command line, with what a Makefile put into -D. */
char *
hl_mask_compiler_flags (const char *flags)
{
  g_return_val_if_fail (flags != NULL, NULL);

  g_auto (GStrv) words = g_strsplit_set (flags, BLANKS, -1);
  g_autoptr (GString) line = g_string_new (NULL);
  gboolean is_in_name = TRUE;

  for (GStrv word = words; *word; word++)
    {
      gboolean is_plain = matches ("^-(O\\w*|pg|pthread|c|o|[fgmW][\\w+.-]*|(m\\w[\\w-]*|std)=\\S+"
                                   "|f(?!random-seed)[\\w-]+=[\\w,.-]+)$",
                                   *word);

      is_in_name = is_in_name && **word != '-';
      append_word (line, is_in_name || is_plain || !**word ? *word : HL_LEFT_OUT);
    }
  return g_strdup (line->str);
}

static char *
list_names (const char *environment)
{
  g_auto (GStrv) words = hl_words_split (environment);

  if (!words)
    return g_strdup (HL_LEFT_OUT);
  for (GStrv word = words; *word; word++)
    (*word)[strcspn (*word, "=")] = '\0';
  return hl_words_join ((const char *const *) words);
}

HlRunConfig *
hl_mask_config (HlMask *self, const HlRunConfig *config)
{
  g_return_val_if_fail (self != NULL && config != NULL, NULL);

  HlRunConfig *masked = hl_run_config_copy (config);
  g_autofree char *names = list_names (config->environment);
  g_autofree char *arguments = mask_env_operands (self, config->program, config->arguments);
  g_autofree char *launcher = mask_env_operands (self, "", config->launcher);

  hl_run_config_set (masked, "environment", names);
  hl_run_config_set (masked, "arguments", arguments ? arguments : config->arguments);
  hl_run_config_set (masked, "launcher", launcher ? launcher : config->launcher);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->traits & HL_FIELD_HOLDS_COMMAND)
      {
        g_autofree char *text = hl_mask_text (self, hl_run_config_get (masked, field->key));

        hl_run_config_set (masked, field->key, text);
      }
  return masked;
}

static char *
mask_text (gpointer data, const char *text)
{
  return hl_mask_text (data, text);
}

HlTextFilter
hl_mask_get_filter (HlMask *self)
{
  return (HlTextFilter){
    .command = mask_command, .thread_name = mask_thread_name, .text = mask_text, .data = self
  };
}
