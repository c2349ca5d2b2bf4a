/* For each function on a line, searches its callers to learn whether it is reached through that
 * line's own calls, by other ways, or both. */

#include "analysis/graph/hl-line-nesting.h"

#include "analysis/graph/hl-call-graph-private.h"

/* Each search may cross the whole graph, so all of them share so many steps. Once those are used
 * up, totals are estimates. */
#define MAX_STEPS 20000000

struct _HlLineNesting
{
  const HlArcGraph *arcs;
  guint *seen_in; /* for each function, the number of the last search that reached it */
  guint n_searches;
  GArray *pending; /* functions */
  gint64 steps_left;
};

/* The ways by which a function is reached. */
typedef struct
{
  gboolean is_through_line;
  gboolean is_around_line;
  gint64 line_cost; /* of the line's calls that lead to it */
} Approach;

HlLineNesting *
hl_line_nesting_new (const HlArcGraph *arcs)
{
  HlLineNesting *self;

  g_return_val_if_fail (arcs != NULL, NULL);

  self = g_new (HlLineNesting, 1);
  *self = (HlLineNesting){
    .arcs = arcs,
    .seen_in = g_new0 (guint, arcs->profile->n_functions),
    .pending = g_array_new (FALSE, FALSE, sizeof (HlId)),
    .steps_left = MAX_STEPS,
  };
  return self;
}

void
hl_line_nesting_free (HlLineNesting *self)
{
  g_free (self->seen_in);
  g_array_unref (self->pending);
  g_free (self);
}

static const HlEdge *
find_call (HlLineNesting *self, const GArray *calls, const HlEdge *edge)
{
  self->steps_left -= calls->len + 1;
  for (guint i = 0; i < calls->len; i++)
    {
      const HlEdge *call = &g_array_index (calls, HlEdge, i);

      if (call->caller == edge->caller && call->callee == edge->callee)
        return call;
    }
  return NULL;
}

static void
visit (HlLineNesting *self, HlId function)
{
  if (self->seen_in[function] != self->n_searches)
    g_array_append_val (self->pending, function);
  self->seen_in[function] = self->n_searches;
}

/* Climbs from a function to its callers, and stops at the calls that the line makes. Callees come
 * before callers, so none of those lies beyond the `outermost` component. */
static Approach
find_approach (HlLineNesting *self, HlId function, const GArray *calls, HlId outermost)
{
  const HlArcGraph *arcs = self->arcs;
  Approach approach = { 0 };

  self->n_searches++;
  g_array_set_size (self->pending, 0);
  visit (self, function);
  for (guint next = 0; next < self->pending->len && self->steps_left > 0; next++)
    {
      HlId f = g_array_index (self->pending, HlId, next);
      HlId component = arcs->component_of[f];

      if (component >= outermost || arcs->incoming_start[f] == arcs->incoming_start[f + 1])
        {
          approach.is_around_line = TRUE;
          continue;
        }
      for (HlId i = arcs->incoming_start[f]; i < arcs->incoming_start[f + 1]; i++)
        {
          const HlEdge *edge = &arcs->edges[arcs->incoming[i]];
          const HlEdge *call =
              hl_arc_graph_is_inner (arcs, edge) ? NULL : find_call (self, calls, edge);

          if (call)
            {
              approach.is_through_line = TRUE;
              approach.line_cost = hl_add_known (approach.line_cost, MAX (call->cost, 0));
            }
          /* The caller may make the same call on other lines too. */
          if (!call || call->count != edge->count || (arcs->recorded && call->cost != edge->cost))
            visit (self, edge->caller);
        }
    }
  return approach;
}

/* Whether a function is left out for another of its cycle. The functions of a cycle hold each
 * other's costs, so the costliest stands for them all. */
static gboolean
yields_in_cycle (HlLineNesting *self, const GArray *shares, guint index)
{
  const HlLineShare *own = &g_array_index (shares, HlLineShare, index);

  if (!self->arcs->costs[own->function].is_in_cycle)
    return FALSE;
  self->steps_left -= shares->len;
  for (guint i = 0; i < shares->len && self->steps_left > 0; i++)
    {
      const HlLineShare *other = &g_array_index (shares, HlLineShare, i);

      if (self->arcs->component_of[other->function] == self->arcs->component_of[own->function]
          && (other->total > own->total || (other->total == own->total && i < index)))
        return TRUE;
    }
  return FALSE;
}

gint64
hl_line_nesting_sum (HlLineNesting *self,
                     const GArray *shares,
                     const GArray *calls,
                     gboolean *is_estimated)
{
  gint64 sum = 0, most = 0;
  HlId outermost = 0;

  g_return_val_if_fail (self != NULL && shares != NULL && calls != NULL && is_estimated != NULL, 0);

  for (guint i = 0; i < calls->len; i++)
    outermost = MAX (outermost, self->arcs->component_of[g_array_index (calls, HlEdge, i).caller]);
  for (guint i = 0; i < shares->len; i++)
    {
      const HlLineShare *share = &g_array_index (shares, HlLineShare, i);
      Approach approach;

      most = MAX (most, share->total);
      if (yields_in_cycle (self, shares, i))
        {
          *is_estimated = TRUE;
          continue;
        }
      approach = find_approach (self, share->function, calls, outermost);
      *is_estimated |=
          self->steps_left <= 0 || (approach.is_through_line && approach.is_around_line);
      if (!approach.is_through_line || share->total < 0)
        sum = hl_add_known (sum, share->total);
      /* A library's function may serve many lines, but a lambda is mostly called for its own. */
      else if (approach.is_around_line)
        sum = hl_add_known (sum, share->total - MIN (share->total, approach.line_cost));
    }
  return MIN (MAX (sum, most), self->arcs->limit);
}
