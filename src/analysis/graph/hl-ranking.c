/* Sorts rows that carry their own keys, and finds functions by their whole or their short names. */

#include "analysis/graph/hl-ranking.h"

#include <string.h>

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-sort.h"
#include "analysis/query/hl-name-parts.h"
#include "base/hl-cancel.h"
#include "symbols/elf/hl-folding.h"
#include "symbols/hl-demangle.h"

#define N_MAGNITUDES 64

/* Rows carry their keys, so that sorting does not chase indices all over memory. */
typedef struct
{
  union
  {
    double number; /* NAN if blank */
    const char *text;
  };
  gint64 self;
  HlId function;
} Row;

typedef struct
{
  const HlCallGraph *graph;
  gboolean is_text;
  int sign;
} Order;

static double
to_number (gint64 value)
{
  return value == HL_UNKNOWN ? NAN : (double) value;
}

static Row
make_row (const HlCallGraph *graph, HlId f, HlRankKey key)
{
  const HlFunctionCost *cost = &graph->costs[f];
  Row row = { .self = cost->self, .function = f };

  if (key == HL_RANK_BY_NAME)
    row.text = graph->profile->functions[f].name;
  else if (key == HL_RANK_BY_MODULE)
    row.text = hl_profile_get_module_name (graph->profile, f);
  else if (key == HL_RANK_BY_COST_PER_CALL)
    row.number = hl_call_graph_get_cost_per_call (graph, f);
  else if (key == HL_RANK_BY_CALLS)
    row.number = to_number (cost->calls);
  else
    row.number = to_number (key == HL_RANK_BY_TOTAL ? cost->total : cost->self);
  return row;
}

static int
compare_rows (const void *left, const void *right, void *user_data)
{
  const Row *a = left;
  const Row *b = right;
  const Order *order = user_data;
  gboolean a_is_blank = order->is_text ? !a->text : isnan (a->number) != 0;
  gboolean b_is_blank = order->is_text ? !b->text : isnan (b->number) != 0;
  int result;

  if (a_is_blank || b_is_blank)
    result = hl_compare_ascending (a_is_blank, b_is_blank);
  else if (order->is_text)
    result = order->sign * g_ascii_strcasecmp (a->text, b->text);
  else
    result = order->sign * hl_compare_absolute (a->number, b->number);

  if (result == 0)
    result = hl_compare_sizes (a->self, b->self);
  if (result == 0)
    result = hl_compare_sizes (order->graph->costs[a->function].total,
                               order->graph->costs[b->function].total);
  return result;
}

/* `values`, unless it is NULL, takes the place of the key. */
static GArray *
rank (const HlCallGraph *graph,
      HlRankKey key,
      const double *values,
      gboolean is_ascending,
      const guint8 *is_wanted,
      GCancellable *cancellable)
{
  Order order = {
    .graph = graph,
    .is_text = key == HL_RANK_BY_NAME || key == HL_RANK_BY_MODULE,
    .sign = is_ascending ? 1 : -1,
  };
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  GArray *ranking;

  for (HlId f = 0; f < graph->profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if (graph->costs[f].is_listed && (!is_wanted || is_wanted[f]))
      {
        Row row = make_row (graph, f, key);

        if (values)
          row.number = values[f];
        g_array_append_val (rows, row);
      }
  hl_sort (rows, compare_rows, &order, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  ranking = g_array_sized_new (FALSE, FALSE, sizeof (HlId), rows->len);
  g_array_set_size (ranking, rows->len);
  for (guint i = 0; i < rows->len; i++)
    g_array_index (ranking, HlId, i) = g_array_index (rows, Row, i).function;
  return ranking;
}

GArray *
hl_rank_functions (const HlCallGraph *graph,
                   HlRankKey key,
                   gboolean is_ascending,
                   const guint8 *is_wanted,
                   GCancellable *cancellable)
{
  g_return_val_if_fail (graph != NULL, NULL);

  return rank (graph, key, NULL, is_ascending, is_wanted, cancellable);
}

/* The number of bits that a cost takes, whatever its sign. */
static guint
get_magnitude (gint64 cost)
{
  return cost != 0 ? 64 - __builtin_clzll (ABS (cost)) : 0;
}

/* Only the functions of the greatest magnitudes are sorted. */
GArray *
hl_rank_costliest (const HlCallGraph *graph, guint n, guint *n_listed, GCancellable *cancellable)
{
  const HlFunctionCost *costs;
  g_autofree guint8 *is_wanted = NULL;
  guint counts[N_MAGNITUDES] = { 0 };
  guint least = N_MAGNITUDES;
  GArray *ranking;

  g_return_val_if_fail (graph != NULL && n_listed != NULL, NULL);

  costs = graph->costs;
  is_wanted = g_new0 (guint8, graph->profile->n_functions);
  *n_listed = 0;
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    if (costs[f].is_listed)
      {
        counts[get_magnitude (costs[f].self)]++;
        *n_listed += 1;
      }
  for (guint sum = 0; sum < n && least > 0;)
    sum += counts[--least];
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    is_wanted[f] = get_magnitude (costs[f].self) >= least;
  ranking = hl_rank_functions (graph, HL_RANK_BY_SELF, FALSE, is_wanted, cancellable);
  if (ranking && ranking->len > n)
    g_array_set_size (ranking, n);
  return ranking;
}

GArray *
hl_rank_by_values (const HlCallGraph *graph,
                   const double *values,
                   gboolean is_ascending,
                   const guint8 *is_wanted,
                   GCancellable *cancellable)
{
  g_return_val_if_fail (graph != NULL, NULL);

  return rank (graph, HL_RANK_BY_SELF, values, is_ascending, is_wanted, cancellable);
}

guint8 *
hl_mark_named_functions (const HlProfile *profile,
                         const char *name,
                         const HlFunctionCost *costs,
                         GCancellable *cancellable)
{
  g_autofree guint8 *is_named = NULL;
  gboolean has_exact = FALSE;

  g_return_val_if_fail (profile != NULL && name != NULL, NULL);

  is_named = g_new0 (guint8, profile->n_functions + 1);
  for (HlId f = 0; f < profile->n_functions && !hl_is_cancelled_at (cancellable, f); f++)
    if ((!costs || costs[f].is_listed)
        && (g_str_equal (profile->functions[f].name, name)
            || g_str_equal (profile->functions[f].symbol, name)))
      {
        is_named[f] = TRUE;
        has_exact = TRUE;
      }

  for (HlId f = 0; !has_exact && f < profile->n_functions && !hl_is_cancelled_at (cancellable, f);
       f++)
    {
      g_autofree char *short_name = hl_dup_short_name (profile, f);

      is_named[f] = g_str_equal (short_name, name) || hl_folded_name_lists (short_name, name)
                    || (hl_measure_base_symbol (short_name) == strlen (name)
                        && g_str_has_prefix (short_name, name));
    }
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&is_named);
}

GArray *
hl_find_functions (const HlCallGraph *graph, const char *name, GCancellable *cancellable)
{
  g_autofree guint8 *is_named = NULL;

  g_return_val_if_fail (graph != NULL && name != NULL, NULL);

  is_named = hl_mark_named_functions (graph->profile, name, graph->costs, cancellable);
  return is_named ? hl_rank_functions (graph, HL_RANK_BY_TOTAL, FALSE, is_named, cancellable)
                  : NULL;
}
