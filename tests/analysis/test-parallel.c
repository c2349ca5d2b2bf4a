/* The states that stacks show, and the path, waits, timeline and findings of made-up MPI jobs. */

#include "analysis/findings/hl-findings.h"
#include "analysis/graph/hl-timeline.h"
#include "analysis/parallel/hl-time-split.h"
#include "analysis/parallel/hl-wait-list.h"
#include "analysis/query/hl-transform.h"
#include "model/hl-profile-variant.h"
#include "model/waits/hl-runtimes.h"
#include "model/waits/hl-states.h"
#include "present/findings/hl-finding-words.h"
#include "present/hl-query-words.h"
#include "present/hl-wait-words.h"
#include "support/hl-test-job.h"

static void
test_mpi_calls (void)
{
  static const char *const cases[][2] = {
    { "PMPI_Allreduce", "MPI_Allreduce" },
    { "pmpi_allreduce_", "MPI_Allreduce" },
    { "MPI_COMM_RANK", "MPI_Comm_rank" },
    { "mpi_waitall_f08_", "MPI_Waitall" },
    { "ompi_file_write_all_f", "MPI_File_write_all" },
    { "ompi_mpi_finalize", "MPI_Finalize" },
    { "ompi_request_default_wait", NULL },
    { "MPIR_Allreduce", NULL },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *call = hl_dup_mpi_call (cases[i][0]);

      g_assert_cmpstr (call, ==, cases[i][1]);
    }
}

static void
test_states (void)
{
  static const struct
  {
    const char *stack;
    HlState running, blocked; /* the latter is HL_STATE_IO where the names say nothing */
  } cases[] = {
    { "main;GOMP_parallel;body", HL_STATE_WORKING, HL_STATE_IO },
    { "main;GOMP_parallel;[libgomp.so.1]", HL_STATE_BARRIER, HL_STATE_BARRIER },
    { "main;GOMP_parallel;memcpy", HL_STATE_WORKING, HL_STATE_IO },
    { "[libomp.so.5];sched_yield", HL_STATE_BARRIER, HL_STATE_BARRIER },
    { "GOMP_parallel;body;GOMP_critical_start;[libgomp.so.1]", HL_STATE_BARE_LOCK,
      HL_STATE_BARE_LOCK },
    { "GOMP_parallel;body;GOMP_loop_dynamic_next;[libgomp.so.1]", HL_STATE_WORKING, HL_STATE_IO },
    { "main;PMPI_Recv;memcpy", HL_STATE_MPI, HL_STATE_MPI },
    { "main;MPI_Stub", HL_STATE_WORKING, HL_STATE_IO },
    { "(incomplete stack);[libucs.so.0];epoll_wait", HL_STATE_MPI, HL_STATE_IDLE },
    { "main;pthread_mutex_lock", HL_STATE_WORKING, HL_STATE_BARE_LOCK },
    { "main;pthread_mutex_lock;__lll_lock_wait", HL_STATE_BARE_LOCK, HL_STATE_BARE_LOCK },
    { "main;pthread_rwlock_rdlock;futex_wait", HL_STATE_WORKING, HL_STATE_BARE_LOCK },
    { "main;pthread_cond_wait;pthread_mutex_lock", HL_STATE_WORKING, HL_STATE_CONDITION },
    { "main;std::sync::Condvar::wait;Mutex::lock_contended", HL_STATE_BARE_LOCK,
      HL_STATE_CONDITION },
    { "main;pthread_barrier_wait;futex_wait", HL_STATE_BARRIER, HL_STATE_BARRIER },
    { "main;__pthread_clockjoin_ex", HL_STATE_WORKING, HL_STATE_CHILD },
    { "main;usleep;clock_nanosleep", HL_STATE_WORKING, HL_STATE_SLEEP },
    { "main;fwrite;__GI___libc_write", HL_STATE_TRANSFERRING, HL_STATE_IO },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf ("%s 1\n", cases[i].stack);
      g_autoptr (HlCallGraph) graph = hl_test_load_text (text, NULL);
      g_autoptr (HlStateReader) reader = hl_state_reader_new (graph->profile);
      HlId stack = graph->profile->sample_stack[0];

      g_test_message ("%s", cases[i].stack);
      g_assert_cmpint (hl_state_reader_read_running (reader, stack), ==, cases[i].running);
      g_assert_cmpint (hl_state_reader_read_blocked (reader, stack, HL_STATE_IO), ==,
                       cases[i].blocked);
    }
}

