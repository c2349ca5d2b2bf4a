/* The execution step of a run: the first recorded execution of a program, and its repeats. The
 * caller decides how many there are, and when each takes place. These calls block. */

#pragma once

#include "run/check/hl-mismatch.h"

G_BEGIN_DECLS

typedef struct
{
  const HlBuiltProgram *program;
  gint64 started_us;
  HlExecution first; /* it has a profile */

  /* One for each execution that counts, from the first on. */
  GArray *repeats;     /* HlRepeat */
  GPtrArray *profiles; /* as hl_profile_encode() packs them */

  gboolean has_ended;   /* an execution was stopped, left no profile, or was unlike the first */
  HlMismatch *mismatch; /* of the repeat that was unlike the first; nullable */
} HlSeries;

/* Executes the program once. Returns NULL, after failing the result, if that leaves no profile.
 * `program` must outlive the series. */
HlSeries *
hl_series_start (const HlBuiltProgram *program, const HlRunControls *controls, HlRunResult *result);
void hl_series_free (HlSeries *self);

/* Whether it has fewer than `n_wanted` executions, and nothing has failed or ended it. */
gboolean hl_series_wants_repeat (const HlSeries *self,
                                 guint n_wanted,
                                 const HlRunControls *controls,
                                 const HlRunResult *result);
/* Executes the program once more. Stopping that loses no earlier execution, and is no failure. */
void hl_series_repeat (HlSeries *self, const HlRunControls *controls, HlRunResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlSeries, hl_series_free)

G_END_DECLS
