/* Which executions follow the first of a run. A confirmation either repeats the program, or lets it
 * take turns with the baseline's. */

#pragma once

#include "run/hl-series.h"
#include "run/project/hl-history.h"
#include "run/prove/hl-confirmation.h"

G_BEGIN_DECLS

typedef struct
{
  guint n_recorded;       /* executions under the recorder, the first included */
  char *baseline_program; /* a copy of the baseline's, if it is to take turns; or NULL */
  /* How the first execution differed from the run that it was to confirm, in which case nothing
   * follows; or NULL. */
  HlMismatch *mismatch;
} HlFollowUp;

/* Blocks. The result gets the reason if a confirmation cannot go on. `confirmation` and `baseline`
 * may be NULL. */
HlFollowUp hl_follow_up_plan (const HlSeries *series,
                              const HlConfirmation *confirmation,
                              const HlStoredRun *baseline,
                              const HlRunControls *controls,
                              HlRunResult *result);
void hl_follow_up_clear (HlFollowUp *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlFollowUp, hl_follow_up_clear)

G_END_DECLS
