/* One table has each wait with its holders below it, and then the calls and the ranks of an MPI
 * job. A click on a holder shows its source, and unfolds its stack. */

#include "config.h"

#include "views/hl-waits-view.h"

#include <glib/gi18n.h>

#include "present/hl-query-words.h"
#include "present/hl-split-words.h"
#include "present/hl-wait-words.h"
#include "views/hl-profile-cells.h"
#include "widgets/hl-table.h"

#define MAX_WAITS 200
#define MAX_HOLDERS 5
#define MAX_FRAMES 64

typedef enum
{
  ROW_HEADING,
  ROW_WAIT,
  ROW_CAVEAT,
  ROW_HOLDER,
  ROW_FRAME,
  ROW_MPI_CALL,
  ROW_RANK,
} RowKind;

typedef struct
{
  RowKind kind;
  const char *text; /* of a heading, a caveat or a call; nullable */
  gint64 total;
  const HlWaitLine *line;
  const HlHolder *holder;
  const HlTimeSplit *split;
  HlId stack; /* that ends in a frame */
} Row;

typedef struct
{
  HlCallGraph *graph;
  HlWaitList *waits;
  GArray *splits;
} Result;

struct _HlWaitsView
{
  HlView parent_instance;

  GtkLabel *summary;
  HlTable *table;
  Result *result;           /* nullable */
  GArray *rows;             /* Row */
  const HlHolder *unfolded; /* nullable */
};

G_DEFINE_FINAL_TYPE (HlWaitsView, hl_waits_view, HL_TYPE_VIEW)

enum
{
  COLUMN_PLACE,
  COLUMN_KIND,
  COLUMN_SHARE,
  COLUMN_TIME,
};

/* Cells */

static void
draw_split (gpointer owner, guint index, GtkSnapshot *snapshot, const graphene_rect_t *box)
{
  const HlTimeSplit *split = g_array_index (HL_WAITS_VIEW (owner)->rows, Row, index).split;
  graphene_rect_t bar = GRAPHENE_RECT_INIT (box->origin.x, box->origin.y + box->size.height / 4, 0,
                                            box->size.height / 2);

  for (HlTimeKind kind = HL_TIME_COMPUTING; kind < HL_N_TIME_KINDS; kind++)
    {
      GdkRGBA color = hl_color_to_rgba (hl_time_kind_get_color (kind));

      bar.origin.x += bar.size.width;
      bar.size.width = box->size.width * (float) split->times[kind] / (float) split->total;
      gtk_snapshot_append_color (snapshot, &color, &bar);
    }
}

static void
fill_place_cell (HlWaitsView *self, const Row *row, HlTableCell *cell)
{
  const HlProfile *profile = self->result->graph->profile;

  if (row->kind == ROW_WAIT)
    cell->text = hl_wait_line_describe (profile, row->line);
  else if (row->kind == ROW_HOLDER)
    cell->text = hl_holder_describe (profile, row->line->holder_source, row->holder);
  else if (row->kind == ROW_FRAME)
    cell->text = hl_wait_place_describe (profile, hl_wait_place_of (profile, row->stack));
  else if (row->kind == ROW_RANK)
    cell->text = hl_dup_process_name (&profile->threads[row->split->thread]);
  else
    cell->text = g_strdup (row->text ? row->text : _ ("Others"));
  cell->detail = g_strdup (cell->text);

  cell->indent = row->kind != ROW_WAIT && row->kind != ROW_HEADING;
  if (row->kind == ROW_WAIT)
    cell->swatch = hl_color_to_rgba (hl_state_get_color (row->line->state));
  if (row->kind == ROW_FRAME)
    cell->indent = 3;
  if (row->kind == ROW_HOLDER && row->holder->stack != HL_NONE
      && profile->stack_parent[row->holder->stack] != HL_NONE)
    cell->marker = row->holder == self->unfolded ? "▾" : "▸";
  if (row->kind == ROW_HEADING || row->kind == ROW_CAVEAT
      || (row->kind == ROW_FRAME
          && self->result->graph->origins[hl_profile_get_stack_function (profile, row->stack)]
                 != HL_ORIGIN_USER))
    cell->tone = HL_TONE_DIM;
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  HlWaitsView *self = owner;
  const Row *row = &g_array_index (self->rows, Row, index);
  const HlWaitList *waits = self->result->waits;
  gint64 whole = row->kind == ROW_RANK ? row->split->total : waits->thread_time;

  if (column == COLUMN_PLACE)
    fill_place_cell (self, row, cell);
  else if (column == COLUMN_KIND && row->kind == ROW_WAIT)
    cell->text = g_strdup (hl_state_get_title (row->line->state));
  else if (column == COLUMN_KIND && row->kind == ROW_RANK)
    {
      cell->draw = draw_split;
      cell->detail = hl_time_split_describe (row->split, "\n", FALSE);
    }
  else if (column == COLUMN_SHARE && row->total > 0)
    {
      cell->text = hl_present_share (row->total, whole, FALSE);
      cell->bar = row->kind == ROW_HOLDER ? 0 : (float) row->total / (float) whole;
    }
  else if (column == COLUMN_TIME && row->total > 0)
    hl_table_cell_set_amount (cell, waits->unit, row->total, FALSE);
}

