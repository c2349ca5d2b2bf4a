/* Verdicts on simulated runs and through the command line, and the alignment of two texts. */

#include "support/hl-test.h"

#include <math.h>

#include "analysis/compare/hl-alignment.h"
#include "analysis/compare/hl-comparison.h"
#include "present/hl-change-words.h"
#include "present/hl-flame-changes.h"

#define N_FUNCTIONS 1000
#define N_REPEATS 5
#define NOISE 0.03

static double
draw_normal (void)
{
  return sqrt (-2 * log (1 - g_test_rand_double ())) * cos (2 * G_PI * g_test_rand_double ());
}

/* Each function has noise of its own on top of the run's, and function 0 takes `factor` as long. */
static HlProfile *
simulate_run (guint n_functions, double factor)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  double pace = 1 + NOISE * draw_normal ();

  hl_builder_intern_metric (builder, "time", NULL, HL_UNIT_NANOSECONDS);
  for (guint f = 0; f < n_functions; f++)
    {
      char name[16];
      HlId location = hl_builder_intern_named_location (builder, name,
                                                        g_snprintf (name, sizeof name, "f%u", f));
      double own_noise = n_functions > 1 ? 3 * NOISE : 0;
      double cost = 1e7 * pace * (f == 0 ? factor : 1) * (1 + own_noise * draw_normal ());

      hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, location), 0,
                                   cost);
    }
  return hl_builder_finish (builder, NULL);
}

static HlComparison *
simulate (guint n_functions, double factor, guint n_repeats)
{
  g_autoptr (GPtrArray) before = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autoptr (GPtrArray) after = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);

  for (guint i = 0; i < n_repeats; i++)
    {
      g_ptr_array_add (before, simulate_run (n_functions, 1));
      g_ptr_array_add (after, simulate_run (n_functions, factor));
    }
  return hl_comparison_new (before, after, NULL, HL_LEAST_EFFECT, NULL, NULL);
}

static void
test_false_alarms (gconstpointer n_functions)
{
  guint n_rounds = GPOINTER_TO_UINT (n_functions) < N_FUNCTIONS ? 3000 : 500, n_alarms = 0;

  for (guint round = 0; round < n_rounds; round++)
    {
      g_autoptr (HlComparison) comparison = simulate (GPOINTER_TO_UINT (n_functions), 1, N_REPEATS);
      gboolean has_alarm = hl_change_has_direction (&comparison->run.measured);

      for (guint i = 0; i < comparison->n_rows; i++)
        has_alarm |= hl_change_has_direction (&comparison->rows[i].change);
      if (has_alarm)
        n_alarms++;
    }
  g_test_message ("%u false alarms in %u", n_alarms, n_rounds);
  g_assert_cmpuint (n_alarms * 100, <=, 2 * n_rounds);
}

static void
test_power (void)
{
  guint n_found = 0, n_covered = 0;

  for (guint round = 0; round < 1000; round++)
    {
      g_autoptr (HlComparison) comparison = simulate (1, 1.1, N_REPEATS);
      const HlChange *run = &comparison->run.measured;

      if (run->verdict == HL_VERDICT_SLOWER)
        n_found++;
      if (run->low < 0.1 * run->before && 0.1 * run->before < run->high)
        n_covered++;
    }
  g_test_message ("found in %u of 1000, and inside the interval in %u", n_found, n_covered);
  g_assert_cmpuint (n_found, >=, 800);
  g_assert_cmpuint (n_covered, >=, 975);
}

static void
test_blame (void)
{
  g_autoptr (HlComparison) many = simulate (20, 3, N_REPEATS);
  g_autoptr (HlComparison) single = simulate (20, 3, 1);
  g_autofree char *text = hl_comparison_describe_functions (many);

  g_assert_true (g_str_has_prefix (text, "Costlier: f0 (+"));
  g_assert_cmpint (single->run.change.verdict, ==, HL_VERDICT_INCONCLUSIVE);
  g_assert_cmpint (single->rows[0].change.verdict, ==, HL_VERDICT_INCONCLUSIVE);
}

/* The values are those of printed tables. */
static void
test_student (void)
{
  g_assert_cmpfloat_with_epsilon (hl_student_critical (0.01, 1), 63.657, 1e-3);
  g_assert_cmpfloat_with_epsilon (hl_student_critical (0.01, 8), 3.355, 1e-3);
  g_assert_cmpfloat_with_epsilon (hl_student_critical (0.05, 7), 2.365, 1e-3);
  g_assert_cmpfloat_with_epsilon (hl_student_critical (0.001, 120), 3.373, 1e-3);
}

static void
assert_diff (const char *arguments, const char *wanted)
{
  g_autofree char *output = hl_test_run ("$HOTLINE_CLI diff %s 2>&1; echo status $?", arguments);

  if (!g_pattern_match_simple (wanted, output))
    g_error ("diff %s:\n%s", arguments, output);
}

