/* Finds, for each wait for a lock, a sample of the thread that held it. */

#pragma once

#include "sampler/waits/hl-lanes.h"

G_BEGIN_DECLS

/* Sets `holder` in the clues, except in those that have a stack as their holder already. */
void hl_find_holders (HlLanes *lanes);

G_END_DECLS
