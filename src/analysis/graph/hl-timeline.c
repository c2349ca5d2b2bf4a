#include "analysis/graph/hl-timeline.h"

#include "analysis/graph/hl-call-graph-private.h"
#include "base/hl-id-table.h"

#define MIN_BUCKETS 24
#define MAX_BUCKETS 400
#define MAX_BUCKETS_IN_ALL 4000000
/* With fewer, the bars of a steady thread would be ragged. */
#define SAMPLES_PER_BUCKET 6

/* One for each thread, and a last one for samples without a thread. */
typedef struct
{
  HlId thread;
  HlId process; /* the first thread of its process */
  guint n_samples;
  gint64 total;
  gint64 magnitude;
  gint64 process_total; /* set in the first thread, like the next */
  guint n_process_threads;
  HlId track;
  HlId process_track;
} Lane;

static gboolean
is_same_process (gconstpointer threads, HlId id, gconstpointer key)
{
  const HlThread *a = (const HlThread *) threads + id, *b = key;

  return a->pid == b->pid && a->part == b->part;
}

static Lane *
get_lane (const HlProfile *profile, Lane *lanes, HlId sample)
{
  return &lanes[profile->sample_thread ? MIN (profile->sample_thread[sample], profile->n_threads)
                                       : profile->n_threads];
}

static Lane *
make_lanes (const HlCallGraph *graph)
{
  const HlProfile *profile = graph->profile;
  Lane *lanes = g_new0 (Lane, profile->n_threads + 1);
  g_auto (HlIdTable) processes = { 0 };

  for (HlId i = 0; i < profile->n_samples; i++)
    {
      Lane *lane = get_lane (profile, lanes, i);
      gint64 value = profile->sample_values[graph->metric][i];

      lane->n_samples++;
      lane->total += value;
      lane->magnitude += ABS (value);
    }
  for (HlId t = 0; t <= profile->n_threads; t++)
    {
      const HlThread *thread = t < profile->n_threads ? &profile->threads[t] : NULL;

      lanes[t].thread = thread ? t : HL_NONE;
      lanes[t].track = lanes[t].process_track = HL_NONE;
      lanes[t].process =
          thread && thread->pid != HL_UNKNOWN
              ? hl_id_table_intern (&processes, hl_hash_pair (thread->pid, thread->part),
                                    is_same_process, profile->threads, thread, t)
              : t;
      lanes[lanes[t].process].process_total += lanes[t].total;
      lanes[lanes[t].process].n_process_threads += lanes[t].n_samples > 0;
    }
  return lanes;
}

static int
compare_lanes (gconstpointer left, gconstpointer right, gpointer lanes)
{
  const Lane *a = *(Lane *const *) left, *b = *(Lane *const *) right;
  int order = hl_compare_descending (((Lane *) lanes)[a->process].process_total,
                                     ((Lane *) lanes)[b->process].process_total);

  order = order ? order : hl_compare_descending (b->process, a->process);
  return order ? order : hl_compare_descending (a->total, b->total);
}

static HlId
add_track (HlTimeline *self, const Lane *lane, gboolean is_process)
{
  HlTrack *track = &self->tracks[self->n_tracks];

  *track = (HlTrack){
    .thread = lane->thread,
    .is_process = is_process,
    .is_chosen = TRUE,
    .waiting_ns = self->profile->n_waits > 0 && !is_process ? 0 : HL_UNKNOWN,
    .activity = g_new0 (float, self->n_buckets),
    .waiting = g_new0 (float, self->n_buckets),
  };
  if (lane->thread != HL_NONE)
    track->selector = hl_dup_thread_selector (self->profile, lane->thread, is_process);
  track->name = hl_timeline_dup_track_name (self, track); /* TRANSITIONAL */
  return self->n_tracks++;
}

