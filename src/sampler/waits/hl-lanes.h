/* What each thread did at every moment of its life, put together from a builder's samples. */

#pragma once

#include "model/hl-builder.h"

G_BEGIN_DECLS

/* A round or a tick may see an event this much later than another does. */
#define HL_SLACK_NS G_GINT64_CONSTANT (6000000)

typedef struct
{
  HlThread facts;
  HlId creator; /* the index of that thread; or HL_NONE */
  gint64 born_ns, end_ns;
} HlLife;

/* What the sampler knows of a sample, beyond what the profile keeps. */
typedef struct
{
  HlId lane;
  HlId awaited;     /* the lane that holds its lock, or whose end it waits for; or HL_NONE */
  HlId holder;      /* the sample in which its lock was held, once that is found; or HL_NONE */
  guint32 n_sleeps; /* 0 if it was on a core */
  guint64 lock;     /* HlHold's bit for a lock, the address of a bare one, or the bits held */
  gint64 seen_ns;   /* when its holder was seen blocked; or 0 */
  gint64 spent_ns;
  guint8 is_instant; /* it was taken at its end, and stands for the time around that */
  guint8 may_have_peer;
} HlClue;

/* It lasts until the next one starts. */
typedef struct
{
  gint64 start_ns;
  gint64 worked_before_ns; /* in the lane's earlier segments */
  HlId sample;             /* HL_NONE if the thread has none */
  HlState state;
} HlSegment;

typedef struct
{
  HlLife life;
  /* Its samples, in order of time: the instants, and the others. */
  GArray *instants, *intervals;
  GArray *segments; /* from its birth to its end, and one more that starts then */
} HlLane;

typedef struct
{
  const HlProfile *tables;
  HlClue *clues; /* for each sample */
  guint n_lanes;
  HlLane *lanes;
  /* For each slice of time, the indices of the lanes that live in it or near it. */
  GPtrArray *slices;
  gint64 start_ns, slice_ns;
} HlLanes;

/* `tables` and `clues` are borrowed. */
HlLanes *hl_lanes_new (const HlProfile *tables, HlClue *clues, const HlLife *lives, guint n_lives);
void hl_lanes_free (HlLanes *self);

/* The indices of some lanes, among which are all that live within a few rounds of a time. */
const GArray *hl_lanes_list_near (const HlLanes *self, gint64 time_ns);
/* Puts a list of samples in the order of their ends. */
void hl_lanes_sort (const HlLanes *self, GArray *samples);
/* The position in such a list of samples of the first that ends at a time or later; or its length.
 */
guint hl_lanes_bisect (const HlLanes *self, const GArray *samples, gint64 time_ns);

/* The last segment that starts before a time; NULL if the thread was not born by then. */
const HlSegment *hl_lane_find_segment (const HlLane *self, gint64 time_ns);
/* The one before a segment, or NULL. */
const HlSegment *hl_lane_step_back (const HlLane *self, const HlSegment *segment);
gint64 hl_lane_sum_work_ns (const HlLane *self, gint64 from_ns, gint64 to_ns);

/* Such a lane is many at once, and so has no segments but the last. */
static inline gboolean
hl_lane_is_of_goroutines (const HlLane *self)
{
  return self->life.facts.tid == HL_UNKNOWN;
}

/* Threads without a rank count as being of one. */
static inline gboolean
hl_lanes_share_rank (const HlLane *a, const HlLane *b)
{
  return a->life.facts.has_rank == b->life.facts.has_rank
         && a->life.facts.rank == b->life.facts.rank;
}

static inline gint64
hl_segment_get_end_ns (const HlSegment *self)
{
  return self[1].start_ns;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HlLanes, hl_lanes_free)

G_END_DECLS
