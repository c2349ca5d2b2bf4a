/* What the builder needs in order to hand its tables over to a profile. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

/* Moves the arrays of `tables`, and the strings that they point to, into a new profile. */
HlProfile *hl_profile_new_take (const HlProfile *tables, GStringChunk *strings);

/* Frees the arrays, but not the strings. */
void hl_profile_clear_tables (HlProfile *tables);

G_END_DECLS
