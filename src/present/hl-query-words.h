/* How the things that a query chooses are named for people: transforms, threads and counters. */

#pragma once

#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-timeline.h"

G_BEGIN_DECLS

/* As in "Focus: parse". */
char *hl_transform_describe (const char *transform);

/* As in "Rank 0" or "Process 4711". */
char *hl_dup_process_name (const HlThread *thread);
/* As in "worker 4711", or a rank's name for its first thread. HL_NONE stands for the samples that
 * have no thread. */
char *hl_dup_thread_name (const HlProfile *profile, HlId id);
/* The name of a track's thread, or as in "Process 4711". */
char *hl_timeline_dup_track_name (const HlTimeline *self, const HlTrack *track);

/* The heading of a counter's column, and a line on what its figures mean. */
const char *hl_counter_get_title (const HlCounter *self);
char *hl_counter_dup_explanation (const HlCounter *self);
/* The figure for a function or a line. */
char *hl_counter_present (const HlCounter *self, guint row);

G_END_DECLS
