/* The threads of a trace, with their spans. */

#pragma once

#include "formats/hl-json-profile.h"

G_BEGIN_DECLS

/* A thread or, without a tid, the process itself. */
typedef struct
{
  gint64 pid, tid;
  const char *name; /* nullable */
  GArray *spans;    /* HlSpan; a reader may take them */
} HlTraceTrack;

typedef struct _HlTraceTracks HlTraceTracks;

HlTraceTracks *hl_trace_tracks_new (HlBuilder *builder);
void hl_trace_tracks_free (HlTraceTracks *self);

/* Reads a pid or a tid. One that is no whole number of 64 bits, such as PyTorch's "stream 7", gets
 * a number below 0, and lends its text to the thread's name. */
gint64 hl_trace_tracks_read_id (HlTraceTracks *self, const HlJsonValue *value);
HlTraceTrack *hl_trace_tracks_intern (HlTraceTracks *self, gint64 pid, gint64 tid);
/* Returns every HlTraceTrack, in the order of the file. */
const GPtrArray *hl_trace_tracks_list (const HlTraceTracks *self);
/* Returns the builder's thread for a track. Call it only once all names have been read. */
HlId hl_trace_tracks_intern_thread (HlTraceTracks *self, const HlTraceTrack *track);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTraceTracks, hl_trace_tracks_free)

G_END_DECLS
