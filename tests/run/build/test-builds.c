/* The user's build stays theirs, and what needs flags is built in a faithful copy. */

#include "support/hl-test-runner.h"

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run/project/hl-project.h"

/* It prints WORD, and what a library returns. */
static const char main_source[] = "#include <stdio.h>\n"
                                  "#ifndef WORD\n#define WORD \"plain\"\n#endif\n"
                                  "int part (void);\n"
                                  "int main (void) { printf (\"<%s %d>\\n\", WORD, part ()); }\n";

static void
write_project (const char *makefile)
{
  g_free (hl_test_run ("mkdir -p w/app w/lib; echo 'int part (void) { return 7; }' >w/lib/part.c"));
  g_free (hl_test_write_file ("w/app/main.c", main_source));
  g_free (hl_test_write_file ("w/app/Makefile", makefile));
}

static char *
list_tree (void)
{
  return hl_test_run ("find w -type f -exec cksum {} + | sort; find w | sort");
}

static void
check_said (const HlRunResult *result, const char *wanted)
{
  g_autofree char *said = hl_test_run ("cat terminal");

  if (result->failure || !strstr (said, wanted))
    g_error ("No “%s”: %s\n%s", wanted, result->failure ? result->failure->text : "", said);
}

static gboolean
has_problem (const HlRunResult *result, const char *text)
{
  for (guint i = 0; i < result->problems->len; i++)
    if (strstr (((HlRunProblem *) result->problems->pdata[i])->text, text))
      return TRUE;
  return FALSE;
}

/* The function ran once, and its source is the original. */
static void
check_counted (const HlRunResult *result, const char *name)
{
  g_autoptr (HlCallGraph) graph = hl_test_analyse (result->profile, NULL);
  g_autofree char *top = g_build_filename (hl_test_get_folder (), "w", NULL);
  HlId f = hl_test_find_function (graph, name);
  const char *file = hl_profile_get_file (graph->profile, graph->profile->functions[f].file);

  g_assert_cmpint (graph->costs[f].calls, ==, 1);
  g_assert_true (g_str_has_prefix (file, top));
  g_assert_true (g_file_test (file, G_FILE_TEST_IS_REGULAR));
}

static HlRunResult *
record (const char *recorder, const char *folder, const char *build, const char *program)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), folder, NULL);

  return hl_test_record ("recorder", recorder, "folder", path, "build", build, "program", program);
}

typedef struct
{
  const char *name;
  const char *makefile; /* in w/app */
  const char *set_up;   /* run in w */
  const char *folder;
  const char *build;
  const char *program;
} Layout;

#define BOTH_SOURCES "p: main.c ../lib/part.c\n\t$(CC) -DWORD='\"$(W)\"' $^ -o $@\n"
#define WRITE_CMAKE                                                                                \
  "printf '%s\\n' 'cmake_minimum_required(VERSION 3.10)' 'project(p C)' "                          \
  "'add_compile_definitions(WORD=\"${W}\")' 'add_library(part SHARED lib/part.c)' "                \
  "'add_executable(p app/main.c)' 'target_link_libraries(p part)' >CMakeLists.txt; "
#define WRITE_MESON                                                                                \
  "echo \"project('p', 'c')\nexecutable('p', 'app/main.c', link_with: "                            \
  "library('part', 'lib/part.c'))\" >meson.build; "
#define SET_UP_MESON                                                                               \
  WRITE_MESON "meson setup b --buildtype release -Dc_args=\"'-DWORD=\\\"mine\\\"'\""

