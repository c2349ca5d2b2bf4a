/* A proof on another machine, or in Slurm's queue. The host has kept the versions of its runs. */

#pragma once

#include "run/prove/hl-proof.h"

G_BEGIN_DECLS

/* Whether either side has a host, or goes through the queue. */
gboolean hl_proof_request_is_remote (const HlProofRequest *request);
/* The part of hl_prove() for such a request. It blocks. */
HlProof *
hl_remote_prove (const HlProofRequest *request, const HlRunControls *controls, HlRunResult *result);

G_END_DECLS
