/* Sums the samples by thread, and orders the threads into tracks. */

#include "analysis/graph/hl-timeline.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/graph/hl-timeline-buckets.h"
#include "analysis/parallel/hl-thread-time.h"
#include "analysis/parallel/hl-time-split.h"
#include "base/hl-cancel.h"
#include "base/hl-id-table.h"

#define MIN_BUCKETS 24
#define MAX_BUCKETS 400
#define MAX_BUCKETS_IN_ALL 4000000
/* With fewer samples to a bucket, the bars of a steady thread would be ragged. */
#define SAMPLES_PER_BUCKET 6
/* A rank's thread is MPI's own if it is idle for this many times as long as it does anything. */
#define HELPER_RATIO 100
#define LEAST_RANKS_FOR_MEAN 5

/* The samples of one thread. A last sum, after those of the threads, has the samples without one.
 */
typedef struct
{
  HlId thread;
  HlId process; /* the first thread of its process */
  guint n_samples;
  gint64 total;
  gint64 magnitude;
  double idle, not_idle, work; /* as HlThreadTime has it */
  HlId track;
  /* The rest is set only in the first thread of a process. */
  gint64 process_total;
  double process_work;
  gint64 rank_order; /* G_MAXINT64 unless it is a rank */
  guint n_process_threads;
  HlId process_track;
} ThreadSum;

static gboolean
is_same_process (gconstpointer threads, HlId id, gconstpointer key)
{
  const HlThread *a = (const HlThread *) threads + id, *b = key;

  return a->pid == b->pid && a->part == b->part;
}

static ThreadSum *
get_sum (const HlProfile *profile, ThreadSum *sums, HlId sample)
{
  HlId thread = hl_profile_get_sample_thread (profile, sample);

  return &sums[thread == HL_NONE ? profile->n_threads : thread];
}

static void
add_state (ThreadSum *sum, HlState state, double amount)
{
  if (state == HL_STATE_IDLE)
    sum->idle += amount;
  else
    sum->not_idle += amount;
  if (hl_state_is_work (state))
    sum->work += amount;
}

/* Returns how many ranks there are. */
static guint
order_ranks (const HlProfile *profile, ThreadSum *sums)
{
  guint n_ranks = 0;

  for (HlId t = 0; t < profile->n_threads; t++)
    n_ranks += profile->threads[t].has_rank && sums[t].process == t;
  for (HlId t = 0; t <= profile->n_threads; t++)
    if (t == profile->n_threads || !profile->threads[t].has_rank)
      sums[t].rank_order = G_MAXINT64;
    else if (n_ranks <= HL_MAX_ORDERED_RANKS)
      sums[t].rank_order = profile->threads[t].rank;
    else
      sums[t].rank_order = -(gint64) MIN (sums[t].process_work, (double) G_MAXINT64 / 2);
  return n_ranks;
}

static ThreadSum *
sum_threads (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  ThreadSum *sums = g_new0 (ThreadSum, profile->n_threads + 1);
  g_auto (HlIdTable) processes = { 0 };
  HlThreadTime time = hl_thread_time_of (graph);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      ThreadSum *sum = get_sum (profile, sums, i);
      gint64 value = profile->sample_values[graph->metric][i];

      sum->n_samples++;
      sum->total += value;
      sum->magnitude += ABS (value);
      if (profile->sample_state)
        add_state (sum, profile->sample_state[i], (double) hl_thread_time_weigh (&time, i));
    }
  for (HlId t = 0; t <= profile->n_threads; t++)
    {
      const HlThread *thread = t < profile->n_threads ? &profile->threads[t] : NULL;

      sums[t].thread = thread ? t : HL_NONE;
      sums[t].track = sums[t].process_track = HL_NONE;
      sums[t].process = t;
      if (thread && thread->pid != HL_UNKNOWN)
        sums[t].process = hl_id_table_intern (&processes, hl_hash_pair (thread->pid, thread->part),
                                              is_same_process, profile->threads, thread, t);
      sums[sums[t].process].process_total += sums[t].total;
      sums[sums[t].process].process_work += sums[t].work;
      if (thread && thread->has_rank && sums[t].idle > HELPER_RATIO * sums[t].not_idle)
        sums[t].n_samples = 0;
      if (sums[t].n_samples > 0)
        sums[sums[t].process].n_process_threads++;
    }
  return sums;
}

/* Keeps the threads of a process together. Ranks come first, and otherwise the costliest. */
static int
compare_sums (gconstpointer left, gconstpointer right, gpointer data)
{
  const ThreadSum *sums = data;
  const ThreadSum *a = *(ThreadSum *const *) left, *b = *(ThreadSum *const *) right;
  int order = hl_compare_ascending (sums[a->process].rank_order, sums[b->process].rank_order);

  if (order == 0)
    order = hl_compare_descending (sums[a->process].process_total, sums[b->process].process_total);
  if (order == 0)
    order = hl_compare_ascending (a->process, b->process);
  if (order == 0)
    order = hl_compare_descending (a->total, b->total);
  return order;
}

