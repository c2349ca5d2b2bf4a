/* A run from its configuration to its profile: what is built, what fails and how that is said, and
 * what is remembered of a project. */

#include "support/hl-test-runner.h"

#include "run/project/hl-project.h"
#include "run/record/hl-recorder.h"

static const char echo_source[] =
    "#include <stdio.h>\n#include <stdlib.h>\n"
    "void step (void) { putchar (getchar ()); }\n"
    "int main (int argc, char **argv)\n"
    "{\n"
    "  step (); step (); step ();\n"
    "  printf (\"|%s|%s|\", argv[argc - 1], getenv (\"WORD\") ?: \"\");\n"
    "  return argc > 2;\n"
    "}\n";

static gint64
count_calls (const HlRunResult *result, const char *function)
{
  g_autoptr (HlCallGraph) graph = NULL;

  g_assert_cmpstr (result->failure ? result->failure->text : NULL, ==, NULL);
  graph = hl_test_analyse (result->profile, NULL);
  return graph->costs[hl_test_find_function (graph, function)].calls;
}

static void
test_make_project (gconstpointer recorder)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("echo.c", echo_source));
  g_free (hl_test_write_file ("Makefile", "CFLAGS = -O0\necho: echo.c\n"));
  g_free (hl_test_run ("make; echo mine >gmon.out; echo abc >in"));
  result = hl_test_record ("recorder", recorder, "build", "make", "program", "./echo", "arguments",
                           "'two $words'", "environment", "WORD='a b'", "input", "in");
  g_assert_cmpint (count_calls (result, "step"), ==, 3);
  g_assert_cmpint (result->profile->n_files, >, 0);
  g_free (hl_test_run ("grep -qF 'abc|two $words|a b|' terminal && grep -qx mine gmon.out"));
}

static void
test_lone_files (void)
{
  static const struct
  {
    const char *name;
    const char *text;
    const char *function;
  } files[] = {
    { .name = "my echo.c", .text = echo_source, .function = "step" },
    { .name = "a.cpp",
      .text = "volatile int n;\nnamespace s { void step () { n++; } }\n"
              "int main () { for (int i = 0; i < 3; i++) s::step (); }\n",
      .function = "s::step()" },
    { .name = "a.f90",
      .text = "module m\ncontains\nsubroutine step\nprint *, 1\nend\nend\n"
              "use m\ndo i = 1, 3\ncall step\nend do\nend\n",
      .function = "m::step" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (HlRunResult) result = NULL;

      g_free (hl_test_write_file (files[i].name, files[i].text));
      result = hl_test_record ("recorder", "gprof", "program", files[i].name);
      g_assert_cmpint (count_calls (result, files[i].function), ==, 3);
    }
}

static void
test_equals_sign_in_path (void)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("echo.c", echo_source));
  g_free (hl_test_run ("mkdir n=4; gcc -g -pg echo.c -o n=4/echo"));
  result = hl_test_record ("recorder", "gprof", "program", "n=4/echo", "arguments", "false");
  g_assert_cmpint (count_calls (result, "step"), ==, 3);
}

static void
test_file_of_larger_program (void)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("part.c", "int rest (void);\nint main (void) { return rest (); }\n"));
  result = hl_test_record ("recorder", "gprof", "program", "part.c");
  g_assert_nonnull (strstr (result->failure->remedy, "choose the built program"));
}

static void
test_static (void)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "recorder", "gprof", "program", "fill.c", NULL });
  g_autoptr (HlRunResult) shared = NULL;
  g_autoptr (HlRunResult) whole = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  g_free (hl_test_write_file ("fill.c",
                              "#include <string.h>\n#include <time.h>\n"
                              "char b[1 << 20], *volatile p = b;\n"
                              "int main (void) { while (clock () < CLOCKS_PER_SEC / 3) "
                              "for (int i = 0; i < 99; i++) memset (p, 1, sizeof b); }\n"));
  shared = hl_test_record_config (config);
  g_assert_nonnull (strstr (((HlRunProblem *) shared->problems->pdata[0])->text, "did not see"));
  hl_run_config_set (config, "link-static", "yes");
  whole = hl_test_record_config (config);
  graph = hl_test_analyse (whole->profile, NULL);
  g_assert_cmpint (graph->total, >, 150000000);
}

