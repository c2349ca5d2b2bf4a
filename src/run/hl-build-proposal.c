/* Proposes a build that leaves the user's own alone, by way of the script hotline-build. */

#include "run/hl-build.h"

#define MAX_LEVELS 3

static const struct
{
  const char *marker;       /* a file among the sources */
  const char *build_marker; /* one at the top of a build folder; nullable */
  const char *name;
} systems[] = {
  { "meson.build", "build.ninja", "meson" },
  { "CMakeLists.txt", "CMakeCache.txt", "cmake" },
  { "Makefile", NULL, "make" },
};

static gboolean
has_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

/* The nearest folder above `path` with such a file, or NULL. */
static char *
find_above (const char *path, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (path);

  for (guint i = 0; i < MAX_LEVELS; i++)
    {
      char *parent;

      if (has_file (folder, name))
        return g_steal_pointer (&folder);
      parent = g_path_get_dirname (folder);
      g_free (folder);
      folder = parent;
    }
  return NULL;
}

static void
propose (HlRunConfig *config, const char *system, const char *sources, const char *relative)
{
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, sources, -1);
  g_autofree char *build =
      g_strdup_printf ("%s/hotline/builds/%.12s", g_get_user_cache_dir (), key);
  g_autofree char *program = g_build_filename (build, relative, NULL);
  g_autofree char *command =
      hl_run_join_words ((const char *[]){ "hotline-build", system, sources, build, NULL });

  hl_run_config_set (config, "build", command);
  hl_run_config_set (config, "program", program);
}

void
hl_build_propose (HlRunConfig *config)
{
  g_autofree char *program = hl_run_config_dup_program (config);

  for (guint i = 0; i < G_N_ELEMENTS (systems) && hl_program_inspect (program); i++)
    {
      g_autofree char *top = find_above (program, systems[i].build_marker ? systems[i].build_marker
                                                                          : systems[i].marker);
      g_autofree char *inside = top ? g_build_filename (top, "x", NULL) : NULL;
      g_autofree char *sources = inside ? find_above (inside, systems[i].marker) : NULL;

      if (sources && !g_str_equal (sources, g_get_home_dir ()))
        {
          propose (config, systems[i].name, sources, program + strlen (top));
          return;
        }
    }
}
