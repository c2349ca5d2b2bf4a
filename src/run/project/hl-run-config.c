#include "run/project/hl-run-config.h"

#include <string.h>

#include "run/host/hl-host.h"
#include "run/record/hl-recorder.h"

#define GROUP "Run"

/* In the order of the fields. */
const char *const hl_run_config_keys[] = {
  "build",        "flags",      "program", "arguments",   "folder",    "environment",
  "input",        "launcher",   "attach",  "recorder",    "preset",    "link-static",
  "start-paused", "stop-after", "repeats", "check-files", "tolerance", "ignore",
  "ignore-files", "test",       "remarks", NULL,
};

G_STATIC_ASSERT (sizeof (HlRunConfig) == sizeof hl_run_config_keys - sizeof (char *));

static char **
find_field (const HlRunConfig *self, const char *key)
{
  for (guint i = 0; hl_run_config_keys[i]; i++)
    if (g_str_equal (hl_run_config_keys[i], key))
      return (char **) self + i;
  g_assert_not_reached ();
}

const char *
hl_run_config_get (const HlRunConfig *self, const char *key)
{
  return *find_field (self, key);
}

void
hl_run_config_set (HlRunConfig *self, const char *key, const char *value)
{
  char **field = find_field (self, key);
  g_autofree char *old = *field;

  *field = g_strstrip (g_strdup (value ? value : ""));
}

HlRunConfig *
hl_run_config_new (void)
{
  HlRunConfig *self = g_new0 (HlRunConfig, 1);

  for (const char *const *key = hl_run_config_keys; *key; key++)
    hl_run_config_set (self, *key, "");
  hl_run_config_set (self, "recorder", hl_recorders[0]->name);
  return self;
}

HlRunConfig *
hl_run_config_copy (const HlRunConfig *self)
{
  HlRunConfig *copy = g_memdup2 (self, sizeof *self);

  for (const char *const *key = hl_run_config_keys; *key; key++)
    *find_field (copy, *key) = g_strdup (hl_run_config_get (self, *key));
  return copy;
}

void
hl_run_config_free (HlRunConfig *self)
{
  for (const char *const *key = hl_run_config_keys; *key; key++)
    g_free (*find_field (self, *key));
  g_free (self);
}

HlRunConfig *
hl_run_config_new_for_command (const char *const *argv, const char *folder)
{
  HlRunConfig *self = hl_run_config_new ();
  g_autofree char *arguments = hl_run_join_words (argv + 1);
  g_autofree char *program = NULL;

  hl_run_config_set (self, "program", argv[0]);
  hl_run_config_set (self, "arguments", arguments);
  hl_run_config_set (self, "folder", folder);
  program = hl_run_config_dup_program (self);
  hl_run_config_set (self, "recorder", hl_recorder_suggest (program)->name);
  return self;
}

gboolean
hl_run_config_lacks_values (const HlRunConfig *self)
{
  g_auto (GStrv) variables = hl_run_split_words (self->environment);

  for (const char *const *key = hl_run_config_keys; *key; key++)
    if (strstr (hl_run_config_get (self, *key), HL_LEFT_OUT))
      return TRUE;
  for (guint i = 0; variables && variables[i]; i++)
    if (!strchr (variables[i], '='))
      return TRUE;
  return FALSE;
}

HlRunConfig *
hl_run_config_load (const char *path)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  HlRunConfig *self = hl_run_config_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  for (const char *const *key = hl_run_config_keys; *key; key++)
    {
      g_autofree char *value = g_key_file_get_string (file, GROUP, *key, NULL);

      if (value)
        hl_run_config_set (self, *key, value);
    }
  return self;
}

gboolean
hl_run_config_save (const HlRunConfig *self, const char *path, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  for (const char *const *key = hl_run_config_keys; *key; key++)
    g_key_file_set_string (file, GROUP, *key, hl_run_config_get (self, *key));
  text = g_key_file_to_data (file, NULL, NULL);
  /* The environment may hold secrets. */
  return hl_host_write_file (path, text, 0600, error);
}

HlRunConfig *
hl_run_config_decode (GVariant *facts)
{
  g_autoptr (GVariant) fields = hl_run_find_list (facts, "config", "a{say}");
  HlRunConfig *self = hl_run_config_new ();
  const char *value;

  for (const char *const *key = hl_run_config_keys; fields && *key; key++)
    if (g_variant_lookup (fields, *key, "^&ay", &value))
      hl_run_config_set (self, *key, value);
  return self;
}

void
hl_run_config_encode (const HlRunConfig *self, GVariantDict *facts)
{
  GVariantBuilder fields = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{say}"));

  for (const char *const *key = hl_run_config_keys; *key; key++)
    g_variant_builder_add (&fields, "{s^ay}", *key, hl_run_config_get (self, *key));
  g_variant_dict_insert (facts, "config", "a{say}", &fields);
}

static char *
make_absolute (const char *path, const char *base)
{
  if (g_str_equal (path, "~") || g_str_has_prefix (path, "~/"))
    return g_canonicalize_filename (path + 1 + strspn (path + 1, "/"), g_get_home_dir ());
  return g_canonicalize_filename (path, base);
}

char *
hl_run_config_dup_folder (const HlRunConfig *self)
{
  return make_absolute (self->folder, NULL);
}

char *
hl_run_config_resolve (const HlRunConfig *self, const char *path)
{
  g_autofree char *folder = hl_run_config_dup_folder (self);

  return make_absolute (path, folder);
}

char *
hl_run_config_dup_program (const HlRunConfig *self)
{
  g_autofree char *local = hl_run_config_resolve (self, self->program);
  char *installed = NULL;

  if (!strchr (self->program, '/') && !g_file_test (local, G_FILE_TEST_IS_REGULAR))
    installed = hl_host_find_program (self->program);
  return installed ? installed : g_steal_pointer (&local);
}

char *
hl_run_join_words (const char *const *words)
{
  GString *line = g_string_new (NULL);

  for (guint i = 0; words[i]; i++)
    {
      size_t plain = strspn (words[i], G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_");
      g_autofree char *quoted = g_shell_quote (words[i]);

      g_string_append (line, i ? " " : "");
      g_string_append (line, plain && !words[i][plain] ? words[i] : quoted);
    }
  return g_string_free (line, FALSE);
}

GStrv
hl_run_split_words (const char *text)
{
  GStrv words = NULL;

  if (!*text)
    return g_new0 (char *, 1);
  g_shell_parse_argv (text, NULL, &words, NULL);
  return words;
}
