/* The critical path of a job whose ranks wait for each other in MPI. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Each rank in the builder has a critical path of its own, which takes its waits in MPI at face
 * value; the threads without a rank have one more. This leaves one path for them all. The samples
 * must be on one clock. It does nothing to a profile without the metric. */
void hl_join_rank_paths (HlBuilder *builder);

G_END_DECLS
