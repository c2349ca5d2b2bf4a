/* The search over simulated commits, and the judgement of one step. */

#include <math.h>

#include "run/bisect/hl-bisect-search.h"
#include "support/hl-test.h"

#define N_HISTORIES 3000
#define MAX_COMMITS 300

typedef struct
{
  guint n_commits;
  guint culprit;
  gboolean is_broken[MAX_COMMITS];
} History;

/* Returns the number of steps. */
static guint
search_history (const History *history, HlBisectSearch *search)
{
  gboolean was_chosen[MAX_COMMITS] = { 0 };
  guint n_steps = 0;

  for (guint place; (place = hl_bisect_search_choose (search)) != HL_NONE; n_steps++)
    {
      HlStepVerdict truth = place < history->culprit ? HL_STEP_GOOD : HL_STEP_BAD;
      HlStepVerdict none = g_test_rand_bit () ? HL_STEP_SKIPPED : HL_STEP_UNDECIDED;

      g_assert_false (was_chosen[place]);
      was_chosen[place] = TRUE;
      hl_bisect_search_note (search, place, history->is_broken[place] ? none : truth);
      g_assert_cmpuint (search->good, <, history->culprit);
      g_assert_cmpuint (search->bad, >=, history->culprit);
    }
  return n_steps;
}

static History
make_history (guint n_stretches)
{
  History history = { .n_commits = g_test_rand_int_range (2, MAX_COMMITS + 1) };

  history.culprit = g_test_rand_int_range (1, (int) history.n_commits);
  for (guint i = 0; i < n_stretches; i++)
    {
      guint first = g_test_rand_int_range (1, (int) history.n_commits);
      guint end = first + g_test_rand_int_range (1, 20);

      for (guint place = first; place < MIN (end, history.n_commits - 1); place++)
        history.is_broken[place] = TRUE;
    }
  return history;
}

static void
test_halving (void)
{
  for (guint i = 0; i < N_HISTORIES; i++)
    {
      History history = make_history (0);
      g_auto (HlBisectSearch) search = hl_bisect_search_start (history.n_commits);
      guint n_steps = search_history (&history, &search);

      g_assert_cmpuint (n_steps, <=, (guint) ceil (log2 (history.n_commits - 1)));
      g_assert_cmpuint (search.bad, ==, history.culprit);
      g_assert_cmpuint (search.good, ==, history.culprit - 1);
    }
}

/* What is left is exactly what no order of steps could tell apart. */
static void
test_skips (void)
{
  for (guint i = 0; i < N_HISTORIES; i++)
    {
      History history = make_history (g_test_rand_int_range (1, 12));
      g_auto (HlBisectSearch) search = hl_bisect_search_start (history.n_commits);
      guint good = history.culprit - 1, bad = history.culprit;

      while (history.is_broken[good])
        good--;
      while (history.is_broken[bad])
        bad++;
      search_history (&history, &search);
      g_assert_cmpuint (search.good, ==, good);
      g_assert_cmpuint (search.bad, ==, bad);
    }
}

static void
test_long_breakage (void)
{
  History history = { .n_commits = 257, .culprit = 230 };
  g_auto (HlBisectSearch) search = hl_bisect_search_start (history.n_commits);

  for (guint place = 80; place < 180; place++)
    history.is_broken[place] = TRUE;
  g_assert_cmpuint (search_history (&history, &search), <=, 10);
  g_assert_cmpuint (search.bad, ==, history.culprit);
}

/* The good commit costs 100, and the bad one 120. */
static HlStepVerdict
judge (double after, double margin)
{
  HlChange change = {
    .before = 100, .after = after, .low = after - 100 - margin, .high = after - 100 + margin
  };

  return hl_step_judge (&change, 0.2);
}

static void
test_judging (void)
{
  HlChange failed = {
    .before = 100, .after = 1, .low = -99, .high = -99, .doubt = HL_DOUBT_FAILED
  };

  g_assert_cmpint (judge (100, 15), ==, HL_STEP_GOOD);
  g_assert_cmpint (judge (50, 15), ==, HL_STEP_GOOD);
  g_assert_cmpint (judge (104, 1), ==, HL_STEP_GOOD);
  g_assert_cmpint (judge (120, 15), ==, HL_STEP_BAD);
  g_assert_cmpint (judge (116, 1), ==, HL_STEP_BAD);
  g_assert_cmpint (judge (100, 25), ==, HL_STEP_UNDECIDED);
  g_assert_cmpint (judge (120, 25), ==, HL_STEP_UNDECIDED);
  g_assert_cmpint (judge (100, NAN), ==, HL_STEP_UNDECIDED);
  g_assert_cmpint (hl_step_judge (&failed, 0.2), ==, HL_STEP_SKIPPED);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/bisect-search/halving", test_halving);
  g_test_add_func ("/bisect-search/skips", test_skips);
  g_test_add_func ("/bisect-search/long-breakage", test_long_breakage);
  g_test_add_func ("/bisect-search/judging", test_judging);
  return g_test_run ();
}
