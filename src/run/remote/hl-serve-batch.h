/* A job that goes through Slurm's queue. One helper submits it, a second works inside it, and any
 * number of later ones may follow it. It goes on with no connection. These calls block. */

#pragma once

#include "run/remote/hl-channel.h"
#include "run/remote/hl-served-job.h"

G_BEGIN_DECLS

/* If it cannot, that is the job's answer. */
void hl_serve_batch_submit (const HlServedJob *job);
/* Sends the job's state, and its output and errors from these places on. It returns once the job
 * has an answer, or the connection is lost. A proof, which nobody could collect, is stopped then.
 */
void hl_serve_batch_follow (const HlServedJob *job, HlChannel *channel, const guint64 shown[2]);

/* What the batch job does. Returns the status to exit with. */
int hl_serve_batch_work (const char *folder);

G_END_DECLS
