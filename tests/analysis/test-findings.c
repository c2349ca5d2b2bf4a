/* Findings and their words: on profiles written as text, on stored runs made by hand, and on real
 * programs with a fault planted in them. */

#include "support/hl-test-runner.h"

#include "model/hl-builder.h"
#include "model/hl-merge.h"
#include "model/record/hl-record.h"
#include "present/findings/hl-finding-words.h"

/* A program with a fault, which must be its first finding, and the same program without it. */
typedef struct
{
  const char *name; /* the finding's kind, and perhaps a slash and more */
  const char *file;
  const char *recorder;
  /* The program's own code, which becomes PLANTED_LINE of the file. */
  const char *faulty;
  const char *fixed;
  /* Fields of the run's configuration; each is nullable. */
  const char *faulty_flags; /* for the faulty program alone */
  const char *preset;
  const char *link_static;
} Plant;

#define PLANTED_LINE 3
#define C_PROGRAM "#include \"common.h\"\nint main (void) {\n%s\nreturn 0; }\n"
#define PYTHON_PROGRAM "import array, copy\n\n%s\n"

/* mix() spreads its work over several lines, so that none of them is hot. */
static const char common_header[] =
    "#include <pthread.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "#include <time.h>\n"
    "#include <unistd.h>\n"
    "#ifdef __cplusplus\n"
    "#include <algorithm>\n"
    "#include <unordered_set>\n"
    "#include <vector>\n"
    "#endif\n"
    "#define FOR(i, n) for (long i = 0; i < (n); i++)\n"
    "volatile long sink;\n"
    "int numbers[1 << 22];\n"
    "void *volatile here = numbers, *volatile there = numbers + (1 << 21);\n"
    "int compare (const void *a, const void *b) { return *(const int *) a - *(const int *) b; }\n"
    "__attribute__ ((noinline)) long cheap (long n) "
    "{ sink = n; sink += n; sink += n; return n + sink; }\n"
    "static inline void mix (long n) { FOR (i, n) {\n"
    "  sink += i; sink ^= i;\n"
    "  sink -= i; sink ^= i;\n"
    "  sink *= 3; sink ^= i;\n"
    "  sink |= i; sink ^= i;\n"
    "  sink &= i; sink ^= i;\n"
    "  sink += 2; sink ^= i;\n"
    "} }\n";

/* Works until the process has had this much processor time. */
#define BURN(ms) "while (clock () < " #ms "000) mix (100000);"
/* Four threads, of which the first works for one length of time and the others for another. */
#define WORKERS(first_ns, others_ns)                                                               \
  "void *work (void *n) { struct timespec t; do { FOR (i, 100000) sink++; "                        \
  "clock_gettime (CLOCK_THREAD_CPUTIME_ID, &t); } while (t.tv_nsec < (long) n); return 0; } "      \
  "pthread_t t[4]; "                                                                               \
  "FOR (i, 4) pthread_create (t + i, 0, work, (void *) (i ? " #others_ns "L : " #first_ns "L)); "  \
  "FOR (i, 4) pthread_join (t[i], 0);"

