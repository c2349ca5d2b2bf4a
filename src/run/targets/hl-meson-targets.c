/* Meson's targets, from the introspection files that it keeps in each build folder. */

#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "base/hl-sandbox.h"
#include "run/targets/hl-target-search.h"

#define TARGETS_FILE "meson-info/intro-targets.json"

typedef struct
{
  HlTargetSearch *search;
  const char *folder;
  const char *origin;
  HlJsonTree *targets;
  GHashTable *tested; /* the programs that are a test by themselves */
} Build;

static char *
find_sources (const char *folder)
{
  g_autoptr (HlJsonTree) info = hl_project_file_read_json (folder, "meson-info/meson-info.json");
  const char *sources = hl_json_tree_get_string (hl_json_tree_get (info, "directories"), "source");

  return sources ? hl_sandbox_resolve (sources) : NULL;
}

/* Returns NULL unless the target makes a file in the build folder. */
static char *
dup_product (const Build *self, HlJsonTree *target)
{
  g_auto (GStrv) files = hl_json_tree_dup_strings (hl_json_tree_get (target, "filename"));
  g_autofree char *folder = hl_sandbox_resolve (self->folder);
  g_autofree char *parent = *files ? g_path_get_dirname (*files) : NULL;
  g_autofree char *real = parent ? hl_sandbox_resolve (parent) : NULL;

  if (!real || !g_path_is_absolute (*files) || !hl_path_is_within (real, folder))
    return NULL;
  return g_strconcat (self->folder, real + strlen (folder), strrchr (*files, '/'), NULL);
}

/* Builds the targets with these ids, or the default ones if there is none. Ninja takes them by
 * their files, which unlike their names are never ambiguous. */
static char *
dup_build_command (const Build *self, const char *start, const char *const *ids)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *folder = hl_target_spell_path (self->folder, start);
  g_auto (GStrv) words = NULL;
  HlJsonTree *target;

  g_strv_builder_add_many (builder, "ninja", "-C", folder, NULL);
  for (guint i = 0; (target = hl_json_tree_get_item (self->targets, i)); i++)
    {
      const char *id = hl_json_tree_get_string (target, "id");
      g_autofree char *product =
          id && g_strv_contains (ids, id) ? dup_product (self, target) : NULL;
      g_autofree char *word = product ? hl_target_spell_path (product, self->folder) : NULL;

      if (word)
        g_strv_builder_add (builder, word);
    }
  words = g_strv_builder_end (builder);
  return hl_words_join ((const char *const *) words);
}

static GStrv
dup_environment (HlJsonTree *variables)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();

  for (gsize i = 0; YAJL_IS_OBJECT (variables) && i < variables->u.object.len; i++)
    {
      const char *name = variables->u.object.keys[i];
      g_autofree char *entry =
          g_strconcat (name, "=", hl_json_tree_get_string (variables, name), NULL);

      g_strv_builder_add (entries, entry);
    }
  return g_strv_builder_end (entries);
}

static void
add_test (const Build *self, HlJsonTree *test, HlTargetKind kind)
{
  const char *name = hl_json_tree_get_string (test, "name");
  const char *own_folder = hl_json_tree_get_string (test, "workdir");
  g_autofree char *folder = own_folder ? hl_sandbox_resolve (own_folder) : g_strdup (self->folder);
  g_auto (GStrv) command = hl_json_tree_dup_strings (hl_json_tree_get (test, "cmd"));
  g_auto (GStrv) needs = hl_json_tree_dup_strings (hl_json_tree_get (test, "depends"));
  g_auto (GStrv) environment = dup_environment (hl_json_tree_get (test, "env"));
  g_autofree char *build = dup_build_command (
      self, hl_target_search_get_start (self->search, folder), (const char *const *) needs);

  if (!name || !*command)
    return;
  if (!command[1])
    g_hash_table_add (self->tested, g_strdup (*command));
  hl_target_search_add (self->search,
                        &(HlTargetFields){ .kind = kind,
                                           .name = name,
                                           .origin = self->origin,
                                           .program = *command,
                                           .arguments = (const char *const *) command + 1,
                                           .environment = (const char *const *) environment,
                                           .folder = folder,
                                           .build = build });
}

