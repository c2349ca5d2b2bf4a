/* Which of OpenMP's parallel regions each stack is in. */

#pragma once

#include "model/hl-profile.h"

G_BEGIN_DECLS

typedef struct
{
  /* The outermost function that the runtime has called, which is the region's body; or HL_NONE. */
  HlId body;
  /* The outermost stack that has called the runtime. It is HL_NONE outside the runtime, and in the
   * threads that the runtime has started. */
  HlId fork;
  gboolean is_in_team; /* some frame of it is the runtime's */
} HlRegionFrame;

/* Returns one for each stack, or NULL if the profile has no OpenMP. */
HlRegionFrame *hl_find_regions (const HlProfile *profile);

G_END_DECLS
