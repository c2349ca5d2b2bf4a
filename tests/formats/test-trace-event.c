/* The reader of trace-event JSON: spans, samples and V8's profiles, and real traces. */

#include "support/hl-test.h"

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

  hl_assert_costs (graph, "open", 10000, 30000, 1);
  hl_assert_costs (graph, "a", 5000, 10000, 1);
  hl_assert_costs (graph, "b", 15000, 15000, 1);
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "1 span has no end");
}

/* However spans overlap, each keeps its length, and no moment counts twice. */
static void
test_overlaps (void)
{
  enum
  {
    N_SPANS = 12,
    STEP_US = 10,
    N_STEPS = 30
  };

  for (guint round = 0; round < 200; round++)
    {
      g_autoptr (GString) text = g_string_new ("[");
      g_autoptr (HlCallGraph) graph = NULL;
      gint64 lengths_ns[N_SPANS];
      guint32 covered = 0;

      for (guint i = 0; i < N_SPANS; i++)
        {
          int start = g_test_rand_int_range (0, N_STEPS);
          int length = g_test_rand_int_range (1, N_STEPS + 1 - start);

          g_string_append_printf (text,
                                  "{\"ph\": \"X\", \"name\": \"%c\", \"ts\": %d, \"dur\": %d},",
                                  'a' + i, start * STEP_US, length * STEP_US);
          lengths_ns[i] = (gint64) length * STEP_US * 1000;
          covered |= ((1U << length) - 1) << start;
        }
      graph = hl_test_load_text (text->str, NULL);
      g_assert_cmpint (graph->total, ==, (gint64) __builtin_popcount (covered) * STEP_US * 1000);
      for (guint i = 0; i < N_SPANS; i++)
        g_assert_cmpint (graph->costs[hl_test_find_function (graph, (char[]){ 'a' + i, 0 })].total,
                         ==, lengths_ns[i]);
    }
}

/* Clang's span for a header may begin inside a declaration's span, and end long after that. */
static void
test_headers (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("[{'ph': 'X', 'name': 'Parse', 'ts': 10, 'dur': 10}, "
                         "{'ph': 'b', 'cat': 'Source', 'id': 0, 'name': 'Source', 'ts': 30}, "
                         "{'ph': 'e', 'cat': 'Source', 'id': 0, 'name': 'Source', 'ts': 40}, "
                         "{'ph': 'b', 'cat': 'Source', 'id': 0, 'name': 'Source', 'ts': 15}, "
                         "{'ph': 'e', 'cat': 'Source', 'id': 0, 'name': 'Source', 'ts': 75}, "
                         "{'ph': 'X', 'name': 'Frontend', 'ts': 0, 'dur': 100}]",
                         NULL);

  hl_assert_costs (graph, "Source", 60000, 60000, 2);
  hl_assert_costs (graph, "Parse", 5000, 10000, 1);
  hl_assert_costs (graph, "Frontend", 35000, 100000, 1);
}

#define REQUESTS                                                                                   \
  "{'ph': 'b', 'name': 'get', 'id': 'north', 'tid': 1, 'ts': 0}, "                                 \
  "{'ph': 'b', 'name': 'get', 'id2': {'local': 'south'}, 'tid': 1, 'ts': 1}, "                     \
  "{'ph': 'b', 'name': 'dial', 'id': 'north', 'tid': 1, 'ts': 2}, "                                \
  "{'ph': 'e', 'name': 'dial', 'id': 'north', 'tid': 2, 'ts': 5}, "                                \
  "{'ph': 'e', 'name': 'get', 'id': 'north', 'tid': 2, 'ts': 10}, "                                \
  "{'ph': 'e', 'name': 'get', 'id2': {'local': 'south'}, 'tid': 2, 'ts': 21}"

static void
test_async (void)
{
  g_autoptr (HlCallGraph) alone = hl_test_load_json ("[" REQUESTS "]", NULL);
  g_autoptr (HlCallGraph) mixed = hl_test_load_json ("[" REQUESTS ", " SPAN "]", NULL);

  hl_assert_costs (alone, "get", 27000, 30000, 2);
  hl_assert_costs (alone, "dial", 3000, 3000, 1);
  g_assert_cmpint (mixed->total, ==, 2000);
}

