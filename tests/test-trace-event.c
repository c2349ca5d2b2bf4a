#include "hl-test.h"

#define SPAN "{'ph': 'X', 'name': 'f', 'ts': 1, 'dur': 2}"

static void
test_nesting (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'traceEvents': [{'ph': 'X', 'name': 'inner', 'pid': 1, 'tid': 1, 'ts': 10, 'dur': 2.5}, "
      "{'ph': 'B', 'name': 'outer', 'pid': 1, 'ts': 10}, "
      "{'ph': 'B', 'name': 'inner', 'pid': 1, 'ts': 14}, "
      "{'ph': 'E', 'name': 'stray', 'pid': 1, 'ts': 15}, {'ph': 'E', 'pid': 1, 'ts': 16}, "
      "{'ph': 'B', 'name': 'thrown', 'pid': 1, 'ts': 19}, "
      "{'ph': 'E', 'name': 'outer', 'pid': 1, 'ts': 20}, "
      "{'ph': 'b', 'name': 'async', 'pid': 1, 'ts': 11}, "
      "{'ph': 'X', 'name': 'outer', 'pid': 1, 'tid': 2, 'ts': 11, 'dur': 1}, "
      "{'ph': 'M', 'name': 'thread_name', 'pid': 1, 'tid': 2, 'args': {'name': 'io'}}, "
      "{'ph': 'M', 'name': 'process_name', 'pid': 1, 'args': {'name': 'app'}}]}",
      NULL);
  const HlProfile *profile = graph->profile;

  g_assert_cmpstr (profile->format, ==, "trace-event");
  hl_assert_costs (graph, "outer", 5500, 11000, 2);
  hl_assert_costs (graph, "inner", 4500, 4500, 2);
  hl_assert_costs (graph, "thrown", 1000, 1000, 1);
  g_assert_cmpstr (profile->threads[0].name, ==, "app");
  g_assert_cmpstr (profile->threads[1].name, ==, "io");
  g_assert_cmpint (profile->sample_time_ns[1], ==, 12500);
  g_assert_cmpint (profile->sample_length_ns[1], ==, 1500);
  g_assert_cmpuint (profile->n_notes, ==, 0);
}

static void
test_children_first (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("[{'ph': 'X', 'name': 'first', 'ts': 1, 'dur': 1}, "
                         "{'ph': 'X', 'name': 'child', 'ts': 3, 'dur': 4}, "
                         "{'ph': 'X', 'name': 'parent', 'ts': 3, 'dur': 4}, "
                         "{'ph': 'X', 'name': 'all', 'ts': 0, 'dur': 9}]",
                         NULL);

  hl_assert_costs (graph, "child", 4000, 4000, 1);
  hl_assert_costs (graph, "parent", 0, 4000, 1);
  hl_assert_costs (graph, "all", 4000, 9000, 1);
}

static void
test_repairs (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("[{'ph': 'B', 'name': 'open', 'ts': 0}, "
                         "{'ph': 'X', 'name': 'a', 'ts': 10, 'dur': 10}, "
                         "{'ph': 'X', 'name': 'b', 'ts': 15, 'dur': 15}]",
                         NULL);

  hl_assert_costs (graph, "open", 20000, 30000, 1);
  hl_assert_costs (graph, "b", 5000, 5000, 1);
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "1 span has no end");
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "1 span outlasts");
}

static void
test_endings (void)
{
  static const struct
  {
    const char *text;
    gboolean is_partial;
  } cases[] = {
    { "[" SPAN, FALSE },
    { "[" SPAN ",\n", FALSE },
    { "[" SPAN ",]", FALSE },
    { "{'traceEvents': [" SPAN ",]}", FALSE },
    { "{'traceEvents': [" SPAN ",", TRUE },
    { "[" SPAN ", {'ph': 'X',", TRUE },
    { "[" SPAN ", {'ph': 'X', 'ts': 1e30}]", TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlCallGraph) graph = hl_test_load_json (cases[i].text, NULL);

      g_assert_cmpint (graph->total, ==, 2000);
      g_assert_cmpint (hl_profile_is_partial (graph->profile), ==, cases[i].is_partial);
    }
}

