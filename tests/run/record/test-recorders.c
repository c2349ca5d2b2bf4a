/* Each recorder with its real tool, whose own report is the measure of Hotline's figures. */

#include "support/hl-test-runner.h"

#include <signal.h>

#include "run/record/hl-recorder.h"

/* A launcher that copies what the recorder wrote into the folder "kept". */
#define KEEP "sh -c '\"$@\" && cp -R .cache/hotline/run-*/run kept' sh"
#define MPIRUN "mpirun -n 2 --allow-run-as-root --oversubscribe --bind-to none"

static const char script[] = "import os, signal, sys, threading\n"
                             "def step(): pass\n"
                             "def work():\n"
                             "    for _ in range(3): step()\n"
                             "if __name__ == '__main__':\n"
                             "    work()\n"
                             "    thread = threading.Thread(target=work)\n"
                             "    thread.start()\n"
                             "    thread.join()\n"
                             "    print(sys.argv[1:], flush=True)\n"
                             "    if 'term' in sys.argv: os.kill(os.getpid(), signal.SIGTERM)\n"
                             "    if 'int' in sys.argv: raise KeyboardInterrupt\n"
                             "    sys.exit(3 if 'fail' in sys.argv else 0)\n";

static void
write_programs (void)
{
  g_free (hl_test_run ("cp \"$PROGRAMS\"/region.* \"$PROGRAMS/calls.c\" ."));
  g_free (hl_test_write_file ("script.py", script));
}

/* Returns FALSE, and skips the test, if the tool itself cannot record on this machine. */
static gboolean
prepare (const char *recorder)
{
  if (!hl_test_needs_recorder (recorder))
    return FALSE;
  write_programs ();
  return TRUE;
}

/* Frees the result, after checking that it has a profile and this exit status. */
static HlCallGraph *
analyse (HlRunResult *taken, gint64 status, const char *metric)
{
  g_autoptr (HlRunResult) result = taken;

  if (!result->profile || result->status != status)
    g_error ("Status %d: %s\n%s", (int) result->status,
             result->failure ? result->failure->text : "", hl_test_run ("cat terminal"));
  return hl_test_analyse (result->profile, metric);
}

static const HlFunctionCost *
get_cost (const HlCallGraph *graph, const char *name)
{
  return &graph->costs[hl_test_find_function (graph, name)];
}

static gint64
sum_self (const HlCallGraph *graph, const char *pattern)
{
  gint64 sum = 0;

  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (g_regex_match_simple (pattern, graph->profile->functions[f].name, 0, 0))
      sum += graph->costs[f].self;
  return sum;
}

static gint64
ask_number (const char *command)
{
  g_autofree char *text = hl_test_run ("%s", command);
  gint64 number = g_ascii_strtoll (text, NULL, 10);

  g_assert_cmpint (number, >, 0);
  return number;
}

static void
test_perf (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare ("perf"))
    return;
  graph = analyse (hl_test_record ("recorder", "perf", "program", "region.c", "launcher", KEEP), 0,
                   NULL);
  g_assert_cmpint (get_cost (graph, "inside")->self, ==,
                   ask_number ("perf script -i kept/profile.* -G -F period,ip,sym | "
                               "awk '$3 == \"inside\" { n += $1 } END { print n }'"));
  g_assert_cmpint (get_cost (graph, "main")->total, >=, get_cost (graph, "inside")->total);
}

/* Elapsed time leaves out a slow start of perf, for which the launcher stands here. */
static void
test_perf_elapsed (void)
{
  g_autoptr (HlRunResult) result = NULL;
  const GArray *repeats;
  gint64 wall_ns;

  if (!prepare ("perf"))
    return;
  g_free (hl_test_write_file ("p.c", "#include <unistd.h>\nint main (void) { usleep (50000); }\n"));
  result = hl_test_record ("recorder", "perf", "program", "p.c", "repeats", "1", "launcher",
                           "sh -c 'sleep 2; exec \"$@\"' sh");
  repeats = hl_profile_get_run_facts (result->profile)->repeats;
  wall_ns = g_array_index (repeats, HlRepeat, 0).wall_ns;
  g_assert_cmpint (wall_ns, >, 45000000);
  g_assert_cmpint (wall_ns, <, 2000000000);
}

