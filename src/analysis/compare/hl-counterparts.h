/* Which function of one profile stands for which of another, across rebuilds and moved files. */

#pragma once

#include "analysis/query/hl-context.h"
#include "model/hl-profile.h"

G_BEGIN_DECLS

/* Returns, for each function of `from`, one of `to` or HL_NONE. Several may share one, as the
 * clones that a compiler makes of a function do. Returns NULL if cancelled. */
HlId *hl_match_functions (const HlProfile *from, const HlProfile *to, GCancellable *cancellable);

G_END_DECLS
