/* The gate for CI: passes or fails a report by a limit on the slowdown, and stays undecided where
 * load, the recorder or noise could account for either answer. */

#include "run/prove/hl-report.h"

#include <glib/gi18n.h>

/* With fewer repeats on a side, the gate passes only if the whole interval is within the limit. */
#define AMPLE_REPEATS 5

static gboolean
is_surely_above (const HlJudgement *judgement, double limit)
{
  const HlChange *measured = &judgement->measured;
  double least_after = hl_allowance_discount (&judgement->allowance, HL_AFTER, measured->after);

  return judgement->change.verdict == HL_VERDICT_SLOWER
         && least_after > (1 + limit) * measured->before;
}

/* The later cost must be within the limit even if load or the recorder inflated the earlier one. */
static gboolean
is_surely_within (const HlJudgement *judgement, double limit)
{
  const HlChange *measured = &judgement->measured;
  guint n_repeats = MIN (judgement->n_executions[HL_BEFORE], judgement->n_executions[HL_AFTER]);
  /* A proof goes on until it is sure, so one that is not has met too much noise to be trusted. */
  gboolean is_ample =
      n_repeats >= AMPLE_REPEATS
      && (!judgement->is_proven || measured->high - measured->low <= 2 * limit * measured->before);
  double after = is_ample ? measured->after : measured->before + measured->high;
  HlAllowance allowance = judgement->allowance;

  if (judgement->change.verdict == HL_VERDICT_UNCHANGED)
    return TRUE;
  if (hl_change_is_void (&judgement->change))
    return FALSE;
  /* No machine is ever quite idle, so a slight load is not allowed for. */
  if (allowance.load[HL_BEFORE] < HL_DISTURBING_SHARE)
    allowance.load[HL_BEFORE] = 0;
  return after <= (1 + limit) * hl_allowance_discount (&allowance, HL_BEFORE, measured->before);
}

static const char *
explain_indecision (const HlJudgement *judgement)
{
  const HlAllowance *allowance = &judgement->allowance;
  HlDoubt doubt = judgement->change.doubt;

  if (doubt == HL_DOUBT_OPEN_ENDED)
    return _ ("an attached run had no load command");
  if (doubt == HL_DOUBT_PARTIAL)
    return _ ("one of the profiles is partial");
  if (doubt == HL_DOUBT_OUTSIDE)
    return _ ("something outside the program has changed");
  if (doubt == HL_DOUBT_NO_SEAL || doubt == HL_DOUBT_UNLIKE_SEALED)
    return _ ("it cannot be proven sealed; --in-place runs both versions unsealed");
  if (doubt == HL_DOUBT_UNBUILT)
    return _ ("the change may not have been built");
  if (doubt == HL_DOUBT_UNLIKE_REPEATS && judgement->is_proven)
    return _ ("only one version found its cache");
  if (doubt == HL_DOUBT_FAILED)
    return _ ("the program failed");
  if (judgement->is_proven)
    return _ ("the turns vary too much; give the proof more time, as with “--time 120”");
  if (judgement->were_repeats_stopped)
    return _ (
        "the repeats were stopped, as one was unlike the first; “record” said what to ignore");
  if (MAX (allowance->load[HL_BEFORE], allowance->load[HL_AFTER]) >= HL_DISTURBING_SHARE)
    return _ ("the machine had other work; record both again while it is idle");
  if (doubt == HL_DOUBT_RECORDER
      || allowance->overhead[HL_BEFORE] > HL_LEAST_EFFECT * judgement->measured.before)
    return _ ("the recorder costs too much of its own; record both with the sampler, or perf");
  if (doubt == HL_DOUBT_DRIFT)
    return _ ("so small a change may be the machine’s; “record --with callgrind” counts exactly");
  return _ ("record more repeats, as with “record --repeat 10”, or use “prove”");
}

HlGateOutcome
hl_report_apply_gate (const HlReport *self, double limit, const char **reason)
{
  g_return_val_if_fail (self != NULL && reason != NULL, HL_GATE_UNDECIDED);

  if (self->check.verdict == HL_RESULT_DIFFERENT)
    {
      *reason = self->check.summary;
      return HL_GATE_FAILED;
    }
  if (is_surely_above (&self->judgement, limit))
    {
      *reason = _ ("the slowdown is above the limit");
      return HL_GATE_FAILED;
    }
  if (self->may_hide_change)
    {
      *reason = _ ("a load command that runs for a fixed time would hide a slowdown");
      return HL_GATE_UNDECIDED;
    }
  if (is_surely_within (&self->judgement, limit))
    return HL_GATE_PASSED;
  *reason = explain_indecision (&self->judgement);
  return HL_GATE_UNDECIDED;
}
