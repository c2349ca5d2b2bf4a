/* A worker finds both versions of the file and aligns their lines, which a table shows in pairs. */

#include "views/compare/hl-versions-view.h"

#include <glib/gi18n.h>

#include "analysis/compare/hl-alignment.h"
#include "analysis/graph/hl-lines.h"
#include "symbols/hl-source-finder.h"
#include "widgets/hl-table.h"

typedef struct
{
  GStrv text;     /* empty if there is no source */
  HlLines *lines; /* nullable */
  HlId file;
  guint32 hottest; /* the selected function's hottest line */
} Version;

typedef struct
{
  HlComparison *comparison;
  Version sides[2];
  GArray *rows; /* HlAlignedLine */
} Versions;

struct _HlVersionsView
{
  HlView parent_instance;

  HlTable *table;
  Versions *versions; /* nullable */
};

G_DEFINE_FINAL_TYPE (HlVersionsView, hl_versions_view, HL_TYPE_VIEW)

enum
{
  COLUMN_COST_BEFORE,
  COLUMN_TEXT_BEFORE,
  COLUMN_COST_AFTER,
  COLUMN_TEXT_AFTER,
};

static void
versions_free (gpointer data)
{
  Versions *versions = data;

  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    {
      g_strfreev (versions->sides[side].text);
      g_clear_pointer (&versions->sides[side].lines, hl_lines_free);
    }
  g_array_unref (versions->rows);
  hl_comparison_unref (versions->comparison);
  g_free (versions);
}

/* Returns NULL unless the text is the one that was profiled: costs must not stand beside the lines
 * of another version. */
static GStrv
load_text (const HlProfile *profile, HlId file, const char *folder)
{
  g_autoptr (HlSource) source = file != HL_NONE ? hl_source_find (profile, file, folder) : NULL;

  return source && !source->is_newer ? hl_source_dup_lines (source) : NULL;
}

static Version
load_version (const HlViewRequest *request, const HlCallGraph *graph, HlId function)
{
  HlId file = function == HL_NONE ? HL_NONE : graph->profile->functions[function].file;
  Version version = { .file = file, .text = load_text (graph->profile, file, request->folder) };
  g_autoptr (HlLines) own = NULL;
  const HlLine *hottest;

  if (!version.text)
    return (Version){ .text = g_new0 (char *, 1) };
  own = hl_lines_new (graph, function, file, request->cancellable);
  if (!own)
    return version;
  hottest = hl_lines_find_hottest (own, file);
  version.hottest = hottest ? hottest->line : graph->profile->functions[function].line;
  version.lines = hl_lines_new (graph, HL_NONE, file, request->cancellable);
  return version;
}

static gpointer
load_versions (const HlViewRequest *request)
{
  HlComparison *comparison = request->comparison;
  HlId function = request->selection.function;
  HlId row = comparison && function != HL_NONE ? comparison->row_of[HL_AFTER][function] : HL_NONE;
  Versions *versions;

  if (row == HL_NONE)
    return NULL;
  versions = g_new (Versions, 1);
  versions->comparison = hl_comparison_ref (comparison);
  for (HlSide side = HL_BEFORE; side <= HL_AFTER; side++)
    versions->sides[side] =
        load_version (request, comparison->graphs[side], comparison->rows[row].function[side]);
  versions->rows = hl_align_lines ((const char *const *) versions->sides[HL_BEFORE].text,
                                   (const char *const *) versions->sides[HL_AFTER].text);
  return versions;
}

