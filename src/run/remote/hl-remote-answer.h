/* The files in which the helper on a host answers, and the one among them that sums up the job.
 * These calls block. */

#pragma once

#include "run/remote/hl-remote-paths.h"

G_BEGIN_DECLS

/* Run files, with nothing left out, and with the texts of their results beside them. A run is the
 * later side. */
#define HL_REMOTE_SIDE_NAME(side) ((side) == HL_BEFORE ? "before.hotline" : "after.hotline")

/* What there is to say beside the HlRunResult. It starts as all zeros. */
typedef struct
{
  HlRemoteRoots roots;  /* either may be NULL */
  gboolean has_version; /* the host has kept the run's, for a proof */

  /* As in HlProof. */
  HlRunFacts *facts[2]; /* nullable */
  gboolean has_profiles;
  gboolean is_sealed;
  guint n_executions;
  char *quote; /* nullable */
} HlRemoteAnswer;

void hl_remote_answer_clear (HlRemoteAnswer *self);

/* It is written last, so the other files in `folder` are whole once this is there. */
gboolean hl_remote_answer_write (const HlRemoteAnswer *self,
                                 const HlRunResult *result,
                                 const char *folder,
                                 GError **error);
gboolean hl_remote_answer_exists (const char *folder);
/* Also fills in all of `result` but its profile and paths. Returns FALSE after failing that. */
gboolean hl_remote_answer_read (HlRemoteAnswer *self, HlRunResult *result, const char *folder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlRemoteAnswer, hl_remote_answer_clear)

G_END_DECLS
