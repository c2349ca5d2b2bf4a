/* Goes back in time on one thread at a time. Where that thread waited for another to get somewhere,
 * the path goes on in the other, since all that this did before decided when it got there.
 *
 * A lock is different. Its holder's earlier doings are chance, as when it wakes once a second. So
 * the holder stands in only for the wait, and the path stays with the waiter. */

#include "sampler/waits/hl-critical-path.h"

#include "sampler/waits/hl-wakers.h"

#define MAX_NESTED_LOCKS 8
/* A thread with this many sleeps, which fill half of its life, keeps a pace of its own. */
#define LEAST_PERIODS 3
/* A thread was told to stop if it is joined for less than this part of its life; or the first, by a
 * thread that was working until then. */
#define BRIEF_JOIN_PART 0.1
#define BRIEFEST_JOIN_PART 0.03
#define RECENT_NS 50000000
/* A thread of the program that has ended a wait for input was busy within this time. */
#define PEER_WINDOW_NS (4 * HL_WAKING_WINDOW_NS)
/* How far back a wait that was too short to place casts doubt. */
#define BLUR_NS 50000000

typedef struct
{
  const HlLanes *lanes;
  const GArray *pauses;
  guint n_earlier_pauses; /* that start before `time_ns` */
  HlPathShare *shares;
  gint64 start_ns;

  const HlLane *lane;
  gint64 time_ns;
  const HlLane *rival;   /* the path may as well be there, since the last move; or NULL */
  const HlLane *blurred; /* likewise, but only back to `blurred_ns`; NULL for any thread */
  gint64 blurred_ns;
  HlId stand_in;   /* takes the time of a thread that has no sample; or HL_NONE */
  gint64 moved_ns; /* the time of the last moves, and how many there were */
  guint n_moves;
} Walk;

static gint64
sum_pauses_since (Walk *self, gint64 from_ns)
{
  gint64 paused_ns = 0;

  for (; self->n_earlier_pauses > 0; self->n_earlier_pauses--)
    {
      const HlPause *pause = &g_array_index (self->pauses, HlPause, self->n_earlier_pauses - 1);

      paused_ns += MAX (MIN (pause->end_ns, self->time_ns) - MAX (pause->start_ns, from_ns), 0);
      if (pause->start_ns < from_ns)
        break;
    }
  return paused_ns;
}

/* Whether it would matter if the path were on another thread, which may be NULL. */
static gboolean
differs (const Walk *self, const HlLane *rival)
{
  const HlSegment *own = hl_lane_find_segment (self->lane, self->time_ns);
  const HlSegment *other = rival ? hl_lane_find_segment (rival, self->time_ns) : NULL;

  return own && other && rival != self->lane && hl_state_is_busy (other->state)
         && !hl_segments_do_the_same (self->lanes->tables, own, other);
}

static gboolean
is_guessing (const Walk *self)
{
  return differs (self, self->rival)
         || (self->time_ns > self->blurred_ns && (!self->blurred || differs (self, self->blurred)));
}

/* Where Go has nothing to run, a goroutine may hold a lock while it sleeps or reads. Returns a wait
 * for that lock at the present time, or else `idle`. */
static HlId
find_goroutine_wait (const Walk *self, HlId idle)
{
  const HlLanes *lanes = self->lanes;
  const GArray *near = hl_lanes_list_near (lanes, self->time_ns);

  for (guint i = 0; i < near->len; i++)
    {
      const HlLane *lane = &lanes->lanes[g_array_index (near, HlId, i)];

      if (!hl_lane_is_of_goroutines (lane) || lane->life.facts.pid != self->lane->life.facts.pid)
        continue;
      for (guint j = hl_lanes_bisect (lanes, lane->intervals, self->time_ns);
           j < lane->intervals->len; j++)
        {
          HlId wait = g_array_index (lane->intervals, HlId, j);

          if (lanes->tables->sample_time_ns[wait] > self->time_ns + HL_SLACK_NS)
            break;
          if (lanes->tables->sample_state[wait] == HL_STATE_BARE_LOCK)
            return wait;
        }
    }
  return idle;
}

