/* Go's targets: each main package, the tests of each package, and each benchmark. Asking "go list"
 * instead could download modules, or another toolchain. */

#include "run/targets/hl-target-search.h"

#define ORIGIN "Go"

typedef struct
{
  gboolean is_main;
  gboolean has_tests;
  GPtrArray *benchmarks; /* their names */
} Package;

static void
package_free (gpointer data)
{
  Package *package = data;

  g_ptr_array_unref (package->benchmarks);
  g_free (package);
}

static void
read_source (Package *package, const char *path)
{
  g_autofree char *text = hl_project_file_read (path, NULL);
  g_auto (GStrv) benchmarks = NULL;

  /* Such a file is a generator, or is for another system. */
  if (hl_text_matches (text, "^//(go:build| \\+build) (ignore|tools|windows|darwin|js)$"))
    return;
  if (!g_str_has_suffix (path, "_test.go"))
    {
      package->is_main |= hl_text_matches (text, "^package main\\b")
                          && hl_text_matches (text, "^func main ?\\(\\)");
      return;
    }
  package->has_tests |= hl_text_matches (text, "^func (Test(?!Main\\b)|Example)\\w* ?\\(");
  benchmarks = hl_text_find_all (text, "^func (Benchmark\\w*) ?\\(\\w+ \\*testing\\.B\\)");
  for (GStrv name = benchmarks; *name; name++)
    g_ptr_array_add (package->benchmarks, g_strdup (*name));
}

/* Returns the folder of the innermost module around a package. */
static char *
find_module (const HlTargetSearch *search, const char *folder)
{
  char *module = g_strdup (folder);

  while (!g_str_equal (module, search->folder) && !hl_folder_holds (module, "go.mod"))
    *strrchr (module, '/') = '\0';
  return module;
}

/* Each package has a folder of its own there, as several may have one name. */
static char *
place_product (const HlTargetSearch *search, const char *folder, const char *suffix)
{
  g_autofree char *name = g_path_get_basename (folder);

  return g_strconcat (search->folder, "/" HL_OWN_BUILDS "/go", folder + strlen (search->folder),
                      "/", name, suffix, NULL);
}

static void
add_program (HlTargetSearch *search, const char *folder, const char *name)
{
  g_autofree char *module = find_module (search, folder);
  g_autofree char *program = place_product (search, folder, "");
  g_autofree char *output = hl_target_spell_path (program, module);
  g_autofree char *package = g_strconcat (".", folder + strlen (module), NULL);
  g_autofree char *build =
      hl_words_join ((const char *[]){ "go", "build", "-o", output, package, NULL });

  hl_target_search_add (search, &(HlTargetFields){ .kind = HL_TARGET_PROGRAM,
                                                   .name = name,
                                                   .origin = ORIGIN,
                                                   .program = program,
                                                   .folder = module,
                                                   .build = build });
}

static void
add_tests (HlTargetSearch *search, const char *folder, const char *name, const Package *package)
{
  g_autofree char *program = place_product (search, folder, ".test");
  g_autofree char *output = hl_target_spell_path (program, folder);
  g_autofree char *build =
      hl_words_join ((const char *[]){ "go", "test", "-c", "-o", output, NULL });
  g_autofree char *origin = g_strconcat (ORIGIN " · ", name, NULL);
  HlTargetFields fields = { .kind = HL_TARGET_TEST,
                            .name = name,
                            .origin = ORIGIN,
                            .program = program,
                            .folder = folder,
                            .build = build };

  if (package->has_tests)
    hl_target_search_add (search, &fields);
  fields.kind = HL_TARGET_BENCHMARK;
  fields.origin = origin;
  fields.timing_lines = "ns/op";
  for (guint i = 0; i < package->benchmarks->len; i++)
    {
      g_autofree char *choice =
          g_strdup_printf ("-test.bench=^%s$", (char *) package->benchmarks->pdata[i]);
      const char *arguments[] = { "-test.run=^$", choice, NULL };
      HlTargetFields benchmark = fields;

      benchmark.name = package->benchmarks->pdata[i];
      benchmark.arguments = arguments;
      hl_target_search_add (search, &benchmark);
    }
}

/* Returns each Package by its folder. */
static GHashTable *
read_packages (const HlTargetSearch *search)
{
  GHashTable *packages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, package_free);

  for (guint i = 0; i < search->tree.files->len; i++)
    {
      const char *path = search->tree.files->pdata[i];
      g_autofree char *folder = g_path_get_dirname (path);
      Package *package = g_hash_table_lookup (packages, folder);

      /* Go itself passes over these names. */
      if (!g_str_has_suffix (path, ".go")
          || hl_text_matches (hl_target_search_shorten (search, path), "(^|/)([_.]|testdata/)"))
        continue;
      if (!package)
        {
          package = g_new0 (Package, 1);
          package->benchmarks = g_ptr_array_new_with_free_func (g_free);
          g_hash_table_insert (packages, g_steal_pointer (&folder), package);
        }
      read_source (package, path);
    }
  return packages;
}

static void
find_targets (HlTargetSearch *search)
{
  g_autoptr (GHashTable) packages = read_packages (search);
  g_autofree char *top_name = g_path_get_basename (search->folder);

  for (guint i = 0; i < search->tree.folders->len; i++)
    {
      const char *folder = search->tree.folders->pdata[i];
      const Package *package = g_hash_table_lookup (packages, folder);
      const char *name = g_str_equal (folder, search->folder)
                             ? top_name
                             : hl_target_search_shorten (search, folder);

      if (package && package->is_main)
        add_program (search, folder, name);
      if (package)
        add_tests (search, folder, name, package);
    }
}

const HlBuildSystem hl_go_system = {
  .files = (const char *const[]){ "go.mod", "go.work", NULL },
  .find_targets = find_targets,
};
