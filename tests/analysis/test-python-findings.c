/* Findings on real recordings of the functions in tests/programs/habits.py. */

#include "support/hl-test-runner.h"

#include "present/findings/hl-finding-words.h"

/* The distribution's, which has the packages, and whose NumPy is stripped. */
#define PYTHON "/usr/bin/python3"

typedef struct
{
  const char *function;
  const char *package; /* that it needs; nullable */
  /* The kind of its first finding, which must be on the line that is marked "# in HOT". Nullable.
   */
  const char *kind;
  const char *hot;    /* NULL for the function's name */
  const char *words;  /* a part of that finding's text; nullable */
  const char *absent; /* a kind that it looks like, and must not get; nullable */
} Case;

/* clang-format off */
static const Case cases[] = {
  { "in_list", .kind = "list-membership", .words = "in a set" },
  { "in_list_of_objects", .kind = "list-membership", .absent = "hot-line" },
  { "in_set", .absent = "list-membership" },
  { "in_literal", .absent = "list-membership" },
  { "list_index", .kind = "list-search", .words = "list.index" },
  { "text_index", .absent = "list-search" },
  { "pop_front", .kind = "list-front", .words = "deque" },
  { "insert_front", .kind = "list-front" },
  { "pop_back", .absent = "list-front" },
  { "pop_deque", .absent = "list-front" },

  { "convert_each_time", "numpy", .kind = "list-conversion", .words = "np.dot" },
  { "convert_once", "numpy", .kind = "hot-line", .words = "np.array", .absent = "list-conversion" },
  { "convert_numbers", "numpy", .absent = "list-conversion" },
  { "call_with_numbers", "numpy", .absent = "list-conversion" },
  { "copy_arrays", "numpy", .absent = "list-conversion" },
  { "index_elements", "numpy", .kind = "element-loop" },
  { "iterate_elements", "numpy", .kind = "element-loop" },
  { "index_rows", "numpy", .absent = "element-loop" },
  { "small_arrays", "numpy", .absent = "element-loop" },
  { "grow_array", "numpy", .kind = "grown-in-loop", .words = "np.append" },
  { "join_arrays", "numpy", .absent = "grown-in-loop" },
  { "solve", "numpy", .kind = "hot-line", .words = "np.linalg.solve costs most" },
  { "select", "numpy", .kind = "hot-line", .words = "np.select costs most" },

  { "iterrows", "pandas", .kind = "row-by-row", .words = "DataFrame.iterrows" },
  { "apply_to_rows", "pandas", .kind = "row-by-row", .words = "DataFrame.apply" },
  { "read_cells", "pandas", .kind = "row-by-row", .words = ".loc[]" },
  { "write_cells", "pandas", .kind = "row-by-row" },
  { "apply_heavy_function", "pandas", .kind = "hot-line", .hot = "grind", .absent = "row-by-row" },
  { "apply_to_columns", "pandas", .absent = "row-by-row" },
  { "itertuples", "pandas", .absent = "row-by-row" },
  { "select_groups", "pandas", .absent = "row-by-row" },
  { "select_columns", "pandas", .absent = "row-by-row" },
  { "concat_in_loop", "pandas", .kind = "grown-in-loop", .words = "pd.concat" },
  { "add_rows", "pandas", .kind = "grown-in-loop" },
  { "concat_once", "pandas", .absent = "grown-in-loop" },
  { "concat_anew", "pandas", .absent = "grown-in-loop" },
  { "merge", "pandas", .kind = "hot-line", .words = "DataFrame.merge costs most" },

  { "only_imports", "pandas", .kind = "imports", .words = "import pandas" },
  { "compute", .kind = "hot-line", .hot = "grind", .absent = "imports" },
  { "pile_up_objects", .kind = "garbage-collection" },
  { "collect_garbage", .kind = "hot-line", .words = "gc.collect", .absent = "garbage-collection" },
  { "parse", .kind = "parsing", .words = "json.loads" },
  { "deep_copy", .kind = "copying", .words = "copy.deepcopy" },
  { "join_bytes", .kind = "hot-line", .absent = "copying" },
  { "compare_dataclasses", .kind = "hot-line", .words = "of which __gt__ costs most" },
  { "await_in_turn", "asyncio", .kind = "waiting", .words = "asyncio.gather" },
  { "run_program", .kind = "other-programs", .words = "It is spent in sleep" },
  { "run_stripped_program", .kind = "other-programs", .words = "It is spent in sha256sum" },
  { "run_program_briefly", .kind = "hot-line", .hot = "grind", .absent = "other-programs" },

  { "computing_threads", .kind = "gil", .hot = "grind", .absent = "imbalance" },
  { "heartbeat", .kind = "hot-line", .hot = "grind", .absent = "gil" },
  { "hashing_threads", .absent = "gil" },
  { "send_much", .kind = "pickling", .absent = "gil" },
  { "send_little", .kind = "hot-line", .hot = "grind", .absent = "pickling" },
};
/* clang-format on */

