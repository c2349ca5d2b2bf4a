#include "run/store/hl-export-run.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-excerpt.h"
#include "base/hl-output-file.h"
#include "model/hl-profile-variant.h"
#include "run/store/hl-run-saving.h"
#include "run/store/hl-snapshot.h"

static gboolean
is_whole (const HlCallGraph *graph)
{
  return !hl_query_has_range (graph->query) && !graph->query->threads && !graph->query->transforms;
}

const char *
hl_export_run_describe (const HlCallGraph *graph)
{
  if (graph->original->run_facts && is_whole (graph))
    return _ ("The file holds the stored run, with its repeats and its source files.");
  if (graph->original->run_data)
    return _ ("The file holds what is on show and the source files of the stored run, but not its "
              "repeats and timings.");
  return _ ("The file holds what is on show, with all its metrics.");
}

GStrv
hl_export_run_list_files (HlCallGraph *graph, const HlExportOptions *options)
{
  return graph->original->run_data
             ? g_new0 (char *, 1)
             : hl_snapshot_list_files (graph, options->folder, options->with_private);
}

static void
copy_key (GVariantDict *to, GVariant *from, const char *key)
{
  g_autoptr (GVariant) value = g_variant_lookup_value (from, key, NULL);

  if (value)
    g_variant_dict_insert_value (to, key, value);
}

static HlRedaction *
gather (HlCallGraph *graph, const HlExportOptions *options, GError **error)
{
  static const char *const stored_keys[] = { "sources",         "code",
                                             "code-notes",      "remarks",
                                             "private-sources", "private-values" };
  const HlProfile *original = graph->original;
  g_auto (GVariantDict) data = G_VARIANT_DICT_INIT (NULL);
  g_autoptr (HlProfile) profile = NULL;
  GVariant *tables;

  if (original->run_facts && is_whole (graph))
    return hl_redaction_new (original->run_facts, original->run_data, options->folder);

  profile = is_whole (graph) ? hl_profile_ref (graph->profile) : hl_excerpt_new (graph, error);
  if (!profile)
    return NULL;
  tables = hl_profile_encode (profile);
  g_variant_dict_insert_value (&data, "profiles", g_variant_new_array (NULL, &tables, 1));
  for (guint i = 0; original->run_data && i < G_N_ELEMENTS (stored_keys); i++)
    copy_key (&data, original->run_data, stored_keys[i]);
  if (!original->run_data && options->with_source)
    {
      hl_snapshot_add_sources (&data, graph->profile, options->folder, original->recorded_us);
      hl_snapshot_add_code (&data, graph, NULL);
    }
  return hl_redaction_new_for_part (g_variant_dict_end (&data), original, options->folder);
}

HlRedaction *
hl_export_run (HlCallGraph *graph, const HlExportOptions *options, const char *path, GError **error)
{
  g_autofree char *target = hl_output_file_resolve (path, error);
  g_autoptr (HlRedaction) run = target ? gather (graph, options, error) : NULL;

  return run && hl_run_save_copy (run, options->with_private, target, error)
             ? g_steal_pointer (&run)
             : NULL;
}

GBytes *
hl_export_profile (const HlExporter *exporter,
                   HlCallGraph *graph,
                   const HlExportOptions *options,
                   GError **error)
{
  g_autoptr (HlProfile) profile = options->with_private
                                      ? hl_profile_ref (graph->original)
                                      : hl_redact_profile (graph->original, error);
  g_autoptr (HlCallGraph) shared = NULL;

  if (!profile)
    return NULL;
  shared = profile == graph->original
               ? hl_call_graph_ref (graph)
               : hl_call_graph_new (profile, graph->query, graph->context, error);
  return shared ? hl_export (exporter, shared, error) : NULL;
}
