/* The executions on both sides of a comparison, and the verdict on the whole run that they bear
 * out. Every such verdict is made here, whether the profiles are loaded or not. */

#pragma once

#include "analysis/compare/hl-disturbance.h"
#include "analysis/compare/hl-verdict.h"

G_BEGIN_DECLS

typedef struct
{
  GArray *recorded[2]; /* HlRepeat, of each side */
  GArray *turns[2];    /* HlRepeat, in pairs; empty unless both versions ran in turns */
  gboolean has_unknown_overhead;
  gboolean were_repeats_stopped; /* repeating ended at an execution that was unlike the first */
  gboolean had_unlike_length;    /* it took another time, so the first may have filled a cache */

  gboolean has_proof;       /* the turns went on until they were sure */
  HlDoubt proof_doubt;      /* why the proof gives no verdict */
  gboolean had_left_behind; /* the runs started from other files than the turns did */
  gboolean is_real[2];      /* the side's recorded executions were no part of the proof */
} HlEvidence;

typedef struct
{
  HlChange change;   /* the verdict, with all that else may explain the difference allowed for */
  HlChange measured; /* the same figures, with an interval for noise alone */
  HlAllowance allowance;
  guint n_executions[2];
  gboolean took_turns;
  gboolean is_proven; /* those were the turns of a proof */
  gboolean were_repeats_stopped;
  /* If the old version, in its turns, took another time than in its own run: that run's time. */
  double former_ns;
} HlJudgement;

void hl_evidence_init (HlEvidence *self);
void hl_evidence_clear (HlEvidence *self);

/* A profile that is no stored run stands for one execution. */
void hl_evidence_add_profile (HlEvidence *self, HlSide side, const HlProfile *profile);
/* Adds the turns that the later run took with the earlier one's program, if it took any. */
void hl_evidence_add_turns (HlEvidence *self, const HlRunFacts *before, const HlRunFacts *after);

/* The allowance for a cost of the recorded executions, which averages `whole` on each side. */
HlAllowance hl_evidence_allow (const HlEvidence *self, HlMeasure measure, const double whole[2]);

/* Whether the executions have their own figures for this kind of time. */
gboolean hl_evidence_has_time (const HlEvidence *self, HlMeasure measure);
HlJudgement hl_evidence_judge_time (const HlEvidence *self, HlMeasure measure, double least_effect);
/* Judges any cost but those times. `costs` has a double for each recorded execution of each side.
 */
HlJudgement hl_evidence_judge_costs (const HlEvidence *self,
                                     GArray *const costs[2],
                                     HlMeasure measure,
                                     double least_effect);

/* The processor time and the peak memory in the turns of a run that has had a proof. */
HlChange hl_judge_turns_by_processor (const HlRunFacts *after);
HlChange hl_judge_turns_by_memory (const HlRunFacts *after);

/* The verdict on the default metric of two stored runs, from their facts alone. */
HlJudgement hl_judge_stored_runs (const HlRunFacts *before,
                                  const HlRunFacts *after,
                                  HlUnit unit,
                                  gboolean is_exact,
                                  double least_effect);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlEvidence, hl_evidence_clear)

G_END_DECLS
