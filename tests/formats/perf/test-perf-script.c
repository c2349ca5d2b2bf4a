/* The reader of perf script's text, with each choice of fields, and compared with perf report. */

#include <string.h>

#include "analysis/graph/hl-counters.h"
#include "present/hl-query-words.h"
#include "support/hl-test.h"

#define LEAF "\t            1100 leaf+0x4 (/opt/app)\n"
#define MAIN "\t            1200 main+0x20 (/opt/app)\n"
#define SAMPLE "app 7 1.000000: 5 cycles:u: \n" LEAF MAIN "\n"
#define ONE_SAMPLE "leaf=5/5/-; main=0/5/-"
#define COUNTED "leaf=1/1/-; main=1/2/-"
#define RECORD_OPTIONS "-e cpu-clock:u -F 999 -g --user-callchains --switch-events"

static const char two_events[] = SAMPLE
    "app 7 [001] 1.5: sched:sched_switch: prev_comm=app 2.5: prev_pid=7 ==> next_pid=0\n" MAIN
    "\napp 7 2.0: 1 dummy:u:\n" LEAF "\n";

#define ON_TWO_KINDS(little, big)                                                                  \
  "app 7 1.0: 2 " little ":\n" MAIN "\napp 7 2.0: 50 " big ":\n" LEAF MAIN "\n"

static const char hybrid[] = ON_TWO_KINDS ("cpu_atom/cycles/Pu", "cpu_core/cycles/Pu");

