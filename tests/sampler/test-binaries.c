/* Records programs whose files are not what their paths say, and programs with several stacks. Each
 * function computes for a set processor time, so a busy machine changes no share. */

#include "support/hl-test.h"

#include "symbols/elf/hl-module.h"
#include "symbols/hl-source-finder.h"

#define MS G_GINT64_CONSTANT (1000000)

/* The start of a shell command. `record` has no capabilities even under root, for they open ways to
 * a file that users lack. `build OUTPUT FUNCTION FLAG…` compiles programs/plugin.c. */
#define PRELUDE                                                                                    \
  "set -e; [ $(id -u) != 0 ] || PLAIN='setpriv --bounding-set=-all,+setfcap,+dac_override'; "      \
  "record () { $PLAIN \"$BUILD/src/helpers/hotline-sampler\" --output p \"$@\"; }; "               \
  "build () { o=$1; f=$2; shift 2; gcc -g -DNAME=$f -o $o \"$PROGRAMS/plugin.c\" \"$@\"; }; "      \
  "await () { n=0; until eval \"$1\"; do n=$((n + 1)); [ $n -lt 3000 ]; sleep 0.02; done; }; "

#define MAX_ATTEMPTS 10
#define NO_ID "-Wl,--build-id=none"
#define NEEDS_NAMESPACES "unshare -Urmpf mount -t tmpfs none ."

/* Runs a script that records once, and returns the profile's call graph for a metric. */
static HlCallGraph *
run (const char *metric, const char *script)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "profile", NULL);

  g_free (hl_test_run (PRELUDE "%s; mv p.* profile", script));
  return hl_test_load_file (path, NULL, metric);
}

/* The total of all functions of that name. */
static gint64
get_total (const HlCallGraph *graph, const char *name)
{
  gint64 total = 0;

  for (HlId id = 0; id < graph->profile->n_functions; id++)
    if (g_str_equal (graph->profile->functions[id].name, name))
      total += graph->costs[id].total;
  return total;
}

static double
get_share (const HlCallGraph *graph, const char *name)
{
  return (double) get_total (graph, name) / graph->total;
}

static const HlFunction *
get_function (const HlCallGraph *graph, const char *name)
{
  return &graph->profile->functions[hl_test_find_function (graph, name)];
}

/* Whether the views that show machine code would find a binary for a function. */
static gboolean
has_binary (const HlCallGraph *graph, const char *name)
{
  g_autoptr (HlBinary) binary =
      hl_binary_open_module (&graph->profile->modules[get_function (graph, name)->module]);

  return binary != NULL;
}

static void
check_two_versions (const HlCallGraph *graph)
{
  g_assert_cmpfloat_with_epsilon (get_total (graph, "first"), 300 * MS, 100 * MS);
  g_assert_cmpfloat_with_epsilon (get_total (graph, "other"), 300 * MS, 100 * MS);
  g_assert_false (has_binary (graph, "first"));
}

typedef struct
{
  const char *name;
  const char *mode; /* of programs/plugin-host.c */
  const char *flags;
  gboolean is_rebuilt; /* from memory */
} PluginCase;

static const PluginCase plugin_cases[] = {
  { .name = "deleted", .mode = "delete", .flags = "", .is_rebuilt = TRUE },
  { .name = "deleted-with-old-hash",
    .mode = "delete",
    .flags = "-Wl,--hash-style=sysv " NO_ID,
    .is_rebuilt = TRUE },
  { .name = "replaced", .mode = "replace", .flags = "" },
  { .name = "replaced-while-waiting", .mode = "replace", .flags = "-DWAITS" },
  { .name = "overwritten", .mode = "overwrite", .flags = "" },
  { .name = "overwritten-without-id", .mode = "overwrite", .flags = NO_ID },
  { .name = "memfd", .mode = "memfd", .flags = "" },
  { .name = "closed-memfd", .mode = "closed", .flags = "", .is_rebuilt = TRUE },
};