static void
test_failures (void)
{
  static const struct
  {
    const char *key;
    const char *value;
    const char *failure;
  } cases[] = {
    { .key = "program", .value = "absent", .failure = "There is no file" },
    { .key = "program", .value = "./plain", .failure = "without -pg" },
    { .key = "arguments", .value = "a b", .failure = "exit status 1" },
    { .key = "arguments", .value = "'open", .failure = "Cannot split" },
    { .key = "environment", .value = "WORD", .failure = "sets no variable" },
    { .key = "arguments", .value = "--key=" HL_LEFT_OUT, .failure = "was left out" },
    { .key = "input", .value = "absent", .failure = "Cannot read the input file" },
    { .key = "build", .value = "false", .failure = "The build failed" },
    { .key = "folder", .value = "/absent", .failure = "There is no folder" },
  };

  g_free (hl_test_write_file ("echo.c", echo_source));
  g_free (hl_test_run ("gcc -g echo.c -o plain"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunResult) result =
          hl_test_record ("recorder", "gprof", "program", "echo.c", cases[i].key, cases[i].value);

      if (!strstr (result->failure->text, cases[i].failure))
        g_error ("%s: %s", cases[i].failure, result->failure->text);
    }
}

static void
test_missing_lines (void)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("echo.c", echo_source));
  g_free (hl_test_run ("gcc -pg echo.c -o echo"));
  result = hl_test_record ("recorder", "gprof", "program", "./echo");
  g_assert_cmpint (count_calls (result, "step"), ==, 3);
  g_assert_nonnull (strstr (((HlRunProblem *) result->problems->pdata[0])->text, "without -g"));
}

static void
test_compiler_errors (void)
{
  g_autoptr (HlRunResult) result = NULL;
  const HlRunProblem *problem;

  g_free (hl_test_run ("mkdir sub; printf 'int a;\\nint b = oops;\\n' >sub/x.c"));
  result = hl_test_record ("recorder", "gprof", "program", "./x", "build", "make -C sub x");
  problem = result->problems->pdata[0];
  g_assert_true (g_str_has_suffix (problem->path, "/sub/x.c"));
  g_assert_cmpint (problem->line, ==, 2);
  g_assert_nonnull (strstr (problem->text, "oops"));
}

static void
test_stop (void)
{
  g_autoptr (HlRunResult) result =
      hl_test_record ("recorder", "gprof", "program", "./x", "build",
                      "trap '' INT TERM; sleep 500 & echo $! >stop; wait");

  g_assert_nonnull (strstr (result->failure->text, "stopped"));
  g_free (hl_test_run ("for i in $(seq 100); do grep -qs '^State:.[^Z]' /proc/$(cat stop)/status "
                       "|| exit 0; sleep 0.1; done; exit 1"));
}

/* The run panel asks for the command line at every key, so that must not try the recorder. */
static void
test_command_line_starts_nothing (void)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "recorder", "perf", "program", "./p", NULL });
  g_autoptr (HlRunResult) result = hl_run_result_new ();
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autofree char *path = g_strdup (g_getenv ("PATH"));
  g_autofree char *fake_path = g_strconcat (hl_test_get_folder (), ":", path, NULL);
  g_autofree char *line = NULL;

  g_free (hl_test_write_file ("perf", "#!/bin/sh\necho >>\"$0.starts\"\n"));
  g_free (hl_test_run ("chmod +x perf"));
  g_setenv ("PATH", fake_path, TRUE);
  line = hl_runner_dup_command_line (config, result);
  g_assert_true (g_pattern_match_simple ("*hotline-perf*-- */p", line));

  g_cancellable_cancel (cancelled);
  g_assert_false (hl_runner_probe (config, result, cancelled));
  g_assert_null (result->failure);
  g_free (hl_test_run ("[ ! -e perf.starts ]"));

  g_assert_true (hl_runner_probe (config, result, NULL));
  g_free (hl_test_run ("[ -e perf.starts ]"));
  g_setenv ("PATH", path, TRUE);
}

