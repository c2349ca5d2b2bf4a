/* Ranges, threads, the order of time, counters and merging. */

#include "support/hl-test.h"

#include <math.h>

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-call-tree.h"
#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-timeline.h"
#include "analysis/query/hl-formula.h"
#include "model/hl-merge.h"
#include "present/hl-flame-layout.h"
#include "run/project/hl-user-settings.h"

#define N_SAMPLES 200
#define CLOCK_START 5000

/* Sample i lasts from 10 i to 10 (i + 1), and costs that much. Threads 0 and 1 share a process. */
static HlProfile *
make_random_profile (void)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();

  hl_builder_intern_metric (builder, "time", NULL, HL_UNIT_NANOSECONDS);
  for (guint t = 0; t < 3; t++)
    hl_builder_intern_thread (
        builder,
        &(HlThread){ .name = t > 0 ? "worker" : "boss", .pid = t < 2 ? 10 : 12, .tid = 10 + t });
  for (guint i = N_SAMPLES; i-- > 0;)
    {
      HlId stack = HL_NONE, sample;

      for (int depth = g_test_rand_int_range (1, 5); depth > 0; depth--)
        stack = hl_builder_intern_stack (
            builder, stack,
            hl_builder_intern_named_location (builder, &"abc"[g_test_rand_int_range (0, 3)], 1));
      sample = hl_builder_add_sample (builder, stack, i % 4 % 3, CLOCK_START + 10 * i);
      hl_builder_set_sample_length (builder, sample, 10);
      hl_builder_add_sample_value (builder, sample, 0, 10);
    }
  hl_builder_add_wait (
      builder, &(HlWait){ .thread = 2, .start_ns = CLOCK_START - 50, .end_ns = CLOCK_START + 700 });
  return hl_builder_finish (builder, NULL);
}

/* Returns -1 if the query is refused. */
static gint64
total_for (HlProfile *profile, HlQuery query)
{
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, &query, NULL, NULL);

  if (graph)
    hl_test_check_invariants (graph);
  return graph ? graph->total : -1;
}

#define THREADS(...) ((HlQuery){ .threads = (char *[]){ __VA_ARGS__, NULL } })

static void
test_filters (void)
{
  g_autoptr (HlProfile) profile = make_random_profile ();
  g_autoptr (HlProfile) timeless = hl_test_try_load ("a 1\n", -1, NULL);

  for (int round = 0; round < 50; round++)
    {
      int from = g_test_rand_int_range (0, 1999), to = g_test_rand_int_range (from + 1, 2001);

      g_assert_cmpint (total_for (profile, (HlQuery){ .from_ns = from, .to_ns = to }), ==,
                       to - from);
    }
  g_assert_cmpint (total_for (profile, THREADS ("10")), ==, 1000);
  g_assert_cmpint (total_for (profile, THREADS ("worker")), ==, 1000);
  g_assert_cmpint (total_for (profile, THREADS ("pid:10")), ==, 1500);
  g_assert_cmpint (total_for (profile, THREADS ("pid:10/11", "12")), ==, 1000);
  g_assert_cmpint (total_for (profile, THREADS ("13")), ==, -1);
  g_assert_cmpint (total_for (timeless, (HlQuery){ .to_ns = 5 }), ==, -1);
}

static void
test_timeline (void)
{
  g_autoptr (HlProfile) profile = make_random_profile ();
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, &THREADS ("12"), NULL, NULL);
  g_autoptr (HlTimeline) timeline = hl_timeline_new (graph, NULL);
  const HlTrack *last = &timeline->tracks[3];

  g_assert_cmpint (timeline->span_ns, ==, 2000);
  g_assert_cmpint (timeline->n_tracks, ==, 4);
  for (guint i = 0; i < timeline->n_tracks; i++)
    {
      g_assert_cmpint (total_for (profile, THREADS (timeline->tracks[i].selector)), ==,
                       timeline->tracks[i].total);
      g_assert_cmpint (timeline->tracks[i].is_chosen, ==, i == 3);
    }
  g_assert_true (timeline->tracks[0].is_process && timeline->tracks[1].is_nested
                 && !last->is_nested);
  g_assert_cmpint (last->waiting_ns, ==, 700);
  g_assert_cmpfloat_with_epsilon (last->waiting[0], 1, 1e-4);
  g_assert_cmpfloat (last->waiting[timeline->n_buckets / 2], ==, 0);
}

static void
test_timeline_has_no_spike (void)
{
  g_autoptr (HlBuilder) builder = hl_builder_new ();
  g_autoptr (HlProfile) profile = NULL;
  g_autoptr (HlCallGraph) graph = NULL;
  g_autoptr (HlTimeline) timeline = NULL;
  HlId stack = hl_builder_intern_stack (builder, HL_NONE,
                                        hl_builder_intern_named_location (builder, "a", 1));

  hl_builder_intern_metric (builder, "cpu", NULL, HL_UNIT_NANOSECONDS);
  hl_builder_intern_thread (builder, &(HlThread){ .pid = 1, .tid = 1 });
  for (guint i = 0; i < 10; i++)
    {
      HlId sample = hl_builder_add_sample (builder, stack, 0, 4000 * i);

      hl_builder_set_sample_length (builder, sample, i == 5 ? 10 : 4000);
      hl_builder_add_sample_value (builder, sample, 0, 4000);
    }
  profile = hl_builder_finish (builder, NULL);
  graph = hl_test_analyse (profile, NULL);
  timeline = hl_timeline_new (graph, NULL);
  g_assert_cmpfloat_with_epsilon (timeline->tracks[0].activity[0], 1, 1e-3);
}

