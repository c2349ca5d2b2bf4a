/* Draws an experiment's rows as curves: their cost and calls against size, or their speed-up and
 * efficiency against the number of threads or ranks. */

#pragma once

#include "views/run/hl-plot.h"

G_BEGIN_DECLS

void hl_plot_draw_curves (const HlPlot *plot);

G_END_DECLS
