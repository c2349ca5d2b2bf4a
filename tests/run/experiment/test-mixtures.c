/* Options for each file: their choice, their proof, and each snippet in its own build system.
 * Callgrind's counts decide, so that nothing depends on time. */

#include "support/hl-test-runner.h"

#include "run/experiment/hl-experiment.h"
#include "run/experiment/hl-file-costs.h"
#include "run/experiment/hl-snippet.h"

/* -Werror refuses a file that gets both sets, as they define one macro twice. */
#define SETS "-DSET=1 -Werror, -DSET=2 -Werror"
#define ODD_NAME "b $x#.c"
#define MAKEFILE "CFLAGS := -O0\np: main.o a.o b.o\n\t$(CC) $^ -o $@\n"

static gboolean
make_project (const char *name, const char *rules)
{
  g_autofree char *path = g_build_filename ("project", name, NULL);

  if (!hl_test_needs_recorder ("callgrind"))
    return FALSE;
  g_free (hl_test_run ("cp -r \"$PROGRAMS/mixture\" project"));
  g_free (hl_test_write_file (path, rules));
  return TRUE;
}

static HlExperiment *
plan (const char *build, const char *program, const char *arguments)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "project", NULL);
  g_autoptr (HlRunConfig) config =
      hl_test_configure ((const char *[]){ "folder", folder, "build", build, "program", program,
                                           "arguments", arguments, "recorder", "callgrind", NULL });

  return hl_experiment_new (HL_EXPERIMENT_OPTIONS, config, SETS, NULL);
}

/* Runs it, and checks that the project is left as it was. */
static void
run (HlExperiment *experiment)
{
  const char *list = "find project -printf '%p %s %T@\\n' | sort";
  g_autofree char *before = hl_test_run ("%s", list);
  g_autofree char *after = NULL;
  g_autoptr (GError) error = NULL;

  hl_experiment_run (experiment, NULL, NULL, NULL, &error);
  g_assert_no_error (error);
  after = hl_test_run ("%s", list);
  g_assert_cmpstr (before, ==, after);
}

static void
run_to_snippet (HlExperiment *experiment, const char *system, const char *file)
{
  g_autofree char *words = NULL;

  run (experiment);
  words = hl_experiment_describe_mixture (experiment);
  g_test_message ("%s\n%s", words, experiment->mixture.snippet ? experiment->mixture.snippet : "");
  g_assert_cmpint (experiment->mixture.state, ==, HL_MIXTURE_BETTER);
  g_assert_cmpint (experiment->mixture.trial.result, ==, HL_RESULT_SAME);
  g_assert_cmpstr (experiment->mixture.system, ==, system);
  g_assert_cmpstrv (experiment->mixture.files, ((const char *[]){ file, NULL }));
  g_assert_cmpstr (experiment->mixture.options[0], ==, "-DSET=2 -Werror");
  g_free (hl_test_write_file ("snippet", experiment->mixture.snippet));
}

/* Does as the snippet's comments say, and builds the program anew. */
static void
check_appended (const char *rebuild, const char *program)
{
  g_autofree char *said = hl_test_run (
      "cd project && awk '/^# At the end of /{ file = substr($0, 17, length($0) - 17) } "
      "{ print >>file }' ../snippet && { %s; } >&2 && %s sets",
      rebuild, program);

  g_assert_cmpstr (said, ==, "main 1, a 1, b 2\n");
}

static void
test_make (void)
{
  g_autoptr (HlExperiment) experiment = plan ("make", "./p", "");

  if (!hl_test_needs_seal ()
      || !make_project ("Makefile", "CFLAGS := -O0\n"
                                    "p: main.o a.o b\\ $$x\\#.o\n\t$(CC) *.o -o $@\n"
                                    "%.o: %.c\n\t$(CC) $(CFLAGS) -c '$<' -o '$@'\n"))
    return;
  g_free (hl_test_run ("cd project && mv b.c '" ODD_NAME "' && make"));
  run_to_snippet (experiment, "make", ODD_NAME);
  check_appended ("make -B", "./p");
  hl_test_check_output ("cd project && make -B CFLAGS=-O1 && ./p sets", "main 1, a 1, b 2");
}

