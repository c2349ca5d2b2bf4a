#include "analysis/graph/hl-counters.h"

#include <glib/gi18n.h>

#include "analysis/compare/hl-counterparts.h"
#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/query/hl-formula.h"
#include "present/hl-present.h"

static void
counter_free (gpointer data)
{
  HlCounter *self = data;

  g_free (self->key);
  g_free (self->title);
  g_free (self->explanation);
  g_free (self->values);
  g_free (self);
}

/* `rows` gives the row of each location, or HL_NONE. */
static double *
sum_terms (const HlCallGraph *graph, const GArray *terms, const HlId *rows, guint n_rows)
{
  const HlProfile *profile = graph->profile;
  double *sums = g_new0 (double, n_rows);

  for (guint t = 0; t < terms->len; t++)
    for (HlId i = 0; i < profile->n_samples; i++)
      {
        gint64 value = hl_call_graph_weigh_sample (graph, g_array_index (terms, guint, t), i);
        HlId row = value ? rows[profile->stack_location[profile->sample_stack[i]]] : HL_NONE;

        if (row != HL_NONE)
          sums[row] += value;
      }
  return sums;
}

static HlCounter *
count (const HlCallGraph *graph, const HlFormula *formula, const HlId *rows, guint n_rows)
{
  const HlMetric *metric = &graph->profile->metrics[g_array_index (formula->numerator, guint, 0)];
  g_autofree double *divisors = NULL;
  HlCounter *self = g_new0 (HlCounter, 1);

  self->key = g_strdup (formula->title);
  self->title = g_strdup (formula->title);
  self->explanation =
      g_strdup_printf (_ ("%s, in the code itself, without what it calls"), formula->text);
  self->unit = metric->unit;
  self->values = sum_terms (graph, formula->numerator, rows, n_rows);
  if (formula->denominator->len == 0)
    return self;

  self->kind = formula->is_percentage ? HL_COUNTER_PERCENTAGE : HL_COUNTER_RATIO;
  divisors = sum_terms (graph, formula->denominator, rows, n_rows);
  for (guint i = 0; i < n_rows; i++)
    self->values[i] =
        divisors[i] > 0 ? self->values[i] / divisors[i] * (formula->is_percentage ? 100 : 1) : NAN;
  return self;
}

static GPtrArray *
list_formulas (const HlCallGraph *graph)
{
  GPtrArray *formulas = g_ptr_array_new_with_free_func ((GDestroyNotify) hl_formula_free);

  for (GStrv text = graph->query->counters; text && *text; text++)
    {
      HlFormula *formula = hl_formula_parse (graph->profile, *text, NULL);

      if (formula)
        g_ptr_array_add (formulas, formula);
    }
  return formulas;
}

/* By function, if `lines` is NULL. Takes `formulas`. */
static GPtrArray *
count_all (const HlCallGraph *graph, GPtrArray *formulas, const HlLines *lines)
{
  const HlProfile *profile = graph->profile;
  GPtrArray *counters = g_ptr_array_new_with_free_func (counter_free);
  g_autofree HlId *rows = formulas->len > 0 ? g_new (HlId, profile->n_locations) : NULL;

  for (HlId i = 0; rows && i < profile->n_locations; i++)
    {
      const HlLocation *at = &profile->locations[i];
      const HlLine *line = lines ? hl_lines_find (lines, at->file, at->line) : NULL;

      rows[i] = !lines ? at->function : line ? (HlId) (line - lines->lines) : HL_NONE;
    }
  for (guint i = 0; rows && i < formulas->len; i++)
    g_ptr_array_add (counters, count (graph, formulas->pdata[i], rows,
                                      lines ? lines->n_lines : profile->n_functions));
  g_ptr_array_unref (formulas);
  return counters;
}

GPtrArray *
hl_count_functions (const HlCallGraph *graph)
{
  return count_all (graph,
                    graph->query->counters ? list_formulas (graph)
                                           : hl_formula_list_ratios (graph->profile),
                    NULL);
}

GPtrArray *
hl_count_lines (const HlCallGraph *graph, const HlLines *lines)
{
  return count_all (graph, list_formulas (graph), lines);
}

/* Returns NULL if the part lacks what the query names. */
static double *
total_part (const HlCallGraph *graph, const HlPart *part, gboolean *is_estimated)
{
  HlQuery query = *graph->query;
  g_autoptr (HlCallGraph) own = NULL;
  g_autofree HlId *matches = NULL;
  double *totals;

  query.metric = (char *) graph->profile->metrics[graph->metric].name;
  if (!(own = hl_call_graph_new (part->profile, &query, NULL, NULL)))
    return NULL;
  matches = hl_match_functions (own->profile, graph->profile);
  totals = g_new0 (double, graph->profile->n_functions);
  for (HlId f = 0; f < own->profile->n_functions; f++)
    if (matches[f] != HL_NONE)
      {
        totals[matches[f]] +=
            own->costs[f].total == HL_UNKNOWN ? own->costs[f].self : own->costs[f].total;
        *is_estimated |= own->costs[f].is_estimated;
      }
  return totals;
}

GPtrArray *
hl_count_spread (const HlCallGraph *graph)
{
  static const char *const texts[][3] = {
    { "least", N_ ("Least"), N_ ("The function’s total in the file in which it costs least") },
    { "mean", N_ ("Mean"), N_ ("The function’s total, averaged over the files") },
    { "most", N_ ("Most"), N_ ("The function’s total in the file in which it costs most") },
  };
  const HlProfile *profile = graph->profile;
  g_autoptr (GPtrArray) counters = g_ptr_array_new_with_free_func (counter_free);
  gboolean is_estimated = FALSE;
  double *values[3];

  if (profile->n_parts < 2 || graph->query->threads)
    return g_steal_pointer (&counters);
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      HlCounter counter = { g_strdup (texts[i][0]), g_strdup (_ (texts[i][1])),
                            g_strdup (_ (texts[i][2])), .unit = graph->unit,
                            .values = values[i] = g_new0 (double, profile->n_functions) };

      g_ptr_array_add (counters, g_memdup2 (&counter, sizeof counter));
    }
  for (guint p = 0; p < profile->n_parts; p++)
    {
      g_autofree double *totals = total_part (graph, &profile->parts[p], &is_estimated);

      if (!totals)
        return g_ptr_array_new ();
      for (HlId f = 0; f < profile->n_functions; f++)
        {
          values[0][f] = p ? MIN (values[0][f], totals[f]) : totals[f];
          values[1][f] += totals[f] / profile->n_parts;
          values[2][f] = p ? MAX (values[2][f], totals[f]) : totals[f];
        }
    }
  for (guint i = 0; i < counters->len; i++)
    ((HlCounter *) counters->pdata[i])->is_estimated = is_estimated;
  return g_steal_pointer (&counters);
}

char *
hl_counter_present (const HlCounter *self, guint row)
{
  double value = self->values[row];

  if (isnan (value) || self->kind == HL_COUNTER_COST)
    return hl_present_mean (value, self->unit, self->is_estimated);
  if (self->kind == HL_COUNTER_PERCENTAGE)
    return g_strdup_printf (_ ("%s%.1f%%"), "", value);
  return g_strdup_printf (fabs (value) >= 0.1 || value == 0 ? "%.2f" : "%.2g", value);
}
