/* Locks that hold the run up. The finding points to the holder, as the waiter can do nothing. */

#include "analysis/findings/parallel/hl-parallel-basis.h"

#include "analysis/parallel/hl-thread-time.h"
#include "model/hl-metric.h"

#define LEAST_SHARE 0.1
#define LEAST_HOLDERS_PART 0.2

/* The critical path's waiting for locks, by the holder's location in the user's code. */
typedef struct
{
  double total_ns, blocked_ns; /* the latter with a holder that was itself blocked */
  GHashTable *by_location;
} Holds;

static void
sum_holds (const HlDetection *self, HlId locked, const HlId *user_frames, Holds *holds)
{
  const HlProfile *profile = self->profile;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    {
      double locked_ns = (double) hl_call_graph_weigh_sample (self->graph, locked, i);
      HlState state = profile->sample_state[i];
      HlId frame = user_frames[profile->sample_stack[i]];

      if (locked_ns <= 0)
        continue;
      holds->total_ns += locked_ns;
      /* The path has stayed on the waiter where no holder was found. */
      if (hl_state_has_holder (state))
        continue;
      if (!hl_state_is_work (state))
        holds->blocked_ns += locked_ns;
      if (frame != HL_NONE)
        hl_sums_add (holds->by_location, profile->stack_location[frame], locked_ns);
    }
}

/* The line that waits longest for a holder, or for any if that is HL_NONE. Returns NULL if there is
 * no wait for a lock. */
static const HlWaitLine *
find_waiter (const HlWaitList *waits, HlId holder)
{
  const HlWaitLine *longest = NULL;
  gint64 most = -1;

  for (guint i = 0; waits && i < waits->lines->len; i++)
    {
      const HlWaitLine *line = waits->lines->pdata[i];
      gint64 total = 0;

      for (guint j = 0; j < line->holders->len; j++)
        if (holder != HL_NONE
            && g_array_index (line->holders, HlHolder, j).place.function == holder)
          total = hl_add_known (total, g_array_index (line->holders, HlHolder, j).total);
      if (line->state == HL_STATE_LOCK && total > most)
        {
          longest = line;
          most = total;
        }
    }
  return longest;
}

/* A holder's sleep is no finding of its own, nor is the waiting where it had no holder. */
static void
claim_waits (HlDetection *self, HlId locked)
{
  const HlProfile *profile = self->profile;

  for (HlId i = 0; i < profile->n_samples && !hl_is_cancelled_at (self->cancellable, i); i++)
    if (hl_state_is_wait (profile->sample_state[i]) && profile->sample_values[locked][i] > 0)
      hl_detection_claim (self, profile->sample_stack[i]);
}

void
hl_detect_locks (HlDetection *self)
{
  HlId locked = hl_profile_find_role (self->profile, HL_ROLE_LOCKED_TIME);
  g_autoptr (GHashTable) by_location = hl_sums_new ();
  Holds holds = { .by_location = by_location };
  HlFinding finding = { .type = HL_FINDING_LOCK };
  g_autofree HlId *user_frames = NULL;
  const HlWaitLine *waiter;
  double held_ns;

  if (locked == HL_NONE || !hl_detection_is_on_path (self))
    return;
  user_frames = hl_find_user_frames (self->graph);
  sum_holds (self, locked, user_frames, &holds);
  finding.share = holds.total_ns / (double) self->graph->total;
  if (finding.share < LEAST_SHARE)
    return;

  finding.place = hl_find_costliest_place (self->profile, by_location, &held_ns);
  waiter = find_waiter (hl_detection_get_waits (self), finding.place.function);
  if (!waiter)
    return;
  finding.lock = (HlLockFacts){ .waiter = hl_place_of_wait (waiter->place),
                                .n_waiters = waiter->n_threads,
                                .is_holder_guessed = waiter->holder_source != HL_HOLDERS_NAMED,
                                .is_holder_blocked = holds.blocked_ns > holds.total_ns / 2,
                                .holders_part = held_ns / holds.total_ns };
  /* Where the lock is mostly on its way between threads, it is taken too often, not held too long.
   */
  if (finding.lock.holders_part < LEAST_HOLDERS_PART)
    {
      finding.place = finding.lock.waiter;
      finding.lock.holders_part = 0;
    }
  if (!hl_detection_add_parallel (self, finding))
    return;
  claim_waits (self, locked);
  /* Threads that take turns seem to share the work unevenly, by the order in which they get it. */
  self->has_judged_threads = TRUE;
}