static void
test_time_order (void)
{
  g_autoptr (HlProfile) profile = make_random_profile ();
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);
  g_autoptr (HlCallTree) tree = hl_call_tree_new (graph, HL_TREE_TIME_ORDER, NULL);
  g_autofree char *first_name = NULL;
  gint64 selves[3] = { 0 };

  for (HlId id = 0; id < hl_call_tree_get_n_nodes (tree); id++)
    {
      gint64 self = hl_call_tree_get_self (tree, id);
      HlId function = hl_call_tree_get_node (tree, id)->function, first;
      guint n = hl_call_tree_get_children (tree, id, &first);

      if (function == HL_NONE)
        g_assert_cmpint (self, ==, 0);
      else
        selves[function] += self;
      for (HlId child = first + 1; id != HL_CALL_TREE_ROOT && child < first + n; child++)
        g_assert_cmpint (hl_call_tree_get_time (tree, child - 1), <,
                         hl_call_tree_get_time (tree, child));
    }
  for (HlId f = 0; f < 3; f++)
    g_assert_cmpint (selves[f], ==, graph->costs[f].self);
  first_name = hl_flame_dup_name (tree, 1);
  g_assert_cmpstr (first_name, ==, "boss 10");
}

static void
test_counters (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      "events: Ir Dr Dw D1mr D1mw\nfl=a.c\nfn=f\n1 100 30 10 3 1\n2 50 10 0 6 0\nfn=g\n5 7\n",
      NULL);
  g_autoptr (HlFormula) own = hl_formula_parse (graph->profile, " Reads = Dr/ Ir", NULL, NULL);
  g_autoptr (GPtrArray) before = hl_count_functions (graph, NULL);
  g_autofree char *report = NULL;
  const HlCounter *misses = before->pdata[0];

  g_assert_cmpint (before->len, ==, 1);
  g_assert_cmpfloat (misses->values[hl_test_find_function (graph, "f")], ==, 20);
  g_assert_true (isnan (misses->values[hl_test_find_function (graph, "g")]));
  g_assert_null (hl_formula_parse (graph->profile, "Dr + Dw / Ir", NULL, NULL));
  g_assert_null (hl_formula_parse (graph->profile, "Dr / Irr", NULL, NULL));

  g_assert_true (hl_user_settings_save_ratio (own, NULL));
  g_free (hl_test_write_file ("p", "events: Ir Dr\nfl=a.c\nfn=f\n1 100 30\n2 50 0\n"));
  report = hl_test_run (
      "$HOTLINE_CLI report --format csv p | cut -d, -f10;"
      "$HOTLINE_CLI annotate f --counter Dr --counter reads --format csv p | cut -d, -f7,8");
  g_assert_cmpstr (report, ==, "Reads\n0.2\nDr,Reads\n30,0.3\n0,0\n");
}

static void
test_merge (void)
{
  g_autofree char *report =
      hl_test_run ("echo 'main;work 10' >0; echo 'main;work 50' >1; printf 'main;wait 30\\n' >2;"
                   "$HOTLINE_CLI report --format csv 0 1 2 | cut -d, -f1,6,7,10-;"
                   "printf 'events: Ir\\nfn=f\\n1 1\\n' >c; $HOTLINE_CLI report 0 c 2>&1; echo $?");

  g_assert_cmpstr (report, ==,
                   "name,self,total,least,mean,most\n"
                   "work,60,60,0,20,50\nwait,30,30,0,10,30\nmain,0,90,10,30,50\n"
                   "hotline-cli: 0 measures “samples”, and c does not\n1\n");
}

static void
test_merge_metrics (void)
{
  g_autoptr (HlProfile) a = hl_test_try_load ("events: Ir Bc Dw\nfn=f\n1 7 5 3\n", -1, NULL);
  g_autoptr (HlProfile) b = hl_test_try_load ("events: Dw Bi Ir\nfn=f\n1 30 2 70\n", -1, NULL);
  g_autoptr (HlProfile) both = hl_merge_profiles (
      (HlPart[]){ { .name = "a", .profile = a }, { .name = "b", .profile = b } }, 2, NULL);

  g_assert_cmpuint (both->n_metrics, ==, 2);
  g_assert_cmpint (total_for (both, (HlQuery){ 0 }), ==, 77);
  g_assert_cmpint (total_for (both, (HlQuery){ .metric = "Dw" }), ==, 33);
  hl_test_check_note (both, HL_NOTE_INFO, "a does not measure: Bi");
  hl_test_check_note (both, HL_NOTE_INFO, "b does not measure: Bc");
}

