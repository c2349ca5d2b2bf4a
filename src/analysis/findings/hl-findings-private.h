/* For the detectors, each of which adds findings of some kinds. hl-findings.c lists them. */

#pragma once

#include "analysis/findings/hl-findings.h"
#include "analysis/graph/hl-call-graph-private.h"

G_BEGIN_DECLS

typedef struct
{
  const HlCallGraph *graph;
  const HlProfile *profile;
  double n_samples; /* under the query; NAN unless costs are sampled */
  gboolean is_work; /* the metric is, by hl_metric_is_work() */
  GArray *findings;
  const guint8 *rules;    /* each function's library rule, if the metric is one of work */
  double *explained_self; /* for each function, the self cost that findings account for */
  double
      *explained_calls;   /* for each location, the library cost that findings have charged to it */
  guint8 *is_worker_wait; /* for each stack; no other finding counts its cost */
  gboolean has_dropped;   /* a finding, for want of samples */
} HlDetecting;

/* Takes the finding's strings. It is left out if it rests on too few samples. */
void hl_detecting_add (HlDetecting *self, HlFinding finding);
/* The same, for a finding whose share is part of that function's self cost. */
void hl_detecting_explain (HlDetecting *self, HlId function, HlFinding finding);
/* Whether the findings so far account for most of the function's self cost. */
gboolean hl_detecting_has_explained (const HlDetecting *self, HlId function);

/* It is time or stands for it, unlike bytes or misses. */
gboolean hl_metric_is_work (const HlMetric *metric);
/* Whether a function's name is only an address, or a stand-in for code without symbols. */
gboolean hl_is_nameless (const char *name);
/* The time for which each stack was blocked, or NULL if that is not known. */
gint64 *hl_sum_blocked_stacks (const HlCallGraph *graph);

/* A finding at a location, which may be HL_NONE. */
HlFinding hl_finding_at (const HlProfile *profile, const char *kind, double share, HlId location);
/* As in "print_board, life.c:88". */
char *hl_finding_dup_place (const HlFinding *self, const HlProfile *profile);
/* As in "24%". */
char *hl_finding_present_share (double share);

/* Sets is_worker_wait. */
void hl_detect_worker_waits (HlDetecting *self);
void hl_detect_library_use (HlDetecting *self);
void hl_detect_frequent_calls (HlDetecting *self);
void hl_detect_cache_misses (HlDetecting *self);
void hl_detect_imbalance (HlDetecting *self);
void hl_detect_scalar_loops (HlDetecting *self);
void hl_detect_hot_code (HlDetecting *self);
void hl_detect_hot_library (HlDetecting *self);
/* Revises what hl_detect_library_use() has found. */
void hl_detect_waiting_for_workers (HlDetecting *self);
void hl_detect_caveats (HlDetecting *self);
/* Revises all other findings. */
void hl_detect_unseen_time (HlDetecting *self);

G_END_DECLS
