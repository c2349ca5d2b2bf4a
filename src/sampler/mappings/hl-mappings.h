/* The code that a process had mapped at one moment. A snapshot never changes, and any thread may
 * hold a reference to it, also after the process has ended. Each `tid` is a living thread of the
 * process. */

#pragma once

#include "sampler/mappings/hl-file-catalog.h"
#include "symbols/unwind/hl-address-space.h"

G_BEGIN_DECLS

typedef struct _HlMappings HlMappings;

/* Reads the mappings of a process. Returns NULL if they are the same as `earlier`, which may be
 * NULL; if they have no code at `pc`, as when the process has since ended or called exec; or if the
 * catalog's guard forbids it. */
HlMappings *
hl_mappings_read (HlFileCatalog *catalog, int tid, guint64 pc, const HlMappings *earlier);
HlMappings *hl_mappings_ref (HlMappings *self);
void hl_mappings_unref (HlMappings *self);

/* Returns the mappings as images of a set, on that set's thread. The space is made once for each
 * set, and lasts as long as the snapshot. */
HlAddressSpace *hl_mappings_get_space (HlMappings *self, HlImageSet *images);

/* Returns the file whose code is at an address, or NULL. */
const HlImageFile *hl_mappings_find_file (const HlMappings *self, guint64 address);
/* For a loaded file: finds what was added to its addresses. Returns FALSE if it is not mapped. */
gboolean hl_mappings_find_bias (const HlMappings *self, const HlImageFile *file, guint64 *bias);
/* Whether some of the code was made at run time. */
gboolean hl_mappings_have_generated_code (const HlMappings *self);
/* Whether a file of `earlier` is no longer where it was. */
gboolean hl_mappings_lack_file_of (const HlMappings *self, const HlMappings *earlier);
/* Whether the process still has the same file at an address and, with `checks_callers`, also the
 * same files that have been in stacks. Code that was made at run time or installed by a package is
 * taken to be unchanged. Only the tracer's thread may ask. */
gboolean
hl_mappings_check (const HlMappings *self, int tid, guint64 address, gboolean checks_callers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlMappings, hl_mappings_unref)

G_END_DECLS
