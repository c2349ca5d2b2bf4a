/* The reader of gcov's JSON. */

#include "support/hl-test.h"

/* The members are in GCC 12's order, where names follow what they name. */
#define DOCUMENT                                                                                   \
  "{\"gcc_version\": \"12.2.0\", \"files\": [{\"lines\": ["                                        \
  "{\"branches\": [{\"count\": 9}], \"count\": 5000000000, \"line_number\": 3, "                   \
  "\"function_name\": \"_Z1fv\"}, "                                                                \
  "{\"count\": 0, \"line_number\": 4, \"function_name\": \"_Z1fv\"}, {\"count\": 2, "              \
  "\"line_number\": 7}], "                                                                         \
  "\"functions\": [{\"start_line\": 2, \"name\": \"_Z1fv\", \"execution_count\": 4}], "            \
  "\"file\": \"../a.h\"}], \"current_working_directory\": \"/p/build\"}\n"

static void
test_documents (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (DOCUMENT DOCUMENT, NULL);
  const HlProfile *profile = graph->profile;

  g_assert_cmpstr (profile->format, ==, "gcov");
  g_assert_cmpint (graph->total, ==, 10000000004);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "f()")].calls, ==, 8);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "(inlined code)")].self, ==, 4);
  g_assert_cmpint (profile->functions[hl_test_find_function (graph, "f()")].line, ==, 2);
  g_assert_cmpstr (profile->files[0], ==, "/p/a.h");
  g_assert_false (hl_profile_is_partial (profile));
  hl_test_damage (DOCUMENT DOCUMENT, -1, NULL);
}

static void
test_packed_file (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "calls.gcov.json.gz", NULL);
  g_autofree char *hot = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  g_free (hl_test_run ("gcc --coverage \"$PROGRAMS/calls.c\" -o calls && ./calls 7 && gcov "
                       "--json-format calls.gcda"));
  graph = hl_test_load_file (path, NULL, NULL);
  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "spin")].calls, ==, 10);
  hot = hl_test_run ("\"$HOTLINE_CLI\" annotate spin calls.gcov.json.gz | awk '/the hot line/' | "
                     "grep -ow 70 | uniq");
  g_assert_cmpstr (hot, ==, "70\n");
}

static void
test_incomplete (void)
{
  g_autoptr (HlCallGraph) cut = hl_test_load_text (DOCUMENT "{\"files\": [", NULL);
  g_autoptr (HlCallGraph) empty =
      hl_test_load_text ("{\"gcc_version\": \"14\", \"files\": []}", NULL);

  g_assert_cmpint (cut->total, ==, 5000000002);
  hl_test_check_note (cut->profile, HL_NOTE_PARTIAL, "cut short");
  hl_test_check_note (empty->profile, HL_NOTE_INFO, "no line");
  hl_test_check_refused ("{\"gcc_version\": ?}", -1, "Byte 16: This is not valid JSON");
  hl_test_check_refused ("{\"gcc_version\": 1, \"files\": [{\"lines\": [{\"count\": []", -1,
                         "not a count");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/gcov/documents", test_documents);
  g_test_add_func ("/gcov/packed-file", test_packed_file);
  g_test_add_func ("/gcov/incomplete", test_incomplete);
  return g_test_run ();
}
