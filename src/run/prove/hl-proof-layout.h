/* The first step of a proof: its two versions, found, and then put into the checkouts of two
 * candidates. These calls block, and fail the result when they fail. */

#pragma once

#include "run/prove/hl-proof.h"
#include "run/version/hl-run-version.h"

G_BEGIN_DECLS

typedef struct
{
  const HlProofSide *sides;
  HlRunConfig *configs[2];   /* each with the later side's rules for the result */
  HlRunVersion *versions[2]; /* of a side that is a run; otherwise NULL */
  char *repository;          /* NULL unless a side is a revision */
  char *commits[2];          /* of a side that is a revision; otherwise NULL */
  GStrv roots;               /* of both */

  /* hl_proof_layout_fill() sets the rest. */
  HlVersion *present;      /* NULL unless a side is a run */
  GArray *changes;         /* HlVersionChange, between a run and the other side; NULL likewise */
  GStrv tracked;           /* the paths in which revisions differ; NULL without one */
  GHashTable *left_behind; /* a set of paths among the changes */
} HlProofLayout;

/* The request must outlive it. */
HlProofLayout *hl_proof_layout_new (const HlProofRequest *request, HlRunResult *result);
void hl_proof_layout_free (HlProofLayout *self);

gboolean hl_proof_layout_fill (HlProofLayout *self,
                               HlCandidate *const candidates[2],
                               GCancellable *cancellable,
                               GError **error);

/* The later version has what the runs before it left behind, such as a cache, and that is no change
 * of the user's. After the earlier one has been executed, this gives the later the same start. */
gboolean
hl_proof_layout_level (HlProofLayout *self, HlCandidate *const candidates[2], GError **error);

/* The paths in which the versions differ, without what builds have made. */
GStrv hl_proof_layout_list_changes (const HlProofLayout *self);
/* The names of the files in which the versions differ. */
GStrv hl_proof_layout_name_changes (const HlProofLayout *self);
/* The names of those that were left behind; NULL for none. */
GStrv hl_proof_layout_name_left_behind (const HlProofLayout *self);
/* The name of a file that differs but was not kept, so that both see it as it is now; or NULL. */
char *hl_proof_layout_find_unkept (const HlProofLayout *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlProofLayout, hl_proof_layout_free)

G_END_DECLS
