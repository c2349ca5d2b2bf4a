/* Work done off the main thread, of which only the latest request counts. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  /* Runs on a worker, and may touch only `input`. */
  gpointer (*work) (gpointer input, GCancellable *cancellable, GError **error);
  /* Runs on the main thread, unless the job was cancelled or overtaken. It owns `result`. */
  void (*done) (gpointer owner, gpointer input, gpointer result, const GError *error);
  GDestroyNotify free_input; /* may run on either thread */
  GDestroyNotify free_result;
} HlJobKind;

/* A member of its owner, which starts as zeros. The owner must cancel it when disposed. */
typedef struct
{
  GCancellable *cancellable;
} HlJob;

/* Takes `input`, and cancels the job's earlier request. */
void hl_job_start (HlJob *self, gpointer owner, const HlJobKind *kind, gpointer input);
void hl_job_cancel (HlJob *self);
gboolean hl_job_is_running (const HlJob *self);

/* Frees something large on another thread. `data` may be NULL. */
void hl_job_discard (gpointer data, GDestroyNotify free_data);

G_END_DECLS
