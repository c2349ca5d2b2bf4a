/* Each kind of finding, on a real program with that fault planted, and on the program without it.
 */

#include "support/hl-test-runner.h"

#include "analysis/findings/hl-findings.h"
#include "model/hl-builder.h"
#include "model/hl-merge.h"
#include "model/hl-record.h"

typedef struct
{
  const char *path; /* the kind, and perhaps a slash and more */
  const char *file;
  const char *recorder;
  /* Each is line 3 of the program. */
  const char *faulty;
  const char *fixed;
  const char *key; /* one more field of the faulty run's configuration, and its value; nullable */
  const char *value;
} Plant;

static const char c_head[] = "#include \"common.h\"\nint main (void) {\n";
static const char python_head[] = "import array, copy\n";

static const char common[] =
    "#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
    "<time.h>\n#include <unistd.h>\n"
    "#ifdef __cplusplus\n#include <algorithm>\n#include <unordered_set>\n#include "
    "<vector>\n#endif\n"
    "#define FOR(i, n) for (long i = 0; i < (n); i++)\n"
    "volatile long sink; int numbers[1 << 22]; void *volatile here = numbers, *volatile there = "
    "numbers + (1 << 21);\n"
    "int compare (const void *a, const void *b) { return *(const int *) a - *(const int *) b; }\n"
    "__attribute__ ((noinline)) long cheap (long n) { sink = n; sink += n; sink += n; return n + "
    "sink; }\n"
    "static inline void mix (long n) { FOR (i, n) {\n"
    "sink += i; sink ^= i;\nsink -= i; sink ^= i;\nsink *= 3; sink ^= i;\nsink |= i; sink ^= "
    "i;\nsink &= i; sink ^= i;\nsink += 2; sink ^= i;\n} }\n";

#define BURN(ms) "while (clock () < " #ms "000) mix (100000);"
#define WORKERS(a, b)                                                                              \
  "void *work (void *n) { struct timespec t; do { FOR (i, 100000) sink++; "                        \
  "clock_gettime (CLOCK_THREAD_CPUTIME_ID, &t); } while (t.tv_nsec < (long) n); return 0; } "      \
  "pthread_t t[4]; FOR (i, 4) pthread_create (t + i, 0, work, (void *) (i ? " #b "L : " #a "L)); " \
  "FOR (i, 4) pthread_join (t[i], 0);"

static const Plant plants[] = {
  { "parsing", "p.c", "callgrind", "double d; FOR (i, 9000) sscanf (\"3.14159\", \"%lf\", &d);",
    "mix (99999);" },
  { "logging", "p.c", "callgrind", "FOR (i, 9000) printf (\"%ld\\n\", i);",
    "mix (99999); printf (\"%ld\\n\", sink);" },
  { "logging/sampled", "p.c", "sampler",
    "FILE *f = fopen (\"/dev/null\", \"w\"); FOR (i, 2000000) fprintf (f, \"%f\\n\", i / 3.0);",
    BURN (200) },
  { "copying", "p.c", "callgrind", "FOR (i, 9000) memmove (here, there, 2000 + sink);",
    "mix (99999); memmove (here, there, 2000);" },
  { "allocation", "p.cc", "sampler",
    "FOR (i, 20000000) { std::vector<long> v (sink + 2); here = v.data (); }", BURN (200) },
  { "sorting", "p.c", "callgrind", "FOR (i, 300) qsort (numbers, 300, sizeof (int), compare);",
    "mix (99999); qsort (numbers, 300, sizeof (int), compare);" },
  { "searching", "p.cc", "sampler",
    "std::vector<int> v (20000); FOR (i, 60000) sink += std::find (v.begin (), v.end (), 1 + sink "
    "% 2 * 0) != v.end ();",
    "std::unordered_set<int> s; FOR (i, 60000) sink += s.count (i); " BURN (200) },
  { "searching/python", "p.py", "cprofile",
    "v = list(range(3000)); sum([v.index(i) for i in v * 5])",
    "v = {i: i for i in range(3000)}; sum([v[i] for i in v])" },
  { "conversion", "p.py", "cprofile",
    "a = array.array('d', range(9000)); b = [a.tolist() for i in range(200)]",
    "a = array.array('d', range(9000)); sum([a[i % 9000] for i in range(900000)])" },
  { "waiting", "p.c", "sampler", "FOR (i, 10) usleep (40000); " BURN (100), BURN (200) },
  { "calls", "p.c", "callgrind", "FOR (i, 200000) cheap (i);", "mix (99999); cheap (1);" },
  { "hot-line", "p.c", "callgrind", "FOR (i, 900000) sink += i;", "mix (99999);" },
  { "hot-line/library", "p.c", "callgrind",
    "memset (here, 1, 9000); FOR (i, 9000) sink += strlen (here);", "mix (99999);" },
  { "searching/lambda", "p.cc", "sampler",
    "std::vector<int> v (20000); FOR (i, 60000) sink += std::find_if (v.begin (), v.end (), "
    "[i] (int x) { return x > i; }) != v.end ();",
    BURN (200) },
  { "copying/python", "p.py", "cprofile",
    "d = {i: [i] for i in range(99)}; [copy.deepcopy(d) and 0 for i in range(300)]",
    "sum([i for i in range(900000)])" },
  { "imbalance", "p.c", "sampler", WORKERS (600000000, 40000000), WORKERS (150000000, 150000000) },
  { "cache", "p.c", "callgrind", "FOR (x, 1024) FOR (y, 1024) sink += numbers[y * 1024 + x];",
    "FOR (r, 1024) FOR (x, 1024) sink += numbers[x];", "preset", "cache" },
  { "overhead", "p.c", "gprof", "FOR (i, 60000000) cheap (i);", BURN (200), "link-static", "yes" },
  { "few-samples", "p.c", "gprof", BURN (20), BURN (1400) },
  { "unoptimised", "p.c", "callgrind", "mix (99999);", "mix (99999);", "flags", "-O0" },
  { "broken-stacks", "p.c", "sampler", BURN (300), BURN (300), "flags",
    "-g0 -fno-asynchronous-unwind-tables" },
  { "missing-symbols", "p.c", "sampler", BURN (300), BURN (300), "flags", "-s" },
  { "unseen-time", "p.c", "gprof", "usleep (900000); " BURN (150), BURN (1000) },
};

