/* What Back and Forward step through. A place is known here by the line of its selection. */

#include "state/hl-trail.h"
#include "support/hl-test.h"

#define LONG_STAY_US (10 * HL_TRAIL_PASSING_US)

typedef struct
{
  HlTrail *trail;
  HlProfile *profile;
  gint64 now_us;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->trail = hl_trail_new ();
  self->profile = hl_test_try_load ("main;work 1\n", -1, NULL);
  self->now_us = LONG_STAY_US;
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  hl_trail_free (self->trail);
  hl_profile_unref (self->profile);
}

static void
visit (Fixture *self, guint32 line, const char *metric, gint64 after_us)
{
  HlQuery query = { .metric = (char *) metric };
  HlPlace place = { .query = &query, .profile = self->profile, .selection = { .line = line } };

  self->now_us += after_us;
  hl_trail_visit (self->trail, &place, self->now_us);
}

static guint32
step (Fixture *self, int steps)
{
  const HlPlace *place = hl_trail_step (self->trail, steps);

  g_assert_nonnull (place);
  return place->selection.line;
}

static void
test_passing_through (Fixture *self, gconstpointer unused)
{
  /* The first place stays however soon it is left, and so does one that is left for a new query. */
  visit (self, 1, NULL, 0);
  visit (self, 2, NULL, 1);
  visit (self, 3, NULL, HL_TRAIL_PASSING_US - 1);
  visit (self, 4, "other", 1);
  g_assert_cmpuint (step (self, -1), ==, 3);
  g_assert_cmpuint (step (self, -1), ==, 1);

  /* A place that was stepped to stays too. */
  g_assert_cmpuint (step (self, 1), ==, 3);
  visit (self, 5, NULL, 1);
  g_assert_false (hl_trail_can_step (self->trail, 1));
  g_assert_cmpuint (step (self, -1), ==, 3);
}

static void
test_limit (Fixture *self, gconstpointer unused)
{
  for (guint32 line = 1; line <= HL_TRAIL_MAX_PLACES + 5; line++)
    visit (self, line, NULL, LONG_STAY_US);
  g_assert_cmpuint (step (self, 1 - HL_TRAIL_MAX_PLACES), ==, 6);
  g_assert_null (hl_trail_step (self->trail, -1));

  hl_trail_clear (self->trail);
  g_assert_false (hl_trail_can_step (self->trail, 1));
  g_assert_false (hl_trail_can_step (self->trail, -1));
}

static void
move_head (GQueue *from, GQueue *to)
{
  g_queue_push_head (to, g_queue_pop_head (from));
}

/* The model is a browser's two stacks. The head of `behind` is the current place. */
static void
test_random_walk (Fixture *self, gconstpointer unused)
{
  g_auto (GQueue) behind = G_QUEUE_INIT;
  g_auto (GQueue) ahead = G_QUEUE_INIT;

  for (guint i = 0; i < 5000; i++)
    {
      int choice = g_test_rand_int_range (0, 4);
      guint32 line = g_test_rand_int_range (1, 5);

      if (choice == 0 && behind.length > 1)
        {
          move_head (&behind, &ahead);
          step (self, -1);
        }
      else if (choice == 1 && ahead.length > 0)
        {
          move_head (&ahead, &behind);
          step (self, 1);
        }
      else
        {
          visit (self, line, NULL, LONG_STAY_US);
          if (GPOINTER_TO_UINT (g_queue_peek_head (&behind)) != line)
            {
              g_queue_push_head (&behind, GUINT_TO_POINTER (line));
              g_queue_clear (&ahead);
            }
          if (behind.length > HL_TRAIL_MAX_PLACES)
            g_queue_pop_tail (&behind);
        }

      g_assert_cmpuint (step (self, 0), ==, GPOINTER_TO_UINT (g_queue_peek_head (&behind)));
      g_assert_true (hl_trail_can_step (self->trail, 1 - (int) behind.length));
      g_assert_false (hl_trail_can_step (self->trail, -(int) behind.length));
      g_assert_true (hl_trail_can_step (self->trail, ahead.length));
      g_assert_false (hl_trail_can_step (self->trail, ahead.length + 1));
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add ("/trail/passing-through", Fixture, NULL, set_up, test_passing_through, tear_down);
  g_test_add ("/trail/limit", Fixture, NULL, set_up, test_limit, tear_down);
  g_test_add ("/trail/random-walk", Fixture, NULL, set_up, test_random_walk, tear_down);
  return g_test_run ();
}
