/* What a stored run keeps of the files that its profile names. These calls block. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "model/record/hl-record.h"

G_BEGIN_DECLS

/* The paths on this machine of the source files and binaries that would be drawn on. */
GStrv hl_snapshot_list_files (HlCallGraph *graph, const char *folder, gboolean with_private);
/* A file that has changed since `started_us` is marked so, and one
 * that is hidden or ignored is listed as private. */
void hl_snapshot_add_sources (HlRecord *record,
                              const HlProfile *profile,
                              const char *folder,
                              gint64 started_us);
/* The compiler's remarks on that code are kept too, unless `build_folder` is NULL. */
void hl_snapshot_add_code (HlRecord *record, HlCallGraph *graph, const char *build_folder);

/* What the program's debug information says of its compiler and flags; or NULL. */
char *hl_snapshot_dup_compiler_flags (const char *program);

G_END_DECLS