/* Rows */

static void
add_row (HlWaitsView *self, Row row)
{
  g_array_append_val (self->rows, row);
}

static void
add_wait (HlWaitsView *self, const HlWaitLine *line)
{
  const HlProfile *profile = self->result->graph->profile;

  add_row (self, (Row){ .kind = ROW_WAIT, .total = line->total, .line = line });
  if (hl_wait_line_get_caveat (line))
    add_row (self, (Row){ .kind = ROW_CAVEAT, .text = hl_wait_line_get_caveat (line) });
  for (guint i = 0; i < MIN (line->holders->len, MAX_HOLDERS); i++)
    {
      const HlHolder *holder = &g_array_index (line->holders, HlHolder, i);
      HlId stack = holder->stack;

      if (hl_holder_is_minor (holder, line))
        break;
      add_row (self,
               (Row){ .kind = ROW_HOLDER, .total = holder->total, .line = line, .holder = holder });
      for (guint depth = 0; holder == self->unfolded && stack != HL_NONE && depth < MAX_FRAMES;
           depth++)
        {
          add_row (self, (Row){ .kind = ROW_FRAME, .stack = stack });
          stack = profile->stack_parent[stack];
        }
    }
}

static void
list_rows (HlWaitsView *self)
{
  const HlWaitList *waits = self->result->waits;
  const GArray *splits = self->result->splits;
  guint n_major = 0;

  g_array_set_size (self->rows, 0);
  /* In a job, the small waits would push the calls and the ranks out of reach. */
  while (n_major < MIN (waits->lines->len, MAX_WAITS)
         && (splits->len < 2
             || ((HlWaitLine *) waits->lines->pdata[n_major])->total >= waits->thread_time / 200))
    add_wait (self, waits->lines->pdata[n_major++]);
  if (waits->mpi_calls->len > 0)
    add_row (self, (Row){ .kind = ROW_HEADING, .text = _ ("Time in each MPI call") });
  for (guint i = 0; i < waits->mpi_calls->len; i++)
    {
      const HlMpiCall *call = &g_array_index (waits->mpi_calls, HlMpiCall, i);

      add_row (self, (Row){ .kind = ROW_MPI_CALL, .text = call->name, .total = call->total });
    }
  if (splits->len > 1)
    add_row (self, (Row){ .kind = ROW_HEADING, .text = _ ("Computing in each rank") });
  for (guint i = 1; i < splits->len; i++)
    {
      const HlTimeSplit *split = &g_array_index (splits, HlTimeSplit, i);

      add_row (self,
               (Row){ .kind = ROW_RANK, .total = split->times[HL_TIME_COMPUTING], .split = split });
    }
  if (n_major < waits->lines->len)
    add_row (self, (Row){ .kind = ROW_HEADING, .text = _ ("Smaller waits") });
  for (guint i = n_major; i < MIN (waits->lines->len, MAX_WAITS); i++)
    add_wait (self, waits->lines->pdata[i]);
  hl_table_set_n_rows (self->table, self->rows->len);
}

static void
toggle_stack (HlWaitsView *self, guint index)
{
  const HlHolder *holder = g_array_index (self->rows, Row, index).holder;

  self->unfolded = holder == self->unfolded ? NULL : holder;
  list_rows (self);
  for (guint i = 0; i < self->rows->len; i++)
    if (g_array_index (self->rows, Row, i).holder == holder)
      hl_table_select (self->table, i, FALSE);
}

