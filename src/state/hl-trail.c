/* The trail is an array of places and a position in it, as in a web browser. */

#include "state/hl-trail.h"

struct _HlTrail
{
  GArray *places;    /* HlPlace, the oldest first */
  int current;       /* -1 while there are none */
  gint64 arrived_us; /* at the current place; 0 after a step, so that the place is not replaced */
};

static void
place_clear (gpointer data)
{
  HlPlace *place = data;

  hl_query_free (place->query);
  hl_profile_unref (place->profile);
}

HlTrail *
hl_trail_new (void)
{
  HlTrail *self = g_new0 (HlTrail, 1);

  self->places = g_array_new (FALSE, FALSE, sizeof (HlPlace));
  g_array_set_clear_func (self->places, place_clear);
  self->current = -1;
  return self;
}

void
hl_trail_free (HlTrail *self)
{
  g_array_unref (self->places);
  g_free (self);
}

void
hl_trail_clear (HlTrail *self)
{
  g_return_if_fail (self != NULL);

  g_array_set_size (self->places, 0);
  self->current = -1;
}

void
hl_trail_visit (HlTrail *self, const HlPlace *place, gint64 now_us)
{
  HlPlace copy;

  g_return_if_fail (self != NULL);
  g_return_if_fail (place != NULL);

  if (self->current >= 0)
    {
      const HlPlace *here = &g_array_index (self->places, HlPlace, self->current);

      if (hl_query_equal (here->query, place->query))
        {
          if (memcmp (&here->selection, &place->selection, sizeof (HlSelection)) == 0)
            return;
          if (self->current > 0 && now_us - self->arrived_us < HL_TRAIL_PASSING_US)
            self->current--;
        }
    }

  copy = (HlPlace){ .query = hl_query_copy (place->query),
                    .profile = hl_profile_ref (place->profile),
                    .selection = place->selection };
  g_array_set_size (self->places, self->current + 1);
  g_array_append_val (self->places, copy);
  if (self->places->len > HL_TRAIL_MAX_PLACES)
    g_array_remove_index (self->places, 0);
  self->current = (int) self->places->len - 1;
  self->arrived_us = now_us;
}

gboolean
hl_trail_can_step (const HlTrail *self, int steps)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->current + steps >= 0 && self->current + steps < (int) self->places->len;
}

const HlPlace *
hl_trail_step (HlTrail *self, int steps)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (!hl_trail_can_step (self, steps))
    return NULL;

  self->current += steps;
  self->arrived_us = 0;
  return &g_array_index (self->places, HlPlace, self->current);
}
