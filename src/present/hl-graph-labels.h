/* How the boxes and arrows of a drawn call graph look, in the window and in exports alike. */

#pragma once

#include "analysis/graph/hl-neighbourhood.h"

G_BEGIN_DECLS

/* Plain text: two lines for a function, and one, which may be empty, for a link. */
char *hl_neighbourhood_dup_function_label (const HlNeighbourhood *self, guint position);
char *hl_neighbourhood_dup_link_label (const HlNeighbourhood *self, const HlLink *link);
/* The width of a link's line: from 1 to 4, by its cost. */
double hl_neighbourhood_get_link_width (const HlNeighbourhood *self, const HlLink *link);

G_END_DECLS
