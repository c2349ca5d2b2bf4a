/* Lines up the functions of an experiment's trials, and judges each. */

#include "run/experiment/hl-experiment-table.h"

#include <math.h>

#include "analysis/compare/hl-comparison.h"
#include "analysis/compare/hl-counterparts.h"
#include "analysis/query/hl-name-parts.h"

/* A function is hot from this share of some trial. The user's own count from far less, or for being
 * called repeatedly, since one that is cheap today may be the one that grows fastest. */
#define HOT_SHARE 0.01
#define OWN_HOT_SHARE 0.0001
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
  GPtrArray *graphs;    /* the recordings of all trials, in their order */
  GPtrArray *positions; /* for each of those, where in `tallies` its functions are */
  double sample_weight; /* the cost that one sample stands for; 0 if costs are not sampled */
} Table;

static void
table_clear (Table *table)
{
  g_ptr_array_unref (table->tallies);
  g_ptr_array_unref (table->graphs);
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

/* Returns the position of each function's tally, and adds those that no earlier recording had. */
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
      const HlCallGraph *other = table->graphs->pdata[i];
      g_autofree HlId *matches = hl_match_functions (profile, other->profile, NULL);

      for (HlId f = 0; f < profile->n_functions; f++)
        if (positions[f] == HL_NONE && matches[f] != HL_NONE)
          positions[f] = earlier[matches[f]];
    }
  for (HlId f = 0; f < profile->n_functions; f++)
    if (positions[f] == HL_NONE)
      positions[f] = add_tally (table, graph, f);
  return positions;
}

/* It goes by means, as a stray sample is a large share of one short recording. */
static void
mark_hot (Table *table, guint trial)
{
  double total = ((Tally *) table->tallies->pdata[WHOLE_RUN])->cells[trial].cost.mean;

  for (guint i = WHOLE_RUN + 1; i < table->tallies->len; i++)
    {
      Tally *tally = table->tallies->pdata[i];
      const Cell *cell = &tally->cells[trial];

      if (tally->graph->origins[tally->function] != HL_ORIGIN_USER)
        tally->is_hot |= cell->cost.mean > HOT_SHARE * total;
      else
        tally->is_hot |= cell->cost.mean > OWN_HOT_SHARE * total
                         || (table->experiment->kind == HL_EXPERIMENT_SCALING && cell->calls > 1);
    }
}