static void
test_same_probe (void)
{
  static const struct
  {
    const char *recorder;
    const char *key;
    const char *value;
    gboolean is_same;
  } changes[] = {
    { .recorder = "perf", .key = "arguments", .value = "a", .is_same = TRUE },
    { .recorder = "perf", .key = "program", .value = "./q", .is_same = TRUE },
    { .recorder = "perf", .key = "preset", .value = "cache" },
    { .recorder = "perf", .key = "recorder", .value = "gprof" },
    { .recorder = "sampler", .key = "attach", .value = "7", .is_same = TRUE },
    { .recorder = "cprofile", .key = "program", .value = "q.py" },
    { .recorder = "callgrind", .key = "preset", .value = "cache", .is_same = TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_autoptr (HlRunConfig) before =
          hl_test_configure ((const char *[]){ "recorder", changes[i].recorder, NULL });
      g_autoptr (HlRunConfig) after = hl_run_config_copy (before);

      hl_run_config_set (after, changes[i].key, changes[i].value);
      g_assert_cmpint (hl_runner_needs_same_probe (before, after), ==, changes[i].is_same);
    }
}

/* No process has this number, so a probe that tried to attach to it would fail. */
static void
test_probe_attaches_to_nothing (void)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "recorder", "sampler", "attach", "2147483647", NULL });
  g_autoptr (HlRunResult) result = hl_run_result_new ();

  if (hl_test_needs_recorder ("sampler"))
    g_assert_true (hl_runner_probe (config, result, NULL));
}

static void
test_recorders_are_complete (void)
{
  g_autoptr (HlRunConfig) defaults = hl_run_config_new ();

  g_assert_cmpstr (defaults->recorder, ==, hl_recorders[0]->name);
  for (guint i = 0; hl_recorders[i]; i++)
    {
      g_assert_true (hl_recorder_find (hl_recorders[i]->name) == hl_recorders[i]);
      g_assert_nonnull (hl_recorders[i]->title);
      g_assert_nonnull (hl_recorders[i]->summary);
      g_assert_true (hl_recorders[i]->plan != NULL);
    }
}

static void
test_projects (void)
{
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "program", "./p", "build", "make é; true", NULL });
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "p", NULL);
  g_autoptr (HlRunConfig) proposed = NULL;
  g_autoptr (GPtrArray) all = NULL;

  g_assert_true (hl_project_save (config, NULL));
  proposed = hl_project_propose (path);
  g_assert_cmpstr (proposed->build, ==, "make é; true");
  all = hl_project_list ();
  g_assert_cmpint (all->len, ==, 1);
}

static void
test_command_keeps_set_up (void)
{
  g_autoptr (HlRunConfig) saved =
      hl_test_configure ((const char *[]){ "program", "./p", "arguments", "a", "build", "make",
                                           "ignore", "^Took", "repeats", "9", NULL });
  g_autofree char *program = hl_test_write_file ("p", "");
  g_autoptr (HlRunConfig) here = NULL;
  g_autoptr (HlRunConfig) elsewhere = NULL;

  hl_project_save_if_new (saved);
  here =
      hl_project_propose_for_command ((const char *[]){ "./p", "b", NULL }, hl_test_get_folder ());
  elsewhere = hl_project_propose_for_command ((const char *[]){ program, NULL }, "/");
  g_assert_cmpstr (here->arguments, ==, "b");
  g_assert_cmpstr (here->build, ==, "make");
  g_assert_cmpstr (here->repeats, ==, "");
  g_assert_cmpstr (elsewhere->ignore, ==, "^Took");
  g_assert_cmpstr (elsewhere->build, ==, "");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/runner/make/gprof", "gprof", test_make_project);
  g_test_add_data_func ("/runner/make/callgrind", "callgrind", test_make_project);
  g_test_add_func ("/runner/lone-files", test_lone_files);
  g_test_add_func ("/runner/equals-sign-in-path", test_equals_sign_in_path);
  g_test_add_func ("/runner/file-of-larger-program", test_file_of_larger_program);
  g_test_add_func ("/runner/static", test_static);
  g_test_add_func ("/runner/failures", test_failures);
  g_test_add_func ("/runner/missing-lines", test_missing_lines);
  g_test_add_func ("/runner/compiler-errors", test_compiler_errors);
  g_test_add_func ("/runner/stop", test_stop);
  g_test_add_func ("/runner/command-line-starts-nothing", test_command_line_starts_nothing);
  g_test_add_func ("/runner/same-probe", test_same_probe);
  g_test_add_func ("/runner/probe-attaches-to-nothing", test_probe_attaches_to_nothing);
  g_test_add_func ("/runner/recorders-are-complete", test_recorders_are_complete);
  g_test_add_func ("/runner/projects", test_projects);
  g_test_add_func ("/runner/command-keeps-set-up", test_command_keeps_set_up);
  return g_test_run ();
}
