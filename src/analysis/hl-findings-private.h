/* For the detectors, each of which adds findings of some kinds. hl-findings.c lists them. */

#pragma once

#include "analysis/hl-call-graph-private.h"
#include "analysis/hl-findings.h"

G_BEGIN_DECLS

typedef struct
{
  const HlCallGraph *graph;
  const HlProfile *profile;
  double n_samples; /* under the query; NAN unless costs are sampled */
  gboolean is_work; /* the metric is time or stands for it, unlike bytes or misses */
  GArray *findings;
  const guint8 *rules; /* each function's library rule, if the metric is one of work */
} HlDetecting;

/* Takes the finding's strings. It is left out if it rests on too few samples. */
void hl_detecting_add (HlDetecting *self, HlFinding finding);
/* Whether an earlier detector blames this function for a fault of the program. */
gboolean hl_detecting_has_blamed (const HlDetecting *self, HlId function);

/* A finding at a location, which may be HL_NONE. */
HlFinding hl_finding_at (const HlProfile *profile, const char *kind, double share, HlId location);
/* As in "print_board, life.c:88". */
char *hl_finding_dup_place (const HlFinding *self, const HlProfile *profile);
/* As in "24%". */
char *hl_finding_present_share (double share);

void hl_detect_library_use (HlDetecting *self);
void hl_detect_frequent_calls (HlDetecting *self);
void hl_detect_cache_misses (HlDetecting *self);
void hl_detect_imbalance (HlDetecting *self);
void hl_detect_scalar_loops (HlDetecting *self);
void hl_detect_hot_line (HlDetecting *self);
void hl_detect_library_line (HlDetecting *self);
/* Revises what hl_detect_library_use() has found. */
void hl_detect_waiting_for_workers (HlDetecting *self);
void hl_detect_caveats (HlDetecting *self);

G_END_DECLS
