#include "analysis/graph/hl-arc-flow.h"

/* Cost goes round a cycle until little is left, or this often. */
#define MAX_SWEEPS 24
#define LEAST_LEFT 1e-4

typedef struct
{
  HlId arc;
  HlId caller;
  double share; /* of its callee's cost */
} Inlet;

struct _HlArcFlow
{
  const HlCallGraph *graph;
  const guint8 *is_through;
  Inlet *inlets; /* by callee */
  HlId *inlet_start;
};

static void
share_out (HlArcFlow *self, HlId function)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (self->graph)->arcs;
  Inlet *first = self->inlets + self->inlet_start[function],
        *end = self->inlets + self->inlet_start[function + 1];
  gboolean has_costs = TRUE;
  double sum = 0;

  for (Inlet *inlet = first; inlet < end; inlet++)
    {
      gint64 cost = hl_arc_graph_get_arc (arcs, inlet->arc).cost;

      has_costs &= cost != HL_UNKNOWN;
      inlet->share = MAX (cost, 0);
    }
  for (Inlet *inlet = first; inlet < end; inlet++)
    sum += inlet->share =
        has_costs ? inlet->share : MAX (self->graph->profile->arcs[inlet->arc].count, 1);
  if (has_costs)
    sum = MAX (sum, self->graph->costs[function].total);
  for (Inlet *inlet = first; inlet < end; inlet++)
    inlet->share /= MAX (sum, 1);
}

HlArcFlow *
hl_arc_flow_new (const HlCallGraph *graph, const guint8 *is_through, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlArcFlow *self = g_new (HlArcFlow, 1);

  *self = (HlArcFlow){ graph, is_through, g_new0 (Inlet, profile->n_arcs + 1),
                       g_new0 (HlId, profile->n_functions + 2) };
  for (const HlArc *arc = profile->arcs; arc < profile->arcs + profile->n_arcs; arc++)
    self->inlet_start[arc->callee + 2] += profile->locations[arc->site].function != arc->callee;
  for (HlId f = 0; f < profile->n_functions; f++)
    self->inlet_start[f + 2] += self->inlet_start[f + 1];
  for (HlId a = 0; a < profile->n_arcs; a++)
    {
      HlId caller = profile->locations[profile->arcs[a].site].function;

      if (caller != profile->arcs[a].callee)
        self->inlets[self->inlet_start[profile->arcs[a].callee + 1]++] = (Inlet){ a, caller };
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    share_out (self, f);
  return self;
}

void
hl_arc_flow_free (HlArcFlow *self)
{
  g_free (self->inlets);
  g_free (self->inlet_start);
  g_free (self);
}

static void
pass_up (HlArcFlow *self, HlId function, double *amounts, HlArrivalFunc arrive, gpointer data)
{
  double amount = amounts[function], rest = amount;

  amounts[function] = 0;
  for (const Inlet *inlet = self->inlets + self->inlet_start[function];
       inlet < self->inlets + self->inlet_start[function + 1]; inlet++)
    {
      rest -= amount * inlet->share;
      if (self->is_through[inlet->caller])
        amounts[inlet->caller] += amount * inlet->share;
      else
        arrive (inlet->arc, function, amount * inlet->share, data);
    }
  if (rest >= 0.5)
    arrive (HL_NONE, function, rest, data);
}

void
hl_arc_flow_run (HlArcFlow *self, double *amounts, HlArrivalFunc arrive, gpointer data)
{
  const HlId *callees_first = hl_call_graph_get_private (self->graph)->arcs->members;
  guint n = self->graph->profile->n_functions;
  double first = 0, left = INFINITY;

  for (HlId f = 0; f < n; f++)
    first += fabs (amounts[f]);
  for (guint sweep = 0; sweep < MAX_SWEEPS && left > first * LEAST_LEFT; sweep++)
    {
      for (guint i = 0; i < n; i++)
        if (amounts[callees_first[i]] != 0)
          pass_up (self, callees_first[i], amounts, arrive, data);
      left = 0;
      for (HlId f = 0; f < n; f++)
        left += fabs (amounts[f]);
    }
  for (HlId f = 0; left > 0 && f < n; f++)
    if (amounts[f] != 0)
      {
        arrive (HL_NONE, f, amounts[f], data);
        amounts[f] = 0;
      }
}
