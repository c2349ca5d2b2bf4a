/* Finding targets in files that are written here, and keeping named configurations. */

#include "run/project/hl-configurations.h"
#include "run/project/hl-project.h"
#include "run/targets/hl-preparation.h"
#include "run/targets/hl-toml.h"
#include "support/hl-test-runner.h"

#define N_ROUNDS 200

typedef struct
{
  const char *path; /* within the project; NULL ends a list */
  const char *text;
} File;

static const File make_files[] = {
  { .path = "GNUmakefile",
    .text = "OUT ?= bin\nSIM = $(OUT)/sim\nSTAMP := $(shell touch $(HOME)/ran)\n"
            "all: $(SIM) libsim.so\n"
            "$(SIM): sim.o \\\n  util.o\n\t$(CC) $^ -o $@\n"
            "libsim.so: util.o\n\t$(CC) -shared -o $@ $^\n"
            "%.o: %.c\n\t$(CC) -c -o $@ $<\n"
            "bench_sort: bench_sort.o util.o\n"
            "manual: ; pandoc -o $@ manual.md\n" },
  { .path = "Makefile", .text = "unread: ; cc -o unread sim.c\n" },
  { .path = "sim.c", .text = "" },
  { .path = NULL },
};

static const File cargo_files[] = {
  { .path = "Cargo.toml",
    .text = "[workspace]\nmembers = [\n  \"crates/*\", # all\n]\nexclude = ['crates/old']\n" },
  { .path = "crates/old/Cargo.toml", .text = "[package]\nname = \"old\"\n" },
  { .path = "crates/old/src/main.rs", .text = "" },
  { .path = "crates/sim/Cargo.toml",
    .text = "[package]\nname = \"sim\"\ndescription = \"\"\"\n[[bin]]\nname = \"no\"\n\"\"\"\n"
            "[dependencies]\nx = { version = \"1\", features = [\"a\"] }\n"
            "[[bin]]\nname = \"tool\"\npath = \"src/bin/old_name.rs\"\nrequired-features = [\"a\", "
            "\"b\"]\n" },
  { .path = "crates/sim/src/main.rs", .text = "" },
  { .path = "crates/sim/src/lib.rs", .text = "" },
  { .path = "crates/sim/src/bin/old_name.rs", .text = "" },
  { .path = "crates/sim/examples/demo/main.rs", .text = "" },
  { .path = "crates/sim/benches/speed.rs", .text = "" },
  { .path = "crates/sim/tests/whole.rs", .text = "" },
  { .path = "crates/sim/tests/common/mod.rs", .text = "" },
  { .path = NULL },
};

static const File go_files[] = {
  { .path = "go.mod", .text = "module example.org/sim\n" },
  { .path = "gen.go", .text = "//go:build ignore\n\npackage main\nfunc main() {}\n" },
  { .path = "cmd/sim/main.go", .text = "package main\nfunc main() {}\n" },
  { .path = "sort/sort_test.go",
    .text = "package sort\nfunc TestSort(t *testing.T) {}\nfunc BenchmarkSort(b *testing.B) {}\n" },
  { .path = "testdata/main.go", .text = "package main\nfunc main() {}\n" },
  { .path = NULL },
};

static const File python_files[] = {
  { .path = "pyproject.toml",
    .text = "[project.scripts]\nsim = \"sim.cli:main\"\nbad = \"os;print(1):main\"\n" },
  { .path = "setup.py",
    .text = "open('ran', 'w')\nsetup(entry_points={'console_scripts': ['old = sim.old:run']})\n" },
  { .path = ".venv/pyvenv.cfg", .text = "" },
  { .path = ".venv/bin/python", .text = "" },
  { .path = "src/sim/__init__.py", .text = "" },
  { .path = "src/sim/__main__.py", .text = "" },
  { .path = "src/sim/cli.py", .text = "def main(): pass\n" },
  { .path = "benchmarks/big one.py", .text = "" },
  { .path = "tests/test_a.py", .text = "def test_a(): pass\n" },
  { .path = "tests/test_b.py", .text = "import unittest\nclass B(unittest.TestCase): pass\n" },
  { .path = NULL },
};

