/* Nests the spans of one thread, and makes a sample of each stretch of a span's own time.
 *
 * Times are at most HL_MAX_TIME_NS from 0. They may also be amounts of something else.
 */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef enum
{
  HL_SPAN_WHOLE,
  HL_SPAN_UNFINISHED, /* lasts as long as its parent */
  HL_SPAN_BEGIN,
  HL_SPAN_END, /* of the innermost open span at its location, or at any for HL_NONE */
} HlSpanKind;

typedef struct
{
  gint64 start;
  gint64 end; /* only of a whole span */
  HlId location;
  guint kind : 2;     /* HlSpanKind */
  guint callers : 30; /* counts from 1 into HlSpanTarget.callers; 0 for none */
} HlSpan;

/* Where the samples go, and how they are made. */
typedef struct
{
  HlBuilder *builder;
  HlId thread;
  guint metric;
  gint64 end;            /* of the recording, where spans that are still open end */
  gboolean counts_calls; /* each span is a call, rather than a run of samples */

  /* Nullable: the stacks from which spans were started. A span that lies in no other stands below
   * its stack. */
  const HlId *callers;

  /* What had to be repaired, summed over all calls with this target. */
  guint n_unfinished;
  guint n_overlapping;
} HlSpanTarget;

/* `spans` holds HlSpan in the file's order, and is left in no useful state. */
void hl_spans_add_samples (GArray *spans, HlSpanTarget *target);
/* Adds notes on the spans that had no end or overlapped. */
void hl_spans_add_notes (const HlSpanTarget *target);

G_END_DECLS
