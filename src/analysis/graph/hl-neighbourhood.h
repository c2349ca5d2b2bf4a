/* The part of a call graph that is small enough to draw, for the window and for exports alike. */

#pragma once

#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  guint caller; /* positions in HlNeighbourhood.functions */
  guint callee;
  HlCall call;
  gboolean is_in_cycle; /* from stacks, only the cycles among the chosen functions are known */
} HlLink;

typedef struct
{
  HlCallGraph *graph;
  GArray *functions; /* HlId */
  GArray *links;     /* HlLink: the calls among them */
  /* Around a centre: its own calls that found no room, and those cut from a tangle among the
   * others. Without a centre: functions. */
  guint n_left_out;
} HlNeighbourhood;

/* The centre comes first. Each step to callers, and to callees, adds up to `breadth` functions.
 * Both calls return NULL if cancelled. */
HlNeighbourhood *hl_neighbourhood_new_around (HlCallGraph *graph,
                                              HlId centre,
                                              guint n_steps,
                                              guint breadth,
                                              GCancellable *cancellable);
HlNeighbourhood *
hl_neighbourhood_new_costliest (HlCallGraph *graph, guint n_functions, GCancellable *cancellable);
void hl_neighbourhood_free (HlNeighbourhood *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlNeighbourhood, hl_neighbourhood_free)

G_END_DECLS
