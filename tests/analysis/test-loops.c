/* Machine code and loops, on real builds by GCC and Clang. */

#include "support/hl-test-runner.h"

#include <elf.h>
#include <math.h>

#include "analysis/findings/hl-findings.h"
#include "present/findings/hl-finding-words.h"
#include "run/loops/hl-loop-report.h"

static HlCallGraph *
record (const char *compiler, const char *recorder)
{
  g_autofree char *build = g_strdup_printf ("%s \"$PROGRAMS/loops.c\" -o loops", compiler);
  g_autoptr (HlRunResult) result =
      hl_test_record ("build", build, "program", "./loops", "recorder", recorder, "remarks", "yes");

  g_assert_nonnull (result->profile);
  return hl_test_analyse (result->profile, NULL);
}

static HlLoopReport *
report_on (HlCallGraph *graph, const char *name)
{
  g_autoptr (GError) error = NULL;
  HlLoopReport *report =
      hl_loop_report_new (graph, hl_test_find_function (graph, name), NULL, NULL, &error);

  g_assert_no_error (error);
  return report;
}

static gboolean
has_remark (const HlLoopReport *report, HlId loop, const char *text)
{
  g_autoptr (GPtrArray) remarks =
      hl_remarks_select (report->remarks, report->loops, &report->loops->loops[loop]);

  for (guint i = 0; i < remarks->len; i++)
    if (strstr (((HlRemark *) remarks->pdata[i])->text, text))
      return TRUE;
  return FALSE;
}

static HlId
find_copy (const HlLoopReport *report, HlLoopCopy copy)
{
  for (HlId i = 0; i < report->loops->n_loops; i++)
    if (report->loops->loops[i].copy == copy)
      return i;
  g_assert_not_reached ();
}

/* Lists each instruction's address and, if it has one, its target. */
static void
compare_with_objdump (const HlListing *listing, const char *name)
{
  g_autofree char *wanted = hl_test_run (
      "objdump --no-show-raw-insn --disassemble=%s loops | "
      "awk '/^ +[0-9a-f]+:/ { print $1 ($2 ~ /^(j|call)/ && $3 !~ /^\\*/ ? $3 : \"\") }'",
      name);
  g_autoptr (GString) found = g_string_new (NULL);

  for (const HlListingRow *row = listing->rows; row < listing->rows + listing->n_rows; row++)
    g_string_append_printf (found, "%llx:%.0llx\n", (unsigned long long) row->instruction->address,
                            (unsigned long long) row->instruction->target);
  g_assert_cmpstr (found->str, ==, wanted);
}

static void
test_objdump (gconstpointer compiler)
{
  static const char *const names[] = { "scale", "sum", "smooth", "choose", "main" };
  g_autoptr (HlCallGraph) graph = record (compiler, "callgrind");

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      HlId function = hl_test_find_function (graph, names[i]);
      g_autoptr (HlListing) listing = hl_listing_new (graph, function, NULL, NULL);
      g_autoptr (HlLoops) loops = hl_loops_new (listing);
      gint64 self = 0, in_loops = 0;

      compare_with_objdump (listing, names[i]);
      for (HlId row = 0; row < listing->n_rows; row++)
        self += listing->rows[row].self;
      g_assert_cmpint (self, ==, graph->costs[function].self);
      for (HlId l = 0; l < loops->n_loops; l++)
        in_loops += loops->loops[l].depth == 0 ? loops->loops[l].self : 0;
      g_assert_cmpint (in_loops, <=, self);
      g_assert_cmpint (in_loops, >, self * 8 / 10);
    }
}

static void
test_gcc (void)
{
  g_autoptr (HlCallGraph) graph = record ("gcc -O3", "callgrind");
  g_autoptr (HlLoopReport) scale = report_on (graph, "scale");
  g_autoptr (HlLoopReport) smooth = report_on (graph, "smooth");
  g_autoptr (HlLoopReport) top = report_on (graph, "main");
  const HlLoop *loop = scale->loops->loops;

  g_assert_cmpuint (loop->vector_bits, ==, 128);
  g_assert_cmpuint (loop->first_line, ==, hl_test_find_line ("loops.c", "scaling loop"));
  g_assert_cmpuint (loop->last_line, ==, hl_test_find_line ("loops.c", "scaling body"));
  g_assert_cmpuint (loop->n_loads, ==, 2);
  g_assert_cmpuint (loop->n_stores, ==, 1);
  g_assert_cmpfloat (hl_loop_get_trips (loop), ==, 250);
  g_assert_true (has_remark (scale, 0, "vectorized using 16 byte vectors"));
  g_assert_true (has_remark (scale, 0, "Profitability threshold is"));

  loop = smooth->loops->loops;
  g_assert_cmpuint (smooth->loops->n_loops, ==, 2);
  g_assert_cmpuint (loop[0].line, ==, hl_test_find_line ("loops.c", "/* outer"));
  g_assert_cmpuint (loop[1].parent, ==, 0);
  g_assert_cmpuint (loop[1].vector_bits, ==, 0);
  g_assert_cmpfloat (hl_loop_get_trips (&loop[0]), ==, 7);
  g_assert_cmpfloat (hl_loop_get_trips (&loop[1]), ==, 1002);
  g_assert_true (has_remark (smooth, 1, "dependence"));
  g_assert_false (has_remark (smooth, 0, "dependence"));

  g_assert_cmpuint (top->loops->loops->n_by_work[HL_WORK_CALL], ==, 4);
  g_assert_cmpint (top->loops->loops->total, >, graph->total * 9 / 10);
  g_assert_null (hl_loop_report_get_prediction (top, 0));
}