static void
test_stacks (void)
{
  const char *text =
      "{'samples': [{'ts': '5', 'tid': 3, 'sf': 'leaf', 'weight': '4'}, {'ts': 6, 'tid': 3, 'sf': "
      "7}, "
      "{'ts': 7, 'tid': 3, 'sf': 8, 'name': 'faults'}], "
      "'traceEvents': [{'ph': 'P', 'ts': 8, 'tid': 3, 'stack': ['top', '_Z3payv']}, "
      "{'ph': 'X', 'name': 'write', 'ts': 1, 'dur': 2, 'sf': '7'}], "
      "'stackFrames': {'leaf': {'name': 'draw(app.js:14:2)', 'funcLine': '9', 'parent': 8.0}, "
      "'7': {'name': 'top'}, '8': {'name': 'paint', 'parent': '7'}}}";
  g_autoptr (HlCallGraph) samples = hl_test_load_json (text, NULL);
  g_autoptr (HlCallGraph) faults = hl_test_load_json (text, "faults");
  g_autoptr (HlCallGraph) spans = hl_test_load_json (text, "time");

  hl_assert_costs (samples, "top", 1, 6, HL_UNKNOWN);
  hl_assert_costs (samples, "draw", 4, 4, HL_UNKNOWN);
  hl_assert_costs (samples, "pay()", 1, 1, HL_UNKNOWN);
  g_assert_cmpuint (samples->profile->functions[hl_test_find_function (samples, "draw")].line, ==,
                    9);
  hl_assert_costs (faults, "paint", 1, 1, HL_UNKNOWN);
  hl_assert_costs (spans, "top", 0, 2000, HL_UNKNOWN);
}

static void
test_words_as_ids (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "[{'ph': 'X', 'name': 'f', 'pid': 'GPU', 'tid': 'copy', 'ts': 0, 'dur': 1}, "
      "{'ph': 'X', 'name': 'f', 'pid': 'CPU', 'ts': 0, 'dur': 1}, "
      "{'ph': 'X', 'name': 'f', 'pid': 1, 'tid': 18446744073709551601, 'ts': 0, 'dur': 1}, "
      "{'ph': 'X', 'name': 'f', 'pid': 1, 'tid': 18446744073709551602, 'ts': 0, 'dur': 1}, "
      "{'ph': 'X', 'name': 'f', 'pid': 1, 'tid': '2.1', 'ts': 0, 'dur': 1}, "
      "{'ph': 'X', 'name': 'f', 'pid': 1, 'tid': '2.2', 'ts': 0, 'dur': 1}]",
      NULL);

  hl_assert_costs (graph, "f", 6000, 6000, 6);
  g_assert_cmpstr (graph->profile->threads[0].name, ==, "GPU: copy");
  g_assert_cmpstr (graph->profile->threads[1].name, ==, "CPU");
}

static void
test_endings (void)
{
  static const struct
  {
    const char *text;
    gboolean is_partial;
  } cases[] = {
    { .text = "[" SPAN, .is_partial = FALSE },
    { .text = "[" SPAN ",\n", .is_partial = FALSE },
    { .text = "[" SPAN ",]", .is_partial = FALSE },
    { .text = "{'traceEvents': [" SPAN ",]}", .is_partial = FALSE },
    { .text = "{'traceEvents': [" SPAN ",", .is_partial = TRUE },
    { .text = "[" SPAN ", {'ph': 'X',", .is_partial = TRUE },
    { .text = "[" SPAN ", {'ph': 'X', 'ts': 1e30}]", .is_partial = TRUE },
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
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "calls.json", NULL);

  if (!hl_test_needs_program (program))
    return NULL;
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
  g_test_add_func ("/trace-event/overlaps", test_overlaps);
  g_test_add_func ("/trace-event/headers", test_headers);
  g_test_add_func ("/trace-event/async", test_async);
  g_test_add_func ("/trace-event/stacks", test_stacks);
  g_test_add_func ("/trace-event/words-as-ids", test_words_as_ids);
  g_test_add_func ("/trace-event/endings", test_endings);
  g_test_add_func ("/trace-event/pytorch", test_pytorch);
  g_test_add_func ("/trace-event/scripts", test_scripts);
  g_test_add_func ("/trace-event/clang", test_clang);
  g_test_add_func ("/trace-event/uftrace", test_uftrace);
  return g_test_run ();
}
