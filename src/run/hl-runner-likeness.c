/* Further executions are of use only while they do what the first did. One that does not has found
 * its input eaten or its cache filled, and to go on could do harm. */

#include "run/hl-runner-private.h"

#include <glib/gi18n.h>

#include "analysis/compare/hl-disturbance.h"
#include "present/hl-present.h"

#define UNLIKE_FACTOR 3
/* Any process can be held up for so long; and on a busy machine, for as long as the second. */
#define LEAST_UNLIKE_NS 20e6
#define SURELY_UNLIKE_NS 500e6

static gboolean
outlasts (const HlRepeat *longer, const HlRepeat *shorter)
{
  double wall_ns = longer->wall_ns, other_ns = shorter->wall_ns;
  double unloaded_ns = wall_ns * (1 - hl_bound_load (longer, 1, HL_MEASURE_ELAPSED));

  return wall_ns > UNLIKE_FACTOR * other_ns
         && (unloaded_ns > other_ns + LEAST_UNLIKE_NS || wall_ns > other_ns + SURELY_UNLIKE_NS);
}

static gboolean
accept_length (HlRun *run, const HlRepeat *first, const HlRepeat *further)
{
  g_autofree char *was = hl_present_cost (first->wall_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *is = hl_present_cost (further->wall_ns, HL_UNIT_NANOSECONDS, FALSE);

  if (!outlasts (first, further) && !outlasts (further, first))
    return TRUE;
  hl_run_result_warn (run->result,
                      _ ("A program that keeps a cache, or uses up its input, does other work when "
                         "it is started again."),
                      /* Translators: two lengths of time */
                      _ ("The repeats were stopped, as one took %s and the first %s"), is, was);
  return FALSE;
}

static gboolean
accept_result (HlRun *run, const HlOutcome *first, const HlOutcome *further)
{
  g_auto (HlCheck) check = hl_check_outcomes (first, further, run->config, NULL);
  HlRunProblem *problem;

  if (check.verdict != HL_RESULT_DIFFERENT)
    return TRUE;
  problem = hl_run_result_warn (run->result, NULL,
                                /* Translators: a summary such as "the output differs" */
                                _ ("The repeats were stopped, as one is unlike the first: %s"),
                                check.summary);
  problem->quote = g_steal_pointer (&check.detail);
  problem->ignoring = check.ignoring;
  check.ignoring = (HlIgnoring){ 0 };
  run->varying = g_steal_pointer (&check.differing);
  return FALSE;
}

/* Both are checked, so that the user gets every reason. `first` may be NULL. */
static gboolean
accept_execution (HlRun *run,
                  const HlRepeat *first,
                  const HlOutcome *first_outcome,
                  const HlExecution *further)
{
  gboolean has_like_length = !first || accept_length (run, first, &further->figures);
  gboolean has_like_result = accept_result (run, first_outcome, further->outcome);

  run->result->was_unlike = !has_like_length || !has_like_result;
  return !run->result->was_unlike;
}

gboolean
hl_run_accept_likeness (HlRun *run, const HlRepeat *first, const HlExecution *execution)
{
  if (accept_execution (run, first, run->own.outcome, execution))
    return TRUE;
  if (execution->outcome->status != run->own.outcome->status)
    run->unlike_status = execution->outcome->status;
  if (execution->profile)
    run->unlike_wall_ns = execution->figures.wall_ns;
  return FALSE;
}

gboolean
hl_run_accept_confirmed (HlRun *run)
{
  g_autoptr (HlStoredRun) confirmed =
      hl_history_find (run->config, run->request->confirmation->run_id);
  g_autoptr (HlOutcome) outcome = confirmed ? hl_outcome_new_from_facts (confirmed->facts) : NULL;
  HlExecution own = { .figures = g_array_index (run->own.repeats, HlRepeat, 0),
                      .outcome = run->own.outcome };

  if (!outcome)
    return TRUE;
  hl_outcome_load_texts (outcome, confirmed->path);
  if (accept_execution (run, &confirmed->typical, outcome, &own))
    return TRUE;
  run->unlike_wall_ns = confirmed->typical.wall_ns;
  return FALSE;
}
