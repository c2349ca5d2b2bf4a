/* Recording a server under a load command: one that Hotline starts, and one that it attaches to. */

#include <signal.h>

#include "run/prove/hl-report.h"
#include "run/server/hl-attachment.h"
#include "support/hl-test-runner.h"

#define CLIENT "./server client"

static void
build_server (void)
{
  g_free (hl_test_run ("cc -g -O1 -pthread -o server \"$PROGRAMS/server.c\""));
}

/* Returns the number of a server that is ready. */
static char *
start_server (const char *traits)
{
  build_server ();
  return hl_test_run ("./server daemon %s && until [ -s pid ]; do sleep 0.05; done; cat pid",
                      traits);
}

static gboolean
is_server_running (void)
{
  g_autofree char *number = hl_test_run ("cat pid");
  HlProcessStat server;

  return hl_process_stat_read ((GPid) g_ascii_strtoll (number, NULL, 10), &server)
         && server.state != 'Z';
}

static gboolean
has_function (const HlProfile *profile, const char *name)
{
  g_autoptr (HlCallGraph) graph = hl_test_analyse ((HlProfile *) profile, NULL);

  for (HlId f = 0; f < profile->n_functions; f++)
    if (g_str_equal (profile->functions[f].name, name) && graph->costs[f].total > 0)
      return TRUE;
  return FALSE;
}

static void
check_whole (const HlRunResult *result)
{
  const HlRunFacts *facts = hl_profile_get_run_facts (result->profile);

  g_assert_cmpstr (result->failure ? result->failure->text : NULL, ==, NULL);
  g_assert_false (result->was_interrupted);
  g_assert_false (hl_profile_is_partial (result->profile));
  g_assert_cmpint (result->status, ==, 0);
  g_assert_cmpint (hl_run_facts_get_typical (facts)->status, ==, 0);
  g_assert_true (has_function (result->profile, "answer"));
}

static void
check_failure (const HlRunResult *result, const char *text, gint64 status)
{
  g_assert_nonnull (result->failure);
  g_assert_cmpstr (result->failure->text, ==, text);
  g_assert_cmpint (result->status, ==, status);
}

static void
test_started (gconstpointer recorder)
{
  gboolean can_pause = !g_str_equal (recorder, "callgrind");
  g_autoptr (HlRunResult) result = NULL;

  build_server ();
  result = hl_test_record_or_skip (recorder, "program", "server", "load", CLIENT);
  if (!result)
    return;
  check_whole (result);
  g_assert_cmpint (has_function (result->profile, "warm_up"), ==, !can_pause);
  hl_test_check_output ("cat terminal", "was answered");
  hl_test_check_output ("cat ended", "politely");
  g_assert_false (is_server_running ());
}

/* The script does not pass a signal on, and the load leaves a process behind. */
static void
test_nothing_is_left (gconstpointer recorder)
{
  const char *load = "sleep 300 & echo $! >left; " CLIENT;
  g_autoptr (HlRunResult) result = NULL;

  build_server ();
  result = hl_test_record_or_skip (recorder, "program", "sh", "arguments",
                                   "-c './server worker; true'", "load", load);
  if (!result)
    return;
  check_whole (result);
  hl_test_check_output ("cat ended", "politely");
  g_assert_false (is_server_running ());
  g_free (hl_test_run ("test ! -e /proc/$(cat left)"));
}

static void
test_daemon (gconstpointer recorder)
{
  g_autoptr (HlRunResult) result = NULL;

  build_server ();
  result =
      hl_test_record_or_skip (recorder, "program", "server", "arguments", "daemon", "load", CLIENT);
  if (!result)
    return;
  check_whole (result);
  hl_test_check_output ("cat ended", "politely");
  g_assert_false (is_server_running ());
}

static void
check_attached (const char *recorder, const char *traits)
{
  g_autofree char *number = NULL;
  g_autoptr (HlRunConfig) config = NULL;
  g_autoptr (HlRunResult) result = NULL;

  if (!hl_test_needs_recorder (recorder)
      || (g_str_equal (recorder, "sampler") && !hl_test_needs_attaching ()))
    return;
  number = start_server (traits);
  config = hl_test_configure (
      (const char *[]){ "recorder", recorder, "attach", number, "load", CLIENT, NULL });
  hl_attachment_pin (config);
  result = hl_test_record_config (config);
  check_whole (result);
  g_free (hl_test_run (CLIENT " && test ! -e ended && kill -KILL %s", number));
}

static void
test_attached (gconstpointer recorder)
{
  check_attached (recorder, "");
}

static void
test_attached_with_worker (gconstpointer recorder)
{
  check_attached (recorder, "worker");
}

