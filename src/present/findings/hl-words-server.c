/* Words for how busy a server was, and for the waits that hold up its work. */

#include "present/findings/hl-words-private.h"

#include "analysis/query/hl-name-parts.h"

static void
write_activity (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlActivityFacts *facts = &phrases->finding->activity;
  g_autofree char *running = hl_present_mean (facts->running_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *elapsed = hl_present_mean (facts->elapsed_ns, HL_UNIT_NANOSECONDS, FALSE);

  if (facts->is_idle)
    words->title = g_strdup (_ ("The server was nearly idle."));
  else if (facts->running_ns > facts->elapsed_ns)
    words->title = g_strdup_printf (_ ("The server kept %.1f cores busy."),
                                    facts->running_ns / facts->elapsed_ns);
  else
    words->title = g_strdup_printf (_ ("The server kept %s of one core busy."), phrases->share);
  /* Translators: two lengths of time */
  words->evidence = g_strdup_printf (_ ("It used %s of processor time in %s."), running, elapsed);
  words->advice = facts->is_idle
                      ? _ ("Record it while it has requests to answer, as from a load command.")
                      : _ ("Waiting for clients is no cost. The metric “blocked” of the sampler "
                           "shows all waits, those for other servers too.");
}

static void
write_held_up (const HlPhrases *phrases, HlFindingWords *words)
{
  const HlHoldUpFacts *facts = &phrases->finding->hold_up;
  g_autofree char *blocked = hl_present_mean (facts->blocked_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *working = hl_present_mean (facts->working_ns, HL_UNIT_NANOSECONDS, FALSE);
  g_autofree char *call = hl_dup_short_name (phrases->profile, facts->call);
  g_autofree char *place = hl_describe_longest_waits (phrases);
  /* Translators: two lengths of time, and a function */
  g_autofree char *times = g_strdup_printf (
      _ ("That is %s of the %s for which its threads ran or were held up, most of all in %s."),
      blocked, working, call);

  words->evidence = g_strjoin (" ", times, place, NULL);
  if (facts->kind == HL_HOLD_UP_LOCK)
    {
      words->title =
          g_strdup_printf (_ ("%s of the working time goes to waiting for locks."), phrases->share);
      words->advice = _ ("Hold the lock for less time, or split it. If threads queue there for "
                         "their next request, they are only idle.");
    }
  else if (facts->kind == HL_HOLD_UP_TRANSFER)
    {
      words->title = g_strdup_printf (
          _ ("%s of the working time goes to waiting for the disk or the network."),
          phrases->share);
      words->advice = _ ("Do it once for many requests, or in a thread that answers none.");
    }
  else
    {
      words->title =
          g_strdup_printf (_ ("%s of the working time goes to sleeping."), phrases->share);
      words->advice = _ ("Wait for the event itself: a sleep holds up each request that needs "
                         "its thread.");
    }
}

const HlWording hl_server_wordings[] = {
  { .type = HL_FINDING_SERVER_ACTIVITY, .kind = "busy", .write = write_activity },
  { .type = HL_FINDING_HELD_UP, .kind = "held-up", .write = write_held_up },
  { 0 },
};
