/* The metrics of perf's events, for perf.data and for the text of perf script alike. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* Hotline's recorder gives a file's name this ending if its events were never switched off. The
 * file itself does not tell a pause from a long stay in the kernel. */
#define HL_PERF_UNPAUSED_SUFFIX ".unpaused"

/* The two metrics of an event. Either may be HL_NONE. */
typedef struct
{
  guint cost;    /* the sum of periods, under the event's name */
  guint samples; /* "samples", or "samples:EVENT" */
} HlPerfMetricPair;

typedef struct
{
  HlPerfMetricPair own;
  HlPerfMetricPair all_cores; /* shared with the same event on other kinds of core */
} HlPerfMetrics;

typedef struct
{
  const char *name; /* nullable */
  guint number;     /* its place in the recording, from 1 */
  guint32 pmu;      /* the kernel's number for the unit that counts it; 0 if unknown */
  guint64 n_samples;
  gboolean lacks_periods;
  gboolean excludes_kernel; /* even if its name does not say so */
  HlPerfMetrics *metrics;   /* where hl_perf_metrics_intern() puts its metrics */
} HlPerfEventSummary;

typedef enum
{
  HL_PERF_LISTS_ALL_EVENTS,
  HL_PERF_LISTS_SAMPLED_EVENTS, /* one that never occurred is not known */
} HlPerfListing;

/* `event` may have modifiers and terms, as in "cpu-clock:u" or "cpu-clock/freq=99/". */
HlUnit hl_perf_event_get_unit (const char *event);
/* Whether it only carries side records, such as mappings, and so is no metric. */
gboolean hl_perf_event_is_dummy (const char *event);

/* Adds the metrics of a recording's HlPerfEventSummary, and chooses the default. Returns the event
 * that is the default, or an empty summary. */
HlPerfEventSummary
hl_perf_metrics_intern (HlBuilder *builder, const GArray *events, HlPerfListing listing);
/* Adds a note if the event was not counted in the kernel. */
void hl_perf_note_missing_kernel (HlBuilder *builder, const HlPerfEventSummary *event);

static inline void
hl_perf_metric_pair_add (HlPerfMetricPair self, HlBuilder *builder, HlId sample, gint64 period)
{
  if (self.cost != HL_NONE)
    hl_builder_add_sample_value (builder, sample, self.cost, period);
  if (self.samples != HL_NONE)
    hl_builder_add_sample_value (builder, sample, self.samples, 1);
}

static inline void
hl_perf_metrics_add (const HlPerfMetrics *self, HlBuilder *builder, HlId sample, gint64 period)
{
  hl_perf_metric_pair_add (self->own, builder, sample, period);
  hl_perf_metric_pair_add (self->all_cores, builder, sample, period);
}

G_END_DECLS
