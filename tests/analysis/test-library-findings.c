/* Findings must not depend on a library's inner names, nor ask the user to build another's code. */

#include "support/hl-test.h"

#include "analysis/compare/hl-comparison.h"
#include "model/hl-builder.h"
#include "present/findings/hl-finding-words.h"
#include "support/hl-test-tools.h"

#define SAMPLE_NS 4000000
#define LIBC "@/usr/lib/libc.so.6"
#define NODE "@/home/u/.nvm/v22/bin/node"
#define MAIN "main@/home/u/p@/home/u/p.c"

typedef struct
{
  const char *name;
  /* Lines of "FRAME;FRAME RUNNING+BLOCKED". A frame is a function, and perhaps "@MODULE@FILE". */
  const char *stacks;
  const char *findings; /* as describe() lists them */
  const char *words;    /* a part of their text; nullable */
} Case;

static const Case cases[] = {
  { .name = "inner-name-below-entry",
    .stacks = MAIN ";malloc" LIBC ";new_helper" LIBC ";memcpy" LIBC " 100+0",
    .findings = "allocation 100 main",
    .words = "spent in malloc (100%)" },
  { .name = "stripped-below-entry",
    .stacks = MAIN ";fread_unlocked" LIBC ";[unknown]" LIBC " 100+0",
    .findings = "streams 100 main" },
  { .name = "stripped-without-purpose",
    .stacks = MAIN ";pow@/usr/lib/libm.so.6;[unknown]@/usr/lib/libm.so.6 100+0",
    .findings = "hot-line 100 main",
    .words = "pow costs most" },
  { .name = "tail-calls",
    .stacks = MAIN ";__libc_malloc2" LIBC " 50+0\n" MAIN ";_int_free_chunk" LIBC " 50+0",
    .findings = "allocation 100 main" },
  { .name = "by-source-file",
    .stacks = "new_helper" LIBC "@./malloc/malloc.c 100+0",
    .findings = "allocation 100" },
  { .name = "by-module",
    .stacks = "[unknown]@/home/u/lib/libjemalloc.so.2 60+0\nrefill@/x/libtcmalloc.so.4 40+0",
    .findings = "allocation 100" },
  { .name = "system-call-without-callers",
    .stacks = "__internal_syscall_cancel" LIBC " 70+0\nwrite" LIBC " 30+0",
    .findings = "waiting 100",
    .words = "system calls" },
  { .name = "system-call-of-another-kind",
    .stacks = MAIN ";getrandom" LIBC ";__syscall_cancel" LIBC " 100+0",
    .findings = "hot-line 100 main" },
  { .name = "names-alone",
    .stacks = "main;malloc;new_helper;deeper.part.0 100+0",
    .findings = "allocation 100 main" },
  { .name = "names-alone/own-read",
    .stacks = "main;read;grind 100+0",
    .findings = "hot-function 100 grind" },
  { .name = "names-alone/signal-handler",
    .stacks = "main;nanosleep;__restore_rt;grind 100+0",
    .findings = "hot-function 100 grind" },
  { .name = "blocked/in-stripped-code",
    .stacks = MAIN ";accept" LIBC ";[unknown]" LIBC " 0+100",
    .findings = "waiting 100 main",
    .words = "nearly all from main, p.c:7" },
  { .name = "blocked/without-entry",
    .stacks = MAIN ";[unknown]@/usr/lib/libqueue.so.1 0+100",
    .findings = "waiting 100 main" },
  { .name = "blocked/in-own-code", .stacks = MAIN " 0+100", .findings = "waiting 100 main" },
  { .name = "node/start",
    .stacks = "node::InitializeOncePerProcess(int)" NODE ";PEM_read" NODE ";malloc" LIBC " 60+40",
    .findings = "" },
  { .name = "node/compiler",
    .stacks = MAIN " 10+0\n"
                   "v8::internal::OptimizedCompilationJob::ExecuteJob()" NODE ";std::__find_if" NODE
                   " 90+0",
    .findings = "" },
  { .name = "node/jitdump",
    .stacks = "v8::internal::LinuxPerfJitLogger::LogRecordedBuffer()" NODE ";fwrite" LIBC " 100+0",
    .findings = "" },
  { .name = "node/work-for-the-user",
    .stacks = MAIN ";v8::internal::Builtin_ArrayShift()" NODE ";memmove" LIBC " 100+0",
    .findings = "copying 100 main" },
  { .name = "node/user-within-start",
    .stacks = "node::CreateEnvironment()" NODE ";" MAIN ";malloc" LIBC " 100+0",
    .findings = "allocation 100 main" },
  { .name = "rebuild/own-program",
    .stacks = "[unknown]@/home/u/p 100+0",
    .findings = "missing-symbols 100 -g" },
  { .name = "rebuild/own-library-named-like-python",
    .stacks = "[unknown]@/home/u/libpython_bindings.so 100+0",
    .findings = "missing-symbols 100 -g" },
  { .name = "rebuild/python",
    .stacks =
        "[unknown]@/home/u/libpython3.13t.so 50+0\n[unknown]@/home/u/platform-python3.6m 50+0",
    .findings = "missing-symbols 100" },
  { .name = "rebuild/own-callback",
    .stacks = MAIN ";qsort" LIBC ";[unknown]@/home/u/libmine.so 100+0",
    .findings = "missing-symbols 100 -g, sorting 100 main" },
  { .name = "rebuild/c-library-elsewhere",
    .stacks = "[unknown]@/home/u/sysroot/libc.so.6 100+0",
    .findings = "missing-symbols 100" },
  { .name = "rebuild/released-library",
    .stacks = "[unknown]@/home/u/env/libblas.so.3 100+0",
    .findings = "missing-symbols 100" },
  { .name = "rebuild/installed-program",
    .stacks = "[unknown]@/nix/store/x/bin/tool 100+0",
    .findings = "missing-symbols 100" },
  { .name = "rebuild/stacks-end-in-own-code",
    .stacks = "(incomplete stack);grind@/home/u/p 100+0",
    .findings = "broken-stacks 100 -g, hot-function 100 grind -g" },
  { .name = "rebuild/stacks-end-in-library",
    .stacks = "(incomplete stack);memcpy@/lib/ld-musl-x86_64.so.1 100+0",
    .findings = "broken-stacks 100, copying 100",
    .words = "ends in ld-musl-x86_64.so.1" },
  /* These rows are not marked as artificial, as in a file that Hotline has exported. */
  { .name = "unplaced",
    .stacks = "(unplaced time) 70+0\nmain 30+0",
    .findings = "unplaced 70, hot-function 30 main",
    .words = "70% could not be placed in any function." },
  { .name = "process-exit",
    .stacks = "(process exit) 70+0\nmain 30+0",
    .findings = "process-exit 70, hot-function 30 main",
    .words = "70% goes to ending processes." },
  { .name = "unplaced/kernel",
    .stacks = "(kernel, not sampled) 100+0",
    .findings = "unplaced 100",
    .words = "100% is spent in the kernel" },
  { .name = "unplaced/stored-earlier",
    .stacks = "(between samples) 100+0",
    .findings = "unplaced 100" },
  { .name = "unplaced/incomplete-stack",
    .stacks = "(incomplete stack);sin 20+0\n(incomplete stack) 80+0",
    .findings = "broken-stacks 100" },
};

