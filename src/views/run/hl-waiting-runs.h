/* Lists the runs of a configuration that are still on their host. It contacts none: a row's button
 * activates "page.collect" with the id of its ticket. It is hidden while there are none. */

#pragma once

#include <adwaita.h>

#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_WAITING_RUNS (hl_waiting_runs_get_type ())
G_DECLARE_FINAL_TYPE (HlWaitingRuns, hl_waiting_runs, HL, WAITING_RUNS, AdwBin)

/* Call it once. */
void hl_waiting_runs_set_up (HlWaitingRuns *self, HlSession *session);

G_END_DECLS