static void
add_tracks (HlTimeline *self, const HlCallGraph *graph, Lane *lanes)
{
  const HlProfile *profile = graph->profile;
  const guint8 *is_chosen = hl_call_graph_get_private (graph)->is_thread_chosen;
  g_autoptr (GPtrArray) order = g_ptr_array_new ();
  guint most_samples = 0;

  for (Lane *lane = lanes; lane <= lanes + profile->n_threads; lane++)
    if (lane->n_samples > 0)
      {
        g_ptr_array_add (order, lane);
        most_samples = MAX (most_samples, lane->n_samples);
      }
  g_ptr_array_sort_with_data (order, compare_lanes, lanes);
  if (self->span_ns > 0)
    self->n_buckets =
        MAX (MIN_BUCKETS,
             MIN (profile->sample_length_ns ? MAX_BUCKETS : most_samples / SAMPLES_PER_BUCKET,
                  MIN (MAX_BUCKETS, MAX_BUCKETS_IN_ALL / MAX (1, order->len))));
  self->tracks = g_new0 (HlTrack, 2 * (gsize) order->len);

  for (guint i = 0; i < order->len; i++)
    {
      Lane *lane = order->pdata[i], *first = &lanes[lane->process];
      HlTrack *track;

      if (first->process_track == HL_NONE && first->n_process_threads > 1
          && first->n_process_threads < order->len)
        first->process_track = add_track (self, lane, TRUE);
      lane->track = add_track (self, lane, FALSE);
      track = &self->tracks[lane->track];
      track->total = lane->total;
      track->is_chosen = !is_chosen || (lane->thread != HL_NONE && is_chosen[lane->thread]);
      track->is_nested = first->process_track != HL_NONE;
      self->magnitude += lane->magnitude;
      if (!track->is_nested)
        continue;
      self->tracks[first->process_track].total += lane->total;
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

static void
add_activity (HlTimeline *self, const HlCallGraph *graph, Lane *lanes)
{
  const HlProfile *profile = graph->profile;
  /* Wall time is the same at every moment, and would show nothing. */
  HlId metric = g_str_equal (profile->metrics[graph->metric].name, "wall")
                    ? hl_profile_find_metric (profile, "cpu")
                    : HL_NONE;
  const gint64 *values = profile->sample_values[metric != HL_NONE ? metric : graph->metric];
  HlTrack *process = NULL;
  float most[2] = { 0 };

  for (HlId i = 0; i < profile->n_samples; i++)
    if (values[i] > 0 && profile->sample_time_ns[i] != HL_UNKNOWN)
      spread (self, self->tracks[get_lane (profile, lanes, i)->track].activity,
              profile->sample_time_ns[i] - profile->start_ns,
              profile->sample_length_ns ? profile->sample_length_ns[i] : 0, values[i]);

  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    {
      process = track->is_process ? track : track->is_nested ? process : NULL;
      for (guint b = 0; !track->is_process && b < self->n_buckets; b++)
        {
          most[FALSE] = MAX (most[FALSE], track->activity[b]);
          if (process)
            most[TRUE] = fmaxf (most[TRUE], process->activity[b] += track->activity[b]);
        }
    }
  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    for (guint b = 0; most[track->is_process] > 0 && b < self->n_buckets; b++)
      track->activity[b] /= most[track->is_process];
}

static void
add_waits (HlTimeline *self, const HlProfile *profile, const Lane *lanes)
{
  for (const HlWait *wait = profile->waits; wait < profile->waits + profile->n_waits; wait++)
    {
      gint64 start = CLAMP (wait->start_ns, profile->start_ns, profile->end_ns);
      gint64 length = CLAMP (wait->end_ns, start, profile->end_ns) - start;
      HlTrack *track;

      if (lanes[wait->thread].track == HL_NONE)
        continue;
      track = &self->tracks[lanes[wait->thread].track];
      track->waiting_ns = hl_add_known (track->waiting_ns, length);
      spread (self, track->waiting, start - profile->start_ns, length,
              (double) length * self->n_buckets / self->span_ns);
    }
}

HlTimeline *
hl_timeline_new (const HlCallGraph *graph, GCancellable *cancellable)
{
  const HlProfile *profile = graph->profile;
  HlTimeline *self = g_new0 (HlTimeline, 1);
  g_autofree Lane *lanes = NULL;

  self->profile = hl_profile_ref (graph->profile);
  if (!profile->sample_time_ns && !profile->sample_thread)
    return self;
  self->span_ns = profile->sample_time_ns ? profile->end_ns - profile->start_ns : 0;
  lanes = make_lanes (graph);
  add_tracks (self, graph, lanes);
  if (profile->sample_time_ns && self->span_ns > 0)
    {
      add_activity (self, graph, lanes);
      add_waits (self, profile, lanes);
    }
  return self;
}

void
hl_timeline_free (HlTimeline *self)
{
  for (HlTrack *track = self->tracks; track < self->tracks + self->n_tracks; track++)
    {
      g_free (track->name); /* TRANSITIONAL */
      g_free (track->selector);
      g_free (track->activity);
      g_free (track->waiting);
    }
  g_free (self->tracks);
  hl_profile_unref (self->profile);
  g_free (self);
}
