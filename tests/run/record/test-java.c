/* Records Java programs, with the JDK that is first on PATH. */

#include "support/hl-test.h"

#define RECORD "\"$HOTLINE_CLI\" record --output run.hotline "
#define BUILD_CHILD                                                                                \
  "echo 'int main (void) { volatile char *p = __builtin_malloc (1); return p[1]; }' | "            \
  "cc -fsanitize=address -xc - -o child"
#define COUNT "Counter.count(Collection)"

static gboolean
prepare (void)
{
  if (!hl_test_needs_recorder ("jfr"))
    return FALSE;
  g_free (hl_test_run ("mkdir work && cd work && cp \"$PROGRAMS/Search.java\" . && javac *.java"));
  return TRUE;
}

static HlCallGraph *
load (const char *name, const char *metric)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);

  return hl_test_load_file (path, NULL, metric);
}

static void
check_counted (const char *name)
{
  g_autoptr (HlCallGraph) graph = load (name, NULL);
  HlId function = hl_test_find_function (graph, COUNT);

  g_assert_cmpint (graph->costs[function].total, >, 0);
  g_assert_cmpint (graph->origins[function], ==, HL_ORIGIN_USER);
  g_assert_true (g_str_has_suffix (
      hl_profile_get_file (graph->profile, graph->profile->functions[function].file),
      "/work/Search.java"));
}

/* The innermost methods and lines of the search, and how many samples have each. */
static char *
list_leaves (const HlProfile *profile)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  const gint64 *counts = profile->sample_values[hl_profile_find_metric (profile, "samples")];

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      const HlLocation *at = &profile->locations[profile->stack_location[profile->sample_stack[i]]];

      if (counts[i] > 0 && at->line > 0)
        g_string_append_printf (lines, "%s line: %u\n", profile->functions[at->function].name,
                                at->line);
    }
  g_free (hl_test_write_file ("leaves", lines->str));
  return hl_test_run ("grep 'Counter\\|ArrayList' leaves | sort | uniq -c");
}

static void
test_reference (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *total = NULL;
  g_autofree char *theirs = NULL;
  g_autofree char *ours = NULL;

  if (!prepare () || !hl_test_needs_program ("jfr"))
    return;
  g_free (hl_test_run ("java -XX:StartFlightRecording=settings=profile,filename=r.jfr -cp work "
                       "Search list return 2>&1"));
  graph = load ("r.jfr", "samples");
  total = hl_test_run ("jfr summary r.jfr | awk '$1 == \"jdk.ExecutionSample\" { print $2 }'");
  g_assert_cmpint (graph->total, ==, g_ascii_strtoll (total, NULL, 10));
  theirs = hl_test_run ("jfr print --events jdk.ExecutionSample r.jfr | grep -A1 'stackTrace =' | "
                        "sed 's/^ *//; s/  *line:/ line:/' | grep ' line: [1-9]' | "
                        "grep 'Counter\\|ArrayList' | sort | uniq -c");
  ours = list_leaves (graph->profile);
  g_assert_nonnull (strstr (ours, "ArrayList"));
  g_assert_cmpstr (ours, ==, theirs);
}

/* The output, the status and the files are those of a run without Hotline. */
static void
test_ending (gconstpointer how)
{
  g_autofree char *alone = NULL;
  g_autofree char *recorded = NULL;

  if (!prepare ())
    return;
  g_free (hl_test_write_file ("run.sh", "cd work; export JAVA_TOOL_OPTIONS=-Dmine=1\n"
                                        "{ java Search list $1; echo $?; ls; } >../seen 2>&1\n"));
  alone = hl_test_run ("sh run.sh %s; cat seen", (const char *) how);
  recorded =
      hl_test_run (RECORD "--with jfr -- sh run.sh %s >log 2>&1; cat seen", (const char *) how);
  g_assert_nonnull (strstr (alone, "out -Dmine=1"));
  g_assert_cmpstr (recorded, ==, alone);
  check_counted ("run.hotline");
}

static void
test_halt (void)
{
  if (!prepare ())
    return;
  hl_test_check_output ("cd work; " RECORD "-- java Search list halt 2>&1; :", "1 JVM was killed");
  g_free (hl_test_run ("! ls work/*.jfr 2>&1"));
}

/* Only old versions copy their recordings as they halt, so the program writes that file for them.
 */
static void
test_emergency_copy (void)
{
  if (!prepare ())
    return;
  g_free (hl_test_write_file (
      "work/Halt.java",
      "class Halt { public static void main (String[] a) throws Exception {\n"
      "  if (a.length > 0) new jdk.jfr.Recording ().start ();\n"
      "  String pid = new java.io.File (\"/proc/self\").getCanonicalFile ().getName ();\n"
      "  new java.io.File (\"hs_err_pid\" + pid + \".jfr\").createNewFile ();\n"
      "  Runtime.getRuntime ().halt (0); } }\n"));
  g_free (hl_test_run ("cd work && javac Halt.java"));
  g_free (hl_test_run ("cd work; " RECORD "-- java Halt >../log 2>&1; ! ls *.jfr 2>&1"));
  g_free (hl_test_run ("cd work; " RECORD "-- java Halt own-recording >../log 2>&1; ls *.jfr"));
}

