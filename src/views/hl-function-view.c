/* A worker computes the counters and ranks the functions; the table then asks for the cells in
 * sight. */

#include "config.h"

#include "views/hl-function-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-ranking.h"
#include "present/hl-present.h"
#include "present/hl-query-words.h"
#include "views/hl-counter-chooser.h"
#include "views/hl-profile-cells.h"

struct _HlFunctionView
{
  HlView parent_instance;

  HlTable *table;
  GtkWidget *nothing; /* says that no function matches */
  HlCounterChooser *chooser;
  HlCallGraph *graph;
  HlComparison *comparison; /* nullable */
  GArray *rows;             /* HlId */
  GPtrArray *counters;      /* HlCounter, whose columns have the ids from N_COLUMNS on */
};

typedef struct
{
  GArray *rows;
  GPtrArray *counters;
} Ranking;

G_DEFINE_FINAL_TYPE (HlFunctionView, hl_function_view, HL_TYPE_VIEW)

typedef enum
{
  COLUMN_NAME,
  COLUMN_SELF_SHARE,
  COLUMN_SELF,
  COLUMN_TOTAL_SHARE,
  COLUMN_TOTAL,
  COLUMN_CHANGE,
  COLUMN_CALLS,
  COLUMN_PER_CALL,
  COLUMN_MODULE,
  N_COLUMNS,
} Column;

#define SORTABLE_FIGURE (HL_COLUMN_FIGURE | HL_COLUMN_SORTABLE)

static const struct
{
  HlTableColumn spec;
  HlRankKey rank_key;
} columns[] = {
  { .spec = { .id = COLUMN_NAME,
              .title = N_ ("Function"),
              .explanation =
                  N_ ("Warm colours mark your own code, cool ones libraries, and grey the kernel"),
              .flags = HL_COLUMN_SORTABLE },
    .rank_key = HL_RANK_BY_NAME },
  { .spec = { .id = COLUMN_SELF_SHARE,
              .title = N_ ("Self %"),
              .explanation = N_ ("The share of the whole that is spent in the function’s own code"),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE },
    .rank_key = HL_RANK_BY_SELF },
  { .spec = { .id = COLUMN_SELF,
              .title = N_ ("Self"),
              .explanation = N_ ("The cost of the function’s own code, without what it calls"),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE,
              .hide_order = 3 },
    .rank_key = HL_RANK_BY_SELF },
  { .spec = { .id = COLUMN_TOTAL_SHARE,
              .title = N_ ("Total %"),
              .explanation = N_ (
                  "The share of the whole that is spent in the function and in all that it calls"),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE },
    .rank_key = HL_RANK_BY_TOTAL },
  { .spec = { .id = COLUMN_TOTAL,
              .title = N_ ("Total"),
              .explanation =
                  N_ ("The cost of the function with all that it calls. “≈” marks an estimate."),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE,
              .hide_order = 6 },
    .rank_key = HL_RANK_BY_TOTAL },
  { .spec = { .id = COLUMN_CHANGE,
              .title = N_ ("Change"),
              .explanation =
                  N_ ("How its own cost differs from the baseline’s; grey if that may be noise"),
              .width_chars = 9,
              .flags = HL_COLUMN_FIGURE,
              .hide_order = 1 },
    .rank_key = HL_RANK_BY_SELF },
  { .spec = { .id = COLUMN_CALLS,
              .title = N_ ("Calls"),
              .explanation = N_ ("How often the function was called; blank if not counted"),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE,
              .hide_order = 2 },
    .rank_key = HL_RANK_BY_CALLS },
  { .spec = { .id = COLUMN_PER_CALL,
              .title = N_ ("Per Call"),
              .explanation = N_ ("The total, divided by the number of calls"),
              .width_chars = 8,
              .flags = SORTABLE_FIGURE,
              .hide_order = 4 },
    .rank_key = HL_RANK_BY_COST_PER_CALL },
  { .spec = { .id = COLUMN_MODULE,
              .title = N_ ("Module"),
              .explanation = N_ ("The program or library that holds the function"),
              .width_chars = 10,
              .flags = HL_COLUMN_SORTABLE,
              .hide_order = 5 },
    .rank_key = HL_RANK_BY_MODULE },
};

static void
get_counter_cell (const HlCounter *counter, HlId function, HlTableCell *cell)
{
  cell->text = hl_counter_present (counter, function);
  if (counter->kind == HL_COUNTER_COST)
    cell->exact = g_strdup_printf ("%.0f", counter->values[function]);
}

