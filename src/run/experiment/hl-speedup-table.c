/* Every trial runs the same build, so its functions are lined up by their names. */

#include "run/experiment/hl-speedup-table.h"

#include <math.h>

#include "analysis/compare/hl-comparison.h"
#include "analysis/compare/hl-elapsed-costs.h"
#include "analysis/query/hl-name-parts.h"

/* A function gets a row from this share of the elapsed time of some trial. */
#define HOT_SHARE 0.01
#define GCC_REGION "._omp_fn."
#define CLANG_REGION ".omp_outlined"

/* One function under one caller, in every trial. */
typedef struct
{
  const HlCallGraph *graph;
  HlElapsedCost first; /* as it was seen in that graph */
  double current_ns;   /* in the recording that is being added */
  HlMoments costs[HL_MAX_TRIALS];
} Tally;

typedef struct
{
  GHashTable *tallies; /* by a text that identifies the function and its caller */
  GHashTable *helpers; /* NULL before the first recording */
  double sample_weights[HL_MAX_TRIALS];
  guint n_recordings[HL_MAX_TRIALS];
} Table;

static void
table_clear (Table *table)
{
  g_hash_table_unref (table->tallies);
  g_clear_pointer (&table->helpers, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

static Tally *
find_tally (Table *table, const HlCallGraph *graph, const HlElapsedCost *cost)
{
  const HlProfile *profile = graph->profile;
  const HlFunction *function = &profile->functions[cost->function];
  const char *module = hl_profile_get_module_name (profile, cost->function);
  const char *file = hl_profile_get_file (profile, function->file);
  g_autofree char *key =
      g_strjoin ("\n", function->name, module ? module : "", file ? file : "",
                 cost->caller == HL_NONE ? "" : profile->functions[cost->caller].name, NULL);
  Tally *tally = g_hash_table_lookup (table->tallies, key);

  if (tally)
    return tally;
  tally = g_new0 (Tally, 1);
  tally->graph = graph;
  tally->first = *cost;
  g_hash_table_insert (table->tallies, g_steal_pointer (&key), tally);
  return tally;
}

static void
add_recording (Table *table, guint trial, const HlCallGraph *graph)
{
  g_autoptr (GArray) costs = NULL;
  GHashTableIter iter;
  Tally *tally;

  if (!table->helpers)
    table->helpers = hl_find_helpers (graph);
  costs = hl_list_elapsed_costs (graph, table->helpers);
  for (guint i = 0; i < costs->len; i++)
    {
      const HlElapsedCost *cost = &g_array_index (costs, HlElapsedCost, i);

      find_tally (table, graph, cost)->current_ns += cost->cost_ns;
    }
  g_hash_table_iter_init (&iter, table->tallies);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &tally))
    {
      /* It cost nothing in the recordings that lack it. */
      while (tally->costs[trial].n < table->n_recordings[trial])
        hl_moments_add (&tally->costs[trial], 0);
      hl_moments_add (&tally->costs[trial], tally->current_ns);
      tally->current_ns = 0;
    }
  table->n_recordings[trial]++;
  table->sample_weights[trial] = fmax (table->sample_weights[trial], hl_get_sample_weight (graph));
}

static HlExperimentRow
make_blank_row (const HlExperiment *self, const HlCallGraph *graph, HlId function)
{
  HlExperimentRow row = { .color = hl_palette_get_color (graph, function),
                          .costs = g_new0 (double, self->n_trials),
                          .errors = g_new0 (double, self->n_trials),
                          .calls = g_new0 (gint64, self->n_trials),
                          .best = HL_NONE,
                          .cost_growth.exponent = NAN,
                          .call_growth.exponent = NAN };

  for (guint i = 0; i < self->n_trials; i++)
    row.calls[i] = HL_UNKNOWN;
  return row;
}

/* A compiler makes a function of each OpenMP region. GCC numbers those of one function, which a
 * short name may lose. Clang's names do not even tell the function, so they get their place. */
static char *
name_briefly (const HlProfile *profile, HlId id)
{
  const HlFunction *function = &profile->functions[id];
  const char *path = hl_profile_get_file (profile, function->file);
  const char *region = strstr (function->name, GCC_REGION);
  g_autofree char *name = hl_dup_short_name (profile, id);
  g_autofree char *file = path ? g_path_get_basename (path) : NULL;

  if (region && !strstr (name, GCC_REGION))
    return g_strdup_printf ("%s%.*s", name, (int) strcspn (region, "] "), region);
  if (file && function->line > 0 && strstr (function->name, CLANG_REGION))
    return g_strdup_printf ("%s [%s:%u]", name, file, function->line);
  return g_steal_pointer (&name);
}