static const Plant plants[] = {
  { .name = "parsing",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "double d; FOR (i, 9000) sscanf (\"3.14159\", \"%lf\", &d);",
    .fixed = "mix (99999);" },
  { .name = "logging",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (i, 9000) printf (\"%ld\\n\", i);",
    .fixed = "mix (99999); printf (\"%ld\\n\", sink);" },
  { .name = "logging/sampled",
    .file = "p.c",
    .recorder = "sampler",
    .faulty =
        "FILE *f = fopen (\"/dev/null\", \"w\"); FOR (i, 2000000) fprintf (f, \"%f\\n\", i / 3.0);",
    .fixed = BURN (200) },
  { .name = "copying",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (i, 9000) memmove (here, there, 2000 + sink);",
    .fixed = "mix (99999); memmove (here, there, 2000);" },
  { .name = "allocation",
    .file = "p.cc",
    .recorder = "sampler",
    .faulty = "FOR (i, 20000000) { std::vector<long> v (sink + 2); here = v.data (); }",
    .fixed = BURN (200) },
  { .name = "sorting",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (i, 300) qsort (numbers, 300, sizeof (int), compare);",
    .fixed = "mix (99999); qsort (numbers, 300, sizeof (int), compare);" },
  { .name = "searching",
    .file = "p.cc",
    .recorder = "sampler",
    .faulty = "std::vector<int> v (20000); FOR (i, 60000) sink += std::find (v.begin (), v.end (), "
              "1 + sink % 2 * 0) != v.end ();",
    .fixed = "std::unordered_set<int> s; FOR (i, 60000) sink += s.count (i); " BURN (200) },
  { .name = "searching/python",
    .file = "p.py",
    .recorder = "cprofile",
    .faulty = "v = list(range(3000)); sum([v.index(i) for i in v * 5])",
    .fixed = "v = {i: i for i in range(3000)}; sum([v[i] for i in v])" },
  { .name = "conversion",
    .file = "p.py",
    .recorder = "cprofile",
    .faulty = "a = array.array('d', range(9000)); b = [a.tolist() for i in range(200)]",
    .fixed = "a = array.array('d', range(9000)); sum([a[i % 9000] for i in range(900000)])" },
  { .name = "waiting",
    .file = "p.c",
    .recorder = "sampler",
    .faulty = "FOR (i, 10) usleep (40000); " BURN (100),
    .fixed = BURN (200) },
  { .name = "calls",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (i, 200000) cheap (i);",
    .fixed = "mix (99999); cheap (1);" },
  { .name = "hot-line",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (i, 900000) sink += i;",
    .fixed = "mix (99999);" },
  { .name = "hot-line/library",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "memset (here, 1, 9000); FOR (i, 9000) sink += strlen (here);",
    .fixed = "mix (99999);" },
  { .name = "searching/lambda",
    .file = "p.cc",
    .recorder = "sampler",
    .faulty = "std::vector<int> v (20000); FOR (i, 60000) sink += std::find_if (v.begin (), v.end "
              "(), [i] (int x) { return x > i; }) != v.end ();",
    .fixed = BURN (200) },
  { .name = "copying/python",
    .file = "p.py",
    .recorder = "cprofile",
    .faulty = "d = {i: [i] for i in range(99)}; [copy.deepcopy(d) and 0 for i in range(300)]",
    .fixed = "sum([i for i in range(900000)])" },
  { .name = "imbalance",
    .file = "p.c",
    .recorder = "sampler",
    .faulty = WORKERS (600000000, 40000000),
    .fixed = WORKERS (150000000, 150000000) },
  { .name = "cache",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "FOR (x, 1024) FOR (y, 1024) sink += numbers[y * 1024 + x];",
    .fixed = "FOR (r, 1024) FOR (x, 1024) sink += numbers[x];",
    .preset = "cache" },
  { .name = "overhead",
    .file = "p.c",
    .recorder = "gprof",
    .faulty = "FOR (i, 60000000) cheap (i);",
    .fixed = BURN (200),
    .link_static = "yes" },
  { .name = "few-samples",
    .file = "p.c",
    .recorder = "gprof",
    .faulty = BURN (20),
    .fixed = BURN (1400) },
  { .name = "unoptimised",
    .file = "p.c",
    .recorder = "callgrind",
    .faulty = "mix (99999);",
    .fixed = "mix (99999);",
    .faulty_flags = "-O0" },
  { .name = "broken-stacks",
    .file = "p.c",
    .recorder = "sampler",
    /* A function that never returns does not show where its caller is. */
    .faulty = BURN (300) " _exit (0);",
    .fixed = BURN (300) " _exit (0);",
    .faulty_flags = "-g0 -fno-asynchronous-unwind-tables" },
  { .name = "missing-symbols",
    .file = "p.c",
    .recorder = "sampler",
    .faulty = BURN (300),
    .fixed = BURN (300),
    .faulty_flags = "-s" },
  { .name = "unseen-time",
    .file = "p.c",
    .recorder = "gprof",
    .faulty = "usleep (900000); " BURN (150),
    .fixed = BURN (1000) },
};

static const HlFinding *
get_finding (const GArray *findings, guint index)
{
  g_assert_cmpuint (index, <, findings->len);
  return &g_array_index (findings, HlFinding, index);
}

static gboolean
has_kind (const HlFinding *finding, const char *kind)
{
  return g_str_equal (hl_finding_get_kind (finding), kind);
}

/* `flags` may be NULL. */
static HlCallGraph *
record (const Plant *plant, const char *code, const char *flags)
{
  gboolean is_python = g_str_has_suffix (plant->file, ".py");
  g_autofree char *text = g_strdup_printf (is_python ? PYTHON_PROGRAM : C_PROGRAM, code);
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("common.h", common_header));
  g_free (hl_test_write_file (plant->file, text));
  result = hl_test_record ("program", plant->file, "recorder", plant->recorder, "flags", flags,
                           "preset", plant->preset, "link-static", plant->link_static);
  g_assert_cmpstr (result->failure ? result->failure->text : NULL, ==, NULL);
  return hl_test_analyse (result->profile, NULL);
}

