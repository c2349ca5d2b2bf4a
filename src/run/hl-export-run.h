/* Saves what a query takes in as a .hotline file. These calls block. */

#pragma once

#include "analysis/hl-call-graph.h"

G_BEGIN_DECLS

/* What the file will hold and lack of this graph. */
const char *hl_export_run_describe (const HlCallGraph *graph);

/* The source files and binaries of this machine that the file could draw on. A stored run has its
 * own, so none. */
GStrv hl_export_run_list_files (HlCallGraph *graph, const char *folder);

/* Pass `with_source` only once the user has seen that list. On any failure, an earlier file stays
 * as it was. */
gboolean hl_export_run (HlCallGraph *graph,
                        const char *folder,
                        gboolean with_source,
                        const char *path,
                        GError **error);

G_END_DECLS
