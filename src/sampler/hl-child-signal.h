/* A parent gets SIGCHLD when the tracer collects its child, and is woken even if it ignores that.
 * The woken thread stops for the signal, and its call is then finished. But another thread may take
 * the signal first, and the woken one would return to the program with its call cut short. */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* Call it just before collecting a child. It has all threads stop to which that could happen. */
void hl_child_signal_guard (HlTraceeSet *set, const HlProcess *parent);

G_END_DECLS
