/* The plot is drawn with cairo from nothing each time, as an experiment has only a few points. */

#include "views/run/hl-experiment-plot.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-change-words.h"
#include "present/hl-present.h"

#define GAP_PX 8
#define LINE_PX 22
#define AXIS_PX 64
#define LEGEND_PX 210
#define SAMPLE_PX 34
#define MARKER_PX 4.5
#define MAX_BAR_PX 36
/* Of the plot's width, at most. */
#define NAMES_SHARE 0.36
/* Of the room beside the names. The longest bar gets so much even if that cuts a label short. */
#define LEAST_BAR_SHARE 0.25
#define MAX_TICKS 5
#define N_CURVES 6

/* The style of each curve. The colours are after Okabe and Ito, and show on light and dark. */
static const struct
{
  GdkRGBA color;
  int n_corners;       /* of the marker, a regular polygon */
  double turn_radians; /* of the marker */
  double dashes[2];    /* pixels on and off */
} styles[N_CURVES] = {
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
  const HlExperiment *experiment;
  const HlExperimentRow *selected;
  cairo_t *cr;
  PangoLayout *layout;
  GdkRGBA ink;
  double width;
  double height;
  const HlExperimentRow *curves[N_CURVES];
  guint n_curves;
} Plot;

typedef struct
{
  const char *name;
  char *label;
  double cost;          /* or NAN */
  const GdkRGBA *color; /* NULL for a plain bar */
  gboolean is_wrong;
} Bar;

/* One panel of curves, with its edges in pixels. */
typedef struct
{
  gboolean of_calls; /* or else of costs */
  double left, right, top, bottom;
  double low, high; /* the powers of ten at the bottom and at the top */
} Axes;

static void
use_ink (const Plot *plot, double alpha)
{
  cairo_set_source_rgba (plot->cr, plot->ink.red, plot->ink.green, plot->ink.blue,
                         plot->ink.alpha * alpha);
}

/* Writes a line of text, centred on y and at most `room` wide, and returns its width. `align` is
 * from 0, for text that starts at x, to 1, for text that ends there. */
static int
write_text (const Plot *plot, const char *text, double x, double y, double align, double room)
{
  int width, height;

  pango_layout_set_width (plot->layout, MAX (room, 1) * PANGO_SCALE);
  pango_layout_set_text (plot->layout, text, -1);
  pango_layout_get_pixel_size (plot->layout, &width, &height);
  use_ink (plot, 1);
  cairo_move_to (plot->cr, round (x - align * width), round (y - height / 2.0));
  pango_cairo_show_layout (plot->cr, plot->layout);
  cairo_new_path (plot->cr);
  return width;
}

static int
measure_text (const Plot *plot, const char *text)
{
  int width;

  pango_layout_set_width (plot->layout, -1);
  pango_layout_set_text (plot->layout, text, -1);
  pango_layout_get_pixel_size (plot->layout, &width, NULL);
  return width;
}

static char *
label_bar (const Plot *plot, guint index)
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
add_mixture_bar (const Plot *plot, GArray *bars)
{
  const HlExperiment *experiment = plot->experiment;
  const HlExperimentRow *whole = experiment->rows;
  const HlChange *change = &experiment->mixture.change;
  Bar bar = { .name = _ ("Mixture"), .color = &styles[STYLE_MIXTURE_BAR].color };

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
list_bars (const Plot *plot)
{
  const HlExperiment *experiment = plot->experiment;
  GArray *bars = g_array_new (FALSE, FALSE, sizeof (Bar));

  g_array_set_clear_func (bars, bar_clear);
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      Bar bar = { .name = experiment->trials[i].label,
                  .label = label_bar (plot, i),
                  .cost = plot->selected->costs[i],
                  .color = i == plot->selected->best ? &styles[STYLE_BEST_BAR].color : NULL,
                  .is_wrong = experiment->trials[i].result == HL_RESULT_DIFFERENT };

      g_array_append_val (bars, bar);
    }
  add_mixture_bar (plot, bars);
  return bars;
}

