/* Writes the user's data off the main thread, one write at a time, in the order of the requests.
 *
 * Unlike a job's request, a write is never cancelled or overtaken. It happens even if its tab or
 * window has closed meanwhile, and the application does not end before the last one.
 */

#pragma once

#include "state/hl-job.h"

G_BEGIN_DECLS

/* Takes `input`. Call it on the main thread. The kind's `work` is given no cancellable. Its `done`
 * is called only if `owner`, a GObject, has not been disposed by then; otherwise an error goes to
 * standard error. Without an `owner`, the kind needs no `done`. */
void hl_write_queue_add (gpointer owner, const HlJobKind *kind, gpointer input);
/* The same for a file that the user has named. It may take long, and Hotline does not read it back,
 * so neither other writes nor hl_write_queue_wait() wait for it. */
void hl_write_queue_add_export (gpointer owner, const HlJobKind *kind, gpointer input);

/* Whether every write has ended, and its `done` has been called. Call it on the main thread. */
gboolean hl_write_queue_is_empty (void);

/* Blocks a worker until it would read what the writes asked for so far have written, or until
 * `cancellable`, which may be NULL, is cancelled. A write must not call it. */
void hl_write_queue_wait (GCancellable *cancellable);

G_END_DECLS
