/* Lines up the functions of an experiment's trials, and judges each. */

#include "run/experiment/hl-experiment-table.h"

#include <math.h>

#include "analysis/compare/hl-comparison.h"
#include "analysis/compare/hl-counterparts.h"
#include "model/record/hl-record.h"

/* A function is hot from this share of some trial. The user's own count from far less, or for being
 * called repeatedly, since one that is cheap today may be the one that grows fastest. */
#define HOT_SHARE 0.01
#define OWN_HOT_SHARE 0.0001
#define MAX_ROWS 40
/* The position of the tally for the whole run. */
#define WHOLE_RUN 0

/* One function in one trial, over its repeats. */
typedef struct
{
  HlMoments cost;
  gint64 calls;
} Cell;

/* One function, or the whole run, in every trial. The hot ones become rows. */
typedef struct
{
  const HlCallGraph *graph;
  HlId function;
  gboolean is_hot;
  double peak;  /* its highest mean cost in any trial */
  Cell cells[]; /* one for each trial */
} Tally;

typedef struct
{
  HlExperiment *experiment;
  GPtrArray *tallies;   /* the whole run first */
  GPtrArray *positions; /* for each trial so far, where in `tallies` its functions are; or NULL */
  double sample_weight; /* the cost that one sample stands for; 0 if costs are not sampled */
} Table;

