#pragma once

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

/* Puts the example's source among the user's data, unless it is there already, and returns how to
 * run it. */
HlRunConfig *hl_example_prepare (GError **error);

G_END_DECLS
