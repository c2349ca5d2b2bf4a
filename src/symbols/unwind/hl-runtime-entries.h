/* Restores the frame of the function through which a program entered OpenMP or MPI. Many of those
 * end in a jump to an inner function, which takes their place on the stack. In a stripped library
 * that has no name, so a barrier could not be told from a critical section. */

#pragma once

#include "symbols/elf/hl-image.h"
#include "symbols/elf/hl-symbolizer.h"

G_BEGIN_DECLS

typedef struct _HlRuntimeEntries HlRuntimeEntries;

HlRuntimeEntries *hl_runtime_entries_new (HlBuilder *builder);
void hl_runtime_entries_free (HlRuntimeEntries *self);

/* Add each open image before the first look-up. No other thread may be using it, and its symbolizer
 * must last until the last look-up. */
void
hl_runtime_entries_add_image (HlRuntimeEntries *self, HlImage *image, HlSymbolizer *symbolizer);

/* Returns the location that is missing between the call at `place` in `caller` and the next frame,
 * which is `location` in `callee`; or HL_NONE. Either image may be NULL. */
HlId hl_runtime_entries_find (HlRuntimeEntries *self,
                              const HlImage *caller,
                              guint64 place,
                              const HlImage *callee,
                              HlId location);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlRuntimeEntries, hl_runtime_entries_free)

G_END_DECLS
