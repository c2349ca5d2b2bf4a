/* Chooses functions step by step, by the cost of their calls, and then links those that were
 * chosen. */

#include "analysis/graph/hl-neighbourhood.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-sort.h"
#include "base/hl-cancel.h"

/* More arrows than this are slow to lay out, and cannot be read. */
#define MAX_LINKS_PER_FUNCTION 3

static HlNeighbourhood *
neighbourhood_new (HlCallGraph *graph)
{
  HlNeighbourhood *self = g_new0 (HlNeighbourhood, 1);

  self->graph = hl_call_graph_ref (graph);
  self->functions = g_array_new (FALSE, FALSE, sizeof (HlId));
  self->links = g_array_new (FALSE, FALSE, sizeof (HlLink));
  return self;
}

static HlId
find_position (const HlNeighbourhood *self, HlId function)
{
  for (guint i = 0; i < self->functions->len; i++)
    if (g_array_index (self->functions, HlId, i) == function)
      return i;
  return HL_NONE;
}

static int
compare_calls (gconstpointer left, gconstpointer right, gpointer unused)
{
  const HlCall *a = left, *b = right;
  int order = hl_compare_descending (a->total, b->total);

  return order ? order : hl_compare_descending (a->calls, b->calls);
}

/* Adds the functions of the costliest calls, and returns how many calls found no room. */
static guint
take_costliest (HlNeighbourhood *self, GArray *calls, guint room, GCancellable *cancellable)
{
  guint n_left_out = 0;

  hl_sort (calls, compare_calls, NULL, cancellable);
  for (guint i = 0; i < calls->len && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId function = g_array_index (calls, HlCall, i).function;

      if (find_position (self, function) != HL_NONE)
        continue;
      if (room == 0)
        n_left_out++;
      else
        {
          g_array_append_val (self->functions, function);
          room--;
        }
    }
  return n_left_out;
}

/* The functions from `first` up to `end` are those that the last step in one direction added. */
typedef struct
{
  GArray *(*list) (const HlCallGraph *graph, HlId function);
  guint first;
  guint end;
} Front;

/* Takes one step to callers or to callees, and returns how many calls found no room. */
static guint
advance (HlNeighbourhood *self, Front *front, guint breadth, GCancellable *cancellable)
{
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (HlCall));
  guint n_left_out;

  for (guint i = front->first; i < front->end && !g_cancellable_is_cancelled (cancellable); i++)
    {
      g_autoptr (GArray) more = front->list (self->graph, g_array_index (self->functions, HlId, i));

      g_array_append_vals (calls, more->data, more->len);
    }
  front->first = self->functions->len;
  n_left_out = take_costliest (self, calls, breadth, cancellable);
  front->end = self->functions->len;
  return n_left_out;
}

static void
mark_cycles (HlNeighbourhood *self)
{
  const HlArcGraph *arcs = hl_call_graph_get_private (self->graph)->arcs;
  const HlId *functions = (const HlId *) self->functions->data;
  HlLink *links = (HlLink *) self->links->data;
  gsize n = self->functions->len;
  g_autofree guint8 *reaches = g_new0 (guint8, n * n + 1);

  for (guint i = 0; i < self->links->len; i++)
    reaches[links[i].caller * n + links[i].callee] = TRUE;
  /* Warshall's algorithm finds which functions reach which. */
  for (gsize via = 0; via < n; via++)
    for (gsize from = 0; from < n; from++)
      for (gsize to = 0; reaches[from * n + via] && to < n; to++)
        reaches[from * n + to] |= reaches[via * n + to];

  for (guint i = 0; i < self->links->len; i++)
    if (arcs)
      links[i].is_in_cycle = arcs->component_of[functions[links[i].caller]]
                             == arcs->component_of[functions[links[i].callee]];
    else
      links[i].is_in_cycle = reaches[links[i].callee * n + links[i].caller];
}

static void
add_links (HlNeighbourhood *self, GCancellable *cancellable)
{
  for (guint caller = 0; caller < self->functions->len && !g_cancellable_is_cancelled (cancellable);
       caller++)
    {
      g_autoptr (GArray) calls =
          hl_call_graph_list_callees (self->graph, g_array_index (self->functions, HlId, caller));

      for (guint i = 0; i < calls->len; i++)
        {
          const HlCall *call = &g_array_index (calls, HlCall, i);
          HlLink link = { .caller = caller,
                          .callee = find_position (self, call->function),
                          .call = *call };

          if (link.callee != HL_NONE)
            g_array_append_val (self->links, link);
        }
    }
  mark_cycles (self);
}

static int
compare_links (gconstpointer left, gconstpointer right, gpointer unused)
{
  return compare_calls (&((const HlLink *) left)->call, &((const HlLink *) right)->call, NULL);
}

/* Keeps the costliest links, those of the first function, and a way into and out of each. Returns
 * how many it left out. */
static guint
thin_links (HlNeighbourhood *self)
{
  g_autofree guint8 *has_caller = g_new0 (guint8, self->functions->len);
  g_autofree guint8 *has_callee = g_new0 (guint8, self->functions->len);
  HlLink *links = (HlLink *) self->links->data;
  guint n_links = self->links->len, n_kept = 0;

  if (n_links <= MAX_LINKS_PER_FUNCTION * self->functions->len)
    return 0;
  g_array_sort_with_data (self->links, compare_links, NULL);
  for (guint i = 0; i < n_links; i++)
    {
      HlLink link = links[i];

      if (i >= self->functions->len && link.caller != 0 && link.callee != 0
          && has_callee[link.caller] && has_caller[link.callee])
        continue;
      if (link.caller != link.callee)
        has_callee[link.caller] = has_caller[link.callee] = TRUE;
      links[n_kept++] = link;
    }
  g_array_set_size (self->links, n_kept);
  return n_links - n_kept;
}

HlNeighbourhood *
hl_neighbourhood_new_around (HlCallGraph *graph,
                             HlId centre,
                             guint n_steps,
                             guint breadth,
                             GCancellable *cancellable)
{
  g_autoptr (HlNeighbourhood) self = NULL;
  Front callers = { .list = hl_call_graph_list_callers, .end = 1 };
  Front callees = { .list = hl_call_graph_list_callees, .end = 1 };

  g_return_val_if_fail (graph != NULL && centre < graph->profile->n_functions, NULL);

  self = neighbourhood_new (graph);
  g_array_append_val (self->functions, centre);
  for (guint step = 0; step < n_steps; step++)
    {
      guint n_left_out = advance (self, &callers, breadth, cancellable);

      n_left_out += advance (self, &callees, breadth, cancellable);
      if (step == 0)
        self->n_left_out = n_left_out;
    }
  add_links (self, cancellable);
  self->n_left_out += thin_links (self);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

HlNeighbourhood *
hl_neighbourhood_new_costliest (HlCallGraph *graph, guint n_functions, GCancellable *cancellable)
{
  g_autoptr (HlNeighbourhood) self = NULL;
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (HlCall));

  g_return_val_if_fail (graph != NULL, NULL);

  self = neighbourhood_new (graph);
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];
      HlCall call = { .function = f, .total = MAX (cost->total, cost->self), .calls = cost->calls };

      if (cost->is_listed)
        g_array_append_val (all, call);
    }
  self->n_left_out = take_costliest (self, all, n_functions, cancellable);
  add_links (self, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
hl_neighbourhood_free (HlNeighbourhood *self)
{
  hl_call_graph_unref (self->graph);
  g_array_unref (self->functions);
  g_array_unref (self->links);
  g_free (self);
}
