/* How waits, their holders and the split of time are named and coloured. */

#pragma once

#include "analysis/graph/hl-timeline.h"
#include "analysis/parallel/hl-time-split.h"
#include "analysis/parallel/hl-wait-list.h"
#include "present/hl-palette.h"

G_BEGIN_DECLS

/* A wait's name for scripts, which is never translated: one of "lock", "gil", "barrier", "mpi",
 * "io", "sleep" and "child". */
const char *hl_state_get_kind (HlState state);
/* Its name for people, translated. */
const char *hl_state_get_title (HlState state);
HlColor hl_state_get_color (HlState state);

/* As in "look_up, lock.cc:9"; NULL without a function. */
char *hl_wait_place_describe (const HlProfile *profile, HlWaitPlace place);
/* Where a line waits, and in what. */
char *hl_wait_line_describe (const HlProfile *profile, const HlWaitLine *line);
/* As in "held in flush_table, lock.cc:8". It says how sure that is. */
char *hl_holder_describe (const HlProfile *profile, HlHolderSource source, const HlHolder *holder);
/* Whether a holder has too small a part of its wait to be worth a row. */
gboolean hl_holder_is_minor (const HlHolder *holder, const HlWaitLine *line);
/* A sentence on what is not known of a lock's holders, or NULL. */
const char *hl_wait_line_get_caveat (const HlWaitLine *line);

/* What a track waits in, and for, during one of its buckets; NULL if it does not. */
char *hl_timeline_describe_wait (const HlTimeline *timeline, const HlTrack *track, guint bucket);

/* The length of the critical path, and how much of it is guessed; NULL if there is none. */
char *hl_describe_critical_path (gint64 critical_ns, gint64 guessed_ns);

G_END_DECLS
