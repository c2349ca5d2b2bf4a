/* The plugin for MATLAB and Octave. libmatio writes profiles in MATLAB's layout, and Octave its
 * own.
 */

#include "support/hl-test.h"

#include <matio.h>

#include "analysis/graph/hl-lines.h"

#define MS G_GINT64_CONSTANT (1000000)
#define OCTAVE "octave-cli --norc --quiet"

typedef struct
{
  const char *name;
  const char *file;
  double calls;
  double total;
  double children[3][3]; /* index, calls and time; an index of 0 ends them */
  double lines[4][3];    /* number, hits and time; a number of 0 ends them */
} Function;

/* As in MATLAB's files, a call back into a running function has no time. */
static const Function functions[] = {
  { .name = "main",
    .file = "main.m",
    .calls = 1,
    .total = 1.000,
    .children = { { 2, 10, 0.300 }, { 3, 1, 0.200 } },
    .lines = { { 2, 10, 0.310 }, { 3, 10, 0.400 }, { 4, 1, 0.280 } } },
  { .name = "main>wälk",
    .file = "main.m",
    .calls = 30,
    .total = 0.300,
    .children = { { 2, 20, 0 } },
    .lines = { { 7, 30, 0.250 }, { 8, 20, 0.050 } } },
  { .name = "solve",
    .file = "C:\\MATLAB\\R2024a\\toolbox\\solve.mexw64",
    .calls = 1,
    .total = 0.2 },
};

static matvar_t *
new_number (double value)
{
  return Mat_VarCreate (NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){ 1, 1 }, &value, 0);
}

static matvar_t *
new_text (const char *text)
{
  glong length;
  g_autofree gunichar2 *units = g_utf8_to_utf16 (text, -1, NULL, &length, NULL);

  return Mat_VarCreate (NULL, MAT_C_CHAR, MAT_T_UINT16, 2, (size_t[]){ 1, length }, units, 0);
}

static matvar_t *
new_structs (const char *name, size_t length, const char *field_names)
{
  g_auto (GStrv) fields = g_strsplit (field_names, " ", -1);

  return Mat_VarCreateStruct (name, 2, (size_t[]){ length, 1 }, (const char **) fields,
                              g_strv_length (fields));
}

static void
set (matvar_t *structs, size_t index, const char *field, matvar_t *value)
{
  Mat_VarFree (Mat_VarSetStructFieldByName (structs, field, index, value));
}

static matvar_t *
new_children (const Function *function)
{
  size_t n = 0;
  matvar_t *children;

  while (function->children[n][0] != 0)
    n++;
  children = new_structs (NULL, n, "Index NumCalls TotalTime");
  for (size_t i = 0; i < n; i++)
    for (size_t field = 0; field < 3; field++)
      Mat_VarSetStructFieldByIndex (children, field, i, new_number (function->children[i][field]));
  return children;
}

static matvar_t *
new_lines (const Function *function)
{
  double columns[sizeof function->lines / sizeof (double)] = { 0 };
  size_t n = 0;

  while (function->lines[n][0] != 0)
    n++;
  for (size_t i = 0; i < 3 * n; i++)
    columns[i] = function->lines[i % n][i / n];
  return Mat_VarCreate (NULL, MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){ n, 3 }, columns, 0);
}

static matvar_t *
new_profile (const char *name, const Function *rows, size_t n_rows)
{
  matvar_t *profile = new_structs (name, 1, "FunctionTable Name");
  matvar_t *table =
      new_structs (NULL, n_rows, "FunctionName FileName Children ExecutedLines NumCalls TotalTime");

  for (size_t i = 0; i < n_rows; i++)
    {
      set (table, i, "FunctionName", new_text (rows[i].name));
      set (table, i, "FileName", new_text (rows[i].file));
      set (table, i, "Children", new_children (&rows[i]));
      set (table, i, "ExecutedLines", new_lines (&rows[i]));
      set (table, i, "NumCalls", new_number (rows[i].calls));
      set (table, i, "TotalTime", new_number (rows[i].total));
    }
  set (profile, 0, "FunctionTable", table);
  set (profile, 0, "Name", new_text ("MATLAB"));
  return profile;
}

