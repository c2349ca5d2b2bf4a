/* Gives each location its line, and sums stacks and arcs by line. Among arcs, a line that holds
 * several functions is then summed again by hl-line-nesting.c. */

#include "analysis/graph/hl-lines.h"

#include <stdlib.h>

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-line-nesting.h"
#include "analysis/graph/hl-sort.h"
#include "base/hl-cancel.h"
#include "base/hl-id-table.h"
#include "model/hl-profile-traits.h"

/* When so many functions have all of their cost on their first line, that is the tool's doing. */
#define LEAST_STARTS_OF_TOOL 4

typedef struct
{
  HlLine line;
  HlId covered_end;
  gint64 function_cost; /* the greatest single cost seen, which chose line.function */
  gboolean is_shared;   /* by several functions */
} LineSum;

typedef struct
{
  HlLineCall call;
  HlId line;
  HlId covered_end;
} CallSum;

typedef struct
{
  const HlCallGraphPrivate *graph;
  const HlProfile *profile;
  GCancellable *cancellable;
  HlId *location_line; /* HL_NONE for a location that is not asked for */
  GArray *lines;       /* LineSum */
  GArray *calls;       /* CallSum */
  HlIdTable call_index;
  gboolean has_self_costs;
} Sums;

typedef struct
{
  HlLines public;
  HlLineCall *calls;
} OwnedLines;

static int
compare_places (gconstpointer left, gconstpointer right)
{
  const HlLine *a = left;
  const HlLine *b = right;

  if (a->file != b->file)
    return hl_compare_ascending (a->file, b->file);
  return hl_compare_ascending (a->line, b->line);
}

static gboolean
line_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  return compare_places ((const LineSum *) rows + id, key) == 0;
}

/* Whether a location's line tells more than where its function starts. Machine code has its lines
 * from debug information, so even its first line does. */
static gboolean
is_true_line (const HlProfile *profile, HlId location)
{
  const HlLocation *at = &profile->locations[location];
  const HlFunction *function = &profile->functions[at->function];

  return at->line != 0 && (at->line != function->line || function->module != HL_NONE);
}

gboolean
hl_has_line_costs (const HlProfile *profile)
{
  guint n_starts = 0;

  g_return_val_if_fail (profile != NULL, FALSE);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      if (is_true_line (profile, profile->stack_location[s]))
        return TRUE;
      if (profile->locations[profile->stack_location[s]].line != 0)
        n_starts++;
    }
  if (n_starts == 0 || hl_profile_has_trait (profile, HL_TRAIT_LINES_ARE_MOSTLY_STARTS))
    return FALSE;
  return n_starts < LEAST_STARTS_OF_TOOL
         || !hl_profile_has_trait (profile, HL_TRAIT_LINES_MAY_BE_STARTS);
}

/* Xdebug gives the lines of calls, although it has none for self costs. */
static gboolean
knows_lines_of_calls (const HlProfile *profile)
{
  for (HlId i = 0; i < profile->n_arcs; i++)
    if (is_true_line (profile, profile->arcs[i].site))
      return TRUE;
  return FALSE;
}

static void
index_lines (Sums *sums, HlId function, HlId file)
{
  g_auto (HlIdTable) index = { 0 };
  gboolean has_lines = sums->has_self_costs || knows_lines_of_calls (sums->profile);

  for (HlId i = 0; i < sums->profile->n_locations && !hl_is_cancelled_at (sums->cancellable, i);
       i++)
    {
      const HlLocation *at = &sums->profile->locations[i];
      LineSum key = { .line = { .file = at->file, .line = at->line, .function = at->function } };
      HlId id = HL_NONE;

      if (has_lines && at->file != HL_NONE && at->line != 0 && (file == HL_NONE || at->file == file)
          && (function == HL_NONE || at->function == function))
        id = hl_id_table_intern (&index, hl_hash_pair (at->file, at->line), line_equal,
                                 sums->lines->data, &key, sums->lines->len);
      if (id == sums->lines->len)
        g_array_append_val (sums->lines, key);
      if (id != HL_NONE && g_array_index (sums->lines, LineSum, id).line.function != at->function)
        g_array_index (sums->lines, LineSum, id).is_shared = TRUE;
      sums->location_line[i] = id;
    }
}

