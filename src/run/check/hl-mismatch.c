/* Compares a further execution with the first, in its length and in its result. */

#include "run/check/hl-mismatch.h"

#include <glib/gi18n.h>

#include "analysis/compare/hl-disturbance.h"
#include "present/hl-present.h"
#include "run/check/hl-check.h"

/* Two lengths are unlike if one is this many times the other, and no delay explains the gap. */
#define UNLIKE_FACTOR 3
/* Any process can be held up for this long, beyond what the load accounts for. */
#define LONGEST_IDLE_DELAY_NS 20e6
/* No load is taken to explain a longer delay than this. */
#define LONGEST_BUSY_DELAY_NS 500e6

static gboolean
is_far_longer (const HlRepeat *longer, const HlRepeat *shorter)
{
  double wall_ns = longer->wall_ns;
  double other_ns = shorter->wall_ns;
  double unloaded_ns = wall_ns * (1 - hl_bound_load (longer, 1, HL_MEASURE_ELAPSED));

  return wall_ns > UNLIKE_FACTOR * other_ns
         && (unloaded_ns > other_ns + LONGEST_IDLE_DELAY_NS
             || wall_ns > other_ns + LONGEST_BUSY_DELAY_NS);
}

static void
warn_of_length (const HlRepeat *first, const HlRepeat *further, HlRunResult *result)
{
  g_autofree char *was = hl_present_cost (first->wall_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *is = hl_present_cost (further->wall_ns, HL_UNIT_NANOSECONDS, FALSE);

  hl_run_result_warn (result,
                      _ ("A program that keeps a cache, or uses up its input, does other work when "
                         "it is started again."),
                      /* Translators: two lengths of time */
                      _ ("The repeats were stopped, as one took %s and the first %s"), is, was);
}

/* Takes the check's detail and its rule. */
static void
warn_of_result (HlCheck *check, HlRunResult *result)
{
  HlRunProblem *problem = hl_run_result_warn (
      result, NULL,
      /* Translators: a summary such as "the output differs" */
      _ ("The repeats were stopped, as one is unlike the first: %s"), check->summary);

  problem->quote = g_steal_pointer (&check->detail);
  problem->ignore_rule = check->ignore_rule;
  check->ignore_rule = (HlIgnoreRule){ 0 };
}

HlMismatch *
hl_mismatch_find (const HlRepeat *first_figures,
                  const HlOutcome *first_outcome,
                  const HlExecution *further,
                  const HlRunConfig *config,
                  HlRunResult *result)
{
  g_auto (HlCheck) check = { 0 };
  gboolean has_other_length;
  HlMismatch *self;

  g_return_val_if_fail (first_outcome != NULL && further != NULL, NULL);
  g_return_val_if_fail (config != NULL && result != NULL, NULL);

  has_other_length = first_figures
                     && (is_far_longer (first_figures, &further->figures)
                         || is_far_longer (&further->figures, first_figures));
  check = hl_check_outcomes (first_outcome, further->outcome, config, NULL);
  if (!has_other_length && check.verdict != HL_RESULT_DIFFERENT)
    return NULL;

  self = g_new (HlMismatch, 1);
  *self = (HlMismatch){ .wall_ns = HL_UNKNOWN, .status = HL_UNKNOWN };
  if (further->profile)
    self->wall_ns = further->figures.wall_ns;
  if (further->outcome->status != first_outcome->status)
    self->status = further->outcome->status;

  result->was_unlike = TRUE;
  if (has_other_length)
    warn_of_length (first_figures, &further->figures, result);
  if (check.verdict == HL_RESULT_DIFFERENT)
    {
      warn_of_result (&check, result);
      self->varying = g_steal_pointer (&check.differing);
    }
  return self;
}

void
hl_mismatch_free (HlMismatch *self)
{
  g_strfreev (self->varying);
  g_free (self);
}
