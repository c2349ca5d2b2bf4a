/* Fresh recordings by perf, compared with what perf itself makes of them. */

#include <stdlib.h>

#include "support/hl-test.h"
#include "symbols/elf/hl-debuginfod.h"

#define EVENT "-e cpu-clock:u -F 999 --user-callchains"
#define RECORD "perf record -q " EVENT
#define BUILD "gcc -g -O1 -fno-omit-frame-pointer -Wl,--build-id $PROGRAMS/spin.c -o spin"
#define BUILD_ID "$(readelf -n spin | sed -n 's/.*Build ID: //p')"

/* Returns FALSE, and skips the test, where perf cannot record. */
static gboolean
record (const char *options)
{
  g_autofree char *all_options = g_strconcat (EVENT " ", options, NULL);

  if (!hl_test_needs_perf (all_options))
    return FALSE;
  g_free (hl_test_run (BUILD " && " RECORD " %s ./spin >piped", options));
  g_free (hl_test_run ("test -e perf.data || mv piped perf.data"));
  return TRUE;
}

static HlCallGraph *
load (const char *binaries, gboolean uses_debuginfod)
{
  g_autoptr (GFile) file = g_file_new_build_filename (hl_test_get_folder (), "perf.data", NULL);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), binaries, NULL);
  const char *paths[] = { binaries ? path : NULL, NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (HlProfile) profile =
      hl_load_file (file, &(HlLoadOptions){ .binaries = paths, .uses_debuginfod = uses_debuginfod },
                    NULL, NULL, &error);

  g_assert_no_error (error);
  return hl_test_analyse (profile, "samples");
}

static gint64
get_total (const HlCallGraph *graph, const char *name)
{
  return graph->costs[hl_test_find_function (graph, name)].total;
}

/* The samples whose stack in perf script has a line with this word. */
static gint64
count_in_script (const char *word)
{
  g_autofree char *count = hl_test_run ("perf script -i perf.data --no-inline -F comm,ip,sym | awk "
                                        "-v RS= '/ %s(\\n|$)/ { n++ } END { print n + 0 }'",
                                        word);

  return atoi (count);
}

static void
check_inlined_call (const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlId caller = hl_test_find_function (graph, "in_parent");
  HlId callee = hl_test_find_function (graph, "stir");
  guint n = 0;

  for (HlId s = 0; s < profile->n_stacks; s++)
    if (hl_profile_get_stack_function (profile, s) == callee
        && hl_profile_get_stack_function (profile, profile->stack_parent[s]) == caller)
      {
        g_assert_true (profile->locations[profile->stack_location[s]].is_inlined);
        g_assert_cmpuint (
            profile->locations[profile->stack_location[profile->stack_parent[s]]].line, ==,
            hl_test_find_line ("spin.c", "the inlined call"));
        n++;
      }
  g_assert_cmpuint (n, >, 0);
}

static void
test_agrees (gconstpointer options)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *total = NULL;

  if (!record (options))
    return;
  graph = load (NULL, FALSE);
  total = hl_test_run (
      "perf report -i perf.data --stats | awk '/SAMPLE events/ { n = $3 } END { print n }'");
  g_assert_cmpint (graph->total, ==, atoi (total));
  g_assert_false (hl_profile_is_partial (graph->profile));
  g_assert_cmpstr (graph->profile->command, ==, "./spin");

  /* perf's own unwinder may stop in the C library, and so miss the few samples in clock(). */
  for (const char *const *name = (const char *const[]){ "in_parent", "in_child", "main", NULL };
       *name; name++)
    {
      gint64 count = count_in_script (*name);

      g_assert_cmpint (count, >, 0);
      g_assert_cmpint (get_total (graph, *name), >=, count);
      g_assert_cmpint (get_total (graph, *name), <=,
                       count + (strstr (options, "dwarf") ? count / 10 : 0));
    }
  check_inlined_call (graph);
}

