/* The reader of Callgrind's format, from each of its producers, and against callgrind_annotate. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

#define PLAIN "events: Ir\n"
#define VALGRIND "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\ncmd: ./a\n"
#define XDEBUG "version: 1\ncreator: xdebug 3.2.0\ncmd: a.php\n"
#define TWO_EVENTS                                                                                 \
  "event: Sum = A + 2 B : Both\nevents: A B\nfn=f\n1 1 10\n2 2\ncfn=g\ncalls=1 5\n2 4 100\n"       \
  "fn=g\n5 4 100\n"

static const HlTestCase cases[] = {
  { .name = "three-tables-of-names",
    .text = PLAIN "ob=(0) a\nfl=(0) a.c\nfn=(0) (below main)\n1 2\ncfn=(1) f\ncalls=3 9\n1 5\n"
                  "ob=(0)\nfl=(0)\nfn=(1)\n9 5\n",
    .functions = "(below main)=2/7/-; f=5/5/3" },
  { .name = "fortran", .text = PLAIN "fn=__m_MOD_solve\n1 1\n", .functions = "m::solve=1/-/-" },
  { .name = "redefinition",
    .text = PLAIN "fn=(1) f\n1 1\nfn=(1) g\n1 2\nfn=(1)\n1 4\n",
    .functions = "f=1/-/-; g=6/-/-" },
  { .name = "sparse-numbers",
    .text = PLAIN "fn=(4000000000000) f\n1 1\nfn=g\n1 2\nfn=(4000000000000)\n1 4\n",
    .functions = "f=5/-/-; g=2/-/-" },
  { .name = "namesakes",
    .text = PLAIN "fl=a.c\nfn=f\n1 1\nfl=b.c\nfn=f\n1 2\nob=lib\nfn=f\n1 4\n",
    .functions = "f=4/-/-; f=2/-/-; f=1/-/-" },
  { .name = "inlined-file",
    .text = PLAIN "fl=a.c\nfn=f\n1 1\nfi=a.h\n7 2\nfe=a.c\n2 4\n",
    .functions = "f=7/-/-" },
  { .name = "callee-place-lasts-one-call",
    .text =
        PLAIN "ob=a\nfl=a.c\nfn=f\ncob=lib\ncfi=l.c\ncfn=g\ncalls=1 1\n1 5\ncfn=h\ncalls=2 1\n1 3\n"
              "fn=h\n1 3\nob=lib\nfl=l.c\nfn=g\n1 5\n",
    .functions = "f=0/8/-; g=5/5/1; h=3/3/2" },
  { .name = "callee-in-inlined-file",
    .text = PLAIN "fl=a.c\nfn=f\nfi=a.h\ncfn=g\ncalls=1 1\n1 5\nfl=a.h\nfn=g\n1 5\n",
    .functions = "f=0/5/-; g=5/5/1" },
  { .name = "no-calls-is-still-a-call",
    .text = PLAIN "fn=f\n1 1\ncfn=g\ncalls=0 1\n1 5\nfn=g\n1 5\n",
    .functions = "f=1/6/-; g=5/5/0" },
  { .name = "jumps",
    .text = PLAIN "fn=f\n1 1\njcnd=3/4 +5\n*\njfi=(1) b.c\njump=2 9\n+1\n+1 2\n",
    .functions = "f=3/-/-" },
  { .name = "recursion-and-callers",
    .text = VALGRIND PLAIN "fn=f'main\n1 1\ncfn=f'2'main\ncalls=4 1\n1 6\nfn=f'2'main\n1 6\n"
                           "fn=main\ncfn=f'main\ncalls=1 1\n1 7\ntotals: 7\n",
    .functions = "f=7/7/5; main=0/7/-" },
  { .name = "rust-lifetime",
    .text = VALGRIND PLAIN "fn=f<'a>'main\n1 1\ntotals: 1\n",
    .functions = "f<'a>=1/-/-" },
  { .name = "cycle",
    .text = PLAIN "fn=main\ncfn=f\ncalls=1 1\n1 10\nfn=f\n1 4\ncfn=g\ncalls=2 1\n1 12\n"
                  "fn=g\n1 6\ncfn=f\ncalls=1 1\n1 5\n",
    .functions = "f=4/≈10/2; g=6/≈10/2; main=0/10/-" },
  { .name = "wrong-summary",
    .text = VALGRIND PLAIN "summary: 18446744073709359361\nfn=f\n1 3\ntotals: 3\n",
    .functions = "f=3/-/-" },
  { .name = "parts",
    .text = VALGRIND
    "part: 1\npositions: instr line\nevents: Ir Dr\nfn=(1) f\n0x10 1 3 50\ntotals: 3 50\n"
    "part: 2\nthread: 2\nevents: Dr Ir\nfn=(1)\n1 60 4\ntotals: 60 4\n",
    .functions = "f=7/-/-" },
  { .name = "missing-costs",
    .text = TWO_EVENTS,
    .functions = "f=10/110/-; g=100/100/1",
    .metric = "B" },
  { .name = "derived-event",
    .text = TWO_EVENTS,
    .functions = "f=23/227/-; g=204/204/1",
    .metric = "Sum" },
  { .name = "wide-costs",
    .text = PLAIN "fn=f\n1 5000000000\n2 0x10\n",
    .functions = "f=5000000016/-/-" },
  { .name = "cachegrind",
    .text = "desc: I1 cache: 32768 B\ncmd: ./a\nevents: Ir Dr\nfl=a.h\nfn=f\n3 2 "
            ".\nfl=a.c\nfn=f\n1 5 1\n"
            "summary: 7 1\n",
    .functions = "f=7/-/-" },
  { .name = "xdebug",
    .text = XDEBUG
    "events: Time_(10ns) Memory_(bytes)\nfl=(1) a.php\nfn=(1) f\n2 10 8\nfl=(1)\nfn=(1)\n"
    "2 20 -8\nfl=(1)\nfn=(2) {main}\n1 5 0\ncfl=(1)\ncfn=(1)\ncalls=1 0 0\n4 10 8\n"
    "cfl=(1)\ncfn=(1)\ncalls=1 0 0\n5 20 -8\nsummary: 35 0\n",
    .functions = "f=300 ns/300 ns/2; {main}=50 ns/350 ns/-" },
  { .name = "xdebug-negative-memory",
    .text = XDEBUG "events: Time_(10ns) Memory_(bytes)\nfn=f\n2 10 -8\nsummary: 10 0\n",
    .functions = "f=-8 B/-/-",
    .metric = "Memory_(bytes)" },
  { .name = "call-cancels-its-caller",
    .text = PLAIN "fn=f\n1 8\ncfn=g\ncalls=1 1\n1 -8\n",
    .functions = "f=8/0/-; g=0/0/1" },
  { .name = "old-xdebug",
    .text = "version: 0.9.6\ncmd: a.php\nevents: Time\nfl=a.php\nfn=f\n1 2\nsummary: 2\n",
    .functions = "f=2.00 µs/-/-" },
  { .name = "cut-xdebug",
    .text = XDEBUG PLAIN "fn=f\n1 3\n",
    .functions = "f=3/-/-",
    .damage = "cut short" },
  { .name = "cut-in-a-number",
    .text = VALGRIND PLAIN "fn=f\n1 3\n2 12",
    .functions = "f=3/-/-",
    .damage = "cut short" },
  { .name = "cut-in-a-second-part",
    .text = VALGRIND PLAIN "fn=f\n1 3\ntotals: 3\n" PLAIN "fn=f\n1 2\n",
    .functions = "f=5/-/-",
    .damage = "cut short" },
  { .name = "cut-after-a-call",
    .text = PLAIN "fn=f\n1 3\ncfn=g\ncalls=1 1\n",
    .functions = "f=3/-/-",
    .damage = "cut short" },
  { .name = "lines-lost",
    .text = VALGRIND PLAIN "fn=f\n1 3\ntotals: 9\n",
    .functions = "f=3/-/-",
    .damage = "say 9" },
  { .name = "undefined-name",
    .text = PLAIN "fn=f\n1 3\nfn=(7)\n1 5\n",
    .functions = "f=3/-/-",
    .damage = "Line 4 is left out" },
  { .name = "bad-cost",
    .text = PLAIN "fn=f\n1 3\n2 1.5\n",
    .functions = "f=3/-/-",
    .damage = "Line 4 is left out: a cost" },
  { .name = "cost-beyond-64-bits",
    .text = PLAIN "fn=f\n1 3\n2 18446744073709551616\n",
    .functions = "f=3/-/-",
    .damage = "Line 4 is left out: a cost" },
  { .name = "bad-count-of-calls",
    .text = PLAIN "fn=f\n1 3\ncfn=g\ncalls=x\n1 50\nfn=g\n1 50\n",
    .functions = "f=3/53/-; g=50/50/0",
    .damage = "Line 5 is left out" },
};

static void
test_positions (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      "positions: instr line\n" PLAIN "fl=a.c\nfn=f\n0x100 10 1\n+4 +2 2\ncfn=g\ncalls=1 +64 +50\n"
      "* * 8\njump=1 +9 +9\n* *\n-2 -2 4\nfi=a.h\n+1 3 16\nfl=a.c\nfn=g\n0x200 62 8\n",
      NULL);
  g_autoptr (HlLines) lines =
      hl_lines_new (graph, hl_test_find_function (graph, "f"), HL_NONE, NULL);

  g_assert_cmpuint (lines->n_lines, ==, 3);
  g_assert_cmpint (hl_lines_find (lines, 0, 10)->self, ==, 5);
  g_assert_cmpint (hl_lines_find (lines, 0, 12)->self, ==, 2);
  g_assert_cmpint (hl_lines_find (lines, 0, 12)->total, ==, 10);
  g_assert_cmpint (hl_lines_find (lines, 1, 3)->self, ==, 16);
  g_assert_cmphex (graph->profile->locations[2].address, ==, 0x102);
}

static void
test_refused (void)
{
  hl_test_check_refused (VALGRIND, -1, "Line 4: The file ends before its “events:” line");
  hl_test_check_refused (PLAIN "fn=f\n1 9223372036854775807\n2 1\n", -1, "more than 64 bits");
}

/* Enough rows for every table to grow, and for the text to span many blocks of input. */
static void
test_large (void)
{
  g_autoptr (GString) text = g_string_new ("positions: instr\n" PLAIN);
  g_autoptr (HlCallGraph) graph = NULL;

  for (guint round = 0; round < 2; round++)
    for (guint f = 0; f < 1000; f++)
      {
        g_string_append_printf (text, "fn=(%u) f%u\n", f, f);
        for (guint i = 0; i < 100; i++)
          g_string_append_printf (text, "%u %u\n", round ? i * 7 % 100 : i, f);
      }
  g_string_append (text, "oops\n");
  graph = hl_test_load_text (text->str, NULL);
  g_assert_cmpuint (graph->profile->n_locations, ==, 100000);
  hl_assert_costs (graph, "f999", 999 * 200, HL_UNKNOWN, HL_UNKNOWN);
  hl_test_check_note (graph->profile, HL_NOTE_PARTIAL, "Line 202003 ");
}

