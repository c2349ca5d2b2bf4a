/* Records real Python programs with the sampler. The cases that depend on the version are run with
 * each interpreter that $HOTLINE_TEST_PYTHONS lists, split by colons; or else with each that is
 * found on PATH and among pyenv's. */

#include "sampler/hl-test-sampling.h"

#include <glob.h>

#include "analysis/graph/hl-lines.h"
#include "sampler/python/hl-python-layout.h"

/* Python's definition of burn(seconds), which computes in the interpreter for so long. */
#define BURN                                                                                       \
  "import time\n"                                                                                  \
  "def burn(seconds):\n"                                                                           \
  "    end = time.thread_time() + seconds\n"                                                       \
  "    while time.thread_time() < end:\n"                                                          \
  "        for i in range(20000): i * i\n"

static HlRunResult *
record_script (const char *python, const char *script)
{
  HlRunResult *result;

  g_free (hl_test_write_file ("main.py", script));
  result = record (python, "main.py");
  g_assert_cmpint (result->status, ==, 0);
  return result;
}

/* The names in a stack, outermost first, each followed by ";". */
static char *
list_names (const HlProfile *profile, HlId stack)
{
  GString *names = g_string_new (NULL);

  for (; stack != HL_NONE; stack = profile->stack_parent[stack])
    {
      g_string_prepend_c (names, ';');
      g_string_prepend (names,
                        profile->functions[hl_profile_get_stack_function (profile, stack)].name);
    }
  return g_string_free (names, FALSE);
}

/* The cost of the samples whose stacks, as list_names() gives them, match a pattern. */
static gint64
sum_stacks (const HlProfile *profile, const char *metric, const char *pattern)
{
  HlId column = hl_profile_find_metric (profile, metric);
  gint64 sum = 0;

  for (HlId i = 0; column != HL_NONE && i < profile->n_samples; i++)
    {
      g_autofree char *names = list_names (profile, profile->sample_stack[i]);

      if (g_pattern_match_simple (pattern, names))
        sum += profile->sample_values[column][i];
    }
  return sum;
}

/* Tracebacks */

/* The Python frames of a stack, as programs/tracebacks.py writes them. */
static char *
format_traceback (const HlProfile *profile, HlId stack)
{
  GString *text = g_string_new (NULL);

  for (; stack != HL_NONE; stack = profile->stack_parent[stack])
    {
      const HlLocation *location = &profile->locations[profile->stack_location[stack]];
      const HlFunction *function = &profile->functions[location->function];
      g_autofree char *file = NULL;

      if (!(function->flags & HL_FUNCTION_PYTHON))
        continue;
      file = g_path_get_basename (profile->files[location->file]);
      g_string_append_printf (text, "%s%s %s:%u", text->len > 0 ? ";" : "",
                              g_str_has_prefix (function->name, "<module") ? "<module>"
                                                                           : function->name,
                              file, location->line);
    }
  return g_string_free (text, FALSE);
}

/* Every stack in stay() is one of the program's own tracebacks, and none of those is missing. */
static void
test_tracebacks (gconstpointer python)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (HlRunResult) result = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) wanted = NULL;
  const HlProfile *profile;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run ("cp \"$PROGRAMS/tracebacks.py\" ."));
  result = record (python, "tracebacks.py");
  g_assert_cmpint (result->status, ==, 0);
  text = hl_test_run ("cat tracebacks");
  wanted = g_strsplit (g_strchomp (text), "\n", -1);
  g_assert_cmpuint (g_strv_length (wanted), ==, 28);

  profile = result->profile;
  for (HlId stack = 0; stack < profile->n_stacks; stack++)
    if (g_str_equal (profile->functions[hl_profile_get_stack_function (profile, stack)].name,
                     "stay"))
      g_hash_table_add (seen, format_traceback (profile, profile->stack_parent[stack]));
  for (GStrv traceback = wanted; *traceback; traceback++)
    if (!g_hash_table_contains (seen, *traceback))
      g_test_fail_printf ("No sample has %s", *traceback);
  for (GStrv traceback = wanted; *traceback; traceback++)
    g_hash_table_remove (seen, *traceback);
  if (g_hash_table_size (seen) > 0)
    {
      g_autofree const char **rest = (const char **) g_hash_table_get_keys_as_array (seen, NULL);

      g_test_fail_printf ("No traceback is %s", rest[0]);
    }
}