static HlId
intern_frame (HlBuilder *builder, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "@", 3);
  HlFunction function = { .name = parts[0], .module = HL_NONE, .file = HL_NONE };
  HlLocation location = { .file = HL_NONE };

  if (parts[1])
    function.module = hl_builder_intern_module (
        builder, &(HlModule){ .path = parts[1], .state = HL_MODULE_FOUND });
  if (parts[1] && parts[2])
    {
      function.file = hl_builder_intern_file (builder, parts[2], -1);
      location = (HlLocation){ .file = function.file, .line = 7 };
    }
  location.function = hl_builder_intern_function (builder, &function, 0);
  return hl_builder_intern_location (builder, &location);
}

static HlProfile *
make_profile (const char *stacks)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_auto (GStrv) lines = g_strsplit (stacks, "\n", -1);

  hl_builder_set_format (builder, "sampler");
  hl_builder_intern_metric (builder, "wall", NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "cpu", NULL, HL_UNIT_NANOSECONDS);
  for (GStrv line = lines; *line; line++)
    {
      char *costs = strrchr (*line, ' ');
      g_autofree char *path = g_strndup (*line, costs - *line);
      g_auto (GStrv) frames = g_strsplit (path, ";", -1);
      gint64 running = g_ascii_strtoll (costs, &costs, 10);
      gint64 values[] = { running + g_ascii_strtoll (costs, NULL, 10), running };
      HlId stack = HL_NONE;

      for (GStrv frame = frames; *frame; frame++)
        stack = hl_builder_intern_stack (builder, stack, intern_frame (builder, *frame));
      hl_builder_add_sample_values (builder, hl_builder_intern_sample (builder, stack), values,
                                    G_N_ELEMENTS (values));
    }
  return hl_builder_finish (builder, NULL);
}

