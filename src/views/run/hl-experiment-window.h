/* Sets up an experiment, runs it on a worker, and shows it. Closing the window stops it. */

#pragma once

#include <adwaita.h>

#include "state/hl-session.h"

G_BEGIN_DECLS

#define HL_TYPE_EXPERIMENT_WINDOW (hl_experiment_window_get_type ())
G_DECLARE_FINAL_TYPE (HlExperimentWindow, hl_experiment_window, HL, EXPERIMENT_WINDOW, AdwWindow)

/* It copies the session's configuration, and adds to its history. It is modal, as another run would
 * disturb the timings. */
GtkWindow *hl_experiment_window_new (GtkWindow *parent, HlSession *session);
/* It only shows a stored experiment, or says why it cannot. */
GtkWindow *hl_experiment_window_new_for_file (GtkWindow *parent, const char *path);

G_END_DECLS
