/* Sums the samples by thread, orders the threads into tracks, and spreads costs and waits over each
 * track's buckets. */

#include "analysis/graph/hl-timeline.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/parallel/hl-thread-time.h"
#include "analysis/parallel/hl-time-split.h"
#include "base/hl-cancel.h"
#include "base/hl-id-table.h"
#include "model/hl-metric.h"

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
      sums[t].rank_order = -(gint64) MIN (sums[t].process_work, (double) (G_MAXINT64 / 2));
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

/* Whether a metric grows only on a core, so that what it has of a wait is spinning. */
static gboolean
is_running_metric (const HlProfile *profile, guint metric)
{
  return hl_metric_excludes_waiting (&profile->metrics[metric])
         || (metric == profile->default_metric
             && hl_profile_find_role (profile, HL_ROLE_BLOCKED_TIME) == HL_NONE);
}

static void
spread_sample (const HlTimeline *self, float *buckets, HlId sample, double amount)
{
  const HlProfile *profile = self->profile;

  spread (self, buckets, profile->sample_time_ns[sample] - profile->start_ns,
          profile->sample_length_ns ? profile->sample_length_ns[sample] : 0, amount);
}

/* It must follow add_waits(), as it shares out the time for which a thread was not blocked. */
static void
add_activity (HlTimeline *self,
              const HlCallGraph *graph,
              ThreadSum *sums,
              GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  guint metric = choose_activity_metric (graph);
  const gint64 *values = profile->sample_values[metric];
  gboolean counts_spinning = profile->sample_state && is_running_metric (profile, metric);
  g_autofree float *spinning =
      g_new0 (float, counts_spinning ? (gsize) self->n_tracks * self->n_buckets : 0);

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId index = get_sum (profile, sums, i)->track;

      if (values[i] <= 0 || profile->sample_time_ns[i] == HL_UNKNOWN || index == HL_NONE)
        continue;
      if (!counts_spinning || hl_state_is_work (profile->sample_state[i]))
        {
          spread_sample (self, self->tracks[index].activity, i, (double) values[i]);
          continue;
        }
      spread_sample (self, spinning + (gsize) index * self->n_buckets, i, (double) values[i]);
      if (profile->metrics[metric].unit == HL_UNIT_NANOSECONDS)
        self->tracks[index].waiting_ns = hl_add_known (self->tracks[index].waiting_ns, values[i]);
    }
  for (gsize i = 0; counts_spinning && i < (gsize) self->n_tracks * self->n_buckets; i++)
    {
      HlTrack *track = &self->tracks[i / self->n_buckets];
      guint b = i % self->n_buckets;

      if (spinning[i] > 0)
        track->waiting[b] +=
            MAX (1 - track->waiting[b], 0) * spinning[i] / (spinning[i] + track->activity[b]);
    }
  if (profile->sample_length_ns
      && hl_metric_get_role (&profile->metrics[metric]) == HL_ROLE_PROCESSOR_TIME)
    cap_at_one_core (self);
  sum_process_activity (self);
  scale_activity (self, FALSE);
  scale_activity (self, TRUE);
}

/* Finds the state with most of a bucket's waiting, if there is one, by Boyer and Moore's vote. */
static void
vote (const HlProfile *profile, HlId *leader, float *lead, HlId sample, float weight)
{
  if (*leader != HL_NONE && profile->sample_state[*leader] == profile->sample_state[sample])
    {
      *leader = weight > *lead ? sample : *leader;
      *lead += weight;
      return;
    }
  if (weight >= *lead)
    *leader = sample;
  *lead = fabsf (*lead - weight);
}

static void
find_main_waits (HlTimeline *self, ThreadSum *sums, GCancellable *cancellable)
{
  const HlProfile *profile = self->profile;
  g_autofree float *leads = g_new0 (float, (gsize) self->n_tracks * self->n_buckets);
  double scale = (double) self->n_buckets / (double) self->span_ns;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId index = get_sum (profile, sums, i)->track;
      double left, right;

      if (hl_state_is_work (profile->sample_state[i]) || profile->sample_time_ns[i] == HL_UNKNOWN
          || index == HL_NONE)
        continue;
      left = (double) (profile->sample_time_ns[i] - profile->start_ns) * scale;
      right = (double) (hl_profile_get_sample_end_ns (profile, i) + 1 - profile->start_ns) * scale;
      for (guint b = left; b < self->n_buckets && b < right; b++)
        vote (profile, &self->tracks[index].waits[b], &leads[(gsize) index * self->n_buckets + b],
              i, (float) (MIN (right, b + 1) - MAX (left, b)));
    }
}

static void
average_ranks (HlTimeline *self)
{
  HlTrack *job = &self->tracks[0];
  g_autofree float *leads = g_new0 (float, self->n_buckets);
  guint n_threads = 0;

  for (const HlTrack *track = job + 1; track < self->tracks + self->n_tracks; track++)
    {
      if (track->is_process || track->thread == HL_NONE
          || !self->profile->threads[track->thread].has_rank)
        continue;
      n_threads++;
      for (guint b = 0; b < self->n_buckets; b++)
        {
          job->activity[b] += (track->activity[b] - job->activity[b]) / (float) n_threads;
          job->waiting[b] += (track->waiting[b] - job->waiting[b]) / (float) n_threads;
          if (track->waits && track->waits[b] != HL_NONE)
            vote (self->profile, &job->waits[b], &leads[b], track->waits[b], track->waiting[b]);
        }
    }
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
  if (!profile->sample_time_ns || self->span_ns <= 0)
    return;
  add_waits (self, profile, sums, cancellable);
  add_activity (self, graph, sums, cancellable);
  if (profile->sample_state)
    {
      find_main_waits (self, sums, cancellable);
      self->user_frames = hl_find_user_frames (graph);
      self->meanwhile = hl_meanwhile_new (profile);
    }
  if (self->n_tracks > 0 && self->tracks[0].is_job)
    average_ranks (self);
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
