/* The reader of gmon.out, compared with gprof on real programs, and on records built by hand. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"
#include "symbols/hl-demangle.h"

#define SAMPLE_NS 10000000
#define BUILD "gcc -g -pg \"$PROGRAMS/calls.c\""

static char *
get_path (const char *name)
{
  return g_build_filename (hl_test_get_folder (), name, NULL);
}

static HlCallGraph *
load (void)
{
  g_autofree char *path = get_path ("gmon.out");

  return hl_test_load_file (path, NULL, NULL);
}

static const HlFunctionCost *
get_cost (const HlCallGraph *graph, const char *name)
{
  return &graph->costs[hl_test_find_function (graph, name)];
}

static void
check_lines (const HlCallGraph *graph)
{
  HlId spin = hl_test_find_function (graph, "spin");
  HlId file = graph->profile->functions[spin].file;
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, file, NULL);
  const HlLine *site = hl_lines_find (lines, file, hl_test_find_line ("calls.c", "six calls"));
  const HlLine *hot = hl_lines_find (lines, file, hl_test_find_line ("calls.c", "the hot line"));

  g_assert_true (g_str_has_suffix (graph->profile->files[file], "/calls.c"));
  g_assert_cmpint (hot->self, >, 0);
  g_assert_cmpuint (site->n_calls, ==, 1);
  g_assert_cmpuint (site->calls[0].call.function, ==, spin);
  g_assert_cmpint (site->calls[0].call.calls, ==, 6);
  g_assert_true (site->is_estimated);
}

static void
test_against_gprof (gconstpointer flags)
{
  static const char *const names[] = { "spin", "ping", "pong", "often", "count_down" };
  g_autofree char *text = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCallGraph) reference = NULL;

  if (strstr (flags, "-m32")
      && !hl_test_needs_command (
          "echo 'int main (void) {}' | gcc -m32 -pg -x c - -o empty && ./empty"))
    return;
  text =
      hl_test_run (BUILD " %s -o calls && ./calls 4000000 && gprof -b calls", (const char *) flags);
  reference = hl_test_load_text (text, NULL);
  graph = load ();

  /* gprof's own rounding adds up to 0.2%, and it prints whole samples. */
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const HlFunctionCost *cost = get_cost (graph, names[i]);
      const HlFunctionCost *wanted = get_cost (reference, names[i]);

      g_assert_cmpint (cost->calls, ==, wanted->calls);
      g_assert_cmpint (cost->is_in_cycle, ==, wanted->is_in_cycle);
      g_assert_cmpint (ABS (cost->self - wanted->self), <=, SAMPLE_NS + graph->total / 100);
      g_assert_cmpint (ABS (cost->total - wanted->total), <=, 2 * SAMPLE_NS + graph->total / 100);
    }
  g_assert_true (get_cost (graph, "often")->is_estimated);
  check_lines (graph);
}

static void
test_languages (void)
{
  static const struct
  {
    const char *command;
    const char *function;
  } builds[] = {
    { .command = "g++ -g -pg \"$PROGRAMS/names.cc\"",
      .function = "shapes::Grid<unsigned long, 3>::operator()(int, char const*) const" },
    { .command = "gfortran -g -pg \"$PROGRAMS/names.f90\"", .function = "solver::relax" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (builds); i++)
    {
      g_autoptr (HlCallGraph) graph = NULL;

      g_free (hl_test_run ("%s && ./a.out", builds[i].command));
      graph = load ();
      g_assert_cmpint (get_cost (graph, builds[i].function)->calls, ==, 2);
    }
}

static void
test_clones (void)
{
  static const struct
  {
    const char *symbol;
    const char *name; /* NULL if the symbol needs no decoding */
  } names[] = {
    { .symbol = "crunch.constprop.0.isra.0", .name = "crunch" },
    { .symbol = "_Z1fi.cold", .name = "f(int)" },
    { .symbol = "g.part.3", .name = "g" },
    { .symbol = "memcpy@@GLIBC_2.14", .name = "memcpy" },
    { .symbol = "_Z1fi@plt", .name = "f(int)@plt" },
    { .symbol = "main.colder", .name = NULL },
    { .symbol = "Map[@@iterator]", .name = NULL },
    { .symbol = "f /node_modules/@Scope/a.js", .name = NULL },
  };
  g_autoptr (HlCallGraph) graph = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *name = hl_demangle (names[i].symbol);

      g_assert_cmpstr (name, ==, names[i].name);
    }

  /* gprof itself gives the calls of a clone's symbol to its neighbour. */
  g_free (hl_test_run (BUILD " && objcopy --redefine-sym spin=spin.isra.0 a.out && ./a.out"));
  graph = load ();
  g_assert_cmpint (get_cost (graph, "spin")->calls, ==, 10);
}

