/* The user's order to settle, by more executions, how one stored run differs from another. */

#pragma once

#include "model/record/hl-run-facts.h"

G_BEGIN_DECLS

typedef struct
{
  char *baseline_id;
  char *run_id;
  /* The user has agreed that the baseline's program is started too, on their files. */
  gboolean may_run_baseline;
} HlConfirmation;

HlConfirmation *hl_confirmation_new (const HlRunFacts *baseline_facts,
                                     const HlRunFacts *run_facts,
                                     gboolean may_run_baseline);
void hl_confirmation_free (HlConfirmation *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlConfirmation, hl_confirmation_free)

G_END_DECLS