static void
draw_bar (const Plot *plot, const Bar *bar, double x, double y, double length, double height)
{
  double end = x + length + (length > 0 ? GAP_PX : 0);

  use_ink (plot, 0.35);
  if (bar->color)
    gdk_cairo_set_source_rgba (plot->cr, bar->color);
  if (length > 0)
    cairo_rectangle (plot->cr, x, round (y - height / 2), length, round (height));
  if (bar->is_wrong)
    {
      gdk_cairo_set_source_rgba (plot->cr, &styles[STYLE_WRONG_BAR].color);
      cairo_set_dash (plot->cr, styles[STYLE_BAR_OUTLINE].dashes, 2, 0);
      cairo_stroke (plot->cr);
    }
  cairo_fill (plot->cr);
  write_text (plot, bar->label, end, y, 0, plot->width - end);
}

/* Returns the pixels for one unit of cost: as many as leave room for the label after each bar. */
static double
find_scale (const Plot *plot, const GArray *bars, double room)
{
  double scale = INFINITY;

  for (guint i = 0; i < bars->len; i++)
    {
      const Bar *bar = &g_array_index (bars, Bar, i);
      double length = room - 2 * GAP_PX - measure_text (plot, bar->label);

      if (bar->cost > 0)
        scale = fmin (scale, fmax (length, LEAST_BAR_SHARE * room) / bar->cost);
    }
  return scale;
}

