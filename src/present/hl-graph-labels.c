/* Labels give shares for functions, and costs and counts for the calls between them. */

#include "present/hl-graph-labels.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/hl-present.h"

#define MAX_NAME_CHARACTERS 40

char *
hl_neighbourhood_dup_function_label (const HlNeighbourhood *self, guint position)
{
  const HlCallGraph *graph;
  HlId function;
  const HlFunctionCost *cost;
  g_autofree char *name = NULL;
  g_autofree char *total = NULL;
  g_autofree char *own = NULL;
  GString *label;

  g_return_val_if_fail (self != NULL && position < self->functions->len, NULL);

  graph = self->graph;
  function = g_array_index (self->functions, HlId, position);
  cost = &graph->costs[function];
  name = hl_dup_short_name (graph->profile, function);
  total = hl_present_share (cost->total, graph->magnitude, cost->is_estimated);
  own = hl_present_share (cost->self, graph->magnitude, graph->profile->is_estimated);
  label = g_string_new (g_strdelimit (name, "\r\n", ' '));
  if (g_utf8_strlen (name, -1) > MAX_NAME_CHARACTERS)
    {
      g_string_truncate (label, g_utf8_offset_to_pointer (name, MAX_NAME_CHARACTERS - 1) - name);
      g_string_append (label, "…");
    }
  g_string_append_printf (label, "\n%s%s", total, *total && *own ? " · " : "");
  if (*own)
    g_string_append_printf (label, _ ("self %s"), own);
  return g_string_free (label, FALSE);
}

char *
hl_neighbourhood_dup_link_label (const HlNeighbourhood *self, const HlLink *link)
{
  g_autofree char *cost = NULL;
  g_autofree char *count = NULL;
  GString *label;

  g_return_val_if_fail (self != NULL && link != NULL, NULL);

  cost = hl_present_brief (link->call.total, self->graph->unit,
                           link->call.is_estimated || self->graph->profile->is_estimated);
  count = hl_present_brief (link->call.calls, HL_UNIT_COUNT, self->graph->profile->is_estimated);
  label = g_string_new (cost);
  if (*count)
    g_string_append_printf (label, "%s%s×", label->len ? " · " : "", count);
  if (link->is_in_cycle)
    g_string_append_printf (label, "%s%s", label->len ? " · " : "", _ ("cycle"));
  return g_string_free (label, FALSE);
}

double
hl_neighbourhood_get_link_width (const HlNeighbourhood *self, const HlLink *link)
{
  g_return_val_if_fail (self != NULL && link != NULL, 1);

  if (link->call.total <= 0 || self->graph->magnitude <= 0)
    return 1;
  return 1 + 3 * MIN ((double) link->call.total / self->graph->magnitude, 1);
}
