/* Only a job's latest request is reported, and every input and result is freed exactly once. */

#include "state/hl-job.h"
#include "state/hl-test-waiting.h"

/* Both the input and the result of a request. Workers and the test share it atomically. */
typedef struct
{
  gboolean fails;
  int may_end;
  int has_started;
  int saw_cancelled;
  int n_inputs_freed;
  int n_results_freed;
  int n_reports;
} Request;

typedef struct
{
  HlJob job;
  Request *reported;
  gboolean had_error;
} Owner;

static gpointer
work (gpointer input, GCancellable *cancellable, GError **error)
{
  Request *request = input;

  g_atomic_int_set (&request->has_started, TRUE);
  hl_test_wait_at_gate (&request->may_end);
  g_atomic_int_set (&request->saw_cancelled, g_cancellable_is_cancelled (cancellable));
  if (!request->fails)
    return request;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "It failed");
  return NULL;
}

static void
free_input (gpointer request)
{
  g_atomic_int_inc (&((Request *) request)->n_inputs_freed);
}

static void
free_result (gpointer request)
{
  g_atomic_int_inc (&((Request *) request)->n_results_freed);
}

static void
done (gpointer data, gpointer input, gpointer result, const GError *error)
{
  Owner *owner = data;

  g_assert_true (g_main_context_is_owner (g_main_context_default ()));
  g_assert_false (hl_job_is_running (&owner->job));
  owner->reported = input;
  owner->reported->n_reports++;
  owner->had_error = error != NULL;
  g_clear_pointer (&result, free_result);
}

static const HlJobKind kind = { .work = work,
                                .done = done,
                                .free_input = free_input,
                                .free_result = free_result };

static void
start_and_hold (Owner *owner, Request *request)
{
  hl_job_start (&owner->job, owner, &kind, request);
  hl_test_wait_for (g_atomic_int_get (&request->has_started));
}

/* A request that was dropped before a worker took it up has no result. */
static void
finish (Request *request)
{
  g_atomic_int_set (&request->may_end, TRUE);
  hl_test_wait_for (g_atomic_int_get (&request->n_inputs_freed) == 1);
  if (g_atomic_int_get (&request->has_started) && !request->fails)
    hl_test_wait_for (g_atomic_int_get (&request->n_results_freed) == 1);
}

static void
test_result_and_error (void)
{
  Owner owner = { 0 };
  Request good = { 0 }, bad = { .fails = TRUE };

  start_and_hold (&owner, &good);
  g_assert_true (hl_job_is_running (&owner.job));
  finish (&good);
  g_assert_true (owner.reported == &good && !owner.had_error && !good.saw_cancelled);

  start_and_hold (&owner, &bad);
  finish (&bad);
  g_assert_true (owner.reported == &bad && owner.had_error);
}

static void
test_overtaking (void)
{
  Owner owner = { 0 };
  Request early = { 0 }, late = { 0 };

  start_and_hold (&owner, &early);
  start_and_hold (&owner, &late);
  finish (&early);
  g_assert_true (early.saw_cancelled);
  g_assert_null (owner.reported);
  g_assert_true (hl_job_is_running (&owner.job));

  finish (&late);
  g_assert_false (late.saw_cancelled);
  g_assert_true (owner.reported == &late);
}

static void
test_owner_gone (void)
{
  Owner *owner = g_new0 (Owner, 1);
  Request request = { 0 };

  start_and_hold (owner, &request);
  hl_job_cancel (&owner->job);
  g_assert_false (hl_job_is_running (&owner->job));
  g_free (owner);
  finish (&request);
  g_assert_true (request.saw_cancelled);
  g_assert_cmpint (request.n_reports, ==, 0);
}

/* Requests are started, cancelled and given time at random, whether or not they have ended. */
static void
test_random_requests (void)
{
  Request requests[300] = { 0 };
  int n_reports_in_time[G_N_ELEMENTS (requests)];
  Owner owner = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (requests); i++)
    {
      requests[i] = (Request){ .fails = g_test_rand_bit (), .may_end = TRUE };
      hl_job_start (&owner.job, &owner, &kind, &requests[i]);
      if (g_test_rand_int_range (0, 4) == 0)
        {
          hl_test_wait_for (!hl_job_is_running (&owner.job));
          g_assert_cmpint (requests[i].n_reports, ==, 1);
        }
      else if (g_test_rand_bit ())
        g_main_context_iteration (NULL, FALSE);
      if (g_test_rand_bit ())
        hl_job_cancel (&owner.job);
      n_reports_in_time[i] = requests[i].n_reports;
    }
  hl_job_cancel (&owner.job);

  for (guint i = 0; i < G_N_ELEMENTS (requests); i++)
    {
      finish (&requests[i]);
      g_assert_cmpint (requests[i].n_reports, ==, n_reports_in_time[i]);
    }
}

static void
note_thread (gpointer data)
{
  g_atomic_pointer_set ((GThread **) data, g_thread_self ());
}

static void
test_discarding (void)
{
  GThread *thread = NULL;

  hl_job_discard (NULL, note_thread);
  hl_job_discard (&thread, note_thread);
  hl_test_wait_for (g_atomic_pointer_get (&thread));
  g_assert_true (thread != g_thread_self ());
}

int
main (int argc, char **argv)
{
  hl_test_init (&argc, &argv);
  g_test_add_func ("/job/result-and-error", test_result_and_error);
  g_test_add_func ("/job/overtaking", test_overtaking);
  g_test_add_func ("/job/owner-gone", test_owner_gone);
  g_test_add_func ("/job/random-requests", test_random_requests);
  g_test_add_func ("/job/discarding", test_discarding);
  return g_test_run ();
}
