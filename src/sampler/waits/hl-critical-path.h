/* Finds what the end of a run waited for. docs/parallel.md has the rules. */

#pragma once

#include "sampler/waits/hl-lanes.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 start_ns, end_ns;
} HlPause;

/* A sample's share of the path, and the parts of that which hl-metric.h names. */
typedef struct
{
  gint64 critical_ns, guessed_ns, locked_ns;
} HlPathShare;

/* Follows the path back from the end of `last`, until `start_ns` or the start of its rank, and adds
 * to `shares`, which has one for each sample. The holders of locks must have been found. `pauses`
 * holds HlPause, in order; that time is left out. */
void hl_follow_critical_path (const HlLanes *lanes,
                              const HlLane *last,
                              gint64 start_ns,
                              const GArray *pauses,
                              HlPathShare *shares);

G_END_DECLS