static void
get_cell (gpointer owner, guint row, int column, HlTableCell *cell)
{
  HlFunctionView *self = owner;
  const HlCallGraph *graph = self->graph;
  HlId function = g_array_index (self->rows, HlId, row);
  const HlFunctionCost *cost = &graph->costs[function];
  double per_call = hl_call_graph_get_cost_per_call (graph, function);

  switch ((Column) column)
    {
    case COLUMN_NAME:
      hl_fill_function_cell (cell, graph, function);
      break;
    case COLUMN_SELF_SHARE:
      hl_fill_share_cell (cell, graph, cost->self, graph->profile->is_estimated);
      break;
    case COLUMN_SELF:
      hl_table_cell_set_amount (cell, graph->unit, cost->self, graph->profile->is_estimated);
      break;
    case COLUMN_TOTAL_SHARE:
      hl_fill_share_cell (cell, graph, cost->total, cost->is_estimated);
      break;
    case COLUMN_TOTAL:
      hl_table_cell_set_amount (cell, graph->unit, cost->total, cost->is_estimated);
      break;
    case COLUMN_CHANGE:
      if (self->comparison && self->comparison->row_of[HL_AFTER][function] != HL_NONE)
        hl_fill_change_cell (
            cell, self->comparison,
            &self->comparison->rows[self->comparison->row_of[HL_AFTER][function]].change);
      break;
    case COLUMN_CALLS:
      hl_table_cell_set_amount (cell, HL_UNIT_COUNT, cost->calls, FALSE);
      break;
    case COLUMN_PER_CALL:
      cell->text = hl_present_mean (per_call, graph->unit, cost->is_estimated);
      cell->exact = isnan (per_call) ? NULL : g_strdup_printf ("%.2f", per_call);
      break;
    case COLUMN_MODULE:
      cell->text = g_strdup (hl_profile_get_module_name (graph->profile, function));
      cell->detail = g_strdup (hl_profile_get_module_path (graph->profile, function));
      cell->tone = HL_TONE_DIM;
      break;
    default:
      get_counter_cell (self->counters->pdata[column - N_COLUMNS], function, cell);
    }
}

/* Columns that would be blank throughout are left out. */
static void
choose_columns (HlFunctionView *self)
{
  const HlProfile *profile = self->graph->profile;
  const char *unit = hl_unit_to_string (self->graph->unit);
  g_autofree char *estimate = g_strdup_printf (_ ("%s, estimated"), unit);
  gboolean has_calls = FALSE, has_estimates = FALSE;
  g_autofree HlTableColumn *chosen = g_new (HlTableColumn, N_COLUMNS + self->counters->len);
  g_autoptr (GPtrArray) explanations = g_ptr_array_new_with_free_func (g_free);
  guint n = 0;

  for (HlId f = 0; f < profile->n_functions; f++)
    {
      has_calls |= self->graph->costs[f].calls != HL_UNKNOWN;
      has_estimates |= self->graph->costs[f].is_estimated;
    }
  for (Column id = 0; id < N_COLUMNS; id++)
    {
      if ((id == COLUMN_CHANGE && !self->comparison)
          || (id == COLUMN_MODULE && profile->n_modules == 0)
          || ((id == COLUMN_CALLS || id == COLUMN_PER_CALL) && !has_calls))
        continue;
      chosen[n] = columns[id].spec;
      chosen[n].title = _ (chosen[n].title);
      chosen[n].explanation = _ (chosen[n].explanation);
      if (id == COLUMN_SELF || id == COLUMN_TOTAL || id == COLUMN_PER_CALL)
        chosen[n].unit = has_estimates && id != COLUMN_SELF ? estimate : unit;
      n++;
    }
  for (guint i = 0; i < self->counters->len; i++)
    {
      const HlCounter *counter = self->counters->pdata[i];
      char *explanation = hl_counter_dup_explanation (counter);

      g_ptr_array_add (explanations, explanation);
      chosen[n++] = (HlTableColumn){
        .id = N_COLUMNS + i,
        .title = hl_counter_get_title (counter),
        .explanation = explanation,
        .width_chars = 7,
        .flags = SORTABLE_FIGURE,
        .hide_order = 1,
        .unit = counter->kind == HL_COUNTER_COST ? hl_unit_to_string (counter->unit) : NULL,
      };
    }
  hl_table_set_columns (self->table, chosen, n);
}

static void
mark_selection (HlFunctionView *self, gboolean scrolls_there)
{
  HlId function = hl_document_get_selection (hl_view_get_document (HL_VIEW (self)))->function;
  guint row = 0;

  if (hl_view_is_busy (HL_VIEW (self)))
    return;
  while (row < self->rows->len && g_array_index (self->rows, HlId, row) != function)
    row++;
  hl_table_select (self->table, row < self->rows->len ? row : HL_NONE, scrolls_there);
}

static void
show_selection (HlView *view)
{
  mark_selection (HL_FUNCTION_VIEW (view), TRUE);
}

/* A request's option holds the sort order: the column's id, and this flag above it. */
#define OPTION_ASCENDING (1 << 30)

