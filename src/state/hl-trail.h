/* The places that Back and Forward step through. A place is a query, and a selection under it. */

#pragma once

#include "state/hl-document.h"

G_BEGIN_DECLS

#define HL_TRAIL_MAX_PLACES 200
/* A selection that is left sooner than this was only passed through. */
#define HL_TRAIL_PASSING_US (G_USEC_PER_SEC / 5)

typedef struct
{
  HlQuery *query;
  HlProfile *profile; /* to which the selection refers */
  HlSelection selection;
} HlPlace;

typedef struct _HlTrail HlTrail;

HlTrail *hl_trail_new (void);
void hl_trail_free (HlTrail *self);
void hl_trail_clear (HlTrail *self);

/* Makes a copy of the place the current one, and drops those ahead. A selection that was only
 * passed through, as when an arrow key is held, is replaced. Beyond HL_TRAIL_MAX_PLACES, the oldest
 * go. */
void hl_trail_visit (HlTrail *self, const HlPlace *place, gint64 now_us);
/* `steps` is negative for Back. Stepping returns NULL if there is no such place. */
gboolean hl_trail_can_step (const HlTrail *self, int steps);
const HlPlace *hl_trail_step (HlTrail *self, int steps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTrail, hl_trail_free)

G_END_DECLS
