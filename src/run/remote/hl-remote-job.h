/* Hotline's side of one job: it gives the order, shows the output and the progress, passes on what
 * the user does, and receives the answer. These calls block. */

#pragma once

#include "run/hl-runner.h"
#include "run/remote/hl-remote-order.h"

G_BEGIN_DECLS

typedef enum
{
  HL_REMOTE_ANSWERED,
  HL_REMOTE_LEFT, /* it is in Slurm's hands, and nobody waits for it */
  /* With these, the result has failed. */
  HL_REMOTE_UNREACHED, /* the host has heard nothing */
  HL_REMOTE_REFUSED,   /* the host has nothing of it */
  HL_REMOTE_LOST,      /* the connection was, and the host may have it */
} HlRemoteEnding;

typedef struct _HlRemoteJob HlRemoteJob;

/* Fails the result unless the fields that say where to run make sense. */
gboolean hl_remote_check_config (const HlRunConfig *config, HlRunResult *result);

/* Returns NULL after failing the result. The arguments must outlive the job. */
HlRemoteJob *hl_remote_job_new (const HlRunConfig *config,
                                const char *id,
                                const HlRunControls *controls,
                                HlRunResult *result);
void hl_remote_job_free (HlRemoteJob *self);

/* Connects, gives the order, and follows the job. Without an order, it takes up an earlier one. */
HlRemoteEnding hl_remote_job_follow (HlRemoteJob *self,
                                     const HlRemoteOrder *order,
                                     HlJobPatience patience,
                                     HlRunResult *result);

/* The folder with the answer, as in hl-remote-answer.h. It goes with the job, unless it is stolen.
 */
const char *hl_remote_job_get_folder (const HlRemoteJob *self);
char *hl_remote_job_steal_folder (HlRemoteJob *self);
/* Lets the host delete its own copy of the answer. */
void hl_remote_job_release (HlRemoteJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRemoteJob, hl_remote_job_free)

G_END_DECLS
