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
    { .text = "[{'ph': 'C', 'name': 'heap', 'ts': 1, 'args': {'bytes': 5}}]",
      .cause = "no spans that take time" },
    { .text = "[{'ph': 'X', 'name': 'f', 'ts': 1, 'dur': 0}]", .cause = "no spans that take time" },
    { .text = "[{'ph': 'X', 'name': 'f', 'ts': 'noon', 'dur': 4}]",
      .cause = "without a valid time" },
    { .text = "{'traceEvents': [], 'systemTraceEvents': '# tracer: nop'}",
      .cause = "system events" },
    { .text = "{'body': {'traceEvents': [{'ph': 'X', 'ts': 1, 'dur': 4}]}}",
      .cause = "not where they belong" },
    { .text = "{'body': {'gcc_version': '14', 'files': []}}", .cause = "not where they belong" },
    { .text = "{'body': {'shared': {'frames': []}, 'profiles': []}}",
      .cause = "not where they belong" },
    { .text = "{'body': {'nodes': [{'callFrame': {'functionName': 'f'}}]}}",
      .cause = "not where they belong" },
    { .text = "{'body': " FIREFOX "'threads': []}}", .cause = "not where they belong" },
    { .text = FIREFOX "'threads': [{'samples': {'length': 2, 'paths': [0, 0]}}]}",
      .cause = "no layout" },
    { .text = FIREFOX "'threads': [{'markers': {'length': 3}}]}",
      .cause = "markers or allocations" },
    { .text = "{'shared': {'frames': [{'name': 'f'}]}, 'profiles': [{'samples': [[0]]}]}",
      .cause = "differ in number" },
    { .text =
          "Each sample counts as 0.01 seconds.\n time seconds seconds calls s/call s/call name\n"
          "100% 3s 3s work\n",
      .cause = "Line 3: This is not a row" },
    { .text = "# callgrind format\nevents: Ir\nfn=f\n1 many\n", .cause = "Line 4 is left out" },
    { .text = "Function Stack,CPU Time:Self,Module\nmain,4\n", .cause = "Line 2 is left out" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = unquote (cases[i].text);

      g_test_message ("%s", text);
      hl_test_check_refused (text, -1, cases[i].cause);
    }
}

/* Files whose costs are not in the usual place must not pass for empty. */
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
