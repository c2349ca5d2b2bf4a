/* Targets of real build systems: each is found, built and recorded as its configuration says. */

#include "run/project/hl-configurations.h"
#include "run/record/hl-program.h"
#include "run/targets/hl-preparation.h"
#include "support/hl-test-runner.h"

/* The space tries the quoting. Autotools cannot build in such a folder. */
#define PROJECT "my project"
#define PLAIN_PROJECT "project"

static const char library_source[] = "#ifndef N\n#define N 1\n#endif\n"
                                     "int work (void) { return N; }\n";
static const char main_source[] = "#include <stdio.h>\n#include <stdlib.h>\nint work (void);\n"
                                  "int main (int n, char **words) {\n"
                                  "  printf (\"N=%d %s %s.\\n\", work (), words[n - 1], getenv "
                                  "(\"V\") ? getenv (\"V\") : \"\");\n"
                                  "  return 0;\n}\n";

static void
write_file (const char *project, const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), project, name, NULL);

  g_assert_true (hl_host_write_file (path, text, 0644, NULL));
}

static void
write_c_project (const char *project, const char *rules_name, const char *rules)
{
  write_file (project, "work.c", library_source);
  write_file (project, "main.c", main_source);
  write_file (project, rules_name, rules);
}

static HlTargets *
find (const char *project)
{
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), project, NULL);
  HlTargets *found = hl_targets_find (folder, NULL, NULL);

  g_assert_nonnull (found);
  return found;
}

/* Runs the one command that is offered for a project with no targets yet. */
static void
prepare (const char *project)
{
  g_autoptr (HlTargets) found = find (project);

  g_assert_cmpuint (found->targets->len, ==, 0);
  g_assert_cmpuint (found->preparations->len, ==, 1);
  g_assert_true (hl_preparation_run (found->folder,
                                     ((HlPreparation *) found->preparations->pdata[0])->command,
                                     HL_HOST_NO_STREAMS, NULL, NULL));
}

static HlRunConfig *
choose (const char *project, const char *name)
{
  g_autoptr (HlTargets) found = find (project);
  HlRunConfig *config = NULL;

  for (guint i = 0; i < found->targets->len && !config; i++)
    if (g_str_equal (((HlTarget *) found->targets->pdata[i])->name, name))
      config = hl_configurations_add_target (found->targets->pdata[i], NULL);
  g_assert_nonnull (config);
  hl_run_config_set (config, "input", "/dev/null");
  return config;
}

static HlRunResult *
record (const HlRunConfig *config, const char *output)
{
  HlRunResult *result = hl_test_record_config (config);

  if (result->failure)
    g_error ("%s\n%s", result->failure->text, hl_test_run ("cat terminal"));
  hl_test_check_output ("cat terminal", output);
  return result;
}

/* Callgrind counts, so even the shortest function is in the profile. */
static void
check_c_target (const char *project, const char *name, const char *flags, const char *output)
{
  g_autoptr (HlRunConfig) config = choose (project, name);
  g_autofree char *source = g_build_filename (config->project, "work.c", NULL);
  g_autoptr (HlRunResult) result = NULL;
  g_autofree char *command = NULL;

  hl_run_config_set (config, "recorder", "callgrind");
  hl_run_config_set (config, "flags", flags);
  result = record (config, output);
  g_assert_cmpuint (result->problems->len, ==, 0);
  command = g_strdup_printf ("\"$HOTLINE_CLI\" report --format json '%s' | "
                             "jq -r '.functions[] | select(.name == \"work\" and .line == 4).file' "
                             "| xargs -d '\\n' realpath",
                             result->path);
  hl_test_check_output (command, source);
}

static const char cmake_rules[] =
    "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nenable_testing()\n"
    "add_library(work SHARED work.c)\nadd_executable(sim main.c)\ntarget_link_libraries(sim work)\n"
    "set_target_properties(sim PROPERTIES OUTPUT_NAME other RUNTIME_OUTPUT_DIRECTORY bin)\n"
    "add_test(NAME small COMMAND sim \"a b\")\nset_tests_properties(small PROPERTIES ENVIRONMENT "
    "V=v)\n";

static void
test_cmake (void)
{
  if (!hl_test_needs_program ("cmake") || !hl_test_needs_recorder ("callgrind"))
    return;
  write_c_project (PROJECT, "CMakeLists.txt", cmake_rules);
  g_free (hl_test_run ("cd '" PROJECT "' && git init -q && git add ."));
  prepare (PROJECT);
  check_c_target (PROJECT, "small", "", "N=1 a b v.");
  check_c_target (PROJECT, "sim", "-DN=2", "N=2");
  g_free (hl_test_run ("cd '" PROJECT "' && test -z \"$(git ls-files -o --exclude-standard)\""));
}

