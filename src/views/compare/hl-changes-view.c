/* The table's rows are those of the document's comparison, in the same order. */

#include "views/compare/hl-changes-view.h"

#include <glib/gi18n.h>

#include "present/hl-change-words.h"
#include "present/hl-figure-words.h"
#include "present/hl-present.h"
#include "views/hl-profile-cells.h"

struct _HlChangesView
{
  HlView parent_instance;

  GtkLabel *heading;
  HlTable *table;
  HlComparison *comparison; /* nullable */
};

G_DEFINE_FINAL_TYPE (HlChangesView, hl_changes_view, HL_TYPE_VIEW)

enum
{
  COLUMN_NAME,
  COLUMN_SELF_BEFORE,
  COLUMN_SELF_AFTER,
  COLUMN_SELF_CHANGE,
  COLUMN_SELF_VERDICT,
  COLUMN_TOTAL_BEFORE,
  COLUMN_TOTAL_AFTER,
  COLUMN_TOTAL_CHANGE,
  COLUMN_TOTAL_VERDICT,
};

static void
fill_mean_cell (HlTableCell *cell, HlUnit unit, double mean, gboolean is_estimated)
{
  hl_table_cell_set_amount (cell, unit, isnan (mean) ? HL_UNKNOWN : llround (mean), is_estimated);
}

static void
fill_verdict_cell (HlTableCell *cell, const HlComparison *comparison, const HlChange *change)
{
  hl_fill_change_cell (cell, comparison, change);
  g_clear_pointer (&cell->exact, g_free);
  g_free (cell->text);
  cell->text = hl_change_summarise (change, comparison->counted);
}

static void
fill_total_change_cell (HlTableCell *cell,
                        const HlComparison *comparison,
                        const HlFunctionChange *row)
{
  double difference = hl_change_get_difference (&row->total);

  if (hl_function_change_has_total_verdict (row))
    hl_fill_change_cell (cell, comparison, &row->total);
  else if (!isnan (difference))
    {
      cell->text = hl_comparison_present_total_change (comparison, row);
      cell->detail = g_strdup (_ ("An estimate, which gets no verdict"));
      cell->exact = g_strdup_printf ("%.0f", difference);
      cell->tone = HL_TONE_DIM;
    }
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  const HlComparison *comparison = HL_CHANGES_VIEW (owner)->comparison;
  const HlFunctionChange *row = &comparison->rows[index];
  HlSide side = hl_function_change_get_side (row);
  HlUnit unit = comparison->graphs[side]->unit;

  switch (column)
    {
    case COLUMN_SELF_BEFORE:
      fill_mean_cell (cell, unit, row->change.before, FALSE);
      break;
    case COLUMN_SELF_AFTER:
      fill_mean_cell (cell, unit, row->change.after, FALSE);
      break;
    case COLUMN_SELF_CHANGE:
      hl_fill_change_cell (cell, comparison, &row->change);
      break;
    case COLUMN_SELF_VERDICT:
      fill_verdict_cell (cell, comparison, &row->change);
      break;
    case COLUMN_TOTAL_BEFORE:
      fill_mean_cell (cell, unit, row->total.before, row->is_total_estimated);
      break;
    case COLUMN_TOTAL_AFTER:
      fill_mean_cell (cell, unit, row->total.after, row->is_total_estimated);
      break;
    case COLUMN_TOTAL_CHANGE:
      fill_total_change_cell (cell, comparison, row);
      break;
    case COLUMN_TOTAL_VERDICT:
      if (hl_function_change_has_total_verdict (row))
        fill_verdict_cell (cell, comparison, &row->total);
      break;
    default:
      hl_fill_function_cell (cell, comparison->graphs[side], row->function[side]);
      break;
    }
}

static void
show_selection (HlView *view)
{
  HlChangesView *self = HL_CHANGES_VIEW (view);
  HlId function = hl_document_get_selection (hl_view_get_document (view))->function;

  if (self->comparison && function != HL_NONE)
    hl_table_select (self->table, self->comparison->row_of[HL_AFTER][function], TRUE);
}

