/* Only the fields that are paths move. Commands and arguments are text, and stay as typed. */

#include "run/remote/hl-remote-paths.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"

void
hl_remote_roots_clear (HlRemoteRoots *self)
{
  g_clear_pointer (&self->here, g_free);
  g_clear_pointer (&self->there, g_free);
}

char *
hl_remote_move_path (const char *path, const char *from, const char *to)
{
  g_return_val_if_fail (path != NULL && from != NULL && to != NULL, NULL);

  if (!g_path_is_absolute (path) || !*from || !hl_path_is_within (path, from))
    return g_strdup (path);
  return g_build_filename (to, path + strlen (from), NULL);
}

/* Unless the user names it, it has the same path, or else the same place in the home folder. */
static char *
find_root (const HlRunConfig *config, const char *root, const char *users_home)
{
  g_autoptr (HlRunConfig) at_home = hl_run_config_new ();

  hl_run_config_set (at_home, "folder", "~");
  if (*config->host && *config->host_folder)
    return hl_run_config_resolve (at_home, config->host_folder);
  if (g_file_test (root, G_FILE_TEST_IS_DIR))
    return g_strdup (root);
  return hl_remote_move_path (root, users_home, g_get_home_dir ());
}

static void
move_field (HlRunConfig *config, const char *key, const char *value, const HlRemoteRoots *roots)
{
  g_autofree char *moved = hl_remote_move_path (value, roots->here, roots->there);

  hl_run_config_set (config, key, moved);
}

HlRunConfig *
hl_remote_adopt_config (const HlRemoteOrder *order,
                        HlSide side,
                        HlRemoteRoots *roots,
                        HlRunResult *result)
{
  const HlOrderSide *given = &order->sides[side];
  const HlRunConfig *typed = given->config;
  g_autoptr (HlRunConfig) config = hl_run_config_copy (typed);
  gboolean is_in_project = *typed->project && hl_path_is_within (given->folder, typed->project);
  g_autofree char *id = NULL;

  hl_remote_roots_clear (roots);
  roots->here = g_strdup (is_in_project ? typed->project : given->folder);
  roots->there = find_root (typed, roots->here, order->home);
  if (!g_file_test (roots->there, G_FILE_TEST_IS_DIR))
    {
      hl_run_result_fail (result,
                          _ ("Put the project there, or say where it is: in Folder on the Host, or "
                             "with --host-folder."),
                          /* Translators: a host, and a folder */
                          _ ("%s has no folder %s"),
                          *typed->host ? typed->host : g_get_host_name (), roots->there);
      return NULL;
    }
  move_field (config, "folder", given->folder, roots);
  move_field (config, "program", typed->program, roots);
  move_field (config, "input", typed->input, roots);
  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->traits & HL_FIELD_NAMES_MACHINE)
      hl_run_config_set (config, field->key, "");

  /* The host keeps its runs for later proofs. They need a history of their own, since both machines
   * may have one home folder, and the user's history would then get each run twice. */
  id = g_strjoin ("\n", "served", given->history, typed->host, roots->there, NULL);
  hl_run_config_set (config, "id", id);
  hl_run_config_set (config, "project", roots->there);
  return g_steal_pointer (&config);
}

void
hl_remote_restore_config (HlRunConfig *config, const HlRunConfig *typed)
{
  static const char *const paths[] = { "folder", "program", "input", NULL };

  for (const HlConfigField *field = hl_config_fields; field->key; field++)
    if (field->traits & (HL_FIELD_NAMES_MACHINE | HL_FIELD_IDENTIFIES)
        || g_strv_contains (paths, field->key))
      hl_run_config_set (config, field->key, hl_run_config_get (typed, field->key));
}
