/* What the rest of analysis needs to know of a call graph. */

#pragma once

#include <math.h>

#include "analysis/graph/hl-arc-graph.h"
#include "analysis/graph/hl-call-graph.h"

G_BEGIN_DECLS

typedef struct
{
  HlCallGraph public;
  gboolean has_negative_costs;
  guint8 *is_thread_chosen; /* NULL for all */
  gint64 from_ns;           /* the query's range, on the clock of the samples */
  gint64 to_ns;
  gint64 *stack_self;  /* for each stack, under the query */
  gint64 *stack_total; /* NULL for a profile of arcs */
  HlArcGraph *arcs;    /* NULL for a profile of stacks */
} HlCallGraphPrivate;

static inline const HlCallGraphPrivate *
hl_call_graph_get_private (const HlCallGraph *self)
{
  return (const HlCallGraphPrivate *) self;
}

/* What a stack costs with the calls that it makes. Among arcs, stacks have none. */
static inline gint64
hl_call_graph_get_stack_total (const HlCallGraphPrivate *self, HlId stack)
{
  return self->stack_total ? self->stack_total[stack] : self->stack_self[stack];
}

/* Returns, for each stack, the sum of `self` over it and its descendants. The sums are
 * unfinished if it is cancelled. */
gint64 *hl_sum_subtrees (const HlProfile *profile, const gint64 *self, GCancellable *cancellable);

/* Counts recursion once. Stacks are visited in order, with one `covered_end`, at first 0, for each
 * thing being summed; this says whether no ancestor of the stack was added to that sum. */
static inline gboolean
hl_claim_subtree (const HlProfile *profile, HlId stack, HlId *covered_end)
{
  if (stack < *covered_end)
    return FALSE;
  *covered_end = profile->stack_end[stack];
  return TRUE;
}

/* value * part / whole, rounded, where 0 <= part <= whole. */
static inline gint64
hl_share_of (gint64 value, gint64 part, gint64 whole)
{
  if (part >= whole)
    return whole > 0 ? value : 0;
  return llroundl ((long double) value * part / whole);
}

/* The part of a sample's value that the query takes in. */
static inline gint64
hl_call_graph_weigh_sample (const HlCallGraph *graph, guint metric, HlId sample)
{
  const HlCallGraphPrivate *self = hl_call_graph_get_private (graph);
  const HlProfile *profile = graph->profile;
  gint64 value = profile->sample_values[metric][sample];
  gint64 time, length;

  if (self->is_thread_chosen
      && (!profile->sample_thread || profile->sample_thread[sample] == HL_NONE
          || !self->is_thread_chosen[profile->sample_thread[sample]]))
    return 0;
  if (!hl_query_has_range (graph->query))
    return value;
  time = profile->sample_time_ns[sample];
  length = profile->sample_length_ns ? MAX (profile->sample_length_ns[sample], 1) : 1;
  if (time >= self->to_ns || time + length <= self->from_ns)
    return 0;
  return hl_share_of (value, MIN (time + length, self->to_ns) - MAX (time, self->from_ns), length);
}

/* Adds two figures of which either may be HL_UNKNOWN. */
static inline gint64
hl_add_known (gint64 a, gint64 b)
{
  gint64 sum;

  if (a == HL_UNKNOWN || b == HL_UNKNOWN)
    return MAX (a, b);
  return __builtin_add_overflow (a, b, &sum) ? G_MAXINT64 : sum;
}

static inline int
hl_compare_ascending (gint64 a, gint64 b)
{
  return (a > b) - (a < b);
}

/* Orders the number that is nearer to 0 first. */
static inline int
hl_compare_absolute (double a, double b)
{
  return (fabs (a) > fabs (b)) - (fabs (a) < fabs (b));
}

/* Orders the greater first, and so HL_UNKNOWN last. */
static inline int
hl_compare_descending (gint64 a, gint64 b)
{
  return (a < b) - (a > b);
}

/* Orders the greater first without regard to signs, as pprof ranks the costs of a difference. */
static inline int
hl_compare_sizes (gint64 a, gint64 b)
{
  return hl_compare_descending (a == HL_UNKNOWN ? a : ABS (a), b == HL_UNKNOWN ? b : ABS (b));
}

G_END_DECLS