/* Returns NULL if the test is skipped. */
static HlRunResult *
record_under (const char *load, const char *arguments)
{
  if (!hl_test_needs_recorder ("sampler"))
    return NULL;
  build_server ();
  return hl_test_record ("program", "server", "arguments", arguments, "load", load);
}

static void
test_failing_load (void)
{
  g_autoptr (HlRunResult) result = record_under ("seq 5000; echo refused >&2; exit 7", "");

  if (!result)
    return;
  check_failure (result, "The load command failed with exit status 7", 7);
  g_assert_cmpstr (result->failure->quote, ==, "Its output ends with “4999 5000 refused”.");
  g_assert_false (is_server_running ());
}

static void
test_crashing_server (void)
{
  g_autoptr (HlRunResult) result = record_under (CLIENT " crash", "");

  if (result)
    check_failure (result, "The program was ended by signal 6 (Aborted)", -SIGABRT);
}

static void
test_load_ends_server (void)
{
  g_autoptr (HlRunResult) result = record_under (CLIENT " quit", "");

  if (result)
    check_whole (result);
}

static void
test_load_outlasts_server (void)
{
  g_autoptr (HlRunResult) result = record_under (CLIENT " quit; sleep 300", "");

  if (result)
    check_failure (result, "The server ended before the load command did", 1);
}

static void
test_no_server (void)
{
  g_autoptr (HlRunResult) result = record_under ("touch loaded", "client");

  if (!result)
    return;
  check_failure (result, "The program failed with exit status 3", 3);
  g_assert_null (result->profile);
  g_free (hl_test_run ("test ! -e loaded"));
}

static void
test_stubborn_server (void)
{
  g_autoptr (HlRunResult) result = record_under (CLIENT, "stubborn");

  if (!result)
    return;
  check_whole (result);
  g_assert_cmpuint (result->problems->len, ==, 1);
  g_assert_nonnull (strstr (((HlRunProblem *) result->problems->pdata[0])->text, "was killed"));
  g_assert_false (is_server_running ());
}

static void
test_stop (void)
{
  g_autoptr (HlRunResult) result = record_under (CLIENT "; echo now >stop; exec sleep 300", "");

  if (!result)
    return;
  g_assert_null (result->failure);
  g_assert_true (result->was_interrupted);
  g_assert_true (hl_profile_is_partial (result->profile));
}

/* The client prints its number, which is no result; and a time that stays the same may be a load's
 * fixed length. */
static void
test_comparing (void)
{
  g_autoptr (HlRunResult) first = record_under (CLIENT, "");
  g_autoptr (HlRunResult) second = first ? record_under (CLIENT, "") : NULL;
  g_autoptr (HlRunFacts) steady = NULL;
  g_autoptr (HlReport) report = NULL;
  HlRepeat repeat = HL_UNKNOWN_REPEAT;
  const char *reason;

  if (!first)
    return;
  g_assert_cmpstr (second->baseline_path, ==, first->path);
  report = hl_report_new (
      &(HlReportedRun){ .facts = hl_profile_get_run_facts (first->profile), .path = first->path },
      &(HlReportedRun){ .facts = hl_profile_get_run_facts (second->profile), .path = second->path },
      1, NULL);
  g_assert_cmpint (report->offer.kind, ==, HL_OFFER_NONE);
  g_assert_cmpint (report->check.verdict, ==, HL_RESULT_UNCHECKED);
  g_assert_nonnull (strstr (report->basis, "Elapsed time is the load command’s."));
  hl_report_free (report);

  /* A load that fails at once is no gain. */
  steady = hl_run_facts_copy (hl_profile_get_run_facts (first->profile));
  g_array_index (steady->repeats, HlRepeat, 0).status = 1;
  report = hl_report_new (&(HlReportedRun){ .facts = hl_profile_get_run_facts (first->profile) },
                          &(HlReportedRun){ .facts = steady }, 1, NULL);
  g_assert_cmpint (hl_report_apply_gate (report, 0.5, &reason), ==, HL_GATE_FAILED);
  hl_report_free (report);

  repeat.wall_ns = 5000000000;
  repeat.overhead_ns = repeat.others_ns = repeat.status = 0;
  g_array_set_size (steady->repeats, 0);
  for (guint i = 0; i < 10; i++, repeat.wall_ns++)
    g_array_append_val (steady->repeats, repeat);
  report = hl_report_new (&(HlReportedRun){ .facts = steady }, &(HlReportedRun){ .facts = steady },
                          1, NULL);
  g_assert_cmpint (report->judgement.change.verdict, ==, HL_VERDICT_INCONCLUSIVE);
  g_assert_cmpint (hl_report_apply_gate (report, 0.5, &reason), ==, HL_GATE_UNDECIDED);
}