/* Lists the findings as "kind function:line". */
static char *
describe_findings (const HlCallGraph *graph)
{
  g_autoptr (GArray) findings = hl_detect_findings (graph, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    {
      const HlFinding *finding = &g_array_index (findings, HlFinding, i);
      g_autoptr (HlFindingWords) words = hl_finding_words_new (finding, graph);
      HlId function = finding->place.function;

      g_assert_null (strstr (words->advice, "schedule("));
      g_string_append_printf (text, "%s%s %s:%u", i > 0 ? ", " : "", hl_finding_get_kind (finding),
                              function == HL_NONE ? "" : graph->profile->functions[function].name,
                              finding->place.line);
    }
  return g_string_free (text, FALSE);
}

/* Another tool's profile of a stripped runtime. */
static void
test_spinning_needs_no_symbols (void)
{
  g_autoptr (HlCallGraph) graph = hl_test_load_text (
      "main;GOMP_parallel;body 400\nmain;GOMP_parallel;[libgomp.so.1.0.0] 600\n", NULL);
  g_autoptr (HlWaitList) waits = hl_wait_list_new (graph, NULL);
  g_autofree char *findings = describe_findings (graph);

  g_assert_cmpstr (findings, ==, "hot-function body:0");
  g_assert_cmpuint (waits->lines->len, ==, 1);
  g_assert_cmpint (((HlWaitLine *) waits->lines->pdata[0])->total, ==, 600);
  g_assert_cmpint (waits->critical_ns, ==, HL_UNKNOWN);
}

typedef struct
{
  const char *name;
  HlTestJob job;
  double mpi_on_path; /* the true share */
  const char *findings;
} JobCase;

static const JobCase job_cases[] = {
  { .name = "slow-rank",
    .job = { .n_ranks = 8, .n_steps = 20, .work_us = 20000, .slow_us = 97000, .slow_rank = 5 },
    .findings = "mpi main:20, imbalance solve:10, hot-line solve:10" },
  { .name = "slow-rank-in-short-steps",
    .job = { .n_ranks = 64,
             .n_steps = 2000,
             .work_us = 300,
             .slow_us = 900,
             .exchange_us = 100,
             .slow_rank = 9 },
    .mpi_on_path = 0.1,
    .findings = "mpi main:20, imbalance solve:10, hot-line solve:10" },
  /* Some rank is always sampled at work, and yet half of the run is communication. */
  { .name = "communication",
    .job = { .n_ranks = 64, .n_steps = 4000, .work_us = 500, .slow_us = 500, .exchange_us = 500 },
    .mpi_on_path = 0.5,
    .findings = "mpi main:20, hot-line solve:10" },
  { .name = "slow-in-turns",
    .job = { .n_ranks = 2,
             .n_steps = 20,
             .work_us = 20000,
             .slow_us = 101000,
             .takes_turns = TRUE },
    .findings = "mpi main:20, hot-line solve:10" },
  { .name = "serial",
    .job = { .n_ranks = 4, .n_steps = 20, .work_us = 20000, .slow_us = 97000, .is_serial = TRUE },
    .findings = "mpi main:20, serial load:30, hot-line load:30" },
  { .name = "even",
    .job = { .n_ranks = 4, .n_steps = 20, .work_us = 97000, .slow_us = 97000, .exchange_us = 2000 },
    .findings = "hot-line solve:10" },
};

static void
test_job (gconstpointer data)
{
  const JobCase *test = data;
  g_autoptr (HlProfile) profile = hl_test_make_job (&test->job);
  g_autoptr (HlCallGraph) wall = hl_test_analyse (profile, NULL);
  g_autoptr (HlCallGraph) path = hl_test_analyse (profile, "critical");
  g_autofree char *findings = describe_findings (wall);
  double computing = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    if (path->origins[f] == HL_ORIGIN_USER)
      computing += (double) path->costs[f].self;
  g_assert_cmpfloat_with_epsilon (path->total, profile->end_ns - profile->start_ns, 1e7);
  g_assert_cmpfloat_with_epsilon (1 - computing / (double) path->total, test->mpi_on_path, 0.08);
  g_assert_cmpstr (findings, ==, test->findings);
}

static void
check_waits (const HlCallGraph *graph, const HlTestJob *job)
{
  g_autoptr (HlWaitList) waits = hl_wait_list_new (graph, NULL);
  g_autoptr (GArray) splits = hl_split_time (graph, NULL);
  const HlWaitLine *line = waits->lines->pdata[0];
  const HlTimeSplit *busiest = &g_array_index (splits, HlTimeSplit, 1);
  g_autofree char *holder = hl_holder_describe (graph->profile, line->holder_source,
                                                &g_array_index (line->holders, HlHolder, 0));
  double waiting_ns =
      1e3 * (job->n_ranks - 1) * job->n_steps * (double) (job->slow_us - job->work_us);

  g_assert_cmpuint (waits->lines->len, ==, 1);
  g_assert_cmpuint (line->place.line, ==, 20);
  g_assert_cmpfloat_with_epsilon (line->total, waiting_ns, waiting_ns / 20);
  g_assert_cmpstr (holder, ==, "waiting for solve, solve.c:10");
  g_assert_cmpuint (splits->len, ==, 1 + job->n_ranks);
  g_assert_cmpint (g_array_index (splits, HlTimeSplit, 0).times[HL_TIME_MPI], ==, line->total);
  g_assert_cmpuint (graph->profile->threads[busiest->thread].rank, ==, job->slow_rank);
}

/* The waits last through storing, and through folding the library away. */
static void
test_waits_of_job (void)
{
  const HlTestJob job = {
    .n_ranks = 40, .n_steps = 10, .work_us = 20000, .slow_us = 97000, .slow_rank = 31
  };
  g_autoptr (HlProfile) made = hl_test_make_job (&job);
  g_autoptr (GVariant) stored = g_variant_ref_sink (hl_profile_encode (made));
  g_autoptr (HlProfile) profile = hl_profile_decode (stored, NULL);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);
  g_autoptr (HlCallGraph) mine = hl_call_graph_new (
      profile, &(HlQuery){ .transforms = (char *[]){ (char *) HL_TRANSFORM_MINE, NULL } }, NULL,
      NULL);
  g_autoptr (HlWaitList) waits = hl_wait_list_new (graph, NULL);

  check_waits (graph, &job);
  check_waits (mine, &job);
  g_assert_cmpstr (g_array_index (waits->mpi_calls, HlMpiCall, 0).name, ==, "MPI_Allreduce");
}

