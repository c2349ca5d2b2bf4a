/* Finds the threads that hold the locks for which others wait. It only reads their memory. */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* Tells the journal who holds what each thread waits for, where that has changed. `blocked` has the
 * HlTracee that a round has found so, before their waits are charged. */
void hl_locks_note_holders (HlTraceeSet *set, const GPtrArray *blocked);

/* The locks that a stopped thread holds while others wait for them, as a set of HlHold's bits. */
guint64 hl_locks_find_held (const HlTracee *thread);

G_END_DECLS
