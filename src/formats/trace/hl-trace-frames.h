/* The stacks of a trace: the tree in "stackFrames", to which "sf" refers, and lists in "stack".
 *
 * The tree usually comes last, so a frame is known by its index until all has been read.
 */

#pragma once

#include "formats/hl-json-profile.h"
#include "formats/hl-names.h"
#include "formats/v8/hl-v8.h"

G_BEGIN_DECLS

enum
{
  HL_TRACE_FRAMES = HL_V8_N_PLACES,
  HL_TRACE_FRAME,
  HL_TRACE_FRAME_NAME,
  HL_TRACE_FRAME_PARENT,
  HL_TRACE_FRAME_START,
  HL_TRACE_N_PLACES, /* a reader's own places start here */
};

/* clang-format off */
#define HL_TRACE_FRAME_ROUTES(place) \
  { .from = place, .key = "stackFrames", .to = HL_TRACE_FRAMES }, \
  { .from = HL_TRACE_FRAMES, .key = HL_JSON_OTHER_KEYS, .to = HL_TRACE_FRAME }, \
  { .from = HL_TRACE_FRAMES, .key = NULL, .to = HL_TRACE_FRAME }, \
  { .from = HL_TRACE_FRAME, .key = "name", .to = HL_TRACE_FRAME_NAME }, \
  { .from = HL_TRACE_FRAME, .key = "parent", .to = HL_TRACE_FRAME_PARENT }, \
  { .from = HL_TRACE_FRAME, .key = "funcLine", .to = HL_TRACE_FRAME_START }
/* clang-format on */

typedef struct _HlTraceFrames HlTraceFrames;

HlTraceFrames *hl_trace_frames_new (HlBuilder *builder, HlNames *names);
void hl_trace_frames_free (HlTraceFrames *self);

/* Reads a value at one of the places that HL_TRACE_FRAME_ROUTES leads to. */
void hl_trace_frames_visit (HlTraceFrames *self, const HlJsonValue *value);
/* The frame whose id is this number or word; HL_NONE for any other value. */
HlId hl_trace_frames_find (HlTraceFrames *self, const HlJsonValue *id);
/* The frame of this name below `parent`, which may be HL_NONE. */
HlId hl_trace_frames_push (HlTraceFrames *self, HlId parent, const HlJsonValue *name);

/* Returns the stack that ends in each frame, as HlId. */
GArray *hl_trace_frames_intern_stacks (HlTraceFrames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlTraceFrames, hl_trace_frames_free)

G_END_DECLS