static gboolean
call_equal (gconstpointer rows, HlId id, gconstpointer key)
{
  const CallSum *a = (const CallSum *) rows + id;
  const CallSum *b = key;

  return a->line == b->line && a->call.call.function == b->call.call.function;
}

static CallSum *
intern_call (Sums *sums, HlId line, HlId callee)
{
  CallSum key = {
    .call.call = { .function = callee, .total = HL_UNKNOWN, .calls = HL_UNKNOWN },
    .line = line,
  };
  HlId id = hl_id_table_intern (&sums->call_index, hl_hash_pair (line, callee), call_equal,
                                sums->calls->data, &key, sums->calls->len);

  if (id == sums->calls->len)
    g_array_append_val (sums->calls, key);
  return &g_array_index (sums->calls, CallSum, id);
}

static void
add_stack (Sums *sums, HlId stack, HlId line)
{
  const HlCallGraphPrivate *graph = sums->graph;
  const HlProfile *profile = sums->profile;
  LineSum *sum = &g_array_index (sums->lines, LineSum, line);
  gint64 total = hl_call_graph_get_stack_total (graph, stack);

  sum->line.self += graph->stack_self[stack];
  if (hl_claim_subtree (profile, stack, &sum->covered_end))
    sum->line.total += total;
  if (total > sum->function_cost)
    {
      sum->function_cost = total;
      sum->line.function = hl_profile_get_stack_function (profile, stack);
    }
}

static void
add_stack_call (Sums *sums, HlId stack, HlId line)
{
  const HlLocation *callee = &sums->profile->locations[sums->profile->stack_location[stack]];
  CallSum *sum = intern_call (sums, line, callee->function);

  sum->call.is_inlined = callee->is_inlined;
  if (hl_claim_subtree (sums->profile, stack, &sum->covered_end))
    sum->call.call.total = hl_add_known (sum->call.call.total, sums->graph->stack_total[stack]);
}

static void
add_stacks (Sums *sums)
{
  const HlProfile *profile = sums->profile;

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (sums->cancellable, s); s++)
    {
      HlId parent = profile->stack_parent[s];
      HlId line = sums->location_line[profile->stack_location[s]];

      if (line != HL_NONE)
        add_stack (sums, s, line);
      line = parent == HL_NONE ? HL_NONE : sums->location_line[profile->stack_location[parent]];
      if (line != HL_NONE && sums->graph->stack_total[s] != 0)
        add_stack_call (sums, s, line);
    }
}

/* Adds a call's cost to a sum of such costs, which nested calls must not take past `limit`. */
static void
add_bounded (gint64 *total, gboolean *is_estimated, const HlCall *call, gint64 limit)
{
  gint64 sum = hl_add_known (*total, call->total);

  *is_estimated |= call->is_estimated || sum > limit;
  *total = MIN (sum, limit);
}

static void
add_arcs (Sums *sums)
{
  const HlArcGraph *arcs = sums->graph->arcs;

  for (HlId i = 0; i < sums->profile->n_arcs && !hl_is_cancelled_at (sums->cancellable, i); i++)
    {
      HlId id = sums->location_line[sums->profile->arcs[i].site];
      HlLine *line;
      HlCall *sum;
      HlEdge edge;
      HlCall call;
      gint64 limit;

      if (id == HL_NONE)
        continue;
      edge = hl_arc_graph_get_arc (arcs, i);
      call = hl_arc_graph_describe (arcs, &edge);
      line = &g_array_index (sums->lines, LineSum, id).line;
      limit = arcs->limit;
      if (hl_arc_graph_is_inner (arcs, &edge))
        limit = MIN (limit, MAX (line->total, arcs->costs[edge.caller].total));

      sum = &intern_call (sums, id, edge.callee)->call.call;
      sum->calls = hl_add_known (sum->calls, call.calls);
      add_bounded (&sum->total, &sum->is_estimated, &call, limit);
      add_bounded (&line->total, &line->is_estimated, &call, limit);
    }
}

/* A self cost or a call, on a line that holds several functions. */
typedef struct
{
  HlId line;
  HlEdge edge; /* for a self cost, the callee is HL_NONE */
} Item;

static int
compare_items (gconstpointer left, gconstpointer right, gpointer unused)
{
  const Item *a = left;
  const Item *b = right;

  if (a->line != b->line)
    return hl_compare_descending (a->line, b->line);
  if (a->edge.caller != b->edge.caller)
    return hl_compare_descending (a->edge.caller, b->edge.caller);
  return hl_compare_descending (a->edge.callee, b->edge.callee);
}