static void
test_plugins (gconstpointer data)
{
  const PluginCase *test = data;
  g_autofree char *script =
      g_strdup_printf ("gcc -g -o host \"$PROGRAMS/plugin-host.c\" -ldl; "
                       "for name in first other; do build $name.so $name -shared -fPIC %s; done; "
                       "record -- ./host %s first.so other.so",
                       test->flags, test->mode);
  g_autoptr (HlCallGraph) graph = NULL;
  guint n_attempts = 0;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  /* A sample may fall between loading a library and deleting it. The sampler then has the file, and
   * nothing to rebuild. */
  do
    {
      g_clear_pointer (&graph, hl_call_graph_unref);
      graph = run (strstr (test->flags, "WAITS") ? "blocked" : "cpu", script);
      g_assert_cmpint (get_total (graph, "first"), >, 200 * MS);
      g_assert_cmpint (get_total (graph, "other"), >, 200 * MS);
      g_assert_false (has_binary (graph, "first"));
      g_assert_cmpfloat (get_share (graph, "run_plugin"), >, 0.9);
    }
  while (test->is_rebuilt && get_function (graph, "first")->file != HL_NONE
         && ++n_attempts < MAX_ATTEMPTS);
  g_assert_cmpint (get_function (graph, "first")->file == HL_NONE, ==, test->is_rebuilt);
  if (test->is_rebuilt)
    hl_test_check_note (graph->profile, HL_NOTE_MISSING, "Only exported functions");
}

/* The mappings are read in the nap before each library is loaded, and so not again as its wait
 * begins. The nap is the same call with, on x86-64, the same stack pointer. */
static void
test_wait_after_loading (gconstpointer flags)
{
  g_autofree char *script =
      g_strdup_printf ("gcc -g -o host \"$PROGRAMS/plugin-host.c\" -ldl; "
                       "build first.so first -shared -fPIC -DWAITS -DMS=200 %s; "
                       "record -- ./host crowded $(yes first.so | head -n 10)",
                       (const char *) flags);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("blocked", script);
  g_assert_cmpfloat (get_share (graph, "first"), >, 0.8);
  g_assert_cmpfloat (get_share (graph, "run_plugin"), >, 0.8);
}

static void
test_debug_file_of_deleted_library (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("cpu", "gcc -g -o host \"$PROGRAMS/plugin-host.c\" -ldl; "
                      "build first.so first -shared -fPIC -Wl,--build-id=0x12345678; "
                      "mkdir -p .debug/.build-id/12/345678; "
                      "objcopy --only-keep-debug first.so .debug/.build-id/12/345678/debug; "
                      "HOME=$PWD; record -- ./host delete first.so");
  g_assert_cmpuint (get_function (graph, "first")->file, !=, HL_NONE);
}

/* Whatever a process does to its headers, its time is all there. A file on disk keeps its names. */
static void
test_damaged_headers (gconstpointer mode)
{
  g_autofree char *script =
      g_strdup_printf ("gcc -g -o host \"$PROGRAMS/plugin-host.c\" -ldl; "
                       "build first.so first -shared -fPIC -DMS=3 -Wl,-z,separate-code; "
                       "export SEED=%d; record -- ./host %s first.so",
                       g_test_rand_int_range (0, G_MAXINT), (const char *) mode);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("cpu", script);
  g_assert_cmpint (graph->total, >, 500 * MS);
  if (g_str_equal (mode, "scribble"))
    g_assert_cmpfloat (get_share (graph, "first"), >, 0.8);
}

static void
test_overwritten_program (gconstpointer flags)
{
  g_autofree char *script = g_strdup_printf (
      "build a first %s; build b other %s; record -- sh -c 'cp a app; ./app; cp b app; ./app'",
      (const char *) flags, (const char *) flags);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("cpu", script);
  check_two_versions (graph);
  g_assert_true (has_binary (graph, "other"));
}

/* A file that is too large to be copied loses its names, rather than get those of another. */
static void
test_large_overwritten_program (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("cpu", "build app first; truncate -s 40M app; build b other; "
                      "record -- sh -c './app; cp b app'");
  g_assert_cmpint (get_total (graph, "other"), ==, 0);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "overwritten during the recording");
}

/* There are more programs than the sampler may have open files. */
static void
test_many_deleted_programs (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run ("cpu", "build a first -DMS=20; ulimit -n 40; "
                      "record -- sh -c 'for i in $(seq 60); do cp a t$i; ./t$i; rm t$i; done'");
  g_assert_cmpint (get_total (graph, "first"), >, 60 * 20 * MS * 2 / 3);
  for (HlId id = 0; id < graph->profile->n_modules; id++)
    g_assert_cmpint (graph->profile->modules[id].state, ==, HL_MODULE_FOUND);
}

