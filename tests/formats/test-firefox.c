/* The reader of the Firefox Profiler's JSON, in its raw layout and its processed versions. */

#include "support/hl-test.h"

#define META                                                                                       \
  "'meta': {'preprocessedProfileVersion': 58, 'interval': 0.5, "                                   \
  "'sampleUnits': {'threadCPUDelta': 'µs'}}"
#define TABLES                                                                                     \
  "'stackTable': {'prefix': [null, 0], 'frame': [0, 1]}, "                                         \
  "'frameTable': {'func': [0, 1], 'line': [null, 8], 'inlineDepth': [0, 1]}, "                     \
  "'funcTable': {'name': [0, 1], 'source': [null, 0], 'lineNumber': [null, 7]}"
#define STRINGS "'stringArray': ['main', '_Z4workv', 'a.cc'], 'sources': {'filename': [2]}"
#define OFFSETS "'stackTable': {'prefixOffset': [0, 1], 'frame': [0, 1]}, "
/* Each cell without its flag holds what would be taken for a line, a library or a source. */
#define FLAGGED_TABLES                                                                             \
  OFFSETS "'frameTable': {'flags': [4, 19], 'func': [0, 1], 'line': [3, 8], 'lib': [0, 0], "       \
          "'address': [0, 16], 'category': [0, 0]}, 'funcTable': {'flags': [0, 24], "              \
          "'name': [0, 1], 'source': [0, 0], 'resource': [0, 0], 'lineNumber': [5, 7]}"
#define SAMPLES                                                                                    \
  "'name': 'io', 'pid': '4', 'tid': 5, 'samples': {'stack': [1, 0, null], "                        \
  "'timeDeltas': [1, 0.5, 2], 'weight': [3, 1, 1], 'threadCPUDelta': [null, 400, 20]}"

static void
test_processed (gconstpointer text)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (text, NULL);
  g_autoptr (HlCallGraph) cpu = hl_test_load_json (text, "cpu-time");
  const HlProfile *profile = graph->profile;
  const HlLocation *leaf = &profile->locations[profile->stack_location[profile->sample_stack[0]]];

  g_assert_cmpstr (profile->format, ==, "firefox");
  hl_assert_costs (graph, "main", 500000, 2000000, HL_UNKNOWN);
  hl_assert_costs (graph, "work()", 1500000, 1500000, HL_UNKNOWN);
  hl_assert_costs (graph, "(no stack)", 500000, 500000, HL_UNKNOWN);
  g_assert_cmpint (cpu->total, ==, 420000);
  g_assert_cmpstr (profile->files[leaf->file], ==, "a.cc");
  g_assert_cmpuint (leaf->line, ==, 8);
  g_assert_true (leaf->is_inlined);
  g_assert_cmpint (profile->sample_time_ns[2], ==, 3500000);
  g_assert_cmpint (profile->threads[0].pid, ==, 4);
}

static char *
write_flagged (guint version, const char *more_columns)
{
  return g_strdelimit (
      g_strdup_printf (
          "{'meta': {'preprocessedProfileVersion': %u}, 'libs': [{'path': 'libw.so'}], "
          "'shared': {" FLAGGED_TABLES ", " STRINGS "}, "
          "'threads': [{'samples': {%s'stack': [1, 1, 0]}}]}",
          version, more_columns),
      "'", '"');
}

static void
test_flags (void)
{
  g_autofree char *text = write_flagged (75, "");
  g_autoptr (HlCallGraph) graph = hl_test_load_json (text, "samples");
  const HlProfile *profile = graph->profile;
  HlId root = hl_test_find_function (graph, "main");
  HlId work = hl_test_find_function (graph, "work()");

  hl_assert_costs (graph, "main", 1, 3, HL_UNKNOWN);
  g_assert_cmpuint (profile->functions[root].module, ==, HL_NONE);
  g_assert_cmpuint (profile->functions[root].file, ==, HL_NONE);
  g_assert_cmpuint (profile->functions[root].line, ==, 0);
  g_assert_false (profile->locations[profile->stack_location[0]].is_inlined);
  g_assert_cmpstr (hl_profile_get_module_name (profile, work), ==, "libw.so");
  g_assert_cmpuint (profile->functions[work].line, ==, 7);
  g_assert_cmpuint (profile->n_notes, ==, 0);
}

static void
test_newer (void)
{
  g_autofree char *alike = write_flagged (900, "'eventDelay': [], ");
  g_autofree char *changed = write_flagged (900, "'runLength': [5, 1, 1], ");
  g_autoptr (HlCallGraph) graph = hl_test_load_text (alike, "samples");

  hl_assert_costs (graph, "main", 1, 3, HL_UNKNOWN);
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "version 900");
  hl_test_check_refused (changed, -1, "column “runLength”");
}

static void
test_libraries (void)
{
  g_autoptr (HlCallGraph) compiled = hl_test_load_json (
      "{'libs': [{'path': 'jit'}], 'threads': [{'samples': {'stack': [0, 1]}}], 'shared': {" STRINGS
      ", 'stackTable': {'prefixOffset': [0, 0], 'frame': [0, 1]}, "
      "'frameTable': {'func': [0, 0], 'lib': [-1, 0]}, 'funcTable': {'name': [0]}}}",
      "samples");
  g_autoptr (HlCallGraph) old = hl_test_load_json (
      "{'threads': [{'libs': [{'path': 'libold.so'}], 'samples': {'stack': [0], 'duration': [4]}, "
      "'stackTable': {'prefix': [null], 'frame': [0]}, 'frameTable': {'func': [0]}, 'funcTable': "
      "{'name': [0], 'resource': [0]}, 'resourceTable': {'lib': [0]}, 'stringArray': ['main']}]}",
      "samples");

  hl_assert_costs (compiled, "main", 2, 2, HL_UNKNOWN);
  hl_assert_costs (old, "main", 4, 4, HL_UNKNOWN);
  g_assert_cmpstr (hl_profile_get_module_name (old->profile, 0), ==, "libold.so");
}

