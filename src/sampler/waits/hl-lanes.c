/* A wait has a measured length, and so is laid down first. What is left of a thread's life, it ran
 * or was queued for a core; each moment of that goes to the sample that was taken nearest to it. */

#include "sampler/waits/hl-lanes.h"

#include "base/hl-time-search.h"

#define N_SLICES 1024
#define NEAR_NS (4 * HL_SLACK_NS)
/* Time that is further than this from any sample on a core is taken for the end of a wait. */
#define REACH_NS G_GINT64_CONSTANT (100000000)

#define SAMPLE_AT(samples, index) g_array_index (samples, HlId, index)

static int
compare_ends (gconstpointer left, gconstpointer right, gpointer tables)
{
  gint64 a = hl_profile_get_sample_end_ns (tables, *(const HlId *) left);
  gint64 b = hl_profile_get_sample_end_ns (tables, *(const HlId *) right);

  return (a > b) - (a < b);
}

void
hl_lanes_sort (const HlLanes *self, GArray *samples)
{
  g_array_sort_with_data (samples, compare_ends, (gpointer) self->tables);
}

static gint64
get_end_ns (const HlLanes *self, const GArray *samples, guint index)
{
  return hl_profile_get_sample_end_ns (self->tables, SAMPLE_AT (samples, index));
}

