/* Sets up an experiment, runs it on a worker, and shows it. Closing the window stops it. */

#pragma once

#include <adwaita.h>

#include "run/project/hl-local-config.h"

G_BEGIN_DECLS

#define HL_TYPE_EXPERIMENT_WINDOW (hl_experiment_window_get_type ())
G_DECLARE_FINAL_TYPE (HlExperimentWindow, hl_experiment_window, HL, EXPERIMENT_WINDOW, AdwWindow)

/* It copies the configuration. It is modal, as another run would disturb the builds and timings. */
GtkWindow *hl_experiment_window_new (GtkWindow *parent, const HlRunConfig *config);

G_END_DECLS