static void
show_changes (HlView *view)
{
  HlChangesView *self = HL_CHANGES_VIEW (view);
  HlComparison *comparison = hl_document_get_comparison (hl_view_get_document (view));
  g_autoptr (HlComparison) old = self->comparison;
  g_autofree char *heading =
      comparison ? hl_present_function_costs (comparison->graphs[HL_AFTER]) : NULL;

  gtk_label_set_text (self->heading, heading ? heading : "");
  self->comparison = comparison ? hl_comparison_ref (comparison) : NULL;
  hl_table_set_n_rows (self->table, comparison ? comparison->n_rows : 0);
  show_selection (view);
}

static void
on_row_selected (HlChangesView *self, guint row)
{
  HlId function = self->comparison->rows[row].function[HL_AFTER];

  if (function != HL_NONE)
    hl_document_select (hl_view_get_document (HL_VIEW (self)), function);
}

static void
hl_changes_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_CHANGES_VIEW (object)->comparison, hl_comparison_unref);

  G_OBJECT_CLASS (hl_changes_view_parent_class)->finalize (object);
}

static void
hl_changes_view_class_init (HlChangesViewClass *klass)
{
  HlViewClass *view_class = HL_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_changes_view_finalize;
  view_class->graph_changed = show_changes;
  view_class->comparison_changed = show_changes;
  view_class->selection_changed = show_selection;
}

static void
hl_changes_view_init (HlChangesView *self)
{
  const HlTableColumn columns[] = {
    { .id = COLUMN_NAME,
      .title = _ ("Function"),
      .explanation = _ ("Functions that are gone are listed too") },
    {
        .id = COLUMN_SELF_BEFORE,
        .title = _ ("Self Before"),
        .explanation = _ ("Its own cost in the baseline, averaged over the repeats"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 2,
    },
    {
        .id = COLUMN_SELF_AFTER,
        .title = _ ("Self After"),
        .explanation = _ ("Its own cost now, averaged over the repeats"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 3,
    },
    {
        .id = COLUMN_SELF_CHANGE,
        .title = _ ("Self Change"),
        .explanation = _ ("The difference in its own cost; grey if it may be noise"),
        .width_chars = 9,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_SELF_VERDICT,
        .title = _ ("Self Verdict"),
        .explanation =
            _ ("Whether the change is beyond noise, allowing for the number of functions"),
        .width_chars = 15,
        .hide_order = 6,
    },
    {
        .id = COLUMN_TOTAL_BEFORE,
        .title = _ ("Total Before"),
        .explanation = _ ("Its cost in the baseline, with all that it calls"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 4,
    },
    {
        .id = COLUMN_TOTAL_AFTER,
        .title = _ ("Total After"),
        .explanation = _ ("Its cost now, with all that it calls"),
        .width_chars = 8,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 5,
    },
    {
        .id = COLUMN_TOTAL_CHANGE,
        .title = _ ("Total Change"),
        .explanation = _ ("The difference with all that it calls; grey if it may be noise"),
        .width_chars = 9,
        .flags = HL_COLUMN_FIGURE,
        .hide_order = 1,
    },
    {
        .id = COLUMN_TOTAL_VERDICT,
        .title = _ ("Total Verdict"),
        .explanation =
            _ ("Whether the change is beyond noise, allowing for the number of functions"),
        .width_chars = 15,
        .hide_order = 6,
    },
  };
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->heading =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, "margin-start",
                    2 * HL_TABLE_PADDING_PX, "margin-top", HL_TABLE_PADDING_PX, "css-classes",
                    (const char *[]){ "caption", "dim-label", NULL }, NULL);
  self->table = g_object_new (HL_TYPE_TABLE, "vexpand", TRUE, NULL);
  hl_table_set_source (self->table, _ ("Changes"), get_cell, self);
  hl_table_set_columns (self->table, columns, G_N_ELEMENTS (columns));
  g_signal_connect_swapped (self->table, "row-selected", G_CALLBACK (on_row_selected), self);
  gtk_box_append (box, GTK_WIDGET (self->heading));
  gtk_box_append (box, GTK_WIDGET (self->table));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (box));
}
