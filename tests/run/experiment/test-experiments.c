/* The fitting of growth to made-up costs, and experiments on real programs. */

#include "support/hl-test-runner.h"

#include <math.h>

#include "run/experiment/hl-experiment.h"

#define N_SIZES 5

/* Fits costs of n^power * (log n)^log_power, on sizes that rise by `ratio`. */
static HlGrowth
fit (double power, double log_power, double ratio, double noise)
{
  HlGrowthPoint points[N_SIZES];

  for (guint i = 0; i < N_SIZES; i++)
    {
      double n = 1000 * pow (ratio, i);

      points[i] = (HlGrowthPoint){ .size = n,
                                   .cost = 7 * pow (n, power) * pow (log (n), log_power)
                                           * exp (noise * g_test_rand_double_range (-1, 1)) };
    }
  return hl_growth_fit (points, N_SIZES).growth;
}

static void
test_exact_growth (void)
{
  g_assert_cmpint (fit (0, 0, 2, 0), ==, HL_GROWTH_CONSTANT);
  g_assert_cmpint (fit (0, 1, 2, 0), ==, HL_GROWTH_LOGARITHMIC);
  g_assert_cmpint (fit (1, 0, 2, 0), ==, HL_GROWTH_LINEAR);
  g_assert_cmpint (fit (1, 1, 2, 0), ==, HL_GROWTH_N_LOG_N);
  g_assert_cmpint (fit (2, 0, 2, 0), ==, HL_GROWTH_QUADRATIC);
  g_assert_cmpint (fit (3, 0, 2, 0), ==, HL_GROWTH_CUBIC);
  g_assert_cmpint (fit (2.5, 0, 2, 0), ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (fit (1, 0.5, 2, 0), ==, HL_GROWTH_UNKNOWN);
}

static void
test_weak_data (void)
{
  const HlGrowthPoint lucky[] = {
    { .size = 100, .cost = 1, .error = 1 },
    { .size = 200, .cost = 2, .error = 1.4 },
    { .size = 400, .cost = 4, .error = 2 },
    { .size = 800, .cost = 8, .error = 2.8 },
  };
  const HlGrowthPoint few[] = {
    { .size = 10, .cost = 10 },
    { .size = 100, .cost = 100 },
    { .size = 1000, .cost = 1000 },
    { .size = 10000, .cost = NAN },
  };
  guint n_unknown = 0, n_wrong = 0, n_found = 0;

  g_assert_cmpint (fit (2, 0, 1.2, 0), ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (hl_growth_fit (lucky, G_N_ELEMENTS (lucky)).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (hl_growth_fit (few, G_N_ELEMENTS (few)).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpfloat_with_epsilon (hl_growth_fit (few, G_N_ELEMENTS (few)).exponent, 1, 1e-9);
  for (guint i = 0; i < 1000; i++)
    {
      HlGrowth growth = fit (1, 0, 2, 0.3);

      if (growth == HL_GROWTH_UNKNOWN)
        n_unknown++;
      else if (growth != HL_GROWTH_LINEAR)
        n_wrong++;
      if (fit (2, 0, 2, 0.05) == HL_GROWTH_QUADRATIC)
        n_found++;
    }
  g_assert_cmpuint (n_unknown, >, 850);
  g_assert_cmpuint (n_wrong, <, 20);
  g_assert_cmpuint (n_found, >, 950);
}

static HlExperiment *
plan (HlExperimentKind kind, const char *recorder, const char *arguments, const char *list)
{
  g_autofree char *source = g_build_filename (g_getenv ("PROGRAMS"), "growth.c", NULL);
  g_autoptr (HlRunConfig) config = hl_test_configure (
      (const char *[]){ "program", source, "recorder", recorder, "arguments", arguments, NULL });
  g_autoptr (GError) error = NULL;
  HlExperiment *experiment = hl_experiment_new (kind, config, list, &error);

  g_assert_no_error (error);
  return experiment;
}

static const HlExperimentRow *
find_row (const HlExperiment *experiment, const char *name)
{
  for (const HlExperimentRow *row = experiment->rows + 1;
       row < experiment->rows + experiment->n_rows; row++)
    if (g_str_has_prefix (row->graph->profile->functions[row->function].name, name))
      return row;
  g_error ("There is no row for %s", name);
}

static void
test_scaling (void)
{
  g_autoptr (HlExperiment) experiment =
      plan (HL_EXPERIMENT_SCALING, "callgrind", "{n}", "2000, 250 500,1000");

  if (!hl_test_needs_recorder ("callgrind"))
    return;
  g_assert_true (hl_experiment_run (experiment, NULL, NULL, NULL, NULL));
  g_assert_cmpint (find_row (experiment, "linear")->cost_growth.growth, ==, HL_GROWTH_LINEAR);
  g_assert_cmpint (find_row (experiment, "n_log_n")->cost_growth.growth, ==, HL_GROWTH_N_LOG_N);
  g_assert_cmpint (find_row (experiment, "quadratic")->cost_growth.growth, ==, HL_GROWTH_QUADRATIC);
  g_assert_cmpint (find_row (experiment, "quadratic")->call_growth.growth, ==, HL_GROWTH_CONSTANT);
  g_assert_cmpint (find_row (experiment, "visit")->call_growth.growth, ==, HL_GROWTH_LINEAR);
  g_assert_cmpint (find_row (experiment, "visit")->calls[0], ==, 250);
  g_free (hl_test_run ("! find . -name '*.hotline' | grep ."));
}

static void
test_options (void)
{
  g_autoptr (HlExperiment) experiment =
      plan (HL_EXPERIMENT_OPTIONS, "callgrind", "1000", "-O0, -O2, -O2 -DSLOPPY, -fnonsense");
  g_autofree char *problems = NULL;
  const HlExperimentRow *whole;

  if (!hl_test_needs_recorder ("callgrind"))
    return;
  g_assert_true (hl_experiment_run (experiment, NULL, NULL, NULL, NULL));
  whole = experiment->rows;
  g_assert_cmpint (experiment->trials[1].check.verdict, ==, HL_RESULT_SAME);
  g_assert_cmpint (experiment->trials[2].check.verdict, ==, HL_RESULT_DIFFERENT);
  g_assert_cmpfloat (whole->costs[2], <, whole->costs[1]);
  g_assert_cmpuint (whole->best, ==, 1);
  g_assert_true (whole->is_clear);
  g_assert_cmpuint (find_row (experiment, "quadratic")->best, ==, 1);
  g_assert_cmpfloat (find_row (experiment, "inlinable")->costs[0], >, 0);
  g_assert_true (isnan (find_row (experiment, "inlinable")->costs[1]));
  g_assert_cmpint (experiment->trials[0].code_bytes, >, 0);
  g_assert_cmpint (experiment->trials[0].code_bytes, !=, experiment->trials[1].code_bytes);
  problems = hl_experiment_describe_problems (experiment);
  g_assert_true (g_pattern_match_simple (
      "-O2 -DSLOPPY: the output differs. Line 1 was*\n-fnonsense: *error*nonsense*", problems));
}

static void
stop_at_third (gpointer cancellable, guint trial)
{
  if (trial == 2)
    g_cancellable_cancel (cancellable);
}

/* The first two sets build the same executable, and one timed run of each cannot tell them apart.
 */
static void
test_stop (void)
{
  g_autoptr (HlExperiment) experiment =
      plan (HL_EXPERIMENT_OPTIONS, "gprof", "1000", "-DA, -DB, -O3, -Os");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *problems = NULL;
  g_autofree char *summary = NULL;

  g_assert_true (hl_experiment_run (experiment, stop_at_third, cancellable, cancellable, NULL));
  g_assert_cmpuint (experiment->rows[0].best, ==, HL_NONE);
  g_assert_nonnull (experiment->trials[1].graph);
  g_assert_null (experiment->trials[2].graph);
  summary = hl_experiment_describe (experiment);
  problems = hl_experiment_describe_problems (experiment);
  g_assert_nonnull (strstr (summary, "within noise"));
  g_assert_true (g_pattern_match_simple ("-DB gave the very same executable*stopped*", problems));
}

/* The program logs the letter that it was built with, in a file of the user's. */
static HlExperiment *
plan_letters (const char *list)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "program", "./p", "build", "gcc p.c -o p", "recorder",
                                           "gprof", "repeats", "3", "test", "./p test", NULL });

  g_free (hl_test_write_file ("p.c",
                              "#include <stdio.h>\n#include <unistd.h>\n"
                              "#ifndef L\n#define L '-'\n#endif\n"
                              "void step (void) { fputc (L, fopen (\"p.log\", \"a\")); }\n"
                              "int main (int argc, char **argv)\n"
                              "{ puts (*argv); if (argc == 1) step (); else return L == 'B'; }\n"));
  return hl_experiment_new (HL_EXPERIMENT_OPTIONS, config, list, NULL);
}

static void
test_turns (void)
{
  g_autoptr (HlExperiment) experiment = plan_letters ("-DL=65, -DL=66, -DL=67, -fnonsense");
  g_autofree char *log = NULL;

  g_assert_true (hl_experiment_run (experiment, NULL, NULL, NULL, NULL));
  log = hl_test_run ("./p >/dev/null; cat p.log");
  g_assert_cmpstr (log, ==, "ABCCBAABC-");
  /* The test fails for B alone, so it has met each set's own build. */
  for (guint i = 0; i < 3; i++)
    g_assert_cmpint (experiment->trials[i].check.verdict, ==,
                     i == 1 ? HL_RESULT_DIFFERENT : HL_RESULT_SAME);
  g_assert_nonnull (experiment->trials[3].failure);
}

static void
stop_at_fourth_turn (gpointer cancellable, guint trial)
{
  static guint n_turns;

  if (++n_turns == 4)
    g_cancellable_cancel (cancellable);
}

static void
test_stop_between_turns (void)
{
  g_autoptr (HlExperiment) experiment = plan_letters ("-DL=65, -DL=66");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *log = NULL;

  g_assert_true (
      hl_experiment_run (experiment, stop_at_fourth_turn, cancellable, cancellable, NULL));
  log = hl_test_run ("./p >/dev/null; cat p.log");
  g_assert_cmpstr (log, ==, "ABB-");
  g_assert_true (experiment->was_stopped);
  g_assert_cmpuint (experiment->rows[0].best, ==, HL_NONE);
  g_assert_nonnull (experiment->trials[0].graph);
  g_assert_nonnull (experiment->trials[1].graph);
}

/* Each set runs with its own build of the library. The user's own build fails, as it lacks the
 * options. */
static void
test_library_takes_turns (void)
{
  g_autoptr (HlRunConfig) config = hl_test_configure ((const char *[]){
      "program", "./p", "recorder", "gcov", "repeats", "3", "test", "true", "build",
      "gcc -shared -fPIC l.c -o libl.so && gcc p.c -o p -L. -ll -Wl,-rpath,\"$PWD\"", NULL });
  g_autoptr (HlExperiment) experiment =
      hl_experiment_new (HL_EXPERIMENT_OPTIONS, config, "-DL=65, -DL=66", NULL);
  g_autofree char *log = NULL;

  g_free (hl_test_write_file ("l.c", "int letter (void) { return L; }\n"));
  g_free (hl_test_write_file ("p.c",
                              "#include <stdio.h>\nint letter (void);\n"
                              "void step (void) { fputc (letter (), fopen (\"p.log\", \"a\")); }\n"
                              "int main (void) { step (); }\n"));
  g_assert_true (hl_experiment_run (experiment, NULL, NULL, NULL, NULL));
  log = hl_test_run ("[ ! -e p ] && [ ! -e libl.so ] && cat p.log");
  g_assert_cmpstr (log, ==, "ABBAAB");
  g_assert_false (experiment->lacks_turns);
}

/* The program prints how often it has run before. */
static void
test_unlike_executions (void)
{
  g_free (hl_test_write_file (
      "n.c", "#include <stdio.h>\n"
             "void step (FILE *f) { printf (\"%ld\\n\", ftell (f) / 2); fputc (0, f); }\n"
             "int main (void) { step (fopen (\"count\", \"a\")); }\n"));
  hl_test_check_output (
      "! \"$HOTLINE_CLI\" options --with gprof --sets=-O0,-O1 -- n.c >said 2>&1 && "
      "grep -q 'unlike the first' said && grep 'No set is best' said && wc -c <count",
      "\n3\n");
}

static void
test_script_is_refused (void)
{
  if (!hl_test_needs_recorder ("callgrind"))
    return;
  g_free (hl_test_run (
      "cp \"$PROGRAMS/growth.c\" . && printf '#!/bin/sh\\n./p 9\\n' >go && chmod +x go"));
  hl_test_check_output (
      "! \"$HOTLINE_CLI\" options --with callgrind --build 'gcc growth.c -o p' -- ./go 2>&1",
      "did not reach the program");
}

static void
test_lists (void)
{
  g_autoptr (HlExperiment) experiment = plan (HL_EXPERIMENT_OPTIONS, "gprof", "",
                                              "-O2,-O3 -Wl,-z,now, -fsanitize=address,undefined,");

  g_assert_cmpuint (experiment->n_trials, ==, 3);
  g_assert_cmpstr (experiment->trials[1].label, ==, "-O3 -Wl,-z,now");
  g_assert_cmpstr (experiment->trials[2].label, ==, "-fsanitize=address,undefined");
}

static void
test_command_line (void)
{
  static const struct
  {
    const char *arguments;
    const char *said;
  } cases[] = {
    { .arguments = "options -- /bin/true", .said = "*Give a build command*status 2*" },
    { .arguments = "options --sets=-O2 -- growth.c", .said = "*at least two*status 2*" },
    { .arguments = "scaling --sizes 1,2 -- growth.c 5", .said = "*Write {n}*status 2*" },
    { .arguments = "scaling --sizes 1,many -- growth.c {n}", .said = "*not “many”*status 2*" },
    { .arguments = "scaling --sizes 1000,1e3 -- growth.c {n}", .said = "*listed twice*status 2*" },
    { .arguments = "options --with gprof --repeat 1 --sets=-O2,-DSLOPPY -- growth.c",
      .said = "*the output differs*reference*differs*Code size*status 1*" },
    { .arguments =
          "scaling --with gprof --repeat 1 --sizes 100,200,400,800 --format csv -- growth.c {n}",
      .said = "*name,size,cost,calls,growth,*\nvisit,800,*,800,*,n,1*status 0*" },
    { .arguments = "options --with gprof --repeat 1 --sets=-O1,-O2 --format json -- growth.c",
      .said = "*{\"name\": null, \"options\": \"-O2\",*\"output_matches\": true*status 0*" },
  };

  g_free (hl_test_run ("cp \"$PROGRAMS/growth.c\" ."));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *said =
          hl_test_run ("\"$HOTLINE_CLI\" %s 2>&1; echo status $?", cases[i].arguments);

      if (!g_pattern_match_simple (cases[i].said, said))
        g_test_fail_printf ("%s said: %s", cases[i].arguments, said);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/growth/exact", test_exact_growth);
  g_test_add_func ("/growth/weak-data", test_weak_data);
  g_test_add_func ("/experiments/scaling", test_scaling);
  g_test_add_func ("/experiments/options", test_options);
  g_test_add_func ("/experiments/stop", test_stop);
  g_test_add_func ("/experiments/turns", test_turns);
  g_test_add_func ("/experiments/stop-between-turns", test_stop_between_turns);
  g_test_add_func ("/experiments/library-takes-turns", test_library_takes_turns);
  g_test_add_func ("/experiments/unlike-executions", test_unlike_executions);
  g_test_add_func ("/experiments/script-is-refused", test_script_is_refused);
  g_test_add_func ("/experiments/lists", test_lists);
  g_test_add_func ("/experiments/command-line", test_command_line);
  return g_test_run ();
}
