/* Gathers the frames of one sample after another, leaf first, and makes stacks of them. */

#pragma once

#include "formats/perf/hl-perf-script-syntax.h"
#include "model/hl-builder.h"

G_BEGIN_DECLS

typedef struct _HlPerfScriptStacks HlPerfScriptStacks;

HlPerfScriptStacks *hl_perf_script_stacks_new (HlBuilder *builder);
void hl_perf_script_stacks_free (HlPerfScriptStacks *self);

/* Adds a frame, and remembers it by its text. */
void hl_perf_script_stacks_push (HlPerfScriptStacks *self,
                                 HlPerfSpan text,
                                 const HlPerfScriptFrame *frame);
/* Adds a frame for each of the lines, and moves past it, for as long as they were pushed before
 * with their line ends. Nearly all were, and so need no parsing. Returns how many it added. */
guint hl_perf_script_stacks_push_known (HlPerfScriptStacks *self, HlPerfSpan *lines);
/* Applies to the frame that was added last, if there is one. */
void hl_perf_script_stacks_set_source (HlPerfScriptStacks *self, const HlPerfScriptSource *source);

gboolean hl_perf_script_stacks_has_frames (const HlPerfScriptStacks *self);
void hl_perf_script_stacks_drop_frames (HlPerfScriptStacks *self);
/* Returns the stack of the frames so far, and starts the next. */
HlId hl_perf_script_stacks_finish (HlPerfScriptStacks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPerfScriptStacks, hl_perf_script_stacks_free)

G_END_DECLS
