/* Work done off the main thread, of which only the latest request counts. Work that must happen
 * whatever follows it goes through hl-write-queue.h instead. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  /* Runs on a worker, and may touch only `input`. If it sets `error`, it returns NULL. It should
   * pass `cancellable` on, so that an overtaken request stops early. */
  gpointer (*work) (gpointer input, GCancellable *cancellable, GError **error);
  /* Runs on the main thread, unless the job was cancelled or overtaken. It owns `result`. */
  void (*done) (gpointer owner, gpointer input, gpointer result, const GError *error);
  /* Either may be NULL, and may run on either thread. */
  GDestroyNotify free_input;
  GDestroyNotify free_result; /* for a result that `done` is never given */
} HlJobKind;

/* A job is a member of its owner, and starts as zeros. It belongs to the main thread. The owner
 * must cancel it when disposed. */
typedef struct
{
  GCancellable *cancellable; /* of the request under way; NULL if there is none */
} HlJob;

/* Takes `input`, and cancels the job's earlier request. `kind` must outlive the request. */
void hl_job_start (HlJob *self, gpointer owner, const HlJobKind *kind, gpointer input);
void hl_job_cancel (HlJob *self);
gboolean hl_job_is_running (const HlJob *self);

/* Frees something large on another thread. `data` may be NULL. */
void hl_job_discard (gpointer data, GDestroyNotify free_data);

G_END_DECLS