static void
test_idleness (gconstpointer recorder)
{
  if (!hl_test_needs_recorder (recorder))
    return;
  build_server ();
  g_free (hl_test_run ("\"$HOTLINE_CLI\" record --with %s -o run.hotline --load '" CLIENT
                       "; sleep 1' "
                       "-- ./server 2>&1 && \"$HOTLINE_CLI\" explain run.hotline >said",
                       (const char *) recorder));
  hl_test_check_output ("grep -m 1 % said", "spin");
  hl_test_check_output ("cat said", "of one core busy");
  g_free (hl_test_run ("! grep -E 'goes to waiting|missed|working time' said"));
}

static void
test_held_up (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  build_server ();
  g_free (hl_test_run ("\"$HOTLINE_CLI\" record -o run.hotline --load '" CLIENT
                       " sleep' -- ./server 2>&1"));
  hl_test_check_output ("\"$HOTLINE_CLI\" explain run.hotline | grep -m 1 %", "goes to sleeping");
}

static void
test_background_sleeper (void)
{
  if (!hl_test_needs_recorder ("sampler"))
    return;
  build_server ();
  g_free (hl_test_run ("\"$HOTLINE_CLI\" record -o run.hotline --load '" CLIENT "; sleep 1' "
                       "-- ./server tidy 2>&1 && \"$HOTLINE_CLI\" explain run.hotline >said"));
  hl_test_check_output ("\"$HOTLINE_CLI\" report --metric blocked run.hotline", "tidy");
  g_free (hl_test_run ("! grep 'working time' said"));
}

static void
test_open_ended (void)
{
  g_autofree char *number = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_attaching ())
    return;
  number = start_server ("");
  g_free (hl_test_run (
      "for n in 1 2; do \"$HOTLINE_CLI\" record --attach %s --stop-after $n -o $n.hotline; "
      "done 2>&1; kill -KILL %s",
      number, number));
  hl_test_check_output ("\"$HOTLINE_CLI\" explain 1.hotline 2>&1 | tee said", "nearly idle");
  g_free (hl_test_run ("! grep partial said"));
  hl_test_check_output ("\"$HOTLINE_CLI\" diff 1.hotline 2.hotline; true", "no set amount of work");
}

static void
test_command_line (void)
{
  g_autofree char *number = NULL;

  if (!hl_test_needs_recorder ("sampler") || !hl_test_needs_attaching ())
    return;
  number = start_server ("");
  g_free (hl_test_run ("\"$HOTLINE_CLI\" record --attach %s --repeat 2 -o run.hotline "
                       "--load '" CLIENT " >>answers' >said 2>&1 && kill -KILL %s",
                       number, number));
  hl_test_check_output ("echo $(grep -c 'was answered' answers) $(grep -c partial said)", "2 0");
  hl_test_check_output ("\"$HOTLINE_CLI\" info run.hotline", CLIENT);
  hl_test_check_output ("\"$HOTLINE_CLI\" prove --load true -- ./server 2>&1; test $? = 2",
                        "takes none of");
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_data_func ("/load/started/sampler", "sampler", test_started);
  g_test_add_data_func ("/load/started/perf", "perf", test_started);
  g_test_add_data_func ("/load/started/callgrind", "callgrind", test_started);
  g_test_add_data_func ("/load/nothing-is-left/sampler", "sampler", test_nothing_is_left);
  g_test_add_data_func ("/load/nothing-is-left/perf", "perf", test_nothing_is_left);
  g_test_add_data_func ("/load/daemon/sampler", "sampler", test_daemon);
  g_test_add_data_func ("/load/daemon/perf", "perf", test_daemon);
  g_test_add_data_func ("/load/attached/sampler", "sampler", test_attached);
  g_test_add_data_func ("/load/attached/perf", "perf", test_attached);
  g_test_add_data_func ("/load/attached-with-worker/sampler", "sampler", test_attached_with_worker);
  g_test_add_data_func ("/load/attached-with-worker/perf", "perf", test_attached_with_worker);
  g_test_add_func ("/load/failing-load", test_failing_load);
  g_test_add_func ("/load/crashing-server", test_crashing_server);
  g_test_add_func ("/load/load-ends-server", test_load_ends_server);
  g_test_add_func ("/load/load-outlasts-server", test_load_outlasts_server);
  g_test_add_func ("/load/no-server", test_no_server);
  g_test_add_func ("/load/stubborn-server", test_stubborn_server);
  g_test_add_func ("/load/stop", test_stop);
  g_test_add_func ("/load/comparing", test_comparing);
  g_test_add_data_func ("/load/idleness/sampler", "sampler", test_idleness);
  g_test_add_data_func ("/load/idleness/perf", "perf", test_idleness);
  g_test_add_func ("/load/held-up", test_held_up);
  g_test_add_func ("/load/background-sleeper", test_background_sleeper);
  g_test_add_func ("/load/open-ended", test_open_ended);
  g_test_add_func ("/load/command-line", test_command_line);
  return g_test_run ();
}
