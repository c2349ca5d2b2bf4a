/* CMake's targets, from the rules that it has generated in each build folder. Its file API would
 * need a query to be written into the user's folder, and the project to be configured again. */

#include <glib/gi18n.h>

#include "base/hl-sandbox.h"
#include "run/targets/hl-cmake-presets.h"
#include "run/targets/hl-ctest-file.h"

#define CACHE_NAME "CMakeCache.txt"

typedef struct
{
  char *name;
  char *path;
  gboolean is_test; /* CTest runs it with no arguments, so it is listed as that test */
} Executable;

typedef struct
{
  const char *folder;
  char *type;           /* such as "Release"; may be empty */
  gboolean has_several; /* types, so that a build must name one */
  gboolean is_optimised;
  GPtrArray *executables; /* Executable */
} Build;

static void
executable_free (gpointer data)
{
  Executable *executable = data;

  g_free (executable->name);
  g_free (executable->path);
  g_free (executable);
}

static void
build_free (gpointer data)
{
  Build *build = data;

  g_free (build->type);
  g_ptr_array_unref (build->executables);
  g_free (build);
}

static char *
find_sources (const char *folder)
{
  g_autofree char *cache = hl_project_file_read (folder, CACHE_NAME);
  g_autofree char *sources = hl_text_find (cache, "^CMAKE_HOME_DIRECTORY:INTERNAL=(/.*)");

  return sources ? hl_sandbox_resolve (sources) : NULL;
}

/* Reading a build folder */

static void
add_executable (Build *self, const char *name, const char *path, const char *folder)
{
  Executable *executable = g_new (Executable, 1);

  *executable =
      (Executable){ .name = g_strdup (name), .path = g_canonicalize_filename (path, folder) };
  g_ptr_array_add (self->executables, executable);
}

/* Each executable has a statement as in "build bin/sim: C_EXECUTABLE_LINKER__sim_Release …". */
static void
read_ninja_rules (Build *self, const char *text)
{
  g_auto (GStrv) lines = hl_text_find_all (text, "^build (.*: \\w+_EXECUTABLE_LINKER__\\S+)");
  g_autoptr (GRegex) escape = g_regex_new ("\\$(.)", G_REGEX_RAW, 0, NULL);

  for (GStrv line = lines; *line; line++)
    {
      g_autofree char *written = hl_text_find (*line, "^((?:\\$.|[^$ :])+)");
      g_autofree char *rule = hl_text_find (*line, "_LINKER__(\\S+)_[^_\\s]*$");
      g_autofree char *path = NULL;
      g_autoptr (GString) name = g_string_new (rule);

      if (!written || !rule)
        continue;
      path = g_regex_replace (escape, written, -1, 0, "\\1", 0, NULL);
      /* These are the only characters of a target's name that a rule's name has in code. */
      g_string_replace (name, ".2b", "+", 0);
      g_string_replace (name, ".2e", ".", 0);
      add_executable (self, name->str, path, self->folder);
    }
}

/* Each target has a folder as in "src/CMakeFiles/sim.dir", with the command that links it. */
static void
read_make_target (Build *self, const char *folder)
{
  g_autofree char *name = hl_text_find (folder, "/([^/]+)\\.dir$");
  g_autofree char *command = hl_project_file_read (folder, "link.txt");
  g_autofree char *start = g_canonicalize_filename ("../..", folder);
  g_auto (GStrv) words = command ? hl_words_split (command) : NULL;

  if (!name || !words || g_strv_contains ((const char *const *) words, "-shared"))
    return;
  for (GStrv word = words; word[0] && word[1]; word++)
    if (g_str_equal (*word, "-o"))
      {
        add_executable (self, name, word[1], start);
        return;
      }
}