static const File automake_files[] = {
  { .path = "configure.ac", .text = "" },
  { .path = "src/Makefile.am",
    .text = "tools = one \\\n two\nbin_PROGRAMS = $(tools)\nif X\nbin_PROGRAMS += three$(EXEEXT) "
            "@MORE@\nendif\n"
            "check_PROGRAMS = four\n" },
  { .path = NULL },
};

static const File preset_files[] = {
  { .path = "CMakeLists.txt", .text = "" },
  { .path = "CMakePresets.json",
    .text = "{\"include\": [\"more.json\", \"CMakePresets.json\"], \"configurePresets\": ["
            "{\"name\": \"fast\", \"inherits\": [\"base\", \"fast\"]}, {\"name\": \"it's bare\"},"
            "{\"name\": \"windows\", \"condition\": {\"type\": \"equals\", \"lhs\": "
            "\"${hostSystemName}\","
            " \"rhs\": \"Windows\"}}]}" },
  { .path = "more.json",
    .text = "{\"configurePresets\": [{\"name\": \"base\", \"hidden\": true,"
            " \"binaryDir\": \"${sourceDir}/.out/deep/${presetName}\"}]}" },
  { .path = NULL },
};

/* What CMake leaves for the preset "fast". */
static const File configured_files[] = {
  { .path = ".out/deep/fast/cmake_install.cmake", .text = "" },
  { .path = ".out/deep/fast/build.ninja",
    .text = "build my$ bin/sim: C_EXECUTABLE_LINKER__my_sim.2b_Release a.o\n"
            "build libx.so: C_SHARED_LIBRARY_LINKER__x_Release b.o\n" },
  { .path = ".out/deep/fast/CTestTestfile.cmake",
    .text = "# add_test(no \"no\")\nsubdirs(\"my bin\")\nsubdirs(\".\")\n" },
  { .path = ".out/deep/fast/my bin/CTestTestfile.cmake",
    .text = "add_test([=[a ) b]=] \"sim\" \"x \\\"y\")\n"
            "set_tests_properties([=[a ) b]=] PROPERTIES  ENVIRONMENT \"A=1;B=2 3\")\n" },
  { .path = NULL },
};

static char *
dup_project (void)
{
  return g_build_filename (hl_test_get_folder (), "p", NULL);
}

static void
write_file (const char *name, const char *text)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "p", name, NULL);

  g_assert_true (hl_host_write_file (path, text, 0644, NULL));
}

static void
write_files (const File *files)
{
  for (; files->path; files++)
    write_file (files->path, files->text);
}

static void
write_configured_project (void)
{
  g_autofree char *cache =
      g_strdup_printf ("CMAKE_BUILD_TYPE:STRING=Release\nCMAKE_HOME_DIRECTORY:INTERNAL=%s/p\n",
                       hl_test_get_folder ());

  write_files (preset_files);
  write_files (configured_files);
  write_file (".out/deep/fast/CMakeCache.txt", cache);
}

static HlTargets *
find (void)
{
  g_autofree char *project = dup_project ();
  g_autoptr (GError) error = NULL;
  HlTargets *found = hl_targets_find (project, NULL, &error);

  g_assert_no_error (error);
  return found;
}

/* Compares with a line for each target and preparation, in which @ is the project's folder and N
 * the number of processors. Finding them must leave the folder as it was. */
static void
check_found (const char *wanted)
{
  g_autofree char *before = hl_test_run ("find . | sort");
  g_autoptr (HlTargets) found = find ();
  g_autofree char *after = hl_test_run ("find . | sort");
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GRegex) jobs = g_regex_new ("(-j|--parallel )\\K[0-9]+", 0, 0, NULL);
  g_autofree char *plain = NULL;

  for (guint i = 0; i < found->targets->len; i++)
    {
      const HlTarget *target = found->targets->pdata[i];
      const HlRunConfig *config = target->config;

      g_string_append_printf (text, "%c %s|%s|%s|%s|%s|%s\n", "PBT"[target->kind], target -> name,
                              config -> folder, config -> build, config -> environment,
                              config -> program, config -> arguments);
    }
  for (guint i = 0; i < found->preparations->len; i++)
    g_string_append_printf (text, "? %s\n",
                            ((HlPreparation *) found->preparations->pdata[i])->command);
  g_string_replace (text, found->folder, "@", 0);
  plain = g_regex_replace_literal (jobs, text->str, -1, 0, "N", 0, NULL);
  g_assert_cmpstr (plain, ==, wanted);
  g_assert_cmpstr (after, ==, before);
}

