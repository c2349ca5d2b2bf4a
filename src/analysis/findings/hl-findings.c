/* Runs the table of detectors over a graph, and ranks what they find. */

#include "analysis/findings/hl-findings.h"

#include "analysis/findings/parallel/hl-parallel-basis.h"

#define MAX_FINDINGS 8

/* What a graph must be like for a detector to be run on it. */
typedef enum
{
  NEEDS_NOTHING = 0,
  NEEDS_SHARES = 1 << 0, /* its total is above zero, and no cost is below */
  NEEDS_EFFORT = 1 << 1, /* its metric is time or stands for it, unlike bytes or misses */
  NEEDS_PYTHON = 1 << 2, /* it is of Python, as the sampler records that */
  NEEDS_STATES = 1 << 3, /* it tells waits apart */
} Needs;

typedef struct
{
  void (*detect) (HlDetection *detection);
  Needs needs;
} Detector;

/* The order matters: a detector passes over the cost that earlier ones have explained, so the more
 * particular come first. */
static const Detector detectors[] = {
  /* Marks the stacks that wait for workers, whose cost no later detector counts. */
  { .detect = hl_detect_worker_waits, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  /* Spinning is no hot code either, and needs no symbols. */
  { .detect = hl_claim_runtime_waits, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_STATES },

  { .detect = hl_claim_python_imports, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_python_imports, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_other_programs, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_pickling, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_python_habits, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_gil, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },

  { .detect = hl_detect_locks, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_STATES },
  { .detect = hl_detect_mpi, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_STATES },
  { .detect = hl_detect_openmp, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_STATES },

  { .detect = hl_claim_node_chores, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_growth_in_loops, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_library_use, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_cache_misses, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_imbalance, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_frequent_calls, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_scalar_loops, .needs = NEEDS_SHARES | NEEDS_EFFORT },

  /* These report the cost that no detector above has explained. */
  { .detect = hl_detect_hot_code, .needs = NEEDS_SHARES },
  { .detect = hl_detect_hot_python_call, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },
  { .detect = hl_detect_hot_library_function, .needs = NEEDS_SHARES },
  /* After those, which its share would outweigh for no good reason. */
  { .detect = hl_detect_library_threads, .needs = NEEDS_SHARES | NEEDS_EFFORT | NEEDS_PYTHON },

  /* May withdraw findings on library use and on imbalance. */
  { .detect = hl_detect_python_waits, .needs = NEEDS_SHARES | NEEDS_EFFORT },

  /* Caveats. The first asks whether a finding above was dropped for want of samples. */
  { .detect = hl_detect_few_samples, .needs = NEEDS_NOTHING },
  { .detect = hl_detect_broken_stacks, .needs = NEEDS_SHARES },
  { .detect = hl_detect_missing_symbols, .needs = NEEDS_SHARES },
  { .detect = hl_detect_unplaced_cost, .needs = NEEDS_SHARES },
  { .detect = hl_detect_guessed_path, .needs = NEEDS_SHARES },
  { .detect = hl_detect_overlap, .needs = NEEDS_SHARES | NEEDS_EFFORT },
  { .detect = hl_detect_unoptimised, .needs = NEEDS_SHARES | NEEDS_EFFORT },

  /* Sets the covered part of every other finding, so it must come after them. */
  { .detect = hl_detect_missed_time, .needs = NEEDS_EFFORT },
  /* Weighs the findings above against a server's waits. Its own are about the whole run. */
  { .detect = hl_detect_server_activity, .needs = NEEDS_EFFORT },
};

HlSharesState
hl_check_shares (const HlCallGraph *graph)
{
  g_return_val_if_fail (graph != NULL, HL_SHARES_NO_COST);

  if (hl_call_graph_get_private (graph)->has_negative_costs)
    return HL_SHARES_NEGATIVE_COSTS;
  return graph->total > 0 ? HL_SHARES_DEFINED : HL_SHARES_NO_COST;
}

static gboolean
meets_needs (const HlDetection *detection, Needs needs)
{
  if ((needs & NEEDS_SHARES) && hl_check_shares (detection->graph) != HL_SHARES_DEFINED)
    return FALSE;
  if ((needs & NEEDS_PYTHON) && !detection->python)
    return FALSE;
  if ((needs & NEEDS_STATES) && !detection->profile->sample_state)
    return FALSE;
  return !(needs & NEEDS_EFFORT) || detection->is_effort;
}

static double
get_rank (const HlFinding *finding)
{
  /* How busy a server was is background, unless it leaves next to nothing to judge. */
  if (finding->type == HL_FINDING_SERVER_ACTIVITY)
    return finding->activity.is_idle ? 2 : 0;
  return finding->share * finding->covered_part * finding->weight;
}

static int
compare_findings (gconstpointer left, gconstpointer right)
{
  const HlFinding *a = left, *b = right;

  if (fabs (get_rank (a) - get_rank (b)) >= 1e-9)
    return get_rank (a) > get_rank (b) ? -1 : 1;
  if (a->is_caveat == b->is_caveat)
    return 0;
  /* A doubt about some cost comes before the advice that rests on that cost. */
  return a->is_caveat ? -1 : 1;
}

GArray *
hl_detect_findings (const HlCallGraph *graph, GCancellable *cancellable)
{
  g_autoptr (HlCallGraph) critical = NULL;
  g_autoptr (HlDetection) detection = NULL;
  GArray *findings;

  g_return_val_if_fail (graph != NULL, NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);

  critical = hl_choose_critical_graph (graph, cancellable);
  detection = hl_detection_new (critical ? critical : graph, graph, cancellable);
  for (guint i = 0; i < G_N_ELEMENTS (detectors) && !g_cancellable_is_cancelled (cancellable); i++)
    if (meets_needs (detection, detectors[i].needs))
      detectors[i].detect (detection);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  findings = g_array_ref (detection->findings);
  g_array_sort (findings, compare_findings);
  g_array_set_size (findings, MIN (findings->len, MAX_FINDINGS));
  return findings;
}
