/* Keeps the versions of a source file apart in a merge, so that the lines of one run are never
 * shown beside the text of another.
 *
 * The first version keeps the file's path, and the others are called "PATH (version N)". Where a
 * part names a file without storing it, the file on disk is the first version.
 */

#pragma once

#include "model/record/hl-record.h"

G_BEGIN_DECLS

/* Returns, for each part, the names that its files have in the merge, as a GStrv; or NULL for a
 * part whose files all keep their paths. `record` is set to the merge's, or to NULL if no part is
 * a stored run. */
GPtrArray *hl_merge_sources (const HlPart *parts, guint n_parts, HlRecord **record);

G_END_DECLS
