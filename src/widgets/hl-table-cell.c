#include "widgets/hl-table-private.h"

#include "present/hl-palette.h"
#include "present/hl-present.h"

void
hl_table_cell_clear (HlTableCell *cell)
{
  g_free (cell->text);
  g_free (cell->detail);
  g_free (cell->exact);
}

void
hl_table_cell_set_function (HlTableCell *cell, const HlCallGraph *graph, HlId function)
{
  const char *name = graph->profile->functions[function].name;
  HlColor color = hl_palette_get_color (graph, function);

  cell->text = hl_present_function (graph->profile, function);
  cell->detail = g_strdup (name);
  cell->exact = g_strdup (name);
  cell->swatch = (GdkRGBA){ color.red, color.green, color.blue, 1 };
}

void
hl_table_cell_set_share (HlTableCell *cell,
                         const HlCallGraph *graph,
                         gint64 cost,
                         gboolean is_estimated)
{
  if (cost == HL_UNKNOWN)
    return;
  cell->text = hl_present_share (cost, graph->magnitude, is_estimated);
  cell->detail = hl_present_cost (cost, graph->unit, is_estimated);
  cell->exact = hl_present_share (cost, graph->magnitude, FALSE);
  cell->bar = graph->magnitude > 0 ? (double) ABS (cost) / graph->magnitude : 0;
}

void
hl_table_cell_set_amount (HlTableCell *cell, HlUnit unit, gint64 cost, gboolean is_estimated)
{
  if (cost == HL_UNKNOWN)
    return;
  cell->text = hl_present_brief (cost, unit, is_estimated);
  cell->detail = hl_present_cost (cost, unit, is_estimated);
  cell->exact = g_strdup_printf ("%" G_GINT64_FORMAT, cost);
}

void
hl_table_cell_set_change (HlTableCell *cell,
                          const HlComparison *comparison,
                          const HlFunctionChange *row)
{
  const HlChange *change = &row->change;
  HlUnit unit = comparison->graphs[HL_AFTER]->unit;

  cell->text = hl_present_difference (change->after - change->before, unit);
  cell->detail = hl_change_describe (change, comparison->counted, unit);
  cell->exact = g_strdup_printf ("%.0f", change->after - change->before);
  cell->tone = change->verdict == HL_VERDICT_FASTER   ? HL_TONE_GOOD
               : change->verdict == HL_VERDICT_SLOWER ? HL_TONE_BAD
                                                      : HL_TONE_DIM;
}
