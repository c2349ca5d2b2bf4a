/* A worker makes the report on the selected function. Selecting a loop selects its line in the
 * document, and the other way round. */

#include "config.h"

#include "views/source/hl-loops-view.h"

#include <glib/gi18n.h>

#include "present/hl-code-words.h"
#include "present/hl-present.h"
#include "run/loops/hl-loop-report.h"
#include "views/hl-profile-cells.h"

typedef struct
{
  HlLoopReport *report; /* NULL if there is none, and `failure` says why */
  GError *failure;
} Content;

struct _HlLoopsView
{
  HlView parent_instance;

  GtkStack *stack;
  AdwStatusPage *absence;
  GtkLabel *caveat;
  HlTable *table;
  GtkGrid *facts;

  Content *content;
  gboolean
      is_selecting; /* this view is changing the document's selection, and must not follow it */
};

G_DEFINE_FINAL_TYPE (HlLoopsView, hl_loops_view, HL_TYPE_VIEW)

enum
{
  COLUMN_LINES,
  COLUMN_SELF,
  COLUMN_TOTAL,
  COLUMN_WIDTH,
  COLUMN_TRIPS,
};

static void
content_free (gpointer data)
{
  Content *content = data;

  g_clear_pointer (&content->report, hl_loop_report_free);
  g_clear_error (&content->failure);
  g_free (content);
}

static char *
name_loop (const HlListing *listing, const HlLoop *loop)
{
  g_autofree char *lines = hl_loop_present_lines (loop);
  g_autofree char *file = *lines ? g_path_get_basename (loop->path ? loop->path : "?") : NULL;
  const char *copy = hl_loop_copy_to_string (loop->copy);
  GString *name = g_string_new (NULL);

  if (file)
    g_string_printf (name, "%s:%s", file, lines);
  else
    g_string_printf (name, _ ("At %llx"),
                     (unsigned long long) listing->rows[loop->first_row].instruction->address);
  if (copy)
    g_string_append_printf (name, ", %s", _ (copy));
  return g_string_free (name, FALSE);
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  const HlLoopReport *report = HL_LOOPS_VIEW (owner)->content->report;
  const HlLoop *loop = &report->loops->loops[index];

  if (column == COLUMN_LINES)
    {
      cell->text = name_loop (report->listing, loop);
      cell->detail = g_strdup (cell->text);
      cell->indent = loop->depth;
      cell->tone = loop->total == 0 ? HL_TONE_DIM : HL_TONE_PLAIN;
    }
  else if (column == COLUMN_WIDTH)
    {
      cell->text = hl_loop_present_width (loop);
      cell->tone = loop->vector_bits ? HL_TONE_GOOD : HL_TONE_DIM;
    }
  else if (column == COLUMN_TRIPS)
    cell->text = hl_present_mean (hl_loop_get_trips (loop), HL_UNIT_COUNT, FALSE);
  else
    hl_fill_share_cell (cell, report->listing->graph,
                        column == COLUMN_SELF ? loop->self : loop->total, FALSE);
}

static void
set_columns (HlLoopsView *self, const HlListing *listing)
{
  gboolean has_executions = listing->rows[0].executions != HL_UNKNOWN;
  const HlTableColumn columns[] = {
    {
        .id = COLUMN_LINES,
        .title = _ ("Loop"),
        .explanation = _ (
            "Its lines; inner loops are indented. A compiler may make several loops of one: a main "
            "copy, a remainder for the iterations left over, and alternatives for special cases."),
    },
    {
        .id = COLUMN_SELF,
        .title = _ ("Self"),
        .explanation = _ (
            "The share of the whole that is spent in the loop’s instructions, those of inner loops "
            "too"),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_TOTAL,
        .title = _ ("Total"),
        .explanation = _ ("The same, with the functions that the loop calls"),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 1,
    },
    {
        .id = COLUMN_WIDTH,
        .title = _ ("Vectors"),
        .explanation = _ ("The width of the vectors that it works on. A scalar loop handles one "
                          "value at a time."),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_TRIPS,
        .title = _ ("Trips"),
        .explanation =
            _ ("How often the machine code went round, on average, each time that the loop ran"),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
  };

  /* The last column needs counts of executions, which few profiles have. */
  hl_table_set_columns (self->table, columns,
                        has_executions ? G_N_ELEMENTS (columns) : G_N_ELEMENTS (columns) - 1);
}

static void
show_facts (HlLoopsView *self, HlId loop)
{
  g_autoptr (GArray) facts = hl_loop_report_describe (self->content->report, loop);

  while (gtk_widget_get_first_child (GTK_WIDGET (self->facts)))
    gtk_grid_remove_row (self->facts, 0);
  for (guint i = 0; i < facts->len; i++)
    {
      const HlLoopFact *fact = &g_array_index (facts, HlLoopFact, i);
      GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", fact->title, "xalign", 1.0,
                                       "yalign", 0.0, "tooltip-text", fact->explanation, NULL);
      GtkWidget *text = g_object_new (GTK_TYPE_LABEL, "label", fact->text, "xalign", 0.0, "hexpand",
                                      TRUE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                      "selectable", TRUE, "tooltip-text", fact->explanation, NULL);

      gtk_widget_add_css_class (title, "dim-label");
      gtk_grid_attach (self->facts, title, 0, i, 1, 1);
      gtk_grid_attach (self->facts, text, 1, i, 1, 1);
    }
}

