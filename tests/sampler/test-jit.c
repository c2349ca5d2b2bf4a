/* Records Node and Julia, whose code is named by jitdump files. */

#include "hl-test-sampling.h"

#define COPY_SCRIPTS "cp \"$PROGRAMS\"/node/*.js .; "

static gboolean
needs_node (void)
{
  return hl_test_needs_recorder ("sampler") && hl_test_needs_program ("node");
}

static guint32
find_line (const char *script, const char *mark)
{
  g_autofree char *path = g_build_filename ("node", script, NULL);

  return hl_test_find_line (path, mark);
}

/* Returns the line with the most samples among the stacks that hold a function. */
static guint32
find_hottest_line (const HlProfile *profile, HlId function)
{
  guint counts[64] = { 0 };
  guint32 hottest = 0;

  for (HlId i = 0; i < profile->n_samples; i++)
    for (HlId s = profile->sample_stack[i]; s != HL_NONE; s = profile->stack_parent[s])
      {
        const HlLocation *at = &profile->locations[profile->stack_location[s]];

        if (at->function != function || at->line == 0)
          continue;
        g_assert_cmpuint (at->line, <, G_N_ELEMENTS (counts));
        g_assert_cmpuint (at->file, ==, profile->functions[function].file);
        if (++counts[at->line] > counts[hottest])
          hottest = at->line;
      }
  return hottest;
}

/* Checks a profile of main.js. Each function must be there once, whatever its tiers. */
static void
check_work (HlProfile *profile, const char *metric)
{
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, metric);
  HlId mix = hl_test_find_function (graph, "mix");
  HlId run = hl_test_find_function (graph, "run");
  HlId search = hl_test_find_function (graph, "search");
  HlId includes = hl_test_find_function (graph, "Array.prototype.includes");

  g_assert_true (g_str_has_suffix (profile->files[profile->functions[mix].file], "/mix.js"));
  g_assert_cmpuint (find_hottest_line (profile, mix), ==, find_line ("mix.js", "MIX"));
  g_assert_cmpuint (find_hottest_line (profile, search), ==, find_line ("main.js", "SEARCH"));
  g_assert_cmpfloat (graph->costs[mix].self, >, 0.7 * graph->costs[run].total);
  g_assert_cmpfloat (graph->costs[run].total, >, 0.9 * graph->costs[mix].total);
  g_assert_cmpfloat (graph->costs[includes].total, >, 0.5 * graph->costs[search].total);
  g_assert_cmpint (graph->origins[mix], ==, HL_ORIGIN_USER);
  g_assert_cmpint (graph->origins[includes], ==, HL_ORIGIN_LIBRARY);
}

static void
test_lines (gconstpointer command)
{
  g_autoptr (HlProfile) profile = NULL;
  g_autofree char *files = NULL;

  if (!needs_node ())
    return;
  files = hl_test_run (PRELUDE COPY_SCRIPTS "\"$S\" --output o -- %s >/dev/null; "
                                            "mv o.* out; LC_ALL=C ls",
                       (const char *) command);
  g_assert_cmpstr (files, ==, "main.js\nmix.js\nout\nsurroundings.js\n");
  profile = load ("out");
  check_work (profile, "cpu");
}

/* Nothing is compiled after the loop, so nothing pushes its record out of a buffer. */
static void
test_killed_in_loop (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!needs_node ())
    return;
  g_free (hl_test_write_file ("loop.js", "function spin() {\n"
                                         "  let s = 1;\n"
                                         "  for (;;) s = s * 3 % 1000003\n"
                                         "}\n"
                                         "spin()\n"));
  g_free (hl_test_run (PRELUDE "\"$S\" --output o -- sh -c 'ulimit -t 2; exec node loop.js' || :; "
                               "mv o.* out"));
  profile = load ("out");
  g_assert_cmpfloat (get_share (profile, "cpu", "spin"), >, 0.5);
}

static void
test_script_as_program (void)
{
  g_autoptr (HlRunResult) result = NULL;

  if (!needs_node ())
    return;
  g_free (hl_test_run (COPY_SCRIPTS));
  result = record ("main.js", "");
  check_work (result->profile, "cpu");
  g_assert_cmpint (get_total (result->profile, "cpu", HL_GARBAGE_COLLECTOR), >, 0);
}

/* The builtins that run bytecode make no frames, so that it is easy to lose their caller. */
static void
test_interpreted (void)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!needs_node ())
    return;
  g_free (hl_test_write_file ("slow.js",
                              "function inner() { for (let i = 0; i < 1e5; i++) s = s * 3 % 7 }\n"
                              "function outer() { for (let i = 0; i < 200; i++) inner() }\n"
                              "var s = 1; outer()\n"));
  result = record ("node", "--max-lazy --no-opt --no-sparkplug --max-optimized-bytecode-size=0 "
                           "slow.js");
  graph = hl_test_analyse (result->profile, "cpu");
#ifdef __x86_64__
  g_assert_cmpfloat (get_total (result->profile, "cpu", "inner"), >,
                     0.9 * get_total (result->profile, "cpu", "outer"));