static gpointer
rank (const HlViewRequest *request)
{
  const guint8 *is_wanted = request->matches ? request->matches->is_match : NULL;
  gboolean is_ascending = (request->option & OPTION_ASCENDING) != 0;
  guint column = request->option & ~OPTION_ASCENDING;
  g_autoptr (GPtrArray) counters = hl_count_functions (request->graph, request->cancellable);
  g_autoptr (GPtrArray) spread = hl_count_spread (request->graph, request->cancellable);
  Ranking *ranking;

  if (!counters || !spread)
    return NULL;
  g_ptr_array_extend_and_steal (counters, g_steal_pointer (&spread));
  ranking = g_new (Ranking, 1);
  if (column >= N_COLUMNS && column < N_COLUMNS + counters->len)
    {
      const HlCounter *counter = counters->pdata[column - N_COLUMNS];

      ranking->rows = hl_rank_by_values (request->graph, counter->values, is_ascending, is_wanted,
                                         request->cancellable);
    }
  else
    {
      /* The column may be that of a counter which is no longer shown. */
      HlRankKey key = column < N_COLUMNS ? columns[column].rank_key : HL_RANK_BY_SELF;

      ranking->rows =
          hl_rank_functions (request->graph, key, is_ascending, is_wanted, request->cancellable);
    }
  ranking->counters = g_steal_pointer (&counters);
  return ranking;
}

static void
ranking_free (gpointer data)
{
  Ranking *ranking = data;

  g_clear_pointer (&ranking->rows, g_array_unref);
  g_clear_pointer (&ranking->counters, g_ptr_array_unref);
  g_free (ranking);
}

static void
show_rows (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlFunctionView *self = HL_FUNCTION_VIEW (view);
  g_autoptr (HlCallGraph) old_graph = self->graph;
  g_autoptr (HlComparison) old_comparison = self->comparison;
  g_autoptr (GArray) old_rows = self->rows;
  g_autoptr (GPtrArray) old_counters = self->counters;
  g_autofree Ranking *ranking = result;

  self->graph = hl_call_graph_ref (request->graph);
  self->comparison = request->comparison ? hl_comparison_ref (request->comparison) : NULL;
  self->rows = ranking->rows;
  self->counters = ranking->counters;
  if (self->graph != old_graph || self->comparison != old_comparison
      || self->counters->len != old_counters->len)
    choose_columns (self);
  hl_table_set_n_rows (self->table, self->rows->len);
  gtk_widget_set_visible (self->nothing, self->rows->len == 0);
  hl_counter_chooser_set_graph (self->chooser, self->graph);
  /* A new profile is shown from its first row, even if the selected function is far down. */
  if (!old_graph || old_graph->original != self->graph->original)
    {
      hl_table_select (self->table, 0, TRUE);
      mark_selection (self, FALSE);
    }
  else
    mark_selection (self, self->graph != old_graph || self->rows->len != old_rows->len);
}

static void
request_rows (HlView *view)
{
  static const HlViewWork work = { .work = rank, .show = show_rows, .free_result = ranking_free };
  gboolean is_ascending;
  int column = hl_table_get_sort (HL_FUNCTION_VIEW (view)->table, &is_ascending);

  hl_view_start_work (view, &work, is_ascending ? column | OPTION_ASCENDING : column);
}

static void
on_row_selected (HlFunctionView *self, guint row)
{
  HlDocument *document = hl_view_get_document (HL_VIEW (self));

  if (self->graph == hl_document_get_graph (document))
    hl_document_select (document, g_array_index (self->rows, HlId, row));
}

static void
on_counters_chosen (HlFunctionView *self, GStrv counters)
{
  HlDocument *document = hl_view_get_document (HL_VIEW (self));
  HlQuery query = *hl_document_get_query (document);

  query.counters = counters;
  hl_document_set_query (document, &query);
}

static void
on_copy (HlFunctionView *self)
{
  hl_table_copy (self->table);
  hl_document_tell (hl_view_get_document (HL_VIEW (self)), _ ("Copied the table"));
}

static void
hl_function_view_finalize (GObject *object)
{
  HlFunctionView *self = HL_FUNCTION_VIEW (object);

  g_clear_pointer (&self->graph, hl_call_graph_unref);
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->comparison, hl_comparison_unref);
  g_clear_pointer (&self->counters, g_ptr_array_unref);

  G_OBJECT_CLASS (hl_function_view_parent_class)->finalize (object);
}

static void
hl_function_view_class_init (HlFunctionViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  HlViewClass *view_class = HL_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_function_view_finalize;
  view_class->graph_changed = request_rows;
  view_class->comparison_changed = request_rows;
  view_class->matches_changed = request_rows;
  view_class->selection_changed = show_selection;

  g_type_ensure (HL_TYPE_TABLE);
  g_type_ensure (HL_TYPE_COUNTER_CHOOSER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-function-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlFunctionView, table);
  gtk_widget_class_bind_template_child (widget_class, HlFunctionView, nothing);
  gtk_widget_class_bind_template_child (widget_class, HlFunctionView, chooser);
  gtk_widget_class_bind_template_callback (widget_class, on_counters_chosen);
  gtk_widget_class_bind_template_callback (widget_class, request_rows);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_copy);
}

static void
hl_function_view_init (HlFunctionView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Functions"), get_cell, self);
  hl_table_set_sort (self->table, COLUMN_SELF_SHARE, FALSE);
}