/* How well a loop fits the selected line: 2 if that is its own line, 1 if the line is inside it. */
static int
rank_loop (const HlLoopReport *report, const HlLoop *loop, const HlSelection *selection)
{
  if (selection->file == HL_NONE || selection->line < loop->first_line
      || selection->line > loop->last_line
      || hl_listing_find_file (report->listing, loop->path) != selection->file)
    return 0;
  return selection->line == loop->line ? 2 : 1;
}

static void
reveal_selection (HlLoopsView *self)
{
  const HlSelection *selection = hl_document_get_selection (hl_view_get_document (HL_VIEW (self)));
  const HlLoopReport *report = self->content->report;
  const HlLoop *loops = report->loops->loops;
  int best_rank = -1;
  HlId best = 0;

  for (HlId i = 0; i < report->loops->n_loops; i++)
    {
      int rank = rank_loop (report, &loops[i], selection);
      /* An inner loop is of more interest than the loop around it, if it has most of the cost. */
      gint64 to_beat = loops[i].parent == best ? loops[best].total / 2 : loops[best].total;

      if (rank > best_rank || (rank == best_rank && loops[i].total > to_beat))
        {
          best = i;
          best_rank = rank;
        }
    }
  hl_table_select (self->table, best, TRUE);
  show_facts (self, best);
}

static gpointer
make_report (const HlViewRequest *request)
{
  Content *content = g_new0 (Content, 1);

  if (request->selection.function != HL_NONE)
    content->report = hl_loop_report_new (request->graph, request->selection.function,
                                          request->folder, request->cancellable, &content->failure);
  return content;
}

static const char *
explain_absence (const Content *content)
{
  if (content->failure)
    return content->failure->message;
  if (content->report)
    return _ ("The machine code of this function has none");
  return _ ("Select a function");
}

static void
show_report (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlLoopsView *self = HL_LOOPS_VIEW (view);
  Content *content = result;
  const HlLoopReport *report = content->report;
  gboolean has_loops = report && report->loops->n_loops > 0;
  g_autofree char *why = g_markup_escape_text (explain_absence (content), -1);
  g_autofree char *caveat = has_loops ? hl_listing_dup_caveat (report->listing) : NULL;

  hl_table_set_n_rows (self->table, 0);
  g_clear_pointer (&self->content, content_free);
  self->content = content;
  adw_status_page_set_description (self->absence, why);
  gtk_stack_set_visible_child_name (self->stack, has_loops ? "loops" : "absence");
  if (!has_loops)
    return;
  gtk_label_set_text (self->caveat, caveat);
  gtk_widget_set_visible (GTK_WIDGET (self->caveat), caveat != NULL);
  set_columns (self, report->listing);
  hl_table_set_n_rows (self->table, report->loops->n_loops);
  reveal_selection (self);
}

static void
request_report (HlView *view)
{
  static const HlViewWork work = { .work = make_report,
                                   .show = show_report,
                                   .free_result = content_free };
  HlLoopsView *self = HL_LOOPS_VIEW (view);
  HlDocument *document = hl_view_get_document (view);
  const HlLoopReport *report = self->content ? self->content->report : NULL;

  if (!report || hl_view_is_busy (view)
      || report->listing->graph != hl_document_get_graph (document)
      || report->listing->function != hl_document_get_selection (document)->function)
    hl_view_start_work (view, &work, 0);
  else if (!self->is_selecting && report->loops->n_loops > 0)
    reveal_selection (self);
}

static void
on_row_selected (HlLoopsView *self, guint index)
{
  const HlLoopReport *report = self->content->report;
  const HlListingRow *row = &report->listing->rows[report->loops->loops[index].closing_row];

  show_facts (self, index);
  if (hl_view_is_busy (HL_VIEW (self)) || row->file == HL_NONE || row->line == 0)
    return;
  self->is_selecting = TRUE;
  hl_document_select_line (hl_view_get_document (HL_VIEW (self)), report->listing->function,
                           row->file, row->line);
  self->is_selecting = FALSE;
}

static void
hl_loops_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_LOOPS_VIEW (object)->content, content_free);

  G_OBJECT_CLASS (hl_loops_view_parent_class)->finalize (object);
}

static void
hl_loops_view_class_init (HlLoopsViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_loops_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_report;
  HL_VIEW_CLASS (klass)->selection_changed = request_report;

  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class, HL_RESOURCE_PATH "/hl-loops-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlLoopsView, stack);
  gtk_widget_class_bind_template_child (widget_class, HlLoopsView, absence);
  gtk_widget_class_bind_template_child (widget_class, HlLoopsView, caveat);
  gtk_widget_class_bind_template_child (widget_class, HlLoopsView, table);
  gtk_widget_class_bind_template_child (widget_class, HlLoopsView, facts);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
}

static void
hl_loops_view_init (HlLoopsView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Loops"), get_cell, self);
}
