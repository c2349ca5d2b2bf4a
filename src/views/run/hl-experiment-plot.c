/* The plot is drawn with cairo from nothing each time, as an experiment has only a few points. */

#include "views/run/hl-experiment-plot.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-change-words.h"
#include "present/hl-present.h"
#include "views/run/hl-plot-curves.h"

#define MAX_BAR_PX 36
/* Of the plot's width, at most. */
#define NAMES_SHARE 0.36
/* Of the room beside the names. The longest bar gets so much even if that cuts a label short. */
#define LEAST_BAR_SHARE 0.25

/* Bars borrow from the styles of curves. */
enum
{
  STYLE_WRONG_BAR = 0,
  STYLE_BEST_BAR = 1,
  STYLE_MIXTURE_BAR = 2,
  STYLE_BAR_OUTLINE = 4,
};

typedef struct
{
  const char *name;
  char *label;
  double cost;          /* or NAN */
  const GdkRGBA *color; /* NULL for a plain bar */
  gboolean is_wrong;
} Bar;

static char *
label_bar (const HlPlot *plot, guint index)
{
  const HlExperiment *experiment = plot->experiment;
  const HlExperimentRow *row = plot->selected;
  const HlTrial *trial = &experiment->trials[index];
  g_autofree char *cost = hl_present_mean (row->costs[index], experiment->unit, FALSE);

  if (!trial->has_figures)
    return g_strdup (hl_experiment_present_result (experiment, index));
  if (isnan (row->costs[index]))
    return g_strdup (_ ("inlined, or not seen"));
  if (trial->result == HL_RESULT_DIFFERENT)
    /* Translators: a cost, and a summary such as "the output differs" */
    return g_strdup_printf (_ ("%s, but %s"), cost,
                            trial->difference ? trial->difference : _ ("the result differs"));
  if (index != row->best)
    return g_steal_pointer (&cost);
  if (row->is_clear)
    return g_strdup_printf (_ ("%s, best"), cost);
  return g_strdup_printf (
      experiment->is_counted ? _ ("%s, best by under 1%%") : _ ("%s, best within noise"), cost);
}

static void
bar_clear (gpointer data)
{
  g_free (((Bar *) data)->label);
}

/* The mixture took turns of its own, when the machine may have been faster or slower. So its bar
 * has its share of the best set's, and no time is written on it. */
static void
add_mixture_bar (const HlPlot *plot, GArray *bars)
{
  const HlExperiment *experiment = plot->experiment;
  const HlExperimentRow *whole = experiment->rows;
  const HlChange *change = &experiment->mixture.change;
  Bar bar = { .name = _ ("Mixture"), .color = &hl_plot_styles[STYLE_MIXTURE_BAR].color };

  if (plot->selected != whole || experiment->mixture.state != HL_MIXTURE_BETTER
      || whole->best == HL_NONE || !(change->before > 0)
      || hl_experiment_shows_time_apart (experiment))
    return;
  bar.cost = whole->costs[whole->best] * change->after / change->before;
  bar.label = hl_change_summarise (change, experiment->is_counted ? experiment->metric : NULL);
  g_array_append_val (bars, bar);
}

/* Returns an array of Bar. */
static GArray *
list_bars (const HlPlot *plot)
{
  const HlExperiment *experiment = plot->experiment;
  GArray *bars = g_array_new (FALSE, FALSE, sizeof (Bar));

  g_array_set_clear_func (bars, bar_clear);
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      Bar bar = { .name = experiment->trials[i].label,
                  .label = label_bar (plot, i),
                  .cost = plot->selected->costs[i],
                  .color = i == plot->selected->best ? &hl_plot_styles[STYLE_BEST_BAR].color : NULL,
                  .is_wrong = experiment->trials[i].result == HL_RESULT_DIFFERENT };

      g_array_append_val (bars, bar);
    }
  add_mixture_bar (plot, bars);
  return bars;
}

