/* A confirmation names its runs by their ids, so that no other run can stand in for them. */

#include "run/prove/hl-confirmation.h"

HlConfirmation *
hl_confirmation_new (const HlRunFacts *baseline_facts,
                     const HlRunFacts *run_facts,
                     gboolean may_run_baseline)
{
  HlConfirmation *self;

  g_return_val_if_fail (baseline_facts != NULL && run_facts != NULL, NULL);

  self = g_new (HlConfirmation, 1);
  *self = (HlConfirmation){ .baseline_id = g_strdup (baseline_facts->id),
                            .run_id = g_strdup (run_facts->id),
                            .may_run_baseline = may_run_baseline };
  return self;
}

void
hl_confirmation_free (HlConfirmation *self)
{
  g_free (self->baseline_id);
  g_free (self->run_id);
  g_free (self);
}