/* Importing pandas is slow, so a package that was just found is not tried again. */
static gboolean
needs_package (const char *package)
{
  static const char *found = "";
  g_autofree char *command = g_strdup_printf (PYTHON " -c 'import %s'", package ? package : "sys");

  if (g_strcmp0 (package, found) != 0 && !hl_test_needs_command (command))
    return FALSE;
  found = package;
  return TRUE;
}

/* Returns NULL if the test is skipped. */
static HlCallGraph *
record (const char *arguments)
{
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_run ("cp \"$PROGRAMS/habits.py\" ."));
  result = hl_test_record_or_skip ("sampler", "program", PYTHON, "arguments", arguments);
  return result ? hl_test_analyse (result->profile, NULL) : NULL;
}

static char *
dup_text (const HlFinding *finding, const HlCallGraph *graph)
{
  g_autoptr (HlFindingWords) words = hl_finding_words_new (finding, graph);
  g_autofree char *detail = hl_finding_words_dup_detail (words);

  return g_strjoin (" ", words->title, detail, NULL);
}

/* Whether a finding may lead only because the machine is busy, or slow to read its packages. */
static gboolean
depends_on_machine (const HlFinding *finding, const Case *wanted)
{
  const char *kind = hl_finding_get_kind (finding);

  return finding->is_unseen_time
         || (wanted->package && g_str_equal (kind, "imports") && !g_str_equal (kind, wanted->kind));
}

static void
check_first (const HlCallGraph *graph, const GArray *findings, const Case *wanted)
{
  g_autofree char *mark = g_strconcat ("# in ", wanted->hot ? wanted->hot : wanted->function, NULL);
  g_autofree char *text = NULL;
  const HlFinding *first;
  guint i = 0;

  while (i < findings->len && depends_on_machine (&g_array_index (findings, HlFinding, i), wanted))
    i++;
  g_assert_cmpuint (i, <, findings->len);
  first = &g_array_index (findings, HlFinding, i);
  text = dup_text (first, graph);
  g_assert_cmpstr (hl_finding_get_kind (first), ==, wanted->kind);
  g_assert_cmpuint (first->place.line, ==, hl_test_find_line ("habits.py", mark));
  g_assert_true (g_str_has_suffix (graph->profile->files[first->place.file], "/habits.py"));
  g_assert_true (!wanted->words || strstr (text, wanted->words));
}

static void
check_findings (const HlCallGraph *graph, const Case *wanted)
{
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      g_autofree char *text = dup_text (finding, graph);

      g_test_message ("%s", text);
      g_assert_cmpstr (hl_finding_get_kind (finding), !=, wanted->absent);
      g_assert_false (g_regex_match_simple (
          " -g|without names|malloc|memcpy|setvbuf|strtol|std::|pointers|PyArray_", text, 0, 0));
    }
  /* An innocent program must have been seen at work, or its silence shows nothing. */
  g_assert_cmpuint (findings->len, >, 0);
  if (wanted->kind)
    check_first (graph, findings, wanted);
}

