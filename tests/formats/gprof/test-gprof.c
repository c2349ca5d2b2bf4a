/* The reader of gprof's text: its layouts, units and languages, and pastes of parts of it. */

#include "support/hl-test.h"

#define HEADING(unit)                                                                              \
  "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"                                         \
  "  %   cumulative   self              self     total\n"                                          \
  " time   seconds   seconds    calls  " unit "/call  " unit "/call  name\n"
#define FLAT                                                                                       \
  " 75.00      3.00     3.00        4   750.00   750.00  work\n"                                   \
  " 25.00      4.00     1.00                             main\n"
#define GRAPH                                                                                      \
  "index % time    self  children    called     name\n"                                            \
  "                                                 <spontaneous>\n"                               \
  "[1]    100.0    1.00    3.00                 main [1]\n"                                        \
  "                3.00    0.00       4/4           work [2]\n"                                    \
  "-----------------------------------------------\n"                                              \
  "                                   9             work [2]\n"                                    \
  "                3.00    0.00       4/4           main [1]\n"                                    \
  "[2]     75.0    3.00    0.00       4+9       work [2]\n"                                        \
  "                                   9             work [2]\n"                                    \
  "-----------------------------------------------\n"
#define BOTH "main=1.00 s/≈4.00 s/-; work=3.00 s/3.00 s/4"
#define FLAT_ONLY "main=1.00 s/-/-; work=3.00 s/3.00 s/4"

#define CYCLES "  %   cycles   cycles    calls    /call    /call  name\n"

static const HlTestCase cases[] = {
  { .name = "prefix-below-each-title",
    .text = CYCLES
    "         (M)      (K)                        (K)\n"
    "80.00   2.00  2000.00  10000  200.00  0.20  mix\n20.00   2.50   500.00  1000  500.00  "
    "2.50  run\n",
    .functions = "mix=2000000/-/10000; run=500000/≈2500000/1000",
    .metric = "cycles" },
  { .name = "prefix-in-each-table",
    .text = CYCLES "(M) (M) (M) (M)\n100.00 1.50 1.50 1 1.50 1.50 mix\n"
                   "index % self children called name\n(K) (K)\n"
                   "[1] 100.0 0.00 1500.00 main [1]\n  1500.00 0.00 1/1 mix [2]\n",
    .functions = "main=0/≈1500000/-; mix=1500000/1500000/1",
    .metric = "cycles" },
  { .name = "billions-of-events",
    .text = "Each sample counts as 1 cache misses.\n"
            " time cache mis cache mi calls Gm/call Gm/call name\n"
            "100.00 7000000000.00 7000000000.00 f\n",
    .functions = "f=7000000000/-/-",
    .metric = "cache misses" },
  { .name = "dimension-after-the-graph",
    .text = GRAPH " time cycles cycles calls c/call c/call name\n",
    .functions = "main=1/≈4/-; work=3/3/4",
    .metric = "cycles" },
  { .name = "bsd-layout",
    .text = "granularity: each sample hit covers 2 byte(s) for 1.00% of 4.00 seconds\n" GRAPH
            "granularity: each sample hit covers 2 byte(s) for 1.00% of 4.00 page faults\n",
    .functions = "main=1/≈4/-; work=3/3/4",
    .metric = "page faults" },
  { .name = "fractions-of-a-dimension",
    .text = "Each sample counts as 0.01 joules.\n100.00 0.25 0.25 f\n",
    .functions = "f=250000/-/-",
    .metric = "joules/1000000" },
  { .name = "milliseconds",
    .text = " time msecs msecs calls ms/call ms/call name\n100.00 2.50 2.50 f\n",
    .functions = "f=2.50 ms/-/-" },
  { .name = "kiloseconds-per-call",
    .text = HEADING ("Ks") "75.00 3000.00 3000.00 g\n25.00 4000.00 1000.00 1 1.00 4.00 f\n",
    .functions = "f=1000 s/≈4000 s/1; g=3000 s/-/-" },
  { .name = "whole",
    .text = HEADING ("ms") FLAT "\f\n" GRAPH "\f\nIndex by function name\n\n [1] main  [2] work\n",
    .functions = BOTH },
  { .name = "graph-first", .text = GRAPH HEADING ("ms") FLAT, .functions = BOTH },
  { .name = "graph-only", .text = GRAPH, .functions = BOTH },
  { .name = "flat-only", .text = HEADING ("ms") FLAT, .functions = FLAT_ONLY },
  { .name = "no-heading", .text = FLAT, .functions = "main=1.00 s/-/-; work=3.00 s/-/4" },
  { .name = "unit-per-call",
    .text = HEADING ("us") "100.00 1.00 1.00 10000 100.00 100.00 f\n",
    .functions = "f=1.00 s/1.00 s/10000" },
  { .name = "total-from-time-per-call",
    .text = HEADING (" s") "75.00 3.00 3.00 1 3.00 3.00 g\n25.00 4.00 1.00 1 1.00 4.00 f\n",
    .functions = "f=1.00 s/≈4.00 s/1; g=3.00 s/3.00 s/1" },
  { .name = "decimal-commas-and-german",
    .text = " Zeit  Sekunden Sekunden Aufrufe ms/Aufruf ms/Aufruf Name\n"
            " 75,00 3,00 3,00 4 750,00 750,00 work\n 25,00 4,00 1,00 main\n",
    .functions = FLAT_ONLY },
  { .name = "quoted-in-a-mail",
    .text = "> 75.00 3.00 3.00 work\n> 25.00 4.00 1.00 main\n",
    .functions = "main=1.00 s/-/-; work=3.00 s/-/-" },
  { .name = "last-rows-cut",
    .text = "75.00 3.00 3.00 work\n",
    .functions = "(not listed)=1.00 s/-/-; work=3.00 s/-/-" },
  { .name = "first-rows-cut",
    .text = "25.00 4.00 1.00 main\n",
    .functions = "(not listed)=3.00 s/-/-; main=1.00 s/-/-" },
  { .name = "rounding-is-no-gap",
    .text = "50.09 1.00 1.00 f\n50.09 2.00 1.00 g\n",
    .functions = "f=1.00 s/-/-; g=1.00 s/-/-" },
  { .name = "c++-names",
    .text = "50.00 1.00 1.00 A<int, 3>::operator[](int (&) [2]) const\n50.00 2.00 1.00 _ZN1B3runEv "
            "[7]\n",
    .functions = "A<int, 3>::operator[](int (&) [2]) const=1.00 s/-/-; B::run()=1.00 s/-/-" },
  { .name = "by-line",
    .text = "75.00 3.00 3.00 f (a.c:3 @ 11a9)\n25.00 4.00 1.00 f (a.c:4 @ 11b0)\n",
    .functions = "f=4.00 s/-/-" },
  { .name = "namesakes",
    .text = "75.00 3.00 3.00 f\n25.00 4.00 1.00 f\n",
    .functions = "f=3.00 s/-/-; f=1.00 s/-/-" },
  { .name = "caller-without-entry",
    .text = "  2.00 0.00 3/3 main [9]\n[1] 100.0 2.00 0.00 3 f [1]\n",
    .functions = "f=2.00 s/2.00 s/3; main=0 s/-/-" },
  { .name = "cycle",
    .text =
        "[1] 100.0 0.00 3.00 main [1]\n  3.00 0.00 1/1 f <cycle 1> [3]\n-----\n"
        "[2] 100.0 3.00 0.00 1+5 <cycle 1 as a whole> [2]\n"
        "  2.00 0.00 3 f <cycle 1> [3]\n  1.00 0.00 3 g <cycle 1> [4]\n-----\n"
        "  2 g <cycle 1> [4]\n  3.00 0.00 1/1 main [1]\n"
        "[3] 66.7 2.00 0.00 3 f <cycle 1> [3]\n  3 g <cycle 1> [4]\n-----\n"
        "  3 f <cycle 1> [3]\n[4] 33.3 1.00 0.00 3 g <cycle 1> [4]\n  2 f <cycle 1> [3]\n-----\n",
    .functions = "f=2.00 s/≈2.00 s/3; g=1.00 s/≈1.00 s/3; main=0 s/≈3.00 s/-" },
  { .name = "cut-in-a-row",
    .text = HEADING ("ms") "75.00 3.00 3.00 work\n25.00 4.0",
    .functions = "(not listed)=1.00 s/-/-; work=3.00 s/-/-",
    .damage = "Line 7 is left out" },
  { .name = "cut-in-the-graph",
    .text = FLAT "[1] 100.0 1.00 3.00 main [1]\n  3.00 0.00 4/4 wo",
    .functions = "main=1.00 s/≈4.00 s/-; work=3.00 s/-/4",
    .damage = "Line 4 is left out" },
};

