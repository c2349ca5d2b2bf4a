/* The waker was busy up to the end of the wait. Where that leaves several threads, it is likelier
 * to be of the same process, and to have ended or begun to wait just then. */

#include "sampler/waits/hl-wakers.h"

/* How much each way of being busy speaks for a thread, against 1 for working. */
#define HELD_UP_WEIGHT 0.9
#define WOKEN_WEIGHT 0.8   /* a sleep that has ended in time */
#define POLLING_WEIGHT 0.5 /* one of many short sleeps, which goes on afterwards */
#define OTHER_PROCESS_WEIGHT 0.6
#define STOPPED_BONUS 0.5
/* Input and output is with the outside, unless a thread has this rating. */
#define LEAST_PEER_RATING 0.55
/* A rival has this part of the best rating. */
#define RIVAL_PART 0.9

/* A sleep only passes the time if another thread works for this part of its last stretch. */
#define LEAST_WORK_PART 0.9
#define LEAST_SUPERVISING_NS (3 * HL_SLACK_NS)
#define SUPERVISING_WINDOW_NS G_GINT64_CONSTANT (200000000)

typedef struct
{
  const HlLanes *lanes;
  const HlLane *waiter;
  HlState state;
  gint64 from_ns, to_ns;
} Question;

gboolean
hl_state_is_busy (HlState state)
{
  return state != HL_STATE_IDLE && state != HL_STATE_BARRIER && state != HL_STATE_CONDITION
         && state != HL_STATE_CHILD;
}

static gboolean
is_same_process (const HlLane *a, const HlLane *b)
{
  return a->life.facts.pid == b->life.facts.pid;
}

/* Each rank has a path of its own. */
static gboolean
is_peer (const HlLane *a, const HlLane *b)
{
  return a != b && !hl_lane_is_of_goroutines (b) && hl_lanes_share_rank (a, b);
}

static gint64
get_period_ns (const HlLanes *lanes, const HlSegment *wait)
{
  return (hl_segment_get_end_ns (wait) - wait->start_ns)
         / MAX (lanes->clues[wait->sample].n_sleeps, 1);
}

/* A thread that is blocked wakes nobody, so its sleep counts only if that ends in time. */
static double
weigh_segment (const Question *question, const HlLane *lane, const HlSegment *segment)
{
  gboolean is_sleep = segment->state == HL_STATE_SLEEP;

  if (!hl_state_is_busy (segment->state))
    return 0;
  if (!is_sleep && segment->state != HL_STATE_IO)
    return hl_state_is_work (segment->state) ? 1 : HELD_UP_WEIGHT;
  if (question->state == HL_STATE_IO && is_same_process (question->waiter, lane))
    return 0;
  if (hl_segment_get_end_ns (segment) <= question->to_ns + HL_SLACK_NS)
    return is_sleep ? WOKEN_WEIGHT : HELD_UP_WEIGHT;
  return question->lanes->clues[segment->sample].n_sleeps > 1 ? POLLING_WEIGHT : 0;
}

/* Whether a thread ends or begins to wait at about the time in question. */
static gboolean
stops_then (const Question *question, const HlLane *lane)
{
  gint64 later_ns = question->to_ns + HL_SLACK_NS;
  const HlSegment *segment = hl_lane_find_segment (lane, later_ns);

  if (lane->life.end_ns <= later_ns)
    return lane->life.end_ns >= question->to_ns - HL_SLACK_NS;
  return !hl_state_is_busy (segment->state) && segment->start_ns >= question->to_ns - HL_SLACK_NS;
}

/* Sets `last` to the thread's last busy segment, if its rating is above 0. */
static double
rate (const Question *question, const HlLane *lane, const HlSegment **last)
{
  double rating = 0;

  *last = NULL;
  for (const HlSegment *segment = hl_lane_find_segment (lane, question->to_ns);
       segment && hl_segment_get_end_ns (segment) > question->from_ns;
       segment = hl_lane_step_back (lane, segment))
    {
      double weight = weigh_segment (question, lane, segment);

      if (weight > 0 && !*last)
        *last = segment;
      rating += weight
                * (double) (MIN (hl_segment_get_end_ns (segment), question->to_ns)
                            - MAX (segment->start_ns, question->from_ns));
    }
  rating /= (double) (question->to_ns - question->from_ns);
  /* The last to reach a barrier is the one that does not stop there. */
  if (rating > 0 && question->state != HL_STATE_BARRIER && stops_then (question, lane))
    rating *= 1 + STOPPED_BONUS;
  if (question->state != HL_STATE_IO && !is_same_process (question->waiter, lane))
    rating *= OTHER_PROCESS_WEIGHT;
  return rating;
}

gboolean
hl_segments_do_the_same (const HlProfile *tables, const HlSegment *a, const HlSegment *b)
{
  HlId a_stack, b_stack;

  if (a->sample == HL_NONE || b->sample == HL_NONE)
    return FALSE;
  a_stack = tables->sample_stack[a->sample];
  b_stack = tables->sample_stack[b->sample];
  /* All sleeps end in the same function. */
  if (!hl_state_is_work (a->state))
    return a_stack == b_stack;
  return hl_profile_get_stack_function (tables, a_stack)
         == hl_profile_get_stack_function (tables, b_stack);
}

