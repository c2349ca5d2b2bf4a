/* Finds the commit that made a program slower, by proofs between revisions. Like them, it leaves no
 * trace in the project or its repository. These calls block. */

#pragma once

#include "run/bisect/hl-bisect-search.h"
#include "run/bisect/hl-commits.h"
#include "run/prove/hl-report.h"

G_BEGIN_DECLS

/* A search gives up after so many steps, and then holds one last proof. */
#define HL_BISECT_MAX_STEPS 40

typedef struct
{
  HlCommit *commit;
  HlStepVerdict verdict;
  char *summary; /* as in "38% slower, same output", or why it was skipped */
} HlBisectStep;

typedef struct
{
  /* Its sides are the good and the bad revision, with the same configuration. Its profiling is for
   * the last proof. */
  HlProofRequest proof;
  /* These are nullable, and called on the same thread. The first is told that a proof starts, and
   * how many commits may still be guilty. */
  void (*on_proof) (guint n_suspects, gpointer data);
  void (*on_step) (const HlBisectStep *step, gpointer data);
  gpointer data;
} HlBisectRequest;

typedef enum
{
  HL_BISECT_FOUND,
  HL_BISECT_NOT_SLOWER,
  HL_BISECT_UNPROVEN,    /* the bad revision may or may not be slower */
  HL_BISECT_DIVERGED,    /* it is slower than the good one, but not than where they forked */
  HL_BISECT_HIDDEN,      /* the commits that are left give no verdict, or were too many */
  HL_BISECT_SPREAD,      /* the commit that is left has only a small part of the slowdown */
  HL_BISECT_UNCONFIRMED, /* it is not surely slower than its parent */
} HlBisectOutcome;

typedef struct
{
  HlBisectOutcome outcome;
  GPtrArray *steps;  /* HlBisectStep, in their order; the first is of the bad revision */
  HlReport *overall; /* on the bad revision against the good one */

  /* The last proof, and its sides. Once found, the guilty commit is the later one. */
  HlProof *proof;
  HlCommit *commits[2];
  double share; /* of the slowdown, that lies between those; NAN if it is unknown */

  /* The commits after `left[HL_BEFORE]`, up to `left[HL_AFTER]`, hold the slowdown if there is one.
   */
  HlCommit *left[2];
  guint n_suspects;
  HlCommit *merge; /* that brought them in from a branch; nullable */

  HlKeptBuild kept; /* private */
} HlBisection;

/* Returns NULL after failing the result, as hl_prove() does. */
HlBisection *
hl_bisect (const HlBisectRequest *request, const HlRunControls *controls, HlRunResult *result);
void hl_bisection_free (HlBisection *self);

/* As in JSON; never translated. */
const char *hl_bisect_outcome_to_string (HlBisectOutcome outcome);
/* A sentence with the outcome; and further ones, which may be empty, with its grounds. */
char *hl_bisection_summarise (const HlBisection *self);
char *hl_bisection_explain (const HlBisection *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlBisection, hl_bisection_free)

G_END_DECLS
