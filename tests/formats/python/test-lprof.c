/* The reader of line_profiler's pickles, and the calls that it takes from the source. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

/* Two methods of one name in one file, and a function that never ran; a tick is a microsecond. */
#define WRITE                                                                                      \
  "python3 -c 'import pickle\n"                                                                    \
  "class LineStats: pass\n"                                                                        \
  "s = LineStats()\n"                                                                              \
  "s.unit = 1e-6\n"                                                                                \
  "s.timings = {(\"p.py\", 1, \"run\"): [(2, 1, 5), (3, 70000, 2**33)],\n"                         \
  "             (\"p.py\", 300, \"run\"): [(301, 2, 7)], (\"p.py\", 9, \"idle\"): []}\n"           \
  "pickle.dump(s, open(\"out\", \"wb\"), %u)'"

static void
test_protocols (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);

  for (guint protocol = 2; protocol <= 5; protocol++)
    {
      g_autofree char *output = hl_test_run (WRITE, protocol), *bytes = NULL;
      g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);
      g_autoptr (HlCallGraph) hits = hl_test_load_file (path, NULL, "hits");
      g_autoptr (HlLines) lines = hl_lines_new (graph, 0, HL_NONE, NULL);
      gsize length;

      g_assert_cmpstr (output, ==, "");
      g_assert_cmpint (graph->costs[1].self, ==, 7000);
      g_assert_cmpint (hits->total, ==, 70003);
      g_assert_cmpuint (lines->n_lines, ==, 2);
      g_assert_cmpuint (lines->lines[1].line, ==, 3);
      g_assert_cmpint (lines->lines[1].self, ==, G_GINT64_CONSTANT (1000) << 33);
      g_assert_true (g_file_get_contents (path, &bytes, &length, NULL));
      hl_test_check_refused (bytes, length - 1, "cut short");
      hl_test_damage (bytes, length, NULL);
    }
}

#define NESTED                                                                                     \
  "python3 -c 'import pickle\n"                                                                    \
  "class LineStats: pass\n"                                                                        \
  "s = LineStats()\n"                                                                              \
  "s.unit = 1e-9\n"                                                                                \
  "s.timings = {(\"p.py\", 1, \"main\"): [(3, 1, 700), (4, 1, 200), (5, 1, 100)],\n"               \
  "             (\"p.py\", 6, \"work\"): [(7, 9, 600)],\n"                                         \
  "             (\"p.py\", 9, \"Grid.__init__\"): [(10, 1, 150)]}\n"                               \
  "pickle.dump(s, open(\"out\", \"wb\"))'"

static void
test_nested (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlLines) lines = NULL;

  g_free (hl_test_run (NESTED));
  hl_test_check_output ("$HOTLINE_CLI explain out 2>&1", "Up to 43% of the sum");
  hl_test_check_output ("$HOTLINE_CLI report out 2>&1", "time: ≈");

  g_free (hl_test_write_file ("p.py", "@profile\ndef main():\n  work(9)\n  Grid()\n"
                                      "  print('work()')  # work()\n"
                                      "def work(n):\n  n and work(n - 1)\n"
                                      "class Grid:\n  def __init__(self):\n    pass\n"));
  graph = hl_test_load_file (path, NULL, NULL);
  lines = hl_lines_new (graph, HL_NONE, 0, NULL);
  g_assert_cmpint (graph->total, ==, 1000);
  hl_assert_costs (graph, "main", 250, 1000, HL_UNKNOWN);
  hl_assert_costs (graph, "work", 600, 600, HL_UNKNOWN);
  g_assert_cmpint (hl_lines_find (lines, 0, 3)->self, ==, 100);
  g_assert_cmpint (hl_lines_find (lines, 0, 3)->total, ==, 700);
  g_assert_cmpint (hl_lines_find (lines, 0, 5)->self, ==, 100);
}

static void
test_refused (void)
{
  hl_test_check_refused ("\200\002cm\nLineStats\n)R.", -1, "more than plain data");
  hl_test_check_refused ("\200\002cm\nLineStats\n)\201}b.", -1, "timings");
  hl_test_check_refused ("\200\002cm\nLineStats\n(N\206t.", -1, "damaged");
}

static void
test_kernprof (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "p.py.lprof", NULL);
  g_autofree char *report = NULL;
  g_autoptr (HlCallGraph) graph = NULL, hits = NULL;
  const char *stated;

  if (!hl_test_needs_program ("kernprof"))
    return;
  g_free (hl_test_write_file ("p.py", "@profile\ndef work():\n    a = sum(range(100000))\n"
                                      "    return a\nfor _ in range(3):\n    work()\n"));
  report = hl_test_run ("kernprof -l -v p.py");
  stated = strstr (report, "Total time: ");
  graph = hl_test_load_file (path, NULL, NULL);
  hits = hl_test_load_file (path, NULL, "hits");
  g_assert_nonnull (stated);
  g_assert_cmpfloat_with_epsilon (graph->total / 1e9,
                                  g_ascii_strtod (stated + strlen ("Total time: "), NULL),
                                  graph->total / 1e13);
  g_assert_cmpint (hits->costs[hl_test_find_function (hits, "work")].self, ==, 6);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/lprof/protocols", test_protocols);
  g_test_add_func ("/lprof/refused", test_refused);
  g_test_add_func ("/lprof/kernprof", test_kernprof);
  g_test_add_func ("/lprof/nested", test_nested);
  return g_test_run ();
}