static GArray *
find_in (const Plant *plant, gboolean is_faulty, HlCallGraph **graph)
{
  gboolean is_python = g_str_has_suffix (plant->file, ".py");
  g_autofree char *text = g_strconcat (is_python ? python_head : c_head, is_python ? "\n" : "",
                                       is_faulty ? plant->faulty : plant->fixed,
                                       is_python ? "\n" : "\nreturn 0; }\n", NULL);
  gboolean has_field = plant->key && (is_faulty || !g_str_equal (plant->key, "flags"));
  g_autoptr (HlRunResult) result = NULL;

  g_free (hl_test_write_file ("common.h", common));
  g_free (hl_test_write_file (plant->file, text));
  result = hl_test_record ("program", plant->file, "recorder", plant->recorder,
                           has_field ? plant->key : NULL, plant->value);
  g_assert_cmpstr (result->failure ? result->failure->text : NULL, ==, NULL);
  *graph = hl_test_analyse (result->profile, NULL);
  return hl_findings_new (*graph);
}

static void
test_plant (gconstpointer data)
{
  const Plant *plant = data;
  g_autofree char *kind = g_strndup (plant->path, strcspn (plant->path, "/"));
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlCallGraph) fixed_graph = NULL;
  g_autoptr (GArray) found = find_in (plant, TRUE, &graph);
  g_autoptr (GArray) left = find_in (plant, FALSE, &fixed_graph);
  const HlFinding *first = (const HlFinding *) found->data;

  for (guint i = 0; i < found->len; i++)
    g_test_message ("%s %s", first[i].title, first[i].evidence);
  g_assert_cmpuint (found->len, >, 0);
  /* On a busy machine, gprof truly misses the time spent waiting for a processor. */
  if (found->len > 1 && g_str_equal (first->kind, "unseen-time")
      && !g_str_equal (kind, first->kind))
    first++;
  g_assert_cmpstr (first->kind, ==, kind);
  if (!first->is_caveat)
    {
      g_assert_true (g_str_has_suffix (graph->profile->files[first->file], plant->file));
      g_assert_cmpuint (first->line, ==, 3);
    }
  for (const HlFinding *f = (HlFinding *) left->data; f < (HlFinding *) left->data + left->len; f++)
    if (g_str_equal (f->kind, kind)
        && (!g_str_equal (kind, "unseen-time") || f->share >= first->share))
      g_error ("The fixed program has: %s", f->title);
}