/* The source was edited between the two builds, so its lines are not those that run. */
static void
test_rebuilt_server (void)
{
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlSource) source = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_attaching ())
    return;
  graph = run (
      "cpu",
      "cp \"$PROGRAMS/plugin.c\" .; PROGRAMS=$PWD; "
      "echo 'int access (const char *, int); "
      "__attribute__ ((constructor)) void hold (void) { while (access (\"go\", 0)); }' >hold.c; "
      "build app first hold.c; touch -d '2 hours ago' app; "
      "$PLAIN ./app & server=$!; trap 'touch go' EXIT; "
      "await '[ /proc/$server/exe -ef app ]'; "
      "touch -d '1 hour ago' plugin.c; rm app; build app other; "
      "record --attach $server & "
      "await 'grep -q \"TracerPid:.[1-9]\" /proc/$server/status'; touch go; wait");
  g_assert_cmpint (get_total (graph, "first"), >, 200 * MS);
  g_assert_false (has_binary (graph, "first"));
  source = hl_source_find (graph->profile, get_function (graph, "first")->file, NULL);
  g_assert_true (source->is_newer);
}

typedef struct
{
  const char *name;
  const char *command; /* runs the files of "real" from "mnt", in a user and a mount namespace */
} ContainerCase;

static const ContainerCase container_cases[] = {
  { .name = "tmpfs", .command = "mount -t tmpfs none mnt; cp real/* mnt" },
  { .name = "bind", .command = "mount --bind real mnt" },
  { .name = "overlay",
    .command = "mount -t tmpfs none layer; cp real/* layer; mount -t overlay -o lowerdir=layer:mnt "
               "none mnt" },
};

/* Outside, the same paths have files with the same code under other names, and no build ids. */
static void
test_container (gconstpointer data)
{
  const ContainerCase *test = data;
  g_autofree char *probe = g_strdup_printf (
      "mkdir real mnt layer; touch real/file; unshare -Urm sh -ec '%s'", test->command);
  g_autofree char *script = g_strdup_printf (
      "mkdir real mnt layer; build real/app first " NO_ID "; build mnt/app never " NO_ID "; "
      "build real/lib.so other -shared -fPIC " NO_ID "; build mnt/lib.so never -shared -fPIC " NO_ID
      "; "
      "gcc -o caller mnt/lib.so; record -- unshare -Urm sh -ec '%s; mnt/app; ./caller'",
      test->command);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command (probe))
    return;
  graph = run ("cpu", script);
  check_two_versions (graph);
  g_assert_cmpint (get_total (graph, "never"), ==, 0);
  g_assert_cmpuint (get_function (graph, "other")->file, !=, HL_NONE);
  g_assert_false (has_binary (graph, "other"));
}

/* As in an AppImage, the command itself serves the file with its code. The padding takes the server
 * long enough to unpack that it would be sampled while the tracer reads. */
static void
test_fuse (gconstpointer command)
{
  g_autofree char *script =
      g_strdup_printf ("gcc -g -o host \"$PROGRAMS/plugin-host.c\" -ldl; mkdir real mnt; "
                       "build real/app first; build real/first.so first -shared -fPIC; "
                       "seq 1500000 | tee -a real/app >>real/first.so; "
                       "mksquashfs real image >/dev/null; "
                       "record -- unshare -Urm sh -ec "
                       "'for i in 1 2; do squashfuse image mnt; %s; umount -l mnt; done'",
                       (const char *) command);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler")
      || !hl_test_needs_command ("mkdir empty tried && mksquashfs empty trial && "
                                 "unshare -Urm sh -ec 'squashfuse trial tried; umount tried'"))
    return;
  graph = run ("cpu", script);
  g_assert_cmpint (get_total (graph, "first"), >, 450 * MS);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "FUSE");
}

static HlCallGraph *
run_side_stacks (const char *flags, const char *command)
{
  g_autofree char *script = g_strdup_printf (
      "gcc -g -pthread %s -o s \"$PROGRAMS/side-stacks.c\"; record -- %s", flags, command);

  return run ("cpu", script);
}

#ifdef __x86_64__
static void
test_jit_in_container (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_command (NEEDS_NAMESPACES))
    return;
  graph = run_side_stacks ("", "unshare -Urmpf sh -ec 'mount -t tmpfs none /tmp; ./s jit'");
  g_assert_cmpfloat (get_share (graph, "made_at_run_time"), >, 0.8);
}
#endif

