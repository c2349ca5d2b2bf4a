/* A proof: two versions of a project, executed in turns with no recorder until the verdict is sure.
 * It leaves no trace in the project. hl-report.h judges the facts that it gives. These calls block.
 */

#pragma once

#include "analysis/compare/hl-verdict.h"
#include "run/hl-run-controls.h"
#include "run/project/hl-history.h"
#include "run/prove/hl-turns.h"
#include "run/seal/hl-testbed.h"

G_BEGIN_DECLS

/* One of the two versions: that of a run in a history, a git revision, or else the project as it is
 * now. A run is compared with another, or with the project as it is now. */
typedef struct
{
  const HlStoredRun *run;    /* nullable */
  const char *revision;      /* nullable */
  const HlRunConfig *config; /* NULL for a run, which has its own */
} HlProofSide;

/* That of a run has what the user has said to ignore since. */
HlRunConfig *hl_proof_side_dup_config (const HlProofSide *self);

typedef enum
{
  HL_PROFILING_NONE,
  HL_PROFILING_FUNCTIONS, /* a side that is no run is recorded once, after the turns */
  HL_PROFILING_LINES,     /* and built with debug information for that, if need be */
} HlProfiling;

/* Keeps one old revision built for its proofs against several others. It starts as all zeros, and
 * must outlive those proofs. */
typedef struct
{
  HlTestbed *testbed;
  HlCandidate *candidate;
} HlKeptBuild;

void hl_kept_build_clear (HlKeptBuild *self);

typedef struct
{
  HlProofSide sides[2];
  const char *input; /* a copy of what came down a pipe, or the configuration's; nullable */
  gboolean is_in_place;
  HlTurnLimits limits;
  HlProfiling profiling;
  HlKeptBuild *kept; /* nullable; only for two revisions */
} HlProofRequest;

typedef struct
{
  /* Each side as a run. The later one has the turns, and what else the proof has found. */
  HlRunFacts *facts[2];
  char *paths[2];         /* beside which the texts of the results lie, until the proof is freed */
  HlProfile *profiles[2]; /* with those facts; both NULL without profiling, or if it failed */

  gboolean is_sealed; /* it has executed something, and nothing unsealed */
  guint n_executions; /* of both versions together */
  char *quote;        /* a failed version's last words, which are not to be stored; nullable */

  HlTestbed *testbed; /* private */
  gboolean borrows_testbed;
  char *folder; /* private; in place of the testbed, for a proof on a host */
} HlProof;

/* Returns NULL after failing the result if the versions cannot be had or built, or with
 * `was_interrupted` if it was stopped. A proof that is not possible here, or comes to nothing, is
 * returned with its doubt. */
HlProof *
hl_prove (const HlProofRequest *request, const HlRunControls *controls, HlRunResult *result);
void hl_proof_free (HlProof *self);

/* Adds a proof between two runs to the file of the later one, and returns that run's profile. */
HlProfile *hl_proof_add_to_run (const HlProof *self, const char *run_path, GError **error);
/* Writes one side of a proof that has profiles as a run for its owner, with its result beside it.
 */
gboolean hl_proof_save_side (const HlProof *self, HlSide side, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlProof, hl_proof_free)

G_END_DECLS
