/* Holds all samples until the end of the text, and counts those of each event on the way. */

#include "formats/perf/hl-perf-script-events.h"

#include <glib/gi18n.h>

#include "formats/io/hl-scan.h"
#include "formats/perf/hl-perf-metrics.h"

typedef struct
{
  guint index; /* among the summaries */
  HlPerfMetrics metrics;
} Event;

struct _HlPerfScriptEvents
{
  HlBuilder *builder;
  GArray *samples;
  GHashTable *events; /* by the builder's copy of the name */
  GArray *summaries;
  GArray *blocked_since; /* gint64 for each thread; 0 while it can run */
  guint64 n_lost;
};

HlPerfScriptEvents *
hl_perf_script_events_new (HlBuilder *builder)
{
  HlPerfScriptEvents *self;

  g_return_val_if_fail (builder != NULL, NULL);

  self = g_new0 (HlPerfScriptEvents, 1);

  self->builder = builder;
  self->samples = g_array_new (FALSE, FALSE, sizeof (HlPerfScriptSample));
  self->events = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->summaries = g_array_new (FALSE, FALSE, sizeof (HlPerfEventSummary));
  self->blocked_since = g_array_new (FALSE, TRUE, sizeof (gint64));
  return self;
}

void
hl_perf_script_events_free (HlPerfScriptEvents *self)
{
  g_array_unref (self->samples);
  g_hash_table_unref (self->events);
  g_array_unref (self->summaries);
  g_array_unref (self->blocked_since);
  g_free (self);
}

static const char *
intern_span (HlBuilder *builder, HlPerfSpan text)
{
  if (hl_perf_span_is_empty (text))
    return NULL;
  return hl_builder_intern_string (builder, text.start, (gssize) hl_perf_span_get_length (text));
}

static HlId
intern_thread (HlBuilder *builder, const HlPerfScriptHeading *heading)
{
  if (heading->tid == HL_UNKNOWN)
    return HL_NONE;
  return hl_builder_intern_thread (builder,
                                   &(HlThread){ .name = intern_span (builder, heading->name),
                                                .pid = heading->pid,
                                                .tid = heading->tid });
}

HlPerfScriptSample
hl_perf_script_events_start_sample (HlPerfScriptEvents *self, const HlPerfScriptHeading *heading)
{
  return (HlPerfScriptSample){
    .time_ns = heading->time_ns,
    .period = heading->period,
    .thread = intern_thread (self->builder, heading),
    .stack = HL_NONE,
    .event = intern_span (self->builder, heading->event),
  };
}

void
hl_perf_script_events_add_sample (HlPerfScriptEvents *self, const HlPerfScriptSample *sample)
{
  Event *event = g_hash_table_lookup (self->events, sample->event);
  HlPerfEventSummary *summary;

  if (!event)
    {
      if (sample->event && hl_perf_event_is_dummy (sample->event))
        return;
      event = g_new0 (Event, 1);
      g_hash_table_insert (self->events, (gpointer) sample->event, event);
      event->index = self->summaries->len;
      g_array_append_vals (self->summaries,
                           &(HlPerfEventSummary){ .name = sample->event,
                                                  .number = event->index + 1,
                                                  .metrics = &event->metrics },
                           1);
    }
  summary = &g_array_index (self->summaries, HlPerfEventSummary, event->index);
  summary->n_samples++;
  summary->lacks_periods |= sample->period == HL_UNKNOWN;
  g_array_append_vals (self->samples, sample, 1);
}

/* A thread that was preempted could have run on, so it does not count as blocked. */
static void
add_switch (HlPerfScriptEvents *self, const HlPerfScriptHeading *heading, const char *direction)
{
  HlId thread;
  gint64 *since;

  /* Thread 0 stands for the idle time of every processor. */
  if (heading->tid <= 0 || heading->time_ns == HL_UNKNOWN)
    return;
  thread = intern_thread (self->builder, heading);
  g_array_set_size (self->blocked_since, MAX (self->blocked_since->len, thread + 1));
  since = &g_array_index (self->blocked_since, gint64, thread);

  if (g_str_has_prefix (direction, "IN") && *since > 0 && *since < heading->time_ns)
    hl_builder_add_wait (
        self->builder,
        &(HlWait){ .thread = thread, .start_ns = *since, .end_ns = heading->time_ns });
  *since =
      g_str_has_prefix (direction, "OUT") && !strstr (direction, "preempt") ? heading->time_ns : 0;
}

void
hl_perf_script_events_add_record (HlPerfScriptEvents *self, const HlPerfScriptHeading *heading)
{
  const char *p = heading->record;
  guint64 n_lost;

  if (hl_scan_word (&p, "SWITCH_CPU_WIDE") || hl_scan_word (&p, "SWITCH"))
    add_switch (self, heading, hl_skip_blanks (p));
  else if (hl_scan_word (&p, "LOST lost ") && hl_scan_decimal (&p, &n_lost))
    self->n_lost += n_lost;
}

void
hl_perf_script_events_finish (HlPerfScriptEvents *self)
{
  HlPerfEventSummary shown =
      hl_perf_metrics_intern (self->builder, self->summaries, HL_PERF_LISTS_SAMPLED_EVENTS);

  for (guint i = 0; i < self->samples->len; i++)
    {
      const HlPerfScriptSample *sample = &g_array_index (self->samples, HlPerfScriptSample, i);
      const Event *event = g_hash_table_lookup (self->events, sample->event);
      HlId id = hl_builder_add_sample (
          self->builder, sample->stack, sample->thread,
          sample->time_ns == HL_PERF_SCRIPT_SUMMARY_TIME ? HL_UNKNOWN : sample->time_ns);

      hl_perf_metrics_add (&event->metrics, self->builder, id, sample->period);
    }

  hl_perf_note_missing_kernel (self->builder, &shown);
  if (self->n_lost > 0)
    hl_builder_add_note (self->builder, HL_NOTE_MISSING,
                         _ ("perf could not keep up. Records lost: %llu."),
                         (unsigned long long) self->n_lost);
  if (self->samples->len == 0)
    {
      hl_builder_intern_metric (self->builder, "samples", NULL, HL_UNIT_COUNT);
      hl_builder_add_note (self->builder, HL_NOTE_INFO,
                           _ ("The output of perf script holds no samples."));
    }
}