static void
test_quoted_numbers (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{'threads': [{'samples': {'schema': {'stack': '0'}, 'data': [['1'], ['1']]}, 'stackTable': "
      "{'schema': {'prefix': '0', 'frame': '1'}, 'data': [[null, '0'], ['0', '1']]}, 'frameTable': "
      "{'schema': {'location': '0'}, 'data': [['0'], ['1']]}, 'stringTable': ['main', 'f']}]}",
      "samples");

  hl_assert_costs (graph, "main", 0, 2, HL_UNKNOWN);
}

#define RAW_THREAD                                                                                 \
  "'threads': [{'samples': {'data': [[2, 1]], 'schema': {'time': 0, 'stack': 1}}, "                \
  "'stackTable': {'schema': {'prefix': 0, 'frame': 1}, 'data': [[null, 0], [0, 1]]}, "             \
  "'frameTable': {'schema': {'location': 0, 'line': 2}, 'data': [[0], [1, {}, 14]]}, "             \
  "'stringTable': ['(root)', 'get size (file:///a.js:12:3)[5]']}]"

static void
test_raw (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_json ("{'meta': {'startTime': 1000}, " RAW_THREAD ", 'processes': [{" RAW_THREAD
                         ", 'meta': {'startTime': 1010}}]}",
                         "samples");
  const HlProfile *profile = graph->profile;

  hl_assert_costs (graph, "get size", 2, 2, HL_UNKNOWN);
  g_assert_cmpuint (profile->n_functions, ==, 1);
  g_assert_cmpuint (profile->functions[0].line, ==, 12);
  g_assert_cmpstr (profile->files[0], ==, "/a.js");
  g_assert_cmpuint (profile->n_threads, ==, 2);
  g_assert_cmpint (profile->sample_time_ns[1], ==, 12000000);
}

/* Loads a profile as samply writes it: an address counts from the start of the binary's first
 * segment. */
static HlCallGraph *
load_address (const char *build_id, guint64 address)
{
  g_autofree char *text = g_strdup_printf (
      "{" META ", 'libs': [{'path': '%s/calls', 'codeId': '%s'}], 'threads': [{'samples': "
      "{'stack': [0]}, 'stackTable': {'prefix': [null], 'frame': [0]}, 'frameTable': {'func': [0], "
      "'address': [%" G_GUINT64_FORMAT "]}, 'funcTable': {'name': [0], 'resource': [0]}, "
      "'resourceTable': {'lib': [0]}, 'stringArray': ['0x1']}]}",
      hl_test_get_folder (), build_id, address);

  return hl_test_load_json (text, "samples");
}

static void
test_binaries (void)
{
  g_autofree char *address = hl_test_run (
      "gcc -g -no-pie -Wl,-Ttext-segment=0x400000,--build-id=0xabcdef01 "
      "\"$PROGRAMS/calls.c\" -o calls && nm calls | awk '$3 == \"spin\" { print $1 }'");
  guint64 relative = g_ascii_strtoull (address, NULL, 16) - 0x400000;
  g_autoptr (HlCallGraph) same = load_address ("ABCDEF01", relative);
  g_autoptr (HlCallGraph) other = load_address ("abcdef02", relative);

  hl_assert_costs (same, "spin", 1, 1, HL_UNKNOWN);
  g_assert_true (g_str_has_suffix (same->profile->files[0], "calls.c"));
  hl_assert_costs (other, "0x1", 1, 1, HL_UNKNOWN);
  hl_test_check_note (other->profile, HL_NOTE_MISSING, "another build");
}

static void
test_incomplete (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_json (
      "{" META ", 'threads': [{" TABLES ", " STRINGS ", 'samples': {'stack': [1, 9, ", "samples");

  g_assert_cmpint (graph->total, ==, 2);
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "row that the file lacks");
  hl_test_check_refused ("{\"threads\": [{\"stackTable\": {}, \"samples\": {\"stack\": [0]}}]}", -1,
                         "no layout");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/firefox/own-tables",
                        "{" META ", 'threads': [{" SAMPLES ", " TABLES "}], 'shared': {" STRINGS
                        "}}",
                        test_processed);
  g_test_add_data_func ("/firefox/shared-tables",
                        "{" META ", 'shared': {" TABLES ", " STRINGS "}, 'threads': [{" SAMPLES
                        "}]}",
                        test_processed);
  g_test_add_data_func ("/firefox/flagged-tables",
                        "{" META ", 'shared': {" FLAGGED_TABLES ", " STRINGS
                        "}, 'threads': [{" SAMPLES "}]}",
                        test_processed);
  g_test_add_func ("/firefox/flags", test_flags);
  g_test_add_func ("/firefox/newer", test_newer);
  g_test_add_func ("/firefox/libraries", test_libraries);
  g_test_add_func ("/firefox/quoted-numbers", test_quoted_numbers);
  g_test_add_func ("/firefox/raw", test_raw);
  g_test_add_func ("/firefox/binaries", test_binaries);
  g_test_add_func ("/firefox/incomplete", test_incomplete);
  return g_test_run ();
}