static void
test_make (void)
{
  write_files (make_files);
  check_found ("P bin/sim|@|make||bin/sim|\n"
               "B bench_sort|@|make bench_sort||./bench_sort|\n"
               "? make\n");
}

static void
test_make_variables (void)
{
  g_autofree char *project = dup_project ();
  g_autoptr (HlTargets) unsure = NULL;
  g_autoptr (HlTargets) sure = NULL;

  write_file ("makefile", "all: ; mkdir -p '$(OUT)' && cp /bin/true '$(OUT)/sim'\n");
  g_free (hl_test_run ("make -C p OUT='a b'"));
  unsure = find ();
  g_assert_true (((HlTarget *) unsure->targets->pdata[0])->is_guessed);

  g_assert_false (hl_preparation_run (project, "make none OUT=c", HL_HOST_NO_STREAMS, NULL, NULL));
  g_assert_true (hl_preparation_run (project, "make -s OUT='a b'", HL_HOST_NO_STREAMS, NULL, NULL));
  check_found ("P a b/sim|@|make 'OUT=a b'||a b/sim|\n? make 'OUT=a b'\n");
  sure = find ();
  g_assert_false (((HlTarget *) sure->targets->pdata[0])->is_guessed);
}

static void
test_cargo (void)
{
  write_files (cargo_files);
  check_found (
      "P tool|@|hotline-cargo build-hotline/cargo sim/bin/tool build --release -p sim --bin=tool "
      "--features a,b||build-hotline/cargo/sim/bin/tool|\n"
      "P sim|@|hotline-cargo build-hotline/cargo sim/bin/sim build --release -p sim --bin=sim||"
      "build-hotline/cargo/sim/bin/sim|\n"
      "P demo|@|hotline-cargo build-hotline/cargo sim/example/demo build --release -p sim "
      "--example=demo||build-hotline/cargo/sim/example/demo|\n"
      "B speed|@/crates/sim|hotline-cargo @/build-hotline/cargo sim/bench/speed bench --no-run -p "
      "sim --bench=speed||@/build-hotline/cargo/sim/bench/speed|--bench\n"
      "T Unit tests of sim|@/crates/sim|hotline-cargo @/build-hotline/cargo sim/test/sim-unit test "
      "--release --no-run -p sim --lib||@/build-hotline/cargo/sim/test/sim-unit|--test-threads=1\n"
      "T whole|@/crates/sim|hotline-cargo @/build-hotline/cargo sim/test/whole test --release "
      "--no-run -p sim --test=whole||@/build-hotline/cargo/sim/test/whole|--test-threads=1\n");
}

static void
test_go (void)
{
  write_files (go_files);
  check_found ("P cmd/sim|@|go build -o build-hotline/go/cmd/sim/sim ./cmd/sim||"
               "build-hotline/go/cmd/sim/sim|\n"
               "B BenchmarkSort|@/sort|go test -c -o @/build-hotline/go/sort/sort.test||"
               "@/build-hotline/go/sort/sort.test|'-test.run=^$' '-test.bench=^BenchmarkSort$'\n"
               "T sort|@/sort|go test -c -o @/build-hotline/go/sort/sort.test||"
               "@/build-hotline/go/sort/sort.test|\n");
}

static void
test_python (void)
{
#define PYTHON "|@||PYTHONPATH=@/src|./.venv/bin/python|"
  write_files (python_files);
  check_found ("P sim" PYTHON "-c 'import sys, sim.cli as m; sys.exit(m.main())'\n"
               "P old" PYTHON "-c 'import sys, sim.old as m; sys.exit(m.run())'\n"
               "P -m sim" PYTHON "-m sim\n"
               "B benchmarks/big one.py" PYTHON "'benchmarks/big one.py'\n"
               "T tests/test_a.py" PYTHON "-m pytest -q -p no:cacheprovider tests/test_a.py\n"
               "T tests/test_b.py" PYTHON "-m unittest @/tests/test_b.py\n");
}

