/* The reader of speedscope's JSON: sampled and evented profiles, units, and damage. */

#include "support/hl-test.h"

#define FRAMES                                                                                     \
  "'shared': {'frames': [{'name': 'main', 'file': 'a.py', 'line': 9}, {'name': 'work'}, "          \
  "{'name': 'main', 'file': 'a.py', 'line': 4}]}"

static void
test_sampled (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'profiles': [{'type': 'sampled', 'name': 'one', 'samples': [[0, 1], [2], []], "
      "'weights': [0.01, 1e-2, 0.01], 'startValue': 2, 'unit': 'seconds'}, "
      "{'type': 'sampled', 'name': 'two', 'unit': 'milliseconds', 'samples': [[0, 1]], "
      "'weights': [10]}], " FRAMES "}",
      NULL);
  const HlProfile *profile = graph->profile;

  g_assert_cmpstr (profile->format, ==, "speedscope");
  hl_assert_costs (graph, "main", 10000000, 30000000, HL_UNKNOWN);
  hl_assert_costs (graph, "(no stack)", 10000000, 10000000, HL_UNKNOWN);
  g_assert_cmpuint (profile->functions[hl_test_find_function (graph, "main")].line, ==, 4);
  g_assert_cmpint (profile->sample_time_ns[1], ==, 2010000000);
  g_assert_cmpstr (profile->threads[profile->sample_thread[3]].name, ==, "two");
  g_assert_cmpuint (hl_profile_find_metric (profile, "samples"), !=, HL_NONE);
}

static void
test_evented (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{" FRAMES ", 'profiles': [{'type': 'evented', 'unit': 'microseconds', 'endValue': 10, "
      "'events': [{'type': 'O', 'frame': 1, 'at': 2}, {'type': 'C', 'frame': 1, 'at': 4.5}, "
      "{'type': 'O', 'frame': 0, 'at': 1}]}]}",
      NULL);

  hl_assert_costs (graph, "main", 6500, 9000, HL_UNKNOWN);
  hl_assert_costs (graph, "work", 2500, 2500, HL_UNKNOWN);
  g_assert_cmpint (graph->profile->sample_time_ns[1], ==, 2000);
  g_assert_cmpint (graph->profile->sample_length_ns[1], ==, 2500);
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "no end");
}

static void
test_units (void)
{
  const char *text = "{" FRAMES ", 'profiles': ["
                     "{'unit': 'bytes', 'samples': [[1]], 'weights': [9007199254740993]}, "
                     "{'unit': 'none', 'samples': [[1]], 'weights': [0.25]}]}";
  g_autoptr (HlCallGraph) bytes = hl_test_load_json (text, "bytes");
  g_autoptr (HlCallGraph) weight = hl_test_load_json (text, "weight");

  g_assert_cmpint (bytes->total, ==, 9007199254740993);
  g_assert_cmpint (bytes->unit, ==, HL_UNIT_BYTES);
  g_assert_cmpint (weight->total, ==, 250000);
  g_assert_null (bytes->profile->sample_time_ns);
}

static void
test_incomplete (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("{" FRAMES ", 'profiles': [{'samples': [[7], [1]], 'weights': [3, ", NULL);

  hl_assert_costs (graph, HL_UNKNOWN_FUNCTION, 3, 3, HL_UNKNOWN);
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "frame that the file lacks");
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "differ in number");
  hl_test_check_refused ("{\"profiles\": [{\"type\": \"sampled\", \"unit\": \"days\"}]}", -1,
                         "units");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/speedscope/sampled", test_sampled);
  g_test_add_func ("/speedscope/evented", test_evented);
  g_test_add_func ("/speedscope/units", test_units);
  g_test_add_func ("/speedscope/incomplete", test_incomplete);
  return g_test_run ();
}
