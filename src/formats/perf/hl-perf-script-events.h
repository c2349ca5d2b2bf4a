/* Turns what the headings of perf script say into threads, samples, metrics and waits. */

#pragma once

#include "formats/perf/hl-perf-script-syntax.h"
#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct _HlPerfScriptEvents HlPerfScriptEvents;

typedef struct
{
  gint64 time_ns;
  gint64 period;
  HlId thread;
  HlId stack;
  const char *event; /* the builder's copy; nullable */
} HlPerfScriptSample;

HlPerfScriptEvents *hl_perf_script_events_new (HlBuilder *builder);
void hl_perf_script_events_free (HlPerfScriptEvents *self);

/* Returns the sample that the heading starts, as yet without its stack. */
HlPerfScriptSample hl_perf_script_events_start_sample (HlPerfScriptEvents *self,
                                                       const HlPerfScriptHeading *heading);
void hl_perf_script_events_add_sample (HlPerfScriptEvents *self, const HlPerfScriptSample *sample);
/* Reads a heading that holds a "PERF_RECORD_" rather than a sample. */
void hl_perf_script_events_add_record (HlPerfScriptEvents *self,
                                       const HlPerfScriptHeading *heading);
/* Samples reach the builder only now, since the names of metrics depend on how many events there
 * are. */
void hl_perf_script_events_finish (HlPerfScriptEvents *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPerfScriptEvents, hl_perf_script_events_free)

G_END_DECLS
