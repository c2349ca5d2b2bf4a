/* The table has a column for each trial and a row for each hot function. The plot follows the row
 * that is selected. */

#include "config.h"

#include "views/run/hl-experiment-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"
#include "run/experiment/hl-speedup-words.h"
#include "views/hl-profile-cells.h"
#include "views/run/hl-experiment-plot.h"
#include "widgets/hl-table.h"

#define FIGURE_CHARS 9
#define GROWTH_CHARS 18
#define MAX_TITLE_CHARS 22

struct _HlExperimentView
{
  GtkBox parent_instance;

  GtkLabel *problems;
  GtkLabel *summary;
  GtkLabel *details; /* on the mixture, or on the functions that do not scale */
  GtkLabel *figures;
  GtkWidget *handover;
  GtkTextView *snippet;
  GtkButton *copy;
  GtkDrawingArea *plot;
  HlTable *table;

  HlExperiment *experiment; /* nullable */
  /* The table's rows on whole trials, before those on functions. */
  guint first_fact_row;
  guint n_fact_rows;
  guint selected; /* a position in experiment->rows */
};

G_DEFINE_FINAL_TYPE (HlExperimentView, hl_experiment_view, GTK_TYPE_BOX)

enum
{
  ROW_RESULT,
  ROW_CODE_SIZE,
  ROW_ELAPSED,
  ROW_FIRST_COUNT_FACT, /* and one for each HlCountFact */
};

enum
{
  COLUMN_NAME,
  COLUMN_BEST,
  COLUMN_GROWTH,
  COLUMN_CALL_GROWTH,
  COLUMN_SPEEDUP,
  COLUMN_LOST,
  COLUMN_SCALING,
  COLUMN_FIRST_TRIAL,
};

static void
get_fact (const HlExperiment *experiment, guint row, guint index, HlTableCell *cell)
{
  const HlTrial *trial = &experiment->trials[index];

  if (row >= ROW_FIRST_COUNT_FACT)
    {
      cell->text = hl_speedup_present_fact (experiment, row - ROW_FIRST_COUNT_FACT, index);
      cell->detail = g_strdup (trial->failure);
      if (experiment->points[index].state != HL_COUNT_SOUND)
        cell->tone = trial->failure ? HL_TONE_BAD : HL_TONE_DIM;
      return;
    }
  if (row == ROW_CODE_SIZE)
    {
      hl_table_cell_set_amount (cell, HL_UNIT_BYTES, trial->code_bytes, FALSE);
      return;
    }
  if (row == ROW_ELAPSED)
    {
      cell->text = hl_present_mean (trial->elapsed_ns, HL_UNIT_NANOSECONDS, FALSE);
      return;
    }
  cell->text = g_strdup (hl_experiment_present_result (experiment, index));
  cell->detail = g_strdup (trial->quote ? trial->quote : trial->failure);
  if (trial->failure || trial->result == HL_RESULT_DIFFERENT)
    cell->tone = HL_TONE_BAD;
}

static void
get_cost (const HlExperiment *experiment,
          const HlExperimentRow *row,
          guint index,
          HlTableCell *cell)
{
  g_autofree char *calls = hl_present_cost (row->calls[index], HL_UNIT_COUNT, FALSE);
  g_autofree char *cost = NULL;

  if (isnan (row->costs[index]))
    return;
  hl_table_cell_set_amount (cell, experiment->unit, llround (row->costs[index]),
                            row->name && hl_experiment_is_parallel (experiment));
  cost = g_steal_pointer (&cell->detail);
  /* Translators: a cost, and a count */
  cell->detail = *calls ? g_strdup_printf (_ ("%s; calls: %s"), cost, calls) : g_strdup (cost);
  if (experiment->trials[index].result == HL_RESULT_DIFFERENT)
    cell->tone = HL_TONE_DIM;
  else if (index == row->best && row->is_clear)
    cell->tone = HL_TONE_GOOD;
}

static void
get_name (const HlExperimentRow *row, HlTableCell *cell)
{
  cell->text = hl_experiment_present_name (row);
  if (!row->name)
    return;
  cell->detail = g_strdup (row->name);
  cell->exact = g_strdup (row->name);
  cell->swatch = hl_color_to_rgba (row->color);
}

