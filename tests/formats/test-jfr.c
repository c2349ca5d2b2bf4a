/* Reads the recordings that programs/recording.py makes up. Those of a real JVM are compared with
 * the JDK's own reader in run/record/test-java.c. */

#include "support/hl-test.h"

#include "analysis/query/hl-name-parts.h"
#include "analysis/query/hl-origin.h"
#include "symbols/hl-java-sources.h"

#define MS G_GINT64_CONSTANT (1000000)
#define MAIN "demo.Shop.main(String[])"
#define SELL "demo.Shop$Till.sell(int, long[][], Map$Entry)"
#define SEARCH "java.util.ArrayList.contains(Object)"
#define HELPER "demo.Helper.<init>()"
#define PARSE "org.other.Parser.parse()"
#define MAKE "python3 \"$PROGRAMS/recording.py\" "

static HlCallGraph *
load (const char *name, const char *metric)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), name, NULL);

  return hl_test_load_file (path, NULL, metric);
}

static HlCallGraph *
make (const char *options, const char *metric)
{
  g_free (hl_test_run (MAKE "%s >r.jfr", options));
  return load ("r.jfr", metric);
}

static char *
make_bytes (const char *options, gsize *length)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "r.jfr", NULL);
  char *data;

  g_free (hl_test_run (MAKE "%s >r.jfr", options));
  g_assert_true (g_file_get_contents (path, &data, length, NULL));
  return data;
}

static gint64
get_total (const char *metric)
{
  g_autoptr (HlCallGraph) graph = load ("r.jfr", metric);

  return graph->total;
}

static const HlLocation *
find_location (const HlCallGraph *graph, const char *name)
{
  HlId function = hl_test_find_function (graph, name);
  const HlLocation *at = graph->profile->locations;

  while (at->function != function)
    at++;
  return at;
}

/* `file` is the end of the path, or NULL for none. */
static void
check_place (const HlCallGraph *graph, const char *name, const char *file, HlOrigin origin)
{
  const HlLocation *at = find_location (graph, name);
  const char *path = hl_profile_get_file (graph->profile, at->file);

  if (!file || !path || !g_str_has_suffix (path, file))
    g_assert_cmpstr (path, ==, file);
  g_assert_cmpint (graph->origins[at->function], ==, origin);
}

static void
test_events (gconstpointer options)
{
  static const char *const threads[] = { "größe", "🔥 16", "pooled", "🔥 8" };
  g_autoptr (HlCallGraph) graph = make (options, NULL);
  g_autoptr (HlCallGraph) blocked = load ("r.jfr", "blocked");
  const HlProfile *profile = graph->profile;

  /* Five samples of Java, one of a native method at work, and the pause after the start. */
  g_assert_cmpint (graph->total, ==, (50 + 20 + 7) * MS);
  hl_assert_costs (graph, SEARCH, 30 * MS, 30 * MS, HL_UNKNOWN);
  hl_assert_costs (graph, SELL, 0, 30 * MS, HL_UNKNOWN);
  hl_assert_costs (graph, MAIN, 0, 60 * MS, HL_UNKNOWN);
  hl_assert_costs (graph, HL_BROKEN_STACK, 0, 10 * MS, HL_UNKNOWN);
  hl_assert_costs (graph, HL_GARBAGE_COLLECTOR, 7 * MS, 7 * MS, HL_UNKNOWN);
  g_assert_cmpint (get_total ("samples"), ==, 6);
  g_assert_cmpint (get_total ("samples:native"), ==, 2);
  hl_assert_costs (blocked, "(parked)", 4 * MS, 4 * MS, HL_UNKNOWN);
  g_assert_cmpuint (
      hl_profile_find_sample_counts (profile, hl_profile_find_metric (profile, "blocked")), ==,
      HL_NONE);
  g_assert_cmpint (get_total ("allocated"), ==, 4096);

  g_assert_cmpuint (find_location (graph, SELL)->line, ==, 5);
  g_assert_true (find_location (graph, SEARCH)->is_inlined);
  g_assert_false (find_location (graph, SELL)->is_inlined);
  for (HlId f = 0; f < profile->n_functions; f++)
    g_assert_null (strstr (profile->functions[f].name, "Lambda"));

  g_assert_cmpuint (profile->n_threads, ==, G_N_ELEMENTS (threads));
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_assert_cmpstr (profile->threads[i].name, ==, threads[i]);
  g_assert_cmpint (profile->end_ns - profile->start_ns, ==, 98 * MS);
  g_assert_cmpuint (profile->n_notes, ==, 0);
}

static void
test_other_samplers (void)
{
  g_autoptr (HlCallGraph) cpu = make ("cpu", NULL);
  g_autoptr (HlCallGraph) async = make ("async", NULL);
  g_autoptr (HlCallGraph) crowded = make ("crowded", NULL);
  g_autoptr (HlCallGraph) untimed = make ("untimed", NULL);

  g_assert_cmpint (cpu->total, ==, (3 + 7) * MS);
  hl_test_check_note (cpu->profile, HL_NOTE_MISSING, "lost 2 samples");
  hl_assert_costs (async, "Heap::sweep()", 2 * MS, 2 * MS, HL_UNKNOWN);
  check_place (async, "Heap::sweep()", NULL, HL_ORIGIN_LIBRARY);
  hl_test_check_note (crowded->profile, HL_NOTE_MISSING, "at most five");
  g_assert_cmpint (untimed->total, ==, 6);
  g_assert_cmpuint (hl_profile_find_metric (untimed->profile, "time"), ==, HL_NONE);
}

