/* Submits, watches and cancels a batch job, with Slurm's own commands. These calls block. */

#pragma once

#include "run/hl-run-result.h"

G_BEGIN_DECLS

typedef struct
{
  const char *const *argv; /* what the job runs */
  const char *folder;
  const char *options; /* for sbatch, as the user typed them */
  const char *output;  /* the files for its streams */
  const char *errors;
} HlSlurmRequest;

/* Returns the job, as "NUMBER" or "NUMBER;CLUSTER"; or NULL after failing the result. */
char *hl_slurm_submit (const HlSlurmRequest *request, HlRunResult *result);

/* It starts as all zeros. */
typedef struct
{
  char *name;   /* such as "PENDING"; empty if Slurm has forgotten the job */
  char *reason; /* such as "Priority"; may be empty */
} HlSlurmState;

/* Returns FALSE, and leaves `state` as it was, if Slurm does not answer. */
gboolean hl_slurm_query (const char *job, HlSlurmState *state);
gboolean hl_slurm_state_has_ended (const HlSlurmState *self);
void hl_slurm_state_clear (HlSlurmState *self);

/* Sends SIGINT to all of a running job's processes, on every node. */
void hl_slurm_interrupt (const char *job);
void hl_slurm_cancel (const char *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlSlurmState, hl_slurm_state_clear)

G_END_DECLS
