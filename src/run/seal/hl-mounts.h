/* Chooses the mounts that make folders writable in a seal. This blocks briefly. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  /* An overlay that can show a layer's files above the real ones. */
  HL_MOUNT_LAYERED,
  /* An overlay without that. It holds the layers themselves, and the kernel lets none overlap. */
  HL_MOUNT_PLAIN,
  /* The kernel overlays no folder with another mount inside. Such a folder takes new files, and
   * what it has already is read-only. */
  HL_MOUNT_REFILLED,
} HlMountKind;

typedef struct
{
  char *path;
  HlMountKind kind;
} HlMount;

/* Returns an array of HlMount, the outer before the inner, that covers all `folders`. They are real
 * paths. `ground` is the folder that holds the layers. */
GArray *hl_mounts_plan (const char *const *folders, const char *ground);
/* Returns the innermost mount that holds a path, or NULL. */
const HlMount *hl_mounts_find (const GArray *mounts, const char *path);

G_END_DECLS
