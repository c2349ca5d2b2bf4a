/* Exports what a query takes in, with nothing private unless the user adds it. These calls block.
 */

#pragma once

#include "export/hl-export.h"
#include "run/store/hl-redaction.h"

G_BEGIN_DECLS

typedef struct
{
  const char *folder;   /* where the profile is; nullable */
  gboolean with_source; /* set it only once the user has seen hl_export_run_list_files() */
  gboolean with_private;
} HlExportOptions;

/* What a .hotline file will hold and lack of this graph. */
const char *hl_export_run_describe (const HlCallGraph *graph);

/* The source files and binaries of this machine that such a file could draw on. A stored run has
 * its own, so none. */
GStrv hl_export_run_list_files (HlCallGraph *graph, const HlExportOptions *options);

/* Writes a .hotline file, and returns what it holds and lacks. On any failure, an earlier file
 * stays as it was. */
HlRedaction *hl_export_run (HlCallGraph *graph,
                            const HlExportOptions *options,
                            const char *path,
                            GError **error);

/* Returns a file in any other format. */
GBytes *hl_export_profile (const HlExporter *exporter,
                           HlCallGraph *graph,
                           const HlExportOptions *options,
                           GError **error);

G_END_DECLS