/* Also logs each finding, which shows when a test fails. */
static GArray *
detect_and_log (const HlCallGraph *graph)
{
  GArray *findings = hl_detect_findings (graph, NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      g_autoptr (HlFindingWords) words = hl_finding_words_new (get_finding (findings, i), graph);
      g_autofree char *detail = hl_finding_words_dup_detail (words);

      g_test_message ("%s %s", words->title, detail);
    }
  return findings;
}

/* Returns the share of the finding. */
static double
check_faulty (const Plant *plant, const char *kind)
{
  g_autoptr (HlCallGraph) graph = record (plant, plant->faulty, plant->faulty_flags);
  g_autoptr (GArray) findings = detect_and_log (graph);
  const HlFinding *first = get_finding (findings, 0);

  /* On a busy machine, gprof truly misses the time spent waiting for a processor. */
  if (first->is_unseen_time && !has_kind (first, kind))
    first = get_finding (findings, 1);
  g_assert_cmpstr (hl_finding_get_kind (first), ==, kind);
  if (!first->is_caveat)
    {
      g_assert_true (g_str_has_suffix (graph->profile->files[first->place.file], plant->file));
      g_assert_cmpuint (first->place.line, ==, PLANTED_LINE);
    }
  return first->share;
}

static void
check_fixed (const Plant *plant, const char *kind, double faulty_share)
{
  g_autoptr (HlCallGraph) graph = record (plant, plant->fixed, NULL);
  g_autoptr (GArray) findings = detect_and_log (graph);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = get_finding (findings, i);
      /* A busy machine hides some time of the fixed program too, but less. */
      gboolean is_due_to_load = finding->is_unseen_time && finding->share < faulty_share;

      if (!is_due_to_load)
        g_assert_cmpstr (hl_finding_get_kind (finding), !=, kind);
    }
}

static void
test_plant (gconstpointer data)
{
  const Plant *plant = data;
  g_autofree char *kind = g_strndup (plant->name, strcspn (plant->name, "/"));
  double share;

  if (!hl_test_needs_recorder (plant->recorder))
    return;
  share = check_faulty (plant, kind);
  check_fixed (plant, kind, share);
}

/* Two threads do equal work in a loop. One of them then calls the same function alone, which is
 * imbalance only if it does so from the same place, and they are not the threads of goroutines. */
static void
test_serial_part (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint ms = 0; ms < 600; ms++)
    {
      gboolean is_in_loop = ms < 200;
      guint thread = is_in_loop ? 1 + ms % 2 : 1;

      g_string_append_printf (
          text,
          "p 1/%u 1.%03u000: 1000000 cpu-clock:\n\t1 work (/p)\n\t2 %s (/p)\n\t3 start (/p)\n\n",
          thread, ms, is_in_loop ? "loop" : "after");
    }
  g_free (hl_test_write_file ("in", text->str));
  hl_test_check_output (
      "for edit in '' s/after/loop/ 's/after/loop/; s/start/runtime.goexit.abi0/'; do "
      "sed \"$edit\" in | $HOTLINE_CLI explain - | grep -c unevenly; done; true",
      "0\n1\n0\n");
}

/* The functions through which READ enters its library have no names. */
static void
test_fortran_read (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  g_free (hl_test_write_file ("p.f90", "character(9) :: b = '3.1415926'; real(8) :: x\n"
                                       "do i = 1, 1500000\nread (b, *) x\nend do\nend\n"));
  hl_test_check_output ("$HOTLINE_CLI record -o r p.f90 && $HOTLINE_CLI explain --format json r "
                        "| jq -c '.findings[0] | [.kind, .line, .share > 0.5]'",
                        "[\"parsing\",3,true]");
}

