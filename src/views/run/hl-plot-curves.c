/* Sizes and counts mostly double, so they lie on a logarithmic axis. Growth and speed-up do too,
 * which makes a power of n, and the ideal speed-up, a straight line. */

#include "views/run/hl-plot-curves.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"
#include "run/experiment/hl-speedup-words.h"

#define AXIS_PX 64
#define LEGEND_PX 210
#define SAMPLE_PX 34
#define MARKER_PX 4.5
#define MAX_TICKS 5
/* The axis of efficiency has a line at each such share. */
#define EFFICIENCY_STEP 0.25
#define SHADE_ALPHA 0.08

typedef enum
{
  QUANTITY_COST,
  QUANTITY_CALLS,
  QUANTITY_SPEEDUP,
  QUANTITY_EFFICIENCY,
} Quantity;

/* The rows that are drawn, each in the style of its position. */
typedef struct
{
  const HlExperimentRow *rows[HL_N_PLOT_STYLES];
  guint n_rows;
} Curves;

/* One panel, with its edges in pixels. A level is a height on its axis, whole at each line. */
typedef struct
{
  Quantity quantity;
  double left, right, top, bottom;
  double low, high; /* the levels at the bottom and at the top */
} Axes;

static double
to_level (const Axes *axes, double value)
{
  if (!(value > 0))
    return NAN;
  if (axes->quantity == QUANTITY_EFFICIENCY)
    return value / EFFICIENCY_STEP;
  return axes->quantity == QUANTITY_SPEEDUP ? log2 (value) : log10 (value);
}

static char *
label_level (const HlPlot *plot, const Axes *axes, int level)
{
  if (axes->quantity == QUANTITY_EFFICIENCY)
    return hl_speedup_present_share (level * EFFICIENCY_STEP, FALSE);
  if (axes->quantity == QUANTITY_SPEEDUP)
    return g_strdup_printf (level < 0 ? "1/%.0f×" : "%.0f×", exp2 (abs (level)));
  return hl_present_brief (
      fmin (pow (10, level), 1e18),
      axes->quantity == QUANTITY_CALLS ? HL_UNIT_COUNT : plot->experiment->unit, FALSE);
}

/* Returns NAN if the row has no value in that trial. */
static double
get_level (const HlPlot *plot, const Axes *axes, const HlExperimentRow *row, guint trial)
{
  switch (axes->quantity)
    {
    case QUANTITY_CALLS:
      return to_level (axes, (double) row->calls[trial]);
    case QUANTITY_SPEEDUP:
      return to_level (axes, hl_experiment_get_speedup (plot->experiment, row, trial));
    case QUANTITY_EFFICIENCY:
      return to_level (axes, hl_experiment_get_efficiency (plot->experiment, row, trial));
    default:
      return to_level (axes, row->costs[trial]);
    }
}

/* That of a program that scales in full; NAN where there is none. */
static double
get_ideal_level (const HlPlot *plot, const Axes *axes, guint trial)
{
  const HlExperiment *experiment = plot->experiment;

  if (!hl_experiment_is_parallel (experiment) || trial < experiment->fit.base)
    return NAN;
  if (axes->quantity == QUANTITY_EFFICIENCY)
    return to_level (axes, 1);
  return to_level (axes,
                   experiment->trials[trial].size / experiment->trials[experiment->fit.base].size);
}

static double
get_x (const HlPlot *plot, const Axes *axes, guint trial)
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
stroke_curve (const HlPlot *plot, const Curves *curves, guint curve)
{
  gdk_cairo_set_source_rgba (plot->cr, &hl_plot_styles[curve].color);
  cairo_set_line_width (plot->cr, curves->rows[curve] == plot->selected ? 3.5 : 1.5);
  cairo_set_dash (plot->cr, hl_plot_styles[curve].dashes,
                  hl_plot_styles[curve].dashes[1] > 0 ? 2 : 0, 0);
  cairo_stroke (plot->cr);
}

static void
stroke_ideal (const HlPlot *plot)
{
  hl_plot_use_ink (plot, 0.6);
  cairo_set_line_width (plot->cr, 1);
  cairo_set_dash (plot->cr, NULL, 0, 0);
  cairo_stroke (plot->cr);
}

static void
draw_marker (const HlPlot *plot, guint curve, double x, double y)
{
  int n_corners = hl_plot_styles[curve].n_corners;
  double radius = MARKER_PX * (n_corners > 4 ? 1 : 1.3);

  for (int i = 0; i < n_corners; i++)
    {
      double angle = hl_plot_styles[curve].turn_radians + 2 * G_PI * i / n_corners;

      cairo_line_to (plot->cr, x + radius * sin (angle), y - radius * cos (angle));
    }
  cairo_fill (plot->cr);
}

static void
draw_rule (const HlPlot *plot, double x, double y, double width, double height)
{
  hl_plot_use_ink (plot, 0.15);
  cairo_rectangle (plot->cr, round (x), round (y), width, height);
  cairo_fill (plot->cr);
}

