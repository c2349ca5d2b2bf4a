/* Cargo's targets: those that a manifest declares, and those that its layout implies. Asking
 * "cargo metadata" instead could make rustup download the toolchain that the project names.
 *
 * Cargo puts a hash into the file name of a test, so the helper hotline-cargo builds each target
 * and gives its executable a name that lasts. */

#include <fnmatch.h>
#include <glib/gi18n.h>

#include "base/hl-path.h"
#include "run/targets/hl-target-search.h"
#include "run/targets/hl-toml.h"

#define MANIFEST "Cargo.toml"

typedef struct
{
  const char *table;     /* in a manifest, and Cargo's option for one such target */
  const char *folder;    /* where its sources lie by default */
  const char *automatic; /* the key that turns off the search of that folder */
  const char *command;
  const char *argument; /* for the executable; nullable */
  HlTargetKind kind;
} Section;

static const Section bins = { .table = "bin",
                              .folder = "src/bin",
                              .automatic = "autobins",
                              .command = "build --release" };
static const Section examples = { .table = "example",
                                  .folder = "examples",
                                  .automatic = "autoexamples",
                                  .command = "build --release" };
static const Section benches = { .table = "bench",
                                 .folder = "benches",
                                 .automatic = "autobenches",
                                 .command = "bench --no-run",
                                 .argument = "--bench",
                                 .kind = HL_TARGET_BENCHMARK };
/* With several threads, the tests would report in another order each time. */
static const Section tests = { .table = "test",
                               .folder = "tests",
                               .automatic = "autotests",
                               .command = "test --release --no-run",
                               .argument = "--test-threads=1",
                               .kind = HL_TARGET_TEST };

typedef struct
{
  HlTargetSearch *search;
  const char *folder;
  const char *name;
  const HlToml *manifest;
} Package;

typedef struct
{
  const Section *section;
  const char *name;
  const char *selector; /* Cargo's option for it; the section's by default */
  const char *features; /* nullable */
  gboolean has_own_harness;
} Target;

static void
add_target (const Package *package, Target target)
{
  const Section *section = target.section;
  gboolean is_program = section->kind == HL_TARGET_PROGRAM;
  /* Cargo starts tests in their package's folder, and programs wherever the user is. */
  const char *start = is_program ? package->search->folder : package->folder;
  g_autofree char *option = g_strconcat ("--", section->table, "=", target.name, NULL);
  g_autofree char *own = g_build_filename (package->search->folder, HL_OWN_BUILDS, "cargo", NULL);
  g_autofree char *name =
      target.selector ? g_strconcat (target.name, "-unit", NULL) : g_strdup (target.name);
  g_autofree char *program = g_build_filename (own, package->name, section->table, name, NULL);
  g_autofree char *own_word = hl_target_spell_path (own, start);
  g_autofree char *places =
      hl_words_join ((const char *[]){ own_word, program + strlen (own) + 1, NULL });
  g_autofree char *choice = hl_words_join (
      (const char *[]){ "-p", package->name, target.selector ? target.selector : option,
                        target.features ? "--features" : NULL, target.features, NULL });
  g_autofree char *build = g_strjoin (" ", "hotline-cargo", places, section->command, choice, NULL);
  g_autofree char *title =
      target.selector ? g_strdup_printf (_ ("Unit tests of %s"), target.name) : g_strdup (name);
  g_autofree char *origin =
      g_strjoin (" · ", "Cargo", package->name, section == &examples ? _ ("example") : NULL, NULL);
  gboolean takes_argument = section != &tests || !target.has_own_harness;

  hl_target_search_add (
      package->search,
      &(HlTargetFields){ .kind = section->kind,
                         .name = title,
                         .origin = origin,
                         .program = program,
                         .arguments =
                             (const char *[]){ takes_argument ? section->argument : NULL, NULL },
                         .folder = start,
                         .build = build,
                         .timing_lines = is_program ? NULL : "finished in|ns/iter" });
}

static gboolean
is_false (const char *value)
{
  return g_strcmp0 (value, "false") == 0;
}

/* Cargo refuses other names, and these are safe in a path. */
static gboolean
is_name (const char *name)
{
  return name && *name && *name != '-' && !strpbrk (name, "/.");
}

