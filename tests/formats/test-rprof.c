/* The reader of Rprof's files: their variants, whose each function is, and R's own summary. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

#define PLAIN "sample.interval=20000\n"
#define LINES "line profiling: sample.interval=20000\n"
#define ALL "memory profiling: GC profiling: line profiling: sample.interval=10000\n"
#define RECORDED "#Hotline process 7\n#Hotline script /p/a.R\n#Hotline statement 3\n" LINES

static const HlTestCase cases[] = {
  { .name = "plain",
    .text = PLAIN "\"g\" \"f\" \n\"f\" \"g\" \"f\" \n\"f\" \n",
    .functions = "f=2/3/-; g=1/2/-",
    .metric = "samples" },
  { .name = "odd-names",
    .text = PLAIN "\"x[[\"a b\"]]\" \"my function\" \"[<-.data.frame\" \"größe\" \"1#2\" \n",
    .functions = "1#2=0/1/-; [<-.data.frame=0/1/-; größe=0/1/-; my function=0/1/-; "
                 "x[[\"a b\"]]=1/1/-",
    .metric = "samples" },
  { .name = "top-level",
    .text = LINES "#File 1: /p/a b.R\n1#2 \"f\" 1#9 \n1#10 \n",
    .functions = "a b.R=1/2/-; f=1/1/-",
    .metric = "samples" },
  { .name = "memory",
    .text = ALL ":10:10:100:0:\"f\" \n:11:12:50:9:\"<GC>\" \"f\" \n:5:5:57:0:\"f\" \n",
    .functions = "<GC>=24 B/24 B/-; f=7 B/31 B/-",
    .metric = "memory" },
  { .name = "appended",
    .text = PLAIN "\"f\" \n" ALL ":1:1:1:1:\"g\" \n" PLAIN "\"f\" \n",
    .functions = "f=40.0 ms/40.0 ms/-; g=10.0 ms/10.0 ms/-" },
  { .name = "recorded",
    .text = RECORDED "\"f\" \n\"cat\" \".hotline$mark\" \"<Anonymous>\" \n",
    .functions = "a.R=0/1/-; f=1/1/-",
    .metric = "samples" },
  { .name = "recorded-argument",
    .text = RECORDED "#File 1: \n\"table\" 1#2 \"factorial\" 1#2 \n\"gamma\" \"factorial\" 1#2 \n"
                     "1#2 \"f\" \"Reduce\" 1#2 \n",
    .functions = "a.R=0/3/-; f=1/1/-; factorial=0/1/-; gamma=1/1/-; Reduce=0/1/-; table=1/1/-",
    .metric = "samples" },
  { .name = "cut-in-name",
    .text = PLAIN "\"f\" \n\"g\" \"lon",
    .functions = "f=1/1/-",
    .metric = "samples",
    .damage = "ends within it" },
  { .name = "cut-in-line-number",
    .text = LINES "#File 1: a.R\n\"f\" \n\"g\" 1#1",
    .functions = "f=1/1/-",
    .metric = "samples",
    .damage = "ends within it" },
  { .name = "stray-text",
    .text = PLAIN "\"f\" \nError in f()\n\"f\" \n",
    .functions = "f=2/2/-",
    .metric = "samples",
    .damage = "Line 3" },
};

static HlId
find_file (const HlCallGraph *graph, const char *path)
{
  for (HlId file = 0; file < graph->profile->n_files; file++)
    if (g_str_equal (graph->profile->files[file], path))
      return file;
  g_error ("The profile has no file “%s”", path);
}

static gint64
get_line_total (const HlCallGraph *graph, const char *path, guint32 number)
{
  HlId file = find_file (graph, path);
  g_autoptr (HlLines) lines = hl_lines_new (graph, HL_NONE, file, NULL);
  const HlLine *line = hl_lines_find (lines, file, number);

  return line ? line->total : 0;
}

/* `path` is NULL for a function of a library. */
static void
check_owner (const HlCallGraph *graph, const char *name, const char *path)
{
  HlId f = hl_test_find_function (graph, name);

  g_assert_cmpstr (hl_profile_get_file (graph->profile, graph->profile->functions[f].file), ==,
                   path);
  g_assert_cmpint (graph->origins[f], ==, path ? HL_ORIGIN_USER : HL_ORIGIN_LIBRARY);
}

/* paste() and g() evaluate an argument that is written in f(), and h() is first seen while R
 * compiles it. */
static void
test_owners (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (LINES "#File 1: a.R\n#File 2: b.R\n"
                                                           "\"cmpfun\" \"h\" \n"
                                                           "\"sqrt\" 1#2 \"paste\" 1#2 \"f\" \n"
                                                           "1#3 \"g\" 1#3 \"f\" \n"
                                                           "2#5 \"g\" 1#3 \"f\" \n"
                                                           "2#8 \"h\" 2#8 \"h\" \n",
                                                     "samples");

  check_owner (graph, "paste", NULL);
  check_owner (graph, "sqrt", NULL);
  check_owner (graph, "f", "a.R");
  check_owner (graph, "g", "b.R");
  check_owner (graph, "h", "b.R");
  g_assert_cmpint (get_line_total (graph, "a.R", 3), ==, 2);
}