/* Each gives a program that prints "<mine 7>". */
static const Layout layouts[] = {
  { "parent-folder", BOTH_SOURCES, "true", "w/app", "make W=mine", "./p" },
  { "other-folder", BOTH_SOURCES, "true", "w", "make -C app W=mine CC=/usr/bin/gcc", "app/p" },
  { "by-home", BOTH_SOURCES, "true", "w/lib", "make -C ~/w/app W=mine", "../app/p" },
  { "included", "p: main.c $(wildcard .?/lib/*.c)\n\t$(CC) -DWORD='\"mine\"' main.c -o $@\n",
    "echo '#include \"../lib/part.c\"' >>app/main.c", "w/app", "make", "./p" },
  { "include-path", "p: main.c\n\t$(CC) -I.. -DWORD='\"mine\"' main.c -o $@\n-include deps\n",
    "echo '#include <lib/part.c>' >>app/main.c; echo 'p: $(TOP)../lib/part.c' >app/deps", "w/app",
    "make", "./p" },
  { "vpath", "VPATH = $(TOP)/lib\nTOP = ..\nCPPFLAGS = -DWORD='\"mine\"'\nmain: main.o part.o\n",
    "true", "w/app", "make", "./main" },
  { "library-if-missing",
    "CPPFLAGS = -DWORD='\"mine\"'\nmain: main.o ../lib/libp.a\n../lib/libp.a:\n\t$(MAKE) -C "
    "../lib\n",
    "printf 'libp.a: part.o\\n\\tar rc $@ $^\\n' >lib/Makefile", "w/app", "make", "./main" },
  { "script", "",
    "printf '#!/bin/sh\\ncd %s\\ngcc -DWORD=\\\\\"mine\\\\\" app/main.c lib/part.c -o p\\n' $PWD "
    ">go; chmod +x go",
    "w", "./go", "./p" },
  { "installed",
    BOTH_SOURCES "install: p\n\tinstall p $(DESTDIR)$(HOME)/w-bin\n\tcp p $(HOME)/w-bin/q\n",
    "mkdir ../w-bin; ln -s ../w-bin bin", "w/app", "make W=mine install", "~/w-bin/q" },
  { "tool-in-environment",
    "p: main.c ../lib/part.c\n\t~/w/app/.venv/run $(CC) -DWORD='\"mine\"' $^ -o $@\n",
    "mkdir app/.venv; touch app/.venv/pyvenv.cfg; echo 'exec \"$@\"' >app/.venv/run; chmod +x "
    "app/.venv/run",
    "w/app", "make", "./p" },
  { "cmake", "", WRITE_CMAKE "cmake -B b -DW=mine -DCMAKE_BUILD_TYPE=Release", "w",
    "cmake --build b", "b/p" },
  { "cmake-beside", "", WRITE_CMAKE "cmake -G Ninja -B '../my b' -DW=mine", "my b", "ninja",
    "./p" },
  { "meson", "", SET_UP_MESON, "w/b", "meson compile", "./p" },
};

static void
test_layout (gconstpointer data)
{
  const Layout *layout = data;
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) edited = NULL;
  g_autoptr (HlRunResult) broken = NULL;

  write_project (layout->makefile);
  g_free (hl_test_run ("cd w && %s && cd \"$HOME/%s\" && %s", layout->set_up, layout->folder,
                       layout->build));
  first = record ("gcov", layout->folder, layout->build, layout->program);
  check_said (first, "<mine 7>");
  check_counted (first, "main");
  check_counted (first, "part");
  g_assert_false (has_problem (first, "did not reach"));

  g_free (hl_test_run ("sed -i s/7/8/ w/lib/part.c; rm -f w/lib/libp.a"));
  edited = record ("gcov", layout->folder, layout->build, layout->program);
  check_said (edited, "<mine 8>");
  check_counted (edited, "part");
  g_free (
      hl_test_run ("! grep -rlaE '__gcov|hotline/builds' w w-bin 'my b' 2>/dev/null | grep . >&2"));

  g_free (hl_test_run ("echo oops >>w/app/main.c"));
  broken = record ("gcov", layout->folder, layout->build, layout->program);
  g_assert_true (
      g_str_has_suffix (((HlRunProblem *) broken->problems->pdata[0])->path, "/w/app/main.c"));
}