static void
test_notes (void)
{
  g_autoptr (HlCallGraph) empty = hl_test_load_text (HEADING ("Ts"), NULL);
  g_autoptr (HlCallGraph) paste = hl_test_load_text ("75.00 3.00 3.00 work\n", NULL);

  hl_test_check_note (empty->profile, HL_NOTE_INFO, "no samples");
  hl_test_check_note (paste->profile, HL_NOTE_MISSING, "4.00 s, of which 1.00 s");
}

static void
test_layouts (void)
{
  static const char *const layouts[] = { "", "-b", "-T", "-q", "-b -z", "--inline-file-names" };
  g_autofree char *brief = hl_test_run ("gcc -g -pg \"$PROGRAMS/calls.c\" -o calls "
                                        "&& ./calls 2000000 && gprof -b -p calls");
  g_autoptr (HlCallGraph) flat = hl_test_load_text (brief, NULL);
  gint64 self = flat->costs[hl_test_find_function (flat, "spin")].self;

  g_assert_cmpint (self, >, 0);
  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    {
      g_autofree char *text = hl_test_run ("gprof %s calls", layouts[i]);
      g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);

      g_test_message ("gprof %s", layouts[i]);
      g_assert_false (hl_profile_is_partial (graph->profile));
      g_assert_cmpint (graph->total, ==, flat->total);
      hl_assert_costs (graph, "spin", self, self, 10);
      g_assert_cmpint (graph->costs[hl_test_find_function (graph, "count_down")].calls, ==, 1);
      g_assert_true (graph->costs[hl_test_find_function (graph, "pong")].is_in_cycle);
    }
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("gprof", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/gprof/notes", test_notes);
  g_test_add_func ("/gprof/layouts", test_layouts);
  return g_test_run ();
}
