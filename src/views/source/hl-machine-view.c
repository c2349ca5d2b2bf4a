/* A worker disassembles the selected function. Selecting an instruction selects its line in the
 * document, and the other way round. */

#include "config.h"

#include "views/source/hl-machine-view.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-code-words.h"
#include "present/hl-present.h"
#include "symbols/hl-source-finder.h"
#include "views/hl-profile-cells.h"
#include "views/source/hl-jump-arrows.h"

typedef struct
{
  HlListing *listing; /* NULL if there is none, and `failure` says why */
  GError *failure;
  HlJumpArrows *arrows;
  GStrv source; /* the lines of the function's own file; nullable */
  guint n_source_lines;
} Content;

struct _HlMachineView
{
  HlView parent_instance;

  GtkStack *stack;
  AdwStatusPage *absence;
  GtkLabel *place;
  GtkLabel *caveat;
  HlTable *table;

  Content *content;
  gboolean
      is_selecting; /* this view is changing the document's selection, and must not follow it */
};

G_DEFINE_FINAL_TYPE (HlMachineView, hl_machine_view, HL_TYPE_VIEW)

enum
{
  COLUMN_COST,
  COLUMN_RUNS,
  COLUMN_LINE,
  COLUMN_ADDRESS,
  COLUMN_ARROWS,
  COLUMN_TEXT,
};

static void
content_free (gpointer data)
{
  Content *content = data;

  g_clear_pointer (&content->listing, hl_listing_free);
  g_clear_error (&content->failure);
  g_free (content->arrows);
  g_strfreev (content->source);
  g_free (content);
}

/* As in "sum.c:12   total += x[i];". */
static char *
describe_place (const Content *content, const HlListingRow *row)
{
  const HlProfile *profile = content->listing->graph->profile;
  gboolean has_text = row->file == profile->functions[content->listing->function].file
                      && row->line <= content->n_source_lines;
  g_autofree char *name = NULL;

  if (row->file == HL_NONE || row->line == 0)
    return NULL;
  name = g_path_get_basename (profile->files[row->file]);
  return g_strdup_printf ("%s:%u   %s", name, row->line,
                          has_text ? content->source[row->line - 1] : "");
}

static void
draw_arrows (gpointer owner, guint row, GtkSnapshot *snapshot, const graphene_rect_t *box)
{
  hl_jump_arrows_draw (&HL_MACHINE_VIEW (owner)->content->arrows[row], owner, snapshot, box);
}

static gboolean
is_selected_line (HlMachineView *self, HlId row)
{
  HlDocument *document = hl_view_get_document (HL_VIEW (self));
  const HlSelection *selection = hl_document_get_selection (document);

  return self->content->listing->graph == hl_document_get_graph (document)
         && hl_listing_row_has_line (self->content->listing, row, selection->file, selection->line);
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  HlMachineView *self = owner;
  const HlListing *listing = self->content->listing;
  const HlListingRow *row = &listing->rows[index];

  if (column == COLUMN_COST && row->total != 0)
    hl_fill_share_cell (cell, listing->graph, row->total, FALSE);
  else if (column == COLUMN_RUNS && row->executions != 0)
    hl_table_cell_set_amount (cell, HL_UNIT_COUNT, row->executions, FALSE);
  else if (column == COLUMN_LINE && row->line != 0)
    {
      cell->text = g_strdup_printf ("%u", row->line);
      cell->detail = describe_place (self->content, row);
      cell->tone = is_selected_line (self, index) ? HL_TONE_ACCENT : HL_TONE_DIM;
    }
  else if (column == COLUMN_ADDRESS)
    {
      cell->text = g_strdup_printf ("%" G_GINT64_MODIFIER "x", row->instruction->address);
      cell->detail = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", row->piece->symbol,
                                      row->instruction->address - row->piece->start);
      cell->tone = HL_TONE_DIM;
    }
  else if (column == COLUMN_ARROWS)
    cell->draw = draw_arrows;
  else if (column == COLUMN_TEXT)
    {
      cell->text = hl_listing_present_row (listing, index, TRUE);
      cell->detail = hl_listing_present_row (listing, index, FALSE);
      if (is_selected_line (self, index))
        cell->tone = HL_TONE_ACCENT;
      else if (row->instruction->work == HL_WORK_PADDING)
        cell->tone = HL_TONE_DIM;
    }
}

static void
set_columns (HlMachineView *self, const HlListing *listing)
{
  int n_digits = (g_bit_storage (listing->rows[listing->n_rows - 1].instruction->address) + 3) / 4;
  gboolean has_executions = listing->rows[0].executions != HL_UNKNOWN;
  const HlTableColumn columns[] = {
    {
        .id = COLUMN_COST,
        .title = _ ("Total"),
        .explanation = _ ("The share of the whole that is spent in this instruction and in what it "
                          "calls. A sample "
                          "often lands just after the instruction that was slow."),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_LINE,
        .title = _ ("Line"),
        .explanation =
            _ ("The line of the source. The instructions of the selected line are coloured."),
        .width_chars = 4,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_ADDRESS,
        .title = C_ ("address", "At"),
        .explanation = _ ("The instruction’s address in its binary, in hexadecimal"),
        .width_chars = n_digits + 1,
        .flags = HL_COLUMN_FIGURE | HL_COLUMN_MONOSPACE,
        .hide_order = 2,
    },
    { .id = COLUMN_ARROWS,
      .title = _ ("Jumps"),
      .explanation = _ ("Where jumps go. Coloured arrows go back, as those of loops do."),
      .width_chars = 4 },
    { .id = COLUMN_TEXT,
      .title = _ ("Instruction"),
      .explanation = _ ("What the processor does. Double-click a jump to follow it."),
      .flags = HL_COLUMN_MONOSPACE },
    {
        .id = COLUMN_RUNS,
        .title = C_ ("executions of an instruction", "Runs"),
        .explanation = _ ("How often the instruction ran"),
        .width_chars = 6,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 1,
    },
  };

  /* The last column needs counts of executions, which few profiles have. */
  hl_table_set_columns (self->table, columns,
                        has_executions ? G_N_ELEMENTS (columns) : G_N_ELEMENTS (columns) - 1);
}

