/* What keeps Python's threads and processes from working side by side: the GIL, and the pickling of
 * all that passes between processes. */

#include "analysis/findings/python/hl-python-calls.h"

#include "model/hl-metric.h"

#define LEAST_GIL_SHARE 0.25
/* A thread that only wakes now and then waits for the GIL much of the time, but loses no work by
 * that. So this share must be the work of other threads than each process's busiest. */
#define LEAST_PARALLEL_SHARE 0.2
#define LEAST_PICKLING_SHARE 0.15

/* The GIL */

/* The threads that feed a pool of processes contend for the GIL too, but they are not the user's.
 */
static gboolean
is_programs_work (const HlDetection *self, HlId sample)
{
  HlId stack = self->profile->sample_stack[sample];

  return self->python->stacks[stack].interpreted != HL_NONE
         && !hl_detection_is_around_python (self, stack);
}

/* The processor time of all Python threads but the busiest of each process. */
static double
sum_parallel_work (const HlDetection *self, HlId processor_time)
{
  const HlProfile *profile = self->profile;
  g_autofree double *by_thread = g_new0 (double, profile->n_threads);
  /* For each process, the cost of its busiest thread so far. */
  g_autoptr (GHashTable) busiest = g_hash_table_new (g_int64_hash, g_int64_equal);
  double sum = 0;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_profile_get_sample_thread (profile, i) != HL_NONE && is_programs_work (self, i))
      by_thread[profile->sample_thread[i]] +=
          hl_call_graph_weigh_sample (self->graph, processor_time, i);
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      const double *most = g_hash_table_lookup (busiest, &profile->threads[t].pid);

      if (most)
        sum += MIN (*most, by_thread[t]);
      if (!most || by_thread[t] > *most)
        g_hash_table_insert (busiest, (gpointer) &profile->threads[t].pid, &by_thread[t]);
    }
  return sum;
}

/* Sums a metric by the user's lines. What has none goes to HL_NONE. */
static GHashTable *
sum_by_site (const HlDetection *self, HlId metric)
{
  const HlProfile *profile = self->profile;
  GHashTable *sums = hl_sums_new ();

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (is_programs_work (self, i))
      hl_sums_add (sums, self->python->stacks[profile->sample_stack[i]].site,
                   hl_call_graph_weigh_sample (self->graph, metric, i));
  return sums;
}

static double
get_sum (GHashTable *sums, HlId id)
{
  const double *sum = g_hash_table_lookup (sums, GUINT_TO_POINTER (id));

  return sum ? *sum : 0;
}

/* The finding names the line, so no hot line need repeat it. */
static void
claim_own_work (HlDetection *self, HlId site)
{
  for (HlId s = 0; site != HL_NONE && s < self->profile->n_stacks; s++)
    if (self->python->stacks[s].site == site && self->python->stacks[s].callee == HL_NONE)
      hl_detection_claim (self, s);
}

void
hl_detect_gil (HlDetection *self)
{
  const HlCallGraph *graph = self->graph;
  HlId gil = hl_profile_find_role (self->profile, HL_ROLE_GIL_TIME);
  HlId processor_time = hl_profile_find_role (self->profile, HL_ROLE_PROCESSOR_TIME);
  g_autoptr (GHashTable) waits = NULL;
  g_autoptr (GHashTable) work = NULL;
  HlGilFacts facts = { 0 };
  double contended_ns = 0, wait_ns;
  HlId holder = HL_NONE, site;

  if (gil == HL_NONE || processor_time == HL_NONE || graph->unit != HL_UNIT_NANOSECONDS
      || graph->metric == gil
      || graph->metric == hl_profile_find_role (self->profile, HL_ROLE_BLOCKED_TIME))
    return;

  waits = sum_by_site (self, gil);
  work = sum_by_site (self, processor_time);
  while ((wait_ns = hl_sums_take_greatest (waits, &site)) > 0)
    {
      if (holder == HL_NONE)
        holder = site;
      facts.waiting_ns += wait_ns;
      /* Several threads may wait at once. */
      contended_ns += MIN (wait_ns, get_sum (work, site));
    }
  facts.parallel_ns = MIN (sum_parallel_work (self, processor_time), contended_ns);
  if (contended_ns < LEAST_GIL_SHARE * self->python->total
      || facts.parallel_ns <= LEAST_PARALLEL_SHARE * self->python->total)
    return;

  self->has_judged_threads =
      hl_detection_add (self, (HlFinding){ .type = HL_FINDING_GIL,
                                           .share = contended_ns / graph->total,
                                           .place = hl_place_of_location (self->profile, holder),
                                           .gil = facts });
  if (self->has_judged_threads)
    claim_own_work (self, holder);
}

