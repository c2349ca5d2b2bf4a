/* What each thread did when, over the whole profile, whatever the query leaves out. Immutable. */

#pragma once

#include "analysis/graph/hl-call-graph.h"
#include "analysis/parallel/hl-meanwhile.h"

G_BEGIN_DECLS

typedef struct
{
  HlId thread;         /* for a process, one of its threads; HL_NONE for samples without a thread */
  char *selector;      /* for a query's threads; NULL if samples have no thread */
  gboolean is_process; /* it sums the tracks of its threads, which follow it */
  gboolean is_job;     /* it is the mean of all ranks' tracks, and comes first */
  gboolean is_nested;  /* under such a track */
  gboolean is_chosen;  /* the query takes in all of it */
  gint64 total;
  gint64 waiting_ns; /* HL_UNKNOWN unless switches were recorded */
  /* For each bucket, from 0 to 1: its work against the busiest one's, and the time waiting. */
  float *activity;
  float *waiting;
  HlId *waits; /* for each bucket, a sample of its main wait, or HL_NONE; NULL without states */
} HlTrack;

typedef struct
{
  HlProfile *profile;
  gint64 span_ns;   /* 0 if samples have no times */
  guint n_buckets;  /* 0 if the span is */
  gint64 magnitude; /* of all tracks, as in HlCallGraph: what their shares are of */
  guint n_tracks;   /* by process, the costliest first; 0 without threads and times */
  HlTrack *tracks;
  /* For saying what a wait is for. Both are nullable. */
  HlId *user_frames;
  HlMeanwhile *meanwhile;
} HlTimeline;

/* Returns NULL if cancelled. */
HlTimeline *hl_timeline_new (const HlCallGraph *graph, GCancellable *cancellable);
void hl_timeline_free (HlTimeline *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTimeline, hl_timeline_free)

G_END_DECLS
