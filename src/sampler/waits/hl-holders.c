/* A lock that names its holder leads straight to one of that thread's samples.
 *
 * For any other, the holder is guessed among what ran or slept meanwhile. Code inside a lock shows
 * in two ways: no two threads are in it at once, and others tend to wait while it runs. */

#include "sampler/waits/hl-holders.h"

#include <math.h>

#include "base/hl-id-table.h"
#include "base/hl-time-search.h"
#include "model/hl-metric.h"

/* How many samples on either side are searched for one that holds the right lock. */
#define MAX_NEIGHBOURS 64
/* Code that was seen for little more than this is not trusted to be inside a lock. */
#define DOUBT_NS 8e6
#define STRANGER_WEIGHT 0.7 /* for a thread that never waits for the lock itself */
#define BLOCKED_WEIGHT 0.8
#define NO_GIL_WEIGHT 0.1

typedef struct
{
  gint64 start_ns, end_ns;
  gint64 before_ns; /* the length of the earlier ones, once they are joined */
  guint code;
} Interval;

/* How one piece of code was seen. */
typedef struct
{
  double total_ns, alone_ns, contended_ns;
} Sightings;

typedef struct
{
  HlLanes *lanes;
  const HlProfile *tables;
  const gint64 *gil_ns; /* nullable */
  GPtrArray *holding;   /* for each lane and, last, for all: the samples that hold a lock */
  GHashTable *users;    /* a hash of each bare lock with each lane that has waited for it */
  Sightings *sightings; /* for each code; NULL without bare locks */
} Search;

/* Locks that name their holders */

static void
list_holding (Search *self)
{
  const HlLanes *lanes = self->lanes;
  GArray *all = g_array_new (FALSE, FALSE, sizeof (HlId));

  for (guint i = 0; i < lanes->n_lanes; i++)
    {
      const GArray *instants = lanes->lanes[i].instants;
      GArray *own = g_array_new (FALSE, FALSE, sizeof (HlId));

      for (guint j = 0; j < instants->len; j++)
        if (lanes->clues[g_array_index (instants, HlId, j)].lock != 0)
          g_array_append_val (own, g_array_index (instants, HlId, j));
      g_array_append_vals (all, own->data, own->len);
      g_ptr_array_add (self->holding, own);
    }
  hl_lanes_sort (lanes, all);
  g_ptr_array_add (self->holding, all);
}

/* Returns the sample that is nearest in time and holds the lock, or HL_NONE. */
static HlId
find_holding (const Search *self, const GArray *samples, guint64 bit, gint64 time_ns)
{
  guint middle = hl_lanes_bisect (self->lanes, samples, time_ns);
  gint64 least_ns = G_MAXINT64;
  HlId nearest = HL_NONE;

  for (guint i = middle - MIN (middle, MAX_NEIGHBOURS);
       i < MIN (middle + MAX_NEIGHBOURS, samples->len); i++)
    {
      HlId sample = g_array_index (samples, HlId, i);
      gint64 distance_ns = ABS (hl_profile_get_sample_end_ns (self->tables, sample) - time_ns);

      if ((self->lanes->clues[sample].lock & bit) && distance_ns < least_ns)
        {
          nearest = sample;
          least_ns = distance_ns;
        }
    }
  return nearest;
}

static HlId
find_named_holder (const Search *self, const HlClue *clue, gint64 time_ns)
{
  const GArray *waits = self->lanes->lanes[clue->awaited].intervals;
  HlId sample;

  if (clue->seen_ns != 0)
    {
      guint index =
          hl_lanes_bisect (self->lanes, waits, MAX (time_ns - HL_SLACK_NS, clue->seen_ns));

      return index < waits->len ? g_array_index (waits, HlId, index) : HL_NONE;
    }
  sample = find_holding (self, self->holding->pdata[clue->awaited], clue->lock, time_ns);
  if (sample == HL_NONE)
    sample = find_holding (self, self->holding->pdata[self->lanes->n_lanes], clue->lock, time_ns);
  return sample;
}

/* Other locks */

