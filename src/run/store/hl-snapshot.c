/* Adds the user's own sources, and the machine code and remarks of the hottest functions, to a
 * record, within limits on their size. */

#include "run/store/hl-snapshot.h"

#include "analysis/graph/hl-ranking.h"
#include "run/build/hl-remark-finder.h"
#include "run/project/hl-user-settings.h"
#include "run/record/hl-java-command.h"
#include "run/store/hl-private-files.h"
#include "symbols/elf/hl-module.h"
#include "symbols/hl-source-finder.h"

#define MAX_FILE_BYTES (8 << 20)
#define MAX_SOURCES_BYTES (128 << 20)
#define MAX_CODE_FUNCTIONS 50
#define MAX_CODE_SYMBOLS 200
#define MAX_CODE_BYTES (256 << 10)

/* Returns an HlSource, or NULL, for each file of the profile. */
static GPtrArray *
find_own_sources (const HlProfile *profile, const char *folder)
{
  g_autoptr (HlContext) context = hl_user_settings_load_context (folder, NULL);
  g_autofree guint8 *origins = hl_origins_new (profile, context);
  g_autofree guint8 *is_own = g_new0 (guint8, profile->n_files);
  GPtrArray *sources = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_source_free);
  gint64 room = MAX_SOURCES_BYTES;

  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations;
       at++)
    if (at->file != HL_NONE && origins[at->function] == HL_ORIGIN_USER)
      is_own[at->file] = !g_str_has_prefix (profile->files[at->file], "/usr/include/");
  for (HlId file = 0; file < profile->n_files; file++)
    {
      g_autoptr (HlSource) source = is_own[file] ? hl_source_find (profile, file, folder) : NULL;
      gboolean fits = source && source->path && source->size <= MIN (room, MAX_FILE_BYTES);

      room -= fits ? source->size : 0;
      g_ptr_array_add (sources, fits ? g_steal_pointer (&source) : NULL);
    }
  return sources;
}

/* Returns, for each of those sources, whether it is hidden or ignored. */
static guint8 *
find_private (const GPtrArray *sources, const char *folder)
{
  g_autofree char *home = g_canonicalize_filename (folder ? folder : ".", NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  g_autoptr (GHashTable) ignored = NULL;
  guint8 *is_private = g_new0 (guint8, sources->len);

  for (guint i = 0; i < sources->len; i++)
    if (sources->pdata[i])
      g_ptr_array_add (paths, ((HlSource *) sources->pdata[i])->path);
  ignored = hl_find_ignored_paths (paths);
  for (guint i = 0; i < sources->len; i++)
    {
      const HlSource *source = sources->pdata[i];

      is_private[i] = source
                      && (g_hash_table_contains (ignored, source->path)
                          || hl_path_is_hidden (source->path, home));
    }
  return is_private;
}

/* Returns, for each function, whether its machine code is kept. */
static guint8 *
choose_functions (HlCallGraph *graph)
{
  guint n_listed;
  g_autoptr (GArray) ranking = hl_rank_costliest (graph, MAX_CODE_FUNCTIONS, &n_listed, NULL);
  guint8 *is_chosen = g_new0 (guint8, graph->profile->n_functions);

  /* Reading the lines of a library's code is slow, and worth it only where that code matters. */
  for (guint i = 0; i < ranking->len; i++)
    {
      HlId f = g_array_index (ranking, HlId, i);

      is_chosen[f] =
          graph->origins[f] == HL_ORIGIN_USER || graph->costs[f].self > graph->total / 100;
    }
  return is_chosen;
}

GStrv
hl_snapshot_list_files (HlCallGraph *graph, const char *folder, gboolean with_private)
{
  g_return_val_if_fail (graph != NULL, NULL);

  const HlProfile *profile = graph->profile;
  g_autoptr (GPtrArray) sources = find_own_sources (profile, folder);
  g_autofree guint8 *is_private = find_private (sources, folder);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree guint8 *is_chosen = choose_functions (graph);
  g_autofree guint8 *has_code = g_new0 (guint8, profile->n_modules);

  for (guint i = 0; i < sources->len; i++)
    if (sources->pdata[i] && (with_private || !is_private[i]))
      g_strv_builder_add (paths, ((HlSource *) sources->pdata[i])->path);
  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations;
       at++)
    if (is_chosen[at->function] && at->address
        && profile->functions[at->function].module != HL_NONE)
      has_code[profile->functions[at->function].module] = TRUE;
  for (HlId i = 0; i < profile->n_modules; i++)
    {
      const HlModule *module = &profile->modules[i];
      g_autoptr (HlBinary) binary = has_code[i] ? hl_binary_open_module (module) : NULL;

      if (binary)
        g_strv_builder_add (paths, module->found_path ? module->found_path : module->path);
    }
  return g_strv_builder_end (paths);
}