static void
check_refused (const char *program, HlError code, const char *cause)
{
  g_autofree char *path = get_path ("gmon.out");
  g_autofree char *executable = program ? get_path (program) : NULL;
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) error = NULL;

  g_assert_null (
      hl_load_file (file, &(HlLoadOptions){ .executable = executable }, NULL, NULL, &error));
  g_assert_error (error, HL_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, path));
  g_assert_nonnull (strstr (error->message, cause));
}

static void
test_finding_the_program (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  g_free (hl_test_run ("mkdir bin && " BUILD " -o bin/calls && bin/calls && " BUILD
                       " -O1 -o rebuilt && strip bin/calls -o stripped && mkfifo pipe"));
  check_refused (NULL, HL_ERROR_NEEDS_EXECUTABLE, "none beside it fits");
  check_refused ("rebuilt", HL_ERROR_WRONG_EXECUTABLE, "was not written by");
  check_refused ("stripped", HL_ERROR_WRONG_EXECUTABLE, "is stripped");
  check_refused ("gmon.out", HL_ERROR_WRONG_EXECUTABLE, "is no ELF program");
  check_refused ("absent", HL_ERROR_WRONG_EXECUTABLE, "Cannot open");

  g_free (hl_test_run ("cp bin/calls calls && cp calls copy"));
  graph = load ();
  g_assert_cmpint (get_cost (graph, "spin")->calls, ==, 10);

  g_free (hl_test_run (BUILD " -Dspin=turn -o twin"));
  check_refused (NULL, HL_ERROR_NEEDS_EXECUTABLE, "More than one program");
}

static void
put (GString *out, guint64 value, guint size, gboolean is_big_endian)
{
  for (guint i = 0; i < size; i++)
    g_string_append_c (out, value >> 8 * (is_big_endian ? size - 1 - i : i));
}

static guint64
find_address (const char *symbol)
{
  g_autofree char *row = hl_test_run ("nm a.out | grep ' %s$'", symbol);

  return g_ascii_strtoull (row, NULL, 16);
}

/* One bin of 4 bytes, of which 1 is in spin() and 3 are in ping(), at 1,000 samples a second. */
static void
put_histogram (GString *out, guint count, const char *dimension, gboolean is_big_endian)
{
  guint64 low = find_address ("ping") - 1;
  char name[16] = "";

  put (out, 0, 1, is_big_endian);
  put (out, low, sizeof (gpointer), is_big_endian);
  put (out, low + 4, sizeof (gpointer), is_big_endian);
  put (out, 1, 4, is_big_endian);
  put (out, 1000, 4, is_big_endian);
  g_strlcpy (name, dimension, sizeof name);
  name[sizeof name - 1] = dimension[0];
  g_string_append_len (out, name, sizeof name);
  put (out, count, 2, is_big_endian);
}

static void
test_records (void)
{
  g_autofree char *path = get_path ("gmon.out");

  g_free (hl_test_run (BUILD));
  for (guint form = 0; form < 4; form++)
    {
      gboolean is_big_endian = form & 1;
      gboolean has_wide_count = form >= 2;
      g_autoptr (GString) out = g_string_new ("gmon");
      g_autoptr (HlCallGraph) graph = NULL;
      g_autofree char *functions = NULL;

      put (out, 1, 4, is_big_endian);
      g_string_append_len (out, (char[12]){ 0 }, 12);
      put_histogram (out, 60000, "seconds", is_big_endian);
      /* Counts of blocks, as gprof or as glibc writes them. */
      put (out, 2, 1, is_big_endian);
      put (out, 1, has_wide_count ? sizeof (gpointer) : 4, is_big_endian);
      put (out, find_address ("spin"), sizeof (gpointer), is_big_endian);
      put (out, 77, sizeof (gpointer), is_big_endian);
      put_histogram (out, 20000, "seconds", is_big_endian);

      g_assert_true (g_file_set_contents (path, out->str, out->len, NULL));
      graph = load ();
      functions = hl_test_describe (graph);
      g_assert_cmpstr (functions, ==, "ping=60.0 s/-/-; spin=20.0 s/-/-");
      g_assert_false (hl_profile_is_partial (graph->profile));
    }
}

