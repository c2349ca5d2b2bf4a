/* It is the figure that a verdict on the recorded executions would give for this side. */

#include "run/prove/hl-run-figure.h"

#include "analysis/compare/hl-evidence.h"
#include "present/hl-figure-words.h"
#include "run/record/hl-recorder.h"

HlJudgedMetric
hl_find_judged_metric (const HlRunFacts *facts)
{
  const HlRunConfig *config = facts->config;
  const HlRecorder *recorder = hl_recorder_find (config->recorder);
  gboolean is_exact = recorder && recorder->traits & HL_RECORDER_COUNTS;
  /* A recorder that times does so by its first preset, and samples events by the others. */
  gboolean samples_events = recorder && recorder->presets && *config->preset
                            && !g_str_equal (config->preset, recorder->presets[0].name);

  if (!is_exact && !samples_events)
    return (HlJudgedMetric){ .unit = HL_UNIT_NANOSECONDS };
  return (HlJudgedMetric){ .name = facts->metric,
                           .unit = recorder->counted_unit,
                           .is_exact = is_exact };
}

char *
hl_run_figure_dup (const HlRunFacts *facts)
{
  HlJudgedMetric metric;
  HlJudgement judgement;

  g_return_val_if_fail (facts != NULL, NULL);

  metric = hl_find_judged_metric (facts);
  judgement = hl_judge_stored_runs (hl_run_facts_get_none (), facts, metric.unit, metric.is_exact,
                                    HL_LEAST_EFFECT);
  if (judgement.n_executions[HL_AFTER] == 0)
    return NULL;
  if (metric.unit == HL_UNIT_NANOSECONDS)
    return hl_present_elapsed (judgement.measured.after);
  return hl_present_named_cost (judgement.measured.after, metric.unit, metric.name);
}
