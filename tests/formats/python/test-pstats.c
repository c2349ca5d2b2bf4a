/* The reader of pstats: each version of marshal, and the tracing and sampling profilers. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

#define BYTES(text) text, sizeof (text) - 1
#define INT(byte) "i" byte "\0\0\0"

/* f calls g twice. Python 2 numbers its interned strings, and its oldest files spell out floats. */
/* clang-format off */
static const char python_2[] =
    "{"
    "(\3\0\0\0" "t\4\0\0\0m.py" INT ("\1") "t\1\0\0\0f"
    "(\5\0\0\0" INT ("\1") "l\1\0\0\0\1\0" "f\0011" "f\0013" "{0"
    "(\3\0\0\0" "R\0\0\0\0" INT ("\5") "s\1\0\0\0g"
    "(\5\0\0\0" INT ("\2") "I\2\0\0\0\0\0\0\0" "f\0012" "f\0012"
    "{" "(\3\0\0\0" "R\0\0\0\0" INT ("\1") "R\1\0\0\0" INT ("\2") "0"
    "0";
/* clang-format on */

/* Loads the file "out", whole and damaged. */
static HlCallGraph *
load_output (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);
  g_autofree char *data = NULL;
  HlCallGraph *graph = hl_test_load_file (path, NULL, NULL);
  gsize length;

  g_assert_cmpstr (graph->profile->format, ==, "pstats");
  g_assert_false (hl_profile_is_partial (graph->profile));
  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  hl_test_damage (data, length, NULL);
  return graph;
}

static void
test_python_2 (void)
{
  g_autoptr (HlProfile) profile = hl_test_try_load (BYTES (python_2), NULL);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);

  hl_assert_costs (graph, "f", 1000000000, 3000000000, 1);
  hl_assert_costs (graph, "g", 2000000000, 2000000000, 2);
  g_assert_cmpint (profile->n_arcs, ==, 1);
  g_assert_cmpstr (profile->files[0], ==, "m.py");
  hl_test_damage (BYTES (python_2), NULL);
}

/* From version 3, the keys and the equal figures are references. */
static void
test_versions (void)
{
  for (int version = 0; version <= 4; version++)
    {
      g_autoptr (HlCallGraph) graph = NULL;

      g_free (hl_test_run (
          "python3 -c 'import marshal; "
          "f, g, h = (\"m.py\", 1, \"f\"), (\"m.py\", 5, \"é\"), (\"~\", 0, \"<len>\"); "
          "once = (1, 1, 0.25, 0.25); "
          "marshal.dump({h: (2, 2, 0.5, 0.5, {f: once, g: once}), "
          "g: (1, 2**40, 2.0, 2.25, {f: (1, 1, 1.0, 2.25), g: (2**40 - 1, 1, 1.0, 1.0)}), "
          "f: (1, 1, 1.0, 3.5, {})}, open(\"out\", \"wb\"), %d)'",
          version));
      graph = load_output ();
      hl_assert_costs (graph, "f", 1000000000, 3500000000, 1);
      hl_assert_costs (graph, "é", 2000000000, 2250000000, G_GINT64_CONSTANT (1) << 40);
      hl_assert_costs (graph, "<len>", 500000000, 500000000, 2);
      g_assert_cmpint (graph->profile->n_files, ==, 1);
      g_assert_cmpint (graph->profile->n_arcs, ==, 4);
    }
}

static void
test_module (gconstpointer module)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *seconds = NULL;
  const HlFunctionCost *cost;

  g_free (hl_test_write_file ("s.py", "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
                                      "fib(10) in {1.5, 2j, None, ..., 10**400}\n"));
  seconds = hl_test_run (
      "python3 -m %s -o out s.py && python3 -c 'import pstats; "
      "print(*(v[3] for k, v in pstats.Stats(\"out\").stats.items() if k[2] == \"fib\"))'",
      (const char *) module);
  graph = load_output ();
  cost = &graph->costs[hl_test_find_function (graph, "fib")];
  g_assert_cmpint (cost->calls, ==, 177);
  g_assert_cmpfloat_with_epsilon (cost->total, g_ascii_strtod (seconds, NULL) * 1e9, 10);
}

/* Loads what Python makes of an expression. */
static HlCallGraph *
load_stats (const char *expression)
{
  g_autofree char *script =
      g_strdup_printf ("import marshal\nmarshal.dump(%s, open('out', 'wb'))\n", expression);

  g_free (hl_test_write_file ("dump.py", script));
  g_free (hl_test_run ("python3 dump.py"));
  return load_output ();
}