/* The generator is remade in the copy, and with it the header. */
static void
test_edited_header (void)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  write_project ("p: main.c word.h\n\t$(CC) -include word.h main.c ../lib/part.c -o $@\n"
                 "word.h: writer\n\t./writer >$@\n");
  g_free (hl_test_write_file ("w/app/writer.c",
                              "#include <stdio.h>\n"
                              "int main (void) { puts (\"#define WORD \\\"stock\\\"\"); }\n"));
  g_free (hl_test_run ("cd w/app && make && sed -i s/stock/mine/ word.h && rm p && make"));
  before = list_tree ();
  for (guint i = 0; i < 2; i++)
    {
      g_clear_pointer (&result, hl_run_result_free);
      result = record ("gprof", "w/app", "make", "./p");
      check_said (result, "<mine 7>");
    }
  after = list_tree ();
  g_assert_cmpstr (before, ==, after);
}

/* The commands are the user's own, and that of a configuration stored by an earlier version. */
static void
test_vendored_and_private (gconstpointer build)
{
  gboolean is_own = g_str_equal (build, "make");
  const char *program = is_own ? "./p" : "../../.cache/hotline/builds/old/p";
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) restored = NULL;

  write_project ("include .env\np: main.c\n\t$(CC) -DWORD='\"$(W)\"' main.c vendor/libp.a -o $@\n");
  g_free (
      hl_test_run ("cd w/app; mkdir vendor; gcc -c ../lib/part.c; ar rc vendor/libp.a part.o; "
                   "rm part.o; printf 'W = mine\\nKEY = hunter2\\n' >.env; echo hunter2 >keys.yml; "
                   "truncate -s 2G huge.bin; sed 's/\"</\"<old /' main.c >../old; "
                   "touch -d 2001-01-01 ../old"));
  first = record ("gprof", "w/app", build, program);
  check_said (first, "<mine 7>");
  g_assert_cmpint (has_problem (first, "vendor/libp.a"), ==, is_own);
  g_free (
      hl_test_run ("! grep -rl hunter2 .cache && ! find .cache -name .env -o -size +99M | grep ."));

  g_free (hl_test_run ("cp -p w/old w/app/main.c"));
  restored = record ("gprof", "w/app", build, program);
  check_said (restored, "<old mine 7>");
}

static void
test_named_folder (gconstpointer system)
{
  g_autofree char *build = g_strdup_printf ("hotline-build %s . ../out", (const char *) system);
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  g_autoptr (HlRunResult) counted = NULL;
  g_autoptr (HlRunResult) timed = NULL;

  write_project ("");
  g_free (hl_test_run ("cd w; %s", WRITE_CMAKE WRITE_MESON));
  before = list_tree ();
  counted = record ("gcov", "w", build, "../out/p");
  check_said (counted, " 7>");
  timed = record ("callgrind", "w", build, "../out/p");
  check_said (timed, " 7>");
  after = list_tree ();
  g_assert_cmpstr (before, ==, after);
  hl_test_check_output ("! $BUILD/src/helpers/hotline-build make w/app w/lib 2>&1", "other files");
}

static HlRunResult *
record_proposed (const char *program, const char *recorder)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), program, NULL);
  g_autoptr (HlRunConfig) config = hl_project_propose (path);

  hl_run_config_set (config, "recorder", recorder);
  hl_run_config_set (config, "input", "/dev/null");
  hl_run_config_set (config, "repeats", "1");
  g_assert_true (hl_project_save (config, NULL));
  return hl_test_record_config (config);
}

static void
test_proposal (gconstpointer set_up)
{
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) edited = NULL;

  write_project ("W = mine\n../b/" BOTH_SOURCES);
  g_free (hl_test_run ("cd w; %s", (const char *) set_up));
  first = record_proposed ("w/b/p", "callgrind");
  check_said (first, "<mine 7>");
  check_counted (first, "part");
  g_free (hl_test_run ("sed -i s/7/8/ w/lib/part.c"));
  edited = record_proposed ("w/b/p", "callgrind");
  check_said (edited, "<mine 8>");
}