static void
test_chunks (void)
{
  g_autoptr (HlCallGraph) both = NULL;
  g_autoptr (HlCallGraph) cut = NULL;
  g_autoptr (HlCallGraph) unfinished = make ("unfinished", "samples");

  g_assert_cmpint (unfinished->total, ==, 6);
  hl_test_check_note (unfinished->profile, HL_NOTE_PARTIAL, "had not finished");

  /* The second chunk has other constants under the same keys, and no settings of its own. */
  g_free (
      hl_test_run ("(" MAKE "; " MAKE "plain untimed kotlin) >2.jfr; head -c -9 2.jfr >cut.jfr"));
  both = load ("2.jfr", NULL);
  hl_assert_costs (both, SEARCH, 60 * MS, 60 * MS, HL_UNKNOWN);
  hl_assert_costs (both, MAIN, 0, 60 * MS, HL_UNKNOWN);
  cut = load ("cut.jfr", "samples");
  g_assert_cmpint (cut->total, ==, 6);
  hl_test_check_note (cut->profile, HL_NOTE_PARTIAL, "cut short");
}

static void
test_damage (gconstpointer options)
{
  gsize length;
  g_autofree char *data = make_bytes (options, &length);

  hl_test_damage (data, length, NULL);
  hl_test_check_refused (data, 100, "cut short");
  data[5] = 0;
  hl_test_check_refused (data, length, "Version 0.1");
}

static void
test_without_sources (void)
{
  g_autoptr (HlCallGraph) java = make ("", NULL);
  g_autoptr (HlCallGraph) kotlin = make ("kotlin", NULL);

  check_place (java, SELL, "demo/Shop.java", HL_ORIGIN_USER);
  check_place (java, HELPER, NULL, HL_ORIGIN_USER);
  check_place (java, SEARCH, NULL, HL_ORIGIN_LIBRARY);
  g_assert_cmpuint (kotlin->profile->n_files, ==, 0);
}

static void
test_in_project (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *name = hl_shorten_name (HELPER);

  g_free (hl_test_run ("mkdir -p target src/main/java/demo && " MAKE ">target/r.jfr"));
  g_free (hl_test_write_file ("src/main/java/demo/Shop.java",
                              "package demo;\r\npublic class Shop {\r\n\r\n class Till {\r\n }\r\n"
                              "}\r\nclass Helper {}\r\n"));
  graph = load ("target/r.jfr", NULL);
  check_place (graph, SELL, "/src/main/java/demo/Shop.java", HL_ORIGIN_USER);
  check_place (graph, HELPER, "/src/main/java/demo/Shop.java", HL_ORIGIN_USER);
  check_place (graph, PARSE, NULL, HL_ORIGIN_LIBRARY);
  /* Its line is 9, and the file has 7. */
  g_assert_cmpuint (find_location (graph, HELPER)->line, ==, 0);
  g_assert_cmpstr (name, ==, "demo.Helper.<init>");
  hl_test_check_output (
      "\"$HOTLINE_CLI\" export --to hotline --with-source -o r.hotline target/r.jfr 2>&1 && "
      "rm -r src && \"$HOTLINE_CLI\" annotate '" SELL "' r.hotline 2>&1",
      "class Till");
}

static void
test_finding_sources (void)
{
  static const char *const files[][2] = {
    { "A.java", "/* class B */ // class C\nclass A { String s = \"}class D\"; char c = '}';\n"
                "class Inner {} }\n@Uses (E.class) enum F {}" },
    { "Script.java", "void main () {}" },
    { "src/main/kotlin/k/util.kt", "package k\ndata class Point (val x: Int)\nfun f () = 1" },
    { "src/main/scala/a/b/All.scala", "package a\npackage b\nobject Solver" },
    { "one/Twin.java", "class Twin {}" },
    { "two/Twin.java", "class Twin {}" },
    { "old/A.java", "class A {}" },
  };
  static const char *const classes[][2] = {
    { "A$Inner", "A.java" },
    { "F", "A.java" },
    { "Script", "Script.java" },
    { "k/Point", "src/main/kotlin/k/util.kt" },
    { "k/UtilKt$f$1", "src/main/kotlin/k/util.kt" },
    { "a/b/Solver$", "src/main/scala/a/b/All.scala" },
    { "B" },
    { "C" },
    { "D" },
    { "Inner" },
    { "other/A" },
    { "A$$Proxy1" },
    { "Twin" },
  };
  const char *folder = hl_test_get_folder ();
  g_autoptr (HlJavaSources) sources = NULL;

  g_free (hl_test_run ("mkdir -p one two old src/main/kotlin/k src/main/scala/a/b"));
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_free (hl_test_write_file (files[i][0], files[i][1]));
  sources = hl_java_sources_new ((const char *[]){ folder, NULL }, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    {
      guint32 n_lines;
      g_autofree char *path = hl_java_sources_find (sources, classes[i][0], &n_lines);

      g_assert_cmpstr (path ? path + strlen (folder) + 1 : NULL, ==, classes[i][1]);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/jfr/events/compressed", "", test_events);
  g_test_add_data_func ("/jfr/events/plain", "plain", test_events);
  g_test_add_func ("/jfr/other-samplers", test_other_samplers);
  g_test_add_func ("/jfr/chunks", test_chunks);
  g_test_add_data_func ("/jfr/damage/compressed", "cpu", test_damage);
  g_test_add_data_func ("/jfr/damage/plain", "plain", test_damage);
  g_test_add_func ("/jfr/without-sources", test_without_sources);
  g_test_add_func ("/jfr/in-project", test_in_project);
  g_test_add_func ("/jfr/finding-sources", test_finding_sources);
  return g_test_run ();
}
