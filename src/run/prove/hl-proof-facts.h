/* The last step of a proof: what the others gave becomes the facts of two runs. These calls block.
 */

#pragma once

#include "run/prove/hl-proof-layout.h"

G_BEGIN_DECLS

/* Sets the proof's facts, paths and profiles. `recorded` has the run that was made of each side, or
 * NULL. `reason` explains a `doubt` other than HL_DOUBT_NONE. */
gboolean hl_proof_gather_facts (HlProof *self,
                                const HlProofLayout *layout,
                                HlCandidate *const candidates[2],
                                char *const recorded[2],
                                HlDoubt doubt,
                                const char *reason,
                                GError **error);
/* Likewise, for a proof that has neither timings nor results. */
void hl_proof_note_nothing (HlProof *self,
                            const HlProofLayout *layout,
                            HlDoubt doubt,
                            const char *reason);

G_END_DECLS