static void
test_conda (void)
{
  g_autoptr (HlTargets) found = NULL;

  write_file ("environment.yml", "name: \"lab\" # ours\n");
  write_file ("sim.py", "");
  g_free (hl_test_run (
      "for e in other lab; do mkdir -p .conda envs/$e/conda-meta envs/$e/bin && "
      "touch envs/$e/bin/python && echo $PWD/envs/$e >>.conda/environments.txt; done"));
  found = find ();
  g_assert_true (g_str_has_suffix (((HlTarget *) found->targets->pdata[0])->config->program,
                                   "/lab/bin/python"));
}

static void
test_automake (void)
{
#define BUILD "|@|test -f Makefile || (autoreconf --install && ./configure) && make -jN"
  write_files (automake_files);
  check_found ("P one" BUILD "||src/one|\nP two" BUILD "||src/two|\nP three" BUILD "||src/three|\n"
               "T four" BUILD " && make -jN -C ./src four||src/four|\n");
}

static void
test_presets (void)
{
#define BARE "? cmake '--preset=it'\\''s bare' -B 'build-hotline/preset-it'\\''s bare'\n"
  write_files (preset_files);
  check_found ("? cmake --preset=fast\n" BARE
               "? cmake -B build-hotline/cmake -DCMAKE_BUILD_TYPE=RelWithDebInfo\n");
  write_configured_project ();
  check_found ("P my_sim+|@|cmake --build ./.out/deep/fast --parallel N --target my_sim+||"
               "./.out/deep/fast/my bin/sim|\n"
               "T a ) b|@/.out/deep/fast/my bin|cmake --build @/.out/deep/fast --parallel N "
               "--target my_sim+|A=1 'B=2 3'|./sim|'x \"y'\n" BARE);
}

static void
test_no_project (void)
{
  g_free (hl_test_run ("mkdir p && mkfifo p/Makefile && touch Makefile"));
  hl_test_check_output ("\"$HOTLINE_CLI\" targets p 2>&1; test $? = 1", "is no project");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets 2>&1; test $? = 1", "holds all your files");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets Makefile 2>&1; test $? = 1",
                        "holds all your files");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets / 2>&1; test $? = 1", "holds all your files");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets gone 2>&1; test $? = 1", "No such file");
  write_file ("Cargo.toml", "[package\n");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets p 2>&1", "Cargo.toml cannot be read");
}

static void
test_command (void)
{
  write_files (go_files);
  hl_test_check_output ("\"$HOTLINE_CLI\" targets p/go.mod",
                        "BenchmarkSort (benchmark; Go · sort)");
  hl_test_check_output ("\"$HOTLINE_CLI\" targets --format json p | jq -c '[.targets[].kind]'",
                        "[\"program\",\"benchmark\",\"test\"]");
}

/* Any text comes back from each of TOML's two escaping kinds of string. */
static void
test_random_toml_strings (void)
{
  static const char alphabet[] = "ab \"'\\\n\t#[]{}=,.";

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      char value[12] = { 0 };
      const char *quote = g_test_rand_bit () ? "\"" : "\"\"\"";
      g_autofree char *escaped = NULL;
      g_autofree char *text = NULL;
      g_autoptr (HlToml) toml = NULL;

      for (int i = g_test_rand_int_range (0, sizeof value); i-- > 0;)
        value[i] = alphabet[g_test_rand_int_range (0, sizeof alphabet - 1)];
      escaped = g_strescape (value, NULL);
      text = g_strdup_printf ("[[t]]\n[[t]]\n[t.u]\n'k' = [1, { v = %s%s%s }]\nend = true # c\n",
                              quote, escaped, quote);
      toml = hl_toml_parse (text);
      g_assert_cmpstr (hl_toml_get (toml, "t.1.u.k.1.v"), ==, value);
      g_assert_cmpstr (hl_toml_get (toml, "t.1.u.end"), ==, "true");
    }
}

