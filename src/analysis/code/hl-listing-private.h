/* Between the parts of a listing. */

#pragma once

#include "analysis/code/hl-listing.h"

G_BEGIN_DECLS

/* Fills in the module and the pieces. */
gboolean hl_listing_find_pieces (HlListing *self, GError **error);
/* Once there are rows: fails if the profile shows that they are of another build. */
gboolean hl_listing_check_build (HlListing *self, GError **error);

G_END_DECLS
