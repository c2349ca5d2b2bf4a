/* Passes cost from functions up to the calls that caused it, in proportion to those calls' costs.
 * Private to analysis, and for profiles of arcs. */

#pragma once

#include "analysis/graph/hl-call-graph-private.h"

G_BEGIN_DECLS

typedef struct _HlArcFlow HlArcFlow;

/* Cost passes on through the functions for which `is_through` is set. All three arguments must
 * outlive the flow. Returns NULL if cancelled. */
HlArcFlow *
hl_arc_flow_new (const HlCallGraph *graph, const guint8 *is_through, GCancellable *cancellable);
void hl_arc_flow_free (HlArcFlow *self);

/* Is told of each amount that reaches an arc whose caller does not pass it on. With an arc of
 * HL_NONE, it is an amount that the callers of `function` do not explain. */
typedef void (*HlArrivalFunc) (HlId arc, HlId function, double amount, gpointer data);

/* `amounts` has one for each function, and is used up. Only some of it arrives if the flow's
 * cancellable is cancelled. */
void hl_arc_flow_run (HlArcFlow *self, double *amounts, HlArrivalFunc arrive, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlArcFlow, hl_arc_flow_free)

G_END_DECLS
