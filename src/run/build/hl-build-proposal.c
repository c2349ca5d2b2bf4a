/* Proposes the command by which the user builds a program. The build folders of CMake and Meson
 * remember their options. For Make the command is a guess, which the first build checks.
 */

#include "run/build/hl-build.h"

#include "run/build/hl-build-files.h"
#include "run/build/hl-build-guess.h"

#define MAX_BUILD_FOLDER_LEVELS 6
#define MAX_MAKEFILE_LEVELS 3

static gboolean
is_configured (const char *folder)
{
  return hl_folder_holds (folder, "CMakeCache.txt") || hl_folder_holds (folder, "meson-private");
}

/* The nearest folder above `path` that passes the test, or NULL. */
static char *
find_above (const char *path, gboolean (*test) (const char *folder), guint n_levels)
{
  g_autofree char *folder = g_path_get_dirname (path);

  for (guint i = 0; i < n_levels && !g_str_equal (folder, g_get_home_dir ()); i++)
    {
      char *parent;

      if (test (folder))
        return g_steal_pointer (&folder);
      parent = g_path_get_dirname (folder);
      g_free (folder);
      folder = parent;
    }
  return NULL;
}

/* A folder with several configurations has a subfolder, and a file of rules, for each. */
static char *
propose_cmake (const char *folder, const char *program)
{
  g_autofree char *jobs = g_strdup_printf ("%u", g_get_num_processors ());
  g_autofree char *beside = g_path_get_dirname (program);
  g_autofree char *configuration = g_path_get_basename (beside);
  g_autofree char *rules = g_strdup_printf ("build-%s.ninja", configuration);

  if (!hl_folder_holds (folder, rules))
    return hl_words_join ((const char *[]){ "cmake", "--build", folder, "--parallel", jobs, NULL });
  return hl_words_join ((const char *[]){ "cmake", "--build", folder, "--parallel", jobs,
                                          "--config", configuration, NULL });
}

static void
guess_make (HlRunConfig *config, const char *folder)
{
  g_autofree char *command = hl_words_join ((const char *[]){ "make", "-C", folder, NULL });

  hl_run_config_set (config, "build", command);
  if (!hl_build_note_guess (config))
    hl_run_config_set (config, "build", "");
}

void
hl_build_propose (HlRunConfig *config)
{
  g_return_if_fail (config != NULL);

  g_autofree char *program = hl_run_config_dup_program (config);
  g_autofree char *configured = find_above (program, is_configured, MAX_BUILD_FOLDER_LEVELS);
  g_autofree char *made = find_above (program, hl_build_has_makefile, MAX_MAKEFILE_LEVELS);
  g_autofree char *command = NULL;

  if (!hl_program_inspect (program))
    return;
  if (configured && hl_folder_holds (configured, "CMakeCache.txt"))
    command = propose_cmake (configured, program);
  else if (configured)
    command = hl_words_join ((const char *[]){ "meson", "compile", "-C", configured, NULL });
  if (command)
    hl_run_config_set (config, "build", command);
  else if (made)
    guess_make (config, made);
}