/* `version` is as in `save -v7`. Frees the variables, of which the second may be NULL. */
static char *
save (const char *version, matvar_t *first, matvar_t *second)
{
  char *path = g_build_filename (hl_test_get_folder (), "profile.mat", NULL);
  mat_t *file =
      Mat_CreateVer (path, NULL, g_str_equal (version, "7.3") ? MAT_FT_MAT73 : MAT_FT_MAT5);
  enum matio_compression packing =
      g_str_equal (version, "7") ? MAT_COMPRESSION_ZLIB : MAT_COMPRESSION_NONE;

  g_assert_nonnull (file);
  g_assert_cmpint (Mat_VarWrite (file, first, packing), ==, 0);
  g_assert_cmpint (second ? Mat_VarWrite (file, second, packing) : 0, ==, 0);
  Mat_Close (file);
  Mat_VarFree (first);
  Mat_VarFree (second);
  return path;
}

static matvar_t *
new_other_variable (void)
{
  matvar_t *other = new_structs ("options", 1, "size");

  set (other, 0, "size", new_number (3));
  return other;
}

static char *
save_example (const char *version)
{
  return save (version, new_other_variable (),
               new_profile ("any_name", functions, G_N_ELEMENTS (functions)));
}

/* Lists each line as "NUMBER=self/total", in milliseconds, with the names of its callees. */
static void
check_lines (const HlCallGraph *graph, const char *function, const char *wanted)
{
  g_autoptr (HlLines) lines =
      hl_lines_new (graph, hl_test_find_function (graph, function), HL_NONE, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (const HlLine *line = lines->lines; line < lines->lines + lines->n_lines; line++)
    {
      g_string_append_printf (text, "%u=%g/%g ", line->line, (double) line->self / MS,
                              (double) line->total / MS);
      g_assert_false (line->is_estimated);
      for (const HlLineCall *call = line->calls; call < line->calls + line->n_calls; call++)
        {
          g_string_append_printf (text, "%s ", graph->profile->functions[call->call.function].name);
          g_assert_true (call->call.is_estimated && lines->has_estimated_self_costs);
        }
    }
  g_assert_cmpstr (g_strchomp (text->str), ==, wanted);
}

static void
test_matlab (gconstpointer version)
{
  g_autofree char *path = save_example (version);
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);
  g_autoptr (HlCallGraph) hits = hl_test_load_file (path, NULL, "hits");
  g_autoptr (GArray) callers =
      hl_call_graph_list_callers (graph, hl_test_find_function (graph, "main>wälk"));

  hl_assert_costs (graph, "main", 500 * MS, 1000 * MS, 1);
  hl_assert_costs (graph, "main>wälk", 300 * MS, 300 * MS, 30);
  hl_assert_costs (graph, "solve", 200 * MS, 200 * MS, 1);
  g_assert_cmpint (g_array_index (callers, HlCall, 0).calls, ==, 10);
  g_assert_cmpint (g_array_index (callers, HlCall, 1).calls, ==, 20);
  g_assert_cmpint (graph->origins[hl_test_find_function (graph, "solve")], ==, HL_ORIGIN_LIBRARY);
  g_assert_cmpuint (graph->profile->n_files, ==, 1);
  g_assert_cmpint (hits->total, ==, 71);
  check_lines (graph, "main", "2=10/310 main>wälk 3=400/400 4=80/280 solve");
  check_lines (graph, "main>wälk", "7=250/250 8=50/50");

  /* A pipe needs a temporary file, which must not stay. */
  hl_test_check_output ("mkdir tmp; gzip < profile.mat | TMPDIR=$PWD/tmp \"$HOTLINE_CLI\" report -"
                        " 2>&1 && rmdir tmp",
                        "time: 1.00 s");
}

/* The source outweighs the figures, which would suggest line 4 for solve. */
static void
test_source (void)
{
  g_autofree char *source =
      hl_test_write_file ("main.m", "function main\nresolve();\nx = solve(y);\n");
  g_autofree char *path = save_example ("7");
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);

  check_lines (graph, "main", "2=10/310 main>wälk 3=200/400 solve 4=280/280");
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "which line makes which call");
}