/* The launcher makes perf leave out the kernel, as it does by itself for an ordinary user. */
static HlCallGraph *
record_without_kernel (const char *arguments)
{
  g_free (hl_test_write_file ("p.c",
                              "#include <fcntl.h>\n#include <hotline.h>\n#include <time.h>\n"
                              "char b[1 << 20];\n"
                              "int main (int argc, char **argv) {\n"
                              "  int fd = open (\"/dev/zero\", O_RDONLY);\n"
                              "  if (argc > 1) hotline_pause ();\n"
                              "  while (clock () < CLOCKS_PER_SEC / 5) read (fd, b, sizeof b);\n"
                              "}\n"));
  g_free (hl_test_write_file ("as-user", "for word; do\n"
                                         "  shift; [ \"$word\" = cpu-clock ] && word=cpu-clock:u\n"
                                         "  set -- \"$@\" \"$word\"\n"
                                         "done\n"
                                         "exec \"$@\"\n"));
  return analyse (hl_test_record ("recorder", "perf", "program", "p.c", "arguments", arguments,
                                  "repeats", "1", "launcher", "sh as-user"),
                  0, NULL);
}

static void
test_perf_kernel_time (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCallGraph) paused = NULL;

  if (!prepare ("perf"))
    return;
  graph = record_without_kernel ("");
  g_assert_cmpint (get_cost (graph, "(kernel, not sampled)")->self, >, 100000000);

  paused = record_without_kernel ("pause");
  g_assert_cmpint (sum_self (paused, "not sampled"), ==, 0);
  hl_test_check_note (paused->profile, HL_NOTE_MISSING, "size is not known");
}

static const char *
get_preset_option (const char *preset)
{
  if (g_str_equal (preset, "cache"))
    return "-e cache-misses,cache-references";
  if (g_str_equal (preset, "tlb"))
    return "-e dTLB-load-misses,dTLB-loads";
  return "-e branch-misses,branches";
}

static void
test_perf_preset (gconstpointer preset)
{
  g_autoptr (HlRunResult) result = NULL;

  /* A processor may count instructions, and yet lack the events of a preset. */
  if (!prepare ("perf") || !hl_test_needs_perf (get_preset_option (preset)))
    return;
  result = hl_test_record ("recorder", "perf", "preset", preset, "program", "region.c");
  g_assert_null (result->failure);
  for (guint i = 0; i < result->profile->n_metrics; i++)
    g_assert_null (strstr (result->profile->metrics[i].name, "cpu-clock"));
}

static void
test_gprof (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare ("gprof"))
    return;
  graph = analyse (hl_test_record ("recorder", "gprof", "build", "gcc calls.c -o calls", "program",
                                   "./calls", "launcher", KEEP),
                   0, NULL);
  g_assert_cmpint (get_cost (graph, "spin")->calls, ==,
                   ask_number ("gprof -bp \"$(find .cache -type f -name calls)\" kept/profile.* | "
                               "awk '$NF == \"spin\" { print $4 }'"));
}

static void
test_gprof_endings (void)
{
  static const struct
  {
    const char *name;
    int status;
  } endings[] = {
    { .name = "stop", .status = -SIGINT },
    { .name = "abort", .status = -SIGABRT },
    { .name = "_exit", .status = 4 },
  };

  if (!prepare ("gprof"))
    return;
  /* A job in the background of a shell ignores SIGINT, and the program would inherit that. */
  signal (SIGINT, SIG_DFL);
  for (guint i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autoptr (HlCallGraph) graph = analyse (
          hl_test_record ("recorder", "gprof", "program", "region.c", "arguments", endings[i].name),
          endings[i].status, NULL);

      g_assert_cmpint (get_cost (graph, "inside")->calls, ==, 1);
    }
}

static void
test_callgrind (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare ("callgrind"))
    return;
  graph = analyse (hl_test_record ("recorder", "callgrind", "preset", "cache", "program", "calls.c",
                                   "launcher", KEEP),
                   0, "D1mr");
  g_assert_cmpint (
      graph->total, ==,
      ask_number ("callgrind_annotate --show=D1mr kept/dump.* | grep 'PROGRAM TOTALS' | tr -d ,"));
  g_assert_cmpint (hl_profile_find_metric (graph->profile, "Bcm"), !=, HL_NONE);
}

static void
test_gcov (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlRunResult) plain = NULL;

  if (!prepare ("gcov"))
    return;
  g_free (hl_test_run ("gcc --coverage calls.c -o calls && ./calls 7 && cp calls.gcda mine"));
  graph = analyse (hl_test_record ("recorder", "gcov", "program", "./calls", "arguments", "7"), 0,
                   NULL);
  g_free (hl_test_run ("cmp calls.gcda mine"));
  g_assert_cmpint (graph->total, ==,
                   ask_number ("gcov --stdout calls.gcda | awk '{ n += $1 } END { print n }'"));
  g_assert_cmpint (get_cost (graph, "spin")->calls, ==, 10);

  plain = hl_test_record ("recorder", "gcov", "program", "true");
  g_assert_nonnull (strstr (plain->failure->remedy, "--coverage"));
}

