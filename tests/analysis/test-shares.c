/* Shares where some costs are below zero. */

#include "support/hl-test.h"

#include "analysis/graph/hl-call-tree.h"
#include "analysis/graph/hl-ranking.h"
#include "present/hl-flame-layout.h"
#include "present/hl-present.h"

#define DIFFERENCE "main;grew 5\nmain;shrank -3\n"

static void
test_stacks (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (DIFFERENCE, NULL);
  g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, HL_TREE_TOP_DOWN, NULL);
  g_autofree char *root = hl_flame_describe (tree, HL_CALL_TREE_ROOT);
  g_autofree char *tiny = hl_present_share (-1, 100000, FALSE);

  g_assert_cmpint (graph->total, ==, 2);
  g_assert_cmpint (graph->magnitude, ==, 8);
  g_assert_nonnull (strstr (root, "62.5%"));
  g_assert_cmpstr (tiny, ==, ">-0.1%");
}

/* The call states that more was freed than any function freed. */
static void
test_arcs (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      "events: Memory\nfn=drop\n1 -30\nfn=main\n1 10\ncfn=drop\ncalls=1 1\n1 -900\n", NULL);
  const HlFunctionCost *cost = &graph->costs[hl_test_find_function (graph, "main")];

  g_assert_cmpint (graph->magnitude, ==, 40);
  g_assert_cmpint (cost->total, ==, -40);
  g_assert_true (cost->is_estimated);
}

static void
test_report (void)
{
  g_free (hl_test_write_file ("difference", DIFFERENCE));
  hl_test_check_output ("\"$HOTLINE_CLI\" report difference", "shares are of 8,");
  hl_test_check_output ("\"$HOTLINE_CLI\" report difference", "62.5%");
  hl_test_check_output ("\"$HOTLINE_CLI\" report --format json difference", "\"magnitude\": 8");
}

static void
test_ranking (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("main;grew 50\nmain;shrank -900\nmain;crept 2\n", NULL);
  HlId shrank = hl_test_find_function (graph, "shrank");
  g_autoptr (GArray) by_total = hl_rank_functions (graph, HL_RANK_BY_TOTAL, FALSE, NULL, NULL);
  g_autoptr (GArray) callees =
      hl_call_graph_list_callees (graph, hl_test_find_function (graph, "main"));
  guint n_listed;
  g_autoptr (GArray) first = hl_rank_costliest (graph, 1, &n_listed, NULL);

  g_assert_cmpuint (g_array_index (first, HlId, 0), ==, shrank);
  g_assert_cmpuint (g_array_index (by_total, HlId, 0), ==, shrank);
  g_assert_cmpuint (g_array_index (callees, HlCall, 0).function, ==, shrank);
  g_assert_cmpuint (hl_call_graph_find_hot_function (graph), ==, shrank);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/shares/stacks", test_stacks);
  g_test_add_func ("/shares/arcs", test_arcs);
  g_test_add_func ("/shares/report", test_report);
  g_test_add_func ("/shares/ranking", test_ranking);
  return g_test_run ();
}
