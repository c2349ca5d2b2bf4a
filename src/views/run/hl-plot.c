/* The colours are after Okabe and Ito, and show on light and dark. */

#include "views/run/hl-plot.h"

#include <math.h>

const HlPlotStyle hl_plot_styles[HL_N_PLOT_STYLES] = {
  { .color = { .red = 0.84f, .green = 0.37f, .blue = 0.00f, .alpha = 1 },
    .n_corners = 16,
    .turn_radians = 0,
    .dashes = { 1, 0 } },
  { .color = { .red = 0.10f, .green = 0.52f, .blue = 0.80f, .alpha = 1 },
    .n_corners = 4,
    .turn_radians = G_PI_4,
    .dashes = { 8, 3 } },
  { .color = { .red = 0.00f, .green = 0.62f, .blue = 0.45f, .alpha = 1 },
    .n_corners = 3,
    .turn_radians = 0,
    .dashes = { 2, 3 } },
  { .color = { .red = 0.80f, .green = 0.47f, .blue = 0.65f, .alpha = 1 },
    .n_corners = 4,
    .turn_radians = 0,
    .dashes = { 14, 4 } },
  { .color = { .red = 0.78f, .green = 0.58f, .blue = 0.00f, .alpha = 1 },
    .n_corners = 3,
    .turn_radians = G_PI,
    .dashes = { 5, 5 } },
  { .color = { .red = 0.55f, .green = 0.55f, .blue = 0.58f, .alpha = 1 },
    .n_corners = 3,
    .turn_radians = G_PI_2,
    .dashes = { 2, 7 } },
};

void
hl_plot_use_ink (const HlPlot *plot, double alpha)
{
  cairo_set_source_rgba (plot->cr, plot->ink.red, plot->ink.green, plot->ink.blue,
                         plot->ink.alpha * alpha);
}

int
hl_plot_write (const HlPlot *plot, const char *text, double x, double y, double align, double room)
{
  int width, height;

  pango_layout_set_width (plot->layout, MAX (room, 1) * PANGO_SCALE);
  pango_layout_set_text (plot->layout, text, -1);
  pango_layout_get_pixel_size (plot->layout, &width, &height);
  hl_plot_use_ink (plot, 1);
  cairo_move_to (plot->cr, round (x - align * width), round (y - height / 2.0));
  pango_cairo_show_layout (plot->cr, plot->layout);
  cairo_new_path (plot->cr);
  return width;
}

int
hl_plot_measure (const HlPlot *plot, const char *text)
{
  int width;

  pango_layout_set_width (plot->layout, -1);
  pango_layout_set_text (plot->layout, text, -1);
  pango_layout_get_pixel_size (plot->layout, &width, NULL);
  return width;
}