static void
test_merge_builds (void)
{
  g_autofree char *report = hl_test_run (
      "for n in 1 3; do printf 'events: Ir\\nob=/v%%s/p\\nfn=f\\n1 %%s0\\n' $n $n >$n; done; "
      "$HOTLINE_CLI report --format csv 1 3 | cut -d, -f1,6,10-");

  g_assert_cmpstr (report, ==, "name,self,least,mean,most\nf,30,0,15,30\nf,10,0,5,10\n");
}

/* The loop moves down a line, and in the end the file on disk is neither version. */
static void
test_merge_versions (void)
{
  g_autofree char *output = hl_test_run (
      "printf 'volatile int n;\\nint main (void) {\\nwhile (n < 99999) n++;\\n}\\n' >p.c && "
      "keep () { $HOTLINE_CLI record --with callgrind -o $1 p.c 2>/dev/null; } && "
      "keep a && sed -i '1i /* new */' p.c && keep b && echo gone >p.c && "
      "hot () { $HOTLINE_CLI annotate --format json main \"$@\" 2>/dev/null "
      "| jq -c '[.lines[] | select(.self > 9999) | [.line, .text]]'; } && "
      "hot a a; hot a b b; hot b a a");

  g_assert_cmpstr (output, ==,
                   "[[3,\"while (n < 99999) n++;\"]]\n[[4,\"while (n < 99999) n++;\"]]\n"
                   "[[3,\"while (n < 99999) n++;\"]]\n");
}

static void
test_merge_threads (void)
{
  g_autoptr (HlProfile) a = make_random_profile ();
  g_autoptr (HlProfile) b = make_random_profile ();
  g_autoptr (HlProfile) both = hl_merge_profiles (
      (HlPart[]){ { .name = "a", .profile = a }, { .name = "b", .profile = b } }, 2, NULL);

  g_assert_cmpint (both->n_threads, ==, 6);
  g_assert_cmpint (total_for (both, (HlQuery){ .to_ns = 100 }), ==, 200);
  g_assert_cmpint (total_for (both, THREADS ("part:1/pid:10")), ==, 1500);
}

static void
test_forked_gmon (void)
{
  g_autofree char *report = NULL;

  g_free (hl_test_write_file (
      "f.c", "#include <sys/wait.h>\n#include <time.h>\n#include <unistd.h>\n"
             "void early (void) { while (clock () < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i "
             "< 999999;) i++; }\n"
             "void late (void) {}\n"
             "int main (void) { early (); if (fork () == 0) late (), late (); wait (0); }\n"));
  report = hl_test_run (
      "gcc -g -pg f.c -o f && GMON_OUT_PREFIX=g ./f && "
      "pick () { $HOTLINE_CLI report --format csv \"$@\" | grep ^early | cut -d, -f6; } && "
      "[ $(pick g.*) = $(pick $(ls g.* | head -n 1)) ] && "
      "$HOTLINE_CLI report --format csv g.* | grep -E '^(early|late)' | cut -d, -f1,8");
  g_assert_cmpstr (report, ==, "early,1\nlate,2\n");
}

static void
test_counterparts (void)
{
  g_autoptr (HlCallGraph) old =
      hl_test_load_text ("events: Ir\nfl=/old/a.c\nfn=init\n1 1\nfn=crunch.constprop.0\n5 "
                         "2\nfn=gone\n9 1\nfl=/old/b.c\nfn=init\n1 4\n",
                         NULL);
  g_autoptr (HlCallGraph) new =
      hl_test_load_text ("events: Ir\nfl=/new/b.c\nfn=init\n7 4\nfl=/new/a.c\nfn=init\n1 "
                         "1\nfl=/new/c.c\nfn=crunch\n1 2\n",
                         NULL);
  g_autofree HlId *matches = hl_match_functions (old->profile, new->profile, NULL);

  for (HlId f = 0; f < old->profile->n_functions; f++)
    if (g_str_equal (old->profile->functions[f].name, "gone"))
      g_assert_cmpuint (matches[f], ==, HL_NONE);
    else
      g_assert_cmpint (new->costs[matches[f]].self, ==, old->costs[f].self);
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/query/filters", test_filters);
  g_test_add_func ("/query/timeline", test_timeline);
  g_test_add_func ("/query/timeline-has-no-spike", test_timeline_has_no_spike);
  g_test_add_func ("/query/time-order", test_time_order);
  g_test_add_func ("/query/counters", test_counters);
  g_test_add_func ("/query/counterparts", test_counterparts);
  g_test_add_func ("/merge/spread", test_merge);
  g_test_add_func ("/merge/metrics", test_merge_metrics);
  g_test_add_func ("/merge/builds", test_merge_builds);
  g_test_add_func ("/merge/versions", test_merge_versions);
  g_test_add_func ("/merge/threads", test_merge_threads);
  g_test_add_func ("/merge/forked-gmon", test_forked_gmon);
  return g_test_run ();
}
