/* A formula is summed straight from the samples. The spread takes a call graph of each part. */

#include "analysis/graph/hl-counters.h"

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/query/hl-formula.h"
#include "base/hl-cancel.h"

/* What is being counted for: a row for each function, or for each line. */
typedef struct
{
  const HlCallGraph *graph;
  guint n_rows;
  const HlId *location_row; /* HL_NONE for a location that has no row */
  GCancellable *cancellable;
} Table;

static void
counter_free (gpointer data)
{
  HlCounter *self = data;

  g_free (self->key);
  g_free (self->formula);
  g_free (self->values);
  g_free (self);
}

static double *
sum_terms (const Table *table, const GArray *terms)
{
  const HlProfile *profile = table->graph->profile;
  double *sums = g_new0 (double, table->n_rows);

  for (guint t = 0; t < terms->len; t++)
    for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (table->cancellable, i); i++)
      {
        gint64 value =
            hl_call_graph_weigh_sample (table->graph, g_array_index (terms, guint, t), i);
        HlId row;

        if (value == 0)
          continue;
        row = table->location_row[profile->stack_location[profile->sample_stack[i]]];
        if (row != HL_NONE)
          sums[row] += value;
      }
  return sums;
}

static HlCounter *
count (const Table *table, const HlFormula *formula)
{
  guint first_metric = g_array_index (formula->numerator, guint, 0);
  double scale = formula->is_percentage ? 100 : 1;
  g_autofree double *divisors = NULL;
  HlCounter *self = g_new0 (HlCounter, 1);

  self->key = g_strdup (formula->title);
  self->source = HL_COUNTER_OF_FORMULA;
  self->formula = g_strdup (formula->text);
  self->unit = table->graph->profile->metrics[first_metric].unit;
  self->values = sum_terms (table, formula->numerator);
  if (formula->denominator->len == 0)
    return self;

  self->kind = formula->is_percentage ? HL_COUNTER_PERCENTAGE : HL_COUNTER_RATIO;
  divisors = sum_terms (table, formula->denominator);
  for (guint i = 0; i < table->n_rows; i++)
    self->values[i] = divisors[i] > 0 ? self->values[i] / divisors[i] * scale : NAN;
  return self;
}

/* Returns an array of HlFormula: the counters that the query names, as far as the profile has their
 * metrics. */
static GPtrArray *
list_named_formulas (const HlCallGraph *graph)
{
  GPtrArray *formulas = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_formula_free);

  for (GStrv text = graph->query->counters; text && *text; text++)
    {
      HlFormula *formula = hl_formula_parse (graph->profile, *text, graph->context, NULL);

      if (formula)
        g_ptr_array_add (formulas, formula);
    }
  return formulas;
}

/* Rows are lines or, if `lines` is NULL, functions. */
static HlId
find_row (const HlLocation *location, const HlLines *lines)
{
  const HlLine *line;

  if (!lines)
    return location->function;
  line = hl_lines_find (lines, location->file, location->line);
  return line ? (HlId) (line - lines->lines) : HL_NONE;
}

static GPtrArray *
count_all (const HlCallGraph *graph,
           const GPtrArray *formulas,
           const HlLines *lines,
           GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autoptr (GPtrArray) counters = g_ptr_array_new_with_free_func (counter_free);
  g_autofree HlId *location_row = formulas->len > 0 ? g_new0 (HlId, profile->n_locations) : NULL;
  Table table = {
    .graph = graph,
    .n_rows = lines ? lines->n_lines : profile->n_functions,
    .location_row = location_row,
    .cancellable = cancellable,
  };

  for (HlId i = 0; location_row && i < profile->n_locations && !hl_is_cancelled_at (cancellable, i);
       i++)
    location_row[i] = find_row (&profile->locations[i], lines);
  for (guint i = 0; location_row && i < formulas->len && !g_cancellable_is_cancelled (cancellable);
       i++)
    g_ptr_array_add (counters, count (&table, formulas->pdata[i]));
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&counters);
}

GPtrArray *
hl_count_functions (const HlCallGraph *graph, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) formulas = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  if (graph->query->counters)
    formulas = list_named_formulas (graph);
  else
    formulas = hl_formula_list_ratios (graph->profile, graph->context);
  return count_all (graph, formulas, NULL, cancellable);
}

GPtrArray *
hl_count_lines (const HlCallGraph *graph, const HlLines *lines, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) formulas = NULL;

  g_return_val_if_fail (graph != NULL && lines != NULL, NULL);

  formulas = list_named_formulas (graph);
  return count_all (graph, formulas, lines, cancellable);
}

/* Returns what each function of the graph costs in one part. Returns NULL if the part lacks what
 * the query names, or if cancelled. */
static double *
sum_part (const HlCallGraph *graph,
          const HlPart *part,
          gboolean *is_estimated,
          GCancellable *cancellable)
{
  HlQuery query = *graph->query;
  g_autoptr (HlCallGraph) own = NULL;
  g_autofree HlId *matches = NULL;
  double *totals;

  query.metric = (char *) graph->profile->metrics[graph->metric].name;
  own = hl_call_graph_new_like (graph, part->profile, &query, cancellable, NULL);
  if (own)
    matches = hl_match_functions (own->profile, graph->profile, cancellable);
  if (!matches)
    return NULL;
  totals = g_new0 (double, graph->profile->n_functions);
  for (HlId f = 0; f < own->profile->n_functions; f++)
    if (matches[f] != HL_NONE)
      {
        const HlFunctionCost *cost = &own->costs[f];

        totals[matches[f]] += cost->total == HL_UNKNOWN ? cost->self : cost->total;
        *is_estimated |= cost->is_estimated;
      }
  return totals;
}

/* Returns the values of the new counter, which are all 0. */
static double *
add_spread_counter (GPtrArray *counters,
                    const HlCallGraph *graph,
                    HlCounterSource source,
                    const char *key)
{
  HlCounter *self = g_new0 (HlCounter, 1);

  self->key = g_strdup (key);
  self->source = source;
  self->unit = graph->unit;
  self->values = g_new0 (double, graph->profile->n_functions);
  g_ptr_array_add (counters, self);
  return self->values;
}

/* Adds nothing unless every part has what the query names. */
static void
add_spread (GPtrArray *counters, const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  double *least = add_spread_counter (counters, graph, HL_COUNTER_OF_LEAST, "least");
  double *mean = add_spread_counter (counters, graph, HL_COUNTER_OF_MEAN, "mean");
  double *most = add_spread_counter (counters, graph, HL_COUNTER_OF_MOST, "most");
  gboolean is_estimated = FALSE;

  for (guint p = 0; p < profile->n_parts; p++)
    {
      g_autofree double *totals = sum_part (graph, &profile->parts[p], &is_estimated, cancellable);

      if (!totals)
        {
          g_ptr_array_set_size (counters, 0);
          return;
        }
      for (HlId f = 0; f < profile->n_functions; f++)
        {
          if (p == 0 || totals[f] < least[f])
            least[f] = totals[f];
          if (p == 0 || totals[f] > most[f])
            most[f] = totals[f];
          mean[f] += totals[f] / profile->n_parts;
        }
    }
  for (guint i = 0; i < counters->len; i++)
    ((HlCounter *) counters->pdata[i])->is_estimated = is_estimated;
}

GPtrArray *
hl_count_spread (const HlCallGraph *graph, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) counters = g_ptr_array_new_with_free_func (counter_free);

  g_return_val_if_fail (graph != NULL, NULL);

  if (graph->profile->n_parts > 1 && !graph->query->threads)
    add_spread (counters, graph, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&counters);
}