/* Gives a sample the time back to `from_ns`. */
static void
credit (Walk *self, HlId sample, gint64 from_ns)
{
  const HlProfile *tables = self->lanes->tables;
  const HlClue *clues = self->lanes->clues;
  gboolean is_guessed = is_guessing (self), is_locked = FALSE;
  gint64 length_ns;

  from_ns = MAX (from_ns, self->start_ns);
  length_ns = self->time_ns - from_ns - sum_pauses_since (self, from_ns);
  self->time_ns = from_ns;
  sample = sample != HL_NONE ? sample : self->stand_in;
  if (sample == HL_NONE)
    return;
  self->stand_in = sample;
  if (tables->sample_state[sample] == HL_STATE_IDLE)
    sample = find_goroutine_wait (self, sample);

  for (guint i = 0; i < MAX_NESTED_LOCKS && hl_state_has_holder (tables->sample_state[sample]); i++)
    {
      is_locked = is_locked || tables->sample_state[sample] != HL_STATE_GIL;
      if (clues[sample].holder == HL_NONE)
        break;
      is_guessed = is_guessed || tables->sample_state[sample] == HL_STATE_BARE_LOCK;
      sample = clues[sample].holder;
    }
  self->shares[sample].critical_ns += length_ns;
  self->shares[sample].guessed_ns += is_guessed ? length_ns : 0;
  self->shares[sample].locked_ns += is_locked ? length_ns : 0;
}

/* Whether a thread that was joined only finished the last of its many sleeps. */
static gboolean
finished_last_sleep (const Walk *self, const HlLane *lane, gint64 wait_ns)
{
  gint64 asleep_ns = 0, longest_ns = 0, n_sleeps = 0;

  for (guint i = 0; i < lane->intervals->len; i++)
    {
      HlId sample = g_array_index (lane->intervals, HlId, i);
      const HlClue *clue = &self->lanes->clues[sample];

      if (self->lanes->tables->sample_state[sample] != HL_STATE_SLEEP)
        continue;
      asleep_ns += clue->spent_ns;
      n_sleeps += clue->n_sleeps;
      longest_ns = MAX (longest_ns, clue->spent_ns / clue->n_sleeps);
    }
  return n_sleeps >= LEAST_PERIODS && 2 * asleep_ns > lane->life.end_ns - lane->life.born_ns
         && wait_ns < longest_ns + longest_ns / 4 + HL_SLACK_NS;
}

/* A thread that ends just after it is joined was most likely told to, through a flag that cannot be
 * seen. If instead it ran a race with the joiner, that was so close that either will do. */
static gboolean
ended_promptly (const Walk *self, const HlLane *lane, const HlSegment *wait)
{
  gboolean was_working =
      2 * hl_lane_sum_work_ns (self->lane, wait->start_ns - RECENT_NS, wait->start_ns)
      > MIN (RECENT_NS, wait->start_ns - self->lane->life.born_ns);

  return (double) (hl_segment_get_end_ns (wait) - wait->start_ns)
         < (was_working ? BRIEF_JOIN_PART : BRIEFEST_JOIN_PART)
               * (double) (lane->life.end_ns - lane->life.born_ns);
}

/* Gives another thread the time back to `from_ns`, without moving there. */
static void
credit_lane (Walk *self, const HlLane *lane, gint64 from_ns)
{
  for (const HlSegment *segment = hl_lane_find_segment (lane, self->time_ns);
       segment && self->time_ns > MAX (from_ns, self->start_ns);
       segment = hl_lane_step_back (lane, segment))
    credit (self, segment->sample, MAX (segment->start_ns, from_ns));
}

static void
move (Walk *self, const HlSegment *wait, const HlWaker *waker)
{
  gint64 busy_until_ns =
      waker->segment ? hl_segment_get_end_ns (waker->segment) : waker->lane->life.end_ns;
  /* Nobody was busy in between. Spinning threads are sampled at the same tick, so there that is so;
   * the ends of blocked waits are seen less exactly. */
  gboolean is_gap_real = self->lanes->clues[wait->sample].is_instant || !waker->segment
                         || wait->state == HL_STATE_IDLE
                         || self->time_ns - busy_until_ns > HL_SLACK_NS;
  gboolean is_join = wait->state == HL_STATE_CHILD
                     && waker->lane->life.facts.pid == self->lane->life.facts.pid
                     && waker->lane->life.born_ns < wait->start_ns;

  self->stand_in = wait->sample;
  if (busy_until_ns < self->time_ns)
    credit (self, is_gap_real ? wait->sample : waker->segment->sample, busy_until_ns);
  if (is_join
      && (ended_promptly (self, waker->lane, wait)
          || finished_last_sleep (self, waker->lane,
                                  hl_segment_get_end_ns (wait) - wait->start_ns)))
    {
      credit_lane (self, waker->lane, wait->start_ns);
      /* It may have been a race after all. */
      if (2 * hl_lane_sum_work_ns (waker->lane, self->time_ns - RECENT_NS, self->time_ns)
          > RECENT_NS)
        self->rival = waker->lane;
      return;
    }
  if (waker->is_blurred)
    {
      /* Short blocked waits are seen in lumps, so not even the times when a thread seems to be
       * alone are sure. */
      self->blurred = self->lanes->clues[wait->sample].is_instant ? self->lane : NULL;
      self->blurred_ns = self->time_ns - BLUR_NS;
    }
  self->lane = waker->lane;
  self->rival = waker->rival;
}

