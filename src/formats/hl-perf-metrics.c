#include "formats/hl-perf-metrics.h"

#include <string.h>

static gboolean
is_event (const char *event, const char *name)
{
  return g_str_has_prefix (event, name) && strchr (":/", event[strlen (name)]);
}

HlUnit
hl_perf_event_get_unit (const char *event)
{
  return is_event (event, "cpu-clock") || is_event (event, "task-clock")
                 || is_event (event, "offcpu-time")
             ? HL_UNIT_NANOSECONDS
             : HL_UNIT_COUNT;
}

gboolean
hl_perf_event_is_dummy (const char *event)
{
  return is_event (event, "dummy");
}

HlPerfMetrics
hl_perf_metrics_intern (HlBuilder *builder, const char *event, gboolean is_alone)
{
  g_autofree char *samples =
      is_alone ? g_strdup ("samples") : g_strconcat ("samples:", event, NULL);
  HlPerfMetrics metrics;

  metrics.cost = hl_builder_intern_metric (builder, event, NULL, hl_perf_event_get_unit (event));
  metrics.samples = hl_builder_intern_metric (builder, samples, NULL, HL_UNIT_COUNT);
  return metrics;
}
