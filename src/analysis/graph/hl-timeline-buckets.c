/* Spreads each sample's cost, and each wait, over the buckets that it covers. */

#include "analysis/graph/hl-timeline-buckets.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "analysis/parallel/hl-thread-time.h"
#include "base/hl-cancel.h"

static HlId
get_track (const HlProfile *profile, const HlId *tracks, HlId sample)
{
  return tracks[MIN (hl_profile_get_sample_thread (profile, sample), profile->n_threads)];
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
              const HlId *tracks,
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
      HlId index = get_track (profile, tracks, i);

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
find_main_waits (HlTimeline *self, const HlId *tracks, GCancellable *cancellable)
{
  const HlProfile *profile = self->profile;
  g_autofree float *leads = g_new0 (float, (gsize) self->n_tracks * self->n_buckets);
  double scale = (double) self->n_buckets / (double) self->span_ns;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (cancellable, i); i++)
    {
      HlId index = get_track (profile, tracks, i);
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
          if (self->profile->sample_state && track->waits[b] != HL_NONE)
            vote (self->profile, &job->waits[b], &leads[b], track->waits[b], track->waiting[b]);
        }
    }
}

static void
add_waits (HlTimeline *self,
           const HlProfile *profile,
           const HlId *tracks,
           GCancellable *cancellable)
{
  for (guint i = 0; i < profile->n_waits && !hl_is_cancelled_at (cancellable, i); i++)
    {
      const HlWait *wait = &profile->waits[i];
      gint64 start = CLAMP (wait->start_ns, profile->start_ns, profile->end_ns);
      gint64 length = CLAMP (wait->end_ns, start, profile->end_ns) - start;
      HlTrack *track;

      if (tracks[wait->thread] == HL_NONE)
        continue;
      track = &self->tracks[tracks[wait->thread]];
      track->waiting_ns = hl_add_known (track->waiting_ns, length);
      spread (self, track->waiting, start - profile->start_ns, length,
              (double) length * self->n_buckets / self->span_ns);
    }
}

void
hl_timeline_fill_buckets (HlTimeline *self,
                          const HlCallGraph *graph,
                          const HlId *tracks,
                          GCancellable *cancellable)
{
  add_waits (self, self->profile, tracks, cancellable);
  add_activity (self, graph, tracks, cancellable);
  if (self->profile->sample_state)
    {
      find_main_waits (self, tracks, cancellable);
      self->user_frames = hl_find_user_frames (graph);
      self->meanwhile = hl_meanwhile_new (self->profile);
    }
  if (self->n_tracks > 0 && self->tracks[0].is_job)
    average_ranks (self);
}