/* The user's build has their options, no debug information, and the compiler's path in its cache.
 */
static void
test_users_cmake_build (gconstpointer generator)
{
  if (!hl_test_needs_program ("cmake") || !hl_test_needs_recorder ("callgrind"))
    return;
  write_c_project (PROJECT, "CMakeLists.txt", cmake_rules);
  g_free (hl_test_run ("cmake -S '" PROJECT "' -B beside -G '%s' -DCMAKE_BUILD_TYPE=Release "
                       "-DCMAKE_CONFIGURATION_TYPES='Debug;Release' -DCMAKE_C_FLAGS=-DN=3",
                       (const char *) generator));
  check_c_target ("beside", "sim", "", "N=3");
  check_c_target (PROJECT, "small", "", "N=3 a b v.");
}

/* CMake has cached a compiler of an unknown name for one of the two languages. */
static void
test_unreached_compiler (void)
{
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_program ("cmake") || !hl_test_needs_program ("g++")
      || !hl_test_needs_recorder ("sampler"))
    return;
  write_c_project (PROJECT, "CMakeLists.txt",
                   "cmake_minimum_required(VERSION 3.16)\nproject(p C CXX)\n"
                   "add_executable(sim main.c work.c more.cc)\n");
  write_file (PROJECT, "more.cc", "int more;\n");
  g_free (hl_test_run ("ln -s \"$(command -v gcc)\" own && "
                       "cmake -S '" PROJECT "' -B beside -DCMAKE_C_COMPILER=\"$PWD/own\""));
  config = choose (PROJECT, "sim");
  hl_run_config_set (config, "flags", "-DN=2");
  result = record (config, "N=1");
  g_assert_cmpuint (result->problems->len, >, 0);
  g_assert_true (g_pattern_match_simple ("*flags did not reach the compiler that makes *.c.o",
                                         ((HlRunProblem *) result->problems->pdata[0])->text));
}

static void
test_meson (void)
{
  if (!hl_test_needs_program ("meson") || !hl_test_needs_recorder ("callgrind"))
    return;
  write_c_project (PROJECT, "meson.build",
                   "project('p', 'c')\nwork = shared_library('work', 'work.c')\n"
                   "sim = executable('sim', 'main.c', link_with: work, build_by_default: false)\n"
                   "benchmark('big', sim, args: 'a b', env: ['V=v'])\n");
  prepare (PROJECT);
  check_c_target (PROJECT, "sim", "", "N=1");
  check_c_target (PROJECT, "big", "", "N=1 a b v.");
}

static void
test_make (void)
{
  if (!hl_test_needs_recorder ("callgrind"))
    return;
  write_c_project (PROJECT, "makefile", "sim: main.c work.c\n\t$(CC) -O2 -o $@ $^\n");
  check_c_target (PROJECT, "sim", "", "N=1");
}

static void
test_libtool (void)
{
  if (!hl_test_needs_program ("automake") || !hl_test_needs_program ("libtoolize")
      || !hl_test_needs_recorder ("callgrind"))
    return;
  write_c_project (
      PLAIN_PROJECT, "configure.ac",
      "AC_INIT([p], "
      "[1])\nAC_CONFIG_AUX_DIR([aux])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nLT_INIT\n"
      "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
  write_file (PLAIN_PROJECT, "Makefile.am",
              "lib_LTLIBRARIES = libwork.la\nlibwork_la_SOURCES = work.c\n"
              "check_PROGRAMS = sim\nsim_SOURCES = main.c\nsim_LDADD = libwork.la\n");
  check_c_target (PLAIN_PROJECT, "sim", "", "sim .");
  check_c_target (PLAIN_PROJECT, "sim", "-DN=2", "N=2");
}

/* The program must have its lines from its first and only build. */
static void
check_built_once (const char *name, const char *output)
{
  g_autoptr (HlRunConfig) config = choose (PROJECT, name);
  g_autoptr (HlRunResult) result = record (config, output);
  g_autofree char *program = hl_run_config_dup_program (config);

  g_assert_true (hl_program_inspect (program) & HL_PROGRAM_HAS_LINES);
  g_free (hl_test_run ("! grep 'private copy' terminal"));
}

static void
test_cargo (void)
{
  g_autoptr (HlRunConfig) typed = NULL;
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_command ("cargo --version") || !hl_test_needs_recorder ("sampler"))
    return;
  write_file (PROJECT, "Cargo.toml",
              "[package]\nname = \"sim\"\nversion = \"1.0.0\"\n[profile.release]\nstrip = true\n");
  write_file (PROJECT, "src/main.rs",
              "fn main() { println!(\"N={}\", 6 * 7); }\n#[test]\nfn inner() {}\n");
  write_file (PROJECT, "tests/whole.rs", "#[test]\nfn adds() {}\n");
  check_built_once ("sim", "N=42");
  check_built_once ("whole", "test adds");
  check_built_once ("Unit tests of sim", "test inner");
  g_free (hl_test_run ("test ! -e '" PROJECT "/target'"));

  typed = choose (PROJECT, "sim");
  hl_run_config_set (typed, "build", "cargo build --release --target-dir target");
  hl_run_config_set (typed, "program", "target/release/sim");
  result = record (typed, "N=42");
  g_free (hl_test_run ("! grep 'private copy' terminal"));
}

