/* Confirms a change by timing the program and the baseline's in turns, with no recorder. Both run
 * on the user's files, so this may happen only when the user has agreed to it. */

#pragma once

#include "analysis/compare/hl-verdict.h"
#include "run/hl-series.h"
#include "run/project/hl-history.h"

G_BEGIN_DECLS

typedef struct
{
  /* HlRepeat, in pairs, for each HlSide. Both are empty if a turn went wrong. */
  GArray *repeats[2];
  HlMismatch *mismatch; /* of the new version's turn that was unlike its first; nullable */
} HlTurns;

/* Blocks. `series` has the recorded execution of the new version, and `baseline_program` is a copy
 * of the old one. Turns that go wrong give warnings, and never fail the result. */
HlTurns *hl_turns_take (const HlSeries *series,
                        const HlStoredRun *baseline,
                        const char *baseline_program,
                        const HlRunControls *controls,
                        HlRunResult *result);
void hl_turns_free (HlTurns *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTurns, hl_turns_free)

G_END_DECLS