/* Wherever the calls go, the figures of functions and the totals of lines are the file's. */
static void
test_random_figures (void)
{
  for (guint round = 0; round < 25; round++)
    {
      Function rows[3] = { functions[0], functions[2], functions[2] };
      g_autofree char *path = NULL;
      g_autoptr (HlCallGraph) graph = NULL;
      g_autoptr (HlLines) lines = NULL;
      gint64 line_ms[3], child_ms[2], total_ms = 0;

      for (guint i = 0; i < 3; i++)
        {
          total_ms += line_ms[i] = g_test_rand_int_range (2, 500);
          rows[0].lines[i][2] = (double) line_ms[i] / 1000;
        }
      rows[0].total = (double) total_ms / 1000;
      rows[1].name = "other";
      for (guint i = 0; i < 2; i++)
        {
          child_ms[i] = g_test_rand_int_range (1, (gint32) total_ms / 2);
          rows[i + 1].total = rows[0].children[i][2] = (double) child_ms[i] / 1000;
        }
      g_free (hl_test_write_file ("main.m", round % 2 ? "\nsolve\nother+solve\nother\n" : ""));
      path = save ("6", new_profile ("p", rows, 3), NULL);
      graph = hl_test_load_file (path, NULL, NULL);
      hl_assert_costs (graph, "main", (total_ms - child_ms[0] - child_ms[1]) * MS, total_ms * MS,
                       1);
      lines = hl_lines_new (graph, hl_test_find_function (graph, "main"), HL_NONE, NULL);
      for (guint i = 0; i < 3; i++)
        g_assert_cmpint (lines->lines[i].total, ==, line_ms[i] * MS);
    }
}

static void
test_method (void)
{
  Function method = { .name = "Shape.Shape>Shape.get.area", .file = "", .calls = 2, .total = 1 };
  g_autofree char *path = save ("7", new_profile ("p", &method, 1), NULL);
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);

  hl_assert_costs (graph, "Shape.get.area", 1000 * MS, 1000 * MS, 2);
}

static void
test_several (void)
{
  g_autofree char *path =
      save ("7", new_profile ("before", &functions[2], 1), new_profile ("after", functions, 3));
  g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);

  g_assert_cmpint (graph->total, ==, 200 * MS);
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "the first, in the variable “before”");
}

/* Frees `path`. */
static void
check_refused (char *path, const char *cause)
{
  g_autofree char *data = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  hl_test_check_refused (data, (gssize) length, cause);
  g_free (path);
}

static void
test_refusals (void)
{
  Function negative = { .name = "f", .file = "", .total = -1 };

  check_refused (save ("7", new_other_variable (), NULL), "None of its variables is a profile");
  check_refused (save ("7", new_profile ("p", functions, 2), NULL), "FunctionTable(1).Children is");
  check_refused (save ("7", new_profile ("p", &negative, 1), NULL),
                 "FunctionTable(1).TotalTime is");
}

static void
test_cut (gconstpointer version)
{
  g_autofree char *path = save_example (version);
  g_autofree char *data = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  for (gsize n_missing = 1; n_missing < length / 2; n_missing *= 3)
    hl_test_check_refused (data, (gssize) (length - n_missing), "cut short or damaged");
}

static void
test_mutated (gconstpointer version)
{
  g_autofree char *path = save_example (version);
  g_autofree char *data = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (path, &data, &length, NULL));
  for (guint round = 0; round < 25; round++)
    {
      g_autofree char *mutant = g_memdup2 (data, length);
      g_autoptr (GError) error = NULL;
      g_autoptr (HlProfile) profile = NULL;

      mutant[g_test_rand_int_range (128, (gint32) length)] ^= (char) (1 << round % 7);
      profile = hl_test_try_load (mutant, (gssize) length, &error);
      g_assert_true ((profile == NULL) == (error != NULL));
      if (profile)
        hl_call_graph_unref (hl_test_analyse (profile, NULL));
    }
}

/* The heading of a cell array in a file of version 5. */
static void
append_cells (GByteArray *file, guint32 n_rows, guint32 n_bytes)
{
  const guint32 words[] = { MAT_T_MATRIX, n_bytes, MAT_T_UINT32, 8, MAT_C_CELL, 0,
                            MAT_T_INT32,  8,       n_rows,       1, MAT_T_INT8, 0 };

  g_byte_array_append (file, (const guint8 *) words, sizeof words);
}

static GByteArray *
new_file_heading (void)
{
  g_autofree char *text = g_strdup_printf ("%-124s", "MATLAB 5.0 MAT-file");
  const guint16 version_and_order[] = { 0x100, 'M' << 8 | 'I' };

  return g_byte_array_append (g_byte_array_new_take ((guint8 *) g_steal_pointer (&text), 124),
                              (const guint8 *) version_and_order, sizeof version_and_order);
}

/* These load in the test's own process, which they would end if libmatio ran in it. */
static void
test_hostile (void)
{
  const guint32 depth = 200000, heading_bytes = 48;
  g_autoptr (GByteArray) deep = new_file_heading ();
  g_autoptr (GByteArray) huge = new_file_heading ();

  for (guint32 level = depth; level > 0; level--)
    append_cells (deep, level > 1, level * heading_bytes - 8);
  hl_test_check_refused ((char *) deep->data, deep->len, "libmatio cannot read it");
  append_cells (huge, G_MAXINT32, heading_bytes - 8);
  hl_test_check_refused ((char *) huge->data, huge->len, "libmatio cannot read it");
}