static void
test_cmake (void)
{
  g_autoptr (HlExperiment) experiment = plan ("cmake --build build", "build/p", "");

  if (!hl_test_needs_seal () || !hl_test_needs_program ("cmake")
      || !make_project ("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n"
                                          "add_subdirectory(lib)\nadd_executable(p main.c)\n"
                                          "target_link_libraries(p work)\n"))
    return;
  g_free (hl_test_run ("cd project && mkdir lib && cp work.h lib && mv a.c lib && "
                       "mv b.c 'lib/b x.c' && "
                       "echo 'add_library(work SHARED a.c \"b x.c\")' >lib/CMakeLists.txt && "
                       "cmake -B build && cmake --build build"));
  run_to_snippet (experiment, "cmake", "lib/b x.c");
  check_appended ("cmake --build build", "build/p");
}

static void
test_automake (void)
{
  g_autoptr (HlExperiment) experiment = plan ("make -C build", "build/p", "");

  if (!hl_test_needs_seal () || !hl_test_needs_program ("automake")
      || !hl_test_needs_program ("libtoolize")
      || !make_project ("Makefile.am", "lib_LTLIBRARIES = libw.la\nlibw_la_SOURCES = a.c b.c\n"
                                       "libw_la_CFLAGS = -Wall\nbin_PROGRAMS = p\n"
                                       "p_SOURCES = main.c\np_LDADD = libw.la\n"))
    return;
  g_free (hl_test_write_file ("project/configure.ac",
                              "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign -Wall -Werror])\n"
                              "AC_PROG_CC\nAM_PROG_AR\nLT_INIT\nAC_CONFIG_FILES([Makefile])\n"
                              "AC_OUTPUT\n"));
  g_free (hl_test_run ("cd project && autoreconf -i 2>&1 && mkdir build && cd build && "
                       "../configure CFLAGS=-O0 && make 2>&1"));
  run_to_snippet (experiment, "automake", "b.c");
  check_appended ("automake && cd build && ./config.status && make clean && make && cd ..",
                  "build/p");
}

static void
test_meson (void)
{
  g_autoptr (HlExperiment) experiment = plan ("ninja -C build", "build/p", "");

  if (!hl_test_needs_seal () || !hl_test_needs_program ("meson")
      || !make_project ("meson.build",
                        "project('p', 'c')\nexecutable('p', 'main.c', 'a.c', 'b x.c')\n"))
    return;
  g_free (hl_test_run ("cd project && mv b.c 'b x.c' && meson setup build && ninja -C build"));
  run_to_snippet (experiment, "meson", "b x.c");
  hl_test_check_output ("cd project && { echo \"project('p', 'c')\"; "
                        "sed \"s/^# Add to the target.*/executable('p', 'main.c', 'a.c',/\" "
                        "../snippet; echo ')'; } >meson.build && ninja -C build && build/p sets",
                        "main 1, a 1, b 2");
  g_free (hl_test_run ("! grep -e -fPIC project/build/compile_commands.json"));
}

/* The snippet must serve in any checkout, and gives a file of two targets its options once. */
static void
test_cmake_in_subfolder (void)
{
  g_autoptr (HlExperiment) experiment = plan ("cmake --build build", "build/p", "");

  if (!hl_test_needs_seal () || !hl_test_needs_program ("cmake")
      || !make_project ("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p C)\n"
                                          "add_library(work ../../b.c)\n"
                                          "add_executable(p ../../main.c ../../a.c ../../b.c)\n"))
    return;
  g_free (hl_test_run ("cd project && mkdir -p ports/cmake && mv CMakeLists.txt ports/cmake && "
                       "cmake -S ports/cmake -B build && cmake --build build"));
  run_to_snippet (experiment, "cmake", "b.c");
  g_assert_null (strstr (experiment->mixture.snippet, hl_test_get_folder ()));
  g_free (hl_test_run ("[ \"$(grep -cF '}/../../b.c' snippet)\" = 1 ]"));
  check_appended ("cmake --build build", "build/p");
}

