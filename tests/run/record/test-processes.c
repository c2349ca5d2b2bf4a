/* Callgrind and heaptrack, on commands that are more than one program. */

#include "support/hl-test-runner.h"

#define BUILD_FAMILY                                                                               \
  "gcc -g -O1 -Wl,-z,now -I \"$BUILD/src/helpers\" \"$PROGRAMS/family.c\" -o family"
#define BYTES_OF_WORK (100 * 20000)

typedef struct
{
  const char *name, *program, *arguments;
} Wrapper;

static const Wrapper wrappers[] = {
  { .name = "exec", .program = "./wrapper", .arguments = "exec" },
  { .name = "helpers", .program = "./wrapper", .arguments = "helpers" },
  { .name = "env", .program = "env", .arguments = "A=b ./family alone" },
  { .name = "empty-environment", .program = "env", .arguments = "-i ./family alone" },

};

/* The script takes over the descriptors that a preloaded library would get for its own files. */
static const char wrapper_script[] = "#!/bin/bash\n"
                                     "here=$(dirname \"$0\")\n"
                                     "[ \"$1\" = exec ] && exec \"$here/family\" alone\n"
                                     "exec 3>written 4<wrapper 5>>written 6<wrapper\n"
                                     "LD_PRELOAD=libm.so.6 \"$here/family\" alone || exit\n"
                                     "head -n 1 <&4 >&3\n";

static HlRunResult *
record (const char *recorder, const char *flags, const char *program, const char *arguments)
{
  HlRunResult *result;

  g_free (hl_test_write_file ("wrapper", wrapper_script));
  g_free (hl_test_run ("chmod +x wrapper && " BUILD_FAMILY " %s", flags));
  result = hl_test_record ("recorder", recorder, "program", program, "arguments", arguments);
  if (result->failure)
    g_error ("%s\n%s", result->failure->text, hl_test_run ("cat terminal"));
  g_assert_false (hl_profile_is_partial (result->profile));
  return result;
}

static const HlFunctionCost *
get_cost (const HlCallGraph *graph, const char *name)
{
  return &graph->costs[hl_test_find_function (graph, name)];
}

static gboolean
has_problem (const HlRunResult *result, const char *text)
{
  for (guint i = 0; i < result->problems->len; i++)
    if (strstr (((const HlRunProblem *) result->problems->pdata[i])->text, text))
      return TRUE;
  return FALSE;
}

static void
test_callgrind_wrapper (gconstpointer data)
{
  const Wrapper *wrapper = data;
  g_autoptr (HlRunResult) result = record ("callgrind", "", wrapper->program, wrapper->arguments);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (result->profile, NULL);

  g_assert_cmpint (get_cost (graph, "after_exec")->calls, ==, 1);
  g_assert_cmpuint (result->profile->n_parts, ==, 0);
}

static void
check_counted_once (const char *flags, const char *mode)
{
  g_autoptr (HlRunResult) result = record ("callgrind", flags, "./family", mode);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (result->profile, NULL);
  gboolean has_exec = g_str_equal (mode, "exec");
  gint64 once = get_cost (graph, "before_exec")->self;

  g_assert_cmpint (get_cost (graph, "before_exec")->calls, ==, 1);
  g_assert_cmpint (get_cost (graph, "before_fork")->self, ==, once);
  g_assert_cmpint (get_cost (graph, "before_spawn")->self, ==, once);
  g_assert_cmpint (get_cost (graph, "in_child")->self, ==, has_exec ? 2 * once : once);
  if (has_exec)
    g_assert_cmpint (get_cost (graph, "after_exec")->self, ==, once);
}

static void
test_callgrind_exec (void)
{
  check_counted_once ("", "exec");
}

static void
test_callgrind_static (void)
{
  check_counted_once ("-static", "");
}

static void
test_callgrind_paused_fork (void)
{
  check_counted_once ("", "paused");
}

static void
test_heaptrack_wrapper (gconstpointer data)
{
  const Wrapper *wrapper = data;
  g_autoptr (HlRunResult) result = record ("heaptrack", "", wrapper->program, wrapper->arguments);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (result->profile, "peak");

  g_assert_cmpint (get_cost (graph, "after_exec")->self, ==, BYTES_OF_WORK);
  g_assert_cmpuint (result->profile->n_parts, ==, 0);
  if (g_str_equal (wrapper->name, "helpers"))
    g_free (hl_test_run ("head -n 1 wrapper | cmp - written"));
}

static void
test_heaptrack_exec (void)
{
  g_autoptr (HlRunResult) result = record ("heaptrack", "", "./family", "exec");
  g_autoptr (HlCallGraph) graph = hl_test_analyse (result->profile, "allocated");

  g_assert_cmpint (get_cost (graph, "before_fork")->self, ==, BYTES_OF_WORK);
  g_assert_cmpint (get_cost (graph, "after_exec")->self, ==, BYTES_OF_WORK);
  g_assert_true (has_problem (result, "leaves out 2 forked processes"));
  g_assert_true (has_problem (result, "family did not end with exit()"));
}

/* A program that heaptrack cannot see still runs, and the wrapper's helpers do not pass for it. */
static void
test_heaptrack_unseen (gconstpointer flags)
{
  g_autoptr (HlRunResult) result = record ("heaptrack", flags, "./wrapper", "exec");

  g_assert_true (has_problem (result, "saw only the system’s programs"));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (wrappers); i++)
    {
      g_autofree char *callgrind =
          g_strconcat ("/processes/callgrind/wrapper/", wrappers[i].name, NULL);
      g_autofree char *heaptrack =
          g_strconcat ("/processes/heaptrack/wrapper/", wrappers[i].name, NULL);

      g_test_add_data_func (callgrind, &wrappers[i], test_callgrind_wrapper);
      g_test_add_data_func (heaptrack, &wrappers[i], test_heaptrack_wrapper);
    }
  g_test_add_func ("/processes/callgrind/exec", test_callgrind_exec);
  g_test_add_func ("/processes/callgrind/static", test_callgrind_static);
  g_test_add_func ("/processes/callgrind/paused-fork", test_callgrind_paused_fork);
  g_test_add_func ("/processes/heaptrack/exec", test_heaptrack_exec);
  g_test_add_data_func ("/processes/heaptrack/static", "-static", test_heaptrack_unseen);
  g_test_add_data_func ("/processes/heaptrack/sanitizer", "-fsanitize=address",
                        test_heaptrack_unseen);
  return g_test_run ();
}