void
hl_snapshot_add_sources (HlRecord *record,
                         const HlProfile *profile,
                         const char *folder,
                         gint64 started_us)
{
  g_return_if_fail (record != NULL && profile != NULL);

  g_autoptr (GPtrArray) sources = find_own_sources (profile, folder);
  g_autofree guint8 *is_private = find_private (sources, folder);
  g_autofree guint8 *is_uncompiled =
      record->facts ? hl_java_command_find_newer_sources (record->facts->config, profile)
                    : g_new0 (guint8, profile->n_files);
  g_autoptr (GStrvBuilder) private_names = g_strv_builder_new ();

  for (HlId file = 0; file < sources->len; file++)
    {
      const HlSource *source = sources->pdata[file];
      g_autoptr (GBytes) text = NULL;
      char *contents;
      gsize length;
      gboolean was_edited;

      if (is_private[file])
        g_strv_builder_add (private_names, profile->files[file]);
      if (!source || !g_file_get_contents (source->path, &contents, &length, NULL))
        continue;
      text = g_bytes_new_take (contents, length);
      was_edited =
          is_uncompiled[file] || (started_us != HL_UNKNOWN && source->modified_us > started_us);
      hl_record_add_source (record, &(HlStoredSource){ .path = (char *) profile->files[file],
                                                       .is_newer = source->is_newer || was_edited,
                                                       .text = text });
    }
  record->has_snapshot = TRUE;
  g_strfreev (record->private_sources);
  record->private_sources = g_strv_builder_end (private_names);
}

/* Adds every symbol of a module in which a chosen function has an address. `finder` may be NULL. */
static void
add_module_code (HlRecord *record,
                 HlRemarkFinder *finder,
                 const HlProfile *profile,
                 HlId module,
                 const guint8 *is_chosen)
{
  const char *path = profile->modules[module].path;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) remarks = hl_remarks_new ();
  g_autoptr (HlBinary) binary = NULL;

  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations
                                                  && g_hash_table_size (seen) < MAX_CODE_SYMBOLS;
       at++)
    {
      g_autoptr (HlMachineCode) code = NULL;
      const HlSymbol *symbol;

      if (!is_chosen[at->function] || at->address == 0
          || profile->functions[at->function].module != module)
        continue;
      if (!binary && !(binary = hl_binary_open_module (&profile->modules[module])))
        return;
      symbol = hl_binary_find_symbol (binary, at->address);
      if (!symbol || symbol->end - symbol->start > MAX_CODE_BYTES
          || !g_hash_table_add (seen, (gpointer) symbol)
          || !(code = hl_machine_code_read (binary, at->address, NULL)))
        continue;
      hl_machine_code_store (code, path, record);
      if (finder)
        hl_remark_finder_collect (finder, binary, code, remarks);
    }
  for (guint i = 0; i < remarks->len; i++)
    hl_record_add_remark (record, path, remarks->pdata[i]);
}

void
hl_snapshot_add_code (HlRecord *record, HlCallGraph *graph, const char *build_folder)
{
  g_return_if_fail (record != NULL && graph != NULL);

  const HlProfile *profile = graph->profile;
  g_autoptr (HlRemarkFinder) finder = build_folder ? hl_remark_finder_new (build_folder) : NULL;
  g_autofree guint8 *is_chosen = choose_functions (graph);

  record->has_snapshot = TRUE;
  for (HlId module = 0; module < profile->n_modules; module++)
    add_module_code (record, finder, profile, module, is_chosen);
}

char *
hl_snapshot_dup_compiler_flags (const char *program)
{
  g_autoptr (HlBinary) binary = program ? hl_binary_open (program, NULL, NULL) : NULL;

  return binary ? g_strdup (hl_binary_find_producer (binary, 0)) : NULL;
}