static HlCallGraph *
record (const char *options)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);

  g_free (hl_test_run ("gcc -g \"$PROGRAMS/calls.c\" -o calls && valgrind -q %s ./calls 1000",
                       options));
  return hl_test_load_file (path, NULL, "Ir");
}

/* The first figure in the first row of callgrind_annotate's table that matches. */
static gint64
ask_annotate (const char *options, const char *pattern)
{
  g_autofree char *row =
      hl_test_run ("callgrind_annotate --auto=no --threshold=100 %s out | grep -E '%s' | tr -d ,",
                   options, pattern);

  g_assert_cmpstr (row, !=, "");
  return g_ascii_strtoll (row, NULL, 10);
}

static void
check_hot_line (HlCallGraph *graph)
{
  HlId spin = hl_test_find_function (graph, "spin");
  g_autoptr (HlLines) lines = hl_lines_new (graph, spin, HL_NONE, NULL);

  g_assert_cmpuint (hl_call_graph_find_hot_function (graph), ==, spin);
  g_assert_cmpuint (hl_lines_find_hottest (lines, HL_NONE)->line, ==,
                    hl_test_find_line ("calls.c", "the hot line"));
}

static void
test_against_annotate (void)
{
  static const struct
  {
    const char *name;
    gint64 calls;
  } functions[] = { { .name = "main", .calls = 1 },
                    { .name = "often", .calls = 1 },
                    { .name = "spin", .calls = 10 },
                    { .name = "count_down", .calls = 10 } };
  g_autoptr (HlCallGraph) graph =
      record ("--tool=callgrind --callgrind-out-file=out --separate-recs=1");

  g_assert_cmpint (graph->total, ==, ask_annotate ("", "PROGRAM TOTALS"));
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    {
      g_autofree char *pattern = g_strdup_printf ("calls.c:%s \\[", functions[i].name);
      gint64 self = ask_annotate ("", pattern);
      /* callgrind_annotate counts a function's calls to itself again. */
      gboolean is_recursive = g_str_equal (functions[i].name, "count_down");
      gint64 total = is_recursive ? self : ask_annotate ("--inclusive=yes", pattern);

      hl_assert_costs (graph, functions[i].name, self, total, functions[i].calls);
    }
  g_assert_true (graph->costs[hl_test_find_function (graph, "pong")].is_in_cycle);
  check_hot_line (graph);
}