static void
get_scaling (const HlExperiment *experiment,
             const HlExperimentRow *row,
             int column,
             HlTableCell *cell)
{
  if (column == COLUMN_SPEEDUP)
    cell->text = hl_speedup_present_gain (experiment, row);
  else if (column == COLUMN_LOST)
    cell->text = hl_present_mean (row->scaling.lost_ns, HL_UNIT_NANOSECONDS, row->name != NULL);
  else
    {
      cell->text = g_strdup (hl_speedup_present_scaling (experiment, row));
      if (row->scaling.scaling >= HL_SCALING_NONE)
        cell->tone = HL_TONE_BAD;
      else if (row->scaling.scaling <= HL_SCALING_UNSURE)
        cell->tone = HL_TONE_DIM;
    }
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  HlExperimentView *self = owner;
  const HlExperimentRow *row;

  if (index < self->n_fact_rows)
    {
      const char *names[] = { [ROW_RESULT] = _ ("Result"),
                              [ROW_CODE_SIZE] = _ ("Code size"),
                              [ROW_ELAPSED] = _ ("Elapsed, with no recorder") };
      guint fact = self->first_fact_row + index;

      if (column == COLUMN_NAME)
        cell->text = g_strdup (fact < ROW_FIRST_COUNT_FACT
                                   ? names[fact]
                                   : hl_count_fact_get_title (fact - ROW_FIRST_COUNT_FACT));
      else if (column >= COLUMN_FIRST_TRIAL)
        get_fact (self->experiment, fact, column - COLUMN_FIRST_TRIAL, cell);
      return;
    }
  row = &self->experiment->rows[index - self->n_fact_rows];
  if (column == COLUMN_NAME)
    get_name (row, cell);
  else if (column == COLUMN_BEST)
    {
      cell->text = hl_experiment_present_best (self->experiment, row);
      cell->detail = *cell->text ? g_strdup (cell->text) : NULL;
      cell->tone = row->is_clear ? HL_TONE_PLAIN : HL_TONE_DIM;
    }
  else if (column >= COLUMN_FIRST_TRIAL)
    get_cost (self->experiment, row, column - COLUMN_FIRST_TRIAL, cell);
  else if (column >= COLUMN_SPEEDUP)
    get_scaling (self->experiment, row, column, cell);
  else
    {
      const HlGrowthFit *fit = column == COLUMN_GROWTH ? &row->cost_growth : &row->call_growth;

      cell->text = hl_experiment_present_growth (fit);
      cell->detail = *cell->text ? g_strdup (cell->text) : NULL;
      cell->tone = fit->growth == HL_GROWTH_UNKNOWN ? HL_TONE_DIM : HL_TONE_PLAIN;
    }
}

/* Where room is short, the first trial stays, and the best, the compared or else the last. The
 * others go from the left. */
static HlTableColumn
make_trial_column (const HlExperiment *experiment, guint trial)
{
  const char *label = experiment->trials[trial].label;
  guint chosen =
      hl_experiment_is_parallel (experiment) ? experiment->fit.compared : experiment->rows[0].best;
  guint second = chosen != HL_NONE && chosen > 0 ? chosen : experiment->n_trials - 1;
  gboolean always_stays = trial == 0 || trial == second;

  return (HlTableColumn){ .id = COLUMN_FIRST_TRIAL + trial,
                          .title = label,
                          .explanation = label,
                          .width_chars =
                              CLAMP (g_utf8_strlen (label, -1), FIGURE_CHARS, MAX_TITLE_CHARS),
                          .flags = HL_COLUMN_FIGURE,
                          .hide_order = always_stays ? 0 : 1 + experiment->n_trials - trial };
}

/* A reason for not telling is far longer than a growth. Its letters are narrower than the digits
 * in which columns are measured. */
static int
measure_growths (const HlExperiment *experiment, gboolean of_calls)
{
  int n_chars = GROWTH_CHARS;

  for (const HlExperimentRow *row = experiment->rows; row < experiment->rows + experiment->n_rows;
       row++)
    {
      g_autofree char *text =
          hl_experiment_present_growth (of_calls ? &row->call_growth : &row->cost_growth);

      n_chars = MAX (n_chars, (int) g_utf8_strlen (text, -1) * 5 / 6);
    }
  return n_chars;
}

static void
set_columns (HlExperimentView *self)
{
  const HlExperiment *experiment = self->experiment;
  const HlTableColumn columns[] = {
    { .id = COLUMN_NAME,
      .title = _ ("Function"),
      .explanation = _ ("The hot functions, with their own costs") },
    { .id = COLUMN_BEST,
      .title = _ ("Best"),
      .explanation = _ ("The cheapest set whose result is right"),
      .width_chars = 24 },
    { .id = COLUMN_GROWTH,
      .title = _ ("Growth"),
      .explanation = _ ("How its own cost grows with the size"),
      .width_chars = measure_growths (experiment, FALSE) },
    { .id = COLUMN_CALL_GROWTH,
      .title = _ ("Growth of Calls"),
      .explanation = _ ("How its calls grow with the size"),
      .width_chars = measure_growths (experiment, TRUE),
      .hide_order = 1 },
    { .id = COLUMN_SPEEDUP,
      .title = _ ("Speed-up"),
      .explanation = _ ("From the lowest count to the highest that is judged"),
      .width_chars = 11,
      .flags = HL_COLUMN_FIGURE,
      .hide_order = 1 },
    { .id = COLUMN_LOST,
      .title = _ ("Time Lost"),
      .explanation = _ ("How much longer it takes at that count than if it scaled in full"),
      .width_chars = 11,
      .flags = HL_COLUMN_FIGURE },
    { .id = COLUMN_SCALING,
      .title = _ ("Scaling"),
      .explanation = _ ("Whether more threads or ranks shorten it"),
      .width_chars = experiment->fit.compared == HL_NONE ? 26 : 20 },
  };
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (HlTableColumn));

  g_array_append_val (all, columns[COLUMN_NAME]);
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      HlTableColumn column = make_trial_column (experiment, i);

      g_array_append_val (all, column);
    }
  if (experiment->kind == HL_EXPERIMENT_OPTIONS)
    g_array_append_val (all, columns[COLUMN_BEST]);
  else if (hl_experiment_is_parallel (experiment))
    {
      guint first = experiment->fit.compared == HL_NONE ? COLUMN_SCALING : COLUMN_SPEEDUP;

      g_array_append_vals (all, &columns[first], COLUMN_SCALING + 1 - first);
    }
  else
    {
      g_array_append_val (all, columns[COLUMN_GROWTH]);
      if (experiment->has_calls)
        g_array_append_val (all, columns[COLUMN_CALL_GROWTH]);
    }
  hl_table_set_columns (self->table, (HlTableColumn *) all->data, all->len);
}

