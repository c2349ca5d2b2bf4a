/* The reader of V8's .cpuprofile, in its flat and its old nested layout. */

#include "support/hl-test.h"

/* Ids are out of order, and one node names its parent rather than being listed as a child. */
#define NODES                                                                                      \
  "'nodes': [{'id': 9, 'parent': 5, 'hitCount': 8, 'callFrame': {'functionName': 'work', "         \
  "'url': 'file:///my%20app.js', 'lineNumber': 2}, "                                               \
  "'positionTicks': [{'line': 4, 'ticks': 6}, {'line': 5, 'ticks': 2}]}, "                         \
  "{'id': 1, 'callFrame': {'functionName': '(root)', 'lineNumber': -1}, 'children': [5]}, "        \
  "{'id': 5, 'callFrame': {'functionName': '', 'url': 'file:///my%20app.js', 'lineNumber': 0}}]"

static guint
count_samples_at (const HlProfile *profile, guint32 line)
{
  guint n = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    if (profile->locations[profile->stack_location[profile->sample_stack[i]]].line == line)
      n++;
  return n;
}

static void
test_samples (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("{" NODES ", 'startTime': 100, 'endTime': 200, "
                         "'samples': [9, 9, 5, 9, 9], 'timeDeltas': [10, 30, -20, 30, 10]}",
                         NULL);
  const HlProfile *profile = graph->profile;
  const HlFunction *work = &profile->functions[hl_test_find_function (graph, "work")];

  g_assert_cmpstr (profile->format, ==, "cpuprofile");
  hl_assert_costs (graph, "work", 70000, 70000, HL_UNKNOWN);
  hl_assert_costs (graph, "(anonymous)", 20000, 90000, HL_UNKNOWN);
  g_assert_cmpuint (profile->n_functions, ==, 2);
  g_assert_cmpstr (profile->files[work->file], ==, "/my app.js");
  g_assert_cmpuint (work->line, ==, 3);
  g_assert_cmpuint (count_samples_at (profile, 4), ==, 3);
  g_assert_cmpuint (count_samples_at (profile, 5), ==, 1);
}

static void
test_nested (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'head': {'functionName': '(root)', 'lineNumber': 0, 'children': [{'children': "
      "[{'functionName': 'work', 'lineNumber': 7, 'id': 3}], 'functionName': 'main', 'id': 2}], "
      "'id': 1}, 'startTime': 1, 'endTime': 1.5, 'samples': [2, 3], "
      "'timestamps': [1100000, 1200000]}",
      NULL);

  hl_assert_costs (graph, "main", 100000000, 400000000, HL_UNKNOWN);
  g_assert_cmpuint (graph->profile->functions[hl_test_find_function (graph, "work")].line, ==, 7);
}

static void
test_incomplete (void)
{
  g_autoptr (HlCallGraph) hits = hl_test_load_json ("{" NODES ", 'sam", NULL);
  g_autoptr (HlCallGraph) times =
      hl_test_load_json ("{" NODES ", 'samples': [9, 4, 9], 'timeDeltas': [1, 2,", "samples");
  g_autoptr (HlCallGraph) cycle = hl_test_load_json (
      "{'nodes': [{'id': 1, 'functionName': 'f', 'children': [1]}], 'samples': [1]}", NULL);

  hl_assert_costs (hits, "work", 8, 8, HL_UNKNOWN);
  hl_test_check_note (hits->profile, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_note (times->profile, HL_NOTE_PARTIAL, "Only 2 of the 3");
  hl_assert_costs (times, "(no stack)", 1, 1, HL_UNKNOWN);
  hl_assert_costs (cycle, "f", 1, 1, HL_UNKNOWN);
  hl_test_check_refused ("{\"head\": {\"functionName\": \"f\", \"selfSize\": 8}}", -1,
                         "no profile format");
}

static void
test_node (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "profile", NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  const HlFunction *spin;

  if (!hl_test_needs_program ("node"))
    return;
  g_free (hl_test_run ("node --no-opt --cpu-prof --cpu-prof-name profile \"$PROGRAMS/spin.js\""));
  graph = hl_test_load_file (path, NULL, "samples");
  spin = &graph->profile->functions[hl_test_find_function (graph, "spin")];
  g_assert_true (g_file_test (graph->profile->files[spin->file], G_FILE_TEST_EXISTS));
  g_assert_cmpuint (spin->line, ==, hl_test_find_line ("spin.js", "function spin"));
  g_assert_cmpuint (count_samples_at (graph->profile, hl_test_find_line ("spin.js", "hot line")), >,
                    0);
  g_assert_false (hl_profile_is_partial (graph->profile));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/cpuprofile/samples", test_samples);
  g_test_add_func ("/cpuprofile/nested", test_nested);
  g_test_add_func ("/cpuprofile/incomplete", test_incomplete);
  g_test_add_func ("/cpuprofile/node", test_node);
  return g_test_run ();
}