static void
test_waits (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  gint64 longest_ns = 0;

  if (!record ("--switch-events -o perf.data"))
    return;
  graph = load (NULL, FALSE);
  for (guint i = 0; i < graph->profile->n_waits; i++)
    longest_ns =
        MAX (longest_ns, graph->profile->waits[i].end_ns - graph->profile->waits[i].start_ns);
  /* The program sleeps for at least 50 ms. */
  g_assert_cmpint (longest_ns, >, 25000000);
}

static void
check_program (const char *binaries, gboolean uses_debuginfod, HlModuleState state)
{
  g_autoptr (HlCallGraph) graph = load (binaries, uses_debuginfod);
  g_autofree char *functions = hl_test_describe (graph);
  const HlModule *module = graph->profile->modules;

  while (!g_str_has_suffix (module->path, "/spin"))
    {
      module++;
      g_assert_true (module < graph->profile->modules + graph->profile->n_modules);
    }
  g_assert_cmpint (module->state, ==, state);
  g_assert_cmpint (strstr (functions, "stir=") != NULL, ==, state == HL_MODULE_FOUND);
  if (state == HL_MODULE_MISMATCHED)
    hl_test_check_note (graph->profile, HL_NOTE_MISSING, "another build was recorded");
}

static void
test_rebuilt (void)
{
  if (!record ("-g -o perf.data"))
    return;
  g_free (hl_test_run ("mkdir -p kept root$PWD && cp spin kept/spin && cp spin root$PWD && "
                       "mv spin renamed && " BUILD " -O0"));
  check_program (NULL, FALSE, HL_MODULE_FOUND);

  g_free (hl_test_run ("rm -r .debug"));
  check_program (NULL, FALSE, HL_MODULE_MISMATCHED);
  check_program ("spin", FALSE, HL_MODULE_MISMATCHED);
  check_program ("renamed", FALSE, HL_MODULE_FOUND);
  check_program ("kept", FALSE, HL_MODULE_FOUND);
  check_program ("root", FALSE, HL_MODULE_FOUND);

  g_free (hl_test_run ("rm spin"));
  check_program (NULL, FALSE, HL_MODULE_MISSING);
  g_free (hl_test_run ("objcopy --only-keep-debug renamed names && strip renamed -o spin"));
  check_program ("names", FALSE, HL_MODULE_FOUND);
}

static void
test_debuginfod (void)
{
  g_autofree char *url = g_strdup_printf ("file://%s/server", hl_test_get_folder ());

  if (!hl_test_needs_command ("/sbin/ldconfig -p | grep libdebuginfod.so.1"))
    return;
  g_setenv ("DEBUGINFOD_URLS", url, TRUE);
  g_assert_true (hl_debuginfod_is_available ());
  if (record ("-N -o perf.data"))
    {
      g_free (hl_test_run ("to=server/buildid/" BUILD_ID " && mkdir -p $to && "
                           "strip spin -o $to/executable && mv spin $to/debuginfo"));
      check_program (NULL, FALSE, HL_MODULE_MISSING);
      check_program (NULL, TRUE, HL_MODULE_FOUND);
    }
  g_unsetenv ("DEBUGINFOD_URLS");
}

int
main (int argc, char **argv)
{
  g_unsetenv ("DEBUGINFOD_URLS");
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/perf-recordings/frame-pointers", "-g -o perf.data", test_agrees);
  g_test_add_data_func ("/perf-recordings/dwarf", "--call-graph dwarf -o perf.data", test_agrees);
  g_test_add_data_func ("/perf-recordings/packed", "-g -z --buildid-mmap -o perf.data",
                        test_agrees);
  g_test_add_data_func ("/perf-recordings/piped", "-g -o -", test_agrees);
  g_test_add_func ("/perf-recordings/waits", test_waits);
  g_test_add_func ("/perf-recordings/rebuilt", test_rebuilt);
  g_test_add_func ("/perf-recordings/debuginfod", test_debuginfod);
  return g_test_run ();
}
