/* The fitting of growth to made-up costs, and experiments on real programs. */

#include "support/hl-test-runner.h"

#include <math.h>

#include "run/experiment/hl-experiment.h"

#define N_SIZES 5

/* Fits costs of n^power * (log n)^log_power, on sizes that rise by `ratio`. */
static HlGrowthFit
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
  return hl_growth_fit (points, N_SIZES);
}

static void
test_exact_growth (void)
{
  g_assert_cmpint (fit (0, 0, 2, 0).growth, ==, HL_GROWTH_CONSTANT);
  g_assert_cmpint (fit (0, 1, 2, 0).growth, ==, HL_GROWTH_LOGARITHMIC);
  g_assert_cmpint (fit (1, 0, 2, 0).growth, ==, HL_GROWTH_LINEAR);
  g_assert_cmpint (fit (1, 1, 2, 0).growth, ==, HL_GROWTH_N_LOG_N);
  g_assert_cmpint (fit (2, 0, 2, 0).growth, ==, HL_GROWTH_QUADRATIC);
  g_assert_cmpint (fit (3, 0, 2, 0).growth, ==, HL_GROWTH_CUBIC);
  g_assert_cmpint (fit (2.5, 0, 2, 0).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (fit (1, 0.5, 2, 0).growth, ==, HL_GROWTH_UNKNOWN);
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

  g_assert_cmpint (fit (2, 0, 1.2, 0).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (hl_growth_fit (lucky, G_N_ELEMENTS (lucky)).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpint (hl_growth_fit (few, G_N_ELEMENTS (few)).growth, ==, HL_GROWTH_UNKNOWN);
  g_assert_cmpfloat_with_epsilon (hl_growth_fit (few, G_N_ELEMENTS (few)).exponent, 1, 1e-9);
  for (guint i = 0; i < 1000; i++)
    {
      HlGrowth growth = fit (1, 0, 2, 0.3).growth;

      if (growth == HL_GROWTH_UNKNOWN)
        n_unknown++;
      else if (growth != HL_GROWTH_LINEAR)
        n_wrong++;
      if (fit (2, 0, 2, 0.05).growth == HL_GROWTH_QUADRATIC)
        n_found++;
    }
  g_assert_cmpuint (n_unknown, >, 850);
  g_assert_cmpuint (n_wrong, <, 20);
  g_assert_cmpuint (n_found, >, 950);
}

static void
test_growth_doubts (void)
{
  const HlGrowthPoint two[] = { { .size = 1, .cost = 1 }, { .size = 100, .cost = 100 } };
  HlGrowthPoint blurred[N_SIZES];
  HlGrowthFit narrow = fit (2, 0, 1.2, 0);
  g_autofree char *words = hl_experiment_present_growth (&narrow);

  g_assert_cmpstr (words, ==, "cannot tell: sizes too close (≈ n^2.0)");
  g_assert_cmpint (hl_growth_fit (two, G_N_ELEMENTS (two)).doubt, ==, HL_GROWTH_DOUBT_FEW_SIZES);
  g_assert_cmpint (fit (2.5, 0, 2, 0).doubt, ==, HL_GROWTH_DOUBT_NONE_FITS);
  g_assert_cmpint (fit (2, 0, 2, 0).doubt, ==, HL_GROWTH_DOUBT_NONE);
  for (guint i = 0; i < N_SIZES; i++)
    blurred[i] = (HlGrowthPoint){ .size = 1000 << i, .cost = 1000 << i, .error = 150 << i };
  g_assert_cmpint (hl_growth_fit (blurred, N_SIZES).doubt, ==, HL_GROWTH_DOUBT_SEVERAL_FIT);
  blurred[0].error = blurred[0].cost;
  g_assert_cmpint (hl_growth_fit (blurred, N_SIZES).doubt, ==, HL_GROWTH_DOUBT_NOISE);
}

/* The test's folder is its home, which is no project. */
static HlRunConfig *
configure (const char *const *fields)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "project", NULL);
  HlRunConfig *config = hl_test_configure (fields);

  g_mkdir_with_parents (folder, 0700);
  hl_run_config_set (config, "folder", folder);
  return config;
}

static void
run (HlExperiment *experiment, HlExperimentStepFunc on_step, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  hl_experiment_run (experiment, on_step, cancellable, cancellable, &error);
  g_assert_no_error (error);
}

static HlExperiment *
plan (HlExperimentKind kind, const char *recorder, const char *arguments, const char *list)
{
  g_autoptr (HlRunConfig) config = configure ((const char *[]){
      "program", "growth.c", "recorder", recorder, "arguments", arguments, NULL });
  g_autoptr (GError) error = NULL;
  HlExperiment *experiment = hl_experiment_new (kind, config, list, &error);

  g_assert_no_error (error);
  g_free (hl_test_run ("cp \"$PROGRAMS/growth.c\" project"));
  return experiment;
}

static const HlExperimentRow *
find_row (const HlExperiment *experiment, const char *name)
{
  for (const HlExperimentRow *row = experiment->rows + 1;
       row < experiment->rows + experiment->n_rows; row++)
    if (g_str_has_prefix (row->name, name))
      return row;
  g_error ("There is no row for %s", name);
}

static void
test_scaling (void)
{
  g_autoptr (HlExperiment) experiment =
      plan (HL_EXPERIMENT_SCALING, "callgrind", "{n}", "2000, 250 500,1000");

  if (!hl_test_needs_recorder ("callgrind") || !hl_test_needs_seal ())
    return;
  run (experiment, NULL, NULL);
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

  if (!hl_test_needs_recorder ("callgrind") || !hl_test_needs_seal ())
    return;
  run (experiment, NULL, NULL);
  whole = experiment->rows;
  g_assert_cmpint (experiment->trials[1].result, ==, HL_RESULT_SAME);
  g_assert_cmpint (experiment->trials[2].result, ==, HL_RESULT_DIFFERENT);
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
test_counts_have_no_noise (void)
{
  g_autoptr (HlExperiment) experiment =
      plan (HL_EXPERIMENT_OPTIONS, "callgrind", "1000", "-DA, -DB");
  g_autofree char *summary = NULL;
  g_autofree char *best = NULL;

  if (!hl_test_needs_recorder ("callgrind") || !hl_test_needs_seal ())
    return;
  run (experiment, NULL, NULL);
  summary = hl_experiment_describe (experiment);
  best = hl_experiment_present_best (experiment, find_row (experiment, "quadratic"));
  g_assert_true (g_str_has_suffix (summary, "leads, but by less than 1%."));
  g_assert_cmpstr (best, ==, "-DA (by under 1%)");
}

/* Without a saved configuration, the window would not list the program, nor so its history. */
static void
test_program_is_remembered (void)
{
  if (!hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project && cd project && cp \"$PROGRAMS/growth.c\" . && "
                       "\"$HOTLINE_CLI\" options --with gprof --repeat 1 -- growth.c 2>&1"));
  hl_test_check_output ("cat \"$(find \"$PWD\" -name experiments)/../run.ini\"", "growth.c");
}

static void
stop_at_third (gpointer cancellable, const char *step)
{
  if (strstr (step, "3 of 4"))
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

  if (!hl_test_needs_seal ())
    return;
  run (experiment, stop_at_third, cancellable);
  g_assert_cmpuint (experiment->rows[0].best, ==, HL_NONE);
  g_assert_true (experiment->trials[1].has_figures);
  g_assert_false (experiment->trials[2].has_figures);
  g_assert_true (isnan (experiment->rows[0].costs[2]));
  summary = hl_experiment_describe (experiment);
  problems = hl_experiment_describe_problems (experiment);
  g_assert_nonnull (strstr (summary, "within noise"));
  g_assert_true (g_pattern_match_simple ("-DB gave the very same executable*stopped*", problems));
}

/* The program logs the letter that its library was built with: a small one under gprof. The log
 * lies outside the project, so that it lasts when the program is not sealed. The user's own build
 * fails, as it lacks the options. */
static HlExperiment *
plan_letters (const char *list)
{
  g_autofree char *log = g_build_filename (hl_test_get_folder (), "log", NULL);
  g_autoptr (HlRunConfig) config = configure ((const char *[]){
      "program", "./p", "arguments", log, "recorder", "gprof", "repeats", "4", "test", "./p",
      "build", "gcc -shared -fPIC l.c -o libl.so && gcc p.c -o p -L. -ll -Wl,-rpath,\"$PWD\"",
      NULL });

  g_free (hl_test_write_file ("project/l.c", "int letter (void) { return L; }\n"));
  g_free (hl_test_write_file (
      "project/p.c",
      "#include <stdio.h>\nint letter (void);\n"
      "extern void __gmon_start__ (void) __attribute__ ((weak));\n"
      "void step (FILE *log) { fputc (letter () + (__gmon_start__ ? 32 : 0), log); }\n"
      "int main (int argc, char **argv)\n"
      "{ if (argc == 1) return letter () == 'B'; step (fopen (argv[1], \"a\")); }\n"));
  return hl_experiment_new (HL_EXPERIMENT_OPTIONS, config, list, NULL);
}

static void
test_turns (void)
{
  g_autoptr (HlExperiment) experiment = plan_letters ("-DL=65, -DL=66, -DL=67, -fnonsense");
  g_autofree char *log = NULL;

  experiment->is_in_place = TRUE;
  run (experiment, NULL, NULL);
  log = hl_test_run ("cat log");
  /* Each set begins alone. Then come two rounds and their reverses, and two of recordings. */
  if (!g_regex_match_simple ("^AaBbCcABCCBA([A-C])(?!\\1)([A-C])(?!\\1|\\2)([A-C])\\3\\2\\1cbaabc$",
                             log, 0, 0))
    g_test_fail_printf ("The turns were %s", log);
  g_assert_cmpuint (strlen (log), <=, hl_experiment_count_executions (experiment));
  g_assert_cmpuint (experiment->n_rounds, ==, 4);
  /* The test fails for B alone, so it has met each set's own build. */
  for (guint i = 0; i < 3; i++)
    {
      g_assert_cmpint (experiment->trials[i].result, ==,
                       i == 1 ? HL_RESULT_DIFFERENT : HL_RESULT_SAME);
      g_assert_cmpfloat (experiment->rows[0].costs[i], ==, experiment->trials[i].elapsed_ns);
    }
  g_assert_true (experiment->rows[0].best == 0 || experiment->rows[0].best == 2);
  g_assert_nonnull (experiment->trials[3].failure);
  g_assert_cmpint (experiment->mixture.state, ==, HL_MIXTURE_INSEPARABLE);
  hl_test_check_output ("ls -A project | xargs echo [ | sed 's/$/ ]/'", "[ l.c p.c ]");
}

static void
stop_before_turns (gpointer cancellable, const char *step)
{
  if (strstr (step, "no recorder"))
    g_cancellable_cancel (cancellable);
}

static void
test_stop_before_turns (void)
{
  g_autoptr (HlExperiment) experiment = plan_letters ("-DL=65, -DL=67");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  if (!hl_test_needs_seal ())
    return;
  run (experiment, stop_before_turns, cancellable);
  g_assert_true (experiment->was_stopped);
  g_assert_cmpuint (experiment->rows[0].best, ==, HL_NONE);
  g_assert_cmpfloat (experiment->rows[0].costs[0], >, 0);
  g_assert_cmpfloat (experiment->rows[0].costs[1], >, 0);
  g_free (hl_test_run ("[ ! -e log ]"));
}

/* The program prints how often it has run before, which is never. */
static void
test_no_trace (void)
{
  if (!hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project"));
  g_free (hl_test_write_file (
      "project/n.c", "#include <stdio.h>\n"
                     "void step (FILE *f) { printf (\"%ld\\n\", ftell (f)); fputc (0, f); }\n"
                     "int main (void) { step (fopen (\"count\", \"a\")); }\n"));
  hl_test_check_output (
      "cd project && \"$HOTLINE_CLI\" options --with gprof --repeat 2 "
      "--sets=-O0,-O1 --build 'gcc n.c -o n' -- ./n 2>&1 && [ \"$(ls -A)\" = n.c ]",
      "elapsed time with no recorder, from 2 rounds");
}

static void
test_needs_consent (void)
{
  g_free (hl_test_run ("mkdir project bin && cp \"$PROGRAMS/growth.c\" project && "
                       "printf '#!/bin/sh\\nexit 1\\n' >bin/bwrap && chmod +x bin/bwrap"));
  hl_test_check_output (
      "PATH=$PWD/bin:$PATH; cd project && ! \"$HOTLINE_CLI\" scaling --with gprof "
      "--repeat 2 --sizes 100,200 -- growth.c {n} 2>&1",
      "With --in-place, the program runs unsealed, up to 10 times.");
  hl_test_check_output (
      "PATH=$PWD/bin:$PATH; cd project && \"$HOTLINE_CLI\" scaling --with gprof "
      "--repeat 2 --sizes 100,200 --in-place --format json -- growth.c {n} 2>&1 && "
      "[ \"$(ls -A)\" = growth.c ]",
      "\"sealed\": false");
}

/* The program fails unless it has the network of the shell that started Hotline. */
static void
test_fails_when_sealed (void)
{
  if (!hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project"));
  g_free (hl_test_write_file (
      "project/p.c",
      "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n"
      "int main (int argc, char **argv) { char own[99] = \"\";\n"
      "  readlink (\"/proc/self/ns/net\", own, 98); return !!strcmp (own, argv[1]); }\n"));
  hl_test_check_output ("cd project && ! \"$HOTLINE_CLI\" options --with gprof -- p.c "
                        "\"$(readlink /proc/self/ns/net)\" >../said 2>&1 && "
                        "grep -q 'exit status 1' ../said && cat ../said",
                        "With --in-place");
}

static void
test_script_is_refused (void)
{
  if (!hl_test_needs_recorder ("callgrind") || !hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project && cd project && cp \"$PROGRAMS/growth.c\" . && "
                       "printf '#!/bin/sh\\n./p 9\\n' >go && chmod +x go"));
  hl_test_check_output (
      "cd project && "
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
    { .arguments = "options --stop-after 1 -- growth.c", .said = "*to its end*status 2*" },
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

  if (!hl_test_needs_seal ())
    return;
  g_free (hl_test_run ("mkdir project && cp \"$PROGRAMS/growth.c\" project"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *said =
          hl_test_run ("cd project; \"$HOTLINE_CLI\" %s 2>&1; echo status $?", cases[i].arguments);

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
  g_test_add_func ("/growth/doubts", test_growth_doubts);
  g_test_add_func ("/experiments/scaling", test_scaling);
  g_test_add_func ("/experiments/options", test_options);
  g_test_add_func ("/experiments/counts-have-no-noise", test_counts_have_no_noise);
  g_test_add_func ("/experiments/program-is-remembered", test_program_is_remembered);
  g_test_add_func ("/experiments/stop", test_stop);
  g_test_add_func ("/experiments/turns", test_turns);
  g_test_add_func ("/experiments/stop-before-turns", test_stop_before_turns);
  g_test_add_func ("/experiments/no-trace", test_no_trace);
  g_test_add_func ("/experiments/needs-consent", test_needs_consent);
  g_test_add_func ("/experiments/fails-when-sealed", test_fails_when_sealed);
  g_test_add_func ("/experiments/script-is-refused", test_script_is_refused);
  g_test_add_func ("/experiments/lists", test_lists);
  g_test_add_func ("/experiments/command-line", test_command_line);
  return g_test_run ();
}
