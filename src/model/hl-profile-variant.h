/* A profile as a GVariant dictionary, which does not depend on its layout in memory. The keys are
 * those of docs/run-files.md. Stored runs hold it, so a key never changes its meaning. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Returns a floating "a{sv}". */
GVariant *hl_profile_encode (const HlProfile *profile);
/* Fills an empty builder. The dictionary may be of anyone's making. */
gboolean hl_profile_decode_into (GVariant *dictionary, HlBuilder *builder, GError **error);
HlProfile *hl_profile_decode (GVariant *dictionary, GError **error);

G_END_DECLS