static const HlTestCase cases[] = {
  { .name = "periods",
    .text = SAMPLE "app 7 2.0: 5000000000 cycles:u:\n" MAIN,
    .functions = "leaf=5/5/-; main=5000000000/5000000005/-" },
  { .name = "samples",
    .text = SAMPLE "app 7 2.0: 9 cycles:u:\n" MAIN "\n",
    .functions = COUNTED,
    .metric = "samples" },
  { .name = "no-periods",
    .text = "app 7 1.0: cpu-clock:\n" LEAF MAIN "\napp 7 2.0: cpu-clock:\n" MAIN "\n",
    .functions = COUNTED },
  { .name = "no-events",
    .text = "app 7 1.0:\n" LEAF MAIN "\napp 7 2.0:\n" MAIN "\n",
    .functions = COUNTED },
  { .name = "no-times", .text = "dd 7\n" LEAF MAIN "\ndd 7\n" MAIN "\n", .functions = COUNTED },
  { .name = "no-times-but-periods",
    .text = "app     7          5 cycles:u:\n" LEAF MAIN "\n",
    .functions = ONE_SAMPLE },
  { .name = "first-event", .text = two_events, .functions = ONE_SAMPLE },
  { .name = "tracepoint",
    .text = two_events,
    .functions = "main=1/1/-",
    .metric = "samples:sched:sched_switch" },
  { .name = "hybrid", .text = hybrid, .functions = "leaf=50/50/-; main=2/52/-" },
  { .name = "hybrid-by-plain-name",
    .text = hybrid,
    .functions = "leaf=50/50/-; main=2/52/-",
    .metric = "cycles:Pu" },
  { .name = "hybrid-one-kind",
    .text = hybrid,
    .functions = "main=2/2/-",
    .metric = "cpu_atom/cycles/Pu" },
  { .name = "hybrid-samples",
    .text = hybrid,
    .functions = "leaf=1/1/-; main=0/1/-",
    .metric = "samples:cpu_core/cycles/Pu" },
  { .name = "hybrid-inner-modifiers",
    .text = ON_TWO_KINDS ("cpu_atom/cycles:p/", "cpu_core/cycles:ppp/"),
    .functions = "leaf=50/50/-; main=2/52/-" },
  { .name = "hybrid-terms",
    .text = ON_TWO_KINDS ("cpu_atom/mem-loads,ldlat=9/P", "cpu_core/mem-loads,ldlat=30/"),
    .functions = "leaf=50/50/-; main=2/52/-",
    .metric = "mem-loads:P" },
  { .name = "big-little",
    .text = ON_TWO_KINDS ("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"),
    .functions = "leaf=50/50/-; main=2/52/-",
    .metric = "cycles" },
  { .name = "hybrid-other-levels",
    .text = ON_TWO_KINDS ("cpu_atom/cycles/k", "cpu_core/cycles/u"),
    .functions = "main=2/2/-" },
  { .name = "hybrid-no-periods",
    .text = "app 7 1.0: cpu_atom/cycles/:\n" MAIN "\napp 7 2.0: cpu_core/cycles/:\n" LEAF MAIN "\n",
    .functions = COUNTED },
  { .name = "stayed-on-one-kind",
    .text = "app 7 1.0: 5 cpu_core/cycles/:\n" LEAF MAIN "\n",
    .functions = ONE_SAMPLE,
    .metric = "cycles" },
  { .name = "off-cpu",
    .text = "app 7 1.0: 600 offcpu-time:\n" MAIN
            "\napp 7 18446744069.414584: 40 offcpu-time:\n" LEAF MAIN "\n",
    .functions = "leaf=40 ns/40 ns/-; main=600 ns/640 ns/-" },
  { .name = "recursion",
    .text = "app 7 1.0: 5 cycles:\n" LEAF MAIN LEAF MAIN "\n",
    .functions = ONE_SAMPLE },
  { .name = "one-line",
    .text = "  cafe 7 1.0: 2 cycles:      55d0c0001100 add+0x4 (/opt/app)\n"
            "  cafe 7 1.1: 3 cycles: 401100 add+0x4 (/opt/app) insn: 48 89 e5\n"
            "  cafe 7 1.2: 4 faults:     7f0000000010 table (/opt/app)           401200 fade "
            "(/opt/app)\n",
    .functions = "add=5/5/-" },
  { .name = "one-line-after-data-address",
    .text =
        "app 7 1.2: 4 faults:     7f0000000010 table (/opt/app)           401200 fade (/opt/app)\n",
    .functions = "fade=4/4/-" },
  { .name = "stack-after-data-address",
    .text = "app 7 1.2: 5 faults:     7f0000000010 table (/opt/app)\n" LEAF MAIN "\n",
    .functions = ONE_SAMPLE },
  { .name = "parentheses",
    .text =
        "app 7 1.0: 1 cycles:\n\t10 (anonymous namespace)::f(int (*)())+0x8 (/a (b)/c (deleted))\n"
        "\t20 Lorg/A;.run ([JIT app cache])\n\n",
    .functions = "(anonymous namespace)::f(int (*)())=1/1/-; Lorg/A;.run=0/1/-" },
  { .name = "mangled-and-unknown",
    .text = "app 7 1.0: 1 cycles:\n\t10 _Z1fv (/a)\n\t0 [unknown] ([unknown])\n\n",
    .functions = "[unknown]=0/1/-; f()=1/1/-" },
  { .name = "empty-stack",
    .text = SAMPLE "app 7 2.0: 1 cycles:u:\n\n" SAMPLE,
    .functions = "(no stack)=1/1/-; leaf=10/10/-; main=0/10/-" },
  { .name = "other-lines",
    .text = "# captured on : today\n#\napp 7 0.5: PERF_RECORD_MMAP2 7/7: [0x1000(0x10) @ 0]: r-xp "
            "/opt/app\n"
            "app 7 1.0: 5 cycles:\n" LEAF "  app[1100]\n" MAIN
            "  ??:0\n|12  work ();\n ABI:2 AX:0x1\n\n"
            "PERF_RECORD_FINISHED_ROUND\n",
    .functions = ONE_SAMPLE },
  { .name = "no-last-line-end",
    .text = "app 7 1.0: 5 cycles:\n" LEAF "\t1200 main (/opt/app)",
    .functions = ONE_SAMPLE },
  { .name = "cut-in-frame",
    .text = SAMPLE "app 7 2.0: 5 cycles:u:\n" LEAF "\t1200 ma",
    .functions = ONE_SAMPLE,
    .damage = "cut short at line 7" },
  { .name = "cut-in-heading",
    .text = SAMPLE "app 7 2.0: 5 cyc",
    .functions = ONE_SAMPLE,
    .damage = "cut short at line 5" },
  { .name = "cut-after-heading",
    .text = SAMPLE "app 7 2.0: 5 cycles:u:\n",
    .functions = ONE_SAMPLE,
    .damage = "cut short at line 5" },
  { .name = "starts-in-stack",
    .text = MAIN "\n" SAMPLE,
    .functions = ONE_SAMPLE,
    .damage = "Line 1 is left out" },
  { .name = "damaged-heading",
    .text = SAMPLE "app 7 2.\n" MAIN "\n",
    .functions = ONE_SAMPLE,
    .damage = "Line 5 is left out" },
};

static void
check_functions (const char *text, const char *wanted)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);
  g_autofree char *functions = hl_test_describe (graph);

  g_assert_cmpstr (functions, ==, wanted);
}

/* Without headings, blank lines and tabs are all that marks a sample. So these texts are not among
 * the cases, which are also read with their white space changed. */
