/* A CPU profile of V8, which is a file of its own or comes in chunks inside a trace.
 *
 * Reading never complains, since other events of a trace use the same keys for other things.
 */

#pragma once

#include "formats/hl-json-profile.h"

G_BEGIN_DECLS

enum
{
  HL_V8_NODES = HL_JSON_TOP + 1,
  HL_V8_HEAD,
  HL_V8_NODE,
  HL_V8_ID,
  HL_V8_PARENT,
  HL_V8_HITS,
  HL_V8_CHILDREN,
  HL_V8_FRAME,
  HL_V8_NAME,
  HL_V8_URL,
  HL_V8_LINE,
  HL_V8_COLUMN,
  HL_V8_TICKS,
  HL_V8_TICK,
  HL_V8_TICK_LINE,
  HL_V8_TICK_COUNT,
  HL_V8_START,
  HL_V8_END,
  HL_V8_SAMPLES,
  HL_V8_SAMPLE,
  HL_V8_SAMPLE_LINES,
  HL_V8_SAMPLE_LINE,
  HL_V8_DELTAS,
  HL_V8_DELTA,
  HL_V8_TIMES,
  HL_V8_TIME,
  HL_V8_N_PLACES, /* a reader's own places start here */
};

/* clang-format off */
#define HL_V8_FRAME_ROUTES(from) \
  { from, "functionName", HL_V8_NAME }, \
  { from, "url", HL_V8_URL }, \
  { from, "lineNumber", HL_V8_LINE }, \
  { from, "columnNumber", HL_V8_COLUMN }

/* The members that a chunk has beside its profile, rather than inside it. */
#define HL_V8_TIME_ROUTES(from) \
  { from, "startTime", HL_V8_START }, \
  { from, "endTime", HL_V8_END }, \
  { from, "timeDeltas", HL_V8_DELTAS }, \
  { from, "lines", HL_V8_SAMPLE_LINES }

/* The routes within a profile at the place `from`. A child is an id or, in old files, a node. */
#define HL_V8_ROUTES(from) \
  HL_V8_TIME_ROUTES (from), \
  { from, "nodes", HL_V8_NODES }, \
  { from, "head", HL_V8_HEAD }, \
  { from, "samples", HL_V8_SAMPLES }, \
  { from, "timestamps", HL_V8_TIMES }, \
  { HL_V8_NODES, NULL, HL_V8_NODE }, \
  HL_V8_NODE_ROUTES (HL_V8_NODE), \
  HL_V8_NODE_ROUTES (HL_V8_HEAD), \
  HL_V8_FRAME_ROUTES (HL_V8_FRAME), \
  { HL_V8_CHILDREN, NULL, HL_V8_NODE }, \
  { HL_V8_TICKS, NULL, HL_V8_TICK }, \
  { HL_V8_TICK, "line", HL_V8_TICK_LINE }, \
  { HL_V8_TICK, "ticks", HL_V8_TICK_COUNT }, \
  { HL_V8_SAMPLES, NULL, HL_V8_SAMPLE }, \
  { HL_V8_SAMPLE_LINES, NULL, HL_V8_SAMPLE_LINE }, \
  { HL_V8_DELTAS, NULL, HL_V8_DELTA }, \
  { HL_V8_TIMES, NULL, HL_V8_TIME }

#define HL_V8_NODE_ROUTES(from) \
  { from, "id", HL_V8_ID }, \
  { from, "callFrame", HL_V8_FRAME }, \
  { from, "hitCount", HL_V8_HITS }, \
  { from, "children", HL_V8_CHILDREN }, \
  { from, "positionTicks", HL_V8_TICKS }, \
  { from, "parent", HL_V8_PARENT }, \
  HL_V8_FRAME_ROUTES (from)
/* clang-format on */

typedef struct _HlV8 HlV8;

HlV8 *hl_v8_new (HlBuilder *builder);
void hl_v8_free (HlV8 *self);

/* An HlJsonVisit for the places above, with an HlV8 as its data. */
const char *hl_v8_visit (const HlJsonValue *value, gpointer data);
/* Adds the next chunk of the same profile. */
void hl_v8_append (HlV8 *self, const HlV8 *chunk);

/* Call it once. It makes the metrics with these names, if it has values for them. */
void hl_v8_add_samples (HlV8 *self, HlId thread, const char *time_name, const char *count_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlV8, hl_v8_free)

G_END_DECLS
