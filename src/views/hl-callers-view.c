/* One table holds the selected function, then its callers and its callees, each under a heading. */

#include "views/hl-callers-view.h"

#include <glib/gi18n.h>

#include "views/hl-profile-cells.h"

struct _HlCallersView
{
  HlView parent_instance;

  HlTable *table;
  HlCallGraph *graph;
  GArray *rows; /* Row */
};

G_DEFINE_FINAL_TYPE (HlCallersView, hl_callers_view, HL_TYPE_VIEW)

typedef struct
{
  HlCall call;
  const char *heading; /* a row with one has no call */
} Row;

enum
{
  COLUMN_NAME,
  COLUMN_SHARE,
  COLUMN_COST,
  COLUMN_CALLS,
};

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  HlCallersView *self = owner;
  const Row *row = &g_array_index (self->rows, Row, index);
  const HlCall *call = &row->call;

  if (row->heading)
    {
      cell->text = column == COLUMN_NAME ? g_strdup (row->heading) : NULL;
      cell->tone = HL_TONE_DIM;
    }
  else if (column == COLUMN_NAME)
    {
      hl_fill_function_cell (cell, self->graph, call->function);
      cell->indent = index > 0 ? 1 : 0;
    }
  else if (column == COLUMN_SHARE)
    hl_fill_share_cell (cell, self->graph, call->total, call->is_estimated);
  else if (column == COLUMN_COST)
    hl_table_cell_set_amount (cell, self->graph->unit, call->total, call->is_estimated);
  else
    hl_table_cell_set_amount (cell, HL_UNIT_COUNT, call->calls, FALSE);
}

/* Takes `calls`. */
static void
add_section (GArray *rows, GArray *calls, const char *heading, const char *heading_if_empty)
{
  Row row = { .heading = calls->len > 0 ? heading : heading_if_empty };

  g_array_append_val (rows, row);
  for (guint i = 0; i < calls->len; i++)
    g_array_append_vals (rows, &(Row){ .call = g_array_index (calls, HlCall, i) }, 1);
  g_array_unref (calls);
}

static gpointer
list_calls (const HlViewRequest *request)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));
  HlId function = request->selection.function;
  const HlFunctionCost *cost;
  Row selected;

  if (function == HL_NONE)
    return rows;
  cost = &request->graph->costs[function];
  selected = (Row){
    .call = { .function = function,
              .is_estimated = cost->is_estimated,
              .total = cost->total,
              .calls = cost->calls },
  };
  g_array_append_val (rows, selected);
  /* Translators: this and the next three continue a function's name */
  add_section (rows, hl_call_graph_list_callers (request->graph, function), _ ("is called by"),
               _ ("has no recorded caller"));
  add_section (rows, hl_call_graph_list_callees (request->graph, function), _ ("and calls"),
               _ ("and makes no recorded call"));
  return rows;
}

static void
show_calls (HlView *view, const HlViewRequest *request, gpointer rows)
{
  HlCallersView *self = HL_CALLERS_VIEW (view);

  g_clear_pointer (&self->graph, hl_call_graph_unref);
  g_clear_pointer (&self->rows, g_array_unref);
  self->graph = hl_call_graph_ref (request->graph);
  self->rows = rows;
  hl_table_set_n_rows (self->table, self->rows->len);
  hl_table_select (self->table, 0, TRUE);
}

static void
request_calls (HlView *view)
{
  static const HlViewWork work = { .work = list_calls,
                                   .show = show_calls,
                                   .free_result = (GDestroyNotify) g_array_unref };

  hl_view_start_work (view, &work, 0);
}

static void
on_row_activated (HlCallersView *self, guint index)
{
  const Row *row = &g_array_index (self->rows, Row, index);
  HlDocument *document = hl_view_get_document (HL_VIEW (self));

  if (!row->heading && !hl_view_is_busy (HL_VIEW (self)))
    hl_document_select_call (document, row->call.function,
                             g_array_index (self->rows, Row, 0).call.function);
}

static void
hl_callers_view_finalize (GObject *object)
{
  HlCallersView *self = HL_CALLERS_VIEW (object);

  g_clear_pointer (&self->graph, hl_call_graph_unref);
  g_clear_pointer (&self->rows, g_array_unref);

  G_OBJECT_CLASS (hl_callers_view_parent_class)->finalize (object);
}

static void
hl_callers_view_class_init (HlCallersViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hl_callers_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_calls;
  HL_VIEW_CLASS (klass)->selection_changed = request_calls;
}

static void
hl_callers_view_init (HlCallersView *self)
{
  const HlTableColumn columns[] = {
    { .id = COLUMN_NAME,
      .title = _ ("Function"),
      .explanation = _ ("Click a caller or a callee to move to it") },
    {
        .id = COLUMN_SHARE,
        .title = _ ("Total %"),
        .explanation = _ ("The share of the whole that is spent in these calls"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_COST,
        .title = _ ("Total"),
        .explanation = _ ("The cost of these calls. “≈” marks an estimate."),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 2,
    },
    {
        .id = COLUMN_CALLS,
        .title = _ ("Calls"),
        .explanation = _ ("How many such calls there were; blank if not counted"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 1,
    },
  };

  self->table = g_object_new (HL_TYPE_TABLE, NULL);
  hl_table_set_source (self->table, _ ("Callers and callees"), get_cell, self);
  hl_table_set_columns (self->table, columns, G_N_ELEMENTS (columns));
  hl_table_activate_on_click (self->table);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_activated), self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->table));
}
