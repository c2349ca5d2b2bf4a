/* Finds where to look first in a comparison of two versions. It reads source files, so it blocks.
 */

#pragma once

#include "analysis/compare/hl-comparison.h"

G_BEGIN_DECLS

/* Of the functions that have an edited line, returns the one whose cost has changed most, by its id
 * on the later side; or HL_NONE. `folder` is as for hl_source_find(). */
HlId hl_comparison_find_edited_function (const HlComparison *self,
                                         const char *folder,
                                         GCancellable *cancellable);

G_END_DECLS
