#include "run/hl-export-run.h"

#include <glib/gi18n.h>

#include "analysis/hl-excerpt.h"
#include "formats/hl-export.h"
#include "formats/hl-run-file.h"
#include "model/hl-profile-variant.h"
#include "run/hl-snapshot.h"

static gboolean
is_whole (const HlCallGraph *graph)
{
  return !hl_query_has_range (graph->query) && !graph->query->threads && !graph->query->transforms;
}

const char *
hl_export_run_describe (const HlCallGraph *graph)
{
  if (graph->original->run_facts && is_whole (graph))
    return _ ("The file holds the whole stored run, with its repeats and its source files.");
  if (graph->original->run_data)
    return _ ("The file holds what is on show and the source files of the stored run, but not its "
              "repeats and timings.");
  return _ ("The file holds what is on show, with all its metrics.");
}

GStrv
hl_export_run_list_files (HlCallGraph *graph, const char *folder)
{
  return graph->original->run_data ? g_new0 (char *, 1) : hl_snapshot_list_files (graph, folder);
}

static void
copy_key (GVariantDict *to, GVariant *from, const char *key)
{
  g_autoptr (GVariant) value = g_variant_lookup_value (from, key, NULL);

  if (value)
    g_variant_dict_insert_value (to, key, value);
}

gboolean
hl_export_run (HlCallGraph *graph,
               const char *folder,
               gboolean with_source,
               const char *path,
               GError **error)
{
  const HlProfile *original = graph->original;
  g_autofree char *target = hl_export_resolve_path (path, error);
  g_auto (GVariantDict) data = G_VARIANT_DICT_INIT (NULL);
  g_autoptr (HlProfile) profile = NULL;
  GVariant *tables;

  if (!target)
    return FALSE;
  if (original->run_facts && is_whole (graph))
    return hl_run_file_write (target, original->run_facts, original->run_data, error);

  profile = is_whole (graph) ? hl_profile_ref (graph->profile) : hl_excerpt_new (graph, error);
  if (!profile)
    return FALSE;
  tables = hl_profile_encode (profile);
  g_variant_dict_insert_value (&data, "profiles", g_variant_new_array (NULL, &tables, 1));
  if (original->run_data)
    {
      copy_key (&data, original->run_data, "sources");
      copy_key (&data, original->run_data, "code");
      copy_key (&data, original->run_data, "code-notes");
      copy_key (&data, original->run_data, "remarks");
    }
  else if (with_source)
    {
      hl_snapshot_add_sources (&data, graph->profile, folder, original->recorded_us);
      hl_snapshot_add_code (&data, graph, NULL);
    }
  return hl_run_file_write (target, g_variant_new ("a{sv}", NULL), g_variant_dict_end (&data),
                            error);
}