static void
on_row_activated (HlWaitsView *self, guint index)
{
  const Row *row = &g_array_index (self->rows, Row, index);
  HlWaitPlace place = { .function = HL_NONE };

  if (row->kind == ROW_WAIT)
    place = row->line->place;
  else if (row->kind == ROW_HOLDER)
    place = row->holder->place;
  else if (row->kind == ROW_FRAME)
    place = hl_wait_place_of (self->result->graph->profile, row->stack);
  if (row->kind == ROW_HOLDER)
    toggle_stack (self, index);
  /* While the view is busy, its ids may be those of an older graph. */
  if (place.function != HL_NONE && !hl_view_is_busy (HL_VIEW (self)))
    hl_document_select_line (hl_view_get_document (HL_VIEW (self)), place.function,
                             place.line != 0 ? place.file : HL_NONE, place.line);
}

/* Following the document */

static void
free_result (gpointer data)
{
  Result *result = data;

  hl_call_graph_unref (result->graph);
  g_clear_pointer (&result->waits, hl_wait_list_free);
  g_array_unref (result->splits);
  g_free (result);
}

static gpointer
find_waits (const HlViewRequest *request)
{
  Result *result = g_new (Result, 1);

  *result = (Result){ .graph = hl_call_graph_ref (request->graph),
                      .waits = hl_wait_list_new (request->graph, request->cancellable),
                      .splits = hl_split_time (request->graph, request->cancellable) };
  return result;
}

static void
show_waits (HlView *view, const HlViewRequest *request, gpointer data)
{
  HlWaitsView *self = HL_WAITS_VIEW (view);
  Result *result = data;
  g_autofree char *path =
      hl_describe_critical_path (result->waits->critical_ns, result->waits->guessed_ns);
  g_autofree char *path_markup = path ? g_markup_escape_text (path, -1) : NULL;
  g_autofree char *split =
      result->splits->len > 0
          ? hl_time_split_describe ((HlTimeSplit *) result->splits->data, "   ", TRUE)
          : g_strdup ("");
  g_autofree char *label = g_markup_escape_text (_ ("Working threads"), -1);
  g_autofree char *markup =
      g_strconcat (label, ":  ", split, path_markup ? "\n" : NULL, path_markup, NULL);

  g_clear_pointer (&self->result, free_result);
  self->result = result;
  self->unfolded = NULL;
  gtk_label_set_markup (self->summary, markup);
  list_rows (self);
}

static void
request_waits (HlView *view)
{
  static const HlViewWork work = { .work = find_waits,
                                   .show = show_waits,
                                   .free_result = free_result };

  hl_view_start_work (view, &work, 0);
}

static void
hl_waits_view_finalize (GObject *object)
{
  HlWaitsView *self = HL_WAITS_VIEW (object);

  g_clear_pointer (&self->result, free_result);
  g_array_unref (self->rows);

  G_OBJECT_CLASS (hl_waits_view_parent_class)->finalize (object);
}

static void
hl_waits_view_class_init (HlWaitsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_waits_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_waits;
  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-waits-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlWaitsView, summary);
  gtk_widget_class_bind_template_child (widget_class, HlWaitsView, table);
}

static void
hl_waits_view_init (HlWaitsView *self)
{
  const HlTableColumn columns[] = {
    { .id = COLUMN_PLACE,
      .title = _ ("Where"),
      .explanation = _ ("Your line that waits, and below it what it waits for. Click either to see "
                        "its source."),
      .flags = HL_COLUMN_PHRASE },
    { .id = COLUMN_KIND,
      .title = _ ("Wait"),
      .explanation = _ ("What kind of wait it is"),
      .width_chars = 11,
      .hide_order = 1 },
    { .id = COLUMN_SHARE,
      .title = _ ("Share"),
      .explanation = _ ("Of the time of all threads together"),
      .width_chars = 7,
      .flags = HL_COLUMN_FIGURE,
      .hide_order = 2 },
    { .id = COLUMN_TIME,
      .title = _ ("Total"),
      .explanation = _ ("Summed over the threads, so it can exceed the run"),
      .width_chars = 7,
      .flags = HL_COLUMN_FIGURE },
  };

  self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Waits"), get_cell, self);
  hl_table_set_columns (self->table, columns, G_N_ELEMENTS (columns));
  hl_table_activate_on_click (self->table);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_activated), self);
}

gboolean
hl_waits_view_suits (HlDocument *document)
{
  const HlProfile *profile = hl_document_get_graph (document)->profile;

  for (HlId i = 0; profile->sample_state && i < profile->n_samples; i++)
    if (hl_state_is_wait (profile->sample_state[i]))
      return TRUE;
  return FALSE;
}
