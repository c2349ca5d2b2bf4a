/* Names each project's folder, keeps its configuration there, and proposes one for a new program.
 */

#include "run/project/hl-project-private.h"

#include <glib/gstdio.h>

#include "base/hl-time.h"
#include "model/record/hl-record.h"
#include "run/build/hl-build.h"
#include "run/project/hl-subject.h"
#include "run/server/hl-attachment.h"

static char *
dup_home (void)
{
  return g_build_filename (g_get_user_data_dir (), "hotline", "projects", NULL);
}

static char *
name_folder (const char *path, const char *key)
{
  g_autofree char *home = dup_home ();
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA1, key, -1);

  g_strcanon (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
  return g_strdup_printf ("%s/%.40s-%.12s", home, name, hash);
}

char *
hl_project_locate (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_auto (HlSubject) subject = { 0 };

  if (*config->id)
    return name_folder (config->project, config->id);
  subject = hl_subject_find (config);
  return name_folder (subject.path, subject.key);
}

char *
hl_project_locate_by_program (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autofree char *program =
      hl_run_config_resolve (config, *config->attach ? "attached" : config->program);

  return name_folder (program, program);
}

char *
hl_project_dup_folder (const HlRunConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autofree char *by_program = hl_project_locate_by_program (config);

  hl_project_upgrade (by_program);
  return hl_project_locate (config);
}

static char *
dup_config_path (const HlRunConfig *config)
{
  g_autofree char *folder = hl_project_dup_folder (config);

  return g_build_filename (folder, HL_PROJECT_CONFIG_NAME, NULL);
}

gboolean
hl_project_save (const HlRunConfig *config, GError **error)
{
  g_return_val_if_fail (config != NULL, FALSE);

  g_autofree char *path = dup_config_path (config);

  /* It must not replace the values that the owner of the file has here. */
  return hl_run_config_lacks_values (config) || hl_run_config_save (config, path, error);
}

void
hl_project_save_if_new (const HlRunConfig *config)
{
  g_return_if_fail (config != NULL);

  g_autofree char *path = dup_config_path (config);
  g_autoptr (HlRunConfig) lasting = hl_run_config_copy (config);

  /* An order to repeat is for this run, and not for each later press of Run. */
  hl_run_config_set (lasting, "repeats", "");
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    hl_run_config_save (lasting, path, NULL);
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
hl_project_load (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  g_autofree char *path = g_build_filename (folder, HL_PROJECT_CONFIG_NAME, NULL);

  return hl_run_config_load (path);
}

/* An installed program or a wrapper has a configuration for each thing that it was run on. */
static HlRunConfig *
find_last_saved (const char *program)
{
  g_autoptr (GPtrArray) configs = hl_project_list ();

  for (guint i = 0; i < configs->len; i++)
    {
      const HlRunConfig *config = configs->pdata[i];
      g_autofree char *path = hl_run_config_resolve (config, config->program);

      if (!*config->attach && !*config->id && g_str_equal (path, program))
        return g_ptr_array_steal_index (configs, i);
    }
  return NULL;
}

HlRunConfig *
hl_project_propose (const char *program)
{
  g_return_val_if_fail (program != NULL, NULL);

  g_autofree char *folder = g_path_get_dirname (program);
  g_autofree char *name = g_path_get_basename (program);
  HlRunConfig *config = find_last_saved (program);

  if (config)
    return config;
  config = hl_run_config_new_for_command ((const char *[]){ name, NULL }, folder);
  hl_build_propose (config);
  return config;
}

HlRunConfig *
hl_project_propose_for_command (const char *const *argv, const char *folder)
{
  g_return_val_if_fail (argv != NULL, NULL);

  g_autoptr (HlRunConfig) typed = hl_run_config_new_for_command (argv, folder);
  HlRunConfig *config = prefer_saved (hl_run_config_copy (typed));
  g_autofree char *here = hl_run_config_dup_folder (typed);
  g_autofree char *there = hl_run_config_dup_folder (config);

  /* The saved build, test, load and input belong to the folder that they were made for. */
  if (!g_str_equal (here, there))
    {
      hl_run_config_set (config, "build", "");
      hl_run_config_set (config, "test", "");
      hl_run_config_set (config, "load", "");
      hl_run_config_set (config, "input", "");
    }
  hl_run_config_set (config, "program", typed->program);
  hl_run_config_set (config, "arguments", typed->arguments);
  hl_run_config_set (config, "folder", typed->folder);
  return config;
}

HlRunConfig *
hl_project_propose_for_process (const HlProcess *process)
{
  g_return_val_if_fail (process != NULL, NULL);

  /* A daemon moves to the root folder, which is no place for a load command. */
  gboolean has_own_folder =
      !g_str_equal (process->folder, "/") && g_file_test (process->folder, G_FILE_TEST_IS_DIR);
  HlRunConfig *config = hl_run_config_new ();

  hl_run_config_set (config, "folder", has_own_folder ? process->folder : g_get_home_dir ());
  hl_attachment_set (config, process);
  config = prefer_saved (config);
  hl_attachment_set (config, process);
  return config;
}

HlRunConfig *
hl_project_propose_for_profile (const HlProfile *profile, const char *folder)
{
  g_return_val_if_fail (profile != NULL, NULL);

  g_auto (GStrv) argv = NULL;

  if (hl_profile_get_run_facts (profile)->id)
    return hl_run_config_copy (profile->record->facts->config);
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
  gint64 first_ns, second_ns;

  g_stat (*(char *const *) a, &first);
  g_stat (*(char *const *) b, &second);
  first_ns = hl_timespec_to_ns (first.st_mtim);
  second_ns = hl_timespec_to_ns (second.st_mtim);
  return (first_ns < second_ns) - (first_ns > second_ns);
}

/* Returns the path of the file with this name, which may be NULL, in each project's folder. */
static GPtrArray *
list_paths (const char *file)
{
  g_autofree char *home = dup_home ();
  g_autoptr (GDir) dir = g_dir_open (home, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    g_ptr_array_add (paths, g_build_filename (home, name, file, NULL));
  return paths;
}

GPtrArray *
hl_project_list (void)
{
  g_autoptr (GPtrArray) folders = list_paths (NULL);
  g_autoptr (GPtrArray) paths = NULL;
  GPtrArray *configs = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_run_config_free);

  for (guint i = 0; i < folders->len; i++)
    hl_project_upgrade (folders->pdata[i]);
  paths = list_paths (HL_PROJECT_CONFIG_NAME);
  g_ptr_array_sort (paths, compare_newest_first);
  for (guint i = 0; i < paths->len; i++)
    if (g_file_test (paths->pdata[i], G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (configs, hl_run_config_load (paths->pdata[i]));
  return configs;
}
