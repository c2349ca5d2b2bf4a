/* Keeps the spans of a recording in a few bytes each, as a long run has millions. */

#pragma once

#include "sampler/hl-span.h"

G_BEGIN_DECLS

typedef struct _HlSpanLog HlSpanLog;

typedef struct
{
  HlThreadSpan
      span; /* its start and length are kept to the microsecond, and `ran_ns` is not kept */
  HlId stretch;
  HlId row; /* of its stack; or HL_NONE */
} HlLoggedSpan;

/* No span may start before `origin_ns`. */
HlSpanLog *hl_span_log_new (gint64 origin_ns);
void hl_span_log_free (HlSpanLog *self);

void hl_span_log_append (HlSpanLog *self, const HlLoggedSpan *logged);
/* Reads the span at `position`, which starts as 0, and moves that on. Returns FALSE at the end. */
gboolean hl_span_log_read (const HlSpanLog *self, gsize *position, HlLoggedSpan *logged);

G_END_DECLS
