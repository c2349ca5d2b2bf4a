/* Work that threads, or the processes of a merged profile, share unevenly. Both are "workers". */

#include "analysis/findings/hl-detection-private.h"
#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-lines.h"
#include "model/hl-metric.h"

#define LEAST_RATIO 1.3 /* of the busiest worker's cost to the mean */
#define LEAST_SHARE 0.15
#define FEEDER_PART 0.025
/* Threads work side by side if each starts within this part of the busiest one's active time. */
#define SAME_START_PART 0.25

/* How the cost of one function is spread over the workers. */
typedef struct
{
  HlId function; /* HL_NONE if there is nothing to judge */
  guint n_workers;
  double least;
  double mean;
  double most;
  HlId busiest; /* among threads */
} Spread;

#define NO_SPREAD ((Spread){ .function = HL_NONE })

/* Returns the spread of the user's function whose busiest process is furthest above the mean. */
static Spread
spread_over_processes (const HlDetection *self)
{
  const HlFunctionCost *costs = self->shown->costs;
  g_autoptr (GPtrArray) counters = hl_count_spread (self->shown, self->cancellable);
  const HlCounter *least, *mean, *most;
  Spread worst = NO_SPREAD;

  if (!counters || counters->len == 0)
    return NO_SPREAD;
  least = g_ptr_array_index (counters, 0);
  mean = g_ptr_array_index (counters, 1);
  most = g_ptr_array_index (counters, 2);

  for (HlId f = 0; f < self->profile->n_functions; f++)
    {
      /* A function's callers are as uneven as it is, so near ties go to the one that does the work.
       */
      gboolean works_more = worst.function != HL_NONE && costs[f].self > costs[worst.function].self;
      double excess_to_beat = (works_more ? 0.9 : 1.1) * (worst.most - worst.mean);

      if (hl_detection_is_users (self, f) && least->values[f] > 0
          && most->values[f] - mean->values[f] > excess_to_beat)
        worst = (Spread){ .function = f,
                          .n_workers = self->profile->n_parts,
                          .least = least->values[f],
                          .mean = mean->values[f],
                          .most = most->values[f] };
    }
  return worst;
}

/* The site of a call is a location in the user's code. All calls from other code share one further
 * site, whose id follows those of the locations. */
static guint
count_sites (const HlProfile *profile)
{
  return profile->n_locations + 1;
}

static HlId
get_calling_site (const HlDetection *self, HlId stack)
{
  const HlProfile *profile = self->profile;
  HlId parent = profile->stack_parent[stack];

  if (parent != HL_NONE
      && hl_detection_is_users (self, hl_profile_get_stack_function (profile, parent)))
    return profile->stack_location[parent];
  return profile->n_locations;
}

/* Returns, for each stack, the site that called `function`; or HL_NONE unless the stack is work of
 * that function or of the libraries that it calls. */
static HlId *
find_sites (const HlDetection *self, HlId function)
{
  const HlProfile *profile = self->profile;
  HlId *sites = g_new0 (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s);
      HlId parent = profile->stack_parent[s];

      sites[s] = parent == HL_NONE ? HL_NONE : sites[parent];
      if (self->purposes[f] == HL_PURPOSE_WAITING || self->is_worker_wait[s]
          || (hl_detection_is_users (self, f) && f != function))
        sites[s] = HL_NONE;
      else if (f == function && sites[s] == HL_NONE)
        sites[s] = get_calling_site (self, s);
    }
  return sites;
}

/* Returns, for each site, whether several threads call from there. A call that only one thread
 * makes is serial work, and not that thread's part of shared work. */
static guint8 *
find_shared_sites (const HlProfile *profile, const HlId *sites)
{
  g_autofree HlId *last_threads = g_new (HlId, count_sites (profile));
  guint8 *is_shared = g_new0 (guint8, count_sites (profile));

  for (HlId site = 0; site < count_sites (profile); site++)
    last_threads[site] = HL_NONE;
  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId site = sites[profile->sample_stack[i]];
      HlId thread = profile->sample_thread[i];

      if (site == HL_NONE)
        continue;
      if (last_threads[site] != HL_NONE && last_threads[site] != thread)
        is_shared[site] = TRUE;
      last_threads[site] = thread;
    }
  return is_shared;
}

/* What one thread does of the shared work. The times are set once the cost is above zero. */
typedef struct
{
  double cost;
  gint64 first_ns;
  gint64 last_ns;
} ThreadWork;