static void
test_unknown_variables (void)
{
  g_autoptr (HlRunResult) first = NULL;
  g_autoptr (HlRunResult) edited = NULL;
  g_autoptr (HlRunResult) counted = NULL;
  g_autoptr (HlRunResult) typed = NULL;

  write_project ("W = stock\n" BOTH_SOURCES);
  /* The typed command finds it up to date, and a copy would give another. */
  g_free (hl_test_run ("make -C w/app W=mine CC='gcc -O1'"));
  typed = record ("callgrind", "w/app", "make", "./p");
  check_said (typed, "<mine 7>");
  g_assert_true (has_problem (typed, "your own build runs"));

  g_free (hl_test_run ("make -BC w/app W=mine; cp w/app/p chosen"));
  first = record_proposed ("w/app/p", "callgrind");
  check_said (first, "<mine 7>");
  g_free (hl_test_run ("sed -i s/7/8/ w/lib/part.c"));
  edited = record_proposed ("w/app/p", "callgrind");
  g_assert_true (has_problem (edited, "was not rebuilt"));
  counted = record_proposed ("w/app/p", "gcov");
  g_assert_nonnull (strstr (counted->failure->remedy, "variables"));
  g_free (hl_test_run ("cmp chosen w/app/p"));
}

static void
test_no_copy_unless_needed (void)
{
  g_autoptr (HlRunResult) result = NULL;

  write_project (BOTH_SOURCES);
  result = record ("callgrind", "w/app", "make W=mine CC='gcc -g'", "./p");
  check_said (result, "<mine 7>");
  g_free (hl_test_run ("[ ! -e .cache/hotline/builds ]"));
}

static void
test_older_source (void)
{
  g_autoptr (HlRunResult) result = NULL;

  write_project (BOTH_SOURCES);
  g_free (hl_test_run ("make -C w/app CC='gcc -g'; sleep 0.05; sed -i s/7/8/ w/lib/part.c; "
                       "touch -d 2001-01-01 w/lib/part.c"));
  result = record ("callgrind", "w/app", "make", "./p");
  g_assert_true (has_problem (result, "/w/lib/part.c may have been replaced"));
}

/* Meson's list of tests has the program's absolute path. */
static void
test_meson_tests_the_copy (void)
{
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;

  if (!hl_test_needs_seal ())
    return;
  write_project ("");
  g_free (hl_test_write_file ("w/p.c", "int main (int argc, char **argv) { return argc > N; }\n"));
  g_free (hl_test_write_file ("w/meson.build", "project('p', 'c')\n"
                                               "test('t', executable('p', 'p.c'), args: 'x')\n"));
  g_free (hl_test_run (
      "cd w; sed -i '1i #ifndef N\\n#define N 2\\n#endif' p.c; meson setup b; ninja -C b"));
  before = list_tree ();
  hl_test_check_output (
      "cd w; ! \"$HOTLINE_CLI\" options --with gcov --sets=-DN=2,-DN=1 --format csv "
      "--build 'ninja -C b' --test 'meson test -C b' -- b/p 2>&1",
      "-DN=1: the test");
  after = list_tree ();
  g_assert_cmpstr (before, ==, after);
}

/* The records lie beside the objects, and the program elsewhere. */
static void
test_remarks (gconstpointer compiler)
{
#ifndef __x86_64__
  g_test_skip ("Loops are read on x86-64");
  return;
#endif
  g_free (hl_test_run ("mkdir w; cp \"$PROGRAMS/loops.c\" w"));
  g_free (hl_test_write_file (
      "w/CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n"
                          "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)\nadd_executable(p loops.c)\n"));
  g_free (hl_test_run ("cd w; CC=%s cmake -B b -DCMAKE_BUILD_TYPE=Release && \"$HOTLINE_CLI\" "
                       "record --with callgrind "
                       "--remarks --build 'cmake --build b' -o ../run.hotline -- b/bin/p 2>&1",
                       (const char *) compiler));
  hl_test_check_output ("\"$HOTLINE_CLI\" loops scale run.hotline",
                        g_str_equal (compiler, "gcc") ? "byte vectors" : "vectorization width");
}

static void
test_neighbours_stay (void)
{
  g_autoptr (HlRunResult) result = NULL;

  write_project (BOTH_SOURCES "docs:\n\tcd docs && make && cd ..\n");
  g_free (hl_test_run (
      "mkdir w/docs; touch w/docs/a; printf '#!/bin/sh\\nls ../docs\\n' >w/app/unused.sh"));
  result = record ("gprof", "w/app", "make W=mine", "./p");
  check_said (result, "<mine 7>");
  g_free (hl_test_run ("! find .cache -name docs | grep ."));
}