/* Pickling */

typedef enum
{
  STAGE_UNCLASSIFIED,
  STAGE_NONE,
  STAGE_POOL,    /* in a library that runs workers */
  STAGE_PASSING, /* within that, in a function that pickles, unpickles, sends or receives */
} Stage;

static Stage
classify (const HlProfile *profile, HlId function)
{
  static const char *const pools[] = { "/multiprocessing/", "/multiprocess/",
                                       "/concurrent/futures/", "/joblib/" };
  /* Unpickling is done by a built-in function, which get() and recv() call themselves. */
  static const char *const passing[] = { "dump", "dumps",       "send",        "recv", "get",
                                         "put",  "_send_bytes", "_recv_bytes", NULL };
  gboolean is_pool = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (pools); i++)
    is_pool = is_pool || hl_python_path_holds (profile, function, pools[i]);
  if (!is_pool)
    return STAGE_NONE;
  if (g_strv_contains (passing, hl_python_get_bare_name (profile, function))
      && (hl_python_path_holds (profile, function, "/reduction.py")
          || hl_python_path_holds (profile, function, "/connection.py")
          || hl_python_path_holds (profile, function, "/queues.py")))
    return STAGE_PASSING;
  return STAGE_POOL;
}

/* Returns a Stage for each stack. A worker imports the modules of what it unpickles, which is no
 * cost of the data. */
static guint8 *
find_stages (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  g_autofree guint8 *by_function = g_new0 (guint8, profile->n_functions);
  guint8 *stages = g_new0 (guint8, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks && !hl_is_cancelled_at (self->cancellable, s); s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];
      Stage outer = parent == HL_NONE ? STAGE_NONE : stages[parent];

      if (by_function[f] == STAGE_UNCLASSIFIED)
        by_function[f] = classify (profile, f);
      /* The user's code within pickling is such as __getstate__. */
      if (g_str_equal (profile->functions[f].name, HL_IMPORT)
          || (outer != STAGE_PASSING && hl_detection_is_users (self, f)))
        stages[s] = STAGE_NONE;
      else
        stages[s] = MAX (outer, by_function[f]);
    }
  return stages;
}

/* Pools pickle in threads and processes of their own. The line that they do it for is the one that
 * spends most time in them, be it only by waiting. */
static HlId
find_pool_site (const HlDetection *self, const guint8 *stages)
{
  const HlProfile *profile = self->profile;
  HlId blocked = hl_profile_find_role (profile, HL_ROLE_BLOCKED_TIME);
  g_autoptr (GHashTable) by_site = hl_sums_new ();
  HlId site;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      HlId stack = profile->sample_stack[i];
      gint64 cost = hl_call_graph_weigh_sample (self->graph, self->graph->metric, i);

      if (stages[stack] < STAGE_POOL || self->python->stacks[stack].site == HL_NONE)
        continue;
      if (blocked != HL_NONE && self->graph->unit == HL_UNIT_NANOSECONDS)
        cost = MAX (cost, hl_call_graph_weigh_sample (self->graph, blocked, i));
      hl_sums_add (by_site, self->python->stacks[stack].site, cost);
    }
  hl_sums_take_greatest (by_site, &site);
  return site;
}

void
hl_detect_pickling (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  const HlCallGraph *graph = self->graph;
  HlId processor_time = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  const gint64 *stack_self = hl_call_graph_get_private (graph)->stack_self;
  g_autofree gint64 *blocked_ns = hl_detection_sum_blocked_ns (self);
  g_autofree guint8 *stages = NULL;
  HlFinding finding = { .type = HL_FINDING_PICKLING };

  /* Idle workers wait in the same functions, so waiting must be told from work. */
  if (!blocked_ns && graph->metric != processor_time)
    return;
  stages = find_stages (self);
  for (HlId s = 0; s < profile->n_stacks; s++)
    if (stages[s] == STAGE_PASSING)
      finding.share += (double) (stack_self[s] - (blocked_ns ? blocked_ns[s] : 0)) / graph->total;
  if (finding.share * graph->total <= LEAST_PICKLING_SHARE * self->python->total)
    return;

  finding.place = hl_place_of_location (profile, find_pool_site (self, stages));
  if (hl_detection_add (self, finding))
    for (HlId s = 0; s < profile->n_stacks; s++)
      if (stages[s] == STAGE_PASSING)
        hl_detection_claim (self, s);
}