static void
add_tests (const Build *self, const char *file, HlTargetKind kind)
{
  g_autoptr (HlJsonTree) tests = hl_project_file_read_json (self->folder, file);
  HlJsonTree *test;

  for (guint i = 0; (test = hl_json_tree_get_item (tests, i)); i++)
    add_test (self, test, kind);
}

static void
add_if_program (const Build *self, HlJsonTree *target)
{
  const char *name = hl_json_tree_get_string (target, "name");
  const char *ids[] = { hl_json_tree_get_string (target, "id"), NULL };
  g_autofree char *program = dup_product (self, target);
  g_autofree char *build = NULL;

  if (!name || !program || g_hash_table_contains (self->tested, program)
      || g_strcmp0 (hl_json_tree_get_string (target, "type"), "executable") != 0
      || hl_json_tree_get_string (target, "subproject"))
    return;
  build = dup_build_command (self, self->search->folder, ids);
  hl_target_search_add (self->search,
                        &(HlTargetFields){ .kind = hl_target_guess_kind (
                                               program + strlen (self->folder), HL_TARGET_PROGRAM),
                                           .name = name,
                                           .origin = self->origin,
                                           .program = program,
                                           .build = build });
}

static gboolean
is_optimised (const char *folder)
{
  g_autoptr (HlJsonTree) options =
      hl_project_file_read_json (folder, "meson-info/intro-buildoptions.json");
  HlJsonTree *option;

  for (guint i = 0; (option = hl_json_tree_get_item (options, i)); i++)
    if (g_strcmp0 (hl_json_tree_get_string (option, "name"), "optimization") == 0)
      return !hl_text_matches (hl_json_tree_get_string (option, "value"), "^[0g]$");
  return TRUE;
}

static void
add_build (HlTargetSearch *search, const char *folder, const char *type)
{
  g_autoptr (HlJsonTree) targets = hl_project_file_read_json (folder, TARGETS_FILE);
  g_autoptr (GHashTable) tested = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *origin = hl_target_search_describe_build (search, "Meson", folder, type);
  Build self = {
    .search = search, .folder = folder, .origin = origin, .targets = targets, .tested = tested
  };
  HlJsonTree *target;

  if (!targets)
    hl_target_search_note_unreadable (search, folder, TARGETS_FILE);
  add_tests (&self, "meson-info/intro-tests.json", HL_TARGET_TEST);
  add_tests (&self, "meson-info/intro-benchmarks.json", HL_TARGET_BENCHMARK);
  for (guint i = 0; (target = hl_json_tree_get_item (targets, i)); i++)
    add_if_program (&self, target);
}

static void
find_targets (HlTargetSearch *search)
{
  g_autoptr (GPtrArray) builds = hl_target_search_list_builds (search, &hl_meson_system);
  g_autoptr (GPtrArray) unoptimised = g_ptr_array_new ();

  for (guint i = 0; i < builds->len; i++)
    if (is_optimised (builds->pdata[i]))
      add_build (search, builds->pdata[i], NULL);
    else
      g_ptr_array_add (unoptimised, builds->pdata[i]);
  for (guint i = 0; i < unoptimised->len; i++)
    add_build (search, unoptimised->pdata[i], _ ("not optimised"));
  if (unoptimised->len == builds->len)
    hl_target_search_offer (search, _ ("Meson: optimised, with debug information"),
                            "meson setup " HL_OWN_BUILDS "/meson --buildtype=debugoptimized");
}

const HlBuildSystem hl_meson_system = {
  .files = (const char *const[]){ "meson.build", NULL },
  .find_targets = find_targets,
  .find_sources = find_sources,
};