static void
test_go (void)
{
  if (!hl_test_needs_program ("go") || !hl_test_needs_recorder ("sampler"))
    return;
  write_file (PROJECT, "go.mod", "module example.org/sim\n");
  write_file (PROJECT, "cmd/sim/main.go",
              "package main\n\nfunc main() { println(6 * 7, \"N\") }\n");
  write_file (PROJECT, "sort/sort_test.go",
              "package sort\n\nimport \"testing\"\n\nfunc TestSort(t *testing.T) {}\n");
  check_built_once ("cmd/sim", "42 N");
  check_built_once ("sort", "PASS");
}

static void
test_python (void)
{
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_command ("python3 -m venv --without-pip v"))
    return;
  write_file (PROJECT, "pyproject.toml", "[project.scripts]\nsim = \"sim.cli:work\"\n");
  write_file (PROJECT, "src/sim/cli.py",
              "import sys, time\ndef work():\n    print(sys.prefix)\n"
              "    while time.process_time() < 0.3: pass\n");
  g_free (hl_test_run ("python3 -m venv --without-pip '" PROJECT "/.venv'"));
  config = choose (PROJECT, "sim");
  result = record (config, PROJECT "/.venv");
  graph = hl_test_analyse (result->profile, NULL);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "work")].total, >, 0);
}

static void
test_openmp (void)
{
  if (!hl_test_needs_program ("gfortran") || !hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("p.c", "#include <stdio.h>\nint main (void) {\n  int n = 0;\n"
                                     "  # pragma omp parallel num_threads(3) reduction(+:n)\n"
                                     "  n++;\n  printf (\"N=%d\\n\", n);\n}\n"));
  g_free (hl_test_write_file ("p.f90",
                              "n = 0\n!$OMP parallel num_threads(3) reduction(+:n)\n"
                              "n = n + 1\n!$OMP end parallel\nprint '(a,i1)', 'N=', n\nend\n"));
  hl_test_check_output ("\"$HOTLINE_CLI\" record --input /dev/null -- p.c 2>&1", "N=3");
  hl_test_check_output ("\"$HOTLINE_CLI\" record --input /dev/null -- p.f90 2>&1", "N=3");
}

static void
test_record_chooses_recorder (void)
{
  if (!hl_test_needs_recorder ("gprof"))
    return;
  hl_test_check_output ("gcc -g -pg \"$PROGRAMS/calls.c\" -o p && "
                        "\"$HOTLINE_CLI\" record --input /dev/null -o p.hotline -- ./p 2>&1 && "
                        "\"$HOTLINE_CLI\" info p.hotline | grep -i recorder",
                        "gprof");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/target-builds/cmake", test_cmake);
  g_test_add_data_func ("/target-builds/cmake-ninja", "Ninja", test_users_cmake_build);
  g_test_add_data_func ("/target-builds/cmake-multi", "Ninja Multi-Config", test_users_cmake_build);
  g_test_add_func ("/target-builds/unreached-compiler", test_unreached_compiler);
  g_test_add_func ("/target-builds/meson", test_meson);
  g_test_add_func ("/target-builds/make", test_make);
  g_test_add_func ("/target-builds/libtool", test_libtool);
  g_test_add_func ("/target-builds/cargo", test_cargo);
  g_test_add_func ("/target-builds/go", test_go);
  g_test_add_func ("/target-builds/python", test_python);
  g_test_add_func ("/target-builds/openmp", test_openmp);
  g_test_add_func ("/target-builds/record-chooses-recorder", test_record_chooses_recorder);
  return g_test_run ();
}
