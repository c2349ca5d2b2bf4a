/* Records Python programs. $HOTLINE_TEST_PYTHON chooses an interpreter other than python3. */

#include "support/hl-test.h"

#include "analysis/findings/hl-findings.h"
#include "present/findings/hl-finding-words.h"

#define PRELUDE                                                                                    \
  "import _thread, concurrent.futures, multiprocessing, os, signal, subprocess, sys, threading\n"  \
  "import time\n"                                                                                  \
  "def work(_=None):\n"                                                                            \
  "    end = time.thread_time() + 0.05\n"                                                          \
  "    while time.thread_time() < end:\n"                                                          \
  "        for i in range(20000): pass\n"                                                          \
  "if __name__ == '__main__':\n"

typedef struct
{
  const char *name;
  const char *main;
  int n_calls; /* of work() */
} Program;

#define POOL(method)                                                                               \
  "  with multiprocessing.get_context('" method "').Pool(2) as pool: pool.map(work, range(4))"

static const Program programs[] = {
  { .name = "threads",
    .main =
        "  with concurrent.futures.ThreadPoolExecutor(3) as pool: list(pool.map(work, range(6)))",
    .n_calls = 6 },
  { .name = "bare-thread",
    .main = "  done = threading.Event()\n"
            "  _thread.start_new_thread(lambda: (work(), done.set()), ())\n"
            "  done.wait()",
    .n_calls = 1 },
  { .name = "fork-pool", .main = "  work()\n" POOL ("fork"), .n_calls = 5 },
  { .name = "spawn-pool", .main = POOL ("spawn"), .n_calls = 4 },
  { .name = "forkserver-pool", .main = POOL ("forkserver"), .n_calls = 4 },
  { .name = "executor",
    .main =
        "  with concurrent.futures.ProcessPoolExecutor(2) as pool: list(pool.map(work, range(4)))",
    .n_calls = 4 },
  { .name = "subprocess",
    .main = "  for close_fds in True, False:\n"
            "    subprocess.run([sys.executable, '-W', 'ignore', '-uBc', 'import p; p.work()'],\n"
            "                   check=True, close_fds=close_fds)",
    .n_calls = 2 },
  { .name = "terminated",
    .main = "  done = multiprocessing.get_context('fork').Event()\n"
            "  pid = os.fork()\n"
            "  if pid == 0: work(); done.set(); time.sleep(99)\n"
            "  done.wait(); os.kill(pid, signal.SIGTERM)\n"
            "  assert os.waitpid(pid, 0)[1] == signal.SIGTERM",
    .n_calls = 1 },
  /* A signal must end a child that has only just begun, and one that is deep in native code. */
  { .name = "terminated-anywhere",
    .main = "  work()\n"
            "  for delay in [0] * 20 + [0.2]:\n"
            "    pid = os.fork()\n"
            "    if pid == 0: sum(range(10**10)); os._exit(0)\n"
            "    time.sleep(delay); os.kill(pid, signal.SIGTERM)\n"
            "    assert os.waitpid(pid, 0)[1] == signal.SIGTERM",
    .n_calls = 1 },
  { .name = "exit", .main = "  work(); os._exit(0)", .n_calls = 1 },
  { .name = "exec",
    .main = "  work()\n"
            "  try: os.execv('.', ['.'])\n"
            "  except OSError: work()\n"
            "  os.execv(sys.executable, [sys.executable, '-c', 'import p; p.work()'])",
    .n_calls = 3 },

};

static const char *
get_python (void)
{
  const char *python = g_getenv ("HOTLINE_TEST_PYTHON");

  return python ? python : "python3";
}

static HlCallGraph *
record (const char *main)
{
  g_autofree char *script = g_strconcat (PRELUDE, main, "\n", NULL);
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "run.hotline", NULL);

  g_free (hl_test_write_file ("p.py", script));
  g_free (hl_test_run ("$HOTLINE_CLI record --with cprofile -o run.hotline -- %s p.py 2>log",
                       get_python ()));
  return hl_test_load_file (path, NULL, NULL);
}

static const HlFinding *
find_kind (const GArray *findings, const char *kind)
{
  for (guint i = 0; i < findings->len; i++)
    if (g_str_equal (hl_finding_get_kind (&g_array_index (findings, HlFinding, i)), kind))
      return &g_array_index (findings, HlFinding, i);
  return NULL;
}

static void
test_program (gconstpointer data)
{
  const Program *program = data;
  g_autoptr (HlCallGraph) graph = record (program->main);
  HlId work = hl_test_find_function (graph, "work");
  g_autoptr (GArray) callees = hl_call_graph_list_callees (graph, work);

  g_assert_cmpint (graph->costs[work].calls, ==, program->n_calls);
  g_assert_cmpint (graph->costs[work].total, >=, program->n_calls * 49000000);
  /* If the stacks of threads were mixed, work() would seem to call what the others do. */
  g_assert_cmpuint (callees->len, ==, 1);
  g_assert_false (graph->profile->is_estimated);
}