/* Two threads do equal work in a loop. One of them then calls the same function alone. */
static void
test_serial_part (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 600; i++)
    g_string_append_printf (text,
                            "p 1/%u 1.%03u000: 1000000 cpu-clock:\n\t1 work (/p)\n\t2 %s (/p)\n\n",
                            i < 200 ? 1 + i % 2 : 1, i, i < 200 ? "loop" : "after");
  g_free (hl_test_write_file ("in", text->str));
  hl_test_check_output (
      "for name in after loop; do sed \"s/after/$name/\" in | $HOTLINE_CLI explain - "
      "| grep -c unevenly; done",
      "0\n1\n");
}

static void
test_fortran_read (void)
{
  g_free (hl_test_write_file ("p.f90", "character(9) :: b = '3.1415926'; real(8) :: x\n"
                                       "do i = 1, 1500000\nread (b, *) x\nend do\nend\n"));
  hl_test_check_output ("$HOTLINE_CLI record -o r p.f90 && $HOTLINE_CLI explain --format json r "
                        "| jq -c '.findings[0] | [.kind, .line, .share > 0.5]'",
                        "[\"parsing\",3,true]");
}

static void
test_names_alone (void)
{
  g_autofree char *output = NULL;

  g_free (hl_test_write_file ("flat",
                              " 40.00  4.00  4.00                    __vfscanf_internal\n"
                              " 20.00  6.00  2.00                    __GI_____strtod_l_internal\n"
                              " 20.00  8.00  2.00  900000  2.2  2.2  Grid::at(int)\n"
                              " 15.00  9.50  1.50                    __memcpy_avx_unaligned_erms\n"
                              "  5.00 10.00  0.50                    __mcount_internal\n"));
  g_free (
      hl_test_write_file ("even", "main;a 200\nmain;b 200\nmain;c 200\nmain;d 200\nmain;e 200\n"));
  output = hl_test_run ("$HOTLINE_CLI explain --format json flat | grep -oE '\"(kind|share)\": "
                        "[^,]*' | tr -d '\\n\"'; "
                        "$HOTLINE_CLI explain even | cut -d. -f1");
  g_assert_cmpstr (output, ==,
                   "kind: parsingshare: 0.6kind: callsshare: 0.2kind: copyingshare: 0.15"
                   "kind: overheadshare: 0.05Nothing stands out\n");
}

/* A profile as text, and its findings as "kind share function:line". */
typedef struct
{
  const char *name;
  const char *text;
  const char *findings;
} Headline;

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
    .text = OWN "fn=main\n2 1\n3 9\n" CALL (
        "each",
        1,
        4,
        990) "fn=visit\n7 900\n" LIBRARY
             "fn=each\n1 90\ncob=/p\ncfi=/p.c\ncfn=visit\ncalls=9 7\n1 900\n",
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
  /* The findings take these for lines of their own, as the gutter does. */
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
  g_autoptr (GArray) findings = hl_findings_new (graph);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);

      g_string_append_printf (text, "%s%s %.0f", i ? ", " : "", finding->kind,
                              100 * finding->share);
      if (finding->function != HL_NONE)
        g_string_append_printf (text, " %s:%u", graph->profile->functions[finding->function].name,
                                finding->line);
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
  g_autoptr (HlRecord) record = hl_record_new (hl_run_facts_new ());
  guint metric = hl_builder_intern_metric (builder, "time", NULL, HL_UNIT_NANOSECONDS);
  HlId location = hl_builder_intern_named_location (builder, "grind", -1);

  repeat.cost = 1e9;
  g_array_append_val (record->facts->repeats, repeat);
  hl_builder_set_format (builder, format);
  hl_builder_set_record (builder, record);
  hl_builder_add_sample_value (builder, hl_builder_intern_self_sample (builder, location), metric,
                               repeat.cost);
  return hl_builder_finish (builder, NULL);
}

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
  g_autoptr (GArray) findings = hl_findings_new (graph);

  g_assert_cmpstr (g_array_index (findings, HlFinding, 0).title, ==,
                   "In the recorded 62% of the run: 100% goes to one function: grind.");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/findings/names-alone", test_names_alone);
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
      g_autofree char *path = g_strconcat ("/findings/planted/", plant->path, NULL);

      g_test_add_data_func (path, plant, test_plant);
    }
  return g_test_run ();
}
