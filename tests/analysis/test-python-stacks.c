/* Sampled Python, in profiles that are written as text: whose code is whose, what calls are named,
 * and how statements are read. */

#include "support/hl-test.h"

#include "analysis/findings/python/hl-python-source.h"
#include "model/hl-builder.h"
#include "model/record/hl-record.h"
#include "present/findings/hl-finding-words.h"

#define PROJECT "/home/u/p"
#define ENV PROJECT "/.venv"
#define SITE ENV "/lib/python3.12/site-packages"
#define STANDARD "/home/u/conda/lib/python3.12"
#define BLAS "@/home/u/conda/lib/libopenblas.so.0"
#define CORE "@" SITE "/numpy/_core/_multiarray_umath.so"
#define LIBC "@/usr/lib/libc.so.6"
#define LINE(n) "<module app>:" PROJECT "/app.py:" #n ";"
#define FIT(n) "fit" #n ":" PROJECT "/app.py:" #n ";"
#define SOLVE "solve:" SITE "/numpy/linalg/_linalg.py:1;"
#define ROW "DataFrame.iterrows:" SITE "/pandas/core/frame.py:1"
#define STANDARD_CALL "Thread.run:" STANDARD "/threading.py:1"

/* A frame is "NAME:FILE:LINE" if Python runs it, and otherwise "NAME@MODULE". */
static HlId
intern_frame (HlBuilder *builder, const char *text)
{
  g_auto (GStrv) parts = g_strsplit_set (text, ":@", 3);
  HlFunction function = { .name = parts[0], .module = HL_NONE, .file = HL_NONE };
  HlLocation location = { .file = HL_NONE };

  if (parts[1] && parts[2])
    {
      function.flags = HL_FUNCTION_INTERPRETED | HL_FUNCTION_PYTHON;
      function.file = hl_builder_intern_file (builder, parts[1], -1);
      location =
          (HlLocation){ .file = function.file, .line = g_ascii_strtoull (parts[2], NULL, 10) };
    }
  else if (parts[1])
    function.module = hl_builder_intern_module (builder, &(HlModule){ .path = parts[1] });
  location.function = hl_builder_intern_function (builder, &function, 0);
  return hl_builder_intern_location (builder, &location);
}

/* Each line is "FRAME;FRAME COST", and perhaps "/PROCESS" after that. */
static HlCallGraph *
analyse (const char *stacks, const char *command)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlContext) context = hl_context_new (PROJECT, NULL);
  g_auto (GStrv) lines = g_strsplit (stacks, "\n", -1);
  g_autoptr (HlProfile) profile = NULL;

  hl_builder_set_format (builder, "sampler");
  hl_builder_set_command (builder, command);
  hl_builder_intern_metric (builder, "wall", NULL, HL_UNIT_NANOSECONDS);
  for (GStrv line = lines; *line; line++)
    {
      char *rest = strrchr (*line, ' ');
      g_autofree char *path = g_strndup (*line, rest - *line);
      g_auto (GStrv) frames = g_strsplit (path, ";", -1);
      gint64 cost = g_ascii_strtoll (rest, &rest, 10);
      gint64 pid = *rest ? g_ascii_strtoll (rest + 1, NULL, 10) : 1;
      HlId thread = hl_builder_intern_thread (builder, &(HlThread){ .pid = pid, .tid = pid });
      HlId stack = HL_NONE;

      for (GStrv frame = frames; *frame; frame++)
        if (**frame)
          stack = hl_builder_intern_stack (builder, stack, intern_frame (builder, *frame));
      hl_builder_add_sample_value (builder, hl_builder_add_sample (builder, stack, thread, 0), 0,
                                   cost);
    }
  profile = hl_builder_finish (builder, NULL);
  return hl_call_graph_new (profile, NULL, context, NULL);
}

static void
check_origin (const char *frame, const char *command, HlOrigin wanted)
{
  g_autofree char *stacks =
      g_strdup_printf ("%s 1\n" STANDARD_CALL " 1\nmain:" SITE "/_pytest/main.py:1 1", frame);
  g_autofree char *name = g_strndup (frame, strcspn (frame, ":@"));
  g_autoptr (HlCallGraph) graph = analyse (stacks, command);

  if (graph->origins[hl_test_find_function (graph, name)] != wanted)
    g_test_fail_printf ("%s has the wrong origin", frame);
}

