/* There is no list to keep in step: a configuration belongs to the project that its file names. */

#include "run/project/hl-configurations.h"

#include "run/build/hl-build-guess.h"
#include "run/project/hl-history.h"
#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

GPtrArray *
hl_configurations_list (const char *project)
{
  g_return_val_if_fail (project != NULL, NULL);

  GPtrArray *configs = hl_project_list ();

  for (guint i = configs->len; i-- > 0;)
    if (!g_str_equal (((HlRunConfig *) configs->pdata[i])->project, project))
      g_ptr_array_remove_index (configs, i);
  return configs;
}

HlRunConfig *
hl_configurations_open (const char *project)
{
  g_autoptr (GPtrArray) configs = hl_configurations_list (project);

  return configs->len > 0 ? g_ptr_array_steal_index (configs, 0)
                          : hl_configurations_make_empty (project);
}

static void
give_new_id (HlRunConfig *config)
{
  g_autofree char *id = g_uuid_string_random ();

  hl_run_config_set (config, "id", id);
}

HlRunConfig *
hl_configurations_make_empty (const char *project)
{
  g_return_val_if_fail (project != NULL, NULL);

  HlRunConfig *config = hl_run_config_new ();

  hl_run_config_set (config, "project", project);
  hl_run_config_set (config, "folder", project);
  give_new_id (config);
  return config;
}

static gboolean
has_name (gconstpointer config, gconstpointer name)
{
  return g_str_equal (((const HlRunConfig *) config)->name, name);
}

HlRunConfig *
hl_configurations_add (const HlRunConfig *model, const char *name, GError **error)
{
  g_return_val_if_fail (model != NULL && name != NULL, NULL);

  g_autoptr (GPtrArray) others = hl_configurations_list (model->project);
  g_autoptr (HlRunConfig) config = hl_run_config_copy (model);

  give_new_id (config);
  hl_run_config_set (config, "name", name);
  for (guint n = 2; g_ptr_array_find_with_equal_func (others, config->name, has_name, NULL); n++)
    {
      g_autofree char *numbered = g_strdup_printf ("%s (%u)", name, n);

      hl_run_config_set (config, "name", numbered);
    }
  return hl_project_save (config, error) ? g_steal_pointer (&config) : NULL;
}

HlRunConfig *
hl_configurations_add_target (const HlTarget *target, GError **error)
{
  g_return_val_if_fail (target != NULL, NULL);

  g_autoptr (HlRunConfig) model = hl_run_config_copy (target->config);

  hl_run_config_choose_recorder (model);
  if (target->is_guessed && !hl_build_note_guess (model))
    hl_run_config_set (model, "build", "");
  return hl_configurations_add (model, target->name, error);
}

gboolean
hl_configurations_remove (const HlRunConfig *config, GError **error)
{
  g_return_val_if_fail (config != NULL && *config->id, FALSE);

  g_autoptr (GPtrArray) runs = hl_history_list (config);
  g_autofree char *folder = hl_project_dup_folder (config);

  for (guint i = 0; i < runs->len; i++)
    if (!hl_history_delete (runs->pdata[i], error))
      return FALSE;
  hl_host_remove (folder);
  return TRUE;
}