static void
test_namesakes (void)
{
  g_autoptr (HlCallGraph) graph = record ("  (lambda: 1)(); (lambda: 2)(); (lambda: 3)()");
  gint64 n_calls = 0;

  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (g_str_equal (graph->profile->functions[f].name, "<lambda>")
        && graph->origins[f] == HL_ORIGIN_USER)
      n_calls += graph->costs[f].calls;
  g_assert_cmpint (n_calls, ==, 3);
}

static void
test_busy_workers (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("  with multiprocessing.get_context('fork').Pool(2) as p: p.map(work, range(24))");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  g_assert_null (find_kind (findings, "waiting"));
  g_assert_cmpuint (find_kind (findings, "workers")->place.function, ==,
                    hl_test_find_function (graph, "work"));
}

static void
test_unseen_workers (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("  os.system(sys.executable + ' -c \"import p; list(map(p.work, range(20)))\"')");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  g_assert_null (find_kind (findings, "waiting"));
  g_assert_cmpfloat (find_kind (findings, "unseen-time")->unseen_processor_ns, >, 0);
}

/* The parent's reading of the pipe looks like work, so only the children's own time can tell. */
static void
test_unrecorded_child (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("  list(os.popen(sys.executable + ' -c \"import p; list(map(p.work, range(8)))\"'))");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  g_autofree char *functions = hl_test_describe (graph);

  g_assert_null (strstr (functions, "unrecorded"));
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "could not follow took");
  g_assert_nonnull (find_kind (findings, "unseen-time"));
}

/* The child must not get to its next statement, whenever its native call returns. */
static void
test_terminated_child_stops (void)
{
  g_autoptr (HlCallGraph) graph =
      record ("  reading, writing = os.pipe()\n"
              "  pid = os.fork()\n"
              "  if pid == 0:\n"
              "    import ctypes; pause = ctypes.CDLL(None).pause; work()\n"
              "    os.write(writing, b'.'); pause(); os._exit(0)\n"
              "  os.read(reading, 1); os.kill(pid, signal.SIGTERM)\n"
              "  assert os.waitpid(pid, 0)[1] == signal.SIGTERM");

  g_assert_cmpint (graph->costs[hl_test_find_function (graph, "work")].calls, ==, 1);
}

static void
test_idle_workers (void)
{
  g_autoptr (HlCallGraph) graph = record ("  subprocess.run(['sleep', '2'])");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  g_assert_nonnull (find_kind (findings, "waiting"));
}

/* A recorded program sees the same of how it was started, and fails with the same traceback, as it
 * does alone. */
static void
test_as_alone (gconstpointer arguments)
{
  g_free (hl_test_write_file ("profile.py", "NAME = 'our own'\n"));
  g_free (hl_test_write_file (
      "p.py", "import os, profile, signal, sys\n"
              "print(profile.NAME, sys.argv, sorted(globals()), type(__loader__), __builtins__)\n"
              "print(os.path.realpath(sys.path[0]), sys.excepthook is sys.__excepthook__)\n"
              "print(signal.getsignal(signal.SIGTERM), signal.signal(signal.SIGHUP, print))\n"
              "import _lsprof; own = _lsprof.Profiler(); own.enable(); own.disable()\n"
              "raise KeyError(1)\n"));
  g_free (hl_test_run ("mkdir app && cp p.py app/__main__.py && cp profile.py app"));
  g_free (hl_test_run ("%s %s >alone 2>errors; grep -q KeyError errors", get_python (),
                       (const char *) arguments));
  g_free (hl_test_run ("$HOTLINE_CLI record --with cprofile -o run.hotline -- %s %s >out 2>log; "
                       "diff alone out >&2 && head -n $(wc -l <errors) log | diff errors - >&2",
                       get_python (), (const char *) arguments));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      g_autofree char *path = g_strconcat ("/cprofile/follows/", programs[i].name, NULL);

      g_test_add_data_func (path, &programs[i], test_program);
    }
  g_test_add_func ("/cprofile/namesakes", test_namesakes);
  g_test_add_func ("/cprofile/busy-workers", test_busy_workers);
  g_test_add_func ("/cprofile/unseen-workers", test_unseen_workers);
  g_test_add_func ("/cprofile/unrecorded-child", test_unrecorded_child);
  g_test_add_func ("/cprofile/terminated-child-stops", test_terminated_child_stops);
  g_test_add_func ("/cprofile/idle-workers", test_idle_workers);
  g_test_add_data_func ("/cprofile/as-alone/script", "p.py a", test_as_alone);
  g_test_add_data_func ("/cprofile/as-alone/module", "-m p a", test_as_alone);
  g_test_add_data_func ("/cprofile/as-alone/options", "-Bump a", test_as_alone);
  g_test_add_data_func ("/cprofile/as-alone/folder", "app a", test_as_alone);
  return g_test_run ();
}