static void
get_cell (gpointer owner, guint index, int column, HlTableCell *cell)
{
  const Versions *versions = HL_VERSIONS_VIEW (owner)->versions;
  const HlAlignedLine *row = &g_array_index (versions->rows, HlAlignedLine, index);
  HlCallGraph *const *graphs = versions->comparison->graphs;
  HlSide side = column <= COLUMN_TEXT_BEFORE ? HL_BEFORE : HL_AFTER;
  const char *edit_marker = side == HL_BEFORE ? "−" : "+";
  const Version *version = &versions->sides[side];
  const HlLine *line;

  if (row->line[side] < 0)
    return;
  if (column == COLUMN_TEXT_BEFORE || column == COLUMN_TEXT_AFTER)
    {
      cell->text = g_strdelimit (g_strdup (version->text[row->line[side]]), "\t", ' ');
      cell->detail = g_strdup_printf ("%d: %s", row->line[side] + 1, cell->text);
      cell->marker = row->is_same ? " " : edit_marker;
      cell->tone = row->is_same ? HL_TONE_PLAIN : HL_TONE_ACCENT;
      return;
    }
  line = hl_lines_find (version->lines, version->file, row->line[side] + 1);
  if (line && line->total != 0)
    {
      hl_table_cell_set_amount (cell, graphs[side]->unit, line->total, line->is_estimated);
      cell->bar =
          (double) line->total / MAX (1, MAX (graphs[HL_BEFORE]->total, graphs[HL_AFTER]->total));
    }
}

static void
set_columns (HlVersionsView *self, gboolean has_before, gboolean has_after)
{
  const char *absence = _ ("Only a stored run keeps its source as it was");
  const HlTableColumn columns[] = {
    {
        .id = COLUMN_COST_BEFORE,
        .title = "",
        .explanation = _ ("The line’s cost before, with its calls"),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
    {
        .id = COLUMN_TEXT_BEFORE,
        .title = has_before ? _ ("Before") : _ ("Before: no source"),
        .explanation = has_before ? NULL : absence,
        .flags = HL_COLUMN_MONOSPACE,
    },
    {
        .id = COLUMN_COST_AFTER,
        .title = "",
        .explanation = _ ("The line’s cost now, with its calls"),
        .width_chars = 7,
        .flags = HL_COLUMN_FIGURE,
    },
    { .id = COLUMN_TEXT_AFTER,
      .title = has_after ? _ ("After") : _ ("After: no source"),
      .explanation = has_after ? NULL : absence,
      .flags = HL_COLUMN_MONOSPACE },
  };

  hl_table_set_columns (self->table, columns, G_N_ELEMENTS (columns));
}

static void
show_versions (HlView *view, const HlViewRequest *request, gpointer result)
{
  HlVersionsView *self = HL_VERSIONS_VIEW (view);
  Versions *versions = result;

  g_clear_pointer (&self->versions, versions_free);
  self->versions = versions;
  /* A list that is emptied in between cannot be scrolled until it has been laid out again. */
  hl_table_set_n_rows (self->table, versions ? versions->rows->len : 0);
  set_columns (self, versions && versions->sides[HL_BEFORE].lines,
               versions && versions->sides[HL_AFTER].lines);
  for (guint i = 0; versions && i < versions->rows->len; i++)
    if (g_array_index (versions->rows, HlAlignedLine, i).line[HL_AFTER] + 1
        == (int) MAX (1, versions->sides[HL_AFTER].hottest))
      hl_table_select (self->table, i, TRUE);
}

static void
request_versions (HlView *view)
{
  static const HlViewWork work = { .work = load_versions,
                                   .show = show_versions,
                                   .free_result = versions_free };

  hl_view_start_work (view, &work, 0);
}

static void
hl_versions_view_finalize (GObject *object)
{
  g_clear_pointer (&HL_VERSIONS_VIEW (object)->versions, versions_free);

  G_OBJECT_CLASS (hl_versions_view_parent_class)->finalize (object);
}

static void
hl_versions_view_class_init (HlVersionsViewClass *klass)
{
  HlViewClass *view_class = HL_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hl_versions_view_finalize;
  view_class->graph_changed = request_versions;
  view_class->comparison_changed = request_versions;
  view_class->selection_changed = request_versions;
}

static void
hl_versions_view_init (HlVersionsView *self)
{
  self->table = g_object_new (HL_TYPE_TABLE, NULL);
  hl_table_set_source (self->table, _ ("Source before and after"), get_cell, self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->table));
}