static void
test_heaptrack (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlRunResult) whole = NULL;

  if (!prepare ("heaptrack"))
    return;
  graph = analyse (
      hl_test_record ("recorder", "heaptrack", "program", "region.c", "launcher", KEEP), 0, "peak");
  g_free (hl_test_run (
      "cat kept/raw.* | \"$(find /usr/lib*/heaptrack -name heaptrack_interpret)\" >data"));
  g_assert_cmpint (
      graph->total, ==,
      ask_number ("heaptrack_print data -F stacks --flamegraph-cost-type peak >/dev/null && "
                  "awk '{ n += $NF } END { print n }' stacks"));
  g_assert_cmpint (get_cost (graph, "inside")->self, ==, 1000);

  whole = hl_test_record ("recorder", "heaptrack", "program", "region.c", "link-static", "yes");
  g_assert_nonnull (strstr (whole->failure->remedy, "dynamically"));
}

static void
test_cprofile (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare ("cprofile"))
    return;
  graph = analyse (
      hl_test_record ("recorder", "cprofile", "program", "script.py", "launcher", KEEP), 0, NULL);
  g_assert_cmpint (
      get_cost (graph, "step")->calls, ==,
      ask_number ("python3 -c 'import pstats, sys; pstats.Stats(*sys.argv[1:]).print_stats()' "
                  "kept/profile.* | grep -F '(step)'"));
}

static void
test_cprofile_commands (void)
{
  static const struct
  {
    const char *program, *arguments, *shown;
    int status;
  } commands[] = {
    { .program = "script.py", .arguments = "fail", .shown = "fail", .status = 3 },
    { .program = "script.py", .arguments = "term", .shown = "term", .status = -SIGTERM },
    { .program = "script.py", .arguments = "int", .shown = "int", .status = -SIGINT },
    { .program = "./tool", .arguments = "-m", .shown = "-m", .status = 0 },
    { .program = "python3", .arguments = "-u -W ignore script.py a", .shown = "a", .status = 0 },
    { .program = "python3", .arguments = "-m script b", .shown = "b", .status = 0 },
    { .program = "python3",
      .arguments = "-c 'exec(open(\"tool\").read())' c",
      .shown = "c",
      .status = 0 },
  };

  if (!prepare ("cprofile"))
    return;
  g_free (hl_test_run ("echo '#!/usr/bin/env python3' | cat - script.py >tool; chmod +x tool"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (HlCallGraph) graph =
          analyse (hl_test_record ("recorder", "cprofile", "program", commands[i].program,
                                   "arguments", commands[i].arguments),
                   commands[i].status, NULL);

      g_assert_cmpint (get_cost (graph, "step")->calls, ==, 6);
      g_free (hl_test_run ("grep -qF \"['%s']\" terminal", commands[i].shown));
    }
}

static void
test_cprofile_traceback (void)
{
  g_autofree char *traceback = NULL;

  g_free (
      hl_test_write_file ("p.py", "def f (x: int): raise KeyError (f.__annotations__)\nf (1)\n"));
  hl_run_result_free (hl_test_record ("recorder", "cprofile", "program", "p.py"));
  traceback = hl_test_run ("cat terminal");
  g_assert_nonnull (strstr (traceback, "KeyError: {'x': <class 'int'>}"));
  g_assert_null (strstr (traceback, "rofile"));
}

static void
test_status (gconstpointer recorder)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare (recorder))
    return;
  graph = analyse (
      hl_test_record ("recorder", recorder, "program", "region.c", "arguments", "fail"), 3, NULL);
  g_assert_cmpint (sum_self (graph, "^inside$"), >, 0);
}

static void
test_region (gconstpointer recorder)
{
  static const char *const sources[] = { "region.c", "region.F90" };

  if (!prepare (recorder))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    {
      g_autoptr (HlCallGraph) graph = analyse (
          hl_test_record ("recorder", recorder, "program", sources[i], "start-paused", "yes"), 0,
          NULL);

      g_assert_cmpint (sum_self (graph, "inside$"), >, 0);
      g_assert_cmpint (sum_self (graph, "(^|::)(before|after)$"), ==, 0);
    }
}

/* A program that uses hotline.h builds cleanly, and runs with no recorder. */
static void
test_header_alone (void)
{
  static const char *const builds[] = {
    "gcc -std=c99 -Wextra region.c",
    "clang -O2 -static region.c",
    "g++ -Wextra -x c++ region.c",
    "gfortran -std=f2008 region.F90",
  };

  write_programs ();
  for (guint i = 0; i < G_N_ELEMENTS (builds); i++)
    {
      g_autofree char *output = hl_test_run (
          "%s -Wall -pedantic -Werror -I \"$BUILD/src/helpers\" && ./a.out", builds[i]);

      g_assert_cmpstr (output, ==, "done\n");
    }
}

