/* Sums the samples by thread, orders the threads into tracks, and spreads costs and waits over each
 * track's buckets. */

#include "analysis/graph/hl-timeline.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-cancel.h"
#include "base/hl-id-table.h"
#include "model/hl-metric.h"

#define MIN_BUCKETS 24
#define MAX_BUCKETS 400
#define MAX_BUCKETS_IN_ALL 4000000
/* With fewer samples to a bucket, the bars of a steady thread would be ragged. */
#define SAMPLES_PER_BUCKET 6

/* The samples of one thread. A last sum, after those of the threads, has the samples without one.
 */
typedef struct
{
  HlId thread;
  HlId process; /* the first thread of its process */
  guint n_samples;
  gint64 total;
  gint64 magnitude;
  HlId track;
  /* The rest is set only in the first thread of a process. */
  gint64 process_total;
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

static ThreadSum *
sum_threads (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  ThreadSum *sums = g_new0 (ThreadSum, profile->n_threads + 1);
  g_auto (HlIdTable) processes = { 0 };

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      ThreadSum *sum = get_sum (profile, sums, i);
      gint64 value = profile->sample_values[graph->metric][i];

      sum->n_samples++;
      sum->total += value;
      sum->magnitude += ABS (value);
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
      if (sums[t].n_samples > 0)
        sums[sums[t].process].n_process_threads++;
    }
  return sums;
}

/* Keeps the threads of a process together, and puts the costliest processes and threads first. */
static int
compare_sums (gconstpointer left, gconstpointer right, gpointer data)
{
  const ThreadSum *sums = data;
  const ThreadSum *a = *(ThreadSum *const *) left, *b = *(ThreadSum *const *) right;
  int order =
      hl_compare_descending (sums[a->process].process_total, sums[b->process].process_total);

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
  self->tracks = g_new0 (HlTrack, 2 * (gsize) order->len);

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
      if (!track->is_nested)
        continue;
      self->tracks[first->process_track].total += sum->total;
      self->tracks[first->process_track].is_chosen &= track->is_chosen;
    }
}

/* Spreads an amount evenly over the buckets of a stretch of time, which lies within the span. */
static void
spread (const HlTimeline *self, float *buckets, gint64 start_ns, gint64 length_ns, double amount)
{
  double scale = (double) self->n_buckets / self->span_ns;
  double left = start_ns * scale, right = (start_ns + length_ns) * scale;
  guint last = MIN (right, self->n_buckets - 1);

  if (left >= last)
    buckets[last] += amount;
  else
    for (guint b = left; b <= last; b++)
      buckets[b] += amount * (MIN (right, b + 1) - MAX (left, b)) / (right - left);
}

/* Wall time is the same at every moment, and would show nothing, so processor time stands for it.
 */
static guint
choose_activity_metric (const HlCallGraph *graph)
{
  HlId processor_time = hl_profile_find_role (graph->profile, HL_ROLE_PROCESSOR_TIME);

  if (hl_metric_get_role (&graph->profile->metrics[graph->metric]) == HL_ROLE_WALL_TIME
      && processor_time != HL_NONE)
    return processor_time;
  return graph->metric;
}

static void
sum_process_activity (HlTimeline *self)
{
  HlTrack *process = NULL;

  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    if (track->is_process)
      process = track;
    else if (track->is_nested && process)
      for (guint b = 0; b < self->n_buckets; b++)
        process->activity[b] += track->activity[b];
}

/* A sample is an estimate, and may stand for more time than has passed. The spike would flatten all
 * other bars, though no thread uses more than one core. */
static void
cap_at_one_core (HlTimeline *self)
{
  float bucket_ns = (float) self->span_ns / self->n_buckets;

  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    for (guint b = 0; track->thread != HL_NONE && b < self->n_buckets; b++)
      track->activity[b] = MIN (track->activity[b], bucket_ns);
}

/* Scales the tracks of processes, or else those of threads, so that the busiest bucket is 1. */
static void
scale_activity (HlTimeline *self, gboolean of_processes)
{
  float most = 0;

  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    for (guint b = 0; track->is_process == of_processes && b < self->n_buckets; b++)
      most = MAX (most, track->activity[b]);
  for (HlTrack *track = self->tracks; most > 0 && track < self->tracks + self->n_tracks; track++)
    for (guint b = 0; track->is_process == of_processes && b < self->n_buckets; b++)
      track->activity[b] /= most;
}

static void
add_activity (HlTimeline *self,
              const HlCallGraph *graph,
              ThreadSum *sums,
              GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  guint metric = choose_activity_metric (graph);
  const gint64 *values = profile->sample_values[metric];

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    if (values[i] > 0 && profile->sample_time_ns[i] != HL_UNKNOWN)
      spread (self, self->tracks[get_sum (profile, sums, i)->track].activity,
              profile->sample_time_ns[i] - profile->start_ns,
              profile->sample_length_ns ? profile->sample_length_ns[i] : 0, values[i]);
  if (profile->sample_length_ns
      && hl_metric_get_role (&profile->metrics[metric]) == HL_ROLE_PROCESSOR_TIME)
    cap_at_one_core (self);
  sum_process_activity (self);
  scale_activity (self, FALSE);
  scale_activity (self, TRUE);
}

static void
add_waits (HlTimeline *self,
           const HlProfile *profile,
           const ThreadSum *sums,
           GCancellable *cancellable)
{
  for (guint i = 0; i < profile->n_waits && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlWait *wait = &profile->waits[i];
      gint64 start = CLAMP (wait->start_ns, profile->start_ns, profile->end_ns);
      gint64 length = CLAMP (wait->end_ns, start, profile->end_ns) - start;
      HlTrack *track;

      if (sums[wait->thread].track == HL_NONE)
        continue;
      track = &self->tracks[sums[wait->thread].track];
      track->waiting_ns = hl_add_known (track->waiting_ns, length);
      spread (self, track->waiting, start - profile->start_ns, length,
              (double) length * self->n_buckets / self->span_ns);
    }
}

static void
fill (HlTimeline *self, const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  g_autofree ThreadSum *sums = sum_threads (graph, cancellable);

  self->span_ns = profile->sample_time_ns ? profile->end_ns - profile->start_ns : 0;
  add_tracks (self, graph, sums);
  if (profile->sample_time_ns && self->span_ns > 0)
    {
      add_activity (self, graph, sums, cancellable);
      add_waits (self, profile, sums, cancellable);
    }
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
    }
  g_free (self->tracks);
  hl_profile_unref (self->profile);
  g_free (self);
}