static void
test_clang (void)
{
  g_autoptr (HlCallGraph) graph = record ("clang -O2", "callgrind");
  g_autoptr (HlLoopReport) scale = report_on (graph, "scale");
  g_autoptr (HlLoopReport) sum = report_on (graph, "sum");
  HlId unrolled = find_copy (sum, HL_COPY_MAIN);
  const HlPrediction *prediction = hl_loop_report_get_prediction (sum, unrolled);

  g_assert_cmpuint (scale->loops->loops[find_copy (scale, HL_COPY_MAIN)].vector_bits, ==, 128);
  g_assert_cmpfloat (hl_loop_get_trips (&scale->loops->loops[find_copy (scale, HL_COPY_REMAINDER)]),
                     ==, 3);
  g_assert_true (has_remark (scale, 0, "vectorization width: 4"));
  g_assert_cmpuint (sum->loops->loops[unrolled].vector_bits, ==, 0);
  g_assert_true (has_remark (sum, unrolled, "reorder floating-point"));
  if (!hl_test_needs_program ("llvm-mca"))
    return;
  g_assert_nonnull (sum->predictions);
  /* Each of four additions waits for the last. */
  g_assert_cmpfloat (prediction->cycles, >=, 8);
  g_assert_nonnull (strstr (prediction->limit, "chain"));
  g_assert_cmpuint (prediction->units->len, >, 1);
}

static void
test_stored (void)
{
  g_autofree char *text = NULL;

  g_free (hl_test_run ("\"$HOTLINE_CLI\" record --with callgrind --remarks -o run.hotline "
                       "--build 'gcc -O3 \"$PROGRAMS/loops.c\" -o loops' -- ./loops 2>&1 && "
                       "rm -r .cache/hotline/builds && gcc -O0 \"$PROGRAMS/loops.c\" -o loops"));
  text = hl_test_run ("\"$HOTLINE_CLI\" disassemble main run.hotline && \"$HOTLINE_CLI\" loops "
                      "--format json scale run.hotline");
  g_assert_true (g_regex_match_simple ("call. +smooth\n", text, 0, 0));
  g_assert_true (g_regex_match_simple ("\"vectorized\": ?true", text, 0, 0));
  g_assert_nonnull (strstr (text, "16 byte vectors"));
}

static void
test_other_build (void)
{
  g_autofree char *before = hl_test_run (
      "gcc -O3 -g -fsave-optimization-record \"$PROGRAMS/loops.c\" -o loops && "
      "valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=out ./loops && "
      "\"$HOTLINE_CLI\" loops scale out 2>&1");
  g_autofree char *after = hl_test_run (
      "gcc -O1 -g \"$PROGRAMS/loops.c\" -o loops && ! \"$HOTLINE_CLI\" disassemble scale out 2>&1");

  g_assert_nonnull (strstr (before, "no build id"));
  g_assert_nonnull (strstr (before, "16 byte vectors"));
  g_assert_nonnull (strstr (after, "not the build that was profiled"));
}

/* Remarks that an earlier build left behind are not shown. The command `build` uses $FLAGS. */
static void
test_left_over_record (gconstpointer build)
{
  const char *report = "valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=out "
                       "./loops && \"$HOTLINE_CLI\" loops scale out 2>&1";
  g_autofree char *before = hl_test_run ("FLAGS='-O2 -fsave-optimization-record'; %s && %s",
                                         (const char *) build, report);
  g_autofree char *after =
      hl_test_run ("sleep 1.1; FLAGS=-O1; %s && %s", (const char *) build, report);

  g_assert_nonnull (strstr (before, "vectorization width"));
  g_assert_null (strstr (after, "vectorization width"));
}

