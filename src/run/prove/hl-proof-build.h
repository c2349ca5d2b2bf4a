/* Sees to it that each version of a proof is built from its own sources, and tells if one may not
 * be. These calls block. */

#pragma once

#include "run/prove/hl-proof-layout.h"

G_BEGIN_DECLS

/* A Makefile that is written by hand often lists no headers, and never itself. So if such a file is
 * among the `changed` paths, this dates all sources of the candidate now. */
gboolean hl_proof_freshen_sources (HlCandidate *candidate,
                                   GStrv changed,
                                   GCancellable *cancellable,
                                   GError **error);

/* As hl_candidate_build(). A revision that does not build is tried again without the sources that
 * git does not track, which a build may pick up by a wildcard. */
gboolean hl_proof_build (const HlProofLayout *layout,
                         HlSide side,
                         HlCandidate *candidate,
                         GCancellable *cancellable,
                         GError **error);

/* Returns the path of a source in which the versions differ, if nothing has been compiled since it
 * changed; or NULL. */
char *hl_proof_find_unbuilt (const HlProofLayout *layout, HlCandidate *const candidates[2]);
/* Whether there is such a source, and the program is an executable that no command builds. Both
 * sides are then sure to be the same. */
gboolean hl_proof_lacks_build (const HlProofLayout *layout, HlCandidate *const candidates[2]);

G_END_DECLS