static void
test_side_stacks (gconstpointer flags)
{
  static const struct
  {
    const char *command, *caller;
  } modes[] = {
    { .command = "./s signal", .caller = "raise_for_work" },
    { .command = "./s fiber", .caller = "run_fiber" },
    { .command = "./s leader", .caller = "run_thread" },
  };

  if (!hl_test_needs_recorder ("sampler"))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++)
    {
      g_autoptr (HlCallGraph) graph = run_side_stacks (flags, modes[i].command);

      g_assert_cmpfloat (get_share (graph, modes[i].caller), >, 0.9);
      g_assert_cmpfloat (get_share (graph, HL_BROKEN_STACK), <, 0.05);
    }
}

/* The interrupted stack is another a moment after each sample. */
static void
test_brief_handlers (void)
{
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler"))
    return;
  graph = run_side_stacks ("-O2", "./s signals");
  g_assert_cmpint (get_total (graph, "work_briefly"), >, 0);
  g_assert_cmpint (get_total (graph, "raise_for_brief_work"), >,
                   get_total (graph, "work_briefly") * 0.9);
  g_assert_cmpfloat (get_share (graph, HL_BROKEN_STACK), <, 0.05);
}

static void
test_go (gconstpointer flags)
{
  g_autofree char *script = g_strdup_printf (
      "cp \"$PROGRAMS/runtime-stacks.go\" .; go build %s -o g runtime-stacks.go; record -- ./g",
      (const char *) flags);
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_recorder ("sampler")
      || !hl_test_needs_command ("echo 'package main; func main() {}' >m.go && go build m.go"))
    return;
  graph = run ("cpu", script);
  g_assert_cmpfloat (get_share (graph, HL_BROKEN_STACK), <, 0.03);
  g_assert_cmpint (get_total (graph, "main.watchClock"), >=, get_total (graph, "time.Now") * 0.9);
  g_assert_cmpint (get_total (graph, "runtime.systemstack"), >, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (plugin_cases); i++)
    {
      g_autofree char *path = g_strconcat ("/binaries/library/", plugin_cases[i].name, NULL);

      g_test_add_data_func (path, &plugin_cases[i], test_plugins);
    }
  g_test_add_data_func ("/binaries/library/wait-after-loading", "-O0", test_wait_after_loading);
  g_test_add_data_func ("/binaries/library/wait-after-loading-optimised", "-O1",
                        test_wait_after_loading);
  g_test_add_func ("/binaries/library/debug-file", test_debug_file_of_deleted_library);
  g_test_add_data_func ("/binaries/library/patched", "scribble", test_damaged_headers);
  g_test_add_data_func ("/binaries/library/damaged", "damage", test_damaged_headers);
  g_test_add_data_func ("/binaries/program/overwritten", "", test_overwritten_program);
  g_test_add_data_func ("/binaries/program/overwritten-without-id", NO_ID,
                        test_overwritten_program);
  g_test_add_func ("/binaries/program/large", test_large_overwritten_program);
  g_test_add_func ("/binaries/program/many", test_many_deleted_programs);
  g_test_add_func ("/binaries/program/rebuilt-server", test_rebuilt_server);
  for (guint i = 0; i < G_N_ELEMENTS (container_cases); i++)
    {
      g_autofree char *path = g_strconcat ("/binaries/container/", container_cases[i].name, NULL);

      g_test_add_data_func (path, &container_cases[i], test_container);
    }
  g_test_add_data_func ("/binaries/container/fuse", "mnt/app", test_fuse);
  g_test_add_data_func ("/binaries/container/fuse-library", "./host original mnt/first.so",
                        test_fuse);
#ifdef __x86_64__
  g_test_add_func ("/binaries/container/jit", test_jit_in_container);
#endif
  g_test_add_data_func ("/binaries/stacks/optimised", "-O2", test_side_stacks);
  g_test_add_data_func ("/binaries/stacks/static", "-static", test_side_stacks);
  g_test_add_func ("/binaries/stacks/brief-handlers", test_brief_handlers);
  g_test_add_data_func ("/binaries/stacks/go", "", test_go);
  g_test_add_data_func ("/binaries/stacks/stripped-go", "-ldflags='-s -w'", test_go);
  return g_test_run ();
}
