/* Keeps the mappings of one program in one process fresh enough to unwind with. It belongs to the
 * tracer's thread. Each `tid` is any living thread of the process. */

#pragma once

#include "sampler/mappings/hl-mappings.h"

G_BEGIN_DECLS

typedef struct _HlProcessCode HlProcessCode;

HlProcessCode *hl_process_code_new (int pid);
void hl_process_code_free (HlProcessCode *self);

/* Returns NULL if the mappings could never be read. */
HlMappings *hl_process_code_get_mappings (HlProcessCode *self);
/* Reads the mappings again if none of them holds `address`. */
void hl_process_code_cover (HlProcessCode *self, int tid, HlImageSet *images, guint64 address);
/* Reads the mappings again if they are old, which they are sooner when in doubt. Returns whether
 * they have changed. */
gboolean hl_process_code_refresh (HlProcessCode *self, int tid, gboolean is_in_doubt);

G_END_DECLS