static void
test_no_headings (void)
{
  check_functions ("\n\t1100 leaf\n\t1200 main\n\n\n\t1200 main\n\n", COUNTED);
  check_functions ("  1100 leaf (/a)\n  1200 main (/a)\n  1100 leaf (/a)\n",
                   "leaf=2/2/-; main=1/1/-");
}

static void
test_hybrid_ratio (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      ON_TWO_KINDS ("cpu_atom/cycles/u",
                    "cpu_core/cycles/u") "app 7 3.0: 8 cpu_atom/cycles/u:\n" LEAF
                                         "\napp 7 4.0: 116 cpu_core/instructions/u:\n" LEAF "\n",
      NULL);
  g_autoptr (GPtrArray) counters = hl_count_functions (graph, NULL);
  const HlCounter *ipc = counters->pdata[0];

  g_assert_cmpstr (hl_counter_get_title (ipc), ==, "IPC");
  g_assert_cmpfloat (ipc->values[hl_test_find_function (graph, "leaf")], ==, 2);
  hl_test_check_note (graph->profile, HL_NOTE_MISSING, "did not sample the kernel");
}

static void
test_threads (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("Web Worker 2 40/41 [003] U 12.000000345: 9 cpu-clock:u:\n" MAIN "\n"
                         "kworker/0:1    50 13.5: 9 cpu-clock:u:\n" MAIN "\n",
                         NULL);
  const HlProfile *profile = graph->profile;
  const HlThread *first = &profile->threads[profile->sample_thread[0]];
  const HlThread *second = &profile->threads[profile->sample_thread[1]];

  g_assert_cmpint (graph->unit, ==, HL_UNIT_NANOSECONDS);
  g_assert_cmpint (profile->sample_time_ns[0], ==, 12000000345);
  g_assert_cmpstr (first->name, ==, "Web Worker 2");
  g_assert_cmpint (first->pid, ==, 40);
  g_assert_cmpint (first->tid, ==, 41);
  g_assert_cmpstr (second->name, ==, "kworker/0:1");
  g_assert_cmpint (second->pid, ==, HL_UNKNOWN);
  g_assert_cmpint (second->tid, ==, 50);
}

static void
test_frames (void)
{
  static const struct
  {
    const char *module;
    gboolean is_kernel;
    gboolean is_inlined;
    guint32 line;
  } wanted[] = {
    { .module = "[ext4]", .is_kernel = TRUE },
    { .module = "/boot/vmlinux-6.1", .is_kernel = TRUE },
    { .module = "/opt/my app", .is_kernel = FALSE, .is_inlined = TRUE, .line = 3 },
    { .module = "/opt/my app", .is_kernel = FALSE, .is_inlined = TRUE },
    { .module = "/opt/my app", .is_kernel = FALSE, .is_inlined = FALSE, .line = 14 },
    { .module = NULL },
    { .module = "[vdso]" },
  };
  g_autoptr (HlCallGraph) graph = hl_test_load_text ("app 7 1.0: 1 cycles:\n"
                                                     "\tffffffffc0001000 ext4_read ([ext4])\n"
                                                     "\t59fef5 sys_read (/boot/vmlinux-6.1)\n"
                                                     "\t1100 inner+0x4\n  /src/a.c:3 (inlined)\n"
                                                     "\t1100 middle+0x4 (inlined)\n"
                                                     "\t1100 outer+0x4 (/opt/my app+0x1100)\n"
                                                     "  /src/a.c:14\n"
                                                     "\t2000 renamed (inlined)\n"
                                                     "\t3000 start ([vdso])\n\n",
                                                     NULL);
  const HlProfile *profile = graph->profile;
  HlId stack = profile->sample_stack[0];

  for (guint i = 0; i < G_N_ELEMENTS (wanted); i++)
    {
      const HlLocation *location = &profile->locations[profile->stack_location[stack]];
      HlId module = profile->functions[location->function].module;

      g_assert_cmpstr (hl_profile_get_module_path (profile, location->function), ==,
                       wanted[i].module);
      g_assert_cmpint (module != HL_NONE && profile->modules[module].is_kernel, ==,
                       wanted[i].is_kernel);
      g_assert_cmpint (location->is_inlined, ==, wanted[i].is_inlined);
      g_assert_cmpint (location->line, ==, wanted[i].line);
      g_assert_cmpstr (hl_profile_get_file (profile, location->file), ==,
                       wanted[i].line ? "/src/a.c" : NULL);
      stack = profile->stack_parent[stack];
    }
  g_assert_cmpint (stack, ==, HL_NONE);
}

