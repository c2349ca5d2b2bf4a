/* Which process a configuration attaches to. A number passes to another process in time, and means
 * nothing on another machine, so it counts only together with that process's identity. */

#pragma once

#include "run/hl-run-result.h"
#include "run/server/hl-process-list.h"

G_BEGIN_DECLS

/* Has the configuration attach to a process or, for NULL, to none. */
void hl_attachment_set (HlRunConfig *config, const HlProcess *process);
/* Takes the number that the user has just typed into `attach` for the process that has it now. This
 * blocks. */
void hl_attachment_pin (HlRunConfig *config);

/* Fails the result if the configuration's process no longer runs. This blocks. */
gboolean hl_attachment_check (const HlRunConfig *config, HlRunResult *result);

G_END_DECLS
