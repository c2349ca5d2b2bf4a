/* Further executions are of use only while they do what the first did. One that does not has found
 * its input used up or its cache filled, and to go on could do harm. */

#pragma once

#include "run/hl-execution.h"

G_BEGIN_DECLS

/* What a stored run keeps of the execution that was unlike the others. */
typedef struct
{
  GStrv varying;  /* the parts of the result that differed; nullable */
  gint64 wall_ns; /* its length, if it was recorded; or HL_UNKNOWN */
  gint64 status;  /* if it ended otherwise; or HL_UNKNOWN */
} HlMismatch;

/* Returns NULL if `further` has the result and about the length of the first execution. Otherwise
 * it sets `was_unlike` in the run's result, and adds a warning for each difference. `first_figures`
 * is NULL if no length is known. */
HlMismatch *hl_mismatch_find (const HlRepeat *first_figures,
                              const HlOutcome *first_outcome,
                              const HlExecution *further,
                              const HlRunConfig *config,
                              HlRunResult *result);
void hl_mismatch_free (HlMismatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMismatch, hl_mismatch_free)

G_END_DECLS