static void
show_text (GtkLabel *label, const char *text)
{
  gtk_label_set_text (label, text);
  gtk_widget_set_visible (GTK_WIDGET (label), *text != '\0');
}

static void
show_details (HlExperimentView *self)
{
  const char *snippet = self->experiment->mixture.snippet;
  g_autofree char *text = hl_experiment_is_parallel (self->experiment)
                              ? hl_speedup_describe_functions (self->experiment)
                              : hl_experiment_describe_mixture (self->experiment);

  show_text (self->details, text);
  if (snippet)
    gtk_widget_add_css_class (GTK_WIDGET (self->details), "better");
  else
    gtk_widget_remove_css_class (GTK_WIDGET (self->details), "better");
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->snippet), snippet ? snippet : "", -1);
  gtk_button_set_label (self->copy, _ ("Co_py"));
  gtk_widget_set_visible (self->handover, snippet != NULL);
}

static void
copy_snippet (HlExperimentView *self)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)),
                          self->experiment->mixture.snippet);
  gtk_button_set_label (self->copy, _ ("Co_pied"));
}

void
hl_experiment_view_show (HlExperimentView *self, HlExperiment *experiment)
{
  g_autoptr (HlExperiment) old = NULL;
  g_autofree char *problems = NULL;
  g_autofree char *summary = NULL;
  g_autofree char *figures = NULL;

  g_return_if_fail (HL_IS_EXPERIMENT_VIEW (self) && experiment != NULL);

  problems = hl_experiment_describe_problems (experiment);
  summary = hl_experiment_describe (experiment);
  figures = hl_experiment_describe_figures (experiment);
  /* The table stays empty until its columns are those of the new experiment. */
  hl_table_set_n_rows (self->table, 0);
  old = self->experiment;
  self->experiment = experiment;
  self->first_fact_row = experiment->kind == HL_EXPERIMENT_OPTIONS ? ROW_RESULT : ROW_ELAPSED;
  self->n_fact_rows = ROW_ELAPSED - self->first_fact_row;
  if (hl_experiment_shows_time_apart (experiment))
    self->n_fact_rows++;
  if (hl_experiment_is_parallel (experiment))
    {
      self->first_fact_row = ROW_FIRST_COUNT_FACT;
      self->n_fact_rows = HL_N_COUNT_FACTS;
    }
  self->selected = 0;
  show_text (self->problems, problems);
  show_text (self->summary, summary);
  show_text (self->figures, figures);
  show_details (self);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->plot), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  summary, -1);
  set_columns (self);
  hl_table_set_n_rows (self->table, self->n_fact_rows + experiment->n_rows);
  hl_table_select (self->table, self->n_fact_rows, FALSE);
  gtk_widget_queue_draw (GTK_WIDGET (self->plot));
}

static void
on_row_selected (HlExperimentView *self, guint row)
{
  self->selected = row < self->n_fact_rows ? 0 : row - self->n_fact_rows;
  gtk_widget_queue_draw (GTK_WIDGET (self->plot));
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  HlExperimentView *self = data;

  if (self->experiment)
    hl_experiment_plot (self->experiment, self->selected, GTK_WIDGET (area), cr);
}

/* A label selects its text if the focus falls to it, as it does in a window that has no form. */
static gboolean
hl_experiment_view_grab_focus (GtkWidget *widget)
{
  HlExperimentView *self = HL_EXPERIMENT_VIEW (widget);

  gtk_label_select_region (self->problems, 0, 0);
  gtk_label_select_region (self->summary, 0, 0);
  return gtk_widget_child_focus (GTK_WIDGET (self->table), GTK_DIR_TAB_FORWARD);
}

static void
hl_experiment_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_EXPERIMENT_VIEW (object)->experiment, hl_experiment_free);

  G_OBJECT_CLASS (hl_experiment_view_parent_class)->finalize (object);
}

static void
hl_experiment_view_class_init (HlExperimentViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_experiment_view_finalize;
  widget_class->grab_focus = hl_experiment_view_grab_focus;
  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-experiment-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, problems);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, summary);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, details);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, figures);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, handover);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, snippet);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, copy);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, plot);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, copy_snippet);
}

static void
hl_experiment_view_init (HlExperimentView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Costs in each run"), get_cell, self);
  gtk_drawing_area_set_draw_func (self->plot, draw, self, NULL);
}