/* However the same run is written down, it reads the same. */
static void
test_recording_options (void)
{
  static const char *const options[] = {
    "--tool=callgrind --callgrind-out-file=out --dump-instr=yes --collect-jumps=yes",
    "--tool=callgrind --callgrind-out-file=out --separate-callers=3 --cache-sim=yes",
    "--tool=callgrind --callgrind-out-file=out --compress-strings=no --compress-pos=no",
    "--tool=callgrind --callgrind-out-file=out --dump-before=often --combine-dumps=yes",
    "--tool=cachegrind --cachegrind-out-file=out",
  };
  g_autoptr (HlCallGraph) plain = record ("--tool=callgrind --callgrind-out-file=out");
  const HlFunctionCost *wanted = &plain->costs[hl_test_find_function (plain, "often")];

  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    {
      g_autoptr (HlCallGraph) graph = record (options[i]);
      gboolean has_calls = !strstr (options[i], "cachegrind");

      g_assert_false (hl_profile_is_partial (graph->profile));
      hl_assert_costs (graph, "often", wanted->self, has_calls ? wanted->total : HL_UNKNOWN,
                       has_calls ? 1 : HL_UNKNOWN);
      check_hot_line (graph);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("callgrind", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/callgrind/positions", test_positions);
  g_test_add_func ("/callgrind/refused", test_refused);
  g_test_add_func ("/callgrind/large", test_large);
  g_test_add_func ("/callgrind/against-annotate", test_against_annotate);
  g_test_add_func ("/callgrind/recording-options", test_recording_options);
  return g_test_run ();
}
