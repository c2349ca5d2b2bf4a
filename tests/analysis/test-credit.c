/* The totals in a comparison, and the function that is credited with a change. */

#include "support/hl-test.h"

#include "analysis/compare/hl-comparison.h"
#include "present/hl-change-words.h"

/* Three like repeats on each side leave no doubt. */
static HlComparison *
compare (const char *before_text, const char *after_text)
{
  g_autoptr (HlProfile) before = hl_test_try_load (before_text, -1, NULL);
  g_autoptr (HlProfile) after = hl_test_try_load (after_text, -1, NULL);

  return hl_comparison_new (
      &(GPtrArray){ .pdata = (gpointer[]){ before, before, before }, .len = 3 },
      &(GPtrArray){ .pdata = (gpointer[]){ after, after, after }, .len = 3 }, NULL, HL_LEAST_EFFECT,
      NULL, NULL);
}

static const HlFunctionChange *
find_row (const HlComparison *comparison, const char *name)
{
  for (guint i = 0; i < comparison->n_rows; i++)
    if (g_str_equal (hl_comparison_get_function (comparison, &comparison->rows[i])->name, name))
      return &comparison->rows[i];
  return NULL;
}

static void
test_totals (void)
{
  g_autoptr (HlComparison) comparison = compare ("main;walk;walk;leaf 9000\nmain;walk 1000\n",
                                                 "main;walk;walk;leaf 3000\nmain;walk 1000\n");
  const HlFunctionChange *walk = find_row (comparison, "walk");

  g_assert_cmpfloat (walk->total.before, ==, 10000);
  g_assert_cmpfloat (walk->total.after, ==, 4000);
  g_assert_cmpint (walk->total.verdict, ==, HL_VERDICT_FASTER);
  g_assert_false (hl_change_has_direction (&walk->change));
}

static void
test_clones (void)
{
  g_autoptr (HlComparison) stacks =
      compare ("main;f;f.part.0 900\nmain;f 100\nmain 5000\n", "main;f 500\nmain 5000\n");
  g_autoptr (HlComparison) arcs =
      compare ("events: Ir\nfn=main\n1 5000\nfn=f\n1 100\ncfn=f.part.0\ncalls=1 1\n1 "
               "900\nfn=f.part.0\n1 900\n",
               "events: Ir\nfn=main\n1 5000\ncfn=f\ncalls=1 1\n1 500\nfn=f\n1 500\n");

  g_assert_cmpfloat (find_row (stacks, "f")->change.before, ==, 1000);
  g_assert_cmpfloat (find_row (stacks, "f")->total.before, ==, 1000);
  g_assert_false (find_row (stacks, "f")->is_total_estimated);
  g_assert_cmpfloat (find_row (arcs, "f")->total.before, ==, 1000);
  g_assert_true (find_row (arcs, "f")->is_total_estimated);
}

static char *
write_calls (int n_calls, int cost)
{
  return g_strdup_printf ("events: Ir\nfn=main\n1 1\ncfn=outer\ncalls=1 1\n1 %d\n"
                          "cfn=idle\ncalls=1 1\n1 0\n"
                          "fn=outer\ncfn=inner\ncalls=%d 1\n1 %d\nfn=inner\n1 %d\n",
                          cost, n_calls, cost, cost);
}

static void
check_sentence (const char *before, const char *after, const char *wanted)
{
  g_autoptr (HlComparison) comparison = compare (before, after);
  g_autofree char *text = hl_comparison_describe_functions (comparison);

  g_assert_cmpstr (text, ==, wanted);
}

static void
test_counted_calls (void)
{
  g_autofree char *before = write_calls (90, 9000);
  g_autofree char *fewer = write_calls (30, 3000);
  g_autofree char *lighter = write_calls (90, 3000);
  g_autoptr (HlComparison) comparison = compare (before, fewer);

  check_sentence (before, fewer,
                  "Cheaper: outer (−6000 with its calls); in self cost, inner (−6000).");
  check_sentence (fewer, before,
                  "Costlier: outer (+6000 with its calls); in self cost, inner (+6000).");
  check_sentence (before, lighter, "Cheaper: inner (−6000).");
  g_assert_null (find_row (comparison, "idle"));
}

static void
test_samples (void)
{
  /* Spread over its callees, under callers that hold just as much. */
  check_sentence ("_start;main;run;parse;a 9000\n_start;main;run;parse;b 8000\n",
                  "_start;main;run;parse;a 3000\n_start;main;run;parse;b 3000\n",
                  "Cheaper: parse (−11000 with its calls); in self cost, a (−6000), b (−5000).");
  check_sentence ("_start;main;a 9000\n_start;main;b 8000\n",
                  "_start;main;a 3000\n_start;main;b 3000\n", "Cheaper: a (−6000), b (−5000).");
  /* Another caller shows whether the function itself has changed. */
  check_sentence ("main;outer;inner 9000\nmain;inner 900\n",
                  "main;outer;inner 3000\nmain;inner 900\n",
                  "Cheaper: outer (−6000 with its calls); in self cost, inner (−6000).");
  check_sentence ("main;outer;inner 9000\nmain;inner 900\n",
                  "main;outer;inner 3000\nmain;inner 300\n", "Cheaper: inner (−6600).");
  check_sentence ("<module app>;a 9000\n<module app>;b 8000\n",
                  "<module app>;a 3000\n<module app>;b 3000\n", "Cheaper: a (−6000), b (−5000).");
  /* Inlining moves no cost. */
  check_sentence ("main;outer;a 9000\n", "main;a 9000\n", "");
}

static void
test_unknown_and_estimated (void)
{
  g_free (hl_test_write_file ("flat", "events: Ir\nfn=f\n1 100\n"));
  g_free (
      hl_test_write_file ("calls", "events: Ir\nfn=main\ncfn=f\ncalls=1 1\n1 50\nfn=f\n1 50\n"));
  g_free (hl_test_write_file ("cycle", "events: Ir\nfn=f\n1 10\ncfn=g\ncalls=2 1\n1 25\n"
                                       "fn=g\n1 10\ncfn=f\ncalls=1 1\n1 10\n"));
  hl_test_check_output ("$HOTLINE_CLI diff --format csv calls calls",
                        "summary,total_before,total_after,total_change,total_verdict,total_summary,"
                        "total_estimated\n");
  hl_test_check_output ("$HOTLINE_CLI diff --format csv calls calls",
                        ",50,50,0,unchanged,No change,false\n");
  hl_test_check_output ("$HOTLINE_CLI diff --format csv calls cycle | grep ^f,",
                        ",50,20,-30,,,true\n");
  hl_test_check_output ("$HOTLINE_CLI diff calls cycle", "≈−30");
  hl_test_check_output ("$HOTLINE_CLI diff --format csv flat calls | grep ^main,",
                        ",,50,,,,false\n");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/credit/totals", test_totals);
  g_test_add_func ("/credit/clones", test_clones);
  g_test_add_func ("/credit/counted-calls", test_counted_calls);
  g_test_add_func ("/credit/samples", test_samples);
  g_test_add_func ("/credit/unknown-and-estimated", test_unknown_and_estimated);
  return g_test_run ();
}
