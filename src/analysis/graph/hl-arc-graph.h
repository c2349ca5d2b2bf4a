/* A profile's arcs joined into edges between functions, with cycles found and totals worked out.
 * Private to analysis. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  HlId caller;
  HlId callee;
  gint64 count; /* or HL_UNKNOWN */
  /* Inclusive; HL_UNKNOWN for a call to itself, and inside a cycle whose arcs carry no cost. In a
   * cycle, a recorded cost counts nested calls again: hl_arc_graph_describe() bounds it. */
  gint64 cost;
} HlEdge;

/* A strongly connected component: one function, or a cycle. */
typedef struct
{
  HlId first_member; /* in HlArcGraph.members */
  guint32 n_members;
  gint64 total;       /* its members' self costs, and the edges that leave it */
  gint64 entry_calls; /* from outside it */
  gint64 entry_cost;
} HlComponent;

typedef struct
{
  const HlProfile *profile;
  const HlFunctionCost *costs;
  const gint64 *recorded;     /* for each arc; NULL if costs are shared out by counts */
  gboolean cycles_carry_cost; /* the calls inside a cycle have recorded costs */
  gint64 limit;               /* no total is further from 0 */

  guint n_edges;
  HlEdge *edges;        /* by caller */
  HlId *outgoing_start; /* function f has the edges from outgoing_start[f] up to that of f + 1 */
  HlId *incoming;       /* edge numbers, by callee */
  HlId *incoming_start;

  guint n_components;
  HlComponent *components; /* callees before callers */
  HlId *members;
  HlId *component_of; /* for each function */
  gint64 *outflow;    /* for each function: its self cost, and its edges' known costs */
} HlArcGraph;

/* Completes `costs`, in which only self costs are summed so far. No total exceeds `limit`.
 * Returns NULL if cancelled. */
HlArcGraph *hl_arc_graph_new (const HlProfile *profile,
                              guint metric,
                              HlFunctionCost *costs,
                              gint64 limit,
                              GCancellable *cancellable);
void hl_arc_graph_free (HlArcGraph *self);

/* One arc as an edge of its own. */
HlEdge hl_arc_graph_get_arc (const HlArcGraph *self, HlId arc);
/* The figures to show for an edge, with the callee as the function. */
HlCall hl_arc_graph_describe (const HlArcGraph *self, const HlEdge *edge);

/* Whether an edge stays within one cycle, or is a call of a function to itself. */
static inline gboolean
hl_arc_graph_is_inner (const HlArcGraph *self, const HlEdge *edge)
{
  return self->component_of[edge->caller] == self->component_of[edge->callee];
}

G_END_DECLS
