/* Makes a binary from the memory of a process, for a library whose file is out of reach. It has the
 * code, the call frame information, the exported symbols and the build id, but nothing that the
 * process can write. */

#pragma once

#include "sampler/mappings/hl-file-search.h"

G_BEGIN_DECLS

/* Returns a descriptor of the binary, or -1 if it is not 64-bit ELF, is larger than `*budget_bytes`
 * or cannot be read. Its size is taken from the budget. */
int hl_memory_image_rebuild (int tid,
                             guint64 head_address,
                             const HlFileHead *head,
                             gsize *budget_bytes);

G_END_DECLS