/* Lists the findings as "kind share function", with "-g" if that is advised. Their text is added
 * to `all_words`. */
static char *
describe (const HlCallGraph *graph, GString *all_words)
{
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      g_autoptr (HlFindingWords) words = hl_finding_words_new (finding, graph);
      g_autofree char *detail = hl_finding_words_dup_detail (words);

      g_string_append_printf (all_words, "%s %s\n", words->title, detail);
      g_string_append_printf (text, "%s%s %.0f", i ? ", " : "", hl_finding_get_kind (finding),
                              100 * finding->share);
      if (finding->place.function != HL_NONE)
        g_string_append_printf (text, " %s",
                                graph->profile->functions[finding->place.function].name);
      if (strstr (detail, " -g"))
        g_string_append (text, " -g");
    }
  return g_string_free (text, FALSE);
}

static void
check_case (const Case *wanted)
{
  g_autoptr (HlProfile) profile = make_profile (wanted->stacks);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);
  g_autoptr (GString) words = g_string_new (NULL);
  g_autofree char *findings = describe (graph, words);

  g_test_message ("%s\n%s", wanted->stacks, words->str);
  g_assert_cmpstr (findings, ==, wanted->findings);
  if (wanted->words)
    g_assert_nonnull (strstr (words->str, wanted->words));
}

static void
test_case (gconstpointer data)
{
  check_case (data);
}

/* Whatever lies below a public function, the finding is that of the function. */
static void
test_any_inner_names (void)
{
  static const char *const entries[][2] = {
    { "calloc", "allocation" }, { "__isoc23_sscanf", "parsing" }, { "__fprintf_chk", "logging" },
    { "fgets", "streams" },     { "strcat", "copying" },          { "pread64", "waiting" },
  };
  static const char *const inner_names[] = { "[unknown]", "0x1234", "helper", "memcpy",
                                             "malloc",    "write",  "qsort",  "__syscall_cancel" };

  for (guint i = 0; i < 200; i++)
    {
      const char *const *entry = entries[i % G_N_ELEMENTS (entries)];
      g_autoptr (GString) stack = g_string_new (NULL);
      g_autofree char *findings = g_strdup_printf ("%s 100 main", entry[1]);

      g_string_printf (stack, MAIN ";%s" LIBC, entry[0]);
      for (int depth = g_test_rand_int_range (0, 5); depth > 0; depth--)
        g_string_append_printf (stack, ";%s" LIBC,
                                inner_names[g_test_rand_int_range (0, G_N_ELEMENTS (inner_names))]);
      g_string_append (stack, " 100+0");
      check_case (&(Case){ .stacks = stack->str, .findings = findings, .words = entry[0] });
    }
}

/* Three of 20 samples are in malloc, beside threads that idle for `n_idle` samples each. */
static HlProfile *
make_short_run (guint n_threads, gint64 n_idle)
{
  static const char *const times[] = { "wall", "cpu", "blocked" };
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  HlId root;

  hl_builder_set_format (builder, "sampler");
  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    hl_builder_intern_metric (builder, times[i], NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_metric (builder, "samples", NULL, HL_UNIT_COUNT);
  root = hl_builder_intern_stack (builder, HL_NONE, intern_frame (builder, MAIN));
  for (guint i = 0; i < 20 + n_threads; i++)
    {
      const gint64 running[] = { SAMPLE_NS, SAMPLE_NS, 0, 1 };
      const gint64 idle[] = { 0, 0, n_idle * SAMPLE_NS, n_idle };
      const char *callee = i < 3 ? "malloc" LIBC : i < 20 ? "sin" LIBC : "sem_wait" LIBC;
      HlId stack = hl_builder_intern_stack (builder, root, intern_frame (builder, callee));

      hl_builder_add_sample_values (builder, hl_builder_add_sample (builder, stack, HL_NONE, i),
                                    i < 20 ? running : idle, G_N_ELEMENTS (running));
    }
  return hl_builder_finish (builder, NULL);
}

/* A look at an idle thread backs no finding on the others, and makes no change in them surer. */
static void
test_idle_threads (void)
{
  for (guint i = 0; i < 40; i++)
    {
      g_autoptr (HlProfile) profile = make_short_run (i / 2, g_test_rand_int_range (1, 1000));
      g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, i % 2 ? "cpu" : "wall");
      g_autoptr (GString) words = g_string_new (NULL);
      g_autofree char *findings = describe (graph, words);

      g_assert_cmpstr (findings, ==, "hot-line 100 main, few-samples 22");
      g_assert_nonnull (strstr (words->str, "only 20 samples"));
      g_assert_cmpfloat (hl_get_sample_weight (graph), ==, SAMPLE_NS);
    }
}

