/* A file is named after the microsecond at which its experiment ended, so names sort by time. */

#include "run/experiment/hl-experiment-history.h"

#include <glib/gstdio.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "run/experiment/hl-experiment-file.h"
#include "run/project/hl-project.h"

#define SUFFIX ".experiment"

static char *
dup_folder (const HlRunConfig *config)
{
  g_autofree char *project = hl_project_dup_folder (config);

  return g_build_filename (project, "experiments", NULL);
}

gboolean
hl_experiment_history_add (const HlRunConfig *config,
                           const HlExperiment *experiment,
                           GError **error)
{
  g_autofree char *folder = NULL;
  g_autofree char *path = NULL;

  g_return_val_if_fail (config != NULL && experiment != NULL, FALSE);

  folder = dup_folder (config);
  path = g_strdup_printf ("%s/%" G_GINT64_FORMAT SUFFIX, folder, experiment->ended_us);
  return hl_experiment_save (experiment, path, error);
}

static int
compare_latest_first (gconstpointer left, gconstpointer right)
{
  return -hl_path_compare (left, right);
}

GStrv
hl_experiment_history_list (const HlRunConfig *config)
{
  g_autofree char *folder = NULL;
  g_autoptr (GDir) dir = NULL;
  GPtrArray *paths;

  g_return_val_if_fail (config != NULL, NULL);

  folder = dup_folder (config);
  dir = g_dir_open (folder, 0, NULL);
  paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (g_str_has_suffix (name, SUFFIX))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_latest_first);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}

gboolean
hl_experiment_history_delete (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);

  return g_remove (path) == 0 || hl_error_set_from_errno (error, path);
}
