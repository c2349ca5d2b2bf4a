/* The code that a process had mapped at one moment. A snapshot never changes, and any thread may
 * hold a reference to it, also after the process has ended. */

#pragma once

#include "symbols/unwind/hl-address-space.h"

G_BEGIN_DECLS

typedef struct _HlMappings HlMappings;

/* Reads the mappings of a thread's process. Returns NULL if it is gone, or if they are the same as
 * `earlier`, which may be NULL. */
HlMappings *hl_mappings_read (int pid, int tid, const HlMappings *earlier);
HlMappings *hl_mappings_ref (HlMappings *self);
void hl_mappings_unref (HlMappings *self);

/* Returns the mappings as images of a set, on that set's thread. The space is made once for each
 * set, and lasts as long as the snapshot. */
HlAddressSpace *hl_mappings_get_space (HlMappings *self, HlImageSet *images);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMappings, hl_mappings_unref)

G_END_DECLS
