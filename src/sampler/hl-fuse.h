/* The tracer reads the files of each program. If a traced process serves those through FUSE, as in
 * an AppImage or Apptainer, and stops meanwhile, the two wait for each other for ever. */

#pragma once

#include "sampler/hl-tracee-set.h"

G_BEGIN_DECLS

/* Lets go of all FUSE servers, if the program of a thread that is stopped in exec may need one.
 * That answers their stops, and removes their threads. */
void hl_fuse_release_servers (HlTraceeSet *set, const HlTracee *client);

G_END_DECLS
