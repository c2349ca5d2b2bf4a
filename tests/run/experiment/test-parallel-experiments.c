/* Experiments over threads and ranks: what each trial is given, and what comes of real programs. */

#include "support/hl-test-runner.h"

#include <math.h>

#include "run/experiment/hl-experiment-file.h"
#include "run/experiment/hl-speedup-words.h"
#include "run/experiment/hl-trial-config.h"

/* Returns the configuration for the number 3. */
static HlRunConfig *
configure_trial (HlExperimentKind kind, const char *key, const char *value)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "program", "true", key, value, NULL });
  g_autoptr (GError) error = NULL;
  g_autoptr (HlExperiment) experiment = hl_experiment_new (kind, config, "1, 3", &error);

  g_assert_no_error (error);
  return hl_experiment_configure (experiment, "3");
}

static void
test_launchers (void)
{
  static const struct
  {
    const char *typed;
    const char *wanted;
  } cases[] = {
    { .typed = "", .wanted = "mpirun -n 3" },
    { .typed = "mpiexec", .wanted = "mpiexec -n 3" },
    { .typed = "mpirun -np 16 --bind-to core", .wanted = "mpirun -np 3 --bind-to core" },
    { .typed = "srun -N 2 --ntasks=8", .wanted = "srun -N 2 --ntasks=3" },
    { .typed = "srun -n8", .wanted = "srun -n3" },
    { .typed = "nice -n 5 mpirun -n 4", .wanted = "nice -n 5 mpirun -n 3" },
    { .typed = "nice -n 5 mpirun", .wanted = "nice -n 5 mpirun -n 3" },
    { .typed = "srun -N {n} -n 8", .wanted = "srun -N 3 -n 8" },
  };
  g_autoptr (HlRunConfig) script = configure_trial (HL_EXPERIMENT_RANKS, "arguments", "{n}");
  g_autoptr (HlRunConfig) sized = configure_trial (HL_EXPERIMENT_SCALING, "launcher", "env N={n}");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunConfig) config =
          configure_trial (HL_EXPERIMENT_RANKS, "launcher", cases[i].typed);

      g_assert_cmpstr (config->launcher, ==, cases[i].wanted);
    }
  g_assert_cmpstr (script->launcher, ==, "");
  g_assert_cmpstr (sized->launcher, ==, "env N=3");
}

/* The program fails unless the shell's test holds with both 1 and 3 threads. */
static void
assert_environment (const char *environment, const char *test)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "project", NULL);
  g_autofree char *arguments = g_strdup_printf ("-c '%s'", test);
  g_autoptr (HlRunConfig) config = hl_test_configure (
      (const char *[]){ "folder", folder, "program", "sh", "arguments", arguments, "environment",
                        environment, "recorder", "sampler", "repeats", "1", NULL });
  g_autoptr (HlExperiment) experiment =
      hl_experiment_new (HL_EXPERIMENT_THREADS, config, "1, 3", NULL);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (folder, 0700);
  experiment->is_in_place = TRUE;
  hl_experiment_run (experiment, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_true (experiment->trials[0].has_figures && experiment->trials[1].has_figures);
}

static void
test_environment (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  assert_environment ("", "test $OMP_NUM_THREADS$GOMAXPROCS = {n}{n}");
  assert_environment ("OMP_NUM_THREADS=8", "test $OMP_NUM_THREADS -lt 4");
  assert_environment ("OMP_NUM_THREADS=8 POOL={n}", "test $OMP_NUM_THREADS$POOL = 8{n}");
  g_setenv ("POOL", "{n} it's", TRUE);
  assert_environment ("", "test \"${POOL% *}\" = {n}");
  g_unsetenv ("POOL");
}

static void
test_cores (void)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "sys", NULL);
  HlCores plain = hl_cores_read (folder);

  g_assert_cmpuint (plain.n_processors, >, 0);
  g_assert_cmpuint (plain.n_whole, ==, plain.n_processors);
  g_free (hl_test_run (
      "for cpu in /sys/devices/system/cpu/cpu[0-9]*; do mkdir -p \".$cpu/topology\" && "
      "echo 0-1023 >\".$cpu/topology/thread_siblings_list\"; done; "
      "mkdir -p sys/fs/cgroup && echo max 100000 >sys/fs/cgroup/cpu.max"));
  g_assert_cmpuint (hl_cores_read (folder).n_whole, ==, 1);
  g_assert_cmpuint (hl_cores_read (folder).n_processors, ==, plain.n_processors);
  g_free (hl_test_run ("echo 150000 100000 >sys/fs/cgroup/cpu.max"));
  g_assert_cmpuint (hl_cores_read (folder).n_processors, ==, 1);
}

static const HlExperimentRow *
find_row (const HlExperiment *experiment, const char *caller)
{
  for (guint i = 1; i < experiment->n_rows; i++)
    if (g_strcmp0 (experiment->rows[i].caller, caller) == 0)
      return &experiment->rows[i];
  g_error ("There is no row under %s", caller);
}