/* Returns FALSE if CMake has generated no rules, as when it stopped at an error. */
static gboolean
read_rules (Build *self)
{
  g_autofree char *ninja_file = self->has_several
                                    ? g_strdup_printf ("CMakeFiles/impl-%s.ninja", self->type)
                                    : g_strdup ("build.ninja");
  g_autofree char *ninja = hl_project_file_read (self->folder, ninja_file);
  g_autofree char *list = hl_project_file_read (self->folder, "CMakeFiles/TargetDirectories.txt");
  g_auto (GStrv) folders = hl_text_find_all (list, "^(/.+)$");

  if (ninja)
    read_ninja_rules (self, ninja);
  for (GStrv folder = folders; !ninja && *folder; folder++)
    read_make_target (self, *folder);
  return ninja || list;
}

/* Returns NULL unless the folder is ready to build. */
static Build *
build_new (const char *folder)
{
  g_autofree char *cache = hl_project_file_read (folder, CACHE_NAME);
  g_autofree char *types = hl_text_find (cache, "^CMAKE_CONFIGURATION_TYPES:\\w+=(.+)");
  Build *self = g_new0 (Build, 1);

  self->folder = folder;
  self->executables = g_ptr_array_new_with_free_func (executable_free);
  self->has_several = types && hl_text_matches (cache, "^CMAKE_GENERATOR:.*Multi-Config");
  if (self->has_several)
    self->type = hl_text_find (types, "^(?|.*\\b(RelWithDebInfo)\\b|.*\\b(Release)\\b|([^;]*))");
  else
    self->type = hl_text_find (cache, "^CMAKE_BUILD_TYPE:\\w+=(.*)");
  if (!self->type)
    self->type = g_strdup ("");
  self->is_optimised = !hl_text_matches (self->type, "(?i)\\A(debug)?\\z")
                       || hl_text_matches (cache, "^CMAKE_\\w+_FLAGS:\\w+=.*-O[1-3sf]");
  if (!read_rules (self))
    g_clear_pointer (&self, build_free);
  return self;
}

/* Listing its targets */

/* `executable` is NULL to build everything. */
static char *
dup_build_command (const Build *self, const char *start, const Executable *executable)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *folder = hl_target_spell_path (self->folder, start);
  g_autofree char *jobs = g_strdup_printf ("%u", g_get_num_processors ());
  g_auto (GStrv) words = NULL;

  g_strv_builder_add_many (builder, "cmake", "--build", folder, "--parallel", jobs, NULL);
  if (self->has_several)
    g_strv_builder_add_many (builder, "--config", self->type, NULL);
  if (executable)
    g_strv_builder_add_many (builder, "--target", executable->name, NULL);
  words = g_strv_builder_end (builder);
  return hl_words_join ((const char *const *) words);
}

/* A test may name its program by a path, or by the name alone if that lies beside it. */
static Executable *
find_tested (const Build *self, const HlCtest *test)
{
  g_autofree char *path = g_canonicalize_filename (test->command[0], test->folder);

  for (guint i = 0; i < self->executables->len; i++)
    if (g_str_equal (((Executable *) self->executables->pdata[i])->path, path))
      return self->executables->pdata[i];
  return NULL;
}

static void
add_test (HlTargetSearch *search, const Build *self, const char *origin, const HlCtest *test)
{
  Executable *tested = find_tested (self, test);
  g_autofree char *folder = hl_sandbox_resolve (test->folder);
  g_autofree char *build =
      dup_build_command (self, hl_target_search_get_start (search, folder), tested);

  /* The others are this test in another configuration, or are scripts that start any program. */
  if (!tested && (self->has_several || !g_path_is_absolute (test->command[0])))
    return;
  if (tested && !test->command[1])
    tested->is_test = TRUE;
  hl_target_search_add (
      search, &(HlTargetFields){ .kind = hl_target_guess_kind (test->name, HL_TARGET_TEST),
                                 .name = test->name,
                                 .origin = origin,
                                 .program = tested ? tested->path : test->command[0],
                                 .arguments = (const char *const *) test->command + 1,
                                 .environment = (const char *const *) test->environment,
                                 .folder = folder,
                                 .build = build });
}