static void
draw_grid (const HlPlot *plot, const Axes *axes)
{
  const HlExperiment *experiment = plot->experiment;
  double n_ticks = CLAMP (floor ((axes->bottom - axes->top) / HL_PLOT_LINE_PX), 1, MAX_TICKS);
  int stride = ceil ((axes->high - axes->low) / n_ticks);
  double last_end = -INFINITY;

  /* Strides start from level 0, so that a speed-up of 1 has its line. */
  for (int level = stride * ceil (axes->low / stride); level <= axes->high; level += stride)
    {
      g_autofree char *label = label_level (plot, axes, level);

      draw_rule (plot, axes->left, get_y (axes, level), axes->right - axes->left, 1);
      hl_plot_write (plot, label, axes->left - HL_PLOT_GAP_PX, get_y (axes, level), 1, AXIS_PX);
    }
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      double x = get_x (plot, axes, i);
      double half = MIN (hl_plot_measure (plot, experiment->trials[i].label), AXIS_PX) / 2.0;

      draw_rule (plot, x, axes->top, 1, axes->bottom - axes->top);
      if (x - half < last_end + HL_PLOT_GAP_PX)
        continue;
      hl_plot_write (plot, experiment->trials[i].label, x, axes->bottom + HL_PLOT_LINE_PX * 0.7,
                     0.5, AXIS_PX);
      last_end = x + half;
    }
}

static gboolean
is_unjudged (const HlExperiment *experiment, guint trial)
{
  return experiment->points && experiment->points[trial].state > HL_COUNT_SOUND;
}

/* Each such count is shaded half of the way to its neighbours. */
static void
shade_unjudged (const HlPlot *plot, const Axes *axes)
{
  guint last = plot->experiment->n_trials - 1;

  for (guint i = 0; i <= last; i++)
    if (is_unjudged (plot->experiment, i))
      {
        double from = (get_x (plot, axes, i > 0 ? i - 1 : 0) + get_x (plot, axes, i)) / 2;
        double to = (get_x (plot, axes, MIN (i + 1, last)) + get_x (plot, axes, i)) / 2;

        cairo_rectangle (plot->cr, from, axes->top, to - from, axes->bottom - axes->top);
      }
  hl_plot_use_ink (plot, SHADE_ALPHA);
  cairo_fill (plot->cr);
}

/* Sets the levels, or returns FALSE if there is nothing to draw. */
static gboolean
fit_axes (const HlPlot *plot, const Curves *curves, Axes *axes)
{
  /* A point may overstep the last line by this many levels, rather than leave a whole one empty. */
  const double slack = 0.25;
  double least = INFINITY, least_selected = INFINITY, most = -INFINITY;

  for (guint i = 0; i < plot->experiment->n_trials; i++)
    {
      for (guint curve = 0; curve < curves->n_rows; curve++)
        {
          least = fmin (least, get_level (plot, axes, curves->rows[curve], i));
          most = fmax (most, get_level (plot, axes, curves->rows[curve], i));
        }
      least_selected = fmin (least_selected, get_level (plot, axes, plot->selected, i));
      most = fmax (most, get_ideal_level (plot, axes, i));
    }
  if (least > most)
    return FALSE;
  axes->low = axes->quantity == QUANTITY_EFFICIENCY ? 0 : fmin (floor (least + slack), least);
  axes->high = fmax (fmax (ceil (most - slack), most), ceil (axes->low) + 1);
  /* A function that all but vanishes, or grows from next to nothing, would press the others flat.
   */
  if (axes->quantity == QUANTITY_SPEEDUP)
    axes->low = fmax (axes->low, fmin (least_selected, to_level (axes, 0.5)));
  if (axes->quantity == QUANTITY_EFFICIENCY)
    axes->high = fmin (axes->high, to_level (axes, 2));
  return TRUE;
}

static void
draw_curve (const HlPlot *plot, const Curves *curves, const Axes *axes, guint curve)
{
  guint n_trials = plot->experiment->n_trials;
  double ys[HL_MAX_TRIALS];

  for (guint i = 0; i < n_trials; i++)
    {
      ys[i] = get_y (axes, get_level (plot, axes, curves->rows[curve], i));
      if (!isnan (ys[i]))
        cairo_line_to (plot->cr, get_x (plot, axes, i), ys[i]);
    }
  stroke_curve (plot, curves, curve);
  for (guint i = 0; i < n_trials; i++)
    if (!isnan (ys[i]))
      draw_marker (plot, curve, get_x (plot, axes, i), ys[i]);
}

static const char *
get_title (const HlPlot *plot, Quantity quantity)
{
  gboolean has_ranks = plot->experiment->kind == HL_EXPERIMENT_RANKS;

  if (quantity == QUANTITY_SPEEDUP)
    return has_ranks ? _ ("Speed-up against ranks") : _ ("Speed-up against threads");
  if (quantity == QUANTITY_EFFICIENCY)
    return has_ranks ? _ ("Efficiency against ranks") : _ ("Efficiency against threads");
  return quantity == QUANTITY_CALLS ? _ ("Calls against size") : _ ("Own cost against size");
}