static gboolean
is_shared (const Sums *sums, HlId line)
{
  return line != HL_NONE && g_array_index (sums->lines, LineSum, line).is_shared;
}

/* Returns an array of Item, by line, then by caller, then by callee. */
static GArray *
list_shared_items (const Sums *sums)
{
  const HlProfile *profile = sums->profile;
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));

  for (HlId s = 0;
       sums->has_self_costs && s < profile->n_stacks && !hl_is_cancelled_at (sums->cancellable, s);
       s++)
    {
      Item item = { .line = sums->location_line[profile->stack_location[s]] };

      if (!is_shared (sums, item.line))
        continue;
      item.edge = (HlEdge){ .caller = hl_profile_get_stack_function (profile, s),
                            .callee = HL_NONE,
                            .cost = sums->graph->stack_self[s] };
      g_array_append_val (items, item);
    }
  for (HlId i = 0; i < profile->n_arcs && !hl_is_cancelled_at (sums->cancellable, i); i++)
    {
      Item item = { .line = sums->location_line[profile->arcs[i].site] };

      if (!is_shared (sums, item.line))
        continue;
      item.edge = hl_arc_graph_get_arc (sums->graph->arcs, i);
      g_array_append_val (items, item);
    }
  hl_sort (items, compare_items, NULL, sums->cancellable);
  return items;
}

/* Items come in their order, so each belongs to the last share and call, or begins a new one. */
static void
add_item (const HlArcGraph *arcs, const HlEdge *edge, GArray *shares, GArray *calls)
{
  HlEdge *call = calls->len ? &g_array_index (calls, HlEdge, calls->len - 1) : NULL;
  gint64 limit = arcs->costs[edge->caller].total;
  HlLineShare *share;

  if (shares->len == 0
      || g_array_index (shares, HlLineShare, shares->len - 1).function != edge->caller)
    g_array_append_vals (shares, &(HlLineShare){ .function = edge->caller }, 1);
  share = &g_array_index (shares, HlLineShare, shares->len - 1);
  share->total = hl_add_known (share->total, edge->cost);
  if (arcs->costs[edge->caller].is_in_cycle && limit != HL_UNKNOWN)
    share->total = MIN (share->total, limit);

  if (call && call->caller == edge->caller && call->callee == edge->callee)
    {
      call->count = hl_add_known (call->count, edge->count);
      call->cost = hl_add_known (call->cost, edge->cost);
    }
  else if (edge->callee != HL_NONE)
    g_array_append_vals (calls, edge, 1);
}

/* A call may lead to another function of its own line, whose cost the sums so far hold twice. */
static void
correct_shared_lines (Sums *sums)
{
  g_autoptr (GArray) items = list_shared_items (sums);
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (HlLineShare));
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (HlEdge));
  g_autoptr (HlLineNesting) nesting = items->len ? hl_line_nesting_new (sums->graph->arcs) : NULL;

  for (guint i = 0; i < items->len && !hl_is_cancelled_at (sums->cancellable, i); i++)
    {
      const Item *item = &g_array_index (items, Item, i);
      HlLine *line = &g_array_index (sums->lines, LineSum, item->line).line;

      if (shares->len == 0)
        line->is_estimated = FALSE;
      if (item->edge.callee != HL_NONE)
        line->is_estimated |= hl_arc_graph_describe (sums->graph->arcs, &item->edge).is_estimated;
      add_item (sums->graph->arcs, &item->edge, shares, calls);
      if (i + 1 < items->len && item[1].line == item->line)
        continue;
      if (calls->len > 0)
        {
          gint64 total = hl_line_nesting_sum (nesting, shares, calls, &line->is_estimated);

          line->total = MAX (total, line->self);
        }
      g_array_set_size (shares, 0);
      g_array_set_size (calls, 0);
    }
}

static int
compare_calls (gconstpointer left, gconstpointer right, gpointer unused)
{
  const CallSum *a = left;
  const CallSum *b = right;

  if (a->line != b->line)
    return hl_compare_ascending (a->line, b->line);
  return hl_compare_sizes (a->call.call.total, b->call.call.total);
}