/* Adds the names and the absolute source paths of what it finds to `declared`. */
static void
add_declared (const Package *package, const Section *section, GHashTable *declared)
{
  const HlToml *manifest = package->manifest;
  const char *name;

  for (guint i = 0; (name = hl_toml_get (manifest, "%s.%u.name", section->table, i)); i++)
    {
      g_autofree char *key = g_strdup_printf ("%s.%u.required-features", section->table, i);
      g_auto (GStrv) list = hl_toml_dup_array (manifest, key);
      g_autofree char *features = *list ? g_strjoinv (",", list) : NULL;
      const char *path = hl_toml_get (manifest, "%s.%u.path", section->table, i);
      const char *type = hl_toml_get (manifest, "%s.%u.crate-type.0", section->table, i);
      const char *harness = hl_toml_get (manifest, "%s.%u.harness", section->table, i);

      g_hash_table_add (declared, g_strdup (name));
      if (path)
        g_hash_table_add (declared, g_canonicalize_filename (path, package->folder));
      if (is_name (name) && (!type || g_str_equal (type, "bin")))
        add_target (package, (Target){ .section = section,
                                       .name = name,
                                       .features = features,
                                       .has_own_harness = is_false (harness) });
    }
}

/* Returns the name of the target that a source file is by its place, or NULL. */
static char *
name_implied (const Package *package, const Section *section, const char *path)
{
  g_autofree char *folder = g_build_filename (package->folder, section->folder, NULL);

  if (section == &bins && hl_path_is_within (path, package->folder)
      && g_str_equal (path + strlen (package->folder), "/src/main.rs"))
    return g_strdup (package->name);
  if (!hl_path_is_within (path, folder))
    return NULL;
  return hl_text_find (path + strlen (folder), "\\A/([^/]+?)(?:/main)?\\.rs\\z");
}

static void
add_section (const Package *package, const Section *section)
{
  const GPtrArray *files = package->search->tree.files;
  g_autoptr (GHashTable) declared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  add_declared (package, section, declared);
  if (is_false (hl_toml_get (package->manifest, "package.%s", section->automatic)))
    return;
  for (guint i = 0; i < files->len; i++)
    {
      const char *path = files->pdata[i];
      g_autofree char *name =
          g_str_has_suffix (path, ".rs") ? name_implied (package, section, path) : NULL;

      if (is_name (name) && !g_hash_table_contains (declared, name)
          && !g_hash_table_contains (declared, path))
        add_target (package, (Target){ .section = section, .name = name });
    }
}

static void
add_package (HlTargetSearch *search, const char *folder, const HlToml *manifest)
{
  Package package = { .search = search,
                      .folder = folder,
                      .name = hl_toml_get (manifest, "package.name"),
                      .manifest = manifest };
  gboolean has_library =
      hl_folder_holds (folder, "src/lib.rs") || hl_toml_get (manifest, "lib.path");
  g_autofree char *main_option = g_strconcat ("--bin=", package.name, NULL);

  if (!is_name (package.name))
    return;
  add_section (&package, &bins);
  add_section (&package, &examples);
  add_section (&package, &benches);
  if (has_library && !is_false (hl_toml_get (manifest, "lib.test")))
    add_target (&package, (Target){ .section = &tests, .name = package.name, .selector = "--lib" });
  else if (hl_folder_holds (folder, "src/main.rs") && !hl_toml_get (manifest, "bin.0.name"))
    add_target (&package,
                (Target){ .section = &tests, .name = package.name, .selector = main_option });
  add_section (&package, &tests);
}

static HlToml *
read_manifest (HlTargetSearch *search, const char *folder)
{
  g_autofree char *text = hl_project_file_read (folder, MANIFEST);
  HlToml *manifest = hl_toml_parse (text);

  if (!manifest)
    hl_target_search_note_unreadable (search, folder, MANIFEST);
  return manifest;
}

static gboolean
is_listed (const HlToml *workspace, const char *key, const char *folder)
{
  g_auto (GStrv) patterns = hl_toml_dup_array (workspace, key);
  g_autofree char *path = g_canonicalize_filename (folder, "/");

  for (GStrv pattern = patterns; *pattern; pattern++)
    {
      g_autofree char *plain = g_canonicalize_filename (*pattern, "/");

      if (fnmatch (plain, path, FNM_PATHNAME) == 0)
        return TRUE;
    }
  return FALSE;
}

static void
find_targets (HlTargetSearch *search)
{
  g_autoptr (HlToml) top = read_manifest (search, search->folder);

  if (!top)
    return;
  add_package (search, search->folder, top);
  for (guint i = 0; i < search->tree.folders->len; i++)
    {
      const char *folder = search->tree.folders->pdata[i];
      const char *inner = hl_target_search_shorten (search, folder);
      g_autoptr (HlToml) member = NULL;

      if (inner == folder || g_str_equal (inner, ".") || !hl_folder_holds (folder, MANIFEST)
          || !is_listed (top, "workspace.members", inner)
          || is_listed (top, "workspace.exclude", inner))
        continue;
      member = read_manifest (search, folder);
      if (member)
        add_package (search, folder, member);
    }
}

const HlBuildSystem hl_cargo_system = {
  .files = (const char *const[]){ MANIFEST, NULL },
  .find_targets = find_targets,
};
