/* The tracer reads the files of each program and library. If a traced process serves those through
 * FUSE, as in an AppImage or Apptainer, and stops meanwhile, the two wait for each other for ever.
 */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* Returns a guard that forbids reading what a traced process may serve, and marks that process. */
HlDeviceGuard hl_fuse_make_guard (HlTraceeSet *set);
/* Lets go of the marked processes. That answers their stops, and removes their threads. */
void hl_fuse_release_servers (HlTraceeSet *set);
/* Does both for the program of a thread that is stopped in exec. */
void hl_fuse_prepare_exec (HlTraceeSet *set, const HlTracee *client);

G_END_DECLS