/* Also finds a function that is not listed, as it was too quick for Octave's clock. */
static const HlFunctionCost *
find_cost (const HlCallGraph *graph, const char *name)
{
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (g_str_equal (graph->profile->functions[f].name, name))
      return &graph->costs[f];
  g_error ("No function is named %s", name);
}

static void
test_octave (void)
{
  static const char script[] =
      "1;\n"
      "function r = fib (n) if n < 2 r = n; else r = fib (n - 1) + fib (n - 2); end end\n"
      "profile on; fib (12); num2str (magic (9)); profile off; p = profile ('info');\n"
      "other = {1, 'a'}; table = p.FunctionTable;\n"
      "save -v6 v6.mat other p; save -v7 v7.mat; save -v7 table.mat table;\n"
      "save ('-v7', 'fields.mat', '-struct', 'p');\n"
      "save text.mat p; save -binary binary.mat p; save -hdf5 hdf5.mat other;\n"
      "profshow (p, 1000);\n";
  static const char *const names[] = { "v6.mat", "v7.mat", "fields.mat", "table.mat" };
  g_autoptr (GRegex) row =
      g_regex_new ("^ *\\d+ +(.+?) +R? +([\\d.]+) +([\\d.]+) +(\\d+)$", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *shown = NULL;

  if (!hl_test_needs_command (OCTAVE " --eval 'profile on'"))
    return;
  g_free (hl_test_write_file ("script.m", script));
  shown = hl_test_run (OCTAVE " script.m 2>/dev/null");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path = g_build_filename (hl_test_get_folder (), names[i], NULL);
      g_autoptr (HlCallGraph) graph = hl_test_load_file (path, NULL, NULL);
      const HlFunctionCost *fib = &graph->costs[hl_test_find_function (graph, "fib")];
      g_autoptr (GMatchInfo) match = NULL;
      guint n_rows = 0;

      for (g_regex_match (row, shown, 0, &match); g_match_info_matches (match);
           g_match_info_next (match, NULL), n_rows++)
        {
          g_auto (GStrv) cells = g_match_info_fetch_all (match);
          const HlFunctionCost *cost = find_cost (graph, cells[1]);

          g_assert_cmpfloat_with_epsilon (cost->self / 1e9, g_ascii_strtod (cells[2], NULL), 6e-4);
          g_assert_cmpfloat_with_epsilon (100.0 * cost->self / graph->total,
                                          g_ascii_strtod (cells[3], NULL), 0.01);
          g_assert_cmpint (cost->calls, ==, g_ascii_strtoll (cells[4], NULL, 10));
        }
      g_assert_cmpuint (n_rows, ==, graph->profile->n_functions);
      if (g_str_equal (names[i], "table.mat"))
        g_assert_cmpint (fib->total, ==, HL_UNKNOWN);
      else
        g_assert_true (fib->self < fib->total && fib->total < graph->total);
    }
  hl_test_check_output ("! \"$HOTLINE_CLI\" report text.mat 2>&1", "own text format. Save");
  hl_test_check_output ("! \"$HOTLINE_CLI\" report binary.mat 2>&1", "save -v7");
  hl_test_check_output ("! \"$HOTLINE_CLI\" report hdf5.mat 2>&1", "save -v7");
}

int
main (int argc, char **argv)
{
  static const char *const versions[] = { "6", "7", "7.3" };

  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (versions); i++)
    {
      g_autofree char *matlab = g_strconcat ("/mat/matlab/", versions[i], NULL);
      g_autofree char *cut = g_strconcat ("/mat/cut/", versions[i], NULL);
      g_autofree char *mutated = g_strconcat ("/mat/mutated/", versions[i], NULL);

      g_test_add_data_func (matlab, versions[i], test_matlab);
      g_test_add_data_func (cut, versions[i], test_cut);
      g_test_add_data_func (mutated, versions[i], test_mutated);
    }
  g_test_add_func ("/mat/source", test_source);
  g_test_add_func ("/mat/random-figures", test_random_figures);
  g_test_add_func ("/mat/method", test_method);
  g_test_add_func ("/mat/several", test_several);
  g_test_add_func ("/mat/refusals", test_refusals);
  g_test_add_func ("/mat/hostile", test_hostile);
  g_test_add_func ("/mat/octave", test_octave);
  return g_test_run ();
}