static void
test_counted (void)
{
  g_free (
      hl_test_write_file ("a", "events: Ir\nfn=hot\n1 90000\nfn=same\n1 5000\nfn=gone\n1 5000\n"));
  g_free (hl_test_write_file ("b",
                              "events: Ir\nfn=hot\n1 30000\nfn=same\n1 5020\nfn=fresh\n1 14980\n"));
  g_free (
      hl_test_write_file ("c", "events: Ir\nfn=hot\n1 90500\nfn=same\n1 5000\nfn=gone\n1 5000\n"));
  g_free (hl_test_write_file ("d", "main 5\n"));
  assert_diff (
      "a b", "50% fewer instructions: from 100000 to 50000.\n"
             "Cheaper: hot (−60000), gone (−5000). As a side effect, costlier: fresh (+14980).\n*");
  assert_diff ("--format csv a b",
               "*\nfresh,0,14980,14980,slower,New,*\nsame,5000,5020,20,unchanged,No change,*");
  assert_diff ("--fail-above 5 a c", "No change*status 0\n");
  assert_diff ("--fail-above 0.2 a c", "0.5% more*status 1\n");
  assert_diff ("--fail-above 5 b a", "*status 1\n");
  assert_diff ("--fail-above 5 d d", "*status 3\n");
  assert_diff ("a d", "*cannot be compared*Ir*samples*status 1\n");
}

/* The later profile's default takes in the kernel, which the earlier one never saw. */
static void
test_common_metric (void)
{
  g_free (hl_test_write_file ("a", "events: User\nfn=f\n1 100\n"));
  g_free (hl_test_write_file ("b", "events: All User\nfn=f\n1 300 100\n"));
  assert_diff ("a b", "No change: from 100 to 100.*");
}

static void
test_folders (void)
{
  g_free (hl_test_run ("mkdir a b c; for i in 1 2 3 4 5; do echo \"f 100$i\" >a/$i; "
                       "echo \"f 130$i\" >b/$i; echo \"f $((980 + 10 * i))\" >c/$i; done"));
  assert_diff ("--format json --fail-above 10 a b",
               "*\"output_matches\": null*\"verdict\": \"slower\"*status 1\n");
  assert_diff ("--fail-above 40 a b", "*status 0\n");
  assert_diff ("--fail-above 10 a c", "No clear change*status 0\n");
}

static void
test_flame_changes (void)
{
  g_autoptr (HlProfile) before = hl_test_try_load ("main;old 50\nmain;kept 50\n", -1, NULL);
  g_autoptr (HlProfile) after = hl_test_try_load ("main;fresh 10\nmain;kept 50\n", -1, NULL);
  g_autoptr (HlComparison) comparison = hl_comparison_new (
      &(GPtrArray){ .pdata = (gpointer *) &before, .len = 1 },
      &(GPtrArray){ .pdata = (gpointer *) &after, .len = 1 }, NULL, 0.01, NULL, NULL);
  g_autoptr (GString) marks = g_string_new (NULL);

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_autoptr (HlCallTree) tree =
          hl_call_tree_new (comparison->graphs[side], HL_TREE_TOP_DOWN, NULL);
      HlFlameChanges *changes = hl_flame_changes_new (comparison, side, tree, NULL);

      for (HlId node = hl_call_tree_get_n_nodes (tree); node-- > 1;)
        {
          g_autofree char *mark = hl_flame_changes_dup_mark (changes, node);

          g_string_append_printf (marks, "%s ", mark ? mark : "=");
        }
      hl_flame_changes_free (changes);
    }
  g_assert_cmpstr (marks->str, ==, "= gone −40 new = −40 ");
}

static void
test_alignment (void)
{
  for (guint round = 0; round < 300; round++)
    {
      const char *texts[2][13] = { 0 };
      g_autoptr (GArray) rows = NULL;
      int n[2] = { 0 }, seen[2] = { 0 }, n_kept = 0, n_same = 0;

      /* Each step keeps, drops or adds a line. */
      for (guint i = 0; i < 12; i++)
        {
          const char *line = (const char *[]){ "a", "b", "c", "d" }[g_test_rand_int_range (0, 4)];
          int sides = g_test_rand_int_range (1, 4);

          for (int side = 0; side < 2; side++)
            if (sides & (1 << side))
              texts[side][n[side]++] = line;
          if (sides == 3)
            n_kept++;
        }
      rows = hl_align_lines (texts[0], texts[1]);
      for (HlAlignedLine *row = (HlAlignedLine *) rows->data;
           row < (HlAlignedLine *) rows->data + rows->len; row++)
        {
          for (int side = 0; side < 2; side++)
            if (row->line[side] >= 0)
              g_assert_cmpint (row->line[side], ==, seen[side]++);
          if (!row->is_same)
            continue;
          g_assert_cmpstr (texts[0][row->line[0]], ==, texts[1][row->line[1]]);
          n_same++;
        }
      g_assert_true (seen[0] == n[0] && seen[1] == n[1] && n_same >= n_kept);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/comparison/student", test_student);
  g_test_add_data_func ("/comparison/false-alarms/few", GUINT_TO_POINTER (10), test_false_alarms);
  g_test_add_data_func ("/comparison/false-alarms/many", GUINT_TO_POINTER (N_FUNCTIONS),
                        test_false_alarms);
  g_test_add_func ("/comparison/power", test_power);
  g_test_add_func ("/comparison/blame", test_blame);
  g_test_add_func ("/comparison/counted", test_counted);
  g_test_add_func ("/comparison/common-metric", test_common_metric);
  g_test_add_func ("/comparison/folders", test_folders);
  g_test_add_func ("/comparison/flame-changes", test_flame_changes);
  g_test_add_func ("/comparison/alignment", test_alignment);
  return g_test_run ();
}