/* gprof's flat profile has no callers, files or modules. */
static void
test_names_alone (void)
{
  g_free (hl_test_write_file ("flat",
                              " 40.00  4.00  4.00                    __vfscanf_internal\n"
                              " 20.00  6.00  2.00                    __GI_____strtod_l_internal\n"
                              " 20.00  8.00  2.00  900000  2.2  2.2  Grid::at(int)\n"
                              " 15.00  9.50  1.50                    __memcpy_avx_unaligned_erms\n"
                              "  5.00 10.00  0.50                    __mcount_internal\n"));
  hl_test_check_output (
      "$HOTLINE_CLI explain --format json flat | jq -c '.findings | map([.kind, .share])'",
      "[[\"parsing\",0.6],[\"calls\",0.2],[\"copying\",0.15],[\"overhead\",0.05]]");
}

static void
test_nothing_stands_out (void)
{
  g_free (
      hl_test_write_file ("even", "main;a 200\nmain;b 200\nmain;c 200\nmain;d 200\nmain;e 200\n"));
  hl_test_check_output ("$HOTLINE_CLI explain even", "Nothing stands out.");
}

/* Fewer turns of the loop would save all 820. */
static void
test_hot_code_is_no_bound (void)
{
  g_free (hl_test_write_file ("in", "main;loop 20\nmain;loop;work 800\n"));
  hl_test_check_output ("$HOTLINE_CLI explain in | grep -o '[A-Z][a-z ]* 800 of 820'",
                        "This share is 800 of 820");
}

static void
test_cancelled (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("main;grind;malloc 900\n", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GArray) findings = hl_detect_findings (graph, cancellable);

  g_assert_cmpuint (findings->len, ==, 1);
  g_cancellable_cancel (cancellable);
  g_assert_null (hl_detect_findings (graph, cancellable));
}

/* The facts of `finding` are mostly zeros, which every wording must be able to take. */
static void
check_words (const HlCallGraph *graph, HlFinding finding)
{
  g_autoptr (HlFindingWords) words = NULL;

  finding.share = 0.5;
  finding.place = (HlFindingPlace){ .function = 0, .file = HL_NONE };
  finding.covered_part = 1;
  finding.quotation = (char *) "a remark";
  words = hl_finding_words_new (&finding, graph);
  g_assert_nonnull (hl_finding_get_kind (&finding));
  g_assert_nonnull (words->title);
  g_assert_nonnull (words->advice);
}

/* Fails if a type of finding lacks its words, or a library's purpose its names or words. */
static void
test_all_have_words (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("main;grind 900\n", NULL);

  for (guint type = 0; type < HL_N_FINDING_TYPES; type++)
    if (type != HL_FINDING_LIBRARY_USE)
      check_words (graph, (HlFinding){ .type = type });
  for (guint purpose = HL_FIRST_PURPOSE; purpose < HL_N_PURPOSES; purpose++)
    {
      g_assert_nonnull (hl_library_rules[purpose].names);
      check_words (graph,
                   (HlFinding){ .type = HL_FINDING_LIBRARY_USE, .library.purpose = purpose });
    }
}

/* A profile as text, and its findings as "kind share function:line". */
typedef struct
{
  const char *name;
  const char *text;
  const char *findings;
} Headline;

/* Pieces of Callgrind's format: the start of the user's code, a call from there into a library, and
 * the start of the library's code. */
#define OWN "events: Ir\nob=/p\nfl=/p.c\n"
#define CALL(name, count, line, cost)                                                              \
  "cob=/usr/lib/c\ncfi=c.c\ncfn=" name "\ncalls=" #count " 1\n" #line " " #cost "\n"
#define LIBRARY "ob=/usr/lib/c\nfl=c.c\n"