guint
hl_lanes_bisect (const HlLanes *self, const GArray *samples, gint64 time_ns)
{
  guint low = 0, high = samples->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (get_end_ns (self, samples, middle) < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
start_segment (const HlLanes *self, HlLane *lane, gint64 start_ns, HlId sample)
{
  HlSegment segment = { .start_ns = start_ns, .sample = sample };

  if (sample != HL_NONE)
    segment.state = hl_profile_get_sample_state (self->tables, sample);
  if (lane->segments->len > 0)
    {
      const HlSegment *last = &g_array_index (lane->segments, HlSegment, lane->segments->len - 1);

      if (last->sample == sample && sample != HL_NONE)
        return;
      segment.worked_before_ns =
          last->worked_before_ns + (hl_state_is_work (last->state) ? start_ns - last->start_ns : 0);
    }
  g_array_append_val (lane->segments, segment);
}

/* Covers a time in which the thread was not blocked. `neighbour` is the sample of a wait beside it,
 * or HL_NONE. */
static void
fill_gap (const HlLanes *self, HlLane *lane, gint64 from_ns, gint64 to_ns, HlId neighbour)
{
  const GArray *instants = lane->instants;
  guint index = hl_lanes_bisect (self, instants, from_ns);
  gint64 before_ns = index > 0 ? from_ns - get_end_ns (self, instants, index - 1) : G_MAXINT64;
  gint64 after_ns = index < instants->len ? get_end_ns (self, instants, index) - to_ns : G_MAXINT64;

  if (from_ns >= to_ns)
    return;
  if (instants->len == 0 || (MIN (before_ns, after_ns) > REACH_NS && neighbour != HL_NONE))
    {
      start_segment (self, lane, from_ns, neighbour);
      return;
    }
  for (index = MAX (index, 1) - 1; from_ns < to_ns; index++)
    {
      gint64 until_ns = index + 1 < instants->len ? get_end_ns (self, instants, index) / 2
                                                        + get_end_ns (self, instants, index + 1) / 2
                                                  : to_ns;

      if (until_ns > from_ns)
        start_segment (self, lane, from_ns, SAMPLE_AT (instants, index));
      from_ns = MAX (from_ns, until_ns);
    }
}

static void
lay_out (const HlLanes *self, HlLane *lane)
{
  gint64 at_ns = lane->life.born_ns;
  HlId last = HL_NONE;

  hl_lanes_sort (self, lane->instants);
  hl_lanes_sort (self, lane->intervals);
  if (hl_lane_is_of_goroutines (lane))
    at_ns = lane->life.end_ns;
  for (guint i = 0; i < lane->intervals->len; i++)
    {
      HlId sample = SAMPLE_AT (lane->intervals, i);
      gint64 end_ns = MIN (get_end_ns (self, lane->intervals, i), lane->life.end_ns);
      gint64 start_ns = MAX (end_ns - self->clues[sample].spent_ns, at_ns);

      if (start_ns >= end_ns)
        continue;
      fill_gap (self, lane, at_ns, start_ns, last != HL_NONE ? last : sample);
      start_segment (self, lane, start_ns, sample);
      at_ns = end_ns;
      last = sample;
    }
  fill_gap (self, lane, at_ns, lane->life.end_ns, last);
  start_segment (self, lane, lane->life.end_ns, HL_NONE);
}

static guint
find_slice (const HlLanes *self, gint64 time_ns)
{
  return CLAMP ((time_ns - self->start_ns) / self->slice_ns, 0, N_SLICES - 1);
}

static void
index_lives (HlLanes *self)
{
  gint64 end_ns = G_MININT64;

  self->start_ns = G_MAXINT64;
  for (guint i = 0; i < self->n_lanes; i++)
    {
      self->start_ns = MIN (self->start_ns, self->lanes[i].life.born_ns);
      end_ns = MAX (end_ns, self->lanes[i].life.end_ns);
    }
  self->slice_ns = MAX ((end_ns - self->start_ns) / N_SLICES + 1, NEAR_NS);
  self->slices = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint slice = 0; slice < N_SLICES; slice++)
    g_ptr_array_add (self->slices, g_array_new (FALSE, FALSE, sizeof (HlId)));
  for (HlId i = 0; i < self->n_lanes; i++)
    for (guint slice = find_slice (self, self->lanes[i].life.born_ns);
         slice <= find_slice (self, self->lanes[i].life.end_ns + NEAR_NS); slice++)
      g_array_append_val (self->slices->pdata[slice], i);
}

HlLanes *
hl_lanes_new (const HlProfile *tables, HlClue *clues, const HlLife *lives, guint n_lives)
{
  HlLanes *self;

  g_return_val_if_fail (tables != NULL && n_lives > 0, NULL);

  self = g_new0 (HlLanes, 1);
  *self = (HlLanes){
    .tables = tables, .clues = clues, .n_lanes = n_lives, .lanes = g_new (HlLane, n_lives)
  };
  for (guint i = 0; i < n_lives; i++)
    self->lanes[i] = (HlLane){ .life = lives[i],
                               .instants = g_array_new (FALSE, FALSE, sizeof (HlId)),
                               .intervals = g_array_new (FALSE, FALSE, sizeof (HlId)),
                               .segments = g_array_new (FALSE, FALSE, sizeof (HlSegment)) };
  for (HlId i = 0; i < tables->n_samples; i++)
    {
      const HlLane *lane = &self->lanes[clues[i].lane];

      g_array_append_val (clues[i].is_instant ? lane->instants : lane->intervals, i);
    }
  for (guint i = 0; i < n_lives; i++)
    lay_out (self, &self->lanes[i]);
  index_lives (self);
  return self;
}

void
hl_lanes_free (HlLanes *self)
{
  for (guint i = 0; i < self->n_lanes; i++)
    {
      g_array_unref (self->lanes[i].instants);
      g_array_unref (self->lanes[i].intervals);
      g_array_unref (self->lanes[i].segments);
    }
  g_free (self->lanes);
  g_ptr_array_unref (self->slices);
  g_free (self);
}

const GArray *
hl_lanes_list_near (const HlLanes *self, gint64 time_ns)
{
  return self->slices->pdata[find_slice (self, time_ns)];
}

const HlSegment *
hl_lane_find_segment (const HlLane *self, gint64 time_ns)
{
  guint n_earlier = hl_count_before (self->segments, HlSegment, start_ns, time_ns);

  /* The last one only marks the end. */
  n_earlier = MIN (n_earlier, self->segments->len - 1);
  return n_earlier > 0 ? &g_array_index (self->segments, HlSegment, n_earlier - 1) : NULL;
}

const HlSegment *
hl_lane_step_back (const HlLane *self, const HlSegment *segment)
{
  return segment == &g_array_index (self->segments, HlSegment, 0) ? NULL : segment - 1;
}

static gint64
sum_work_until (const HlLane *self, gint64 time_ns)
{
  const HlSegment *segment = hl_lane_find_segment (self, time_ns);

  if (!segment)
    return 0;
  if (!hl_state_is_work (segment->state))
    return segment->worked_before_ns;
  return segment->worked_before_ns + MIN (time_ns, hl_segment_get_end_ns (segment))
         - segment->start_ns;
}

gint64
hl_lane_sum_work_ns (const HlLane *self, gint64 from_ns, gint64 to_ns)
{
  return sum_work_until (self, to_ns) - sum_work_until (self, from_ns);
}