static ThreadWork *
sum_thread_work (const HlDetection *self, HlId function)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *sites = find_sites (self, function);
  g_autofree guint8 *is_shared = find_shared_sites (profile, sites);
  ThreadWork *by_thread = g_new0 (ThreadWork, profile->n_threads);
  /* Processor time is preferred, as a thread that waits at a barrier does no work. */
  HlId processor_time = hl_profile_find_role (profile, HL_ROLE_PROCESSOR_TIME);
  guint metric = processor_time != HL_NONE ? processor_time : self->graph->metric;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      gint64 cost = hl_call_graph_weigh_sample (self->graph, metric, i);
      gint64 time_ns = profile->sample_time_ns[i];
      HlId site = sites[profile->sample_stack[i]];
      ThreadWork *work;

      if (cost <= 0 || site == HL_NONE || !is_shared[site] || profile->sample_thread[i] == HL_NONE
          || time_ns == HL_UNKNOWN || !hl_state_is_work (hl_profile_get_sample_state (profile, i)))
        continue;
      work = &by_thread[profile->sample_thread[i]];
      work->first_ns = work->cost > 0 ? MIN (work->first_ns, time_ns) : time_ns;
      work->last_ns = work->cost > 0 ? MAX (work->last_ns, time_ns) : time_ns;
      work->cost += cost;
    }
  return by_thread;
}

/* Returns the spread of the hot function over the threads of the process that has the busiest. */
static Spread
spread_over_threads (const HlDetection *self)
{
  const HlProfile *profile = self->profile;
  Spread spread = { .function = hl_call_graph_find_hot_function (self->graph), .least = INFINITY };
  g_autofree ThreadWork *work = sum_thread_work (self, spread.function);
  HlId busiest = 0;

  for (HlId t = 0; t < profile->n_threads; t++)
    if (work[t].cost > work[busiest].cost)
      busiest = t;
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      if (work[t].cost == 0 || profile->threads[t].pid != profile->threads[busiest].pid)
        continue;
      /* A main thread that only feeds the others is not one of them. */
      if (profile->threads[t].tid == profile->threads[t].pid
          && work[t].cost < FEEDER_PART * work[busiest].cost)
        continue;
      /* Threads that come and go, as in a pool of jobs, are not waiting for the longest. */
      if (ABS (work[t].first_ns - work[busiest].first_ns)
          > SAME_START_PART * (work[busiest].last_ns - work[busiest].first_ns))
        return NO_SPREAD;
      spread.n_workers++;
      spread.least = MIN (spread.least, work[t].cost);
      spread.mean += (work[t].cost - spread.mean) / spread.n_workers;
    }
  spread.most = work[busiest].cost;
  spread.busiest = busiest;
  return spread;
}

/* Go hands a goroutine from thread to thread, so even serial work is spread over them. */
static gboolean
are_threads_workers (const HlProfile *profile)
{
  for (HlId f = 0; f < profile->n_functions; f++)
    if (g_str_has_prefix (profile->functions[f].name, "runtime.goexit"))
      return FALSE;
  return TRUE;
}

static HlFindingPlace
find_hottest_place (const HlDetection *self, HlId function)
{
  g_autoptr (HlLines) lines = hl_lines_new (self->graph, function, HL_NONE, self->cancellable);
  const HlLine *line = lines ? hl_lines_find_hottest (lines, HL_NONE) : NULL;

  if (!line)
    return (HlFindingPlace){ .function = function, .file = HL_NONE };
  return (HlFindingPlace){ .function = function, .file = line->file, .line = line->line };
}

/* The work is counted in processor time, so the path must leave out the wait for a core too. */
static double
measure_path_unhindered (const HlDetection *self, HlId thread)
{
  g_autofree guint8 *is_member = g_new0 (guint8, self->profile->n_threads);

  is_member[thread] = TRUE;
  return (double) self->graph->total * (1 - hl_measure_queued_part (self, is_member));
}

void
hl_detect_imbalance (HlDetection *self)
{
  const HlProfile *profile = self->profile;
  double total = self->shown->total;
  gboolean is_among_processes = profile->n_parts > 1;
  Spread spread = NO_SPREAD;
  HlFinding finding;
  double length, share;

  if (self->has_judged_threads || self->has_judged_processes)
    return;
  if (is_among_processes)
    spread = spread_over_processes (self);
  else if (profile->n_threads > 1 && profile->sample_thread && profile->sample_time_ns
           && are_threads_workers (self->graph->original))
    spread = spread_over_threads (self);
  if (spread.function == HL_NONE || spread.n_workers < 2 || spread.most < LEAST_RATIO * spread.mean
      || spread.mean * spread.n_workers < LEAST_SHARE * total)
    return;

  /* The job lasts as long as its busiest worker. Evening out saves what is above the mean. */
  length = hl_detection_is_on_path (self) && !is_among_processes
               ? measure_path_unhindered (self, spread.busiest)
               : total / spread.n_workers;
  share = (spread.most - spread.mean) / MAX (spread.most, length);
  if (share < LEAST_SHARE)
    return;

  finding = (HlFinding){
    .type = HL_FINDING_IMBALANCE,
    .share = share,
    .place = find_hottest_place (self, spread.function),
    .is_share_of_time = TRUE,
    .imbalance = { .is_among_processes = is_among_processes,
                   .n_workers = spread.n_workers,
                   .least_cost = spread.least,
                   .mean_cost = spread.mean,
                   .most_cost = spread.most },
  };
  hl_detection_add_explaining (self, spread.function, finding);
}
