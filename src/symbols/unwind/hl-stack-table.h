/* The distinct stacks of a recording, as places in images. Each distinct place is looked up once,
 * in the background, and the whole can be exported to a builder at any time, and again later.
 *
 * A table serves the images of one set, on that set's thread.
 */

#pragma once

#include "symbols/unwind/hl-address-space.h"
#include "symbols/unwind/hl-named-frames.h"
#include "symbols/unwind/hl-raw-stack.h"

G_BEGIN_DECLS

typedef struct _HlStackTable HlStackTable;

/* The set must outlive the table. */
HlStackTable *hl_stack_table_new (HlImageSet *images);
void hl_stack_table_free (HlStackTable *self);

/* Lets stacks hold the addresses of named frames. `frames` must outlive the table. */
void hl_stack_table_set_named_frames (HlStackTable *self, HlNamedFrames *frames);

/* Counts one sample, and returns the row of its stack, which must not be empty. `thread` is any
 * number that tells threads apart; it makes adding quicker, as a thread's stacks resemble each
 * other. */
HlId hl_stack_table_add (HlStackTable *self,
                         HlAddressSpace *space,
                         guint thread,
                         const HlRawStack *stack);

/* Takes back one sample of a row, whose stack has since been found again. */
void hl_stack_table_retract (HlStackTable *self, HlId row);

/* Adds the modules, functions and stacks, with notes on missing binaries and incomplete stacks.
 * Returns the builder's stack for each row, to be freed with g_free(). `advice`, which may be NULL,
 * is a sentence on how to get complete stacks. */
HlId *hl_stack_table_export (HlStackTable *self, HlBuilder *builder, const char *advice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlStackTable, hl_stack_table_free)

G_END_DECLS
