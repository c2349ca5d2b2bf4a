/* Has two candidates take turns until the verdict on them is sure, or the time is up. This blocks.
 */

#pragma once

#include "analysis/compare/hl-verdict.h"
#include "run/hl-run-controls.h"
#include "run/prove/hl-candidate.h"

G_BEGIN_DECLS

/* However long they take, so many pairs are needed for any verdict. */
#define HL_LEAST_PAIRS 4
#define HL_MAX_PAIRS 1000

typedef struct
{
  double least_effect;
  gboolean has_limit; /* a gate is to be decided as well */
  double limit;       /* the share by which that lets the time grow */
  /* For all turns. With 0, they take 10 s, and up to 30 s or 8 pairs while a change of some percent
   * is still possible. */
  gint64 time_ns;
  guint max_pairs; /* 0 for the default */
} HlTurnLimits;

/* Goes on from the pairs that the candidates have, in which the earlier went first. It ends early
 * after `n_pairs`, unless that is 0, or if a candidate has an odd status. */
gboolean hl_take_turns (HlCandidate *const candidates[2],
                        const HlTurnLimits *limits,
                        guint n_pairs,
                        const HlRunControls *controls,
                        GError **error);

/* The verdict on the elapsed time of two candidates' executions. */
HlChange
hl_judge_candidates (const HlCandidate *before, const HlCandidate *after, double least_effect);
/* Likewise, as hl_judge_pairs_among(). */
HlChange hl_judge_candidates_among (const HlCandidate *before,
                                    const HlCandidate *after,
                                    double least_effect,
                                    guint n_comparisons);

G_END_DECLS