static void
test_runs_number_files_anew (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      LINES "#File 1: a.R\n1#2 \"f\" \n" LINES "#File 1: b.R\n1#2 \"g\" \n", "samples");

  check_owner (graph, "f", "a.R");
  check_owner (graph, "g", "b.R");
  g_assert_cmpint (hl_profile_find_metric (graph->profile, "memory"), ==, HL_NONE);
}

static void
test_statements (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text (RECORDED "#File 1: \n#File 2: /p/a.R +20\n"
                                  "\"c\" 1#2 \n"
                                  "#Hotline statement 10\n"
                                  "2#2 \"f\" 1#3 \"doTryCatch\" \"tryCatch\" \n"
                                  "#Hotline statement 30\n"
                                  "\"c\" 1#2 \n"
                                  "#Hotline mistaken\n",
                         "samples");

  g_assert_cmpint (get_line_total (graph, "/p/a.R", 4), ==, 1);
  g_assert_cmpint (get_line_total (graph, "/p/a.R", 10), ==, 1);
  g_assert_cmpint (get_line_total (graph, "/p/a.R", 12), ==, 1);
  g_assert_cmpint (get_line_total (graph, "/p/a.R", 22), ==, 1);
  g_assert_cmpint (get_line_total (graph, "/p/a.R", 31), ==, 0);
  check_owner (graph, "doTryCatch", NULL);
  check_owner (graph, "f", "/p/a.R");
}

static void
test_frameless (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (ALL ":1:1:1:1:\n:1:1:1:1:\"f\" \n", "samples");

  g_assert_cmpint (graph->total, ==, 1);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "1 sample outside all functions");
}

static void
test_deep_stack (void)
{
  g_autoptr (GString) text = g_string_new (PLAIN);
  g_autoptr (HlCallGraph) graph = NULL;

  for (guint i = 0; i < 300; i++)
    g_string_append (text, "\"f\" ");
  g_string_append (text, "\"ou\n");
  graph = hl_test_load_text (text->str, "samples");
  hl_assert_costs (graph, "f", 1, 1, HL_UNKNOWN);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "deepest stacks");
}

/* Prints "NAME SELF TOTAL", in samples, for each function and each line. */
static const char summarised_script[] =
    "grow <- function(n) {\n"
    "  x <- NULL\n"
    "  for (i in 1:n) {\n"
    "    x <- c(x, nchar(paste(sort(runif(20)), collapse = '')))\n"
    "  }\n"
    "}\n"
    "fib <- function(n) {\n"
    "  if (n < 2) n else fib(n - 1) + fib(n - 2)\n"
    "}\n"
    "main <- function() {\n"
    "  Rprof(interval = 0.01, line.profiling = TRUE, gc.profiling = TRUE)\n"
    "  start <- proc.time()[[1]]\n"
    "  while (proc.time()[[1]] < start + 0.4) {\n"
    "    grow(300)\n"
    "    fib(18)\n"
    "  }\n"
    "  Rprof(NULL)\n"
    "}\n"
    "main()\n"
    "show <- function(rows) cat(sprintf('%s %.0f %.0f\\n', gsub('\"', '', rownames(rows)),\n"
    "                                   rows$self.time * 100, rows$total.time * 100), sep = '')\n"
    "show(summaryRprof(lines = 'both')$by.total)\n";

static void
test_summary (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "Rprof.out", NULL);
  g_autoptr (HlCallGraph) graph = NULL;
  g_autofree char *summary = NULL;
  g_auto (GStrv) rows = NULL;
  guint n_functions = 0, n_lines = 0;

  if (!hl_test_needs_recorder ("rprof"))
    return;
  g_free (hl_test_write_file ("p.R", summarised_script));
  summary = hl_test_run ("Rscript -e 'source(\"p.R\", keep.source = TRUE)'");
  graph = hl_test_load_file (path, NULL, "samples");
  rows = g_strsplit (g_strchomp (summary), "\n", -1);
  for (GStrv row = rows; *row; row++)
    {
      g_auto (GStrv) words = g_strsplit (*row, " ", -1);
      gint64 total = g_ascii_strtoll (words[2], NULL, 10);

      if (g_str_has_prefix (words[0], "p.R#"))
        {
          guint32 line = g_ascii_strtoull (words[0] + strlen ("p.R#"), NULL, 10);

          g_assert_cmpint (get_line_total (graph, "p.R", line), ==, total);
          n_lines++;
        }
      /* That has a row for its own work, and one for the file's code that it runs. */
      else if (!g_str_equal (words[0], "eval"))
        {
          g_assert_cmpint (graph->costs[hl_test_find_function (graph, words[0])].total, ==, total);
          n_functions++;
        }
    }
  g_assert_cmpuint (n_lines, >=, 2);
  g_assert_cmpuint (n_functions, >=, 4);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("rprof", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/rprof/owners", test_owners);
  g_test_add_func ("/rprof/runs-number-files-anew", test_runs_number_files_anew);
  g_test_add_func ("/rprof/statements", test_statements);
  g_test_add_func ("/rprof/frameless", test_frameless);
  g_test_add_func ("/rprof/deep-stack", test_deep_stack);
  g_test_add_func ("/rprof/summary", test_summary);
  return g_test_run ();
}
