/* What an experiment found: its problems, a sentence, a plot, a table and any snippet. */

#pragma once

#include <gtk/gtk.h>

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

#define HL_TYPE_EXPERIMENT_VIEW (hl_experiment_view_get_type ())
G_DECLARE_FINAL_TYPE (HlExperimentView, hl_experiment_view, HL, EXPERIMENT_VIEW, GtkBox)

/* Takes the experiment, which has run. */
void hl_experiment_view_show (HlExperimentView *self, HlExperiment *experiment);

G_END_DECLS
