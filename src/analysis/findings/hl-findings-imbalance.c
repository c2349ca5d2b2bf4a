/* Work that threads or ranks share unevenly. */

#include "analysis/findings/hl-findings-private.h"

#include <glib/gi18n.h>

#include "analysis/findings/hl-library-rules.h"
#include "analysis/graph/hl-counters.h"
#include "analysis/graph/hl-lines.h"
#include "present/hl-present.h"

#define LEAST_RATIO 1.3 /* of the most to the mean */
#define LEAST_SHARE 0.15
/* Threads work side by side if they begin within this share of the busiest one's stretch. */
#define SAME_START 0.25

typedef struct
{
  HlId function;
  guint n;
  double least, mean, most;
} Spread;

static Spread
spread_over_parts (const HlDetecting *self)
{
  g_autoptr (GPtrArray) counters = hl_count_spread (self->graph);
  Spread worst = { HL_NONE, self->profile->n_parts };

  for (HlId f = 0; counters->len > 0 && f < self->profile->n_functions; f++)
    {
      Spread spread = { f, worst.n, ((HlCounter *) counters->pdata[0])->values[f],
                        ((HlCounter *) counters->pdata[1])->values[f],
                        ((HlCounter *) counters->pdata[2])->values[f] };
      /* Of a function and its callers, which are as uneven, the one that does the work is named. */
      double margin =
          worst.function != HL_NONE
                  && self->graph->costs[f].self > self->graph->costs[worst.function].self
              ? 0.9
              : 1.1;

      if (self->graph->origins[f] == HL_ORIGIN_USER && spread.least > 0
          && spread.most - spread.mean > margin * (worst.most - worst.mean))
        worst = spread;
    }
  return worst;
}

typedef struct
{
  double cost;
  gint64 first_ns, last_ns;
} Stint;

/* Returns, for each stack, the line of the user's that called the function, plus 1; or 0 if other
 * code did; or HL_NONE if the stack does no work in it. */
static HlId *
find_callers (const HlDetecting *self, HlId function)
{
  const HlProfile *profile = self->profile;
  const guint8 *origins = self->graph->origins;
  HlId *callers = g_new0 (HlId, profile->n_stacks);

  for (HlId s = 0; s < profile->n_stacks; s++)
    {
      HlId f = hl_profile_get_stack_function (profile, s), parent = profile->stack_parent[s];

      callers[s] = parent == HL_NONE ? HL_NONE : callers[parent];
      if (self->rules[f] == HL_RULE_BLOCKED || self->is_worker_wait[s]
          || (origins[f] == HL_ORIGIN_USER && f != function))
        callers[s] = HL_NONE;
      else if (f == function && callers[s] == HL_NONE)
        callers[s] =
            parent != HL_NONE
                    && origins[hl_profile_get_stack_function (profile, parent)] == HL_ORIGIN_USER
                ? profile->stack_location[parent] + 1
                : 0;
    }
  return callers;
}

/* A call that only one thread makes is serial work, and not that thread's part of shared work. */
static guint8 *
find_shared_calls (const HlProfile *profile, const HlId *callers)
{
  g_autofree HlId *threads = g_new0 (HlId, profile->n_locations + 1); /* the last seen, plus 1 */
  guint8 *is_shared = g_new0 (guint8, profile->n_locations + 1);

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      HlId caller = callers[profile->sample_stack[i]], thread = profile->sample_thread[i] + 1;

      if (caller == HL_NONE)
        continue;
      is_shared[caller] |= threads[caller] != 0 && threads[caller] != thread;
      threads[caller] = thread;
    }
  return is_shared;
}