static void
show_place (HlMachineView *self, HlId row)
{
  const HlListing *listing = self->content->listing;
  g_autofree char *place = describe_place (self->content, &listing->rows[row]);
  g_autofree char *name = hl_dup_short_name (listing->graph->profile, listing->function);

  gtk_label_set_text (self->place, place ? place : name);
  /* The selected line's instructions are coloured, and that line may have changed. */
  hl_table_refresh (self->table);
}

/* Goes to the costliest instruction of the selected line, or else of the function. */
static void
reveal_selection (HlMachineView *self)
{
  const HlListing *listing = self->content->listing;
  gboolean best_is_selected = FALSE;
  HlId best = 0;

  for (HlId row = 0; row < listing->n_rows; row++)
    {
      gboolean is_selected = is_selected_line (self, row);

      if (best_is_selected && !is_selected)
        continue;
      if (is_selected != best_is_selected || listing->rows[row].total > listing->rows[best].total)
        {
          best = row;
          best_is_selected = is_selected;
        }
    }
  hl_table_select (self->table, best, TRUE);
  show_place (self, best);
}

static gpointer
make_listing (const HlViewRequest *request)
{
  Content *content = g_new0 (Content, 1);
  const HlProfile *profile = request->graph->profile;
  HlId function = request->selection.function;
  g_autoptr (HlSource) source = NULL;

  if (function == HL_NONE)
    return content;
  content->listing =
      hl_listing_new (request->graph, function, request->cancellable, &content->failure);
  if (!content->listing)
    return content;
  content->arrows = hl_jump_arrows_new (content->listing);
  if (profile->functions[function].file != HL_NONE)
    source = hl_source_find (profile, profile->functions[function].file, request->folder);
  content->source = source && !source->is_newer ? hl_source_dup_lines (source) : NULL;
  content->n_source_lines = content->source ? g_strv_length (content->source) : 0;
  for (guint i = 0; i < content->n_source_lines; i++)
    g_strchug (content->source[i]);
  return content;
}

static void
show_listing (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlMachineView *self = HL_MACHINE_VIEW (view);
  Content *content = result;
  g_autofree char *why = g_markup_escape_text (
      content->failure ? content->failure->message : _ ("Select a function"), -1);
  g_autofree char *caveat = content->listing ? hl_listing_dup_caveat (content->listing) : NULL;

  hl_table_set_n_rows (self->table, 0);
  g_clear_pointer (&self->content, content_free);
  self->content = content;
  adw_status_page_set_description (self->absence, why);
  gtk_stack_set_visible_child_name (self->stack, content->listing ? "code" : "absence");
  if (!content->listing)
    return;
  gtk_label_set_text (self->caveat, caveat);
  gtk_widget_set_visible (GTK_WIDGET (self->caveat), caveat != NULL);
  set_columns (self, content->listing);
  hl_table_set_n_rows (self->table, content->listing->n_rows);
  reveal_selection (self);
}

static void
request_listing (HlView *view)
{
  static const HlViewWork work = { .work = make_listing,
                                   .show = show_listing,
                                   .free_result = content_free };
  HlMachineView *self = HL_MACHINE_VIEW (view);
  HlDocument *document = hl_view_get_document (view);
  const HlListing *listing = self->content ? self->content->listing : NULL;

  if (!listing || hl_view_is_busy (view) || listing->graph != hl_document_get_graph (document)
      || listing->function != hl_document_get_selection (document)->function)
    hl_view_start_work (view, &work, 0);
  else if (!self->is_selecting)
    reveal_selection (self);
}

static void
on_row_selected (HlMachineView *self, guint index)
{
  const HlListing *listing = self->content->listing;
  const HlListingRow *row = &listing->rows[index];

  if (hl_view_is_busy (HL_VIEW (self)))
    return;
  self->is_selecting = TRUE;
  if (row->file != HL_NONE && row->line != 0)
    hl_document_select_line (hl_view_get_document (HL_VIEW (self)), listing->function, row->file,
                             row->line);
  self->is_selecting = FALSE;
  show_place (self, index);
}

static void
on_row_activated (HlMachineView *self, guint index)
{
  HlId target = self->content->listing->rows[index].target;

  if (target == HL_NONE)
    return;
  hl_table_select (self->table, target, TRUE);
  on_row_selected (self, target);
}

static void
hl_machine_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_MACHINE_VIEW (object)->content, content_free);

  G_OBJECT_CLASS (hl_machine_view_parent_class)->finalize (object);
}

static void
hl_machine_view_class_init (HlMachineViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_machine_view_finalize;
  HL_VIEW_CLASS (klass)->graph_changed = request_listing;
  HL_VIEW_CLASS (klass)->selection_changed = request_listing;

  g_type_ensure (HL_TYPE_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HL_RESOURCE_PATH "/hl-machine-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HlMachineView, stack);
  gtk_widget_class_bind_template_child (widget_class, HlMachineView, absence);
  gtk_widget_class_bind_template_child (widget_class, HlMachineView, place);
  gtk_widget_class_bind_template_child (widget_class, HlMachineView, caveat);
  gtk_widget_class_bind_template_child (widget_class, HlMachineView, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
hl_machine_view_init (HlMachineView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hl_table_set_source (self->table, _ ("Machine code"), get_cell, self);
}
