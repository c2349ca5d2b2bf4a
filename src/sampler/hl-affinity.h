/* Chooses the core on which the tracer waits for its next round.
 *
 * From a free core, it costs the program least. But an order to stop takes some microseconds to
 * reach another core, and any system call that ends meanwhile obeys it first, so frequent calls
 * would get nearly every sample. A thread that is often caught in calls is therefore sampled from
 * its own core, where the tracer's timer has just interrupted it at an impartial moment.
 */

#pragma once

#include <sched.h>

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

/* Other files only read it. */
typedef struct
{
  cpu_set_t cores; /* those that the sampler may use */
  guint round;
  int core;               /* on which the tracer woke for this round */
  gboolean has_free_core; /* fewer threads ran in this round than there are cores */
  int followed_tid;       /* the thread on whose core to wait for the next round; or 0 */
} HlAffinity;

/* Must be called on the tracer's thread, whose scheduling it changes. */
void hl_affinity_init (HlAffinity *self);

/* Starts a round, before any thread is stopped. The arrays hold HlTracee. */
void hl_affinity_begin_round (HlAffinity *self, const GPtrArray *running, const GPtrArray *blocked);
/* Whether a running thread is to be sampled in this round. If not, the round is counted as missed.
 */
gboolean hl_affinity_admit (HlAffinity *self, HlTracee *thread);
/* Learns from a sample of a running thread whether that thread needs sampling from its own core. */
void hl_affinity_note_sample (HlAffinity *self, HlTracee *thread, gboolean is_in_call);
/* Moves the tracer to the core of `thread`, which is that of `followed_tid`, before it waits. */
void hl_affinity_follow (HlAffinity *self, const HlTracee *thread);

G_END_DECLS