static void
test_paths_for_program (void)
{
  g_autofree char *wanted = g_strdup_printf ("<%s/w/app 7>", hl_test_get_folder ());
  g_autofree char *folder = g_build_filename (hl_test_get_folder (), "w", "app", NULL);
  g_autoptr (HlRunResult) result = NULL;

  write_project ("p: main.c libp.so\n\t$(CC) -DWORD='\"$(CURDIR)\"' main.c -L. -lp -o $@\n"
                 "libp.so: ../lib/part.c\n\t$(CC) -shared -fPIC $^ -o $@\n");
  result = hl_test_record ("recorder", "gcov", "folder", folder, "build", "make", "program", "env",
                           "arguments", "./p", "environment", "LD_LIBRARY_PATH=.");
  check_said (result, wanted);
  check_counted (result, "main");
  check_counted (result, "part");
}

static void
test_flags_do_not_reach (void)
{
  g_autoptr (HlRunResult) result = NULL;

  write_project (BOTH_SOURCES);
  g_free (hl_test_run ("make -C w/app CC='gcc -pg'"));
  result = record ("gprof", "w", "cp app/p q", "./q");
  g_assert_true (has_problem (result, "did not reach q"));
}

static void
test_echo (void)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("my p.c", "int main (void) { return 0; }\n"));
  result = hl_test_record ("recorder", "gprof", "program", "my p.c", "flags", "-DA=1");
  g_assert_null (result->failure);
  g_free (hl_test_run ("set -e; p=$(find .cache -name 'my p'); mv \"$p\" made; "
                       "sed -n '1s/.*\\$ \\(gcc.*\\).\\[0m/\\1/p' terminal | sh; cmp made \"$p\""));
}

#define PLAIN_RULE "p: main.c\n\t$(CC) -DWORD='\"mine\"' main.c ../lib/part.c -o $@\n"

/* Each rule runs again in the copy, where the program is remade. */
static const Layout overwriters[] = {
  { "secrets", "all: .env a.key\n.env a.key: p\n\techo stock >$@\n" PLAIN_RULE,
    "make; echo hunter2 | tee .env >a.key" },
  { "crowded-folder", "out/1: p\n\techo stock >$@\n" PLAIN_RULE,
    "mkdir out; (cd out; seq 1100 | xargs touch); make; echo mine >out/1" },
  { "linked-folder", "obj/libx.a: p\n\t$(CC) -c main.c\n\tar rc $@ main.o\n" PLAIN_RULE,
    "mkdir ../out; ln -s ../out obj; make" },
  { "linked-file", "notes: p\n\techo stock >$@\n" PLAIN_RULE,
    "ln -s ../my-notes notes; make; echo mine >notes" },
  { "installers",
    "TO = $(HOME)/w/bin\n" PLAIN_RULE "\tinstall -m 755 -t $(TO) p\n\t/bin/cp p $(TO)/a\n"
    "\t/usr/bin/install p $(TO)/b\n\tcp --target-directory=$(TO) p\n\tln -sf $(CURDIR)/p $(TO)/c\n"
    "\tmv $(TO)/a $(TO)/d\n\tstrip $(TO)/b\n\t$(CC) -c main.c\n\trm -f $(TO)/libx.a\n"
    "\tar rc $(TO)/libx.a main.o\n\tranlib $(TO)/libx.a\n",
    "mkdir ../bin; make" },
};

/* Returns the result of a run under gcov, which must leave the user's files alone. */
static HlRunResult *
record_harmlessly (const char *makefile, const char *set_up)
{
  g_autofree char *before = NULL;
  g_autofree char *after = NULL;
  HlRunResult *result;

  write_project (makefile);
  g_free (hl_test_run ("cd w/app; %s", set_up));
  before = list_tree ();
  result = record ("gcov", "w/app", "make", "./p");
  after = list_tree ();
  g_assert_cmpstr (before, ==, after);
  return result;
}