static Stint *
find_stints (const HlDetecting *self, HlId function)
{
  const HlProfile *profile = self->profile;
  g_autofree HlId *callers = find_callers (self, function);
  g_autofree guint8 *is_shared = find_shared_calls (profile, callers);
  Stint *stints = g_new0 (Stint, profile->n_threads);
  /* A thread that waits at a barrier inside the function does no work there. */
  HlId cpu = hl_profile_find_metric (profile, "cpu");

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      gint64 cost =
          hl_call_graph_weigh_sample (self->graph, cpu != HL_NONE ? cpu : self->graph->metric, i);
      gint64 time = profile->sample_time_ns[i];
      HlId caller = callers[profile->sample_stack[i]];
      Stint *stint;

      if (cost <= 0 || caller == HL_NONE || !is_shared[caller]
          || profile->sample_thread[i] == HL_NONE || time == HL_UNKNOWN)
        continue;
      stint = &stints[profile->sample_thread[i]];
      *stint = stint->cost > 0 ? (Stint){ stint->cost + cost, MIN (stint->first_ns, time),
                                          MAX (stint->last_ns, time) }
                               : (Stint){ cost, time, time };
    }
  return stints;
}

static Spread
spread_over_threads (const HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  Spread spread = { hl_call_graph_find_hot_function (self->graph), .least = INFINITY };
  g_autofree Stint *stints = find_stints (self, spread.function);
  HlId busiest = 0;

  for (HlId t = 0; t < profile->n_threads; t++)
    busiest = stints[t].cost > stints[busiest].cost ? t : busiest;
  for (HlId t = 0; t < profile->n_threads; t++)
    {
      if (stints[t].cost == 0 || profile->threads[t].pid != profile->threads[busiest].pid)
        continue;
      /* Threads that come and go, as in a pool of jobs, are not waiting for the longest. */
      if (ABS (stints[t].first_ns - stints[busiest].first_ns)
          > SAME_START * (stints[busiest].last_ns - stints[busiest].first_ns))
        return (Spread){ HL_NONE };
      spread.n++;
      spread.least = MIN (spread.least, stints[t].cost);
      spread.mean += (stints[t].cost - spread.mean) / spread.n;
    }
  spread.most = stints[busiest].cost;
  return spread;
}

void
hl_detect_imbalance (HlDetecting *self)
{
  const HlProfile *profile = self->profile;
  gboolean has_parts = profile->n_parts > 1;
  gboolean has_threads =
      profile->n_threads > 1 && profile->sample_thread && profile->sample_time_ns;
  Spread spread = !self->is_work ? (Spread){ HL_NONE }
                  : has_parts    ? spread_over_parts (self)
                  : has_threads  ? spread_over_threads (self)
                                 : (Spread){ HL_NONE };
  /* The job lasts as long as its longest part, of which evening out saves what is above the mean.
   */
  double share = (spread.most - spread.mean)
                 / MAX (spread.most, self->graph->total / (double) MAX (spread.n, 1));
  g_autoptr (HlLines) lines = NULL;
  g_autofree char *place = NULL;
  g_autofree char *least = hl_present_mean (spread.least, self->graph->unit, FALSE);
  g_autofree char *mean = hl_present_mean (spread.mean, self->graph->unit, FALSE);
  g_autofree char *most = hl_present_mean (spread.most, self->graph->unit, FALSE);
  const HlLine *line;
  HlFinding finding;

  if (spread.function == HL_NONE || spread.n < 2 || spread.most < LEAST_RATIO * spread.mean
      || share < LEAST_SHARE || spread.mean * spread.n < LEAST_SHARE * self->graph->total)
    return;
  lines = hl_lines_new (self->graph, spread.function, HL_NONE);
  line = hl_lines_find_hottest (lines, HL_NONE);
  finding = (HlFinding){ "imbalance",
                         .share = share,
                         .has_other_scale = TRUE,
                         spread.function,
                         line ? line->file : HL_NONE,
                         line ? line->line : 0 };
  place = hl_finding_dup_place (&finding, profile);
  finding.title = g_strdup_printf (has_parts ? _ ("The processes share the work unevenly in %s.")
                                             : _ ("The threads share the work unevenly in %s."),
                                   place);
  finding.evidence =
      /* Translators: a number of threads or processes, and three costs */
      g_strdup_printf (_ ("Among %u, the least does %s there and the most %s; the mean is %s."),
                       spread.n, least, most, mean);
  finding.advice = g_strdup (_ ("Split the work into smaller pieces and hand them out on demand, "
                                "as OpenMP’s schedule(dynamic) does."));
  hl_detecting_explain (self, spread.function, finding);
}