static void
test_case (gconstpointer data)
{
  const Case *wanted = data;
  g_autofree char *arguments = g_strconcat ("habits.py ", wanted->function, NULL);
  g_autoptr (HlCallGraph) graph = needs_package (wanted->package) ? record (arguments) : NULL;

  if (graph)
    check_findings (graph, wanted);
}

static void
test_through_pytest (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!needs_package ("pytest"))
    return;
  g_free (hl_test_write_file ("test_it.py", "import habits\ndef test_it():\n  habits.compute()\n"));
  graph = record ("-m pytest -q test_it.py");
  if (graph)
    check_findings (graph, &(Case){ "grind", .kind = "hot-line", .absent = "hot-function" });
}

/* What the user's own module computes while it is imported is their work. */
static void
test_work_during_import (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!needs_package (NULL))
    return;
  g_free (hl_test_write_file ("table.py", "import habits\nhabits.compute()\n"));
  g_free (hl_test_write_file ("main.py", "import table\n"));
  graph = record ("main.py");
  if (graph)
    check_findings (graph, &(Case){ "grind", .kind = "hot-line", .absent = "imports" });
}

/* A package may load its parts only when they are asked for, as SciPy does. */
static void
test_lazy_import (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!needs_package (NULL))
    return;
  g_free (hl_test_run ("mkdir -p site-packages/lazy"));
  g_free (hl_test_write_file ("site-packages/lazy/__init__.py",
                              "import importlib\n"
                              "def __getattr__(name):\n"
                              "  return importlib.import_module('lazy.' + name)\n"));
  g_free (hl_test_write_file ("site-packages/lazy/part.py", "import time\ntime.sleep(1)\n"));
  g_free (hl_test_write_file ("main.py", "import sys\n"
                                         "sys.path.append(sys.path[0] + '/site-packages')\n"
                                         "from lazy import part\n"));
  graph = record ("main.py");
  if (graph)
    {
      g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
      g_autoptr (GString) text = g_string_new (NULL);

      for (guint i = 0; i < findings->len; i++)
        {
          g_autofree char *words = dup_text (&g_array_index (findings, HlFinding, i), graph);

          g_string_append (text, words);
        }
      g_assert_nonnull (strstr (text->str, "It is spent in import lazy"));
    }
}

/* Here the line that waits longest is not the one whose program computes. */
static void
test_programs_by_processor_time (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCallGraph) by_cpu = NULL;
  g_autoptr (GArray) findings = NULL;

  if (!needs_package (NULL))
    return;
  g_free (hl_test_write_file ("main.py", "import habits\nhabits.run_stripped_program()\n"
                                         "habits.run_program()\nhabits.run_program()\n"));
  graph = record ("main.py");
  if (!graph)
    return;
  by_cpu = hl_test_analyse ((HlProfile *) graph->original, "cpu");
  findings = hl_detect_findings (by_cpu, NULL);
  g_assert_cmpint (by_cpu->total, >, 500000000);
  for (guint i = 0; i < findings->len; i++)
    g_assert_cmpstr (hl_finding_get_kind (&g_array_index (findings, HlFinding, i)), !=,
                     "other-programs");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  /* The shares would otherwise depend on the number of cores. */
  g_setenv ("OPENBLAS_NUM_THREADS", "1", TRUE);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/python-findings/", cases[i].function, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/python-findings/through-pytest", test_through_pytest);
  g_test_add_func ("/python-findings/work-during-import", test_work_during_import);
  g_test_add_func ("/python-findings/lazy-import", test_lazy_import);
  g_test_add_func ("/python-findings/programs-by-processor-time", test_programs_by_processor_time);
  return g_test_run ();
}
