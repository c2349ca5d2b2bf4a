/* Gives each arc its share of its callee's cost, and then sweeps the functions from callees up to
 * callers, passing amounts on by those shares. */

#include "analysis/graph/hl-arc-flow.h"

#include "base/hl-cancel.h"
#include "base/hl-large-array.h"

/* Cost goes round a cycle for at most so many sweeps, and until only such a share of it is left. */
#define MAX_SWEEPS 24
#define LEAST_SHARE_LEFT 1e-4

/* An arc into a function from another. */
typedef struct
{
  HlId arc;
  HlId caller;
  double share; /* of its callee's cost */
} Incoming;

struct _HlArcFlow
{
  const HlCallGraph *graph;
  const guint8 *is_through;
  GCancellable *cancellable;
  Incoming *incoming; /* by callee */
  HlId *incoming_start;
};

/* Shares go by the costs of the calls or, if any of those is unknown, by their counts. */
static void
share_out (HlArcFlow *self, HlId function)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (self->graph)->arcs;
  Incoming *calls = self->incoming;
  HlId first = self->incoming_start[function], end = self->incoming_start[function + 1];
  gboolean has_costs = TRUE;
  double sum = 0;

  for (HlId i = first; i < end; i++)
    {
      gint64 cost;

      if (hl_is_cancelled_at (self->cancellable, i))
        return;
      cost = hl_arc_graph_get_arc (arcs, calls[i].arc).cost;
      has_costs &= cost != HL_UNKNOWN;
      calls[i].share = MAX (cost, 0);
    }
  for (HlId i = first; i < end; i++)
    {
      if (!has_costs)
        calls[i].share = MAX (self->graph->profile->arcs[calls[i].arc].count, 1);
      sum += calls[i].share;
    }
  if (has_costs)
    sum = MAX (sum, self->graph->costs[function].total);
  for (HlId i = first; i < end; i++)
    calls[i].share /= MAX (sum, 1);
}

/* A counting sort. The counts are kept two cells on, so that placing the arcs moves each start to
 * its own cell. */
static void
list_incoming (HlArcFlow *self)
{
  const HlProfile *profile = self->graph->profile;
  const HlArc *arcs = profile->arcs;
  HlId *start = g_new0 (HlId, profile->n_functions + 2);

  self->incoming_start = start;
  self->incoming = hl_large_array_new (profile->n_arcs + 1, sizeof (Incoming));
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    if (profile->locations[arcs[a].site].function != arcs[a].callee)
      start[arcs[a].callee + 2]++;
  for (HlId f = 0; f < profile->n_functions; f++)
    start[f + 2] += start[f + 1];
  for (HlId a = 0; a < profile->n_arcs && !hl_is_cancelled_at (self->cancellable, a); a++)
    {
      HlId caller = profile->locations[arcs[a].site].function;

      if (caller != arcs[a].callee)
        self->incoming[start[arcs[a].callee + 1]++] = (Incoming){ .arc = a, .caller = caller };
    }
}

HlArcFlow *
hl_arc_flow_new (const HlCallGraph *graph, const guint8 *is_through, GCancellable *cancellable)
{
  HlArcFlow *self;

  g_return_val_if_fail (graph != NULL && graph->profile->shape != HL_SHAPE_STACKS, NULL);

  self = g_new (HlArcFlow, 1);
  *self = (HlArcFlow){ .graph = graph, .is_through = is_through, .cancellable = cancellable };
  list_incoming (self);
  for (HlId f = 0; f < graph->profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    share_out (self, f);
  if (g_cancellable_is_cancelled (cancellable))
    g_clear_pointer (&self, hl_arc_flow_free);
  return self;
}

void
hl_arc_flow_free (HlArcFlow *self)
{
  g_free (self->incoming);
  g_free (self->incoming_start);
  g_free (self);
}

static void
pass_up (HlArcFlow *self, HlId function, double *amounts, HlArrivalFunc arrive, gpointer data)
{
  double amount = amounts[function], rest = amount;

  amounts[function] = 0;
  for (HlId i = self->incoming_start[function]; i < self->incoming_start[function + 1]; i++)
    {
      const Incoming *call = &self->incoming[i];

      if (hl_is_cancelled_at (self->cancellable, i))
        return;
      rest -= amount * call->share;
      if (self->is_through[call->caller])
        amounts[call->caller] += amount * call->share;
      else
        arrive (call->arc, function, amount * call->share, data);
    }
  if (rest >= 0.5)
    arrive (HL_NONE, function, rest, data);
}

void
hl_arc_flow_run (HlArcFlow *self, double *amounts, HlArrivalFunc arrive, gpointer data)
{
  const HlId *callees_first;
  guint n;
  double first = 0, left = INFINITY;

  g_return_if_fail (self != NULL && arrive != NULL);

  callees_first = hl_call_graph_get_private (self->graph)->arcs->members;
  n = self->graph->profile->n_functions;
  for (HlId f = 0; f < n && !hl_is_cancelled_at (self->cancellable, f); f++)
    first += fabs (amounts[f]);
  for (guint sweep = 0; sweep < MAX_SWEEPS && left > first * LEAST_SHARE_LEFT; sweep++)
    {
      for (guint i = 0; i < n && !hl_is_cancelled_at (self->cancellable, i); i++)
        if (amounts[callees_first[i]] != 0)
          pass_up (self, callees_first[i], amounts, arrive, data);
      left = 0;
      for (HlId f = 0; f < n && !hl_is_cancelled_at (self->cancellable, f); f++)
        left += fabs (amounts[f]);
    }
  for (HlId f = 0; left > 0 && f < n && !hl_is_cancelled_at (self->cancellable, f); f++)
    if (amounts[f] != 0)
      {
        arrive (HL_NONE, f, amounts[f], data);
        amounts[f] = 0;
      }
}