/* Two threads may each seem to wait for the other. */
static gboolean
may_move (Walk *self)
{
  if (self->moved_ns != self->time_ns)
    self->n_moves = 0;
  self->moved_ns = self->time_ns;
  return self->n_moves++ < MAX_NESTED_LOCKS;
}

static gboolean
may_yet_find_peer (const Walk *self, const HlSegment *wait)
{
  const HlClue *clue = &self->lanes->clues[wait->sample];

  return clue->may_have_peer
         && (clue->n_sleeps > 1 || hl_segment_get_end_ns (wait) - self->time_ns < PEER_WINDOW_NS);
}

static void
pass_segment (Walk *self, const HlSegment *segment)
{
  HlWaker waker = { 0 };
  gint64 from_ns = segment->start_ns;

  if (!hl_state_is_work (segment->state) && may_move (self))
    waker = hl_find_waker (self->lanes, self->lane, segment, self->time_ns);
  if (waker.lane)
    {
      move (self, segment, &waker);
      return;
    }
  /* The waker may have done its part well before the wait ended, as on a busy machine. */
  if (!hl_state_is_busy (segment->state)
      || (segment->state == HL_STATE_IO && may_yet_find_peer (self, segment)))
    from_ns = MAX (from_ns, self->time_ns - HL_WAKING_WINDOW_NS);
  credit (self, segment->sample, from_ns);
}

/* Returns FALSE if the path has no earlier thread. */
static gboolean
move_to_creator (Walk *self)
{
  const HlLife *life = &self->lane->life;
  const HlLane *creator = life->creator == HL_NONE ? NULL : &self->lanes->lanes[life->creator];

  if (!creator || !hl_lanes_share_rank (creator, self->lane))
    return FALSE;
  self->lane = creator;
  self->rival = NULL;
  return TRUE;
}

void
hl_follow_critical_path (const HlLanes *lanes,
                         const HlLane *last,
                         gint64 start_ns,
                         const GArray *pauses,
                         HlPathShare *shares)
{
  Walk walk = { .lanes = lanes,
                .pauses = pauses,
                .n_earlier_pauses = pauses->len,
                .shares = shares,
                .start_ns = start_ns,
                .lane = last,
                .time_ns = last->life.end_ns,
                .blurred_ns = G_MAXINT64,
                .stand_in = HL_NONE };

  while (walk.time_ns > start_ns)
    {
      const HlSegment *segment = hl_lane_find_segment (walk.lane, walk.time_ns);

      if (segment)
        pass_segment (&walk, segment);
      else if (!move_to_creator (&walk))
        return;
    }
}

static void
add_goroutine_wait (const HlLanes *lanes, HlId wait, HlPathShare *shares)
{
  const HlLane *holder = &lanes->lanes[lanes->clues[lanes->clues[wait].holder].lane];
  gint64 start_ns = lanes->tables->sample_time_ns[wait], spent_ns = lanes->clues[wait].spent_ns;
  gint64 end_ns = hl_profile_get_sample_end_ns (lanes->tables, wait);
  double part = (double) spent_ns / (double) (spent_ns + end_ns - start_ns);

  for (const HlSegment *segment = hl_lane_find_segment (holder, end_ns);
       segment && segment->sample != HL_NONE && hl_segment_get_end_ns (segment) > start_ns;
       segment = hl_lane_step_back (holder, segment))
    {
      HlPathShare *share = &shares[segment->sample];
      gint64 held_ns =
          MIN (hl_segment_get_end_ns (segment), end_ns) - MAX (segment->start_ns, start_ns);

      share->locked_ns =
          MIN (share->locked_ns + (gint64) (part * (double) held_ns), share->critical_ns);
    }
}

void
hl_add_goroutine_waits (const HlLanes *lanes, HlPathShare *shares)
{
  for (HlId i = 0; i < lanes->tables->n_samples; i++)
    if (lanes->clues[i].holder != HL_NONE && lanes->clues[i].spent_ns > 0
        && hl_lane_is_of_goroutines (&lanes->lanes[lanes->clues[i].lane]))
      add_goroutine_wait (lanes, i, shares);
}
