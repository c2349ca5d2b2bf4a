/* The work of hotline-load: it waits until a server is ready and its recorder runs, executes the
 * load command, and then ends all that it has started. An attached server is never signalled. */

#pragma once

#include "run/server/hl-load-order.h"

G_BEGIN_DECLS

/* Takes over this process's signals and children, and returns the status for it to exit with. */
int hl_load_run (const HlLoadOrder *order);

G_END_DECLS