/* Running code is told apart by its function, and a wait by its stack. */
static guint
get_code (const Search *self, HlId sample)
{
  HlId stack = self->tables->sample_stack[sample];

  if (self->lanes->clues[sample].n_sleeps > 0)
    return self->tables->n_functions + stack;
  return hl_profile_get_stack_function (self->tables, stack);
}

static gboolean
may_hold (const HlSegment *segment)
{
  return segment->sample != HL_NONE
         && (hl_state_is_work (segment->state) || segment->state == HL_STATE_SLEEP
             || segment->state == HL_STATE_CONDITION || segment->state == HL_STATE_IO
             || segment->state == HL_STATE_MPI);
}

static gpointer
make_user_key (guint64 lock, HlId lane)
{
  return GUINT_TO_POINTER (hl_hash_pair (lock, lane));
}

static int
compare_intervals (gconstpointer left, gconstpointer right)
{
  const Interval *a = left, *b = right;

  if (a->code != b->code)
    return a->code < b->code ? -1 : 1;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Leaves intervals that do not overlap. */
static void
join_intervals (GArray *intervals)
{
  Interval *last = (Interval *) intervals->data;

  g_array_sort (intervals, compare_intervals);
  for (guint i = 1; i < intervals->len; i++)
    {
      Interval next = g_array_index (intervals, Interval, i);

      next.before_ns = last->before_ns + last->end_ns - last->start_ns;
      if (next.start_ns > last->end_ns)
        *++last = next;
      else
        last->end_ns = MAX (last->end_ns, next.end_ns);
    }
  g_array_set_size (intervals, last - (Interval *) intervals->data + 1);
}

static gint64
sum_intervals_until (const GArray *joined, gint64 time_ns)
{
  guint n_earlier = hl_count_before (joined, Interval, start_ns, time_ns);
  const Interval *last;

  if (n_earlier == 0)
    return 0;
  last = &g_array_index (joined, Interval, n_earlier - 1);
  return last->before_ns + MIN (time_ns, last->end_ns) - last->start_ns;
}

static void
list_intervals (Search *self, GArray *waits, GArray *others)
{
  for (HlId i = 0; i < self->lanes->n_lanes; i++)
    {
      const GArray *segments = self->lanes->lanes[i].segments;

      for (guint j = 0; j + 1 < segments->len; j++)
        {
          const HlSegment *segment = &g_array_index (segments, HlSegment, j);
          Interval interval = { .start_ns = segment->start_ns,
                                .end_ns = hl_segment_get_end_ns (segment) };

          if (!may_hold (segment))
            continue;
          interval.code = get_code (self, segment->sample);
          g_array_append_val (others, interval);
        }
    }
  for (HlId i = 0; i < self->tables->n_samples; i++)
    if (self->tables->sample_state[i] == HL_STATE_BARE_LOCK)
      {
        Interval interval = { .start_ns = self->tables->sample_time_ns[i],
                              .end_ns = hl_profile_get_sample_end_ns (self->tables, i) };

        g_array_append_val (waits, interval);
        g_hash_table_add (self->users,
                          make_user_key (self->lanes->clues[i].lock, self->lanes->clues[i].lane));
      }
}

static void
count_sightings (Search *self)
{
  g_autoptr (GArray) waits = g_array_new (FALSE, FALSE, sizeof (Interval));
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (Interval));
  gint64 reached_ns = G_MININT64;

  self->sightings = g_new0 (Sightings, self->tables->n_functions + self->tables->n_stacks);
  list_intervals (self, waits, others);
  if (waits->len == 0)
    return;
  join_intervals (waits);
  g_array_sort (others, compare_intervals);
  for (guint i = 0; i < others->len; i++)
    {
      const Interval *interval = &g_array_index (others, Interval, i);
      Sightings *code = &self->sightings[interval->code];
      gint64 length_ns = interval->end_ns - interval->start_ns, overlap_ns;

      if (code->total_ns == 0)
        reached_ns = interval->start_ns;
      overlap_ns = CLAMP (reached_ns - interval->start_ns, 0, length_ns);
      reached_ns = MAX (reached_ns, interval->end_ns);
      code->total_ns += (double) length_ns;
      code->alone_ns += (double) (length_ns - overlap_ns);
      code->contended_ns += (double) (sum_intervals_until (waits, interval->end_ns)
                                      - sum_intervals_until (waits, interval->start_ns));
    }
}

