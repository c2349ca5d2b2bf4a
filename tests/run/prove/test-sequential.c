/* The verdict of a proof keeps its error rate although it is asked again and again. The timings are
 * made up, so that nothing here depends on this machine's speed. */

#include "support/hl-test.h"

#include <math.h>

#include "analysis/compare/hl-verdict.h"

#define N_PROOFS 1000
#define MAX_PAIRS 60

typedef struct
{
  double change; /* the share by which the new version takes longer */
  double noise;
  double second_place; /* the share by which the second of a pair takes longer */
  double load_changes; /* the chance that other work starts or ends before an execution */
} Machine;

typedef struct
{
  guint n_faster;
  guint n_slower;
  guint n_pairs;
} Tally;

static double
draw_length (const Machine *machine, gboolean *is_loaded)
{
  double normal = sqrt (-2 * log (g_test_rand_double_range (1e-12, 1)))
                  * cos (2 * G_PI * g_test_rand_double ());

  if (g_test_rand_double () < machine->load_changes)
    *is_loaded = !*is_loaded;
  return 1e8 * exp (machine->noise * normal) * (*is_loaded ? g_test_rand_double_range (1.5, 3) : 1);
}

static void
prove (const Machine *machine, Tally *tally)
{
  g_autoptr (GArray) before = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) after = g_array_new (FALSE, FALSE, sizeof (double));
  HlVerdict verdict = HL_VERDICT_INCONCLUSIVE;
  gboolean is_loaded = FALSE, is_old_first = FALSE;

  while (verdict == HL_VERDICT_INCONCLUSIVE && before->len < MAX_PAIRS)
    {
      double first = draw_length (machine, &is_loaded);
      double second = draw_length (machine, &is_loaded) * (1 + machine->second_place);

      is_old_first = before->len % 2 == 0 ? g_test_rand_bit () : !is_old_first;
      g_array_append_vals (before, is_old_first ? &first : &second, 1);
      g_array_append_vals (after,
                           &(double){ (is_old_first ? second : first) * (1 + machine->change) }, 1);
      if (hl_is_time_to_look (before->len) || before->len == MAX_PAIRS)
        verdict = hl_judge_pairs_so_far (before, after, HL_LEAST_EFFECT).verdict;
    }
  tally->n_faster += verdict == HL_VERDICT_FASTER;
  tally->n_slower += verdict == HL_VERDICT_SLOWER;
  tally->n_pairs += before->len;
}

static Tally
prove_often (Machine machine)
{
  Tally tally = { 0 };

  for (guint i = 0; i < N_PROOFS; i++)
    prove (&machine, &tally);
  g_test_message ("%u faster and %u slower in %u, after %.1f pairs", tally.n_faster, tally.n_slower,
                  N_PROOFS, (double) tally.n_pairs / N_PROOFS);
  return tally;
}

static void
test_identical_versions (void)
{
  static const Machine machines[] = {
    { .noise = 0.05 },
    { .noise = 0.002, .second_place = 0.05 },
    { .noise = 0.03, .load_changes = 0.1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (machines); i++)
    {
      Tally tally = prove_often (machines[i]);

      g_assert_cmpuint (tally.n_faster + tally.n_slower, <=, N_PROOFS * HL_SIGNIFICANCE);
    }
}

static void
test_changes_are_found (void)
{
  Tally small = prove_often ((Machine){ .change = 0.05, .noise = 0.03 });
  Tally large = prove_often ((Machine){ .change = -0.25, .noise = 0.02 });
  Tally loaded = prove_often ((Machine){ .change = 0.05, .noise = 0.03, .load_changes = 0.1 });

  g_assert_cmpuint (small.n_slower, >=, N_PROOFS * 0.99);
  g_assert_cmpuint (large.n_faster, ==, N_PROOFS);
  g_assert_cmpuint (large.n_pairs, <=, N_PROOFS * 4.5);
  g_assert_cmpuint (small.n_faster + loaded.n_faster, ==, 0);
}

/* Each look adds its chance of error, so their number must be bounded. */
static void
test_looks (void)
{
  guint n_looks = 0;

  for (guint n_pairs = 0; n_pairs <= 1000; n_pairs++)
    if (hl_is_time_to_look (n_pairs))
      {
        g_assert_cmpuint (n_pairs % 2, ==, 0);
        n_looks++;
      }
  g_assert_cmpuint (n_looks, <, 20);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/sequential/identical-versions", test_identical_versions);
  g_test_add_func ("/sequential/changes-are-found", test_changes_are_found);
  g_test_add_func ("/sequential/looks", test_looks);
  return g_test_run ();
}