static void
test_overwriter (gconstpointer data)
{
  const Layout *layout = data;
  g_autoptr (HlRunResult) result = record_harmlessly (layout->makefile, layout->set_up);

  check_said (result, "<mine 7>");
  g_free (hl_test_run ("! find .cache -name .env -o -name a.key | grep . >&2"));
}

/* The build itself looks for a way out, which must not rest on the kernel's help. */
static void
test_no_link_leads_out (void)
{
  g_autoptr (HlRunResult) result = record_harmlessly (
      PLAIN_RULE "\tgit log -1\n\tfind . -type l -exec realpath -q {} + | sed s/^/link:/\n",
      "mkdir ../data .venv; touch .venv/pyvenv.cfg .env; truncate -s 9M large; ln -s ../data d; "
      "git init -q; git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m a; "
      "make");

  check_said (result, "<mine 7>");
  g_free (hl_test_run ("! grep \"^link:$(pwd -P)/w\" terminal >&2"));
}

static void
test_huge_file (void)
{
  g_autoptr (HlRunResult) result =
      record_harmlessly ("huge: p\n\techo stock >$@\n" PLAIN_RULE, "make; truncate -s 257M huge");

  g_assert_nonnull (strstr (result->failure->remedy, "/w/app/huge, which is too large"));
}

