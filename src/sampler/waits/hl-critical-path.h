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

/* No thread waits when a goroutine does, so the path cannot meet that wait. This marks the time for
 * which the path held such a lock as locked, by the part of it that the waiters could have shared.
 */
void hl_add_goroutine_waits (const HlLanes *lanes, HlPathShare *shares);

G_END_DECLS