static void
draw_bar (const HlPlot *plot, const Bar *bar, double x, double y, double length, double height)
{
  double end = x + length + (length > 0 ? HL_PLOT_GAP_PX : 0);

  hl_plot_use_ink (plot, 0.35);
  if (bar->color)
    gdk_cairo_set_source_rgba (plot->cr, bar->color);
  if (length > 0)
    cairo_rectangle (plot->cr, x, round (y - height / 2), length, round (height));
  if (bar->is_wrong)
    {
      gdk_cairo_set_source_rgba (plot->cr, &hl_plot_styles[STYLE_WRONG_BAR].color);
      cairo_set_dash (plot->cr, hl_plot_styles[STYLE_BAR_OUTLINE].dashes, 2, 0);
      cairo_stroke (plot->cr);
    }
  cairo_fill (plot->cr);
  hl_plot_write (plot, bar->label, end, y, 0, plot->width - end);
}

/* Returns the pixels for one unit of cost: as many as leave room for the label after each bar. */
static double
find_scale (const HlPlot *plot, const GArray *bars, double room)
{
  double scale = INFINITY;

  for (guint i = 0; i < bars->len; i++)
    {
      const Bar *bar = &g_array_index (bars, Bar, i);
      double length = room - 2 * HL_PLOT_GAP_PX - hl_plot_measure (plot, bar->label);

      if (bar->cost > 0)
        scale = fmin (scale, fmax (length, LEAST_BAR_SHARE * room) / bar->cost);
    }
  return scale;
}

static void
draw_bars (const HlPlot *plot)
{
  g_autoptr (GArray) bars = list_bars (plot);
  g_autofree char *name = hl_experiment_present_name (plot->selected);
  double step = MIN ((plot->height - HL_PLOT_LINE_PX - HL_PLOT_GAP_PX) / bars->len, MAX_BAR_PX);
  double first_y = HL_PLOT_LINE_PX + HL_PLOT_GAP_PX + step / 2;
  double left = 0, scale;

  hl_plot_write (plot, name, 0, HL_PLOT_LINE_PX / 2.0, 0, plot->width);
  /* Sets tend to begin alike. */
  pango_layout_set_ellipsize (plot->layout, PANGO_ELLIPSIZE_MIDDLE);
  for (guint i = 0; i < bars->len; i++)
    {
      int name_width = hl_plot_write (plot, g_array_index (bars, Bar, i).name, 0,
                                      first_y + i * step, 0, NAMES_SHARE * plot->width);

      left = fmax (left, 2 * HL_PLOT_GAP_PX + name_width);
    }
  pango_layout_set_ellipsize (plot->layout, PANGO_ELLIPSIZE_END);
  scale = find_scale (plot, bars, plot->width - left);
  for (guint i = 0; i < bars->len; i++)
    {
      const Bar *bar = &g_array_index (bars, Bar, i);

      draw_bar (plot, bar, left, first_y + i * step, bar->cost > 0 ? scale * bar->cost : 0,
                0.6 * step);
    }
}

void
hl_experiment_plot (const HlExperiment *experiment, guint selected, GtkWidget *widget, cairo_t *cr)
{
  g_autoptr (PangoLayout) layout = NULL;
  HlPlot plot;

  g_return_if_fail (experiment != NULL && GTK_IS_WIDGET (widget) && cr != NULL);

  layout = gtk_widget_create_pango_layout (widget, NULL);
  plot = (HlPlot){ .experiment = experiment,
                   .selected = &experiment->rows[selected],
                   .cr = cr,
                   .layout = layout,
                   .width = gtk_widget_get_width (widget),
                   .height = gtk_widget_get_height (widget) };
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &plot.ink);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  if (experiment->kind == HL_EXPERIMENT_OPTIONS)
    draw_bars (&plot);
  else
    hl_plot_draw_curves (&plot);
}
