/* Keeps a configuration in a key file, and resolves its paths on the host. */

#include "run/project/hl-local-config.h"

#include <string.h>

#include "run/host/hl-host.h"
#include "run/record/hl-recorder.h"

#define GROUP "Run"

HlRunConfig *
hl_run_config_new_for_command (const char *const *argv, const char *folder)
{
  g_return_val_if_fail (argv != NULL, NULL);

  HlRunConfig *self = hl_run_config_new ();
  g_autofree char *arguments = hl_words_join (argv + 1);

  hl_run_config_set (self, "program", argv[0]);
  hl_run_config_set (self, "arguments", arguments);
  hl_run_config_set (self, "folder", folder);
  hl_run_config_choose_recorder (self);
  return self;
}

void
hl_run_config_choose_recorder (HlRunConfig *self)
{
  g_return_if_fail (self != NULL);

  g_autofree char *program = hl_run_config_dup_program (self);
  /* These are fields that only some recorders can follow, and the default one can. */
  gboolean needs_default = *self->attach || *self->start_paused;

  hl_run_config_set (self, "recorder",
                     (needs_default ? hl_recorders[0] : hl_recorder_suggest (program))->name);
}

HlRunConfig *
hl_run_config_load (const char *path)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autoptr (GKeyFile) file = g_key_file_new ();
  HlRunConfig *self = hl_run_config_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    {
      g_autofree char *value = g_key_file_get_string (file, GROUP, field->key, NULL);

      if (value)
        hl_run_config_set (self, field->key, value);
    }
  return self;
}

gboolean
hl_run_config_save (const HlRunConfig *self, const char *path, GError **error)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *text = NULL;

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    g_key_file_set_string (file, GROUP, field->key, hl_run_config_get (self, field->key));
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
  g_return_val_if_fail (self != NULL, NULL);

  return make_absolute (self->folder, NULL);
}

char *
hl_run_config_resolve (const HlRunConfig *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, NULL);

  g_autofree char *folder = hl_run_config_dup_folder (self);

  return make_absolute (path, folder);
}

char *
hl_run_config_dup_program (const HlRunConfig *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autofree char *local = hl_run_config_resolve (self, self->program);
  char *installed = NULL;

  if (!strchr (self->program, '/') && !g_file_test (local, G_FILE_TEST_IS_REGULAR))
    installed = hl_host_find_program (self->program);
  return installed ? installed : g_steal_pointer (&local);
}
