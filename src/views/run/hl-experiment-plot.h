/* Draws an experiment: a bar for each set of options, or else curves.
 * Shapes and labels tell them apart, as well as colours. */

#pragma once

#include <gtk/gtk.h>

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

/* Fills the widget, in its font and colour. The bars are those of the `selected` row; among curves,
 * that row's stands out. */
void
hl_experiment_plot (const HlExperiment *experiment, guint selected, GtkWidget *widget, cairo_t *cr);

G_END_DECLS
