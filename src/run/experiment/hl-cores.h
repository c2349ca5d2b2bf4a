/* How many threads or ranks this machine can run side by side. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Both are within this process's affinity and its container's quota, and 0 if unknown. */
typedef struct
{
  guint n_processors;
  guint n_whole; /* the hardware threads of one core count once */
} HlCores;

/* `sys_folder` is "/sys" but in tests. This blocks. */
HlCores hl_cores_read (const char *sys_folder);

G_END_DECLS