static const Headline headlines[] = {
  { .name = "no-lines",
    .text = "main;grind 700\nmain;a 200\nmain;b 100\n",
    .findings = "hot-function 70 grind:0" },
  { .name = "loop-of-many-lines",
    .text = OWN "fn=grind\n3 200\n4 240\n5 200\n6 210\n" CALL ("puts", 9, 8, 150) LIBRARY
    "fn=puts\n1 150\n",
    .findings = "hot-function 85 grind:4, logging 15 grind:8" },
  { .name = "line-beside-a-library-call",
    .text = OWN "fn=grind\n3 10\n4 840\n" CALL ("malloc", 9, 8, 150) LIBRARY "fn=malloc\n1 150\n",
    .findings = "hot-line 84 grind:4, allocation 15 grind:8" },
  { .name = "caller-of-a-cheap-function",
    .text =
        OWN "fn=grind\n3 10000\n4 790000\ncfn=tiny\ncalls=20000 9\n5 200000\nfn=tiny\n9 200000\n",
    .findings = "hot-line 79 grind:4, calls 20 grind:5" },
  { .name = "second-function",
    .text = "main;a 550\nmain;b 450\n",
    .findings = "hot-function 55 a:0, hot-function 45 b:0" },
  { .name = "library-calls-without-lines",
    .text = "main;grind;sin 400\nmain;grind;cos 400\nmain;a 200\n",
    .findings = "hot-function 80 grind:0" },
  { .name = "callback-is-not-the-callers",
    .text = OWN "fn=main\n2 1\n3 9\n"
                "cob=/usr/lib/c\ncfi=c.c\ncfn=each\ncalls=1 1\n4 990\n"
                "fn=visit\n7 900\n" LIBRARY "fn=each\n1 90\n"
                "cob=/p\ncfi=/p.c\ncfn=visit\ncalls=9 7\n1 900\n",
    .findings = "hot-line 90 visit:7" },
  { .name = "library-with-many-callers",
    .text = "a;pow 150\nb;pow 150\nc;pow 150\nd;pow 150\ne 200\nf 200\n",
    .findings = "hot-function 60 pow:0" },
  { .name = "parent-of-a-pool",
    .text = "main (p.py:3);map (multiprocessing/pool.py:1);wait (threading.py:2) 600\n"
            "run (threading.py:9);_handle_tasks (multiprocessing/pool.py:5) 300\n"
            "main (p.py:4) 100\n",
    .findings = "unseen-time 90 main (p.py:3):0" },
  { .name = "parent-of-a-program",
    .text = "P1;T1;/p.py:main:3;/usr/lib/python3.9/subprocess.py:Popen._communicate:1;"
            "/usr/lib/python3.9/selectors.py:select:2 900\nP1;T1;/p.py:main:4 100\n",
    .findings = "unseen-time 90 /p.py:main:3:0" },
  { .name = "native-parent",
    .text = "main;build;__GI___wait4;do_wait 700\nmain;pause;nanosleep 300\n",
    .findings = "unseen-time 70 build:0, waiting 30 pause:0" },
  { .name = "parent-and-workers",
    .text = "main (p.py:3);result (concurrent/futures/_base.py:1);wait (threading.py:2) 400\n"
            "_worker (concurrent/futures/thread.py:5);work (p.py:1) 600\n",
    .findings = "hot-function 60 work (p.py:1):0, workers 40 main (p.py:3):0" },
  /* Two functions with one line each may truly be that short. With more, as in the next case, the
   * lines are taken to be only where the functions start. */
  { .name = "functions-of-one-line",
    .text = "events: Ir\nfl=/p.c\nfn=grind\n3 900\nfn=main\n9 100\n",
    .findings = "hot-line 90 grind:3" },
  { .name = "only-starts",
    .text = "events: Ir\nfl=/p.py\nfn=grind\n3 700\nfn=a\n9 100\nfn=b\n19 100\nfn=c\n29 100\n",
    .findings = "hot-function 70 grind:0" },
  { .name = "too-few-samples", .text = "main;a 3\nmain;b 1\n", .findings = "few-samples 50" },
};

static char *
describe_findings (const HlCallGraph *graph)
{
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = get_finding (findings, i);

      g_string_append_printf (text, "%s%s %.0f", i ? ", " : "", hl_finding_get_kind (finding),
                              100 * finding->share);
      if (finding->place.function != HL_NONE)
        g_string_append_printf (text, " %s:%u",
                                graph->profile->functions[finding->place.function].name,
                                finding->place.line);
    }
  return g_string_free (text, FALSE);
}

static void
test_headline (gconstpointer data)
{
  const Headline *headline = data;
  g_autoptr (HlCallGraph) graph = hl_test_load_text (headline->text, NULL);
  g_autofree char *findings = describe_findings (graph);

  g_assert_cmpstr (findings, ==, headline->findings);
}

