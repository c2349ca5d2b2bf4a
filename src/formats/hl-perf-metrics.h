/* The metrics of perf's events, for perf.data and for the text of perf script alike. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct
{
  guint cost;    /* the sum of periods, under the event's own name */
  guint samples; /* "samples", or "samples:EVENT" */
} HlPerfMetrics;

/* `event` may have modifiers and terms, as in "cpu-clock:u" or "cpu-clock/freq=99/". */
HlUnit hl_perf_event_get_unit (const char *event);
/* Whether it only carries side records, such as mappings, and so is no metric. */
gboolean hl_perf_event_is_dummy (const char *event);

/* `is_alone` says that the profile has no other event. */
HlPerfMetrics hl_perf_metrics_intern (HlBuilder *builder, const char *event, gboolean is_alone);

static inline void
hl_perf_metrics_add (HlPerfMetrics self, HlBuilder *builder, HlId sample, gint64 period)
{
  hl_builder_add_sample_value (builder, sample, self.cost, period);
  hl_builder_add_sample_value (builder, sample, self.samples, 1);
}

G_END_DECLS
