/* A trial while its experiment goes on: its candidate, and its recordings. These calls block.
 *
 * What goes wrong with the trial alone is written into its HlTrial, and the call then succeeds. An
 * error is for what ends the whole experiment, such as Stop or a full disk. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "run/experiment/hl-experiment.h"
#include "run/prove/hl-candidate.h"

G_BEGIN_DECLS

typedef struct
{
  HlTrial *trial;
  HlCandidate *candidate;
  GCancellable *cancellable;

  char *build_folder; /* the private one, as its commands see it; NULL if it has none */
  GPtrArray *graphs;  /* HlCallGraph, one for each recording; empty if the trial has failed */
  char *recorded;     /* the path of the first recording's run, which ran the test; nullable */
} HlTrialRun;

/* The testbed and the trial must outlive it. */
HlTrialRun *hl_trial_run_new (HlTestbed *testbed,
                              HlTrial *trial,
                              const HlRunConfig *config,
                              GCancellable *cancellable,
                              GError **error);
void hl_trial_run_free (HlTrialRun *self);

gboolean hl_trial_run_build (HlTrialRun *self, GError **error);
/* Builds a set of options, measures its program, and fails the trial if they did not reach that.
 * `earlier`, which may be NULL, is a set that has been built. */
gboolean hl_trial_run_build_set (HlTrialRun *self, const HlTrialRun *earlier, GError **error);
/* These two do nothing once the trial has failed. A recording gives it figures. */
gboolean hl_trial_run_execute (HlTrialRun *self, GError **error);
gboolean hl_trial_run_record (HlTrialRun *self, GError **error);

/* Takes the elapsed time from the candidate's executions, or fails the trial if one has failed. */
void hl_trial_run_take_stock (HlTrialRun *self);
/* Compares its result with that of the reference, which may be itself. */
void hl_trial_run_check (HlTrialRun *self, const HlTrialRun *reference);

/* Returns an array of HlBuildUnit, with paths as its commands see them. */
GPtrArray *hl_trial_run_list_units (const HlTrialRun *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTrialRun, hl_trial_run_free)

G_END_DECLS
