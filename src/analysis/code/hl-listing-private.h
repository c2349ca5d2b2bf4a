/* How a listing gets its machine code, from hl-listing-pieces.c. */

#pragma once

#include "analysis/code/hl-listing.h"

G_BEGIN_DECLS

/* Fills in the module and the pieces. */
gboolean hl_listing_find_pieces (HlListing *self, GError **error);
/* Fails if the profile shows that the rows, which must be there already, are of another build. */
gboolean hl_listing_check_build (HlListing *self, GError **error);

G_END_DECLS