/* Load can lengthen any of its times, so only their order is asserted. */
static void
test_program (void)
{
  g_autofree char *path = NULL, *said = NULL, *summary = NULL;
  g_autoptr (HlExperiment) experiment = NULL;
  g_autoptr (GError) error = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  said = hl_test_run ("mkdir project && cd project && cp \"$PROGRAMS/parallel/amdahl.c\" . && "
                      "\"$HOTLINE_CLI\" scaling --in-place --repeat 1 --threads 6,1,65 -- amdahl.c "
                      "2>&1; echo status $?");
  g_assert_true (g_pattern_match_simple (
      "*65: The program ended with exit status 1*With 6 threads*failed*Efficiency*status 1\n",
      said));
  path = g_strchomp (hl_test_run ("find \"$PWD\" -name '*.experiment'"));
  experiment = hl_experiment_load (path, &error);
  g_assert_no_error (error);
  summary = hl_experiment_describe (experiment);
  g_assert_nonnull (strstr (said, summary));
  g_assert_cmpuint (experiment->trials[1].n_threads, >, experiment->trials[0].n_threads);
  g_assert_true (isnan (experiment->points[2].speedup));
  g_assert_cmpfloat (hl_experiment_get_speedup (experiment, find_row (experiment, "solve"), 1), >,
                     hl_experiment_get_speedup (experiment, find_row (experiment, "prepare"), 1));
}

static void
test_stored (void)
{
  static const char *const values[] = { "",      "-1",       "0;",
                                        "1",     "7",        "nan;",
                                        "1e18;", "0;0;0;0;", "nan;nan;nan;nan;" };
  g_autofree char *text = hl_test_run ("cat \"$PROGRAMS/../stored/version-2.experiment\"");
  g_autofree char *whole_path = hl_test_write_file ("whole", text);
  g_autoptr (HlExperiment) whole = hl_experiment_load (whole_path, NULL);
  g_autofree char *summary = hl_experiment_describe (whole);
  g_autofree char *functions = hl_speedup_describe_functions (whole);

  g_assert_true (g_pattern_match_simple ("With 8 threads it is 2.89× *fraction is ≈25%*", summary));
  g_assert_cmpstr (functions, ==, "pass_time (under prepare) does not scale, and loses ≈87.7 ms.");
  for (const char *sign = text; (sign = strchr (sign + 1, '='));)
    {
      g_autofree char *changed = g_strdup_printf (
          "%.*s=%s%s", (int) (sign - text), text,
          values[g_test_rand_int_range (0, G_N_ELEMENTS (values))], strchr (sign, '\n'));
      g_autofree char *path = hl_test_write_file ("changed", changed);
      g_autoptr (GError) error = NULL;
      g_autoptr (HlExperiment) experiment = hl_experiment_load (path, &error);
      g_autofree char *words = experiment ? hl_experiment_describe (experiment) : NULL;

      g_assert_nonnull (words ? strstr (words, "serial fraction")
                              : strstr (error->message, "changed"));
      if (!experiment)
        continue;
      g_free (hl_experiment_describe_figures (experiment));
      g_free (hl_speedup_describe_functions (experiment));
    }
}

static void
test_command_line (void)
{
  /* It starts up to three ranks, and refuses more as Open MPI does. */
  static const char launcher[] =
      "#!/bin/sh\n"
      "n=$2; shift 2; edge=$(printf %74s | tr ' ' -)\n"
      "[ $n -le 3 ] || { printf '%s\\n' $edge 'No slots' 'Advice' $edge >&2; exit 1; }\n"
      "for i in $(seq $n); do \"$@\" & done; wait\n";
  static const struct
  {
    const char *arguments;
    const char *said;
  } cases[] = {
    { .arguments = "-- true", .said = "*Give one of*status 2*" },
    { .arguments = "--threads 1,2 --ranks 1,2 -- true", .said = "*Give one of*status 2*" },
    { .arguments = "--threads 4 -- true", .said = "*at least two*status 2*" },
    { .arguments = "--threads 1,2.5 -- true", .said = "*not “2.5”*status 2*" },
    { .arguments = "--threads 1,2 --with callgrind -- true", .said = "*matter of time*status 2*" },
    { .arguments = "--ranks 1,2 -- mpirun true", .said = "*as the launcher*status 2*" },
    { .arguments = "--ranks 4,5 --launcher ./launch -- true",
      .said = "*4: The program ended with exit status 1. No slots\nstatus 1*" },
    { .arguments = "--threads 1,2 --format csv -- true",
      .said =
          "*name,caller,count,cost,speedup,efficiency,scaling,lost,state\n,,1,*,1,1,*status 0*" },
    { .arguments = "--ranks 2,3 --launcher './launch -n 9' --format json -- sleep 0.05",
      .said = "*\"over\": \"ranks\"*\"serial_fraction\"*\"count\": 3*status 0*" },
  };

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("launch", launcher));
  g_free (hl_test_run ("mkdir project && install launch project"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *said = hl_test_run (
          "cd project; \"$HOTLINE_CLI\" scaling --in-place --repeat 1 %s 2>&1; echo status $?",
          cases[i].arguments);

      if (!g_pattern_match_simple (cases[i].said, said))
        g_test_fail_printf ("%s said: %s", cases[i].arguments, said);
    }
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) names = g_listenv ();

  /* The tests say which numbers of threads the environment holds. */
  for (GStrv name = names; *name; name++)
    if (g_str_has_suffix (*name, "_THREADS") || g_str_equal (*name, "GOMAXPROCS"))
      g_unsetenv (*name);
  hl_test_init (&argc, &argv);
  g_test_add_func ("/parallel-experiments/launchers", test_launchers);
  g_test_add_func ("/parallel-experiments/environment", test_environment);
  g_test_add_func ("/parallel-experiments/cores", test_cores);
  g_test_add_func ("/parallel-experiments/program", test_program);
  g_test_add_func ("/parallel-experiments/stored", test_stored);
  g_test_add_func ("/parallel-experiments/command-line", test_command_line);
  return g_test_run ();
}