/* The calls must be sorted. */
static HlLines *
finish (Sums *sums, HlId function)
{
  OwnedLines *self = g_new0 (OwnedLines, 1);
  HlLine *lines = g_new (HlLine, sums->lines->len + 1);
  gboolean has_estimated_sites =
      sums->calls->len > 0
      && hl_profile_has_trait (sums->profile, HL_TRAIT_CALL_SITES_ARE_ESTIMATED);

  self->calls = g_new (HlLineCall, sums->calls->len);
  for (guint i = 0; i < sums->calls->len; i++)
    {
      const CallSum *sum = &g_array_index (sums->calls, CallSum, i);
      HlLine *line = &g_array_index (sums->lines, LineSum, sum->line).line;

      self->calls[i] = sum->call;
      self->calls[i].call.is_estimated |= has_estimated_sites;
      if (line->n_calls == 0)
        line->calls = &self->calls[i];
      line->n_calls++;
    }

  for (guint i = 0; i < sums->lines->len; i++)
    {
      const HlLine *line = &g_array_index (sums->lines, LineSum, i).line;

      if (line->self != 0 || line->total != 0 || line->n_calls > 0)
        lines[self->public.n_lines++] = *line;
    }
  qsort (lines, self->public.n_lines, sizeof (HlLine), compare_places);
  self->public.function = function;
  self->public.lines = lines;
  self->public.has_self_costs = sums->has_self_costs;
  self->public.has_estimated_self_costs = has_estimated_sites;
  return &self->public;
}

HlLines *
hl_lines_new (const HlCallGraph *graph, HlId function, HlId file, GCancellable *cancellable)
{
  g_autofree HlId *location_line = NULL;
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (LineSum));
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (CallSum));
  Sums sums;

  g_return_val_if_fail (graph != NULL, NULL);
  g_return_val_if_fail (function == HL_NONE || function < graph->profile->n_functions, NULL);

  location_line = g_new (HlId, graph->profile->n_locations);
  sums = (Sums){
    .graph = hl_call_graph_get_private (graph),
    .profile = graph->profile,
    .cancellable = cancellable,
    .location_line = location_line,
    .lines = lines,
    .calls = calls,
  };
  sums.has_self_costs = hl_has_line_costs (graph->profile);
  index_lines (&sums, function, file);
  if (lines->len > 0 && sums.has_self_costs)
    add_stacks (&sums);
  if (sums.graph->arcs)
    {
      add_arcs (&sums);
      correct_shared_lines (&sums);
    }
  hl_id_table_clear (&sums.call_index);
  hl_sort (calls, compare_calls, NULL, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : finish (&sums, function);
}

void
hl_lines_free (HlLines *self)
{
  g_free (((OwnedLines *) self)->calls);
  g_free ((gpointer) self->lines);
  g_free (self);
}

const HlLine *
hl_lines_find (const HlLines *self, HlId file, guint32 line)
{
  g_return_val_if_fail (self != NULL, NULL);

  return bsearch (&(HlLine){ .file = file, .line = line }, self->lines, self->n_lines,
                  sizeof (HlLine), compare_places);
}

const HlLine *
hl_lines_find_hottest (const HlLines *self, HlId file)
{
  const HlLine *best = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  for (const HlLine *line = self->lines; line < self->lines + self->n_lines; line++)
    if ((file == HL_NONE || line->file == file)
        && (!best || hl_compare_sizes (line->total, best->total) < 0
            || (line->total == best->total && ABS (line->self) > ABS (best->self))))
      best = line;
  return best;
}

/* A line's cost by itself, and through its calls to libraries. */
static gint64
sum_with_libraries (const HlLine *line, const HlCallGraph *graph)
{
  gint64 cost = line->self;

  for (guint i = 0; i < line->n_calls; i++)
    if (graph->origins[line->calls[i].call.function] != HL_ORIGIN_USER)
      cost = hl_add_known (cost, line->calls[i].call.total);
  return cost;
}

const HlLine *
hl_lines_find_costliest_own (const HlLines *self, const HlCallGraph *graph)
{
  const HlLine *best = NULL;
  gint64 most = 0;

  g_return_val_if_fail (self != NULL && graph != NULL, NULL);

  for (const HlLine *line = self->lines; line < self->lines + self->n_lines; line++)
    {
      gint64 cost = ABS (sum_with_libraries (line, graph));

      if (cost > most && line->file == graph->profile->functions[line->function].file)
        {
          best = line;
          most = cost;
        }
    }
  return best;
}
