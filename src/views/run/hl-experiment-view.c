#include "config.h"

#include "views/run/hl-experiment-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "present/hl-present.h"
#include "views/run/hl-experiment-plot.h"
#include "widgets/hl-table.h"

#define FIGURE_CHARS 9
#define MAX_TITLE_CHARS 22

struct _HlExperimentView
{
  GtkBox parent_instance;

  GtkLabel *problems;
  GtkLabel *summary;
  GtkDrawingArea *plot;
  HlTable *table;

  HlExperiment *experiment; /* nullable */
  guint n_fact_rows;        /* those of the table that come before the experiment's */
  guint selected;           /* among the experiment's */
};

G_DEFINE_FINAL_TYPE (HlExperimentView, hl_experiment_view, GTK_TYPE_BOX)

enum
{
  ROW_RESULT,
  ROW_CODE_SIZE,
  N_FACT_ROWS,
};

enum
{
  COLUMN_NAME,
  COLUMN_BEST,
  COLUMN_GROWTH,
  COLUMN_CALL_GROWTH,
  COLUMN_FIRST_TRIAL,
};

static void
get_fact (const HlExperiment *experiment, guint row, guint index, HlTableCell *cell)
{
  const HlTrial *trial = &experiment->trials[index];

  if (row == ROW_CODE_SIZE)
    {
      hl_table_cell_set_amount (cell, HL_UNIT_BYTES, trial->code_bytes, FALSE);
      return;
    }
  cell->text = g_strdup (hl_experiment_present_result (experiment, index));
  cell->detail = g_strdup (trial->failure ? trial->failure : trial->check.detail);
  if (trial->failure || trial->check.verdict == HL_RESULT_DIFFERENT)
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
  hl_table_cell_set_amount (cell, experiment->unit, llround (row->costs[index]), FALSE);
  cost = cell->detail;
  /* Translators: a cost, and a count */
  cell->detail = *calls ? g_strdup_printf (_ ("%s; calls: %s"), cost, calls) : g_strdup (cost);
  if (experiment->trials[index].check.verdict == HL_RESULT_DIFFERENT)
    cell->tone = HL_TONE_DIM;
  else if (index == row->best && row->is_clear)
    cell->tone = HL_TONE_GOOD;
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  HlExperimentView *self = owner;
  const HlExperimentRow *row;

  if (index < self->n_fact_rows)
    {
      if (column == COLUMN_NAME)
        cell->text = g_strdup (index == ROW_RESULT ? _ ("Result") : _ ("Code size"));
      else if (column >= COLUMN_FIRST_TRIAL)
        get_fact (self->experiment, index, column - COLUMN_FIRST_TRIAL, cell);
      return;
    }
  row = &self->experiment->rows[index - self->n_fact_rows];
  if (column == COLUMN_NAME && row->function != HL_NONE)
    hl_table_cell_set_function (cell, row->graph, row->function);
  else if (column == COLUMN_NAME)
    cell->text = hl_experiment_present_name (row);
  else if (column == COLUMN_BEST)
    {
      cell->text = hl_experiment_present_best (self->experiment, row);
      cell->tone = row->is_clear ? HL_TONE_PLAIN : HL_TONE_DIM;
    }
  else if (column >= COLUMN_FIRST_TRIAL)
    get_cost (self->experiment, row, column - COLUMN_FIRST_TRIAL, cell);
  else
    {
      const HlGrowthFit *fit = column == COLUMN_GROWTH ? &row->cost_growth : &row->call_growth;

      cell->text = hl_experiment_present_growth (fit);
      cell->tone = fit->growth == HL_GROWTH_UNKNOWN ? HL_TONE_DIM : HL_TONE_PLAIN;
    }
}

static void
set_columns (HlExperimentView *self)
{
  const HlExperiment *experiment = self->experiment;
  const HlTableColumn columns[] = {
    { COLUMN_NAME, _ ("Function"), _ ("The hot functions, with their own costs") },
    { COLUMN_BEST, _ ("Best"), _ ("The cheapest set whose result is right"), 24 },
    { COLUMN_GROWTH, _ ("Growth"), _ ("How its own cost grows with the size"), 18 },
    { COLUMN_CALL_GROWTH, _ ("Growth of Calls"), _ ("How its calls grow with the size"), 18, 0, 1 },
  };
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (HlTableColumn));

  g_array_append_val (all, columns[COLUMN_NAME]);
  for (guint i = 0; i < experiment->n_trials; i++)
    {
      const char *label = experiment->trials[i].label;
      HlTableColumn column = { COLUMN_FIRST_TRIAL + i,
                               label,
                               label,
                               CLAMP (g_utf8_strlen (label, -1), FIGURE_CHARS, MAX_TITLE_CHARS),
                               HL_COLUMN_FIGURE,
                               i == 0 || i + 1 == experiment->n_trials
                                   ? 0
                                   : 1 + experiment->n_trials - i };

      g_array_append_val (all, column);
    }
  if (experiment->kind == HL_EXPERIMENT_OPTIONS)
    g_array_append_val (all, columns[COLUMN_BEST]);
  else
    g_array_append_vals (all, &columns[COLUMN_GROWTH], experiment->has_calls ? 2 : 1);
  hl_table_set_columns (self->table, (HlTableColumn *) all->data, all->len);
}

void
hl_experiment_view_show (HlExperimentView *self, HlExperiment *experiment)
{
  g_autoptr (HlExperiment) old = self->experiment;
  g_autofree char *problems = hl_experiment_describe_problems (experiment);
  g_autofree char *summary = hl_experiment_describe (experiment);

  hl_table_set_n_rows (self->table, 0);
  self->experiment = experiment;
  self->n_fact_rows = experiment->kind == HL_EXPERIMENT_OPTIONS ? N_FACT_ROWS : 0;
  self->selected = 0;
  gtk_label_set_text (self->problems, problems);
  gtk_widget_set_visible (GTK_WIDGET (self->problems), *problems != '\0');
  gtk_label_set_text (self->summary, summary);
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
  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-experiment-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, problems);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, summary);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, plot);
  gtk_widget_class_bind_template_child (widget_class, HlExperimentView, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
hl_experiment_view_init (HlExperimentView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Costs in each run"), get_cell, self);
  gtk_drawing_area_set_draw_func (self->plot, draw, self, NULL);
}
