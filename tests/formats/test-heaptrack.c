/* The reader of heaptrack's interpreted data. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

/* main allocates 16 bytes; grow, which is inlined into it, 256 through operator new. */
#define TABLES                                                                                     \
  "v 10400 3\nX ./p 1\ns 2 /p\ns 4 main\ns 4 /p.c\ns 4 grow\ns 1b operator new(unsigned long)\n"   \
  "i 10 1 2 3 a\ni 20 1 4 3 5 2 3 b\ni 30 1 5\nt 1 0\nt 2 0\nt 3 2\na 10 1\na 100 3\n"
#define EVENTS "+ 0\n+ 1\n+ 1\n- 1\n- 1\n+ 0\n+ 0\nc 1\n- 0\n"
#define ENDING "\n# strings: 5\n# ips: 3\n"

static void
test_metrics (void)
{
  static const struct
  {
    const char *metric;
    gint64 in_main, in_grow;
  } costs[] = {
    { .metric = NULL, .in_main = 16, .in_grow = 512 },
    { .metric = "allocated", .in_main = 48, .in_grow = 512 },
    { .metric = "allocations", .in_main = 3, .in_grow = 2 },
    { .metric = "temporary", .in_main = 1, .in_grow = 1 },
  };
  g_autoptr (HlCallGraph) leaks = hl_test_load_text (TABLES EVENTS ENDING, "leaked");

  for (guint i = 0; i < G_N_ELEMENTS (costs); i++)
    {
      g_autoptr (HlCallGraph) graph = hl_test_load_text (TABLES EVENTS ENDING, costs[i].metric);

      hl_assert_costs (graph, "main", costs[i].in_main, costs[i].in_main + costs[i].in_grow,
                       HL_UNKNOWN);
      hl_assert_costs (graph, "grow", costs[i].in_grow, costs[i].in_grow, HL_UNKNOWN);
    }
  g_assert_cmpint (leaks->total, ==, 32);
  g_assert_cmpstr (leaks->profile->command, ==, "./p 1");
  g_assert_false (hl_profile_is_partial (leaks->profile));
  hl_test_damage (TABLES EVENTS ENDING, -1, NULL);
}

static void
test_lines (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (TABLES EVENTS ENDING, NULL);
  g_autoptr (HlLines) lines =
      hl_lines_new (graph, hl_test_find_function (graph, "main"), HL_NONE, NULL);

  g_assert_cmpint (lines->n_lines, ==, 2);
  g_assert_cmpint (lines->lines[1].line, ==, 11);
  g_assert_cmpint (lines->lines[1].total, ==, 512);
}

static void
test_version_2 (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("v 10000 2\r\ns /p\r\ns a b\r\ni 1 1 2\r\ni 2 1\r\nt 1 0\r\nt 2 1\r\na 8 "
                         "2\r\na 1 0\r\n+ 0\r\n+ 1\r\n" ENDING,
                         NULL);
  g_autofree char *functions = hl_test_describe (graph);

  g_assert_cmpstr (functions, ==, "(no stack)=1 B/1 B/-; [unknown]=8 B/8 B/-; a b=0 B/8 B/-");
}

static void
test_incomplete (void)
{
  g_autoptr (HlCallGraph) cut = hl_test_load_text (TABLES "+ 0\n+ 1", NULL);
  g_autoptr (HlCallGraph) damaged = hl_test_load_text (TABLES "+ 0\n+ 2\n+ 1\n" ENDING, NULL);
  g_autoptr (HlCallGraph) empty = hl_test_load_text ("v 10400 3\n" ENDING, NULL);

  g_assert_cmpint (cut->total, ==, 16);
  hl_test_check_note (cut->profile, HL_NOTE_PARTIAL, "line 17");
  g_assert_cmpint (damaged->total, ==, 16);
  hl_test_check_note (damaged->profile, HL_NOTE_PARTIAL, "line 17");
  hl_test_check_note (empty->profile, HL_NOTE_INFO, "no allocation");
  hl_test_check_refused ("v 10400 3\nx 2 /p\n", -1, "heaptrack_interpret");
  hl_test_check_refused ("v 20000 9\n", -1, "versions 1 to 3");
  hl_test_check_refused ("v 10400 3\nt 1 0\n", -1, "Line 2");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/heaptrack/metrics", test_metrics);
  g_test_add_func ("/heaptrack/lines", test_lines);
  g_test_add_func ("/heaptrack/version-2", test_version_2);
  g_test_add_func ("/heaptrack/incomplete", test_incomplete);
  return g_test_run ();
}
