#include "run/hl-snapshot.h"

#include "analysis/hl-ranking.h"
#include "symbols/hl-module.h"
#include "symbols/hl-source-finder.h"

#define MAX_FILE_BYTES (8 << 20)
#define MAX_SOURCES_BYTES (128 << 20)
#define MAX_CODE_FUNCTIONS 50
#define MAX_CODE_BYTES (256 << 10)

/* Returns an HlSource, or NULL, for each file of the profile. */
static GPtrArray *
find_own_sources (const HlProfile *profile, const char *folder)
{
  g_autofree guint8 *origins = hl_origins_new (profile, folder);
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

GStrv
hl_snapshot_list_sources (const HlProfile *profile, const char *folder)
{
  g_autoptr (GPtrArray) sources = find_own_sources (profile, folder);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (guint i = 0; i < sources->len; i++)
    if (sources->pdata[i])
      g_strv_builder_add (paths, ((HlSource *) sources->pdata[i])->path);
  return g_strv_builder_end (paths);
}

static GVariant *
encode_bytes (gconstpointer data, gsize length)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, data, length, 1);
}

void
hl_snapshot_add_sources (GVariantDict *data,
                         const HlProfile *profile,
                         const char *folder,
                         gint64 started_us)
{
  g_autoptr (GPtrArray) sources = find_own_sources (profile, folder);
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sbay)"));

  for (HlId file = 0; file < sources->len; file++)
    {
      const HlSource *source = sources->pdata[file];
      g_autofree char *text = NULL;
      gsize length;

      if (source && g_file_get_contents (source->path, &text, &length, NULL))
        g_variant_builder_add (
            &list, "(sb@ay)", profile->files[file],
            source->is_newer || (started_us != HL_UNKNOWN && source->modified_us > started_us),
            encode_bytes (text, length));
    }
  g_variant_dict_insert (data, "sources", "a(sbay)", &list);
}

static void
add_function_code (GVariantBuilder *list, const HlModule *module, HlBinary *binary, guint64 address)
{
  const HlSymbol *symbol = binary ? hl_binary_find_symbol (binary, address) : NULL;
  gsize length = symbol ? symbol->end - symbol->start : 0;
  const guint8 *bytes = symbol && length <= MAX_CODE_BYTES
                            ? hl_binary_get_bytes (binary, symbol->start, length)
                            : NULL;

  if (bytes)
    g_variant_builder_add (list, "(sut@ay)", module->path, hl_binary_get_facts (binary)->machine,
                           symbol->start, encode_bytes (bytes, length));
}

static void
close_binary (gpointer binary)
{
  g_clear_pointer ((HlBinary **) &binary, hl_binary_free);
}

void
hl_snapshot_add_code (GVariantDict *data, HlProfile *profile)
{
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, NULL, NULL, NULL);
  g_autoptr (GArray) ranking = hl_rank_functions (graph, HL_RANK_BY_SELF, FALSE, NULL);
  g_autoptr (GHashTable) binaries = g_hash_table_new_full (NULL, NULL, NULL, close_binary);
  g_autofree guint64 *addresses = g_new0 (guint64, profile->n_functions);
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(sutay)"));

  for (const HlLocation *at = profile->locations; at < profile->locations + profile->n_locations;
       at++)
    addresses[at->function] = MAX (addresses[at->function], at->address);
  for (guint i = 0; i < MIN (ranking->len, MAX_CODE_FUNCTIONS); i++)
    {
      HlId f = g_array_index (ranking, HlId, i);
      const HlModule *module;

      if (profile->functions[f].module == HL_NONE || addresses[f] == 0)
        continue;
      module = &profile->modules[profile->functions[f].module];
      if (!g_hash_table_contains (binaries, module))
        g_hash_table_insert (binaries, (gpointer) module, hl_binary_open_module (module));
      add_function_code (&list, module, g_hash_table_lookup (binaries, module), addresses[f]);
    }
  g_variant_dict_insert (data, "code", "a(sutay)", &list);
}

char *
hl_snapshot_dup_compiler_flags (const char *program)
{
  g_autoptr (HlBinary) binary = program ? hl_binary_open (program, NULL, NULL) : NULL;

  return binary ? g_strdup (hl_binary_find_producer (binary, 0)) : NULL;
}