static void
test_dimensions (void)
{
  static const struct
  {
    const char *dimension;
    const char *metric;
    HlUnit unit;
    gint64 total;
  } cases[] = {
    { .dimension = "Mcycles", .metric = "cycles", .unit = HL_UNIT_COUNT, .total = 8000000 },
    { .dimension = "i-cache misses",
      .metric = "i-cache misses/1000000",
      .unit = HL_UNIT_COUNT,
      .total = 8000000 },
    { .dimension = "usec", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .total = 8000 },
    { .dimension = "", .metric = "time", .unit = HL_UNIT_NANOSECONDS, .total = 8000000000 },
  };
  g_autofree char *path = get_path ("gmon.out");

  g_free (hl_test_run (BUILD));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) out = g_string_new ("gmon");
      g_autoptr (HlCallGraph) graph = NULL;

      put (out, 1, 4, FALSE);
      g_string_append_len (out, (char[12]){ 0 }, 12);
      put_histogram (out, 6000, cases[i].dimension, FALSE);
      put_histogram (out, 2000, cases[i].dimension, FALSE);
      g_assert_true (g_file_set_contents (path, out->str, out->len, NULL));
      graph = load ();
      g_assert_cmpstr (graph->profile->metrics[graph->metric].name, ==, cases[i].metric);
      g_assert_cmpint (graph->unit, ==, cases[i].unit);
      g_assert_cmpint (graph->total, ==, cases[i].total);
    }
}

static void
test_damage (void)
{
  g_autofree char *path = get_path ("gmon.out");
  g_autofree char *program = get_path ("a.out");
  g_autofree char *data = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  gsize length;

  g_free (hl_test_run (BUILD " && ./a.out 500000"));
  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  hl_test_damage (data, length, &(HlLoadOptions){ .executable = program });
  hl_test_check_refused (data, 25, "Byte 25: The file ends");

  g_free (hl_test_run ("truncate -s -3 gmon.out"));
  graph = load ();
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "at byte");
  g_assert_cmpuint (graph->profile->n_arcs, >, 0);
}

static void
test_threads (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  g_free (hl_test_run (BUILD " -static -pthread -Wl,-u,pthread_create && ./a.out"));
  graph = load ();
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "threads");
}

static void
test_own_library (gconstpointer flags)
{
  g_autoptr (HlCallGraph) graph = NULL;

  g_free (hl_test_write_file ("l.c", "void outside (void) {}\n"));
  g_free (hl_test_write_file ("p.c", "void outside (void);\nvoid inside (void) { outside (); }\n"
                                     "int main (void) { inside (); inside (); }\n"));
  g_free (
      hl_test_run ("gcc -pg -shared -fPIC l.c -o libl.so && gcc -g -pg %s p.c ./libl.so && ./a.out",
                   (const char *) flags));
  graph = load ();
  g_assert_cmpint (get_cost (graph, "inside")->calls, ==, 2);
}

static void
test_gold (void)
{
  if (!hl_test_needs_program ("ld.gold"))
    return;
  g_free (
      hl_test_write_file ("p.c", "void step (void) {}\nint main (void) { step (); step (); }\n"));
  hl_test_check_output (
      "gcc -pg -fuse-ld=gold p.c -o p && ./p && $HOTLINE_CLI report --format json "
      "--exe p gmon.out | jq -j '.functions[] | .name, \"=\", .calls'",
      "step=2");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/gmon/against-gprof/pie", "-fPIE -pie", test_against_gprof);
  g_test_add_data_func ("/gmon/against-gprof/fixed", "-no-pie -gdwarf-4", test_against_gprof);
  g_test_add_data_func ("/gmon/against-gprof/static", "-static", test_against_gprof);
  g_test_add_data_func ("/gmon/against-gprof/32-bit", "-m32", test_against_gprof);
  g_test_add_func ("/gmon/languages", test_languages);
  g_test_add_func ("/gmon/clones", test_clones);
  g_test_add_func ("/gmon/finding-the-program", test_finding_the_program);
  g_test_add_func ("/gmon/records", test_records);
  g_test_add_func ("/gmon/dimensions", test_dimensions);
  g_test_add_func ("/gmon/damage", test_damage);
  g_test_add_data_func ("/gmon/own-library/pie", "-fPIE -pie", test_own_library);
  g_test_add_data_func ("/gmon/own-library/fixed", "-no-pie", test_own_library);
  g_test_add_func ("/gmon/threads", test_threads);
  g_test_add_func ("/gmon/gold", test_gold);
  return g_test_run ();
}