static void
add_build (HlTargetSearch *search, const Build *self)
{
  g_autoptr (GPtrArray) tests = hl_ctest_list (self->folder);
  g_autofree char *origin =
      hl_target_search_describe_build (search, "CMake", self->folder,
                                       !self->is_optimised ? _ ("not optimised")
                                       : *self->type       ? self->type
                                                           : NULL);

  for (guint i = 0; i < tests->len; i++)
    add_test (search, self, origin, tests->pdata[i]);
  for (guint i = 0; i < self->executables->len; i++)
    {
      const Executable *executable = self->executables->pdata[i];
      g_autofree char *build = dup_build_command (self, search->folder, executable);

      if (!executable->is_test)
        hl_target_search_add (search, &(HlTargetFields){ .kind = hl_target_guess_kind (
                                                             executable->name, HL_TARGET_PROGRAM),
                                                         .name = executable->name,
                                                         .origin = origin,
                                                         .program = executable->path,
                                                         .build = build });
    }
}

/* Finding the build folders */

/* Returns where a preset builds. One that names no folder would build among the sources. */
static char *
place_preset (const HlTargetSearch *search, const HlCmakePreset *preset)
{
  g_autofree char *name = g_strdelimit (g_strconcat ("preset-", preset->name, NULL), "/", '-');

  if (preset->build_folder)
    return g_strdup (preset->build_folder);
  return g_build_filename (search->folder, HL_OWN_BUILDS, name, NULL);
}

/* Adds the folder of a preset that is configured, and offers to configure any other. */
static void
take_preset (HlTargetSearch *search, const HlCmakePreset *preset, GPtrArray *folders)
{
  g_autofree char *folder = place_preset (search, preset);
  g_autofree char *sources = find_sources (folder);
  g_autofree char *option = g_strconcat ("--preset=", preset->name, NULL);
  g_autofree char *word = hl_target_spell_path (folder, search->folder);
  g_autofree char *command = hl_words_join (
      (const char *[]){ "cmake", option, preset->build_folder ? NULL : "-B", word, NULL });
  g_autofree char *title = g_strdup_printf (_ ("CMake: the preset “%s”"), preset->name);

  if (g_strcmp0 (sources, search->folder) != 0 || !hl_folder_holds (folder, "cmake_install.cmake"))
    hl_target_search_offer (search, title, command);
  else if (!g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, NULL))
    g_ptr_array_add (folders, g_steal_pointer (&folder));
}

static int
compare_optimised_first (gconstpointer left, gconstpointer right)
{
  return (*(Build *const *) right)->is_optimised - (*(Build *const *) left)->is_optimised;
}

static void
find_targets (HlTargetSearch *search)
{
  g_autoptr (GPtrArray) folders = hl_target_search_list_builds (search, &hl_cmake_system);
  g_autoptr (GPtrArray) presets = hl_cmake_list_presets (search);
  g_autoptr (GPtrArray) builds = g_ptr_array_new_with_free_func (build_free);

  for (guint i = 0; i < presets->len; i++)
    take_preset (search, presets->pdata[i], folders);
  for (guint i = 0; i < folders->len; i++)
    {
      Build *build = build_new (folders->pdata[i]);

      if (build)
        g_ptr_array_add (builds, build);
    }
  g_ptr_array_sort (builds, compare_optimised_first);
  for (guint i = 0; i < builds->len; i++)
    add_build (search, builds->pdata[i]);
  if (builds->len == 0 || !((Build *) builds->pdata[0])->is_optimised)
    hl_target_search_offer (search, _ ("CMake: optimised, with debug information"),
                            "cmake -B " HL_OWN_BUILDS "/cmake -DCMAKE_BUILD_TYPE=RelWithDebInfo");
}

const HlBuildSystem hl_cmake_system = {
  .files = (const char *const[]){ "CMakeLists.txt", "CMakePresets.json", NULL },
  .find_targets = find_targets,
  .find_sources = find_sources,
};
