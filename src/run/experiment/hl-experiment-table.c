/* Lines up the functions of an experiment's trials, and judges each. */

#include "run/experiment/hl-experiment-private.h"

#include <math.h>

#include "analysis/compare/hl-comparison.h"
#include "analysis/compare/hl-counterparts.h"
#include "model/hl-record.h"

/* A function is hot from this share of some trial. The user's own count from far less, or for being
 * called repeatedly, since one that is cheap today may be the one that grows fastest. */
#define HOT_SHARE 0.01
#define OWN_HOT_SHARE 0.0001
#define MAX_ROWS 40

typedef struct
{
  HlMoments cost;
  gint64 calls;
} Cell;

typedef struct
{
  const HlCallGraph *graph;
  HlId function;
  gboolean is_hot;
  double peak;
  Cell cells[]; /* one for each trial */
} Series;

typedef struct
{
  HlExperiment *experiment;
  GPtrArray *series;    /* the whole run first */
  GPtrArray *positions; /* for each trial so far, where in `series` its functions are; or NULL */
  double sample_weight;
} Table;

static void
table_clear (Table *table)
{
  g_ptr_array_unref (table->series);
  g_ptr_array_unref (table->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

static guint
add_series (Table *table, const HlCallGraph *graph, HlId function)
{
  Series *series = g_malloc0 (sizeof (Series) + table->experiment->n_trials * sizeof (Cell));

  series->graph = graph;
  series->function = function;
  for (guint i = 0; i < table->experiment->n_trials; i++)
    series->cells[i].calls = HL_UNKNOWN;
  g_ptr_array_add (table->series, series);
  return table->series->len - 1;
}

/* A function that the first trial lacks may be in any later one. */
static HlId *
place_functions (Table *table, const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlId *positions = g_new0 (HlId, profile->n_functions);

  for (guint i = 0; i < table->positions->len; i++)
    {
      const HlId *earlier = table->positions->pdata[i];
      g_autofree HlId *matches =
          earlier ? hl_match_functions (profile, table->experiment->trials[i].graph->profile)
                  : NULL;

      for (HlId f = 0; earlier && f < profile->n_functions; f++)
        if (positions[f] == 0 && matches[f] != HL_NONE)
          positions[f] = earlier[matches[f]];
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    if (positions[f] == 0)
      positions[f] = add_series (table, graph, f);
  return positions;
}

static gboolean
add_repeat (Table *table, guint trial, HlProfile *profile, gint64 wall_ns, GError **error)
{
  const HlCallGraph *shown = table->experiment->trials[trial].graph;
  const HlId *positions = table->positions->pdata[trial];
  gboolean is_scaling = table->experiment->kind == HL_EXPERIMENT_SCALING;
  g_autoptr (HlCallGraph) graph = hl_call_graph_new (profile, NULL, shown->context, error);
  g_autofree HlId *matches = graph ? hl_match_functions (graph->profile, shown->profile) : NULL;
  g_autofree double *costs = g_new0 (double, table->series->len);

  if (!graph)
    return FALSE;
  costs[0] = graph->unit == HL_UNIT_NANOSECONDS && wall_ns != HL_UNKNOWN ? wall_ns : graph->total;
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];
      Series *series;
      Cell *cell;

      if (matches[f] == HL_NONE)
        continue;
      series = table->series->pdata[positions[matches[f]]];
      cell = &series->cells[trial];
      costs[positions[matches[f]]] += cost->self;
      if (cell->cost.n == 0 && cost->calls > 0)
        cell->calls = MAX (cell->calls, 0) + cost->calls;
      series->is_hot |=
          shown->origins[matches[f]] == HL_ORIGIN_USER
              ? cost->self > OWN_HOT_SHARE * graph->total || (is_scaling && cost->calls > 1)
              : cost->self > HOT_SHARE * graph->total;
    }
  for (guint i = 0; i < table->series->len; i++)
    hl_moments_add (&((Series *) table->series->pdata[i])->cells[trial].cost, costs[i]);
  return TRUE;
}

static gboolean
add_trial (Table *table, guint trial, GError **error)
{
  const HlCallGraph *graph = table->experiment->trials[trial].graph;
  g_autoptr (GPtrArray) profiles = NULL;
  const GArray *repeats;

  g_ptr_array_add (table->positions, graph ? place_functions (table, graph) : NULL);
  if (!graph)
    return TRUE;
  if (!(profiles = hl_record_unpack_profiles (graph->original->record, error)))
    return FALSE;
  repeats = hl_profile_get_run_facts (graph->original)->repeats;
  table->sample_weight = fmax (table->sample_weight, hl_get_sample_weight (graph));
  /* What is hot only at small sizes is the libraries' start-up. */
  for (guint i = 1; table->experiment->kind == HL_EXPERIMENT_SCALING && i < table->series->len; i++)
    {
      Series *series = table->series->pdata[i];

      series->is_hot &= series->graph->origins[series->function] == HL_ORIGIN_USER;
    }
  for (guint i = 0; i < MIN (profiles->len, repeats->len); i++)
    if (!add_repeat (table, trial, profiles->pdata[i], g_array_index (repeats, HlRepeat, i).wall_ns,
                     error))
      return FALSE;
  return TRUE;
}

static gboolean
can_be_best (const HlExperiment *self, const HlExperimentRow *row, guint trial)
{
  return !isnan (row->costs[trial]) && self->trials[trial].check.verdict != HL_RESULT_DIFFERENT;
}

static gboolean
is_counted (const Table *table)
{
  return table->experiment->unit != HL_UNIT_NANOSECONDS && table->sample_weight == 0;
}

/* Each set's first execution follows its build, so the turns only begin with the second. */
static gboolean
lacks_turns (const Table *table)
{
  const Series *whole = table->series->pdata[0];

  for (guint i = 0; i < table->experiment->n_trials; i++)
    if (whole->cells[i].cost.n == 1 && !is_counted (table))
      return TRUE;
  return FALSE;
}

static void
find_best (const Table *table, const Series *series, double weight, HlExperimentRow *row)
{
  const HlExperiment *self = table->experiment;
  HlCriteria criteria = { .least_effect = HL_LEAST_EFFECT, .is_counted = is_counted (table) };
  guint best = HL_NONE, n = 0;

  for (guint i = 0; i < self->n_trials; i++)
    if (can_be_best (self, row, i) && (n++ == 0 || row->costs[i] < row->costs[best]))
      best = i;
  if (n < 2 || self->lacks_turns || self->unlike)
    return;
  row->best = best;
  row->is_clear = TRUE;
  for (guint i = 0; i < self->n_trials; i++)
    if (i != best && can_be_best (self, row, i))
      {
        const HlMoments *other = &series->cells[i].cost, *own = &series->cells[best].cost;

        criteria.critical = hl_student_critical (HL_SIGNIFICANCE, other->n + own->n - 2);
        criteria.least_variance = weight * (other->mean + own->mean) / 2;
        row->is_clear &= hl_judge (other, own, &criteria).verdict == HL_VERDICT_FASTER;
      }
}

static void
find_growth (const HlExperiment *self, const Series *series, double weight, HlExperimentRow *row)
{
  g_autofree HlGrowthPoint *costs = g_new (HlGrowthPoint, self->n_trials);
  g_autofree HlGrowthPoint *calls = g_new (HlGrowthPoint, self->n_trials);

  for (guint i = 0; i < self->n_trials; i++)
    {
      costs[i] = (HlGrowthPoint){ self->trials[i].size, row->costs[i],
                                  sqrt (row->costs[i] * weight / series->cells[i].cost.n) };
      calls[i] = (HlGrowthPoint){ self->trials[i].size, row->calls[i] };
    }
  row->cost_growth = hl_growth_fit (costs, self->n_trials);
  row->call_growth = hl_growth_fit (calls, self->n_trials);
}

static void
add_row (const Table *table, const Series *series)
{
  HlExperiment *self = table->experiment;
  HlExperimentRow *row = &self->rows[self->n_rows++];
  /* Elapsed time is not sampled. */
  double weight =
      series->function == HL_NONE && self->unit == HL_UNIT_NANOSECONDS ? 0 : table->sample_weight;

  *row = (HlExperimentRow){ series->graph, series->function, g_new (double, self->n_trials),
                            g_new (gint64, self->n_trials), HL_NONE };
  for (guint i = 0; i < self->n_trials; i++)
    {
      const Cell *cell = &series->cells[i];

      row->costs[i] = cell->cost.mean > 0 ? cell->cost.mean : NAN;
      row->calls[i] = cell->calls;
      self->has_calls |= cell->calls != HL_UNKNOWN;
    }
  if (self->kind == HL_EXPERIMENT_OPTIONS)
    find_best (table, series, weight, row);
  else
    find_growth (self, series, weight, row);
}

static int
compare_series (gconstpointer left, gconstpointer right)
{
  double a = (*(Series *const *) left)->peak, b = (*(Series *const *) right)->peak;

  return (a < b) - (a > b);
}

gboolean
hl_experiment_tabulate (HlExperiment *self, GError **error)
{
  g_auto (Table) table = { self, g_ptr_array_new_with_free_func (g_free),
                           g_ptr_array_new_with_free_func (g_free) };
  const HlTrial *first = self->trials;

  while (!first->graph)
    first++;
  self->unit = first->graph->unit;
  self->metric = first->graph->profile->metrics[first->graph->metric].name;
  add_series (&table, first->graph, HL_NONE);
  for (guint i = 0; i < self->n_trials; i++)
    if (!add_trial (&table, i, error))
      return FALSE;
  self->lacks_turns = self->kind == HL_EXPERIMENT_OPTIONS && lacks_turns (&table);

  for (guint i = 0; i < table.series->len; i++)
    {
      Series *series = table.series->pdata[i];

      for (guint trial = 0; trial < self->n_trials; trial++)
        series->peak = i == 0 ? INFINITY : fmax (series->peak, series->cells[trial].cost.mean);
    }
  g_ptr_array_sort (table.series, compare_series);
  self->rows = g_new (HlExperimentRow, MAX_ROWS);
  for (guint i = 0; i < table.series->len && self->n_rows < MAX_ROWS; i++)
    if (i == 0 || ((Series *) table.series->pdata[i])->is_hot)
      add_row (&table, table.series->pdata[i]);
  return TRUE;
}