/* C calls Python all the time, so many samples fall where a call is only half linked in. */
static void
test_frequent_entries (gconstpointer python)
{
  g_autoptr (HlRunResult) result = NULL;
  const HlProfile *profile;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  result = record_script (python, "import time\n"
                                  "def give(): yield from range(1000)\n"
                                  "def same(x): return x\n"
                                  "def work(): sum(give()), max(map(same, range(1000)))\n"
                                  "while time.thread_time() < 0.8: work()\n");
  profile = result->profile;
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;give;"), ==,
                   sum_stacks (profile, "cpu", "<module main>;work;*give;"));
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;same;"), ==,
                   sum_stacks (profile, "cpu", "<module main>;work;*same;"));
  g_assert_cmpint (sum_stacks (profile, "cpu", "<module main>;work;*"), >, 500 * MS);
}

static void
test_deep_recursion (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_program ("python3"))
    return;
  result = record_script ("python3", BURN "import sys\n"
                                          "sys.setrecursionlimit(20000)\n"
                                          "def dive(n): dive(n - 1) if n else burn(0.2)\n"
                                          "dive(10000)\n");
  g_assert_cmpint (sum_stacks (result->profile, "cpu", HL_BROKEN_STACK ";dive;*;dive;burn;*"), >,
                   100 * MS);
}

/* Native frames */

/* The library is not optimised, so its wait cannot be unwound without the frame pointer. */
static void
test_callbacks (gconstpointer python)
{
  g_autoptr (HlRunResult) result = NULL;
  const HlProfile *profile;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  build ("embedding.c", "-DLIBRARY -O0 -shared -fPIC");
  result = record_script (python, BURN
                          "import ctypes\n"
                          "def back(): burn(0.1); time.sleep(0.1)\n"
                          "def outer(): ctypes.CDLL('./w').drive(ctypes.CFUNCTYPE(None)(back))\n"
                          "outer()\n");
  profile = result->profile;
  g_assert_cmpint (sum_stacks (profile, "cpu", "<module main>;outer;*drive;grind;*"), >, 150 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "<module main>;outer;*drive;*back;burn;*"), >,
                   70 * MS);
  g_assert_cmpint (sum_stacks (profile, "blocked", "<module main>;outer;*drive;usleep;*"), >,
                   50 * MS);
  g_assert_cmpint (sum_stacks (profile, "blocked", "<module main>;outer;*drive;*back;time.sleep;*"),
                   >, 50 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "*PyEval*"), ==, 0);
}

static void
test_interpreter_work (gconstpointer python)
{
  g_autoptr (HlRunResult) result = NULL;
  const HlProfile *profile;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("slow.py", BURN "burn(0.1)\n"));
  result = record_script (python, "import gc, slow, time\n"
                                  "items = [[i] for i in range(100000)]\n"
                                  "def repeat(work):\n"
                                  "    end = time.thread_time() + 0.1\n"
                                  "    while time.thread_time() < end: work()\n"
                                  "def search(): return [-1] in items\n"
                                  "def count(): return items.count([-1])\n"
                                  "def collect(): gc.collect()\n"
                                  "repeat(search), repeat(count), repeat(collect)\n");
  profile = result->profile;
  g_assert_cmpint (sum_stacks (profile, "cpu", "<module main>;(import);<module slow>;burn;"), >,
                   70 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;search;list.__contains__;"), >, 70 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;count;list.count;"), >, 70 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;collect;*(garbage collector);"), >, 70 * MS);
  g_assert_cmpint (sum_stacks (profile, "cpu", "*;search;*(garbage collector);"), <, 30 * MS);
}

static void
test_cython (void)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlLines) lines = NULL;
  const HlLine *hottest;

  if (!hl_test_needs_recorder ("sampler")
      || !hl_test_needs_command ("cython3 --version && /usr/bin/python3-config --includes"))
    return;
  g_free (hl_test_write_file ("my_sums.pyx", "cdef double add_up(long n):\n"
                                             "    cdef double s = 1\n"
                                             "    while n:\n"
                                             "        s = s / 1.3 / 1.7 / 1.1 + 0.5; n -= 1\n"
                                             "    return s\n"
                                             "def first(): pass\n"
                                             "def run_all(n): return add_up(n)\n"));
  g_free (hl_test_run ("cython3 -3 my_sums.pyx && gcc -g -w -shared -fPIC "
                       "$(/usr/bin/python3-config --includes) my_sums.c -o my_sums.so"));
  result = record_script ("/usr/bin/python3",
                          "import my_sums, time\n"
                          "while time.thread_time() < 0.4: my_sums.run_all(100000)\n");
  g_assert_cmpint (
      sum_stacks (result->profile, "cpu",
                  "<module main>;*my_sums.run_all (wrapper);my_sums.run_all;my_sums.add_up;"),
      >, 200 * MS);
  graph = hl_test_analyse (result->profile, "cpu");
  lines = hl_lines_new (graph, hl_test_find_function (graph, "my_sums.add_up"), HL_NONE, NULL);
  hottest = hl_lines_find_hottest (lines, HL_NONE);
  g_assert_true (g_str_has_suffix (graph->profile->files[hottest->file], "/my_sums.pyx"));
  g_assert_cmpuint (hottest->line, ==, 4);
}

