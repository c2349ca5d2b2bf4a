/* Sums by thread first, since only a thread's sums show whether it takes part in the work. */

#include "analysis/parallel/hl-time-split.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/parallel/hl-thread-time.h"
#include "base/hl-cancel.h"

/* A thread is a bystander if it does this small a part of what the busiest does. */
#define BYSTANDER_RATIO 50

HlTimeKind
hl_state_get_time_kind (HlState state)
{
  switch (state)
    {
    case HL_STATE_WORKING:
      return HL_TIME_COMPUTING;
    case HL_STATE_MPI:
      return HL_TIME_MPI;
    case HL_STATE_BARRIER:
      return HL_TIME_BARRIER;
    case HL_STATE_LOCK:
    case HL_STATE_BARE_LOCK:
    case HL_STATE_GIL:
      return HL_TIME_LOCK;
    case HL_STATE_TRANSFERRING:
    case HL_STATE_IO:
      return HL_TIME_IO;
    default:
      return HL_TIME_WAITING;
    }
}

/* Returns one for each thread and, last, one for the samples without a thread. */
static HlTimeSplit *
sum_threads (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlThreadTime time = hl_thread_time_of (graph);
  HlTimeSplit *splits = g_new0 (HlTimeSplit, profile->n_threads + 1);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlTimeSplit *split =
          &splits[MIN (hl_profile_get_sample_thread (profile, i), profile->n_threads)];
      gint64 *sum = &split->times[hl_state_get_time_kind (profile->sample_state[i])];

      if (profile->sample_state[i] != HL_STATE_IDLE)
        *sum = hl_add_known (*sum, hl_thread_time_weigh (&time, i));
    }
  return splits;
}

static double
measure_involvement (const HlTimeSplit *split)
{
  return (double) split->times[HL_TIME_COMPUTING] + (double) split->times[HL_TIME_MPI]
         + (double) split->times[HL_TIME_BARRIER] + (double) split->times[HL_TIME_LOCK];
}

static void
add_split (HlTimeSplit *sum, const HlTimeSplit *split)
{
  for (HlTimeKind kind = 0; kind < HL_N_TIME_KINDS; kind++)
    {
      sum->times[kind] = hl_add_known (sum->times[kind], split->times[kind]);
      sum->total = hl_add_known (sum->total, split->times[kind]);
    }
}

static int
compare_ranks (gconstpointer left, gconstpointer right, gpointer data)
{
  const HlProfile *profile = data;
  const HlTimeSplit *a = left, *b = right;

  return hl_compare_ascending (profile->threads[a->thread].rank, profile->threads[b->thread].rank);
}

static int
compare_computing (gconstpointer left, gconstpointer right)
{
  return hl_compare_descending (((const HlTimeSplit *) left)->times[HL_TIME_COMPUTING],
                                ((const HlTimeSplit *) right)->times[HL_TIME_COMPUTING]);
}

GArray *
hl_split_time (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  GArray *result = g_array_new (FALSE, FALSE, sizeof (HlTimeSplit));
  HlTimeSplit whole = { .thread = HL_NONE };
  g_autofree HlTimeSplit *threads = NULL;
  g_autofree HlTimeSplit *ranks = NULL;
  g_autofree HlId *groups = NULL;
  gboolean has_ranks = FALSE;
  double most = 0;

  if (!profile->sample_state)
    return result;
  threads = sum_threads (graph, cancellable);
  ranks = g_new0 (HlTimeSplit, profile->n_threads + 1);
  groups = hl_group_threads (profile);
  for (HlId t = 0; t <= profile->n_threads; t++)
    {
      most = MAX (most, measure_involvement (&threads[t]));
      has_ranks = has_ranks || (t < profile->n_threads && profile->threads[t].has_rank);
    }
  for (HlId t = 0; t <= profile->n_threads; t++)
    {
      gboolean is_ranks = t < profile->n_threads && profile->threads[t].has_rank;

      if (measure_involvement (&threads[t]) * BYSTANDER_RATIO < most || is_ranks != has_ranks)
        continue;
      add_split (&whole, &threads[t]);
      if (is_ranks)
        add_split (&ranks[groups[t]], &threads[t]);
    }

  for (HlId t = 0; t < profile->n_threads; t++)
    if (ranks[t].total > 0)
      {
        ranks[t].thread = t;
        g_array_append_val (result, ranks[t]);
      }
  g_array_sort_with_data (result, compare_ranks, (gpointer) profile);
  if (result->len > HL_MAX_ORDERED_RANKS)
    g_array_sort (result, compare_computing);
  if (result->len == 1)
    g_array_set_size (result, 0);
  return g_array_prepend_val (result, whole);
}
