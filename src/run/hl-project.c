#include "run/hl-project.h"

#include <glib/gstdio.h>

#include "run/hl-build.h"

#define CONFIG_NAME "run.ini"

static char *
dup_home (void)
{
  return g_build_filename (g_get_user_data_dir (), "hotline", "projects", NULL);
}

char *
hl_project_dup_folder (const HlRunConfig *config)
{
  g_autofree char *home = dup_home ();
  g_autofree char *program =
      hl_run_config_resolve (config, *config->attach ? "attached" : config->program);
  g_autofree char *name = g_path_get_basename (program);
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, program, -1);

  g_strcanon (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
  return g_strdup_printf ("%s/%.40s-%.12s", home, name, key);
}

static char *
dup_config_path (const HlRunConfig *config)
{
  g_autofree char *folder = hl_project_dup_folder (config);

  return g_build_filename (folder, CONFIG_NAME, NULL);
}

gboolean
hl_project_save (const HlRunConfig *config, GError **error)
{
  g_autofree char *path = dup_config_path (config);

  return hl_run_config_save (config, path, error);
}

void
hl_project_save_if_new (const HlRunConfig *config)
{
  g_autofree char *path = dup_config_path (config);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    hl_run_config_save (config, path, NULL);
}

/* Takes `config`. */
static HlRunConfig *
prefer_saved (HlRunConfig *config)
{
  g_autofree char *path = dup_config_path (config);

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return config;
  hl_run_config_free (config);
  return hl_run_config_load (path);
}

HlRunConfig *
hl_project_propose (const char *program)
{
  g_autofree char *folder = g_path_get_dirname (program);
  g_autofree char *name = g_path_get_basename (program);
  HlRunConfig *config = hl_run_config_new_for_command ((const char *[]){ name, NULL }, folder);
  g_autofree char *saved = dup_config_path (config);

  if (!g_file_test (saved, G_FILE_TEST_EXISTS))
    hl_build_propose (config);
  return prefer_saved (config);
}

HlRunConfig *
hl_project_propose_for_profile (const HlProfile *profile, const char *folder)
{
  g_auto (GStrv) argv = NULL;

  if (hl_run_get_text (profile->run_facts, "id"))
    return hl_run_config_decode (profile->run_facts);
  if (profile->command && g_shell_parse_argv (profile->command, NULL, &argv, NULL))
    return prefer_saved (hl_run_config_new_for_command ((const char *const *) argv, folder));
  if (profile->n_modules == 1)
    return hl_project_propose (profile->modules[0].path);
  return hl_run_config_new ();
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  GStatBuf first = { 0 }, second = { 0 };

  g_stat (*(char *const *) a, &first);
  g_stat (*(char *const *) b, &second);
  return (first.st_mtime < second.st_mtime) - (first.st_mtime > second.st_mtime);
}

GPtrArray *
hl_project_list (void)
{
  g_autofree char *home = dup_home ();
  g_autoptr (GDir) dir = g_dir_open (home, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *configs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_run_config_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    g_ptr_array_add (paths, g_build_filename (home, name, CONFIG_NAME, NULL));
  g_ptr_array_sort (paths, compare_newest_first);
  for (guint i = 0; i < paths->len; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (configs, hl_run_config_load (paths->pdata[i]));
  return configs;
}