static void
test_several (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  guint n_main_threads = 0;

  if (!prepare ())
    return;
  hl_test_check_output (RECORD "--with jfr -- sh -c 'cd work; java -version; java Search list 0 & "
                               "java Search set 0; wait' 2>&1",
                        "Only the command’s Java programs");
  graph = load ("run.hotline", NULL);
  for (HlId i = 0; i < graph->profile->n_threads; i++)
    n_main_threads += g_strcmp0 (graph->profile->threads[i].name, "main") == 0;
  g_assert_cmpuint (n_main_threads, ==, 2);
  hl_test_check_output (RECORD "--with jfr -- true 2>&1; :", "started no Java");
}

/* Every program of the command gets the library, and the sanitizer still finds its mistakes. */
static void
test_sanitized_child (void)
{
  if (!prepare () || !hl_test_needs_command (BUILD_CHILD " && ./child 2>&1 | grep heap-buffer"))
    return;
  g_free (hl_test_run (BUILD_CHILD));
  hl_test_check_output (RECORD "--with jfr -- sh -c 'ASAN_OPTIONS= ./child; "
                               "java -cp work Search set 0' 2>&1",
                        "heap-buffer-overflow");
}

static void
test_findings (void)
{
  g_autofree char *place = g_strdup_printf ("Counter.count, Search.java:%u",
                                            hl_test_find_line ("Search.java", "SEARCH"));
  g_autofree char *guilty = NULL;
  g_autofree char *innocent = NULL;

  if (!prepare ())
    return;
  guilty = hl_test_run (RECORD "-- java -cp work Search list 0 2>&1 && "
                               "\"$HOTLINE_CLI\" explain run.hotline");
  g_assert_nonnull (strstr (guilty, place));
  g_assert_nonnull (strstr (guilty, "searching through a list"));
  g_assert_nonnull (strstr (guilty, "in a HashSet"));
  g_assert_null (strstr (guilty, "has changed since"));

  innocent = hl_test_run ("touch -d yesterday work/*.class && " RECORD
                          "-- java -cp work Search set 0 2>&1 && "
                          "\"$HOTLINE_CLI\" explain run.hotline");
  g_assert_null (strstr (innocent, "searching through a list"));
  g_assert_nonnull (strstr (innocent, "Search.java has changed since it was compiled"));
  hl_test_check_output ("\"$HOTLINE_CLI\" annotate '" COUNT "' run.hotline 2>&1", "is newer than");
}

static void
test_unseen_time (void)
{
  if (!hl_test_needs_recorder ("jfr"))
    return;
  g_free (hl_test_write_file ("Nap.java", "class Nap { public static void main (String[] a) throws "
                                          "Exception { Thread.sleep (4000); } }"));
  g_free (hl_test_run ("javac Nap.java && " RECORD "-- java Nap 2>&1"));
  hl_test_check_output ("\"$HOTLINE_CLI\" explain run.hotline 2>&1", "The recorder missed");
  hl_test_check_output ("\"$HOTLINE_CLI\" explain --metric blocked run.hotline",
                        "goes to waiting, nearly all from Nap.main");
}

static void
test_files_as_programs (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!prepare () || !hl_test_needs_command ("java --list-modules | grep jdk.compiler"))
    return;
  g_free (hl_test_run ("cd work && jar cfe app.jar Search *.class && rm *.class && cd .. && " RECORD
                       "-- work/app.jar list 0 2>&1"));
  check_counted ("run.hotline");

  g_free (hl_test_run (RECORD "-- work/Search.java list 0 2>&1"));
  check_counted ("run.hotline");
  graph = load ("run.hotline", NULL);
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (strstr (graph->profile->functions[f].name, "javac"))
      g_assert_cmpint (graph->origins[f], ==, HL_ORIGIN_LIBRARY);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/java/reference", test_reference);
  g_test_add_data_func ("/java/ending/exit", "exit", test_ending);
  g_test_add_data_func ("/java/ending/exception", "throw", test_ending);
  g_test_add_data_func ("/java/ending/signal", "TERM", test_ending);
  g_test_add_func ("/java/ending/halt", test_halt);
  g_test_add_func ("/java/ending/emergency-copy", test_emergency_copy);
  g_test_add_func ("/java/several", test_several);
  g_test_add_func ("/java/sanitized-child", test_sanitized_child);
  g_test_add_func ("/java/findings", test_findings);
  g_test_add_func ("/java/unseen-time", test_unseen_time);
  g_test_add_func ("/java/files-as-programs", test_files_as_programs);
  return g_test_run ();
}
