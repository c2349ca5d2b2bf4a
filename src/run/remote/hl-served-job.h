/* A job's folder on the host. It lasts until Hotline has received the answer, and is all that the
 * helpers of one job share: they may be on several nodes. These calls block. */

#pragma once

#include "run/remote/hl-remote-order.h"

G_BEGIN_DECLS

typedef struct
{
  char *folder;
  char *answer_folder; /* as in hl-remote-answer.h */
  HlRemoteOrder *order;
  int lock_fd; /* -1 unless this process has created it */
} HlServedJob;

/* `order` is an encoded one. The job counts as tended for as long as the caller has it. */
HlServedJob *hl_served_job_create (GBytes *order, GError **error);
/* These return NULL if there is no such job. */
HlServedJob *hl_served_job_find (const char *id);
HlServedJob *hl_served_job_open (const char *folder);
void hl_served_job_free (HlServedJob *self);

/* Whether the helper that created it is still there. */
gboolean hl_served_job_is_tended (const HlServedJob *self);

char *hl_served_job_dup_path (const HlServedJob *self, const char *name);
/* A mark is an empty file. Setting one succeeds only once. */
gboolean hl_served_job_set_mark (const HlServedJob *self, const char *name);
gboolean hl_served_job_has_mark (const HlServedJob *self, const char *name);

/* Answers with the result alone, unless there is an answer already. */
void hl_served_job_give_up (const HlServedJob *self, const HlRunResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlServedJob, hl_served_job_free)

G_END_DECLS