/* A stored run whose profile has one second, all in one function. */
static HlProfile *
make_run (const char *format, HlRepeat repeat)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlRecord) stored = hl_record_new (hl_run_facts_new ());
  guint metric = hl_builder_intern_metric (builder, "time", NULL, HL_UNIT_NANOSECONDS);
  HlId location = hl_builder_intern_named_location (builder, "grind", -1);

  repeat.cost = 1e9;
  g_array_append_val (stored->facts->repeats, repeat);
  hl_builder_set_format (builder, format);
  hl_builder_set_record (builder, stored);
  hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, location), metric,
                               repeat.cost);
  return hl_builder_finish (builder, NULL);
}

/* A merged profile is judged by its runs, so each case must give the same when merged with itself.
 */
static void
test_coverage (void)
{
  static const char missed[] = "unseen-time 80, hot-function 100 grind:0";
  static const struct
  {
    const char *format;
    HlRepeat repeat;
    const char *findings;
  } cases[] = {
    { .format = "gmon", .repeat = { .wall_ns = 5e9, .user_ns = 1e9 }, .findings = missed },
    /* Five cores were busy. */
    { .format = "gmon", .repeat = { .wall_ns = 1e9, .user_ns = 5e9 }, .findings = missed },
    { .format = "perf-data", .repeat = { .wall_ns = 5e9 }, .findings = missed },
    { .format = "pstats", .repeat = { .wall_ns = 5e9, .others_ns = 1e7 }, .findings = missed },
    { .format = "sampler", .repeat = { .wall_ns = 5e9, .queued_ns = 1e6 }, .findings = missed },
    { .format = "gmon",
      .repeat = { .wall_ns = 5e9, .user_ns = 1e9, .queued_ns = 4e9 },
      .findings = "hot-function 100 grind:0" },
    { .format = "gmon",
      .repeat = { .wall_ns = 9e9, .user_ns = 1e9, .queued_ns = 4e9 },
      .findings = missed },
    { .format = "sampler",
      .repeat = { .wall_ns = 5e9, .queued_ns = 35e8 },
      .findings = "hot-function 100 grind:0" },
    { .format = "gmon",
      .repeat = { .wall_ns = 16e8 },
      .findings = "hot-function 100 grind:0, unseen-time 38" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (HlProfile) run = make_run (cases[i].format, cases[i].repeat);
      g_autoptr (HlProfile) both = hl_merge_profiles (
          (HlPart[]){ { .name = "a", .profile = run }, { .name = "b", .profile = run } }, 2, NULL);
      g_autoptr (HlCallGraph) graph = hl_test_analyse (run, NULL);
      g_autoptr (HlCallGraph) merged = hl_test_analyse (both, NULL);
      g_autofree char *findings = describe_findings (graph);
      g_autofree char *merged_findings = describe_findings (merged);

      g_assert_cmpstr (findings, ==, cases[i].findings);
      g_assert_cmpstr (merged_findings, ==, cases[i].findings);
    }
}

static void
test_share_of_a_part (void)
{
  g_autoptr (HlProfile) run = make_run ("gmon", (HlRepeat){ .wall_ns = 16e8 });
  g_autoptr (HlCallGraph) graph = hl_test_analyse (run, NULL);
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  g_autoptr (HlFindingWords) words = hl_finding_words_new (get_finding (findings, 0), graph);

  g_assert_cmpstr (words->title, ==,
                   "In the recorded 62% of the run: 100% goes to one function: grind.");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/findings/names-alone", test_names_alone);
  g_test_add_func ("/findings/nothing-stands-out", test_nothing_stands_out);
  g_test_add_func ("/findings/hot-code-is-no-bound", test_hot_code_is_no_bound);
  g_test_add_func ("/findings/cancelled", test_cancelled);
  g_test_add_func ("/findings/all-have-words", test_all_have_words);
  g_test_add_func ("/findings/serial-part", test_serial_part);
  g_test_add_func ("/findings/fortran-read", test_fortran_read);
  g_test_add_func ("/findings/coverage", test_coverage);
  g_test_add_func ("/findings/share-of-a-part", test_share_of_a_part);
  for (guint i = 0; i < G_N_ELEMENTS (headlines); i++)
    {
      g_autofree char *path = g_strconcat ("/findings/headline/", headlines[i].name, NULL);

      g_test_add_data_func (path, &headlines[i], test_headline);
    }
  for (const Plant *plant = plants; plant < plants + G_N_ELEMENTS (plants); plant++)
    {
      g_autofree char *path = g_strconcat ("/findings/planted/", plant->name, NULL);

      g_test_add_data_func (path, plant, test_plant);
    }
  return g_test_run ();
}