static void
test_origins (void)
{
  static const char *const libraries[] = {
    "f:/home/u/.pyenv/versions/3.9.1/lib/python3.9/json/decoder.py:1",
    "f:/home/u/.local/share/uv/python/cpython-3.13t/lib/python3.13t/random.py:1",
    "f:/home/u/build/lib64/python3.12/random.py:1",
    "f:" SITE "/pandas/core/frame.py:1",
    "f:" PROJECT "/__pypackages__/3.12/lib/six.py:1",
    "<module pytest>:" ENV "/bin/pytest:1",
    "f:<frozen os>:1",
    "__init__:<string>:1",
    "list.index@/home/u/conda/bin/python3.13t",
    "list.index@" PROJECT "/cpython/python",
    "math.sqrt@" STANDARD "/lib-dynload/math.so",
    "dgemm@" SITE "/numpy.libs/libscipy_openblas.so",
    "dgemm" BLAS,
    "dgemm@/sw/openblas/lib/libopenblas.so.0",
    "dgemm@" ENV "/lib/libmkl_rt.so",
    "__pyx_pw_6pandas_get@" SITE "/pandas/_libs/index.so",
  };
  static const char *const own[] = {
    "f:" PROJECT "/app.py:1",
    "f:" PROJECT "/bin/tool:1",
    "f:/home/u/elsewhere/model.py:1",
    "__pyx_pf_4fast_step@" PROJECT "/fast.cpython-312-x86_64-linux-gnu.so",
    "fast.step@" PROJECT "/build/lib/fast.cpython-312-x86_64-linux-gnu.so",
    "step@" PROJECT "/python_bindings.so",
  };

  for (guint i = 0; i < G_N_ELEMENTS (libraries); i++)
    check_origin (libraries[i], "python app.py", HL_ORIGIN_LIBRARY);
  for (guint i = 0; i < G_N_ELEMENTS (own); i++)
    check_origin (own[i], "python app.py", HL_ORIGIN_USER);
  check_origin ("<module __main__>:<string>:1", "python -c pass", HL_ORIGIN_USER);
}

typedef struct
{
  const char *name;
  const char *stacks;
  const char *findings; /* as "kind share line" */
  const char *words;    /* a part of their text; nullable */
} Case;