#endif
  g_assert_cmpuint (find_hottest_line (result->profile, hl_test_find_function (graph, "outer")), ==,
                    0);
}

static void
test_undisturbed (gconstpointer variables)
{
  if (!needs_node ())
    return;
  g_free (hl_test_run (PRELUDE COPY_SCRIPTS
                       "mkdir -p work/inner; cd work; chmod -R a-w .; trap 'chmod -R u+w .' EXIT; "
                       "set -- env -i \"PATH=$PATH\" %s node ../surroundings.js family; "
                       "\"$@\" >../alone 2>&1; \"$S\" --output ../o -- \"$@\" >../traced 2>&1; "
                       "diff ../alone ../traced >&2; test \"$(find . | wc -l)\" = 2",
                       (const char *) variables));
}

/* What the user has asked Node for is written where they expect it, and is used. */
static void
test_own_dump (void)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!needs_node ())
    return;
  g_free (hl_test_run (PRELUDE COPY_SCRIPTS "\"$S\" --output o -- node --perf-prof main.js; "
                                            "mv o.* out; test -s jit-*.dump"));
  profile = load ("out");
  hl_test_check_note (profile, HL_NOTE_INFO, "was not asked");
  g_assert_cmpint (get_total (profile, "cpu", "search"), >, 0);
}

static void
test_without_compiler (void)
{
  if (needs_node ())
    hl_test_check_output (PRELUDE "\"$S\" --output o -- node --jitless -p 6*7", "42");
}

static void
test_namesake (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_run (PRELUDE "cp \"$(command -v cat)\" node; "
                               "\"$S\" --output o -- ./node /proc/self/maps >maps; "
                               "grep -q libc maps; ! grep hotline-jit maps"));
}

static void
test_perf (gconstpointer clock)
{
  g_autoptr (HlProfile) profile = NULL;

  if (!hl_test_needs_program ("node") || !hl_test_needs_recorder ("perf"))
    return;
  g_free (hl_test_run (
      COPY_SCRIPTS
      "perf record -q -g -o perf.data --no-buildid-cache -e cpu-clock:u %s node --perf-prof "
      "--interpreted-frames-native-stack --no-baseline-batch-compilation main.js "
      "&& mkdir moved && mv perf.data jit-*.dump moved",
      (const char *) clock));
  profile = load ("moved/perf.data");
  g_assert_cmpint (get_total (profile, "cpu-clock:u", "mix"), >, 0);
  g_assert_cmpint (get_total (profile, "cpu-clock:u", "search"), >, 0);
  if (*(const char *) clock == '\0')
    hl_test_check_note (profile, HL_NOTE_INFO, "-k mono");

  g_free (hl_test_run ("rm moved/jit-*.dump"));
  hl_profile_unref (profile);
  profile = load ("moved/perf.data");
  hl_test_check_note (profile, HL_NOTE_MISSING, "jitdump file was not found");
}

static void
test_julia (void)
{
  g_autoptr (HlRunResult) result = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  HlId spin;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_program ("julia"))
    return;
  g_free (hl_test_write_file ("spin.jl", "function spin(n)\n"
                                         "  s = 1; for i in 1:n; s = (s * 31 + i) % 1000003; end\n"
                                         "  s\n"
                                         "end\n"
                                         "println(spin(100_000_000))\n"
                                         "exit(haskey(ENV, \"ENABLE_JITPROFILING\"))\n"));
  g_free (hl_test_run (PRELUDE "\"$S\" --output o -- julia spin.jl; test ! -e .debug"));
  result = record ("julia", "spin.jl");
  graph = hl_test_analyse (result->profile, "cpu");
  spin = hl_test_find_function (graph, "spin");
  g_assert_true (
      g_str_has_suffix (result->profile->files[result->profile->functions[spin].file], "spin.jl"));
  g_assert_cmpint (graph->costs[spin].self, >, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/jit/node/lines/shell", "sh -c 'node main.js; true'", test_lines);
  g_test_add_data_func ("/jit/node/lines/worker", "node main.js worker", test_lines);
  g_test_add_data_func ("/jit/node/lines/child", "node main.js child", test_lines);
  g_test_add_func ("/jit/node/killed-in-loop", test_killed_in_loop);
  g_test_add_func ("/jit/node/script-as-program", test_script_as_program);
  g_test_add_func ("/jit/node/interpreted", test_interpreted);
  g_test_add_data_func ("/jit/node/undisturbed/plain", "", test_undisturbed);
  g_test_add_data_func ("/jit/node/undisturbed/variables",
                        "LD_PRELOAD=libm.so.6 NODE_OPTIONS=--no-deprecation", test_undisturbed);
  g_test_add_func ("/jit/node/own-dump", test_own_dump);
  g_test_add_func ("/jit/node/without-compiler", test_without_compiler);
  g_test_add_func ("/jit/node/namesake", test_namesake);
  g_test_add_data_func ("/jit/perf/monotonic", "-k mono", test_perf);
  g_test_add_data_func ("/jit/perf/own-clock", "", test_perf);
  g_test_add_func ("/jit/julia", test_julia);
  return g_test_run ();
}