static guint
choose_n_buckets (const HlProfile *profile, guint n_threads, guint most_samples)
{
  guint n_buckets = MIN (MAX_BUCKETS, MAX_BUCKETS_IN_ALL / MAX (1, n_threads));

  /* Samples that have a length fill the buckets between them. */
  if (!profile->sample_length_ns)
    n_buckets = MIN (n_buckets, most_samples / SAMPLES_PER_BUCKET);
  return MAX (n_buckets, MIN_BUCKETS);
}

static HlId
add_track (HlTimeline *self, const ThreadSum *sum, gboolean is_process)
{
  HlTrack *track = &self->tracks[self->n_tracks];

  *track = (HlTrack){
    .thread = sum->thread,
    .is_process = is_process,
    .is_chosen = TRUE,
    .waiting_ns = self->profile->n_waits > 0 && !is_process ? 0 : HL_UNKNOWN,
    .activity = g_new0 (float, self->n_buckets),
    .waiting = g_new0 (float, self->n_buckets),
  };
  if (self->profile->sample_state)
    track->waits =
        memset (g_new (HlId, self->n_buckets + 1), 0xff, self->n_buckets * sizeof (HlId));
  if (sum->thread != HL_NONE)
    track->selector = hl_dup_thread_selector (self->profile, sum->thread, is_process);
  return self->n_tracks++;
}

static void
add_tracks (HlTimeline *self, const HlCallGraph *graph, ThreadSum *sums)
{
  const HlProfile *profile = graph->profile;
  const guint8 *is_chosen = hl_call_graph_get_private (graph)->is_thread_chosen;
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  guint n_ranks = order_ranks (profile, sums);
  guint most_samples = 0;

  for (ThreadSum *sum = sums; sum <= sums + profile->n_threads; sum++)
    if (sum->n_samples > 0)
      {
        g_ptr_array_add (order, sum);
        most_samples = MAX (most_samples, sum->n_samples);
      }
  g_ptr_array_sort_with_data (order, compare_sums, sums);
  if (self->span_ns > 0)
    self->n_buckets = choose_n_buckets (profile, order->len, most_samples);
  self->tracks = g_new0 (HlTrack, 2 * (gsize) order->len + 1);
  if (n_ranks >= LEAST_RANKS_FOR_MEAN && self->span_ns > 0)
    self->tracks[add_track (self, &sums[profile->n_threads], TRUE)].is_job = TRUE;

  for (guint i = 0; i < order->len; i++)
    {
      ThreadSum *sum = order->pdata[i], *first = &sums[sum->process];
      HlTrack *track;

      /* A track for a process says something only if it has several of the threads, but not all. */
      if (first->process_track == HL_NONE && first->n_process_threads > 1
          && first->n_process_threads < order->len)
        first->process_track = add_track (self, sum, TRUE);
      sum->track = add_track (self, sum, FALSE);
      track = &self->tracks[sum->track];
      track->total = sum->total;
      track->is_chosen = !is_chosen || (sum->thread != HL_NONE && is_chosen[sum->thread]);
      track->is_nested = first->process_track != HL_NONE;
      self->magnitude += sum->magnitude;
      self->tracks[0].total += self->tracks[0].is_job ? sum->total : 0;
      if (!track->is_nested)
        continue;
      self->tracks[first->process_track].total += sum->total;
      self->tracks[first->process_track].is_chosen &= track->is_chosen;
    }
}

static void
fill (HlTimeline *self, const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autofree ThreadSum *sums = sum_threads (graph, cancellable);
  g_autofree HlId *tracks = g_new0 (HlId, profile->n_threads + 1);

  self->span_ns = profile->sample_time_ns ? profile->end_ns - profile->start_ns : 0;
  add_tracks (self, graph, sums);
  for (HlId t = 0; t <= profile->n_threads; t++)
    tracks[t] = sums[t].track;
  if (profile->sample_time_ns && self->span_ns > 0)
    hl_timeline_fill_buckets (self, graph, tracks, cancellable);
}

HlTimeline *
hl_timeline_new (const HlCallGraph *graph, GCancellable *cancellable)
{
  g_autoptr (HlTimeline) self = NULL;

  g_return_val_if_fail (graph != NULL, NULL);

  self = g_new0 (HlTimeline, 1);
  self->profile = hl_profile_ref (graph->profile);
  if (graph->profile->sample_time_ns || graph->profile->sample_thread)
    fill (self, graph, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
hl_timeline_free (HlTimeline *self)
{
  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    {
      g_free (track->selector);
      g_free (track->activity);
      g_free (track->waiting);
      g_free (track->waits);
    }
  g_free (self->user_frames);
  g_clear_pointer (&self->meanwhile, hl_meanwhile_free);
  g_free (self->tracks);
  hl_profile_unref (self->profile);
  g_free (self);
}