static void
test_records (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text (SAMPLE "app 7 2.0: PERF_RECORD_SWITCH OUT preempt\n"
                                "app 7 3.0: PERF_RECORD_SWITCH IN\n"
                                "app 7 4.0: PERF_RECORD_SWITCH_CPU_WIDE OUT  next pid/tid: 8/8\n"
                                "other 8 4.5: PERF_RECORD_SWITCH IN\n"
                                "app 7 6.0: PERF_RECORD_SWITCH_CPU_WIDE IN  prev pid/tid: 8/8\n"
                                "app 7 7.0: PERF_RECORD_LOST lost 12\n",
                         NULL);
  const HlProfile *profile = graph->profile;

  g_assert_cmpint (profile->n_samples, ==, 1);
  g_assert_cmpint (profile->n_waits, ==, 1);
  g_assert_cmpint (profile->waits[0].thread, ==, profile->sample_thread[0]);
  g_assert_cmpint (profile->waits[0].start_ns, ==, 4000000000);
  g_assert_cmpint (profile->waits[0].end_ns, ==, 6000000000);
  hl_test_check_note (profile, HL_NOTE_MISSING, "lost: 12");
}

static void
test_empty (void)
{
  g_autoptr (HlCallGraph) graph =
      hl_test_load_text ("# captured on : today\n# cmdline : perf record -- ./app 3 \n", NULL);

  g_assert_cmpstr (graph->profile->command, ==, "./app 3");
  hl_test_check_note (graph->profile, HL_NOTE_INFO, "no samples");
}

static void
test_refused (void)
{
  hl_test_check_refused (SAMPLE "app 7 2.0: 9223372036854775807 cycles:u:\n" MAIN "\n", -1,
                         "more than 64 bits");
}

/* Each line of `report` is a count of samples and a function. */
static void
compare_with_report (const char *options, const char *report)
{
  g_autofree char *text = hl_test_run ("perf script -i data %s", options);
  g_autoptr (HlCallGraph) graph = hl_test_load_text (text, "samples");
  g_auto (GStrv) rows = g_strsplit (report, "\n", -1);
  gint64 total = 0;

  g_test_message ("perf script %s", options);
  g_assert_false (hl_profile_is_partial (graph->profile));
  for (guint i = 0; rows[i] && *rows[i]; i++)
    {
      char *name;
      gint64 count = g_ascii_strtoll (rows[i], &name, 10);

      name++; /* past the space */
      total += count;
      if (g_str_has_prefix (name, "spin_"))
        g_assert_cmpint (graph->costs[hl_test_find_function (graph, name)].self, ==, count);
    }
  g_assert_cmpint (graph->total, ==, total);
  g_assert_cmpint (graph->profile->n_waits > 0, ==, strstr (options, "switch") != NULL);
}

static void
test_recording (void)
{
  static const char *const options[] = {
    "",
    "--header --ns -F +pid,+srcline --show-switch-events --show-mmap-events --show-task-events",
    "--hide-call-graph",
    "--hide-call-graph -F comm,tid,period,event,ip,sym",
    "-F comm,tid,ip,sym,dso",
    "-F ip,sym",
  };
  g_autofree char *source =
      hl_test_write_file ("spin.c", "#include <unistd.h>\n"
                                    "volatile long sum;\n"
                                    "void spin_a (void) { while (++sum % 40000000); }\n"
                                    "void spin_b (void) { while (++sum % 20000000); }\n"
                                    "int main (void) { spin_a (); usleep (9000); spin_b (); }\n");
  g_autofree char *report = NULL;

  if (!hl_test_needs_perf (RECORD_OPTIONS))
    return;
  g_free (
      hl_test_run ("gcc -g %s -o spin && perf record " RECORD_OPTIONS " -o data ./spin", source));
  report = hl_test_run ("perf report -i data --stdio --no-children -g none -F sample,sym "
                        "| awk '/^ *[0-9]/ { print $1, $3 }'");
  g_assert_nonnull (strstr (report, " spin_a\n"));
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    compare_with_report (options[i], report);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  hl_test_add_cases ("perf-script", cases, G_N_ELEMENTS (cases));
  g_test_add_func ("/perf-script/no-headings", test_no_headings);
  g_test_add_func ("/perf-script/threads", test_threads);
  g_test_add_func ("/perf-script/frames", test_frames);
  g_test_add_func ("/perf-script/records", test_records);
  g_test_add_func ("/perf-script/empty", test_empty);
  g_test_add_func ("/perf-script/refused", test_refused);
  g_test_add_func ("/perf-script/recording", test_recording);
  g_test_add_func ("/perf-script/hybrid-ratio", test_hybrid_ratio);
  return g_test_run ();
}