static const Case cases[] = {
  { .name = "behind-a-dispatcher",
    .stacks = LINE (3) "dispatcher_vectorcall" CORE ";" SOLVE "dgesv" BLAS " 100",
    .findings = "hot-line 100 3",
    .words = "np.linalg.solve costs most" },
  { .name = "behind-a-decorator",
    .stacks = LINE (3) "old.<locals>.wrapper:" SITE "/pandas/util/_decorators.py:1;"
                       "concat:" SITE "/pandas/core/reshape/concat.py:1 100",
    .findings = "hot-line 100 3",
    .words = "pd.concat costs most" },
  { .name = "behind-generated-decorators",
    .stacks =
        LINE (3) "argmap_pagerank_2:<class 'networkx.utils.decorators.argmap'> compilation 6:1;"
                 "_dispatchable.__call__:" SITE "/networkx/utils/backends.py:1;"
                 "pagerank:" SITE "/networkx/algorithms/link_analysis/pagerank_alg.py:1 100",
    .findings = "hot-line 100 3",
    .words = "networkx.pagerank costs most" },
  { .name = "subpackage",
    .stacks = LINE (3) "cross_val_score:" SITE "/sklearn/model_selection/_validation.py:1 100",
    .findings = "hot-line 100 3",
    .words = "sklearn.model_selection.cross_val_score costs most" },
  { .name = "compiled-at-run-time/has-no-file",
    .stacks = LINE (3) "[unknown]@/tmp/perf-7.map 90\n" LINE (3) " 10",
    .findings = "hot-line 100 3, missing-symbols 90 0",
    .words = "was compiled while the program ran" },
  { .name = "compiled-at-run-time/is-no-package",
    .stacks = LINE (3) "[unknown]@/tmp/perf-7.map 90\n" LINE (3) " 10",
    .findings = "hot-line 100 3, missing-symbols 90 0",
    .words = "(generated code) costs most" },
  { .name = "method-before-3.11",
    .stacks = LINE (3) "merge:" SITE "/pandas/core/frame.py:1 100",
    .findings = "hot-line 100 3",
    .words = "DataFrame.merge costs most" },
  { .name = "ufunc",
    .stacks = LINE (3) "ufunc_generic_fastcall" CORE ";DOUBLE_exp_AVX512F" CORE " 100",
    .findings = "hot-line 100 3",
    .words = "np.exp costs most" },
  { .name = "elements/slow-flags",
    .stacks = LINE (3) " 6\n" LINE (3) "PyArray_Scalar" CORE " 24\n" LINE (
        3) "[unknown]" CORE ";npy_get_floatstatus_barrier" CORE ";fetestexcept" LIBC " 70",
    .findings = "element-loop 100 3" },
  { .name = "elements/long-calls",
    .stacks = LINE (3) " 6\n" LINE (3) "PyArray_Scalar" CORE " 4\n" LINE (3) "[unknown]" CORE " 90",
    .findings = "hot-line 100 3" },
  { .name = "stripped",
    .stacks = LINE (3) "[unknown]" CORE ";malloc" LIBC " 50\n" LINE (3) "[unknown]" CORE " 50",
    .findings = "hot-line 100 3",
    .words = "numpy costs most" },
  { .name = "one-call-from-many-lines",
    .stacks = FIT (1) SOLVE " 20\n" FIT (2) SOLVE " 22\n" FIT (3) SOLVE " 20\n" FIT (4) SOLVE
    " 19\n" FIT (5) SOLVE " 19",
    .findings = "hot-function 100 2, hot-line 22 2",
    .words = "100% goes to np.linalg.solve, the largest part from fit2" },
  { .name = "comprehension",
    .stacks = FIT (3) " 40\n" FIT (3) "fit3.<locals>.<listcomp>:" PROJECT "/app.py:3 60",
    .findings = "hot-line 100 3",
    .words = "one line: fit3, app.py:3" },
  { .name = "rows-in-two-loops",
    .stacks = FIT (3) ROW " 30\n" LINE (7) ROW " 20\n" LINE (8) ROW " 26\n" LINE (9) ROW " 24",
    .findings = "row-by-row 100 8",
    .words = "the largest part from <module app>, app.py:8" },
  { .name = "under-a-runner",
    .stacks = "main:" SITE "/_pytest/main.py:1;stat" LIBC " 80\n"
              "main:" SITE "/_pytest/main.py:1;" FIT (3) " 20",
    .findings = "hot-line 20 3" },
  { .name = "imports/outweigh",
    .stacks = LINE (1) "(import);<module scipy.stats>:" SITE
                       "/scipy/stats/__init__.py:1 60\n" LINE (3) " 40",
    .findings = "imports 60 1, hot-line 40 3",
    .words = "import scipy (60%)" },
  { .name = "imports/are-outweighed",
    .stacks = LINE (1) "(import);<module scipy.stats>:" SITE
                       "/scipy/stats/__init__.py:1 40\n" LINE (3) " 60",
    .findings = "hot-line 60 3" },
  { .name = "threads-of-blas/working",
    .stacks = LINE (3) SOLVE "dgemm" BLAS " 9\n" LINE (4) " 1\nserver" BLAS ";dgemm" BLAS " 90",
    .findings = "hot-line 9 3, library-threads 99 3",
    .words = "own threads take 90%" },
  { .name = "threads-of-blas/idle",
    .stacks = LINE (3) SOLVE "dgemm" BLAS " 1\n" LINE (4) " 49\nserver" BLAS ";yield" LIBC " 950",
    .findings = "hot-line 5 4" },
  { .name = "own-c-code",
    .stacks = LINE (3) "step@" PROJECT "/fast.so;malloc" LIBC " 100",
    .findings = "allocation 100 0" },
  { .name = "own-stripped-code",
    .stacks = LINE (3) "[unknown]@" PROJECT "/fast.so 100",
    .findings = "missing-symbols 100 0, hot-line 100 3" },
  { .name = "other-program",
    .stacks = LINE (3) " 5\nmain@/usr/bin/xz;encode@/usr/bin/xz 95/2",
    .findings = "hot-function 95 0",
    .words = "encode" },
};

