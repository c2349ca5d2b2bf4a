/* Decides which waits hold the program up, and so count as wall time. docs/sampler.md has the
 * rules.
 */

#pragma once

#include "sampler/hl-tracee.h"

G_BEGIN_DECLS

HlWaitTarget hl_wait_classify (const HlBlockage *blockage);
/* What the call in which a thread is blocked says of its wait, whose target must be set. */
HlWaitCall hl_wait_describe (const HlTracee *thread);

/* Sets the `wait_weight` and `n_alike` of all threads that a round has found blocked. The array
 * holds HlTracee. `main_tid` is the first thread of the leading process. */
void hl_waits_weigh (const GPtrArray *blocked, guint round, int main_tid, gboolean is_any_running);

G_END_DECLS
