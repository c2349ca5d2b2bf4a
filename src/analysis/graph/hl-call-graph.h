/* The cost of every function under one query: exact from stacks, as recorded from arcs.
 *
 * A graph is immutable, so any thread may use it. Making one, and each call below, takes time in
 * proportion to the profile: the window does so on a worker.
 */

#pragma once

#include "analysis/query/hl-origin.h"
#include "analysis/query/hl-query.h"
#include "model/hl-metric.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 self;
  gint64 total;            /* recursion counts once; or HL_UNKNOWN */
  gint64 calls;            /* or HL_UNKNOWN */
  guint8 is_listed : 1;    /* it has cost or calls under this query */
  guint8 is_estimated : 1; /* of the total */
  guint8 is_in_cycle : 1;  /* known only for profiles of arcs */
} HlFunctionCost;

typedef struct
{
  HlProfile *original; /* the profile that it was made for */
  HlProfile *profile;  /* the original as the query reshapes it; every id refers to this */
  const HlQuery *query;
  const HlContext *context; /* the user's choices that it was made with; no cancellable */
  guint metric;
  HlUnit unit;
  gint64 total; /* the sum of self costs */
  /* What shares are of: as in pprof, the sum of the samples' costs without their signs. It differs
   * from the total only where some are below zero. No cost is further from 0. */
  gint64 magnitude;

  /* One for each function of the profile. */
  const HlFunctionCost *costs;
  const guint8 *origins; /* HlOrigin */
} HlCallGraph;

/* The calls between one function and another. */
typedef struct
{
  HlId function; /* the other one */
  gboolean is_estimated;
  gint64 total; /* or HL_UNKNOWN, as for a recursive call among arcs */
  gint64 calls; /* or HL_UNKNOWN */
} HlCall;

/* `query` and `context` may be NULL. Fails if the profile lacks what the query names, or if the
 * context is cancelled. */
HlCallGraph *hl_call_graph_new (HlProfile *original,
                                const HlQuery *query,
                                const HlContext *context,
                                GError **error);
/* The graph of a repeat or a part of what `shown` is of. The user's choices are those that `shown`
 * was made with, so both agree on whose code is whose. */
HlCallGraph *hl_call_graph_new_like (const HlCallGraph *shown,
                                     HlProfile *original,
                                     const HlQuery *query,
                                     GCancellable *cancellable,
                                     GError **error);
/* The same graph in another of its profile's metrics, so with the same ids. NULL if cancelled. */
HlCallGraph *
hl_call_graph_new_for_metric (const HlCallGraph *shown, guint metric, GCancellable *cancellable);
HlCallGraph *hl_call_graph_ref (HlCallGraph *self);
void hl_call_graph_unref (HlCallGraph *self);

/* A function's callers or callees, as HlCall, costliest first. */
GArray *hl_call_graph_list_callers (const HlCallGraph *self, HlId function);
GArray *hl_call_graph_list_callees (const HlCallGraph *self, HlId function);

/* The user's function that costs most by itself and through the library calls that it makes;
 * failing that, the function with most self cost; HL_NONE if nothing is listed. */
HlId hl_call_graph_find_hot_function (const HlCallGraph *graph);

/* What the query takes in of the metric with a role; HL_UNKNOWN if there is none. */
gint64 hl_call_graph_sum_role (const HlCallGraph *self, HlMetricRole role);

/* The function's total divided by its calls, or NAN. */
double hl_call_graph_get_cost_per_call (const HlCallGraph *self, HlId function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlCallGraph, hl_call_graph_unref)

G_END_DECLS