static void
write_damaged (const char *name, const char *text)
{
  static const char strays[] = "\"'\\\n\t$(){}[]=:;#,/\377";
  g_autoptr (GString) damaged = g_string_new (text);

  for (guint n = 0; n < 3 && damaged->len > 0; n++)
    {
      int place = g_test_rand_int_range (0, (int) damaged->len);

      if (g_test_rand_int_range (0, 8) == 0)
        g_string_truncate (damaged, place);
      else
        damaged->str[place] = strays[g_test_rand_int_range (0, sizeof strays - 1)];
    }
  write_file (name, damaged->str);
}

/* Whatever the files hold, each target has a program, words that split, and a folder in the
 * project.
 */
static void
test_damaged_files (void)
{
  const File *projects[] = { cargo_files,    go_files,     python_files,    make_files,
                             automake_files, preset_files, configured_files };

  write_configured_project ();
  for (guint round = 0; round < N_ROUNDS / 4; round++)
    {
      g_autoptr (HlTargets) found = NULL;

      for (guint i = 0; i < G_N_ELEMENTS (projects); i++)
        for (const File *file = projects[i]; file->path; file++)
          if (g_test_rand_bit ())
            write_damaged (file->path, file->text);
          else
            write_file (file->path, file->text);
      found = find ();
      g_assert_cmpuint (found->targets->len, >, 0);
      for (guint i = 0; i < found->targets->len; i++)
        {
          const HlTarget *target = found->targets->pdata[i];
          g_auto (GStrv) arguments = hl_words_split (target->config->arguments);
          g_auto (GStrv) build = hl_words_split (target->config->build);

          g_assert_true (g_utf8_validate (target->name, -1, NULL));
          g_assert_cmpstr (target->config->program, !=, "");
          g_assert_true (arguments && build);
          g_assert_true (g_str_has_prefix (target->config->folder, found->folder));
        }
    }
}

static void
test_configurations (void)
{
  g_autofree char *project = dup_project ();
  g_autoptr (HlRunConfig) model = hl_configurations_open (project);
  g_autoptr (HlRunConfig) first = NULL;
  g_autoptr (HlRunConfig) second = NULL;
  g_autoptr (HlRunConfig) reopened = NULL;
  g_autofree char *first_folder = NULL;
  g_autofree char *second_folder = NULL;
  g_autofree char *renamed_folder = NULL;

  g_assert_cmpstr (model->program, ==, "");
  hl_run_config_set (model, "program", "./sim");
  first = hl_configurations_add (model, "sim", NULL);
  second = hl_configurations_add (model, "sim", NULL);
  g_assert_cmpstr (second->name, ==, "sim (2)");
  first_folder = hl_project_dup_folder (first);
  second_folder = hl_project_dup_folder (second);
  g_assert_cmpstr (first_folder, !=, second_folder);

  hl_run_config_set (first, "name", "other");
  hl_run_config_set (first, "program", "./other");
  g_assert_true (hl_project_save (first, NULL));
  renamed_folder = hl_project_dup_folder (first);
  g_assert_cmpstr (renamed_folder, ==, first_folder);

  g_assert_true (hl_configurations_remove (second, NULL));
  g_assert_false (g_file_test (second_folder, G_FILE_TEST_EXISTS));
  reopened = hl_configurations_open (project);
  g_assert_true (hl_run_config_agrees (reopened, first, 0));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/targets/make", test_make);
  g_test_add_func ("/targets/make-variables", test_make_variables);
  g_test_add_func ("/targets/cargo", test_cargo);
  g_test_add_func ("/targets/go", test_go);
  g_test_add_func ("/targets/python", test_python);
  g_test_add_func ("/targets/conda", test_conda);
  g_test_add_func ("/targets/automake", test_automake);
  g_test_add_func ("/targets/presets", test_presets);
  g_test_add_func ("/targets/no-project", test_no_project);
  g_test_add_func ("/targets/command", test_command);
  g_test_add_func ("/targets/random-toml-strings", test_random_toml_strings);
  g_test_add_func ("/targets/damaged-files", test_damaged_files);
  g_test_add_func ("/targets/configurations", test_configurations);
  return g_test_run ();
}
