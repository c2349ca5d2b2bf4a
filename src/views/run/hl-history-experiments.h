/* The stored experiments of the session's configuration, each of which can be opened or deleted. It
 * is hidden while there are none. */

#pragma once

#include <adwaita.h>

#include "state/hl-document.h"
#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_HISTORY_EXPERIMENTS (hl_history_experiments_get_type ())
G_DECLARE_FINAL_TYPE (HlHistoryExperiments, hl_history_experiments, HL, HISTORY_EXPERIMENTS, GtkBox)

/* Call it once, on a list that a template has made. The document tells of errors. */
void hl_history_experiments_set_up (HlHistoryExperiments *self,
                                    HlSession *session,
                                    HlDocument *document);

G_END_DECLS