static void
add_recording (Table *table, guint trial, guint recording)
{
  const HlCallGraph *graph = table->graphs->pdata[recording];
  const HlId *positions = table->positions->pdata[recording];
  g_autofree double *costs = g_new0 (double, table->tallies->len);

  costs[WHOLE_RUN] = graph->total;
  for (HlId f = 0; f < graph->profile->n_functions; f++)
    {
      const HlFunctionCost *cost = &graph->costs[f];
      Tally *tally = table->tallies->pdata[positions[f]];
      Cell *cell = &tally->cells[trial];

      costs[positions[f]] += cost->self;
      /* Calls are the same in every recording, so only the first is asked. */
      if (cell->cost.n == 0 && cost->calls > 0)
        cell->calls = MAX (cell->calls, 0) + cost->calls;
    }
  for (guint i = 0; i < table->tallies->len; i++)
    hl_moments_add (&((Tally *) table->tallies->pdata[i])->cells[trial].cost, costs[i]);
  table->sample_weight = fmax (table->sample_weight, hl_get_sample_weight (graph));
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

/* Every function has its tally before any is counted, so that one which a recording lacks is
 * counted there with no cost. */
static void
add_trials (Table *table, const GPtrArray *runs)
{
  guint recording = 0;

  add_tally (table, NULL, HL_NONE);
  for (guint trial = 0; trial < runs->len; trial++)
    g_ptr_array_extend (table->graphs, ((HlTrialRun *) runs->pdata[trial])->graphs, NULL, NULL);
  for (guint i = 0; i < table->graphs->len; i++)
    g_ptr_array_add (table->positions, place_functions (table, table->graphs->pdata[i]));
  for (guint trial = 0; trial < runs->len; trial++)
    {
      const HlTrialRun *run = runs->pdata[trial];

      if (run->graphs->len > 0 && table->experiment->kind == HL_EXPERIMENT_SCALING)
        forget_hot_libraries (table);
      for (guint i = 0; i < run->graphs->len; i++)
        add_recording (table, trial, recording++);
      mark_hot (table, trial);
    }
}

static gboolean
can_be_best (const HlExperiment *self, const HlExperimentRow *row, guint trial)
{
  return !isnan (row->costs[trial]) && hl_trial_is_right (&self->trials[trial]);
}

static void
find_best (const Table *table, const Tally *tally, double weight, HlExperimentRow *row)
{
  const HlExperiment *self = table->experiment;
  HlCriteria criteria = { .least_effect = HL_LEAST_EFFECT, .is_counted = self->is_counted };
  guint best = HL_NONE;
  guint n_candidates = 0;

  for (guint i = 0; i < self->n_trials; i++)
    if (can_be_best (self, row, i))
      {
        n_candidates++;
        if (best == HL_NONE || row->costs[i] < row->costs[best])
          best = i;
      }
  if (n_candidates < 2 || (!self->is_counted && self->n_rounds < HL_LEAST_ROUNDS))
    return;
  row->best = best;
  row->is_clear = TRUE;
  for (guint i = 0; i < self->n_trials; i++)
    if (i != best && can_be_best (self, row, i))
      {
        const HlMoments *other = &tally->cells[i].cost;
        const HlMoments *own = &tally->cells[best].cost;

        criteria.critical =
            hl_student_critical (HL_SIGNIFICANCE / (n_candidates - 1), other->n + own->n - 2);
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
  gboolean is_elapsed = tally->function == HL_NONE && self->unit == HL_UNIT_NANOSECONDS;
  double weight = is_elapsed ? 0 : table->sample_weight;

  *row = (HlExperimentRow){ .color = hl_palette_get_color (tally->graph, tally->function),
                            .costs = g_new (double, self->n_trials),
                            .calls = g_new (gint64, self->n_trials),
                            .best = HL_NONE };
  if (tally->function != HL_NONE)
    {
      row->name = g_strdup (tally->graph->profile->functions[tally->function].name);
      row->short_name = hl_dup_short_name (tally->graph->profile, tally->function);
    }
  for (guint i = 0; i < self->n_trials; i++)
    {
      const Cell *cell = &tally->cells[i];

      row->costs[i] = cell->cost.mean > 0 ? cell->cost.mean : NAN;
      if (is_elapsed)
        row->costs[i] = self->trials[i].elapsed_ns;
      row->calls[i] = cell->calls;
      if (cell->calls != HL_UNKNOWN)
        self->has_calls = TRUE;
    }
  if (self->kind == HL_EXPERIMENT_SCALING)
    find_growth (self, tally, weight, row);
  else if (row->name || self->is_counted)
    find_best (table, tally, weight, row);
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

void
hl_experiment_tabulate (HlExperiment *self, const GPtrArray *runs)
{
  g_auto (Table) table = { .experiment = self,
                           .tallies = g_ptr_array_new_with_free_func (g_free),
                           .graphs = g_ptr_array_new (),
                           .positions = g_ptr_array_new_with_free_func (g_free) };
  const HlCallGraph *first;

  g_return_if_fail (self != NULL && runs != NULL);

  add_trials (&table, runs);
  first = table.graphs->pdata[0];
  self->unit = first->unit;
  self->metric = g_strdup (first->profile->metrics[first->metric].name);

  sort_tallies (&table);
  self->rows = g_new (HlExperimentRow, HL_MAX_EXPERIMENT_ROWS);
  for (guint i = 0; i < table.tallies->len && self->n_rows < HL_MAX_EXPERIMENT_ROWS; i++)
    if (i == WHOLE_RUN || ((Tally *) table.tallies->pdata[i])->is_hot)
      add_row (&table, table.tallies->pdata[i]);
}