static void
test_case (gconstpointer data)
{
  const Case *wanted = data;
  g_autoptr (HlCallGraph) graph = analyse (wanted->stacks, "python app.py");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  g_autoptr (GString) list = g_string_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      g_autoptr (HlFindingWords) words = hl_finding_words_new (finding, graph);
      g_autofree char *detail = hl_finding_words_dup_detail (words);

      g_string_append_printf (text, "%s %s\n", words->title, detail);
      g_string_append_printf (list, "%s%s %.0f %u", i ? ", " : "", hl_finding_get_kind (finding),
                              100 * finding->share, finding->place.line);
    }
  g_test_message ("%s", text->str);
  g_assert_cmpstr (list->str, ==, wanted->findings);
  g_assert_true (!wanted->words || strstr (text->str, wanted->words));
}

static HlRecord *
store (const char *text)
{
  HlRecord *record = hl_record_new (NULL);
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  hl_record_add_source (record, &(HlStoredSource){ .path = (char *) "a.py", .text = bytes });
  return record;
}

static void
test_statements (gconstpointer line_end)
{
  static const char *const lines[] = {
    "for i in x:  # it's (a comment",
    "    def f():",
    "        '''for j in y:",
    "        '''",
    "        a = g(1,  # )",
    "",
    "  ')')",
    "    if a: b = \\",
    "2",
    "else:",
    "\tc = 3",
    NULL,
  };
  g_autofree char *text = g_strjoinv (line_end, (GStrv) lines);
  g_autoptr (HlRecord) record = store (text);
  HlPythonSources *sources = hl_python_sources_new (record);
  const HlStatement *loop = hl_python_sources_find (sources, "a.py", 1);
  const HlStatement *in_function = hl_python_sources_find (sources, "a.py", 7);
  const HlStatement *in_loop = hl_python_sources_find (sources, "a.py", 9);

  g_assert_cmpstr (loop->text, ==, "for i in x:");
  g_assert_cmpuint (loop->n_inside, ==, 4);
  g_assert_cmpstr (in_function->text, ==, "a = g(1, \"\")");
  g_assert_cmpstr (in_loop->text, ==, "if a: b = 2");
  g_assert_null (hl_statement_find_loop (loop));
  g_assert_null (hl_statement_find_loop (in_function));
  g_assert_true (hl_statement_find_loop (in_loop) == loop);
  g_assert_null (hl_statement_find_loop (hl_python_sources_find (sources, "a.py", 11)));
  g_assert_true (hl_statement_has_loop_variable (in_loop, "i"));
  g_assert_false (hl_statement_has_loop_variable (in_loop, "x"));
  g_assert_cmpstr (hl_python_sources_find (sources, "a.py", 12)->text, ==, "");
  g_assert_cmpstr (hl_python_sources_find (sources, "b.py", 1)->text, ==, "");
  hl_python_sources_free (sources);
}

/* Whatever the text, a statement reaches to the line that was asked for, and lies in its parent. */
static void
test_any_text (void)
{
  static const char *const pieces[] = { "\n", "\n ", "\r", "  ", "'",    "\"\"\"",     "\\",
                                        "(",  "]",   "#",  "é",  "\xff", "for i in x:" };

  for (guint i = 0; i < 500; i++)
    {
      g_autoptr (GString) text = g_string_new ("x");
      g_autoptr (HlRecord) record = NULL;
      HlPythonSources *sources;

      for (int n = g_test_rand_int_range (0, 40); n > 0; n--)
        g_string_append (text, pieces[g_test_rand_int_range (0, G_N_ELEMENTS (pieces))]);
      record = store (text->str);
      sources = hl_python_sources_new (record);
      for (guint32 line = 1; line < 20; line++)
        {
          const HlStatement *statement = hl_python_sources_find (sources, "a.py", line);

          g_assert_true (*statement->text == '\0' || statement->last_line >= line);
          g_assert_true (!statement->parent
                         || statement <= statement->parent + statement->parent->n_inside);
        }
      hl_python_sources_free (sources);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);

  g_test_add_func ("/python-stacks/origins", test_origins);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/python-stacks/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_data_func ("/python-stacks/statements/lf", "\n", test_statements);
  g_test_add_data_func ("/python-stacks/statements/crlf", "\r\n", test_statements);
  g_test_add_func ("/python-stacks/any-text", test_any_text);
  return g_test_run ();
}
