/* The files that traced processes have mapped, each version of each once. It belongs to the
 * tracer's thread. */

#pragma once

#include "sampler/mappings/hl-file-search.h"
#include "symbols/elf/hl-image-file.h"

G_BEGIN_DECLS

typedef struct _HlFileCatalog HlFileCatalog;

/* A file in one process. */
typedef struct
{
  HlImageFile *file; /* not owned; NULL if the mapping holds code that was made at run time */
  guint32 head_hash;
} HlIdentity;

/* Says whether the files on a device, as a thread sees it, may be read just now. */
typedef struct
{
  gboolean (*may_read) (gpointer data, int tid, dev_t device);
  gpointer data;
} HlDeviceGuard;

HlFileCatalog *hl_file_catalog_new (HlDeviceGuard guard);
void hl_file_catalog_free (HlFileCatalog *self);

/* Asks the guard, which must agree before a file is identified. */
gboolean hl_file_catalog_may_read (HlFileCatalog *self, int tid, dev_t device);
/* Tells what file a thread's process has mapped. That is quick for a file that is known. */
HlIdentity hl_file_catalog_identify (HlFileCatalog *self, int tid, const HlMapsLine *line);
/* Whether that file is still there, as far as the process's memory shows. */
gboolean hl_identity_holds (const HlIdentity *self, int tid, const HlMapsLine *line);

/* Returns the map for perf that a process may write, if its /tmp is not ours; or NULL. `own_pid` is
 * its pid in its own namespace. */
HlImageFile *hl_file_catalog_find_jit_map (HlFileCatalog *self, int tid, int own_pid);

G_END_DECLS