/* Reshaping must not hide the doubt. */
static void
test_unplaced_after_reshaping (void)
{
  g_free (hl_test_write_file ("in", "(unplaced time) 900\nmain;malloc 100\n"));
  hl_test_check_output ("$HOTLINE_CLI explain --merge malloc in", "1. 90% could not be placed");
}

/* The exported function only jumps to one that has no name once the library is stripped. */
static const char library_source[] = "volatile long sink;\n"
                                     "__attribute__ ((noinline)) static long inner (long n)\n"
                                     "{ for (long i = 0; i < n; i++) sink += i; return sink; }\n"
                                     "long ENTRY (long n) { return inner (n + 1); }\n";
static const char program_source[] = "long ENTRY (long n);\n"
                                     "int main (void) {\n"
                                     "  for (int i = 0; i < ROUNDS; i++) ENTRY (1000000);\n"
                                     "  return 0; }\n";

typedef struct
{
  const char *name;
  const char *recorder;
  const char *flags;
  const char *afterwards; /* a command to run before the findings are asked for */
  const char *findings;
} HiddenEntry;

#define ALLOCATION "[[\"allocation\",3,\"mallocx\"]]"

static const HiddenEntry hidden_entries[] = {
  { .name = "plt", .recorder = "sampler", .flags = "-DENTRY=mallocx", .findings = ALLOCATION },
#ifdef __x86_64__
  { .name = "no-plt",
    .recorder = "sampler",
    .flags = "-DENTRY=mallocx -fno-plt",
    .findings = ALLOCATION },
#endif
  { .name = "program-is-gone",
    .recorder = "sampler",
    .flags = "-DENTRY=mallocx",
    .afterwards = "rm p",
    .findings = ALLOCATION },
  { .name = "no-purpose",
    .recorder = "sampler",
    .flags = "-DENTRY=stir",
    .findings = "[[\"hot-line\",3,\"stir\"]]" },
  { .name = "arcs", .recorder = "callgrind", .flags = "-DENTRY=mallocx", .findings = ALLOCATION },
};

static void
test_hidden_entry (gconstpointer data)
{
  const HiddenEntry *entry = data;
  int n_rounds = g_str_equal (entry->recorder, "sampler") ? 600 : 3;

  if (!hl_test_needs_recorder (entry->recorder))
    return;
  g_free (hl_test_write_file ("library.c", library_source));
  g_free (hl_test_write_file ("p.c", program_source));
  /* The library has the name of a part of glibc, so it is not the user's. */
  g_free (hl_test_run ("cc -O2 -s -shared -fPIC %s library.c -o libm-2.0.so.1 && "
                       "cc -O2 -g -DROUNDS=%d %s p.c ./libm-2.0.so.1 -o p && "
                       "$HOTLINE_CLI record --with %s -o run -- ./p && %s",
                       entry->flags, n_rounds, entry->flags, entry->recorder,
                       entry->afterwards ? entry->afterwards : "true"));
  /* A busy or fast machine may add caveats on the time that was sampled. */
  hl_test_check_output ("$HOTLINE_CLI explain --format json run | jq -c '.findings "
                        "| map(select(.kind | test(\"few-samples|unseen-time|unplaced\") | not) "
                        "| [.kind, .line, (.detail | scan(\"mallocx|stir\") // null)])'",
                        entry->findings);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/library-findings/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/library-findings/any-inner-names", test_any_inner_names);
  g_test_add_func ("/library-findings/idle-threads", test_idle_threads);
  g_test_add_func ("/library-findings/unplaced/reshaped", test_unplaced_after_reshaping);
  for (guint i = 0; i < G_N_ELEMENTS (hidden_entries); i++)
    {
      g_autofree char *path =
          g_strconcat ("/library-findings/hidden-entry/", hidden_entries[i].name, NULL);

      g_test_add_data_func (path, &hidden_entries[i], test_hidden_entry);
    }
  return g_test_run ();
}