static void
draw_bars (const Plot *plot)
{
  g_autoptr (GArray) bars = list_bars (plot);
  g_autofree char *name = hl_experiment_present_name (plot->selected);
  double step = MIN ((plot->height - LINE_PX - GAP_PX) / bars->len, MAX_BAR_PX);
  double first_y = LINE_PX + GAP_PX + step / 2;
  double left = 0, scale;

  write_text (plot, name, 0, LINE_PX / 2.0, 0, plot->width);
  /* Sets tend to begin alike. */
  pango_layout_set_ellipsize (plot->layout, PANGO_ELLIPSIZE_MIDDLE);
  for (guint i = 0; i < bars->len; i++)
    {
      int name_width = write_text (plot, g_array_index (bars, Bar, i).name, 0, first_y + i * step,
                                   0, NAMES_SHARE * plot->width);

      left = fmax (left, 2 * GAP_PX + name_width);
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

/* Returns the logarithm of a curve's value in one trial, or NAN if it has none there. */
static double
get_level (const Plot *plot, const Axes *axes, guint curve, guint trial)
{
  const HlExperimentRow *row = plot->curves[curve];
  double value = axes->of_calls ? (double) row->calls[trial] : row->costs[trial];

  return value > 0 ? log10 (value) : NAN;
}

static double
get_x (const Plot *plot, const Axes *axes, guint trial)
{
  const HlTrial *trials = plot->experiment->trials;

  return axes->left
         + (axes->right - axes->left) * log (trials[trial].size / trials[0].size)
               / log (trials[plot->experiment->n_trials - 1].size / trials[0].size);
}

static double
get_y (const Axes *axes, double level)
{
  return axes->bottom - (axes->bottom - axes->top) * (level - axes->low) / (axes->high - axes->low);
}

static void
stroke_curve (const Plot *plot, guint curve)
{
  gdk_cairo_set_source_rgba (plot->cr, &styles[curve].color);
  cairo_set_line_width (plot->cr, plot->curves[curve] == plot->selected ? 3.5 : 1.5);
  cairo_set_dash (plot->cr, styles[curve].dashes, styles[curve].dashes[1] > 0 ? 2 : 0, 0);
  cairo_stroke (plot->cr);
}

static void
draw_marker (const Plot *plot, guint curve, double x, double y)
{
  int n_corners = styles[curve].n_corners;
  double radius = MARKER_PX * (n_corners > 4 ? 1 : 1.3);

  for (int i = 0; i < n_corners; i++)
    {
      double angle = styles[curve].turn_radians + 2 * G_PI * i / n_corners;

      cairo_line_to (plot->cr, x + radius * sin (angle), y - radius * cos (angle));
    }
  cairo_fill (plot->cr);
}

static void
draw_rule (const Plot *plot, double x, double y, double width, double height)
{
  use_ink (plot, 0.15);
  cairo_rectangle (plot->cr, round (x), round (y), width, height);
  cairo_fill (plot->cr);
}

static void
draw_grid (const Plot *plot, const Axes *axes)
{
  const HlExperiment *experiment = plot->experiment;
  int stride = ceil ((axes->high - axes->low) / MAX_TICKS);
  double last_x = -INFINITY;

  for (int level = axes->low; level <= axes->high; level += stride)
    {
      g_autofree char *label = hl_present_brief (
          fmin (pow (10, level), 1e18), axes->of_calls ? HL_UNIT_COUNT : experiment->unit, FALSE);

      draw_rule (plot, axes->left, get_y (axes, level), axes->right - axes->left, 1);
      write_text (plot, label, axes->left - GAP_PX, get_y (axes, level), 1, AXIS_PX);
    }
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      double x = get_x (plot, axes, i);

      draw_rule (plot, x, axes->top, 1, axes->bottom - axes->top);
      if (x - last_x < AXIS_PX * 0.75)
        continue;
      write_text (plot, experiment->trials[i].label, x, axes->bottom + LINE_PX * 0.7, 0.5, AXIS_PX);
      last_x = x;
    }
}

static void
draw_panel (const Plot *plot, gboolean of_calls, double x, double width)
{
  guint n_trials = plot->experiment->n_trials;
  Axes axes = { .of_calls = of_calls,
                .left = x + AXIS_PX,
                .right = x + width - AXIS_PX / 2.0,
                .top = LINE_PX + GAP_PX,
                .bottom = plot->height - 1.3 * LINE_PX,
                .low = INFINITY,
                .high = -INFINITY };

  for (guint curve = 0; curve < plot->n_curves; curve++)
    for (guint i = 0; i < n_trials; i++)
      {
        axes.low = fmin (axes.low, floor (get_level (plot, &axes, curve, i)));
        axes.high = fmax (axes.high, floor (get_level (plot, &axes, curve, i)) + 1);
      }
  if (axes.low > axes.high)
    return;
  write_text (plot, of_calls ? _ ("Calls against size") : _ ("Own cost against size"), axes.left,
              LINE_PX / 2.0, 0, width - AXIS_PX);
  draw_grid (plot, &axes);
  /* The first curves are drawn last, so that they lie on top. */
  for (guint curve = plot->n_curves; curve-- > 0;)
    {
      for (guint i = 0; i < n_trials; i++)
        if (!isnan (get_level (plot, &axes, curve, i)))
          cairo_line_to (plot->cr, get_x (plot, &axes, i),
                         get_y (&axes, get_level (plot, &axes, curve, i)));
      stroke_curve (plot, curve);
      for (guint i = 0; i < n_trials; i++)
        if (!isnan (get_level (plot, &axes, curve, i)))
          draw_marker (plot, curve, get_x (plot, &axes, i),
                       get_y (&axes, get_level (plot, &axes, curve, i)));
    }
}

static void
draw_legend (const Plot *plot, double x)
{
  for (guint curve = 0; curve < plot->n_curves; curve++)
    {
      g_autofree char *name = hl_experiment_present_name (plot->curves[curve]);
      double y = (curve + 1.5) * LINE_PX + GAP_PX;

      cairo_move_to (plot->cr, x, y);
      cairo_line_to (plot->cr, x + SAMPLE_PX, y);
      stroke_curve (plot, curve);
      draw_marker (plot, curve, x + SAMPLE_PX / 2.0, y);
      write_text (plot, name, x + SAMPLE_PX + GAP_PX, y, 0, plot->width - x - SAMPLE_PX - GAP_PX);
    }
}

/* The first rows are drawn, and the last of them gives way to a selected one further down. */
static void
draw_curves (Plot *plot)
{
  const HlExperiment *experiment = plot->experiment;
  double room = plot->width - MIN (LEGEND_PX, plot->width / 4);

  plot->n_curves = MIN (experiment->n_rows, N_CURVES);
  for (guint i = 0; i < plot->n_curves; i++)
    plot->curves[i] = &experiment->rows[i];
  if (plot->selected >= experiment->rows + N_CURVES)
    plot->curves[N_CURVES - 1] = plot->selected;
  draw_panel (plot, FALSE, 0, experiment->has_calls ? room / 2 : room);
  if (experiment->has_calls)
    draw_panel (plot, TRUE, room / 2, room / 2);
  draw_legend (plot, room);
}

void
hl_experiment_plot (const HlExperiment *experiment, guint selected, GtkWidget *widget, cairo_t *cr)
{
  g_autoptr (PangoLayout) layout = NULL;
  Plot plot;

  g_return_if_fail (experiment != NULL && GTK_IS_WIDGET (widget) && cr != NULL);

  layout = gtk_widget_create_pango_layout (widget, NULL);
  plot = (Plot){ .experiment = experiment,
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
    draw_curves (&plot);
}
