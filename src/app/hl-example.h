/* The small program that a newcomer can profile with one click. */

#pragma once

#include "model/record/hl-run-config.h"

G_BEGIN_DECLS

/* Puts the example's source among the user's data, unless it is there already, and returns how to
 * run it. It blocks. */
HlRunConfig *hl_example_prepare (GError **error);

G_END_DECLS
