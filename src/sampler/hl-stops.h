/* Answers each stop of a traced thread: takes the sample that it is for, if any, and resumes the
 * thread or lets it go. */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* Handles the next stop or exit of a thread, or of any for -1, without waiting. That may add and
 * remove any threads. Returns FALSE if there was nothing to handle. If the caller `will_ask_again`
 * at once, an exit may be left for later. */
gboolean hl_stops_handle_next (HlTraceeSet *set, int tid, gboolean will_ask_again);

G_END_DECLS
