/* A wait has the colour of its kind of time, so that the timeline, the Waits view and the bars
 * beside the source agree. */

#include "present/hl-wait-words.h"

#include <glib/gi18n.h>

#include "analysis/query/hl-name-parts.h"
#include "present/findings/hl-finding-words.h"
#include "present/hl-present.h"
#include "present/hl-split-words.h"

#define LEAST_HOLDERS_PART 0.05

static const struct
{
  const char *kind, *title;
} states[HL_N_STATES] = {
  [HL_STATE_IDLE] = { .title = N_ ("Idle") },
  [HL_STATE_LOCK] = { .kind = "lock", .title = N_ ("Lock") },
  [HL_STATE_BARE_LOCK] = { .kind = "lock", .title = N_ ("Lock") },
  [HL_STATE_GIL] = { .kind = "gil", .title = N_ ("GIL") },
  [HL_STATE_BARRIER] = { .kind = "barrier", .title = N_ ("Barrier") },
  /* Translators: a condition variable, a semaphore or a queue, at which a thread waits */
  [HL_STATE_CONDITION] = { .kind = "barrier", .title = N_ ("Condition") },
  [HL_STATE_MPI] = { .kind = "mpi", .title = N_ ("MPI") },
  /* Translators: short for input and output */
  [HL_STATE_IO] = { .kind = "io", .title = N_ ("I/O") },
  /* Translators: a noun */
  [HL_STATE_SLEEP] = { .kind = "sleep", .title = N_ ("Sleep") },
  /* Translators: a child process or a thread, whose end is waited for */
  [HL_STATE_CHILD] = { .kind = "child", .title = N_ ("Child") },
};

const char *
hl_state_get_kind (HlState state)
{
  g_return_val_if_fail (state < HL_N_STATES, NULL);

  return states[state].kind;
}

const char *
hl_state_get_title (HlState state)
{
  g_return_val_if_fail (state < HL_N_STATES, "");

  return _ (states[state].title ?: hl_time_kind_get_title (hl_state_get_time_kind (state)));
}

HlColor
hl_state_get_color (HlState state)
{
  static const HlColor sleep = { .red = 0.55F, .green = 0.70F, .blue = 0.25F };
  static const HlColor child = { .red = 0.60F, .green = 0.42F, .blue = 0.27F };

  if (state == HL_STATE_SLEEP || state == HL_STATE_CHILD)
    return state == HL_STATE_SLEEP ? sleep : child;
  return hl_time_kind_get_color (hl_state_get_time_kind (state));
}

char *
hl_wait_place_describe (const HlProfile *profile, HlWaitPlace place)
{
  return hl_phrase_place (
      profile,
      (HlFindingPlace){ .function = place.function, .file = place.file, .line = place.line });
}

char *
hl_wait_line_describe (const HlProfile *profile, const HlWaitLine *line)
{
  g_autofree char *place = hl_wait_place_describe (profile, line->place);

  if (line->is_between_regions)
    return g_strdup (_ ("OpenMP’s threads, between parallel regions"));
  if (place && line->call)
    return g_strdup_printf ("%s (%s)", place, line->call);
  if (place)
    return g_steal_pointer (&place);
  if (line->call)
    /* Translators: a function */
    return g_strdup_printf (_ ("%s, outside your code"), line->call);
  return g_strdup (_ ("Outside your code"));
}

char *
hl_holder_describe (const HlProfile *profile, HlHolderSource source, const HlHolder *holder)
{
  g_autofree char *place = hl_wait_place_describe (profile, holder->place);

  if (holder->stack == HL_NONE)
    return g_strdup (_ ("no holder was seen"));
  if (!place)
    place = hl_dup_short_name (profile, hl_profile_get_stack_function (profile, holder->stack));
  if (g_str_equal (place, HL_HANDED_OVER))
    return g_strdup (_ ("being handed over"));
  if (source == HL_HOLDERS_NAMED)
    /* Translators: of a lock; %s is a place in the source */
    return g_strdup_printf (_ ("held in %s"), place);
  if (source == HL_HOLDERS_GUESSED)
    /* Translators: of a lock; %s is a place in the source */
    return g_strdup_printf (_ ("probably held in %s"), place);
  /* Translators: what ran while a thread waited; %s is a place in the source */
  return g_strdup_printf (_ ("waiting for %s"), place);
}

