/* When a server counts as ready, on lives that are written out. */

#include "run/server/hl-readiness.h"
#include "support/hl-test.h"

#define STEP_MS 50
#define NEVER (-1)

typedef enum
{
  BLOCKED,
  SLEEPING,
  SPINNING,
  STARVED, /* ready to run, but without a core */
  LOADING, /* it runs, and touches new memory */
} Activity;

typedef struct
{
  Activity first;
  int first_ms; /* it is blocked afterwards */
  int listens_from_ms;
} Life;

static int
find_ready_ms (Life life)
{
  HlReadiness readiness = { 0 };
  HlServerGlance glance = { 0 };

  for (int ms = 0;; ms += STEP_MS)
    {
      Activity activity = life.first_ms == NEVER || ms < life.first_ms ? life.first : BLOCKED;

      glance.time_us = G_USEC_PER_SEC + ms * G_TIME_SPAN_MILLISECOND;
      /* Other threads than the first do the work, so only the times tell of it. */
      if (activity == SPINNING || activity == LOADING)
        glance.processor_ns += STEP_MS * (gint64) 1000000;
      glance.n_faults += activity == LOADING;
      glance.is_working = activity == STARVED;
      glance.is_sleeping = activity == SLEEPING;
      glance.is_listening = life.listens_from_ms != NEVER && ms >= life.listens_from_ms;
      if (hl_readiness_update (&readiness, &glance))
        return ms;
    }
}

static void
test_examples (void)
{
  static const struct
  {
    Life life;
    int ready_ms;
  } cases[] = {
    { .life = { .first = BLOCKED, .listens_from_ms = 0 }, .ready_ms = 200 },
    { .life = { .first = SLEEPING, .first_ms = 8000, .listens_from_ms = 8000 }, .ready_ms = 8200 },
    { .life = { .first = LOADING, .first_ms = 4000, .listens_from_ms = 0 }, .ready_ms = 4150 },
    { .life = { .first = STARVED, .first_ms = 4000, .listens_from_ms = 0 }, .ready_ms = 4150 },
    { .life = { .first = LOADING, .first_ms = 90000, .listens_from_ms = 90000 },
      .ready_ms = 90200 },
    { .life = { .first = SPINNING, .first_ms = NEVER, .listens_from_ms = 0 }, .ready_ms = 10000 },
    { .life = { .first = BLOCKED, .listens_from_ms = NEVER }, .ready_ms = 3000 },
    { .life = { .first = SPINNING, .first_ms = NEVER, .listens_from_ms = NEVER },
      .ready_ms = 10000 },
    { .life = { .first = LOADING, .first_ms = NEVER, .listens_from_ms = NEVER },
      .ready_ms = 120000 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpint (find_ready_ms (cases[i].life), ==, cases[i].ready_ms);
}

/* Whatever a server does in its first seconds, the load waits for its socket, and little longer. */
static void
test_waits_for_socket (void)
{
  for (guint i = 0; i < 500; i++)
    {
      int start_ms = g_test_rand_int_range (0, 9000);
      Life life = { .first = g_test_rand_int_range (SLEEPING, LOADING + 1),
                    .first_ms = start_ms,
                    .listens_from_ms = start_ms + g_test_rand_int_range (0, 900) };

      g_assert_cmpint (find_ready_ms (life), >, life.listens_from_ms);
      g_assert_cmpint (find_ready_ms (life), <=, life.listens_from_ms + 300);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/readiness/examples", test_examples);
  g_test_add_func ("/readiness/waits-for-socket", test_waits_for_socket);
  return g_test_run ();
}