static void
test_timeline_of_job (void)
{
  const HlTestJob job = {
    .n_ranks = 40, .n_steps = 4, .work_us = 100000, .slow_us = 400000, .slow_rank = 31
  };
  g_autoptr (HlProfile) profile = hl_test_make_job (&job);
  g_autoptr (HlCallGraph) graph = hl_test_analyse (profile, NULL);
  g_autoptr (HlTimeline) timeline = hl_timeline_new (graph, NULL);
  guint late = timeline->n_buckets / 6;
  g_autofree char *first = hl_timeline_dup_track_name (timeline, &timeline->tracks[0]);
  g_autofree char *second = hl_timeline_dup_track_name (timeline, &timeline->tracks[1]);
  g_autofree char *wait = hl_timeline_describe_wait (timeline, &timeline->tracks[2], late);

  g_assert_cmpuint (timeline->n_tracks, ==, 1 + job.n_ranks);
  g_assert_cmpstr (first, ==, "All ranks");
  g_assert_cmpstr (second, ==, "Rank 31");
  g_assert_cmpfloat_with_epsilon (timeline->tracks[0].waiting[late], 39 / 40.0, 0.01);
  g_assert_cmpfloat (timeline->tracks[2].activity[late], ==, 0);
  g_assert_cmpstr (wait, ==,
                   "MPI: main, main.c:20 (MPI_Allreduce),\nwaiting for solve, solve.c:10");
  g_assert_null (hl_timeline_describe_wait (timeline, &timeline->tracks[1], late));
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/parallel/mpi-calls", test_mpi_calls);
  g_test_add_func ("/parallel/states", test_states);
  g_test_add_func ("/parallel/spinning-needs-no-symbols", test_spinning_needs_no_symbols);
  for (guint i = 0; i < G_N_ELEMENTS (job_cases); i++)
    {
      g_autofree char *path = g_strconcat ("/parallel/job/", job_cases[i].name, NULL);

      g_test_add_data_func (path, &job_cases[i], test_job);
    }
  g_test_add_func ("/parallel/waits-of-job", test_waits_of_job);
  g_test_add_func ("/parallel/timeline-of-job", test_timeline_of_job);
  return g_test_run ();
}