static double
rate_suspect (Search *self, HlId waiting, HlId suspect)
{
  const HlClue *clue = &self->lanes->clues[suspect];
  double rating = clue->n_sleeps > 0 ? BLOCKED_WEIGHT : 1;
  const Sightings *code;

  if (self->tables->sample_state[waiting] == HL_STATE_GIL)
    {
      if (self->gil_ns && self->gil_ns[suspect] > 0)
        return rating;
      return clue->n_sleeps > 0 ? 0 : NO_GIL_WEIGHT;
    }
  if (!self->sightings)
    count_sightings (self);
  code = &self->sightings[get_code (self, suspect)];
  if (!g_hash_table_contains (self->users,
                              make_user_key (self->lanes->clues[waiting].lock, clue->lane)))
    rating *= self->tables->sample_state[suspect] == HL_STATE_CONDITION ? 0 : STRANGER_WEIGHT;
  return rating * code->alone_ns * code->contended_ns / pow (code->total_ns + DOUBT_NS, 2);
}

static HlId
guess_holder (Search *self, HlId waiting, gint64 time_ns)
{
  const HlLanes *lanes = self->lanes;
  const HlLane *waiter = &lanes->lanes[lanes->clues[waiting].lane];
  const GArray *near = hl_lanes_list_near (lanes, time_ns);
  HlId likeliest = HL_NONE;
  double best = 0;

  for (guint i = 0; i < near->len; i++)
    {
      const HlLane *lane = &lanes->lanes[g_array_index (near, HlId, i)];
      const HlSegment *segment;
      double rating;

      if (lane == waiter || lane->life.facts.pid != waiter->life.facts.pid
          || lane->life.end_ns < time_ns)
        continue;
      segment = hl_lane_find_segment (lane, time_ns);
      if (!segment || !may_hold (segment))
        continue;
      rating = rate_suspect (self, waiting, segment->sample);
      if (rating > best)
        {
          likeliest = segment->sample;
          best = rating;
        }
    }
  return likeliest;
}

/* Workers may queue at a lock while its holder waits for the next task. They all wait for that. */
static void
pass_on_conditions (HlLanes *lanes)
{
  for (HlLane *lane = lanes->lanes; lane < lanes->lanes + lanes->n_lanes; lane++)
    for (guint i = 0; i < lane->segments->len; i++)
      {
        HlSegment *segment = &g_array_index (lane->segments, HlSegment, i);
        HlId holder =
            hl_state_has_holder (segment->state) ? lanes->clues[segment->sample].holder : HL_NONE;

        if (holder != HL_NONE && lanes->tables->sample_state[holder] == HL_STATE_CONDITION)
          segment->state = HL_STATE_CONDITION;
      }
}

void
hl_find_holders (HlLanes *lanes)
{
  const HlProfile *tables = lanes->tables;
  HlId gil = hl_profile_find_role (tables, HL_ROLE_GIL_TIME);
  g_autoptr (GPtrArray) holding = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) users = g_hash_table_new (NULL, NULL);
  Search search = { .lanes = lanes,
                    .tables = tables,
                    .gil_ns = gil != HL_NONE ? tables->sample_values[gil] : NULL,
                    .holding = holding,
                    .users = users };

  list_holding (&search);
  for (HlId i = 0; i < tables->n_samples; i++)
    {
      HlState state = tables->sample_state[i];
      HlClue *clue = &lanes->clues[i];
      gint64 time_ns =
          hl_profile_get_sample_end_ns (tables, i)
          - (clue->is_instant ? 0 : MIN (clue->spent_ns, tables->sample_length_ns[i]) / 2);

      if (!hl_state_has_holder (state) || hl_profile_get_sample_holder (tables, i) != HL_NONE)
        continue;
      clue->holder = state == HL_STATE_LOCK ? find_named_holder (&search, clue, time_ns)
                                            : guess_holder (&search, i, time_ns);
    }
  g_free (search.sightings);
  pass_on_conditions (lanes);
}