gboolean
hl_holder_is_minor (const HlHolder *holder, const HlWaitLine *line)
{
  gboolean is_first = holder == &g_array_index (line->holders, HlHolder, 0);

  if (is_first && line->holder_source != HL_HOLDERS_MEANWHILE)
    return FALSE;
  return (double) holder->total < LEAST_HOLDERS_PART * (double) line->total;
}

const char *
hl_wait_line_get_caveat (const HlWaitLine *line)
{
  if (line->holder_source == HL_HOLDERS_GUESSED)
    return _ ("This lock names no holder. These ran meanwhile, and seem to be inside it.");
  if (line->holder_source == HL_HOLDERS_NONE && hl_state_has_holder (line->state))
    return _ ("The profile does not say who held it.");
  return NULL;
}

/* Returns NULL if nothing is known of it. */
static char *
describe_cause (const HlTimeline *timeline, HlId sample, guint bucket)
{
  const HlProfile *profile = timeline->profile;
  HlState state = profile->sample_state[sample];
  HlHolderSource source = state == HL_STATE_BARE_LOCK ? HL_HOLDERS_GUESSED : HL_HOLDERS_NAMED;
  HlHolder holder = { .stack = hl_profile_get_sample_holder (profile, sample) };

  if (hl_state_is_for_others (state))
    {
      double part = (bucket + 0.5) / timeline->n_buckets;
      HlId other = hl_meanwhile_find (
          timeline->meanwhile, profile->start_ns + (gint64) (part * (double) timeline->span_ns));

      source = HL_HOLDERS_MEANWHILE;
      if (other != HL_NONE && profile->sample_state[other] != state)
        holder.stack = profile->sample_stack[other];
    }
  if (holder.stack == HL_NONE)
    return NULL;
  holder.place = hl_wait_place_of (profile, timeline->user_frames[holder.stack]);
  return hl_holder_describe (profile, source, &holder);
}

char *
hl_timeline_describe_wait (const HlTimeline *timeline, const HlTrack *track, guint bucket)
{
  const HlProfile *profile = timeline->profile;
  HlId sample = track->waits && bucket < timeline->n_buckets ? track->waits[bucket] : HL_NONE;
  g_autofree char *call = NULL;
  g_autofree char *place = NULL;
  g_autofree char *cause = NULL;
  HlState state;
  HlId stack;

  if (sample == HL_NONE)
    return NULL;
  state = profile->sample_state[sample];
  stack = profile->sample_stack[sample];
  call = hl_dup_wait_call (profile, stack, timeline->user_frames[stack], state);
  place = hl_wait_line_describe (
      profile, &(HlWaitLine){ .place = hl_wait_place_of (profile, timeline->user_frames[stack]),
                              .call = call });
  cause = describe_cause (timeline, sample, bucket);
  return g_strdup_printf ("%s: %s%s%s", hl_state_get_title (state), place, cause ? ",\n" : "",
                          cause ? cause : "");
}

char *
hl_describe_critical_path (gint64 critical_ns, gint64 guessed_ns)
{
  g_autofree char *length = hl_present_cost (critical_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *guessed = hl_present_share (MAX (guessed_ns, 0), critical_ns, FALSE);

  if (critical_ns <= 0)
    return NULL;
  if (guessed_ns <= 0)
    return g_strdup_printf (_ ("The critical path takes %s, none of it guessed."), length);
  /* Translators: a time, and a share */
  return g_strdup_printf (_ ("The critical path takes %s, of which %s is guessed."), length,
                          guessed);
}
