#include "support/hl-test-runner.h"

#include "run/project/hl-project.h"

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
  static const char *const files[][3] = {
    { "my echo.c", echo_source, "step" },
    { "a.cpp",
      "volatile int n;\nnamespace s { void step () { n++; } }\n"
      "int main () { for (int i = 0; i < 3; i++) s::step (); }\n",
      "s::step()" },
    { "a.f90",
      "module m\ncontains\nsubroutine step\nprint *, 1\nend\nend\n"
      "use m\ndo i = 1, 3\ncall step\nend do\nend\n",
      "m::step" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (HlRunResult) result = NULL;

      g_free (hl_test_write_file (files[i][0], files[i][1]));
      result = hl_test_record ("recorder", "gprof", "program", files[i][0]);
      g_assert_cmpint (count_calls (result, files[i][2]), ==, 3);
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
  static const char *const cases[][4] = {
    { "program", "absent", "There is no file" },
    { "program", "./plain", "without -pg" },
    { "arguments", "a b", "exit status 1" },
    { "arguments", "'open", "Cannot split" },
    { "environment", "WORD", "sets no variable" },
    { "arguments", "--key=" HL_LEFT_OUT, "was left out" },
    { "input", "absent", "Cannot read the input file" },
    { "build", "false", "The build failed" },
    { "folder", "/absent", "There is no folder" },
  };

  g_free (hl_test_write_file ("echo.c", echo_source));
  g_free (hl_test_run ("gcc -g echo.c -o plain"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlRunResult) result =
          hl_test_record ("recorder", "gprof", "program", "echo.c", cases[i][0], cases[i][1]);

      if (!strstr (result->failure->text, cases[i][2]))
        g_error ("%s: %s", cases[i][2], result->failure->text);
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
  g_test_add_func ("/runner/projects", test_projects);
  g_test_add_func ("/runner/command-keeps-set-up", test_command_keeps_set_up);
  return g_test_run ();
}
