/* The places that Back and Forward step through. */

#pragma once

#include "state/hl-document.h"

G_BEGIN_DECLS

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

/* Copies the place, and drops those ahead. A place that was only passed through, as when an arrow
 * key is held, is replaced. */
void hl_trail_visit (HlTrail *self, const HlPlace *place, gint64 now_us);
/* `steps` is negative for Back. Stepping returns NULL if there is no such place. */
gboolean hl_trail_can_step (const HlTrail *self, int steps);
const HlPlace *hl_trail_step (HlTrail *self, int steps);

G_END_DECLS
