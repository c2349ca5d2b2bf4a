/* Analysis goes by its context alone, and hands that on to every graph that it makes for itself. */

#include "support/hl-test.h"

#include "analysis/compare/hl-comparison.h"
#include "analysis/graph/hl-counters.h"
#include "analysis/query/hl-formula.h"
#include "analysis/query/hl-transform.h"
#include "model/hl-merge.h"
#include "run/project/hl-user-settings.h"

/* Only as a project is this folder the user's, and not the system's. */
#define PROJECT "/usr/share/shop"
#define STACKS "main (/home/ann/main.py:1);total (" PROJECT "/cart.py:4) 10\n"
#define TOTAL "total (" PROJECT "/cart.py:4)"

static char *only_mine[] = { HL_TRANSFORM_MINE, NULL };

static void
test_repeats (void)
{
  g_autoptr (HlContext) context = hl_context_new (PROJECT, NULL);
  g_autoptr (GPtrArray) repeats =
      g_ptr_array_new_with_free_func ((GDestroyNotify) hl_profile_unref);
  g_autoptr (HlComparison) comparison = NULL;
  HlId row;

  for (guint i = 0; i < 2; i++)
    g_ptr_array_add (repeats, hl_test_try_load (STACKS, -1, NULL));
  comparison = hl_comparison_new (repeats, repeats, &(HlQuery){ .transforms = only_mine },
                                  HL_LEAST_EFFECT, context, NULL);
  row = comparison->row_of[HL_AFTER][hl_test_find_function (comparison->graphs[HL_AFTER], TOTAL)];
  g_assert_cmpfloat (comparison->rows[row].change.after, ==, 10);
}

static void
test_parts (void)
{
  g_autoptr (HlContext) context = hl_context_new (PROJECT, NULL);
  g_autoptr (HlProfile) part = hl_test_try_load (STACKS, -1, NULL);
  HlPart parts[] = { { .name = "a", .profile = part }, { .name = "b", .profile = part } };
  g_autoptr (HlProfile) merged = hl_merge_profiles (parts, G_N_ELEMENTS (parts), NULL);
  g_autoptr (HlCallGraph) graph =
      hl_call_graph_new (merged, &(HlQuery){ .transforms = only_mine }, context, NULL);
  g_autoptr (GPtrArray) spread = hl_count_spread (graph, NULL);
  const HlCounter *least = spread->pdata[0];

  g_assert_cmpfloat (least->values[hl_test_find_function (graph, TOTAL)], ==, 10);
}

static void
test_settings (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("events: A B\nfn=malloc\n1 4 2\n", NULL);
  g_autoptr (HlFormula) ratio = hl_formula_parse (graph->profile, "Mine = A / B", NULL, NULL);
  HlId function = hl_test_find_function (graph, "malloc");
  g_autoptr (HlContext) context = NULL;
  g_autoptr (HlCallGraph) with = NULL;
  g_autoptr (HlCallGraph) without = NULL;
  g_autoptr (GPtrArray) counted_with = NULL;
  g_autoptr (GPtrArray) counted_without = NULL;

  hl_test_get_folder ();
  g_assert_true (
      hl_user_settings_set_mark (graph->profile, function, HL_MARK_FUNCTION, TRUE, NULL));
  g_assert_true (hl_user_settings_save_ratio (ratio, NULL));
  context = hl_user_settings_load_context (NULL, NULL);
  with = hl_call_graph_new (graph->profile, NULL, context, NULL);
  without = hl_call_graph_new (graph->profile, NULL, NULL, NULL);
  counted_with = hl_count_functions (with, NULL);
  counted_without = hl_count_functions (without, NULL);

  g_assert_cmpint (with->origins[function], ==, HL_ORIGIN_USER);
  g_assert_cmpuint (counted_with->len, ==, 1);
  g_assert_cmpint (without->origins[function], ==, HL_ORIGIN_LIBRARY);
  g_assert_cmpuint (counted_without->len, ==, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/context/repeats", test_repeats);
  g_test_add_func ("/context/parts", test_parts);
  g_test_add_func ("/context/settings", test_settings);
  return g_test_run ();
}