static void
test_confined (void)
{
  long version = syscall (SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  g_autoptr (HlRunResult) result = NULL;

  /* The first version forbids moving files between folders, which builds need. */
  if (version < 2)
    {
      g_test_skip ("The kernel has no Landlock");
      return;
    }
  result = record_harmlessly (PLAIN_RULE "\tcat p >$(HOME)/w/q\n", "make");
  g_assert_nonnull (strstr (result->failure->remedy, "may write nowhere else"));
}

/* With "V=2" the program differs from the default in one section alone. */
static void
test_other_variables (gconstpointer declaration)
{
  g_autoptr (HlRunResult) timed = NULL;
  g_autoptr (HlRunResult) counted = NULL;
  g_autoptr (HlRunResult) wrapped = NULL;
  g_autoptr (HlRunResult) named = NULL;

  write_project ("V = 1\np: main.c\n\t$(CC) -DV=$(V) main.c ../lib/part.c -o $@\n");
  g_free (hl_test_run ("cd w/app; echo '%s' >>main.c; make V=2", (const char *) declaration));
  timed = record ("callgrind", "w/app", "make", "./p");
  g_assert_true (has_problem (timed, "your own build runs"));
  counted = record ("gprof", "w/app", "make", "./p");
  g_assert_nonnull (strstr (counted->failure->text, "is not the same"));
  wrapped = hl_test_record ("recorder", "gprof", "build", "make -C w/app", "program", "env",
                            "arguments", "w/app/p");
  g_assert_nonnull (strstr (wrapped->failure->text, "is not the same"));
  named = record ("gprof", "w/app", "make V=2", "./p");
  check_said (named, "<plain 7>");
}

/* The run path is longer in the copy, which moves every section, and the time is another. */
static void
test_same_although_moved (void)
{
  g_autoptr (HlRunResult) result = record_harmlessly (
      "p: main.c\n\t$(CC) main.c ../lib/part.c -Wl,-z,noseparate-code,-rpath,$(CURDIR) -o $@\n",
      "echo 'const char *made = __DATE__ \" \" __TIME__;' >>main.c; SOURCE_DATE_EPOCH=9 make");

  check_said (result, "<plain 7>");
}

static void
test_own_files_in_folder (void)
{
  if (!hl_test_needs_seal ())
    return;
  write_project (PLAIN_RULE);
  g_free (hl_test_run (
      "set -e; cd w; b=$BUILD/src/helpers/hotline-build; printf 'all:\\n\\t$(MAKE) -C app\\n' "
      ">Makefile; "
      "$b make . ../out; echo mine >../out/app/results; cp ../out/app/p ../out/saved; "
      "ln -s /dev/null ../out/link; touch ../out/app/p; touch new.h; "
      "HOTLINE_COMPILE_FLAGS=-pg $b make . ../out; grep -q mcount ../out/app/p; "
      "\"$HOTLINE_CLI\" options --with callgrind --repeat 2 --sets=-O1,-O2 "
      "--build 'hotline-build make . ../out' -- ../out/app/p 2>&1; ls ../out/saved ../out/link"));
  hl_test_check_output ("touch w/app/results; ! $BUILD/src/helpers/hotline-build make w out 2>&1",
                        "results is yours");
  hl_test_check_output ("cat out/app/results", "mine");
}

static void
test_flagged_build_is_tested (void)
{
  g_autoptr (HlRunResult) result = NULL;

  write_project ("p: main.c\n\t$(CC) main.c ../lib/part.c -o $@\n");
  result = hl_test_record ("recorder", "gcov", "build", "make -C w/app", "program", "w/app/p",
                           "flags", "-DWORD=__FILE__", "test", "w/app/p | grep plain");
  check_said (result, "<main.c 7>");
  g_assert_true (has_problem (result, "The test command failed"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    {
      g_autofree char *path = g_strconcat ("/builds/layout/", layouts[i].name, NULL);

      g_test_add_data_func (path, &layouts[i], test_layout);
    }
  for (guint i = 0; i < G_N_ELEMENTS (overwriters); i++)
    {
      g_autofree char *path = g_strconcat ("/builds/harmless/", overwriters[i].name, NULL);

      g_test_add_data_func (path, &overwriters[i], test_overwriter);
    }
  g_test_add_func ("/builds/harmless/no-link-leads-out", test_no_link_leads_out);
  g_test_add_func ("/builds/harmless/huge-file", test_huge_file);
  g_test_add_func ("/builds/harmless/confined", test_confined);
  g_test_add_func ("/builds/harmless/own-files-in-folder", test_own_files_in_folder);
  g_test_add_data_func ("/builds/other/code", "int f (void) { return V; }", test_other_variables);
  g_test_add_data_func ("/builds/other/constant", "const int v = V;", test_other_variables);
  g_test_add_data_func ("/builds/other/variable", "int v = V;", test_other_variables);
  g_test_add_data_func ("/builds/other/size", "char v[V * 64];", test_other_variables);
  g_test_add_func ("/builds/same-although-moved", test_same_although_moved);
  g_test_add_func ("/builds/flagged-build-is-tested", test_flagged_build_is_tested);
  g_test_add_func ("/builds/edited-header", test_edited_header);
  g_test_add_data_func ("/builds/vendored/own", "make", test_vendored_and_private);
  g_test_add_data_func ("/builds/vendored/stored",
                        "hotline-build make . ../../.cache/hotline/builds/old",
                        test_vendored_and_private);
  g_test_add_data_func ("/builds/named-folder/cmake", "cmake", test_named_folder);
  g_test_add_data_func ("/builds/named-folder/meson", "meson", test_named_folder);
  g_test_add_data_func ("/builds/proposal/make",
                        "mkdir b; printf 'all:\\n\\t$(MAKE) -C app\\n' >Makefile; make",
                        test_proposal);
  g_test_add_data_func ("/builds/proposal/cmake", WRITE_CMAKE "cmake -B b -DW=mine && make -C b",
                        test_proposal);
  g_test_add_data_func ("/builds/proposal/meson", SET_UP_MESON " && ninja -C b", test_proposal);
  g_test_add_func ("/builds/unknown-variables", test_unknown_variables);
  g_test_add_func ("/builds/no-copy-unless-needed", test_no_copy_unless_needed);
  g_test_add_func ("/builds/older-source", test_older_source);
  g_test_add_func ("/builds/meson-tests-the-copy", test_meson_tests_the_copy);
  g_test_add_data_func ("/builds/remarks/gcc", "gcc", test_remarks);
  g_test_add_data_func ("/builds/remarks/clang", "clang", test_remarks);
  g_test_add_func ("/builds/neighbours-stay", test_neighbours_stay);
  g_test_add_func ("/builds/paths-for-program", test_paths_for_program);
  g_test_add_func ("/builds/flags-do-not-reach", test_flags_do_not_reach);
  g_test_add_func ("/builds/echo", test_echo);
  return g_test_run ();
}
