/* Tells which build systems a folder has, and asks each for its targets. */

#include "run/targets/hl-targets.h"

#include <glib/gi18n.h>

#include "base/hl-error.h"
#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/targets/hl-target-search.h"

/* Make comes after the systems that generate a makefile, or that one is often a front for. */
static const HlBuildSystem *const systems[] = {
  &hl_cmake_system, &hl_meson_system, &hl_autotools_system, &hl_cargo_system,
  &hl_go_system,    &hl_make_system,  &hl_python_system,
};

HlTarget *
hl_target_copy (const HlTarget *self)
{
  HlTarget *copy = g_memdup2 (self, sizeof *self);

  copy->name = g_strdup (self->name);
  copy->origin = g_strdup (self->origin);
  copy->config = hl_run_config_copy (self->config);
  return copy;
}

void
hl_target_free (HlTarget *self)
{
  g_free (self->name);
  g_free (self->origin);
  hl_run_config_free (self->config);
  g_free (self);
}

gboolean
hl_targets_is_project_file (const char *path)
{
  g_return_val_if_fail (path != NULL, FALSE);

  g_autofree char *name = g_path_get_basename (path);

  for (guint i = 0; i < G_N_ELEMENTS (systems); i++)
    if (g_strv_contains (systems[i]->files, name))
      return TRUE;
  return FALSE;
}

static gboolean
is_used_in (const HlBuildSystem *system, const char *folder)
{
  g_autofree char *file = hl_project_file_find (folder, system->files);

  return file != NULL;
}

/* `except` may be NULL. */
static gboolean
has_build_system (const char *folder, const HlBuildSystem *except)
{
  for (guint i = 0; i < G_N_ELEMENTS (systems); i++)
    if (systems[i] != except && is_used_in (systems[i], folder))
      return TRUE;
  return FALSE;
}

/* Python needs no project file, so a folder of scripts is a project too. */
static gboolean
has_python_script (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    if (g_str_has_suffix (name, ".py"))
      return TRUE;
  return FALSE;
}

/* Returns the folder of the sources if this one is a build folder, or else this one. */
static char *
leave_build_folder (const char *folder)
{
  for (guint i = 0; i < G_N_ELEMENTS (systems); i++)
    {
      g_autofree char *sources =
          systems[i]->find_sources ? systems[i]->find_sources (folder) : NULL;

      if (sources && is_used_in (systems[i], sources))
        return g_steal_pointer (&sources);
    }
  return g_strdup (folder);
}

char *
hl_targets_locate_project (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  gboolean is_file =
      hl_targets_is_project_file (absolute) && g_file_test (absolute, G_FILE_TEST_IS_REGULAR);
  g_autofree char *named = is_file ? g_path_get_dirname (absolute) : g_strdup (absolute);
  g_autofree char *real = hl_sandbox_resolve (named);
  g_autofree char *folder = leave_build_folder (real);
  g_autofree char *home = hl_sandbox_resolve (g_get_home_dir ());
  g_autofree char *shown = g_filename_display_name (folder);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);

  if (!dir)
    return NULL;
  if (g_str_equal (folder, "/") || hl_path_is_within (home, folder))
    g_set_error (error, HL_ERROR, HL_ERROR_INVALID,
                 _ ("%s holds all your files, which is too much for one project. Choose the folder "
                    "of the project itself."),
                 shown);
  else if (!has_build_system (folder, NULL) && !has_python_script (folder))
    g_set_error (error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                 _ ("%s is no project: it has no CMakeLists.txt, meson.build, Makefile, "
                    "configure.ac, Cargo.toml, go.mod or Python file. Choose the folder that has "
                    "one, or run a program or a source file by itself."),
                 shown);
  else
    return g_steal_pointer (&folder);
  return NULL;
}

static int
compare_kinds (gconstpointer left, gconstpointer right)
{
  const HlTarget *a = *(HlTarget *const *) left, *b = *(HlTarget *const *) right;

  return (int) a->kind - (int) b->kind;
}

HlTargets *
hl_targets_find (const char *path, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *folder = hl_targets_locate_project (path, error);
  g_auto (HlTargetSearch) search = { 0 };

  if (!folder)
    return NULL;
  hl_target_search_init (&search, folder, cancellable);
  for (guint i = 0; i < G_N_ELEMENTS (systems) && !g_cancellable_is_cancelled (cancellable); i++)
    if (is_used_in (systems[i], folder))
      systems[i]->find_targets (&search);
  if (!has_build_system (folder, &hl_make_system) && has_python_script (folder))
    hl_python_system.find_targets (&search);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  /* The sort is stable, so each system's best build stays first. */
  g_ptr_array_sort (search.found->targets, compare_kinds);
  return g_steal_pointer (&search.found);
}

void
hl_targets_free (HlTargets *self)
{
  g_free (self->folder);
  g_ptr_array_unref (self->targets);
  g_ptr_array_unref (self->preparations);
  g_ptr_array_unref (self->notes);
  g_free (self);
}
