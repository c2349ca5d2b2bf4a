/* Goes from the run's folder and its program up to the repository or the build folder around each.
 */

#include "run/version/hl-version-roots.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/build/hl-build-files.h"
#include "run/build/hl-build-survey.h"
#include "run/project/hl-subject.h"
#include "run/record/hl-program.h"

gboolean
hl_folder_is_shared (const char *path)
{
  g_autofree char *home = hl_sandbox_resolve (g_get_home_dir ());
  struct stat info;

  g_return_val_if_fail (path != NULL, FALSE);

  return stat (path, &info) == 0 && S_ISDIR (info.st_mode)
         && (info.st_mode & S_ISVTX || access (path, W_OK) != 0 || hl_path_is_within (home, path)
             || g_str_equal (path, g_get_home_dir ()));
}

/* Returns the nearest folder, from `folder` up to a shared one, that has one of the entries. */
static char *
find_marked (const char *folder, const char *const *marks)
{
  g_autofree char *top = g_strdup (folder);

  while (!hl_folder_is_shared (top))
    {
      g_autofree char *inner = g_steal_pointer (&top);

      for (const char *const *mark = marks; *mark; mark++)
        if (hl_folder_holds (inner, *mark))
          return g_steal_pointer (&inner);
      top = g_path_get_dirname (inner);
    }
  return NULL;
}

char *
hl_folder_find_repository (const char *folder)
{
  g_return_val_if_fail (folder != NULL, NULL);

  return find_marked (folder, (const char *[]){ ".git", NULL });
}

static gboolean
is_users (const char *path)
{
  return !hl_path_is_of_system (path) && !hl_folder_is_shared (path);
}

static void
add_file (GStrvBuilder *roots, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);

  if (g_file_test (real, G_FILE_TEST_IS_REGULAR) && !hl_path_is_of_system (real))
    g_strv_builder_add (roots, real);
}

/* Adds the repository around a folder, or else the folder. Returns whether there was one to add. */
static gboolean
add_folder (GStrvBuilder *roots, const char *folder)
{
  g_autofree char *real = hl_sandbox_resolve (folder);
  g_autofree char *repository = hl_folder_find_repository (real);

  if (repository || is_users (real))
    g_strv_builder_add (roots, repository ? repository : real);
  return repository || is_users (real);
}

char *
hl_folder_find_sources (const char *build_folder)
{
  static const char *const notes[] = { "CMakeCache.txt", "meson-info/meson-info.json" };
  g_autoptr (GRegex) regex =
      g_regex_new ("(?:^CMAKE_HOME_DIRECTORY:INTERNAL=|\"source\": \")(/[^\"\\r\\n]*)",
                   G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (notes); i++)
    {
      g_autofree char *path = g_build_filename (build_folder, notes[i], NULL);
      g_autofree char *text = NULL;
      g_autoptr (GMatchInfo) match = NULL;

      if (g_file_get_contents (path, &text, NULL, NULL) && g_regex_match (regex, text, 0, &match))
        return g_match_info_fetch (match, 1);
    }
  return NULL;
}

/* A script may import what lies beside it. A lone executable may lie among any number of others. */
static void
add_program (GStrvBuilder *roots, const char *path)
{
  g_autofree char *real = hl_sandbox_resolve (path);
  g_autofree char *folder = g_path_get_dirname (real);
  g_autofree char *repository = NULL;
  g_autofree char *build = NULL;
  g_autofree char *sources = NULL;

  if (hl_path_is_of_system (real))
    return;
  repository = hl_folder_find_repository (folder);
  build = find_marked (folder, (const char *[]){ "CMakeCache.txt", "meson-private", NULL });
  sources = build ? hl_folder_find_sources (build) : NULL;
  if (sources)
    add_folder (roots, sources);
  if (build || repository)
    add_folder (roots, build ? build : repository);
  else if (hl_program_inspect (real) || !g_file_test (real, G_FILE_TEST_IS_REGULAR)
           || !add_folder (roots, folder))
    add_file (roots, real);
}

static void
add_named_files (GStrvBuilder *roots, const HlRunConfig *config)
{
  g_auto (GStrv) arguments = hl_words_split (config->arguments);

  for (GStrv word = arguments; word && *word; word++)
    {
      g_autofree char *path = hl_run_config_resolve (config, *word);

      add_file (roots, path);
    }
}

GStrv
hl_version_find_roots (const HlRunConfig *config)
{
  g_autoptr (GStrvBuilder) roots = g_strv_builder_new ();
  g_autofree char *folder = NULL;
  g_autofree char *input = NULL;
  g_auto (HlSubject) subject = { 0 };
  g_auto (GStrv) found = NULL;

  g_return_val_if_fail (config != NULL, NULL);

  folder = hl_run_config_dup_folder (config);
  input = hl_run_config_resolve (config, config->input);
  subject = hl_subject_find (config);
  if (*config->project)
    add_folder (roots, config->project);
  if (!add_folder (roots, folder))
    add_named_files (roots, config);
  if (!subject.is_shared)
    add_program (roots, subject.path);
  add_file (roots, input);
  found = g_strv_builder_end (roots);
  return hl_version_join_roots ((const char *const *) found, (const char *[]){ NULL });
}

GStrv
hl_version_join_roots (const char *const *roots, const char *const *more)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new ();
  GPtrArray *outermost;

  g_return_val_if_fail (roots != NULL && more != NULL, NULL);

  for (; *roots; roots++)
    g_ptr_array_add (all, (char *) *roots);
  for (; *more; more++)
    g_ptr_array_add (all, (char *) *more);
  g_ptr_array_sort (all, hl_path_compare);
  outermost = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  for (guint i = 0; i < all->len; i++)
    if (!hl_path_is_within_any (all->pdata[i], (const char *const *) outermost->pdata))
      g_ptr_array_add (outermost, g_strdup (all->pdata[i]));
  return (GStrv) g_ptr_array_free (outermost, FALSE);
}