static void
test_aarch64 (void)
{
  g_autofree char *text =
      hl_test_run ("clang --target=aarch64-linux-gnu -O2 -g -nostdlib -e main -fuse-ld=lld "
                   "\"$PROGRAMS/loops.c\" -o loops && "
                   "printf 'positions: instr\\nevents: Ticks\\nob=%%s/loops\\n' \"$PWD\" && "
                   "nm loops | awk '$2 == \"T\" { print \"fn=\" $3; print \"0x\" $1, 1 }'");
  g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);
  g_autoptr (HlLoopReport) scale = report_on (graph, "scale");
  g_autoptr (HlLoopReport) smooth = report_on (graph, "smooth");
  const HlLoop *loop = &scale->loops->loops[find_copy (scale, HL_COPY_MAIN)];

  g_assert_cmpuint (loop->vector_bits, ==, 128);
  g_assert_cmpuint (loop->line, ==, hl_test_find_line ("loops.c", "scaling loop"));
  g_assert_true (isnan (hl_loop_get_trips (loop)));
  g_assert_true (!scale->predictions
                 || hl_loop_report_get_prediction (scale, loop - scale->loops->loops));
  g_assert_cmpuint (scale->loops->loops[find_copy (scale, HL_COPY_REMAINDER)].vector_bits, ==, 0);
  g_assert_cmpuint (smooth->loops->loops[1].depth, ==, 1);
}

/* Capstone 4 does not know AVX-512's newer instructions, but what follows them must still be read
 * from its start. */
static void
test_new_instructions (void)
{
  static const guint8 code[] = {
    0x62, 0xf3, 0x75, 0x48, 0x25, 0x44, 0x07, 0x01, 0x96, /* vpternlogd */
    0x62, 0xf2, 0x75, 0x48, 0x50, 0xc2,                   /* vpdpbusd */
    0xc3,
  };
  g_autoptr (GBytes) bytes = g_bytes_new_static (code, sizeof code);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (64);
  g_autoptr (GArray) found = hl_disassemble (EM_X86_64, 0x1000, bytes, strings, NULL);

  g_assert_cmpuint (found->len, ==, 3);
  g_assert_cmpuint (g_array_index (found, HlInstruction, 1).vector_bits, ==, 512);
  g_assert_cmpint (g_array_index (found, HlInstruction, 2).flow, ==, HL_FLOW_END);
}

/* The line of the finding, or 0. */
static guint32
find_scalar_loop (const char *compiler)
{
  g_autoptr (HlCallGraph) graph = record (compiler, "callgrind");
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);

  for (guint i = 0; i < findings->len; i++)
    if (g_str_equal (hl_finding_get_kind (&g_array_index (findings, HlFinding, i)),
                     "not-vectorized"))
      {
        g_assert_cmpuint (i, ==, 0);
        return g_array_index (findings, HlFinding, i).place.line;
      }
  return 0;
}

static void
test_finding (void)
{
  g_assert_cmpuint (find_scalar_loop ("gcc -O2 -DONLY_SCALE"), ==,
                    hl_test_find_line ("loops.c", "scaling loop"));
  g_assert_cmpuint (find_scalar_loop ("gcc -O3 -DONLY_SCALE"), ==, 0);
  /* Nothing can be done for the loop that dominates here, as each iteration needs the last. */
  g_assert_cmpuint (find_scalar_loop ("gcc -O2"), ==, 0);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/loops/objdump/gcc-O2", "gcc -O2", test_objdump);
  g_test_add_data_func ("/loops/objdump/gcc-O3", "gcc -O3", test_objdump);
  g_test_add_data_func ("/loops/objdump/clang-O2", "clang -O2", test_objdump);
  g_test_add_data_func ("/loops/objdump/clang-O3", "clang -O3", test_objdump);
  g_test_add_func ("/loops/gcc", test_gcc);
  g_test_add_func ("/loops/clang", test_clang);
  g_test_add_func ("/loops/stored", test_stored);
  g_test_add_func ("/loops/other-build", test_other_build);
  g_test_add_data_func ("/loops/left-over-record/object",
                        "clang -gdwarf-4 $FLAGS -c \"$PROGRAMS/loops.c\" && clang loops.o -o loops",
                        test_left_over_record);
  g_test_add_data_func ("/loops/left-over-record/no-object",
                        "clang -gdwarf-4 $FLAGS \"$PROGRAMS/loops.c\" -o loops",
                        test_left_over_record);
  g_test_add_func ("/loops/finding", test_finding);
  g_test_add_func ("/loops/aarch64", test_aarch64);
  g_test_add_func ("/loops/new-instructions", test_new_instructions);
  return g_test_run ();
}