/* Returns the snippet for a makefile that compiles one file. */
static char *
write_snippet_for (const char *rules, const char *name)
{
  g_autofree char *makefile = hl_test_write_file ("Makefile", rules);
  g_autofree char *folder = g_path_get_dirname (makefile);
  g_autofree char *source = g_build_filename (folder, name, NULL);
  HlBuildUnit unit = { .source = source, .folder = folder, .object = (char *) "a.o" };
  g_autoptr (GPtrArray) units = g_ptr_array_new ();
  g_autoptr (GHashTable) options = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *system = NULL;

  g_ptr_array_add (units, &unit);
  g_hash_table_insert (options, source, (char *) "-O3");
  return hl_snippet_write (
      &(HlSnippetRequest){ .project = folder, .units = units, .usual = "-O2", .options = options },
      &system);
}

static void
test_rules_without_flags (void)
{
  static const struct
  {
    const char *rules;
    const char *source;
    const char *warning; /* nullable */
  } cases[] = {
    { .rules = "a.o: a.c\n\tgcc -O1 -c \\\n\t  a.c\n",
      .source = "a.c",
      .warning = "$(CFLAGS) after the other options in:\n#   gcc -O1 -c\nFILE_OPTIONS" },
    { .rules = "a.o: a.c\n\t$(CC) $(CFLAGS) -Os -c a.c\n",
      .source = "a.c",
      .warning = "\n#   $(CC) $(CFLAGS) -Os -c a.c\n" },
    { .rules = "a.o: a.cc\n\t@$(CXX) -c $(CFLAGS) a.cc\n",
      .source = "a.cc",
      .warning = "put $(CXXFLAGS) after" },
    { .rules = "a.o: a.c\n\t$(CC) -Os $(CFLAGS) -c a.c\n", .source = "a.c" },
    { .rules = "ALL = -g $(CFLAGS)\na.o: a.c\n\t$(CC) $(ALL) -c a.c\n", .source = "a.c" },
    { .rules = "include flags.mk\na.o: a.c\n\t$(CC) $(ALL) -c a.c\n", .source = "a.c" },
    { .rules = "p: a.o\n\t$(CC) a.o -o p\n\tgzip -c p >p.gz\n", .source = "a.c" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *snippet = write_snippet_for (cases[i].rules, cases[i].source);
      gboolean is_right = cases[i].warning ? strstr (snippet, cases[i].warning) != NULL
                                           : strstr (snippet, "Also put") == NULL;

      if (!is_right)
        g_test_fail_printf ("For\n%sthe snippet was\n%s", cases[i].rules, snippet);
    }
}

static void
test_script (void)
{
  g_autoptr (HlExperiment) experiment = plan ("sh build.sh", "./p", "");

  if (!hl_test_needs_seal ()
      || !make_project ("build.sh", "gcc -c a.c && gcc -c b.c && gcc main.c a.o b.o -o p\n"))
    return;
  run_to_snippet (experiment, "other", "b.c");
  g_assert_nonnull (strstr (experiment->mixture.snippet, "\nb.c: -DSET=2 -Werror\n"));
}

static void
test_one_command (void)
{
  g_autoptr (HlExperiment) experiment = plan ("make", "./p", "");

  if (!hl_test_needs_seal ()
      || !make_project ("Makefile", "p: a.c b.c\n\t$(CC) -c $^ main.c\n\t$(CC) *.o -o $@\n"))
    return;
  run (experiment);
  g_assert_cmpint (experiment->mixture.state, ==, HL_MIXTURE_INSEPARABLE);
  g_assert_null (experiment->mixture.snippet);
}

/* Each set alone gives the right result. */
static void
test_wrong_result (void)
{
  g_autoptr (HlExperiment) experiment = plan ("make", "./p", "alike");
  g_autofree char *words = NULL;

  if (!hl_test_needs_seal () || !make_project ("Makefile", MAKEFILE))
    return;
  run (experiment);
  words = hl_experiment_describe_mixture (experiment);
  g_assert_cmpint (experiment->mixture.state, ==, HL_MIXTURE_FAILED);
  g_assert_true (g_pattern_match_simple ("Keep -DSET=1*the output differs*", words));
  g_assert_null (experiment->mixture.snippet);
}

/* What the mixture gains in b.c, it loses in main.c, as no single set could show. */
static void
test_no_gain (void)
{
  g_autoptr (HlExperiment) experiment = plan ("make", "./p", "");
  g_autofree char *words = NULL;

  if (!hl_test_needs_seal () || !make_project ("Makefile", MAKEFILE))
    return;
  g_free (hl_test_write_file ("project/main.c",
                              "#define STEP step\n#include \"work.h\"\nint main (void)\n"
                              "{ STEP (work_in_a () == work_in_b () ? 0 : 199000); }\n"));
  run (experiment);
  words = hl_experiment_describe_mixture (experiment);
  g_assert_cmpint (experiment->mixture.state, ==, HL_MIXTURE_UNPROVEN);
  g_assert_true (g_pattern_match_simple ("Keep -DSET=* was not proven better*", words));
  g_assert_null (experiment->mixture.snippet);
}

static void
test_in_copies (void)
{
  if (!make_project ("Makefile", MAKEFILE))
    return;
  g_free (hl_test_run ("mkdir bin && printf '#!/bin/sh\\nexit 1\\n' >bin/bwrap && chmod +x bin/*"));
  hl_test_check_output (
      "PATH=$PWD/bin:$PATH; cd project && \"$HOTLINE_CLI\" options --in-place "
      "--with callgrind --sets='" SETS "' --build make -- ./p >../said 2>&1 && "
      "[ ! -e p ] && sed -n '/^# At the end/,$p' ../said >../snippet && cat ../said",
      "A mixture (-DSET=2 -Werror for b.c) beats -DSET=1 -Werror");
  check_appended ("make", "./p");
}

static void
test_json (void)
{
  g_autofree char *said = NULL;

  if (!hl_test_needs_seal () || !make_project ("Makefile", MAKEFILE))
    return;
  said = hl_test_run ("cd project && \"$HOTLINE_CLI\" options --with callgrind --sets='" SETS
                      "' --format json --build make -- ./p 2>&1");
  if (!g_pattern_match_simple ("*\"mixture\": \"better\"*\"build_system\": \"make\"*"
                               "\"snippet\": \"# At the end of Makefile:\\n*"
                               "{\"file\": \"b.c\", \"options\": \"-DSET=2 -Werror\"}*",
                               said))
    g_test_fail_printf ("It said: %s", said);
}

/* A header's function and a library's count for their callers, but not what they call back. */
static void
test_costs_of_stacks (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'$schema': 'https://www.speedscope.app/file-format-schema.json', 'shared': {'frames': ["
      "{'name': 'main', 'file': '/p/main.c'}, {'name': 'a', 'file': '/p/a.c'}, "
      "{'name': 'each', 'file': '/p/each.h'}, {'name': 'memset'}]}, "
      "'profiles': [{'type': 'sampled', 'name': 'p', 'unit': 'none', 'startValue': 0, "
      "'endValue': 31, 'samples': [[0], [0, 2], [0, 2, 1], [0, 1, 2, 3], [3]], "
      "'weights': [1, 2, 4, 8, 16]}]}",
      NULL);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_autofree double *costs = NULL;

  g_ptr_array_add (sources, (char *) "/p/main.c");
  g_ptr_array_add (sources, (char *) "/p/a.c");
  costs = hl_file_costs_new (graph, sources);
  g_assert_cmpfloat (costs[0], ==, 1 + 2);
  g_assert_cmpfloat (costs[1], ==, 4 + 8);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/mixtures/costs-of-stacks", test_costs_of_stacks);
  g_test_add_func ("/mixtures/make", test_make);
  g_test_add_func ("/mixtures/cmake", test_cmake);
  g_test_add_func ("/mixtures/cmake-in-subfolder", test_cmake_in_subfolder);
  g_test_add_func ("/mixtures/rules-without-flags", test_rules_without_flags);
  g_test_add_func ("/mixtures/automake", test_automake);
  g_test_add_func ("/mixtures/meson", test_meson);
  g_test_add_func ("/mixtures/script", test_script);
  g_test_add_func ("/mixtures/one-command", test_one_command);
  g_test_add_func ("/mixtures/wrong-result", test_wrong_result);
  g_test_add_func ("/mixtures/no-gain", test_no_gain);
  g_test_add_func ("/mixtures/in-copies", test_in_copies);
  g_test_add_func ("/mixtures/json", test_json);
  return g_test_run ();
}
