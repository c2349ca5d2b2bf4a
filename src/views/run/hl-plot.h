/* What the bars and the curves of an experiment are drawn with. */

#pragma once

#include <gtk/gtk.h>

#include "run/experiment/hl-experiment.h"

G_BEGIN_DECLS

#define HL_PLOT_GAP_PX 8
#define HL_PLOT_LINE_PX 22
#define HL_N_PLOT_STYLES 6

typedef struct
{
  GdkRGBA color;
  int n_corners;       /* of the marker, a regular polygon */
  double turn_radians; /* of the marker */
  double dashes[2];    /* pixels on and off */
} HlPlotStyle;

/* One for each curve. */
extern const HlPlotStyle hl_plot_styles[HL_N_PLOT_STYLES];

typedef struct
{
  const HlExperiment *experiment;
  const HlExperimentRow *selected;
  cairo_t *cr;
  PangoLayout *layout;
  GdkRGBA ink;
  double width;
  double height;
} HlPlot;

void hl_plot_use_ink (const HlPlot *plot, double alpha);
/* Writes a line of text, centred on y and at most `room` wide, and returns its width. `align` is
 * from 0, for text that starts at x, to 1, for text that ends there. */
int
hl_plot_write (const HlPlot *plot, const char *text, double x, double y, double align, double room);
int hl_plot_measure (const HlPlot *plot, const char *text);

G_END_DECLS
