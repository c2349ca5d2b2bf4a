/* Words for waiting in a Python program that has other threads or processes. */

#include "present/findings/hl-words-private.h"

static void
write_idle_program (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title =
      g_strdup_printf (_ ("For %s of the run, the whole program waits."), phrases->share);
  words->evidence = hl_describe_longest_waits (phrases);
  words->advice = hl_get_library_advice (HL_PURPOSE_WAITING);
}

static void
write_wait_for_unknown (const HlPhrases *phrases, HlFindingWords *words)
{
  words->title = g_strdup_printf (
      _ ("For %s, a thread waits while other threads or processes may be at work."),
      phrases->share);
  words->evidence =
      g_strdup (_ ("The program starts some, and the file does not show what they did meanwhile."));
  words->advice = _ ("Record it with Hotline, which follows them.");
}

static void
write_wait_for_unseen (const HlPhrases *phrases, HlFindingWords *words)
{
  g_autofree char *time =
      hl_present_mean (phrases->finding->unseen_processor_ns, HL_UNIT_NANOSECONDS, FALSE);

  words->title = g_strdup_printf (
      _ ("%s is waiting, but the profile lacks work that went on meanwhile."), phrases->share);
  words->evidence = g_strdup_printf (
      _ ("Other programs, or threads that run no Python, took at least %s of processor time."),
      time);
  words->advice = _ ("Record with the sampler, which follows every process.");
}

static void
write_unrecorded_children (const HlPhrases *phrases, HlFindingWords *words)
{
  g_autofree char *time =
      hl_present_mean (phrases->finding->unseen_processor_ns, HL_UNIT_NANOSECONDS, FALSE);

  words->title = g_strdup_printf (
      _ ("Child processes that the profile does not hold took %s of processor time."), time);
  words->evidence =
      g_strdup (_ ("A function that reads their output may only be waiting for them."));
  words->advice = _ ("Record with the sampler, which follows every process.");
}

const HlWording hl_python_waits_wordings[] = {
  { .type = HL_FINDING_IDLE_PROGRAM, .kind = "waiting", .write = write_idle_program },
  { .type = HL_FINDING_WAIT_FOR_UNKNOWN, .kind = "unseen-time", .write = write_wait_for_unknown },
  { .type = HL_FINDING_WAIT_FOR_UNSEEN, .kind = "unseen-time", .write = write_wait_for_unseen },
  { .type = HL_FINDING_UNRECORDED_CHILDREN,
    .kind = "unseen-time",
    .write = write_unrecorded_children },
  { 0 },
};