/* The GIL */

/* One call keeps the lock while it sleeps, and the other thread can only wait. */
static void
test_gil (gconstpointer python)
{
  g_autofree char *command =
      g_strdup_printf ("'%s' -c 'import sys; sys.exit(\"t\" in sys.abiflags)'", (char *) python);
  g_autoptr (HlRunResult) result = NULL;
  gboolean has_gil = system (command) == 0;
  const HlProfile *profile;
  gint64 waited_ns;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  result = record_script (python, BURN "import ctypes, threading\n"
                                       "def victim():\n"
                                       "    while not done: time.sleep(0.001)\n"
                                       "def keep(): ctypes.PyDLL(None).usleep(400000)\n"
                                       "def release(): ctypes.CDLL(None).usleep(400000)\n"
                                       "def compute(): burn(0.4)\n"
                                       "done = False\n"
                                       "threading.Thread(target=victim).start()\n"
                                       "keep(), release(), compute()\n"
                                       "done = True\n");
  profile = result->profile;
  waited_ns = sum_stacks (profile, "blocked", "*;victim;*" HL_GIL_WAIT ";");
  if (!has_gil)
    {
      g_assert_cmpint (waited_ns + sum_stacks (profile, "gil", "*"), ==, 0);
      return;
    }
  g_assert_cmpint (sum_stacks (profile, "gil", "*;keep;*"), >, 150 * MS);
  g_assert_cmpint (sum_stacks (profile, "gil", "*;compute;*"), >, 100 * MS);
  g_assert_cmpint (sum_stacks (profile, "gil", "*;release;*"), <, 50 * MS);
  g_assert_cmpint (sum_stacks (profile, "gil", "*"), <=,
                   sum_stacks (profile, "blocked", "*" HL_GIL_WAIT ";"));
  g_assert_cmpint (sum_stacks (profile, "wall", "*" HL_GIL_WAIT ";"), <, waited_ns / 2);
}

/* Ways of starting */

/* The thread sleeps throughout, so it is never stopped. */
static void
test_attach (gconstpointer python)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_attaching ())
    return;
  g_free (hl_test_write_file ("main.py", BURN "import os, threading\n"
                                              "def doze(): open('ready', 'w'); time.sleep(999)\n"
                                              "threading.Thread(target=doze, daemon=True).start()\n"
                                              "while not os.path.exists('go'): burn(0.01)\n"));
  g_free (hl_test_run (PRELUDE "'%s' main.py & w=$!; await '[ -e ready ]'; "
                               "\"$S\" --output out --live live --attach $w & await '[ -e live ]'; "
                               "kill -INT $!; wait $!; mv out.$! profile; : >go; wait $w",
                       (char *) python));
  profile = load ("profile");
  g_assert_cmpfloat (get_share (profile, "cpu", "burn"), >, 0.7);
  g_assert_cmpint (sum_stacks (profile, "blocked", "*run;doze;time.sleep;*"), >, 0);
}

static void
test_embedded (gconstpointer flags)
{
  g_autofree char *command = g_strdup_printf (
      "echo 'void Py_Initialize (void); int main (void) { Py_Initialize (); }' >p.c && "
      "gcc p.c %s && ./a.out",
      (char *) flags);
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command (command))
    return;
  build ("embedding.c", flags);
  result = record ("./w", "'" BURN "burn(0.2)'");
  g_assert_cmpint (
      sum_stacks (result->profile, "cpu", "_start;*;main;run_script;*<module>;*burn;*"), >,
      150 * MS);
  g_assert_cmpint (sum_stacks (result->profile, "cpu", "_start;*;main;grind;*"), >, 70 * MS);
  g_assert_cmpint (sum_stacks (result->profile, "cpu", "*PyEval*"), ==, 0);
}

static void
test_pid_namespace (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command ("unshare -rpf python3 -V"))
    return;
  g_free (hl_test_write_file ("main.py", BURN "burn(0.2)\n"));
  result = record ("unshare", "-rpf python3 main.py");
  g_assert_cmpint (sum_stacks (result->profile, "cpu", "<module main>;burn;*"), >, 150 * MS);
}