static void
table_clear (Table *table)
{
  g_ptr_array_unref (table->tallies);
  g_ptr_array_unref (table->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

static guint
add_tally (Table *table, const HlCallGraph *graph, HlId function)
{
  Tally *tally = g_malloc0 (sizeof (Tally) + table->experiment->n_trials * sizeof (Cell));

  tally->graph = graph;
  tally->function = function;
  for (guint i = 0; i < table->experiment->n_trials; i++)
    tally->cells[i].calls = HL_UNKNOWN;
  g_ptr_array_add (table->tallies, tally);
  return table->tallies->len - 1;
}

/* Returns the position of each function's tally, and adds those that no earlier trial had. */
static HlId *
place_functions (Table *table, const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  HlId *positions = g_new (HlId, profile->n_functions);

  for (HlId f = 0; f < profile->n_functions; f++)
    positions[f] = HL_NONE;
  for (guint i = 0; i < table->positions->len; i++)
    {
      const HlId *earlier = table->positions->pdata[i];
      g_autofree HlId *matches = NULL;

      if (!earlier)
        continue;
      matches = hl_match_functions (profile, table->experiment->trials[i].graph->profile, NULL);
      for (HlId f = 0; f < profile->n_functions; f++)
        if (positions[f] == HL_NONE && matches[f] != HL_NONE)
          positions[f] = earlier[matches[f]];
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    if (positions[f] == HL_NONE)
      positions[f] = add_tally (table, graph, f);
  return positions;
}

static gboolean
is_hot (const Table *table, const HlFunctionCost *cost, gboolean is_users, gint64 total)
{
  if (!is_users)
    return cost->self > HOT_SHARE * total;
  return cost->self > OWN_HOT_SHARE * total
         || (table->experiment->kind == HL_EXPERIMENT_SCALING && cost->calls > 1);
}

static gboolean
add_repeat (Table *table, guint trial, HlProfile *profile, gint64 wall_ns, GError **error)
{
  const HlCallGraph *shown = table->experiment->trials[trial].graph;
  const HlId *positions = table->positions->pdata[trial];
  g_autoptr (HlCallGraph) graph = hl_call_graph_new_like (shown, profile, NULL, NULL, error);
  g_autofree HlId *matches =
      graph ? hl_match_functions (graph->profile, shown->profile, NULL) : NULL;
  g_autofree double *costs = g_new0 (double, table->tallies->len);

  if (!graph)
    return FALSE;
  costs[WHOLE_RUN] =
      graph->unit == HL_UNIT_NANOSECONDS && wall_ns != HL_UNKNOWN ? wall_ns : graph->total;
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];
      Tally *tally;
      Cell *cell;

      if (matches[f] == HL_NONE)
        continue;
      tally = table->tallies->pdata[positions[matches[f]]];
      cell = &tally->cells[trial];
      costs[positions[matches[f]]] += cost->self;
      /* Calls are the same in every repeat, so only the first is asked. */
      if (cell->cost.n == 0 && cost->calls > 0)
        cell->calls = MAX (cell->calls, 0) + cost->calls;
      if (is_hot (table, cost, shown->origins[matches[f]] == HL_ORIGIN_USER, graph->total))
        tally->is_hot = TRUE;
    }
  for (guint i = 0; i < table->tallies->len; i++)
    hl_moments_add (&((Tally *) table->tallies->pdata[i])->cells[trial].cost, costs[i]);
  return TRUE;
}

/* A library's function that is hot only at small sizes is part of start-up, so such functions must
 * prove themselves hot again at each size. */
static void
forget_hot_libraries (Table *table)
{
  for (guint i = WHOLE_RUN + 1; i < table->tallies->len; i++)
    {
      Tally *tally = table->tallies->pdata[i];

      if (tally->graph->origins[tally->function] != HL_ORIGIN_USER)
        tally->is_hot = FALSE;
    }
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
  profiles = hl_record_unpack_profiles (graph->original->record, error);
  if (!profiles)
    return FALSE;
  repeats = hl_profile_get_run_facts (graph->original)->repeats;
  table->sample_weight = fmax (table->sample_weight, hl_get_sample_weight (graph));
  if (table->experiment->kind == HL_EXPERIMENT_SCALING)
    forget_hot_libraries (table);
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
  const Tally *whole = table->tallies->pdata[WHOLE_RUN];

  for (guint i = 0; i < table->experiment->n_trials; i++)
    if (whole->cells[i].cost.n == 1 && !is_counted (table))
      return TRUE;
  return FALSE;
}

static void
find_best (const Table *table, const Tally *tally, double weight, HlExperimentRow *row)
{
  const HlExperiment *self = table->experiment;
  HlCriteria criteria = { .least_effect = HL_LEAST_EFFECT, .is_counted = is_counted (table) };
  guint best = HL_NONE;
  guint n_candidates = 0;

  for (guint i = 0; i < self->n_trials; i++)
    if (can_be_best (self, row, i))
      {
        n_candidates++;
        if (best == HL_NONE || row->costs[i] < row->costs[best])
          best = i;
      }
  if (n_candidates < 2 || self->lacks_turns || self->unlike)
    return;
  row->best = best;
  row->is_clear = TRUE;
  for (guint i = 0; i < self->n_trials; i++)
    if (i != best && can_be_best (self, row, i))
      {
        const HlMoments *other = &tally->cells[i].cost;
        const HlMoments *own = &tally->cells[best].cost;

        criteria.critical = hl_student_critical (HL_SIGNIFICANCE, other->n + own->n - 2);
        criteria.least_variance = weight * (other->mean + own->mean) / 2;
        if (hl_judge (other, own, &criteria).verdict != HL_VERDICT_FASTER)
          row->is_clear = FALSE;
      }
}

static void
find_growth (const HlExperiment *self, const Tally *tally, double weight, HlExperimentRow *row)
{
  g_autofree HlGrowthPoint *costs = g_new (HlGrowthPoint, self->n_trials);
  g_autofree HlGrowthPoint *calls = g_new (HlGrowthPoint, self->n_trials);

  for (guint i = 0; i < self->n_trials; i++)
    {
      costs[i] = (HlGrowthPoint){ .size = self->trials[i].size,
                                  .cost = row->costs[i],
                                  .error = sqrt (row->costs[i] * weight / tally->cells[i].cost.n) };
      calls[i] = (HlGrowthPoint){ .size = self->trials[i].size, .cost = row->calls[i] };
    }
  row->cost_growth = hl_growth_fit (costs, self->n_trials);
  row->call_growth = hl_growth_fit (calls, self->n_trials);
}

static void
add_row (const Table *table, const Tally *tally)
{
  HlExperiment *self = table->experiment;
  HlExperimentRow *row = &self->rows[self->n_rows++];
  /* Elapsed time is not sampled. */
  double weight =
      tally->function == HL_NONE && self->unit == HL_UNIT_NANOSECONDS ? 0 : table->sample_weight;

  *row = (HlExperimentRow){ .graph = tally->graph,
                            .function = tally->function,
                            .costs = g_new (double, self->n_trials),
                            .calls = g_new (gint64, self->n_trials),
                            .best = HL_NONE };
  for (guint i = 0; i < self->n_trials; i++)
    {
      const Cell *cell = &tally->cells[i];

      row->costs[i] = cell->cost.mean > 0 ? cell->cost.mean : NAN;
      row->calls[i] = cell->calls;
      if (cell->calls != HL_UNKNOWN)
        self->has_calls = TRUE;
    }
  if (self->kind == HL_EXPERIMENT_OPTIONS)
    find_best (table, tally, weight, row);
  else
    find_growth (self, tally, weight, row);
}

static int
compare_peaks (gconstpointer left, gconstpointer right)
{
  const Tally *a = *(Tally *const *) left;
  const Tally *b = *(Tally *const *) right;

  if (a->peak == b->peak)
    return 0;
  return a->peak > b->peak ? -1 : 1;
}

/* The whole run stays first, and the functions follow, costliest first. */
static void
sort_tallies (Table *table)
{
  Tally *whole = table->tallies->pdata[WHOLE_RUN];

  whole->peak = INFINITY;
  for (guint i = WHOLE_RUN + 1; i < table->tallies->len; i++)
    {
      Tally *tally = table->tallies->pdata[i];

      for (guint trial = 0; trial < table->experiment->n_trials; trial++)
        tally->peak = fmax (tally->peak, tally->cells[trial].cost.mean);
    }
  g_ptr_array_sort (table->tallies, compare_peaks);
}

gboolean
hl_experiment_tabulate (HlExperiment *self, GError **error)
{
  g_auto (Table) table = { .experiment = self,
                           .tallies = g_ptr_array_new_with_free_func (g_free),
                           .positions = g_ptr_array_new_with_free_func (g_free) };
  const HlTrial *first;

  g_return_val_if_fail (self != NULL, FALSE);

  first = self->trials;
  while (!first->graph)
    first++;
  self->unit = first->graph->unit;
  self->metric = first->graph->profile->metrics[first->graph->metric].name;
  add_tally (&table, first->graph, HL_NONE);
  for (guint i = 0; i < self->n_trials; i++)
    if (!add_trial (&table, i, error))
      return FALSE;
  self->lacks_turns = self->kind == HL_EXPERIMENT_OPTIONS && lacks_turns (&table);

  sort_tallies (&table);
  self->rows = g_new (HlExperimentRow, MAX_ROWS);
  for (guint i = 0; i < table.tallies->len && self->n_rows < MAX_ROWS; i++)
    if (i == WHOLE_RUN || ((Tally *) table.tallies->pdata[i])->is_hot)
      add_row (&table, table.tallies->pdata[i]);
  return TRUE;
}