static void
test_pytorch (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'traceEvents': [{'ph': 'X', 'cat': 'Trace', 'name': 'PyTorch Profiler (0)', "
      "'pid': 'Spans', 'tid': 'PyTorch Profiler', 'ts': 1700000000000000, 'dur': 99}, "
      "{'ph': 'X', 'cat': 'python_function', 'name': 'net.py(12): forward', 'pid': 1, 'tid': 1, "
      "'ts': 1700000000000000.001, 'dur': 5}, "
      "{'ph': 'X', 'name': 'gemm', 'pid': 1, 'tid': 'stream 7', 'ts': 1700000000000001, 'dur': "
      "2}]}",
      NULL);
  const HlProfile *profile = graph->profile;
  const HlFunction *forward = &profile->functions[hl_test_find_function (graph, "forward")];

  g_assert_cmpint (graph->total, ==, 7000);
  g_assert_cmpstr (profile->files[forward->file], ==, "net.py");
  g_assert_cmpuint (forward->line, ==, 12);
  g_assert_cmpint (profile->start_ns, ==, 1700000000000000001);
  g_assert_cmpstr (profile->threads[1].name, ==, "stream 7");
}

static void
test_scripts (void)
{
  const char *text =
      "[" SPAN ", {'args': {'data': {'startTime': 10}}, 'ph': 'P', 'name': 'Profile', 'id': '0x1', "
      "'tid': 7}, {'args': {'data': {'cpuProfile': {'nodes': [{'id': 1, 'callFrame': "
      "{'functionName': 'main'}}], 'samples': [1]}, 'timeDeltas': [1]}}, 'ph': 'P', "
      "'name': 'ProfileChunk', 'id': '0x1', 'tid': 8}, {'args': {'data': {'cpuProfile': {'nodes': "
      "[{'id': 2, 'parent': 1, 'callFrame': {'functionName': 'work', 'url': 'a.js'}}], 'samples': "
      "[2, 1]}, 'timeDeltas': [2, 4], 'lines': [30, 0]}}, 'ph': 'P', 'name': 'ProfileChunk', "
      "'id': '0x1', 'tid': 8}]";
  g_autoptr (HlCallGraph) script = hl_test_load_json (text, NULL);
  g_autoptr (HlCallGraph) spans = hl_test_load_json (text, "time");
  const HlProfile *profile = script->profile;

  hl_assert_costs (script, "main", 2000, 6000, HL_UNKNOWN);
  g_assert_cmpint (profile->threads[profile->sample_thread[2]].tid, ==, 7);
  g_assert_cmpint (profile->sample_time_ns[2], ==, 13000);
  g_assert_cmpuint (profile->locations[profile->stack_location[profile->sample_stack[2]]].line, ==,
                    30);
  g_assert_cmpint (spans->total, ==, 2000);
}

/* Returns NULL, and skips the test, without the program. */
static HlCallGraph *
record (const char *program, const char *command)
{
  g_autofree char *found = g_find_program_in_path (program);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "calls.json", NULL);

  if (!found)
    {
      g_test_skip_printf ("It needs %s", program);
      return NULL;
    }
  g_free (hl_test_run ("%s", command));
  return hl_test_load_file (path, NULL, NULL);
}

static void
test_clang (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("clang", "clang -c -ftime-trace -ftime-trace-granularity=0 \"$PROGRAMS/calls.c\"");

  if (!graph)
    return;
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "ExecuteCompiler")].total, ==,
                   graph->total);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "Backend")].calls, ==, 1);
}

static void
test_uftrace (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("uftrace", "gcc -pg \"$PROGRAMS/calls.c\" -o calls && uftrace record --no-event "
                         "./calls 1000 && uftrace dump --chrome >calls.json");

  if (!graph)
    return;
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "spin")].calls, ==, 10);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "count_down")].calls, ==, 10);
  g_assert_cmpuint (graph->profile->n_notes, ==, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/trace-event/nesting", test_nesting);
  g_test_add_func ("/trace-event/children-first", test_children_first);
  g_test_add_func ("/trace-event/repairs", test_repairs);
  g_test_add_func ("/trace-event/endings", test_endings);
  g_test_add_func ("/trace-event/pytorch", test_pytorch);
  g_test_add_func ("/trace-event/scripts", test_scripts);
  g_test_add_func ("/trace-event/clang", test_clang);
  g_test_add_func ("/trace-event/uftrace", test_uftrace);
  return g_test_run ();
}
