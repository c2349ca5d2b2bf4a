/* Turns the figures of a profile into the plain cells that the table widget takes. */

#include "views/hl-profile-cells.h"

#include "analysis/query/hl-name-parts.h"
#include "present/hl-change-words.h"
#include "present/hl-palette.h"
#include "present/hl-present.h"

void
hl_fill_function_cell (HlTableCell *cell, const HlCallGraph *graph, HlId function)
{
  const char *name;
  HlColor color;

  g_return_if_fail (cell != NULL);
  g_return_if_fail (function < graph->profile->n_functions);

  name = graph->profile->functions[function].name;
  color = hl_palette_get_color (graph, function);
  cell->text = hl_dup_short_name (graph->profile, function);
  cell->detail = g_strdup (name);
  cell->exact = g_strdup (name);
  cell->swatch = hl_color_to_rgba (color);
}

void
hl_fill_share_cell (HlTableCell *cell, const HlCallGraph *graph, gint64 cost, gboolean is_estimated)
{
  g_return_if_fail (cell != NULL);
  g_return_if_fail (graph != NULL);

  if (cost == HL_UNKNOWN)
    return;
  cell->text = hl_present_share (cost, graph->magnitude, is_estimated);
  cell->detail = hl_present_cost (cost, graph->unit, is_estimated);
  cell->exact = hl_present_share (cost, graph->magnitude, FALSE);
  cell->bar = graph->magnitude > 0 ? (double) ABS (cost) / graph->magnitude : 0;
}

void
hl_fill_change_cell (HlTableCell *cell, const HlComparison *comparison, const HlChange *change)
{
  HlUnit unit;

  g_return_if_fail (cell != NULL);
  g_return_if_fail (comparison != NULL && change != NULL);

  unit = comparison->graphs[HL_AFTER]->unit;
  cell->text = hl_present_difference (change->after - change->before, unit);
  cell->detail = hl_change_describe (change, comparison->counted, unit);
  cell->exact = g_strdup_printf ("%.0f", change->after - change->before);
  if (change->verdict == HL_VERDICT_FASTER)
    cell->tone = HL_TONE_GOOD;
  else if (change->verdict == HL_VERDICT_SLOWER)
    cell->tone = HL_TONE_BAD;
  else
    cell->tone = HL_TONE_DIM;
}
