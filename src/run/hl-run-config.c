#include "run/hl-run-config.h"

#include <string.h>

#include "run/hl-host.h"
#include "run/hl-recorder.h"

#define GROUP "Run"

const char *const hl_run_config_keys[] = { "build",       "program", "arguments", "folder",
                                           "environment", "input",   "recorder",  NULL };

static char **
find_field (const HlRunConfig *config, const char *key)
{
  HlRunConfig *self = (HlRunConfig *) config;
  char **fields[] = { &self->build,       &self->program, &self->arguments, &self->folder,
                      &self->environment, &self->input,   &self->recorder };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (g_str_equal (hl_run_config_keys[i], key))
      return fields[i];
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
  self->link_static = g_key_file_get_boolean (file, GROUP, "link-static", NULL);
  return self;
}

gboolean
hl_run_config_save (const HlRunConfig *self, const char *path, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  for (const char *const *key = hl_run_config_keys; *key; key++)
    g_key_file_set_string (file, GROUP, *key, hl_run_config_get (self, *key));
  g_key_file_set_boolean (file, GROUP, "link-static", self->link_static);
  text = g_key_file_to_data (file, NULL, NULL);
  /* The environment may hold secrets. */
  return hl_host_write_file (path, text, 0600, error);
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
