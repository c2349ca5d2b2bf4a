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
/* Adds the frames at the start of `lines`, and moves past them, up to the first line that was never
 * pushed before. Nearly all were, and so need no parsing. Returns how many it added. */
guint hl_perf_script_stacks_push_known (HlPerfScriptStacks *self, HlPerfSpan *lines);
/* Gives a file and line to the frame that was added last, if there is one. */
void hl_perf_script_stacks_set_source (HlPerfScriptStacks *self, const HlPerfScriptSource *source);

gboolean hl_perf_script_stacks_has_frames (const HlPerfScriptStacks *self);
void hl_perf_script_stacks_drop_frames (HlPerfScriptStacks *self);
/* Returns the stack of the frames so far, and starts the next. */
HlId hl_perf_script_stacks_finish (HlPerfScriptStacks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlPerfScriptStacks, hl_perf_script_stacks_free)

G_END_DECLS