static void
test_unfolded (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_program ("python3"))
    return;
  g_free (hl_test_write_file ("main.py", BURN "burn(0.2)\n"));
  result = hl_test_record_or_skip ("sampler", "program", "main.py", "preset", "interpreter");
  if (result)
    g_assert_cmpint (sum_stacks (result->profile, "cpu",
                                 "_start;*;_PyEval_EvalFrameDefault;<module main>;*burn;*"),
                     >, 100 * MS);
}

static void
test_unknown_version (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("p.c", "#include <time.h>\n"
                                     "const unsigned long Py_Version = 0x036300f0;\n"
                                     "char _PyRuntime[4096] = \"xdebugpy\";\n"
                                     "void PyEval_EvalCode (void) { while (clock () < 100000); }\n"
                                     "int main (void) { PyEval_EvalCode (); }\n"));
  g_free (hl_test_run ("gcc -rdynamic -o python3.99 p.c"));
  result = record ("./python3.99", "");
  hl_test_check_note (result->profile, HL_NOTE_INFO, "python3.99 shows only its native frames");
  g_assert_cmpint (sum_stacks (result->profile, "cpu", "*;main;PyEval_EvalCode;*"), >, 70 * MS);
}

/* Interpreters */

static void
add_matches (GHashTable *pythons, const char *folder, const char *pattern)
{
  g_autofree char *path = g_build_filename (folder, pattern, NULL);
  glob_t found;

  if (glob (path, GLOB_BRACE, NULL, &found) != 0)
    return;
  for (gsize i = 0; i < found.gl_pathc; i++)
    if (!strstr (found.gl_pathv[i], "/shims/"))
      g_hash_table_add (pythons, realpath (found.gl_pathv[i], NULL));
  globfree (&found);
}

static GStrv
list_pythons (void)
{
  static const char names[] = "python3.{9,1[0-5],1[3-5]t}";
  g_autoptr (GHashTable) pythons = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  g_autofree char *pyenv = g_build_filename (g_get_home_dir (), ".pyenv/versions/*/bin", NULL);
  g_auto (GStrv) folders = g_strsplit (g_getenv ("PATH"), ":", -1);
  g_autofree GStrv found = NULL;

  G_STATIC_ASSERT (HL_OLDEST_PYTHON == 9 && HL_NEWEST_PYTHON == 15);
  if (g_getenv ("HOTLINE_TEST_PYTHONS"))
    return g_strsplit (g_getenv ("HOTLINE_TEST_PYTHONS"), ":", -1);
  for (GStrv folder = folders; *folder; folder++)
    add_matches (pythons, *folder, names);
  add_matches (pythons, pyenv, names);
  found = (GStrv) g_hash_table_get_keys_as_array (pythons, NULL);
  return g_strdupv (found);
}

static void
add_cases (const char *python)
{
  static const struct
  {
    const char *name;
    GTestDataFunc test;
  } cases[] = {
    { "tracebacks", test_tracebacks },
    { "frequent-entries", test_frequent_entries },
    { "callbacks", test_callbacks },
    { "interpreter-work", test_interpreter_work },
    { "gil", test_gil },
    { "attach", test_attach },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *label = g_strdelimit (g_strdup (python), "/", '_');
      g_autofree char *path = g_strdup_printf ("/python/%s/%s", cases[i].name, label);

      g_test_add_data_func (path, python, cases[i].test);
    }
}

int
main (int argc, char **argv)
{
  /* Before the home folder is replaced. */
  g_auto (GStrv) pythons = list_pythons ();

  hl_test_init (&argc, &argv);
  for (GStrv python = pythons; *python; python++)
    add_cases (*python);
  g_test_add_data_func ("/python/embedded/shared", "$(/usr/bin/python3-config --ldflags --embed)",
                        test_embedded);
  g_test_add_data_func (
      "/python/embedded/static",
      "-no-pie -rdynamic $(/usr/bin/python3-config --configdir)/libpython3.*[0-9].a "
      "-lm -lz -lexpat",
      test_embedded);
  g_test_add_func ("/python/pid-namespace", test_pid_namespace);
  g_test_add_func ("/python/deep-recursion", test_deep_recursion);
  g_test_add_func ("/python/cython", test_cython);
  g_test_add_func ("/python/unfolded", test_unfolded);
  g_test_add_func ("/python/unknown-version", test_unknown_version);
  return g_test_run ();
}
