/* A profile is empty only if its file says that nothing was recorded. */

#include "support/hl-test.h"

#define FIREFOX "{'meta': {'preprocessedProfileVersion': 60}, "

static char *
unquote (const char *text)
{
  return g_strdelimit (g_strdup (text), "'", '"');
}

static void
test_valid (void)
{
  static const char *const texts[] = {
    "{'traceEvents': []}",
    "[{'ph': 'M', 'name': 'process_name', 'pid': 1, 'args': {'name': 'app'}}, {}]",
    "{'threads': [{'stackTable': {}, 'samples': {'length': 0}, 'markers': {'length': 0}}]}",
    "{'shared': {'frames': []}, 'profiles': []}",
    "{'nodes': [{'id': 1, 'callFrame': {'functionName': '(root)'}}], 'samples': []}",
    "{'gcc_version': '14', 'files': []}",
    "Each sample counts as 0.01 seconds.\n no time accumulated\n",
    "# callgrind format\nevents: Ir\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = unquote (texts[i]);
      g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);

      g_assert_cmpint (graph->total, ==, 0);
      g_assert_false (hl_profile_is_partial (graph->profile));
    }
}

static void
test_unread (void)
{
  static const struct
  {
    const char *text;
    const char *cause;
  } cases[] = {
    { "[{'ph': 'C', 'name': 'heap', 'ts': 1, 'args': {'bytes': 5}}]", "no spans that take time" },
    { "[{'ph': 'X', 'name': 'f', 'ts': 1, 'dur': 0}]", "no spans that take time" },
    { "[{'ph': 'X', 'name': 'f', 'ts': 'noon', 'dur': 4}]", "without a valid time" },
    { "{'traceEvents': [], 'systemTraceEvents': '# tracer: nop'}", "system events" },
    { "{'body': {'traceEvents': [{'ph': 'X', 'ts': 1, 'dur': 4}]}}", "not where they belong" },
    { "{'body': {'gcc_version': '14', 'files': []}}", "not where they belong" },
    { "{'body': {'shared': {'frames': []}, 'profiles': []}}", "not where they belong" },
    { "{'body': {'nodes': [{'callFrame': {'functionName': 'f'}}]}}", "not where they belong" },
    { "{'body': " FIREFOX "'threads': []}}", "not where they belong" },
    { FIREFOX "'threads': [{'samples': {'length': 2, 'paths': [0, 0]}}]}", "no layout" },
    { FIREFOX "'threads': [{'markers': {'length': 3}}]}", "markers or allocations" },
    { "{'shared': {'frames': [{'name': 'f'}]}, 'profiles': [{'samples': [[0]]}]}",
      "differ in number" },
    { "Each sample counts as 0.01 seconds.\n time seconds seconds calls s/call s/call name\n"
      "100% 3s 3s work\n",
      "Line 3: This is not a row" },
    { "# callgrind format\nevents: Ir\nfn=f\n1 many\n", "Line 4 is left out" },
    { "Function Stack,CPU Time:Self,Module\nmain,4\n", "Line 2 is left out" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = unquote (cases[i].text);

      g_test_message ("%s", text);
      hl_test_check_refused (text, -1, cases[i].cause);
    }
}

/* These have costs, though not in the usual place. */
static void
test_unusual (void)
{
  g_autoptr (HlCallGraph) heap =
      hl_test_load_text ("cmd: app\ntime_unit: i\nsnapshot=0\nmem_heap_B=900\nheap_tree=empty\n"
                         "snapshot=1\nmem_heap_B=400\nheap_tree=empty\n",
                         NULL);
  g_autoptr (HlCallGraph) script = hl_test_load_json (
      "{'id': 3, 'result': {'profile': {'nodes': [{'id': 1, 'callFrame': {'functionName': "
      "'_Z4stepv'}}], 'samples': [1, 1]}}}",
      NULL);

  hl_assert_costs (heap, "(not listed)", 900, 900, HL_UNKNOWN);
  hl_assert_costs (script, "step()", 2, 2, HL_UNKNOWN);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/emptiness/valid", test_valid);
  g_test_add_func ("/emptiness/unread", test_unread);
  g_test_add_func ("/emptiness/unusual", test_unusual);
  return g_test_run ();
}