static HlWaker
find_busiest (const Question *question)
{
  const HlLanes *lanes = question->lanes;
  const GArray *near = hl_lanes_list_near (lanes, question->to_ns);
  HlWaker best = { 0 }, second = { 0 };
  double best_rating = 0, second_rating = 0;

  for (guint i = 0; i < near->len; i++)
    {
      HlWaker waker = { .lane = &lanes->lanes[g_array_index (near, HlId, i)] };
      double rating =
          is_peer (question->waiter, waker.lane) ? rate (question, waker.lane, &waker.segment) : 0;

      if (rating > best_rating)
        {
          second = best;
          second_rating = best_rating;
          best = waker;
          best_rating = rating;
        }
      else if (rating > second_rating)
        {
          second = waker;
          second_rating = rating;
        }
    }
  if (question->state == HL_STATE_IO && best_rating < LEAST_PEER_RATING)
    return (HlWaker){ 0 };
  if (second.lane && second_rating >= RIVAL_PART * best_rating)
    best.rival = second.lane;
  else if (best.lane && question->state == HL_STATE_IO
           && is_same_process (question->waiter, best.lane))
    best.rival = question->waiter;
  return best;
}

/* The thread that was joined, or else the child process that ended last; NULL if none ended then.
 */
static const HlLane *
find_ended (const Question *question, const HlSegment *wait)
{
  const HlLanes *lanes = question->lanes;
  HlId awaited = lanes->clues[wait->sample].awaited;
  gboolean is_join = lanes->clues[wait->sample].lock != 0;
  const GArray *near = hl_lanes_list_near (lanes, question->to_ns);
  const HlLane *last = NULL;
  gint64 least_ns = HL_WAKING_WINDOW_NS;

  if (awaited != HL_NONE && lanes->lanes[awaited].life.end_ns <= question->to_ns + HL_SLACK_NS
      && lanes->lanes[awaited].life.end_ns >= question->to_ns - HL_WAKING_WINDOW_NS)
    return &lanes->lanes[awaited];
  for (guint i = 0; i < near->len; i++)
    {
      const HlLane *lane = &lanes->lanes[g_array_index (near, HlId, i)];
      const HlLife *life = &lane->life;
      gboolean is_child = life->facts.pid == life->facts.tid && life->creator != HL_NONE
                          && is_same_process (question->waiter, &lanes->lanes[life->creator]);

      if (is_peer (question->waiter, lane) && life->born_ns < question->to_ns
          && (is_join ? is_same_process (question->waiter, lane) : is_child)
          && life->end_ns <= question->to_ns + HL_SLACK_NS
          && ABS (life->end_ns - question->to_ns) < least_ns)
        {
          last = lane;
          least_ns = ABS (life->end_ns - question->to_ns);
        }
    }
  return last;
}

/* The thread that works throughout the time before `to_ns`, if there is one. */
static HlWaker
find_worker (const Question *question, gint64 from_ns, gint64 to_ns)
{
  const GArray *near = hl_lanes_list_near (question->lanes, to_ns);
  double most_ns = LEAST_WORK_PART * (double) (to_ns - from_ns);
  HlWaker waker = { .rival = question->waiter };

  for (guint i = 0; i < near->len && to_ns - from_ns >= LEAST_SUPERVISING_NS; i++)
    {
      const HlLane *lane = &question->lanes->lanes[g_array_index (near, HlId, i)];
      double work_ns = (double) hl_lane_sum_work_ns (lane, from_ns, to_ns);

      if (work_ns > most_ns && is_peer (question->waiter, lane))
        {
          waker.lane = lane;
          waker.segment = hl_lane_find_segment (lane, to_ns);
          most_ns = work_ns;
        }
    }
  return waker;
}

/* A thread may sleep until another is done, looking now and then, or for as long as that is to run.
 * It learns of the end at its next look. */
static HlWaker
find_supervised (const Question *question, const HlSegment *sleep)
{
  gint64 to_ns = question->to_ns;
  HlWaker waker =
      find_worker (question, MAX (sleep->start_ns, to_ns - SUPERVISING_WINDOW_NS), to_ns);

  if (waker.lane || question->lanes->clues[sleep->sample].n_sleeps < 2)
    return waker;
  to_ns -= get_period_ns (question->lanes, sleep);
  return find_worker (question, MAX (sleep->start_ns, to_ns - SUPERVISING_WINDOW_NS), to_ns);
}

/* A wait that spins is a row of segments, one for each sample. */
static gboolean
is_brief (const HlLanes *lanes, const HlLane *waiter, const HlSegment *wait)
{
  const HlSegment *before = hl_lane_step_back (waiter, wait);

  if (lanes->clues[wait->sample].is_instant)
    return !before || before->state != wait->state;
  return get_period_ns (lanes, wait) < HL_SLACK_NS;
}

HlWaker
hl_find_waker (const HlLanes *lanes, const HlLane *waiter, const HlSegment *wait, gint64 time_ns)
{
  /* A short wait may be seen a little before or after what caused it. */
  gint64 window_ns = CLAMP (time_ns - wait->start_ns, HL_SLACK_NS, HL_WAKING_WINDOW_NS);
  Question question = { .lanes = lanes,
                        .waiter = waiter,
                        .state = wait->state,
                        .from_ns = time_ns - window_ns,
                        .to_ns = time_ns };
  const HlLane *ended;
  HlWaker waker;

  if (wait->state == HL_STATE_SLEEP)
    return find_supervised (&question, wait);
  if (hl_state_is_busy (wait->state)
      && !(wait->state == HL_STATE_IO && lanes->clues[wait->sample].may_have_peer))
    return (HlWaker){ 0 };
  ended = wait->state == HL_STATE_CHILD ? find_ended (&question, wait) : NULL;
  if (ended)
    return (HlWaker){ .lane = ended };
  waker = find_busiest (&question);
  waker.is_blurred = is_brief (lanes, waiter, wait);
  return waker;
}
