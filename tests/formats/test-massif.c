/* The reader of Massif's snapshots: which one is shown, its tree, and a real recording. */

#include "support/hl-test.h"

#include "analysis/graph/hl-lines.h"

#define HEAD "desc: (none)\ncmd: ./p 1\ntime_unit: i\n"
#define SNAPSHOT(number, heap, tree)                                                               \
  "#-----------\nsnapshot=" #number "\n#-----------\ntime=1\nmem_heap_B=" #heap                    \
  "\nmem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree=" tree "\n"
#define ROOT " (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n"
#define SMALL(number, heap)                                                                        \
  SNAPSHOT (number, heap, "detailed") "n1: " #heap ROOT " n0: " #heap " 0x1: early (p.c:1)\n"
#define PEAK                                                                                       \
  SNAPSHOT (1, 100, "peak")                                                                        \
  "n3: 100" ROOT " n2: 70 0x10: grow(int (*)()) (v.h:3)\n"                                         \
  "  n0: 50 0x10: main (p.c:9)\n"                                                                  \
  "  n0: 20 in 2 places, all below massif's threshold (1.00%)\n"
#define REST                                                                                       \
  " n1: 25 0x20: ??? (in /a (b)/c.so)\n  n0: 25 0x30: main (p.c:11)\n n0: 5 0x40: (below main)\n"

static const HlTestCase cases[] = {
  { .name = "peak",
    .text = HEAD SMALL (0, 10) PEAK REST SMALL (2, 101),
    .functions = "(below main)=5 B/5 B/-; (below threshold)=0 B/20 B/-; [unknown]=25 B/25 B/-; "
                 "grow(int (*)())=70 B/70 B/-; main=0 B/75 B/-" },
  { .name = "deeper-than-kept",
    .text = "desc: --depth=2\ncmd: ./p\ntime_unit: i\n" SNAPSHOT (
        0,
        9,
        "peak") "n1: 9" ROOT
                " n2: 9 0x1: f (p.c:1)\n  n0: 5 0x2: g (p.c:2)\n  n0: 4 0x3: main (p.c:3)\n",
    .functions = "(incomplete stack)=0 B/5 B/-; f=9 B/9 B/-; g=0 B/5 B/-; main=0 B/4 B/-" },
  { .name = "overhead",
    .text = HEAD SMALL (0, 10),
    .functions = "(heap overhead)=8 B/8 B/-",
    .metric = "mem_heap_extra_B" },
  { .name = "no-peak",
    .text = HEAD SMALL (0, 10) SMALL (1, 30) SNAPSHOT (2, 90, "empty") SMALL (3, 20),
    .functions = "early=30 B/30 B/-" },
  { .name = "cut",
    .text = HEAD PEAK,
    .functions =
        "(below threshold)=0 B/20 B/-; (not listed)=30 B/30 B/-; grow(int (*)())=70 B/70 B/-; "
        "main=0 B/50 B/-",
    .metric = NULL,
    .damage = "cut short" },
  { .name = "cut-later",
    .text = HEAD SMALL (0, 10) "snapshot=1\ntime=2\n",
    .functions = "early=10 B/10 B/-",
    .metric = NULL,
    .damage = "inside a snapshot" },
  { .name = "child-too-large",
    .text = HEAD SNAPSHOT (0, 5, "peak") "n1: 5" ROOT " n0: 6 0x1: f (p.c:1)\n",
    .functions = "(not listed)=5 B/5 B/-",
    .metric = NULL,
    .damage = "line 13" },
};

static void
test_places (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (HEAD PEAK REST, NULL);
  g_autoptr (HlLines) lines =
      hl_lines_new (graph, hl_test_find_function (graph, "main"), HL_NONE, NULL);
  const HlProfile *profile = graph->profile;

  g_assert_cmpstr (profile->command, ==, "./p 1");
  g_assert_cmpstr (profile->modules[0].path, ==, "/a (b)/c.so");
  g_assert_cmpuint (lines->n_lines, ==, 2);
  g_assert_cmpuint (lines->lines[0].line, ==, 9);
  g_assert_cmpint (lines->lines[0].total, ==, 50);
  g_assert_true (profile->locations[profile->stack_location[1]].is_inlined);
}

static void
test_valgrind (void)
{
  g_autofree char *path = g_build_filename (hl_test_get_folder (), "out", NULL);
  g_autofree char *peak = NULL;
  g_autoptr (HlCallGraph) graph = NULL;

  if (!hl_test_needs_program ("ms_print"))
    return;
  g_free (hl_test_write_file ("p.c", "#include <stdlib.h>\n"
                                     "void *grow (int n) { return malloc (n); }\n"
                                     "int main (void) {\n"
                                     "  void *a = grow (40000), *b = malloc (10000);\n"
                                     "  free (grow (20000)); free (a); free (b); }\n"));
  peak =
      hl_test_run ("gcc -g p.c -o p && valgrind -q --tool=massif --massif-out-file=out ./p && "
                   "ms_print out | tr -d , | awk '/Detailed snapshots/ { sub(/ \\(peak.*/, \"\"); "
                   "sub(/\\[/, \"\"); n = $NF } NF == 6 && $1 == n { print $4 }'");
  graph = hl_test_load_file (path, NULL, NULL);
  g_assert_cmpint (graph->total, ==, g_ascii_strtoll (peak, NULL, 10));
  hl_assert_costs (graph, "grow", 60000, 60000, HL_UNKNOWN);
  hl_assert_costs (graph, "main", 10000, 70000, HL_UNKNOWN);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("massif", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/massif/places", test_places);
  g_test_add_func ("/massif/valgrind", test_valgrind);
  return g_test_run ();
}