static HlExperimentRow
make_row (const HlExperiment *self, const Table *table, const Tally *tally)
{
  const HlProfile *profile = tally->graph->profile;
  HlExperimentRow row = make_blank_row (self, tally->graph, tally->first.function);

  row.name = g_strdup (profile->functions[tally->first.function].name);
  row.short_name = name_briefly (profile, tally->first.function);
  if (tally->first.caller != HL_NONE)
    row.caller = name_briefly (profile, tally->first.caller);
  for (guint i = 0; i < self->n_trials; i++)
    {
      const HlMoments *cost = &tally->costs[i];
      /* A few recordings can agree by luck, so the variance is no less than sampling gives. */
      double variance =
          fmax (cost->squares / MAX (cost->n - 1.0, 1), cost->mean * table->sample_weights[i]);

      row.costs[i] = cost->mean > 0 ? cost->mean : NAN;
      row.errors[i] = sqrt (variance / MAX (cost->n, 1));
    }
  return row;
}

static gboolean
is_hot (const HlExperiment *self, const Tally *tally)
{
  for (guint i = 0; i < self->n_trials; i++)
    if (tally->costs[i].mean > HOT_SHARE * self->trials[i].elapsed_ns)
      return TRUE;
  return FALSE;
}

/* Without a comparison, the costliest at the highest count come first. */
static int
compare_rows (gconstpointer left, gconstpointer right, gpointer data)
{
  const HlExperiment *self = data;
  const HlExperimentRow *a = left, *b = right;
  double difference = fmax (b->scaling.lost_ns, 0) - fmax (a->scaling.lost_ns, 0);

  for (guint i = self->n_trials; difference == 0 && i-- > 0;)
    difference = fmax (b->costs[i], 0) - fmax (a->costs[i], 0);
  return difference == 0 ? strcmp (a->name, b->name) : (difference > 0) - (difference < 0);
}

void
hl_experiment_tabulate_speedup (HlExperiment *self, const GPtrArray *runs)
{
  g_auto (Table) table = {
    .tallies = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  GHashTableIter iter;
  Tally *tally;

  g_return_if_fail (self != NULL && runs != NULL);

  for (guint trial = 0; trial < runs->len; trial++)
    {
      const GPtrArray *graphs = ((HlTrialRun *) runs->pdata[trial])->graphs;

      for (guint i = 0; i < graphs->len; i++)
        if (hl_has_elapsed_costs (graphs->pdata[i]))
          {
            const HlCallGraph *graph = graphs->pdata[i];

            self->trials[trial].n_threads =
                MAX (self->trials[trial].n_threads, graph->profile->n_threads);
            add_recording (&table, trial, graph);
          }
    }
  self->unit = HL_UNIT_NANOSECONDS;
  self->metric = g_strdup ("elapsed");
  self->rows = g_new (HlExperimentRow, 1 + g_hash_table_size (table.tallies));
  self->rows[self->n_rows++] = make_blank_row (self, NULL, HL_NONE);
  for (guint i = 0; i < self->n_trials; i++)
    self->rows[0].costs[i] = self->trials[i].elapsed_ns;
  g_hash_table_iter_init (&iter, table.tallies);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &tally))
    if (is_hot (self, tally))
      self->rows[self->n_rows++] = make_row (self, &table, tally);

  hl_experiment_judge_speedup (self);
  qsort_r (self->rows + 1, self->n_rows - 1, sizeof *self->rows, compare_rows, self);
  while (self->n_rows > HL_MAX_EXPERIMENT_ROWS)
    hl_experiment_row_clear (&self->rows[--self->n_rows]);
}

/* The second hardware thread of a core adds far less than a core does. So counts that need those
 * are left out, unless that would leave nothing to compare. */
static guint
choose_cores (const HlExperiment *self)
{
  return self->trials[1].size <= self->cores.n_whole ? self->cores.n_whole
                                                     : self->cores.n_processors;
}

void
hl_experiment_judge_speedup (HlExperiment *self)
{
  g_return_if_fail (self != NULL && self->points == NULL);

  self->points = g_new (HlCountPoint, self->n_trials);
  for (guint i = 0; i < self->n_trials; i++)
    self->points[i] = (HlCountPoint){ .count = self->trials[i].size,
                                      .elapsed_ns = self->trials[i].elapsed_ns,
                                      .usage = self->trials[i].usage,
                                      .n_threads = self->trials[i].n_threads };
  self->n_cores = choose_cores (self);
  self->fit = hl_speedup_fit (self->points, self->n_trials, self->n_cores);
  for (HlExperimentRow *row = self->rows; row < self->rows + self->n_rows; row++)
    {
      row->scaling = (HlFunctionScaling){ .scaling = HL_SCALING_UNJUDGED, .lost_ns = NAN };
      if (self->fit.compared != HL_NONE)
        row->scaling =
            hl_judge_function_scaling (hl_experiment_get_cost (self, row, self->fit.base),
                                       hl_experiment_get_cost (self, row, self->fit.compared));
    }
  /* The whole run has its serial fraction instead. */
  self->rows[0].scaling.scaling = HL_SCALING_UNJUDGED;
}
