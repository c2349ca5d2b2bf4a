/* Make's targets. A makefile can do anything, so reading it finds only the plainer programs; the
 * others are found as files, once they are built. */

#include "run/targets/hl-make-targets.h"

#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "run/targets/hl-preparation.h"

/* In the order in which make tries them. */
static const char *const makefile_names[] = { "GNUmakefile", "makefile", "Makefile", NULL };

static gboolean
is_built_program (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_EXECUTABLE) && g_file_test (path, G_FILE_TEST_IS_REGULAR)
         && !hl_text_matches (path, "\\.(so(\\.[0-9.]+)?|o|l?[ao])\\z")
         && hl_build_file_classify (path) == HL_BUILD_FILE_COMPILED;
}

static void
add_program (HlTargetSearch *search,
             const char *name,
             const char *path,
             const HlMakefile *makefile,
             HlTargetFields fields)
{
  g_autofree char *goal = hl_words_join ((const char *[]){ name, NULL });
  g_autofree char *build =
      g_strjoin (" ", fields.build, hl_makefile_needs_goal (makefile, name) ? goal : NULL, NULL);

  fields.kind = hl_target_guess_kind (name, HL_TARGET_PROGRAM);
  fields.name = name;
  fields.program = path;
  fields.build = build;
  fields.is_guessed &= is_built_program (path);
  hl_target_search_add (search, &fields);
}

void
hl_make_add_programs (HlTargetSearch *search,
                      const char *folder,
                      const HlMakefile *makefile,
                      const HlTargetFields *common)
{
  const GPtrArray *linked = hl_makefile_get_programs (makefile);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *own = g_build_filename (search->folder, HL_OWN_BUILDS, NULL);

  for (guint i = 0; i < linked->len; i++)
    {
      char *path = g_canonicalize_filename (linked->pdata[i], folder);

      if (g_hash_table_add (seen, path))
        add_program (search, linked->pdata[i], path, makefile, *common);
    }
  for (guint i = 0; i < search->tree.files->len; i++)
    {
      const char *path = search->tree.files->pdata[i];

      if (hl_path_is_within (path, folder) && !hl_path_is_within (path, own)
          && !g_hash_table_contains (seen, path) && is_built_program (path))
        add_program (search, path + strlen (folder) + 1, path, makefile, *common);
    }
}

/* Beside Go, Rust or Python, a makefile is mostly a list of chores. */
static gboolean
is_worth_reading (const HlTargetSearch *search)
{
  if (hl_folder_holds (search->folder, "config.status")
      || hl_folder_holds (search->folder, "CMakeCache.txt"))
    return FALSE;
  for (guint i = 0; i < search->tree.files->len; i++)
    {
      const char *path = search->tree.files->pdata[i];

      if (hl_build_file_classify_name (strrchr (path, '/') + 1) == HL_BUILD_FILE_SOURCE
          && *hl_target_search_shorten (search, path) != '_')
        return TRUE;
    }
  return search->found->targets->len == 0 && !hl_folder_holds (search->folder, "pyproject.toml")
         && !hl_folder_holds (search->folder, "setup.py");
}

static void
find_targets (HlTargetSearch *search)
{
  g_autofree char *path = hl_project_file_find (search->folder, makefile_names);
  g_autofree char *text = path ? hl_project_file_read (path, NULL) : NULL;
  g_auto (GStrv) variables = hl_preparation_dup_make_variables (search->folder);
  g_autofree char *words =
      variables && *variables ? hl_words_join ((const char *const *) variables) : NULL;
  g_autofree char *command = g_strjoin (" ", "make", words, NULL);
  g_autoptr (HlMakefile) makefile = NULL;

  if (!is_worth_reading (search))
    return;
  makefile = hl_makefile_parse (text, (const char *const *) variables);
  hl_make_add_programs (
      search, search->folder, makefile,
      &(HlTargetFields){ .origin = "Make", .build = command, .is_guessed = variables == NULL });
  hl_target_search_offer (search, _ ("Make: add your variables, as in N=5"), command);
}

const HlBuildSystem hl_make_system = {
  .files = makefile_names,
  .find_targets = find_targets,
};