static void
test_launcher (gconstpointer recorder)
{
  gboolean is_python = g_str_equal (recorder, "cprofile");
  g_autoptr (HlCallGraph) graph = NULL;
  const HlFunctionCost *cost;

  if (!prepare (recorder))
    return;
  graph = analyse (hl_test_record ("recorder", recorder, "program",
                                   is_python ? "script.py" : "region.c", "launcher", MPIRUN),
                   0, NULL);
  cost = get_cost (graph, is_python ? "work" : "inside");
  if (cost->calls != HL_UNKNOWN)
    g_assert_cmpint (cost->calls, ==, is_python ? 4 : 2);
  else
    g_assert_cmpint (graph->profile->n_parts, ==, 2);
}

static void
test_missing_tools (void)
{
  static const struct
  {
    const char *recorder;
    const char *name;
  } packages[] = {
    { .recorder = "perf", .name = "linux-perf" },  { .recorder = "callgrind", .name = "valgrind" },
    { .recorder = "gcov", .name = "gcc" },         { .recorder = "heaptrack", .name = "heaptrack" },
    { .recorder = "cprofile", .name = "python3" },
  };
  g_autofree char *path = g_strdup (g_getenv ("PATH"));

  g_setenv ("PATH", hl_test_get_folder (), TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (packages); i++)
    {
      g_autoptr (HlRunConfig) config = hl_test_configure (
          (const char *[]){ "recorder", packages[i].recorder, "program", "a.py", NULL });
      g_autoptr (HlRunResult) result = hl_run_result_new ();

      g_assert_false (hl_runner_probe (config, result, NULL));
      g_assert_nonnull (strstr (result->failure->remedy, packages[i].name));
    }
  g_setenv ("PATH", path, TRUE);
}

static void
test_suggestions (void)
{
  static const struct
  {
    const char *name;
    const char *recorder;
  } programs[] = {
    { .name = "script.py", .recorder = "sampler" }, { .name = "python3.11", .recorder = "sampler" },
    { .name = "count.mjs", .recorder = "sampler" }, { .name = "model.R", .recorder = "rprof" },
    { .name = "Rscript", .recorder = "rprof" },     { .name = "tool", .recorder = "rprof" },
    { .name = "Main.java", .recorder = "jfr" },     { .name = "app.jar", .recorder = "jfr" },
    { .name = "timed", .recorder = "gprof" },       { .name = "plain", .recorder = "sampler" },
    { .name = "calls.c", .recorder = "sampler" },   { .name = "shell", .recorder = "sampler" },
  };

  if (!prepare ("sampler"))
    return;
  g_free (hl_test_run ("gcc -pg calls.c -o timed; gcc calls.c -o plain; "
                       "echo '#!/usr/bin/env Rscript' >tool; echo '#!/bin/sh' >shell"));
  for (guint i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      g_autofree char *path = g_build_filename (hl_test_get_folder (), programs[i].name, NULL);

      g_assert_cmpstr (hl_recorder_suggest (path)->name, ==, programs[i].recorder);
    }
}

static void
add_for_each (const char *group, const char *names, GTestDataFunc test)
{
  g_auto (GStrv) each = g_strsplit (names, " ", -1);

  for (guint i = 0; each[i]; i++)
    {
      g_autofree char *path = g_strdup_printf ("/recorders/%s/%s", group, each[i]);

      g_test_add_data_func_full (path, g_strdup (each[i]), test, g_free);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/recorders/report/perf", test_perf);
  g_test_add_func ("/recorders/report/gprof", test_gprof);
  g_test_add_func ("/recorders/report/callgrind", test_callgrind);
  g_test_add_func ("/recorders/report/gcov", test_gcov);
  g_test_add_func ("/recorders/report/heaptrack", test_heaptrack);
  g_test_add_func ("/recorders/report/cprofile", test_cprofile);
  g_test_add_func ("/recorders/perf-elapsed", test_perf_elapsed);
  g_test_add_func ("/recorders/perf-kernel-time", test_perf_kernel_time);
  g_test_add_func ("/recorders/gprof-endings", test_gprof_endings);
  g_test_add_func ("/recorders/cprofile-commands", test_cprofile_commands);
  g_test_add_func ("/recorders/cprofile-traceback", test_cprofile_traceback);
  g_test_add_func ("/recorders/header-alone", test_header_alone);
  g_test_add_func ("/recorders/missing-tools", test_missing_tools);
  g_test_add_func ("/recorders/suggestions", test_suggestions);
  add_for_each ("perf-preset", "cache tlb branches", test_perf_preset);
  add_for_each ("status", "perf gprof callgrind gcov heaptrack", test_status);
  add_for_each ("region", "sampler perf gprof callgrind", test_region);
  add_for_each ("launcher", "sampler perf gprof callgrind gcov heaptrack cprofile", test_launcher);
  return g_test_run ();
}
