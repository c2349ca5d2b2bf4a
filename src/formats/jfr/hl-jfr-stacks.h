/* Turns the stack traces of one chunk into the profile's stacks. */

#pragma once

#include "formats/jfr/hl-jfr-chunk.h"
#include "model/hl-builder.h"
#include "symbols/hl-java-sources.h"

G_BEGIN_DECLS

typedef struct _HlJfrStacks HlJfrStacks;

typedef struct
{
  HlId id;
  gboolean is_missing;    /* the chunk lacks the trace, or one of its methods */
  gboolean is_recorders;  /* Flight Recorder was starting, stopping or writing */
  gboolean is_starting;   /* it was starting, and so the program had not */
  gboolean seems_to_wait; /* by the name of its innermost method */
} HlJfrStack;

/* The arguments must outlive the result. */
HlJfrStacks *hl_jfr_stacks_new (HlJfrChunk *chunk, HlBuilder *builder, HlJavaSources *sources);
void hl_jfr_stacks_free (HlJfrStacks *self);

/* The stack of an event. One that has no frames gets "(no stack)". */
HlJfrStack hl_jfr_stacks_get (HlJfrStacks *self, const HlJfrObject *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlJfrStacks, hl_jfr_stacks_free)

G_END_DECLS