static void
test_no_lines (void)
{
  g_autoptr (HlCallGraph) graph = load_stats ("{('m.py', 7, 'f'): (1, 1, 1.0, 1.0, {})}");
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, 0, NULL);

  g_assert_cmpuint (lines->n_lines, ==, 0);
  g_assert_cmpuint (graph->profile->locations[0].line, ==, 0);
  g_assert_cmpuint (graph->profile->functions[0].line, ==, 7);
}

/* Sampled every 10 ms. `top` calls `walk` from two lines, and `walk` calls itself. */
#define SAMPLED_ENTRIES                                                                            \
  "('m.py', 3, 'walk'): (60, 60, 0.6, 0.6, {('m.py', 4, 'walk'): 50, ('m.py', 8, 'top'): 10}),"    \
  "('m.py', 4, 'walk'): (10, 60, 0.1, 0.6, {('m.py', 4, 'walk'): 200, ('m.py', 9, 'top'): 60}),"   \
  "('m.py', 8, 'top'): (0, 10, 0.0, 0.1, {}), ('m.py', 9, 'top'): (30, 90, 0.3, 0.9, {}),"

static void
test_sampled (gconstpointer expression)
{
  g_autoptr (HlCallGraph) graph = load_stats (expression);
  g_autoptr (HlCallGraph) samples = hl_test_analyse (graph->original, "samples");
  g_autoptr (HlLines) lines = hl_lines_new (samples, HL_NONE, 0, NULL);

  hl_assert_costs (graph, "walk", 700000000, 700000000, HL_UNKNOWN);
  hl_assert_costs (samples, "top", 30, 100, HL_UNKNOWN);
  g_assert_cmpint (hl_lines_find (lines, 0, 3)->self, ==, 60);
  g_assert_cmpint (hl_lines_find (lines, 0, 8)->total, ==, 10);
  g_assert_cmpint (hl_lines_find (lines, 0, 9)->total, ==, 90);
}

static void
test_no_samples (void)
{
  g_autoptr (HlCallGraph) graph = load_stats ("{('__sampled__',): True}");

  g_assert_cmpint (graph->total, ==, 0);
}

static void
test_mixed (gconstpointer expression)
{
  g_autoptr (HlCallGraph) graph = load_stats (expression);

  hl_assert_costs (graph, "f", 1000000000, HL_UNKNOWN, 3);
  g_assert_cmpuint (graph->profile->n_arcs, ==, 0);
  g_assert_true (graph->profile->is_estimated);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "mixed");
}

static void
test_lost_function (void)
{
  g_autoptr (HlCallGraph) graph = load_stats ("{('m.py', 1, 'f'): (1, 1, 1.0, 4.0, {})}");

  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "only 1 s of at least 4 s");
}

static void
test_incomplete (void)
{
  g_autoptr (HlProfile) cut = hl_test_try_load (python_2, sizeof python_2 - 30, NULL);
  g_autoptr (HlProfile) empty = hl_test_try_load ("{0", -1, NULL);

  hl_test_check_note (cut, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_note (empty, HL_NOTE_INFO, "no call");
  hl_test_check_refused (python_2, 20, "first function");
  hl_test_check_refused (BYTES ("\xfb\xa9\3r\1\0\0\0"), "first function");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/pstats/python-2", test_python_2);
  g_test_add_func ("/pstats/versions", test_versions);
  g_test_add_data_func ("/pstats/cprofile", "cProfile", test_module);
  g_test_add_data_func ("/pstats/profile", "profile", test_module);
  g_test_add_func ("/pstats/no-lines", test_no_lines);
  g_test_add_data_func ("/pstats/sampled", "{" SAMPLED_ENTRIES "('__sampled__',): True}",
                        test_sampled);
  g_test_add_data_func ("/pstats/sampled-without-marker", "{" SAMPLED_ENTRIES "}", test_sampled);
  g_test_add_func ("/pstats/no-samples", test_no_samples);
  g_test_add_data_func (
      "/pstats/total-below-self",
      "{('m.py', 1, 'f'): (3, 3, 1.0, 0.2, {}),"
      " ('m.py', 5, 'g'): (1, 1, 0.5, 1.5, {('m.py', 1, 'f'): (1, 1, 0.5, 1.5)})}",
      test_mixed);
  g_test_add_data_func (
      "/pstats/called-thread",
      "{('m.py', 1, 'f'): (3, 3, 1.0, 1.5, {}), ('threading.py', 5, '_bootstrap'):"
      " (1, 1, 0.5, 0.5, {('m.py', 1, 'f'): (1, 1, 0.5, 0.5)})}",
      test_mixed);
  g_test_add_func ("/pstats/lost-function", test_lost_function);
  g_test_add_func ("/pstats/incomplete", test_incomplete);
  return g_test_run ();
}