static void
draw_panel (const HlPlot *plot, const Curves *curves, Quantity quantity, double x, double width)
{
  Axes axes = { .quantity = quantity,
                .left = x + AXIS_PX,
                .right = x + width - AXIS_PX / 2.0,
                .top = HL_PLOT_LINE_PX + HL_PLOT_GAP_PX,
                .bottom = plot->height - 1.3 * HL_PLOT_LINE_PX };

  if (!fit_axes (plot, curves, &axes))
    return;
  hl_plot_write (plot, get_title (plot, quantity), axes.left, HL_PLOT_LINE_PX / 2.0, 0,
                 width - AXIS_PX);
  shade_unjudged (plot, &axes);
  draw_grid (plot, &axes);
  cairo_save (plot->cr);
  cairo_rectangle (plot->cr, x, axes.top - HL_PLOT_GAP_PX, width,
                   axes.bottom - axes.top + 2 * HL_PLOT_GAP_PX);
  cairo_clip (plot->cr);
  for (guint i = 0; i < plot->experiment->n_trials; i++)
    if (!isnan (get_ideal_level (plot, &axes, i)))
      cairo_line_to (plot->cr, get_x (plot, &axes, i),
                     get_y (&axes, get_ideal_level (plot, &axes, i)));
  stroke_ideal (plot);
  /* The first curves are drawn last, so that they lie on top. */
  for (guint curve = curves->n_rows; curve-- > 0;)
    draw_curve (plot, curves, &axes, curve);
  cairo_restore (plot->cr);
}

static void
name_sample (const HlPlot *plot, const char *name, double x, double y)
{
  hl_plot_write (plot, name, x + SAMPLE_PX + HL_PLOT_GAP_PX, y, 0,
                 plot->width - x - SAMPLE_PX - HL_PLOT_GAP_PX);
}

static void
draw_legend (const HlPlot *plot, const Curves *curves, double x)
{
  /* There may be two more entries than curves. */
  double step = MIN (HL_PLOT_LINE_PX, (plot->height - HL_PLOT_LINE_PX) / (curves->n_rows + 2));
  double y = HL_PLOT_LINE_PX + HL_PLOT_GAP_PX;
  gboolean has_shade = FALSE;

  /* Names may differ only in their callers, at the end. */
  pango_layout_set_ellipsize (plot->layout, PANGO_ELLIPSIZE_MIDDLE);
  for (guint curve = 0; curve < curves->n_rows; curve++)
    {
      g_autofree char *name = hl_experiment_present_name (curves->rows[curve]);

      cairo_move_to (plot->cr, x, y);
      cairo_line_to (plot->cr, x + SAMPLE_PX, y);
      stroke_curve (plot, curves, curve);
      draw_marker (plot, curve, x + SAMPLE_PX / 2.0, y);
      name_sample (plot, name, x, y);
      y += step;
    }
  if (!hl_experiment_is_parallel (plot->experiment))
    return;
  cairo_move_to (plot->cr, x, round (y) + 0.5);
  cairo_line_to (plot->cr, x + SAMPLE_PX, round (y) + 0.5);
  stroke_ideal (plot);
  /* Translators: the line of a program that scales in full */
  name_sample (plot, _ ("Ideal"), x, y);
  for (guint i = 0; i < plot->experiment->n_trials; i++)
    has_shade |= is_unjudged (plot->experiment, i);
  if (!has_shade)
    return;
  hl_plot_use_ink (plot, SHADE_ALPHA);
  cairo_rectangle (plot->cr, x, y + step - HL_PLOT_GAP_PX, SAMPLE_PX, 2 * HL_PLOT_GAP_PX);
  cairo_fill (plot->cr);
  name_sample (plot, _ ("Not judged"), x, y + step);
}

/* The first rows are drawn, and the last of them gives way to a selected one further down. */
void
hl_plot_draw_curves (const HlPlot *plot)
{
  const HlExperiment *experiment = plot->experiment;
  double room = plot->width - MIN (LEGEND_PX, plot->width / 4);
  Curves curves = { .n_rows = MIN (experiment->n_rows, HL_N_PLOT_STYLES) };

  for (guint i = 0; i < curves.n_rows; i++)
    curves.rows[i] = &experiment->rows[i];
  if (plot->selected >= experiment->rows + HL_N_PLOT_STYLES)
    curves.rows[HL_N_PLOT_STYLES - 1] = plot->selected;
  if (hl_experiment_is_parallel (experiment))
    {
      draw_panel (plot, &curves, QUANTITY_SPEEDUP, 0, room / 2);
      draw_panel (plot, &curves, QUANTITY_EFFICIENCY, room / 2, room / 2);
    }
  else
    {
      draw_panel (plot, &curves, QUANTITY_COST, 0, experiment->has_calls ? room / 2 : room);
      if (experiment->has_calls)
        draw_panel (plot, &curves, QUANTITY_CALLS, room / 2, room / 2);
    }
  draw_legend (plot, &curves, room);
}
