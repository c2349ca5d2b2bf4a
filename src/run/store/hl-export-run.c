/* Makes a record of what is on show, and redacts it or the profile before it is written. */

#include "run/store/hl-export-run.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-excerpt.h"
#include "base/hl-output-file.h"
#include "model/record/hl-record.h"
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
  g_return_val_if_fail (graph != NULL, NULL);

  if (hl_profile_is_stored_run (graph->original) && is_whole (graph))
    return _ ("The file holds the stored run, with its repeats and its source files.");
  if (graph->original->record)
    return _ ("The file holds what is on show and the source files of the stored run, but not its "
              "repeats and timings.");
  return _ ("The file holds what is on show, with all its metrics.");
}

GStrv
hl_export_run_list_files (HlCallGraph *graph, const HlExportOptions *options)
{
  g_return_val_if_fail (graph != NULL && options != NULL, NULL);

  return graph->original->record
             ? g_new0 (char *, 1)
             : hl_snapshot_list_files (graph, options->folder, options->with_private);
}

static HlRedaction *
gather (HlCallGraph *graph, const HlExportOptions *options, GError **error)
{
  const HlProfile *original = graph->original;
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlRecord) record = NULL;

  if (hl_profile_is_stored_run (original) && is_whole (graph))
    return hl_redaction_new (original->record, options->folder);

  profile =
      is_whole (graph) ? hl_profile_ref (graph->profile) : hl_excerpt_new (graph, NULL, error);
  if (!profile)
    return NULL;
  record = original->record ? hl_record_copy_snapshot (original->record) : hl_record_new (NULL);
  hl_record_add_profile (record, profile);
  if (!original->record && options->with_source)
    {
      hl_snapshot_add_sources (record, graph->profile, options->folder, original->recorded_us);
      hl_snapshot_add_code (record, graph, NULL);
    }
  return hl_redaction_new_for_part (record, original, options->folder);
}

HlRedaction *
hl_export_run (HlCallGraph *graph, const HlExportOptions *options, const char *path, GError **error)
{
  g_return_val_if_fail (graph != NULL && options != NULL && path != NULL, NULL);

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
  g_return_val_if_fail (exporter != NULL && graph != NULL && options != NULL, NULL);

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
