/* Where a configuration's files are on its host. Hotline copies none: it works in the user's own
 * folder there. */

#pragma once

#include "run/remote/hl-remote-order.h"

G_BEGIN_DECLS

/* The folder that has the same files on both machines: the project's, or else the run's. */
typedef struct
{
  char *here;  /* on the user's machine */
  char *there; /* on the host */
} HlRemoteRoots;

void hl_remote_roots_clear (HlRemoteRoots *self);

/* Returns the path under `to` that stands for one under `from`. Any other stays as it is. */
char *hl_remote_move_path (const char *path, const char *from, const char *to);

/* On the host: returns the side's configuration as one of that machine, and sets `roots`. Returns
 * NULL after failing the result if it has no such folder. */
HlRunConfig *hl_remote_adopt_config (const HlRemoteOrder *order,
                                     HlSide side,
                                     HlRemoteRoots *roots,
                                     HlRunResult *result);

/* On the user's machine: undoes that, in the configuration of a run that the host has made. */
void hl_remote_restore_config (HlRunConfig *config, const HlRunConfig *typed);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HlRemoteRoots, hl_remote_roots_clear)

G_END_DECLS
