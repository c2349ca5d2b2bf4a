/* A job that runs at once, in the helper that ssh has started. Without its connection nobody could
 * stop it, so it stops when that is lost, and keeps its profile so far. These calls block. */

#pragma once

#include "run/remote/hl-channel.h"
#include "run/remote/hl-served-job.h"

G_BEGIN_DECLS

/* Carries out the job, which has an answer afterwards. The process must lead its group. */
void hl_serve_direct (const HlServedJob *job, HlChannel *channel);
/* Has another helper stop the job, as it may not know yet that its connection is lost. It returns
 * once the job has an answer, or this connection is lost too. */
void hl_serve_direct_reclaim (const HlServedJob *job, HlChannel *channel);

G_END_DECLS
