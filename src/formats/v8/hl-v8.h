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
#define HL_V8_FRAME_ROUTES(place) \
  { .from = place, .key = "functionName", .to = HL_V8_NAME }, \
  { .from = place, .key = "url", .to = HL_V8_URL }, \
  { .from = place, .key = "lineNumber", .to = HL_V8_LINE }, \
  { .from = place, .key = "columnNumber", .to = HL_V8_COLUMN }

/* The members that a chunk has beside its profile, rather than inside it. */
#define HL_V8_TIME_ROUTES(place) \
  { .from = place, .key = "startTime", .to = HL_V8_START }, \
  { .from = place, .key = "endTime", .to = HL_V8_END }, \
  { .from = place, .key = "timeDeltas", .to = HL_V8_DELTAS }, \
  { .from = place, .key = "lines", .to = HL_V8_SAMPLE_LINES }

/* The routes within a profile at `place`. A child is an id or, in old files, a node. */
#define HL_V8_ROUTES(place) \
  HL_V8_TIME_ROUTES (place), \
  { .from = place, .key = "nodes", .to = HL_V8_NODES }, \
  { .from = place, .key = "head", .to = HL_V8_HEAD }, \
  { .from = place, .key = "samples", .to = HL_V8_SAMPLES }, \
  { .from = place, .key = "timestamps", .to = HL_V8_TIMES }, \
  { .from = HL_V8_NODES, .key = NULL, .to = HL_V8_NODE }, \
  HL_V8_NODE_ROUTES (HL_V8_NODE), \
  HL_V8_NODE_ROUTES (HL_V8_HEAD), \
  HL_V8_FRAME_ROUTES (HL_V8_FRAME), \
  { .from = HL_V8_CHILDREN, .key = NULL, .to = HL_V8_NODE }, \
  { .from = HL_V8_TICKS, .key = NULL, .to = HL_V8_TICK }, \
  { .from = HL_V8_TICK, .key = "line", .to = HL_V8_TICK_LINE }, \
  { .from = HL_V8_TICK, .key = "ticks", .to = HL_V8_TICK_COUNT }, \
  { .from = HL_V8_SAMPLES, .key = NULL, .to = HL_V8_SAMPLE }, \
  { .from = HL_V8_SAMPLE_LINES, .key = NULL, .to = HL_V8_SAMPLE_LINE }, \
  { .from = HL_V8_DELTAS, .key = NULL, .to = HL_V8_DELTA }, \
  { .from = HL_V8_TIMES, .key = NULL, .to = HL_V8_TIME }

#define HL_V8_NODE_ROUTES(place) \
  { .from = place, .key = "id", .to = HL_V8_ID }, \
  { .from = place, .key = "callFrame", .to = HL_V8_FRAME }, \
  { .from = place, .key = "hitCount", .to = HL_V8_HITS }, \
  { .from = place, .key = "children", .to = HL_V8_CHILDREN }, \
  { .from = place, .key = "positionTicks", .to = HL_V8_TICKS }, \
  { .from = place, .key = "parent", .to = HL_V8_PARENT }, \
  HL_V8_FRAME_ROUTES (place)
/* clang-format on */

typedef struct _HlV8 HlV8;

HlV8 *hl_v8_new (HlBuilder *builder);
void hl_v8_free (HlV8 *self);

/* An HlJsonVisit for the places above, with an HlV8 as its data. */
const char *hl_v8_visit (const HlJsonValue *value, gpointer data);
/* Adds the next chunk of the same profile. */
void hl_v8_append (HlV8 *self, const HlV8 *chunk);

/* Adds the whole profile to the builder, so call it once. Each of the two metrics is made only if
 * there are values for it. */
void hl_v8_add_samples (HlV8 *self, HlId thread, const char *time_name, const char *count_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlV8, hl_v8_free)

G_END_DECLS
