/* Settings are key files in the user's configuration folder. */

#include "base/hl-settings-file.h"

GKeyFile *
hl_settings_file_load (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  g_autofree char *path = g_build_filename (g_get_user_config_dir (), "hotline", name, NULL);
  GKeyFile *file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
  return file;
}

gboolean
hl_settings_file_save (GKeyFile *file, const char *name, GError **error)
{
  g_return_val_if_fail (file != NULL && name != NULL, FALSE);

  g_autofree char *folder = g_build_filename (g_get_user_config_dir (), "hotline", NULL);
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_mkdir_with_parents (folder, 0700);
  return g_key_file_save_to_file (file, path, error);
}

char *
hl_settings_file_add_group (GKeyFile *file, const char *key)
{
  g_return_val_if_fail (file != NULL && key != NULL, NULL);

  char *group = g_compute_checksum_for_string (G_CHECKSUM_SHA1, key, -1);

  g_key_file_remove_group (file, group, NULL);
  return group;
}
